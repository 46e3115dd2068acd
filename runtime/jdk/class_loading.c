// The natives and JVM_* functions that find and define classes. A name from Java code is only held while it
// is in use, so that looking for classes that do not exist leaves no symbols behind.
#include "runtime/classes/internal.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <string.h>

// The flags of Lookup.defineClass and defineHiddenClass.
enum { DEFINE_NESTMATE = 1, DEFINE_HIDDEN = 2, DEFINE_STRONG = 4, DEFINE_PRIVILEGED = 8 };

static Ref mirror_or_null(const Class *class) {
    return class ? class_mirror(class) : 0;
}

// NULL for null.
static char *internal_name(Ref string) {
    return string ? name_replace(string_to_text(string), '.', '/') : NULL;
}

static Class *try_load(Thread *thread, Loader *loader, const char *text) {
    size_t length = strlen(text);
    if (length > MAXIMUM_NAME_LENGTH)
        return NULL;
    const Symbol *name = symbol_acquire(text, length);
    Class *class = loader_try_load(thread, loader, name);
    symbol_release(name);
    return class;
}

static Ref find_class(Thread *thread, Loader *loader, const char *name, bool initialize) {
    Class *class = try_load(thread, loader, name);
    if (!class && !thread->exception)
        throw_new(thread, "java/lang/ClassNotFoundException", "%s", name);
    return class && (!initialize || class_initialize(thread, class)) ? class_mirror(class) : 0;
}

static Ref find_loaded(Ref class_loader, Ref string) {
    AUTO_FREE char *text = internal_name(string);
    const Loader *loader = loader_of_if_any(class_loader);
    const Symbol *name = text && loader ? symbol_find(text, strlen(text)) : NULL;
    return name ? mirror_or_null(loader_find_loaded(loader, name)) : 0;
}

static Class *define(Thread *thread, Loader *loader, const char *name, ClassDefinition definition) {
    if (name && strlen(name) > MAXIMUM_NAME_LENGTH) {
        throw_new(thread, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d",
                  MAXIMUM_NAME_LENGTH);
        return NULL;
    }
    definition.name = name ? symbol_acquire(name, strlen(name)) : NULL;
    Class *class = loader_define(thread, loader, &definition);
    if (name)
        symbol_release(definition.name);
    return class;
}

static Ref define_for_lookup(Thread *thread, Class *lookup, const char *name, ClassDefinition definition,
                             bool initialize, int flags) {
    definition.is_hidden = flags & DEFINE_HIDDEN;
    definition.is_weak = definition.is_hidden && !(flags & DEFINE_STRONG);
    definition.is_privileged = flags & DEFINE_PRIVILEGED;
    if (flags & DEFINE_NESTMATE)
        definition.nest_host = class_nest_host(thread, lookup);
    Class *class = define(thread, lookup->loader, name, definition);
    Handle mirror = handle_new(thread, mirror_or_null(class));
    return class && (initialize ? class_initialize : class_link)(thread, class) ? *mirror : 0;
}

// A copy of the range on the C heap, or NULL with an exception.
static uint8_t *copy_bytes(Thread *thread, Ref array, int32_t start, int32_t length) {
    if (!array) {
        throw_new(thread, "java/lang/NullPointerException", NULL);
        return NULL;
    }
    if (start < 0 || length < 0 || start > array_length(array) - length) {
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
                  "Array region %d..%lld out of bounds for length %d", start, (long long)start + length,
                  array_length(array));
        return NULL;
    }
    return memcpy(reallocate(NULL, (size_t)length + 1), ARRAY_DATA(uint8_t, array) + start, (size_t)length);
}

BUILTIN(class_for_name, "java/lang/Class", "forName0", NULL) {
    if (!(Ref)arguments[0]) {
        throw_new(thread, "java/lang/NullPointerException", NULL);
        return VOID_VALUE;
    }
    AUTO_FREE char *name = string_to_text((Ref)arguments[0]);
    if (strchr(name, '/') || !name_is_class_name((Text){name_replace(name, '.', '/'), strlen(name)})) {
        throw_new(thread, "java/lang/ClassNotFoundException", "%s", name);
        return VOID_VALUE;
    }
    return (Value){.j = find_class(thread, loader_of((Ref)arguments[2]), name, (int32_t)arguments[1])};
}

BUILTIN(loader_find_loaded_class, "java/lang/ClassLoader", "findLoadedClass0", NULL) {
    return (Value){.j = find_loaded((Ref)arguments[0], (Ref)arguments[1])};
}

BUILTIN(loader_find_bootstrap_class, "java/lang/ClassLoader", "findBootstrapClass", NULL) {
    AUTO_FREE char *name = internal_name((Ref)arguments[0]);
    if (!name || !name_is_class_name((Text){name, strlen(name)}))
        return VOID_VALUE;
    return (Value){.j = mirror_or_null(try_load(thread, loader_boot(), name))};
}

// (loader, name, bytes, start, length, protection domain, source)
BUILTIN(loader_define_class, "java/lang/ClassLoader", "defineClass1", NULL) {
    AUTO_FREE char *name = internal_name((Ref)arguments[1]);
    AUTO_FREE uint8_t *bytes =
        copy_bytes(thread, (Ref)arguments[2], (int32_t)arguments[3], (int32_t)arguments[4]);
    if (!bytes)
        return VOID_VALUE;
    ClassDefinition definition = {
        .bytes = bytes, .length = (uint32_t)arguments[4], .protection_domain = slot_handle(&arguments[5])};
    return (Value){.j = mirror_or_null(define(thread, loader_of((Ref)arguments[0]), name, definition))};
}

// (loader, lookup class, name, bytes, start, length, protection domain, initialize, flags, class data)
BUILTIN(loader_define_for_lookup, "java/lang/ClassLoader", "defineClass0", NULL) {
    AUTO_FREE char *name = internal_name((Ref)arguments[2]);
    AUTO_FREE uint8_t *bytes =
        copy_bytes(thread, (Ref)arguments[3], (int32_t)arguments[4], (int32_t)arguments[5]);
    if (!bytes)
        return VOID_VALUE;
    ClassDefinition definition = {.bytes = bytes,
                                  .length = (uint32_t)arguments[5],
                                  .protection_domain = slot_handle(&arguments[6]),
                                  .class_data = slot_handle(&arguments[9])};
    return (Value){.j = define_for_lookup(thread, mirror_class((Ref)arguments[1]), name, definition,
                                          (int32_t)arguments[7], (int32_t)arguments[8])};
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize, jclass from) {
    NATIVE_ENTRY(env);
    Loader *loader = from ? mirror_class(jni_ref(from))->loader : loader_boot();
    Class *class = loader_load(thread, loader, loader_intern(loader, name, strlen(name)));
    return class && (!initialize || class_initialize(thread, class)) ? jni_local(thread, class_mirror(class))
                                                                     : NULL;
}

// For defineClass2, which takes a direct buffer.
JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize length, jobject protection_domain,
                                           UNUSED const char *source) {
    NATIVE_ENTRY(env);
    ClassDefinition definition = {.bytes = (const uint8_t *)bytes,
                                  .length = length < 0 ? 0 : (size_t)length,
                                  .protection_domain = (Handle)protection_domain};
    return jni_local(thread, mirror_or_null(define(thread, loader_of(jni_ref(loader)), name, definition)));
}
