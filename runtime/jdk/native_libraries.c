// The natives of jdk.internal.loader.NativeLibraries. The handle of a library is its number if it belongs to
// the boot loader, and otherwise what dlopen returned.
#include "runtime/jdk/native_libraries.h"

#include "runtime/classes/loader.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/jni_internal.h"
#include "runtime/native/libraries.h"
#include "runtime/native/locale.h"

#include <dlfcn.h>
#include <langinfo.h>
#include <string.h>

#define LIBRARIES "jdk/internal/loader/NativeLibraries"
#define LIBRARY LIBRARIES "$NativeLibraryImpl"

static JDK_METHOD(find_native, "java/lang/ClassLoader", "findNative",
                  "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");
static JDK_METHOD(get_system_loader, "java/lang/ClassLoader", "getSystemClassLoader",
                  "()Ljava/lang/ClassLoader;");
static JDK_METHOD(get_from_class, LIBRARIES, "getFromClass", "()Ljava/lang/Class;");
static JDK_FIELD(library_class_field, LIBRARY, "fromClass", "Ljava/lang/Class;");
static JDK_FIELD(library_handle_field, LIBRARY, "handle", "J");
static JDK_FIELD(library_version_field, LIBRARY, "jniVersion", "I");

void *native_libraries_find(Thread *thread, const Method *method, const char *symbol) {
    HANDLE_SCOPE(thread);
    Handle entry_name = handle_new(thread, string_from_text(thread, symbol));
    Ref java_name = *entry_name ? string_intern_symbol(thread, method->name) : 0;
    if (!java_name)
        return NULL;
    Value address = call_java(thread, find_native, handle_ref(method->holder->loader->object),
                              class_mirror(method->holder), *entry_name, java_name);
    return thread->exception ? NULL : (void *)address.j;
}

static bool take_innermost(const Activation *activation, void *method) {
    *(Method **)method = activation->method;
    return false;
}

Loader *native_libraries_context_loader(Thread *thread) {
    Method *caller = NULL;
    stack_walk(thread, take_innermost, &caller);
    if (caller && caller->holder != get_from_class->holder)
        return caller->holder->loader;
    // JNI_OnLoad sees the classes of whoever loads the library, and an attached thread the application's.
    Ref answer = call_java(thread, caller ? get_from_class : get_system_loader).ref;
    if (thread->exception)
        return NULL;
    return !caller ? loader_of(answer) : answer ? mirror_class(answer)->loader : loader_boot();
}

bool native_libraries_is_set_up_call(const Method *method) {
    const char *name = method->name->text;
    return method_is_static(method) && method->argument_count == 0 &&
           (strncmp(name, "init", strlen("init")) == 0 || strcmp(name, "registerNatives") == 0);
}

static bool is_named(const char *path, const char *file_name) {
    return strcmp(basename(path), file_name) == 0;
}

bool native_libraries_is_network(const char *path) {
    return is_named(path, "libnet.so");
}

bool native_libraries_needs_network(const char *path, const Method *method) {
    static const char file_classes[][24] = {"sun/nio/fs/", "sun/nio/ch/File", "sun/nio/ch/UnixFile",
                                            "sun/nio/ch/IOUtil", "sun/nio/ch/NativeThread"};
    for (size_t i = 0; i < COUNT_OF(file_classes); i++)
        if (strncmp(method->holder->name->text, file_classes[i], strlen(file_classes[i])) == 0)
            return false;
    return !is_named(path, "libjava.so") && !is_named(path, "libzip.so");
}

void native_libraries_restore_encoding(Thread *thread, void *libjava) {
    void (*initialize_encoding)(JNIEnv *, const char *) = dlsym(libjava, "InitializeEncoding");
    CHECK(initialize_encoding);
    JNI_CALL_SCOPE(thread);
    thread_park(thread);
    // The JDK's own libraries behave alike in the plain locales, given the encoding.
    PlainLocale locale = plain_locale();
    if (locale == LOCALE_OTHER)
        locale_adopt();
    initialize_encoding((JNIEnv *)thread,
                        locale == LOCALE_OTHER ? nl_langinfo(CODESET) : plain_locale_encoding(locale));
    thread_unpark(thread);
}

// File names reach the system as standard UTF-8, which differs from the modified kind in surrogate pairs.
static char *path_of(Ref string) {
    char *path = string_to_text(string);
    uint8_t *output = (uint8_t *)path;
    for (const uint8_t *next = output; *next;) {
        if (next[0] != 0xED || (next[1] & 0xF0) != 0xA0 || next[3] != 0xED || (next[4] & 0xF0) != 0xB0) {
            *output++ = *next++;
            continue;
        }
        unsigned point = 0x10000 + ((next[1] & 0xF) << 16 | (next[2] & 0x3F) << 10 | (next[4] & 0xF) << 6 |
                                    (next[5] & 0x3F));
        *output++ = 0xF0 | point >> 18;
        for (int shift = 12; shift >= 0; shift -= 6)
            *output++ = 0x80 | (point >> shift & 0x3F);
        next += 6;
    }
    *output = 0;
    return path;
}

BUILTIN(libraries_load, LIBRARIES, "load", NULL) {
    Handle library = slot_handle(&arguments[0]);
    AUTO_FREE char *path = path_of((Ref)arguments[1]);
    Ref from = object_get_ref(*library, library_class_field);
    bool is_boot = !from || mirror_class(from)->loader == loader_boot();
    // Once a bundle has been moved, the class library no longer knows its libraries by their paths.
    unsigned known = is_boot ? library_with_path(path) : 0;
    if (known || (is_boot && native_libraries_is_network(path))) {
        OBJECT_FIELD(int64_t, *library, library_handle_field) = known ? known : library_register(path, NULL);
        return int_value(true);
    }
    if (!is_boot)
        locale_adopt();
    // The JDK's libraries call into libjava, which must have been set up.
    library_find(thread, LIBRARY_JAVA, "JNI_OnLoad");
    void *opened = thread->exception ? NULL : library_open(thread, path, (bool)arguments[3]);
    if (!opened)
        return int_value(false);
    jint version = library_run_on_load(thread, opened);
    if (!thread->exception && !jni_version_is_supported(version))
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "unsupported JNI version 0x%08X required by %s",
                  (unsigned)version, path);
    if (thread->exception) {
        dlclose(opened);
        return int_value(false);
    }
    int64_t handle = is_boot ? library_register(path, opened) : (int64_t)opened;
    OBJECT_FIELD(int64_t, *library, library_handle_field) = handle;
    OBJECT_FIELD(int32_t, *library, library_version_field) = version;
    return int_value(true);
}

static bool is_number(int64_t handle) {
    return handle >= LIBRARY_JAVA && handle < LIBRARY_LIMIT;
}

BUILTIN(libraries_unload, LIBRARIES, "unload", NULL) {
    int64_t handle = slots_get_long(&arguments[2]);
    if (!is_number(handle))
        library_close(thread, (void *)handle);
    return VOID_VALUE;
}

BUILTIN(map_library_name, "java/lang/System", "mapLibraryName", NULL) {
    if (!(Ref)arguments[0]) {
        throw_null_pointer(thread);
        return VOID_VALUE;
    }
    AUTO_FREE char *name = string_to_text((Ref)arguments[0]);
    AUTO_FREE char *file_name = format_text("lib%s.so", name);
    return ref_value(string_from_text(thread, file_name));
}

// No JNI library is linked into the executable.
BUILTIN(libraries_find_linked_in, LIBRARIES, "findBuiltinLib", NULL) {
    return ref_value(0);
}

BUILTIN(library_find_entry, "jdk/internal/loader/NativeLibrary", "findEntry0", NULL) {
    int64_t handle = slots_get_long(&arguments[0]);
    AUTO_FREE char *symbol = string_to_text((Ref)arguments[2]);
    void *address =
        is_number(handle) ? library_find(thread, (unsigned)handle, symbol) : dlsym((void *)handle, symbol);
    return long_value((int64_t)address);
}
