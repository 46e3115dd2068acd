// Opening native libraries, and bringing the JDK's back to the state that they had when an image was made.
#include "runtime/native/libraries.h"

#include "runtime/base/files.h"
#include "runtime/base/spans.h"
#include "runtime/classes/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/native_libraries.h"
#include "runtime/native/jni_internal.h"
#include "runtime/native/locale.h"
#include "runtime/options.h"

#include <dlfcn.h>
#include <string.h>

typedef struct SetUpCall {
    struct SetUpCall *next;
    Method *method;
} SetUpCall;

typedef struct Library {
    const char *path;        // relative if it is in the JDK, which a bundle moves
    SetUpCall *set_up_calls; // oldest first
} Library;

static SAVED Library libraries[LIBRARY_LIMIT];
static SAVED unsigned last_library = LIBRARY_JAVA;

// `opened` is set when the set-up starts, so that the calls that it makes can be bound; `is_ready` at its
// end.
static struct {
    void *opened;
    bool is_ready;
} states[LIBRARY_LIMIT];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

unsigned library_count(void) {
    return __atomic_load_n(&last_library, __ATOMIC_ACQUIRE);
}

bool library_is_open(unsigned library) {
    return __atomic_load_n(&states[library].is_ready, __ATOMIC_ACQUIRE);
}

static const char *shorten_path(const char *path) {
    const char *relative = path_within(path, vm_options.java_home);
    return relative ? relative : path;
}

unsigned library_with_path(const char *path) {
    for (unsigned library = LIBRARY_JAVA + 1; library <= library_count(); library++)
        if (strcmp(libraries[library].path, shorten_path(path)) == 0)
            return library;
    return 0;
}

static const char *save_path(const char *path) {
    size_t size = strlen(path) + 1;
    return memcpy(arena_allocate(arena_permanent(), size), path, size);
}

unsigned library_register(const char *path, void *opened) {
    thread_lock(current_thread, &lock);
    unsigned library = last_library + 1;
    CHECK(library < LIBRARY_LIMIT);
    libraries[library].path = save_path(shorten_path(path));
    states[library].opened = opened;
    states[library].is_ready = opened != NULL;
    __atomic_store_n(&last_library, library, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    return library;
}

static void ensure_ready(Thread *thread, unsigned library);

void library_prepare_call(Thread *thread, unsigned library, Method *method) {
    if (native_libraries_needs_network(libraries[library].path, method))
        for (unsigned other = LIBRARY_JAVA; other <= library_count(); other++)
            if (native_libraries_is_network(libraries[other].path))
                ensure_ready(thread, other);
    if (!native_libraries_is_set_up_call(method))
        return;
    thread_lock(thread, &lock);
    SetUpCall **link = &libraries[library].set_up_calls;
    while (*link && (*link)->method != method)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_allocate(arena_permanent(), sizeof(SetUpCall));
        (*link)->method = method;
    }
    pthread_mutex_unlock(&lock);
}

void *library_open(Thread *thread, const char *path, bool must_throw) {
    SPAN(SPAN_LIBRARY, path);
    thread_park(thread); // the library's constructors may take any time
    void *opened = dlopen(path, RTLD_LAZY);
    thread_unpark(thread);
    if (!opened && must_throw)
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "%s: %s", path, dlerror());
    return opened;
}

int32_t library_run_on_load(Thread *thread, void *opened) {
    jint (*on_load)(JavaVM *, void *) = dlsym(opened, "JNI_OnLoad");
    if (!on_load)
        return JNI_VERSION_1_1;
    JNI_CALL_SCOPE(thread);
    thread_park(thread);
    jint version = on_load(jni_virtual_machine(), NULL);
    thread_unpark(thread);
    return version;
}

void library_close(Thread *thread, void *opened) {
    void (*on_unload)(JavaVM *, void *) = dlsym(opened, "JNI_OnUnload");
    JNI_CALL_SCOPE(thread);
    thread_park(thread);
    if (on_unload)
        on_unload(jni_virtual_machine(), NULL);
    dlclose(opened);
    thread_unpark(thread);
}

static void open_and_set_up(Thread *thread, unsigned library) {
    bool is_from_image = libraries[library].path;
    if (!is_from_image)
        libraries[library].path = save_path("lib/libjava.so");
    const char *saved = libraries[library].path;
    AUTO_FREE char *path =
        *saved == '/' ? format_text("%s", saved) : format_text("%s/%s", vm_options.java_home, saved);
    if (library != LIBRARY_JAVA)
        ensure_ready(thread, LIBRARY_JAVA);

    void *opened = library_open(thread, path, false);
    if (!opened)
        fail("cannot open a library of the JDK: %s", dlerror());
    states[library].opened = opened;
    if (library != LIBRARY_JAVA)
        library_run_on_load(thread, opened);
    else if (is_from_image)
        native_libraries_restore_encoding(thread, opened);
    for (SetUpCall *call = libraries[library].set_up_calls; call && !thread->exception; call = call->next)
        call_java(thread, call->method);
    // A failure, such as a stack overflow, leaves the set-up to be tried again.
    if (thread->exception)
        states[library].opened = NULL;
    else
        __atomic_store_n(&states[library].is_ready, true, __ATOMIC_RELEASE);
}

static void ensure_ready(Thread *thread, unsigned library) {
    if (library_is_open(library))
        return;
    thread_lock(thread, &lock);
    if (!states[library].opened && !thread->exception)
        open_and_set_up(thread, library);
    pthread_mutex_unlock(&lock);
}

void *library_find(Thread *thread, unsigned library, const char *symbol) {
    ensure_ready(thread, library);
    return thread->exception ? NULL : dlsym(states[library].opened, symbol);
}

// The JDK's own C code uses these for libraries that belong to no class loader.

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean must_throw) {
    locale_adopt();
    NATIVE_ENTRY(current_thread);
    return library_open(thread, path, must_throw);
}

JNIEXPORT void JVM_UnloadLibrary(void *opened) {
    dlclose(opened);
}

JNIEXPORT void *JVM_FindLibraryEntry(void *opened, const char *symbol) {
    return dlsym(opened, symbol);
}

JNIEXPORT void *JVM_LoadZipLibrary(void) {
    AUTO_FREE char *path = format_text("%s/lib/libzip.so", vm_options.java_home);
    return dlopen(path, RTLD_LAZY);
}
