// Calling native methods, and writing the VM's own.
//
// A native method is bound on its first call: to a builtin if there is one, else to a registered function,
// else by its JNI name. A builtin runs RUNNING, straight on the argument slots, and needs no library to be
// opened, so the natives that start-up or hot code call are builtins even where libjava has them too.
#pragma once

#include "runtime/threads/thread.h"

#include <jni.h>

// `arguments` are on the Java stack, the receiver first, with two slots for a long or double. Handles made by
// a builtin are released when it returns.
typedef Value (*BuiltinFunction)(Thread *thread, Slot *arguments);

typedef struct Builtin {
    const char *class_name, *name;
    const char *descriptor; // NULL matches any
    BuiltinFunction function;
} Builtin;

// Defines a builtin for a native method of a boot class. The body follows, and sees `thread` and `arguments`.
#define BUILTIN(function, class_name, name, descriptor) \
    static Value function(Thread *thread, Slot *arguments); \
    static const Builtin builtin_##function TABLE_ENTRY(aotc_builtins) = {class_name, name, descriptor, \
                                                                          function}; \
    static Value function(UNUSED Thread *thread, UNUSED Slot *arguments)

#define VOID_VALUE ((Value){0})

// A native that has nothing to do here, or whose answer is zero, false or null.
#define EMPTY_BUILTIN(function, class_name, name) \
    BUILTIN(function, class_name, name, NULL) { \
        return VOID_VALUE; \
    }

static inline Value int_value(int32_t number) {
    return (Value){.j = (uint32_t)number};
}

static inline Value long_value(int64_t number) {
    return (Value){.j = number};
}

static inline Value ref_value(Ref ref) {
    return (Value){.j = ref};
}

// Runs a native method. The interpreter has pushed its frame and taken its lock.
Value native_call(Thread *thread, Method *method, Slot *arguments);

// While this is set, it sees each native call first. It refuses one by throwing and returning false.
extern bool (*native_call_filter)(Thread *thread, Method *method);
// Whether the VM itself implements the native method.
bool native_is_builtin(Method *method);
// Records in each native method of the boot loader's classes where it is implemented, so that a process which
// starts from an image need not search. Never collects.
void native_prepare_image(Thread *thread);

// What Thread.jni_functions points to.
extern const struct JNINativeInterface_ jni_functions;
// Releases what JNI holds for the calling thread, which is ending.
void native_thread_ended(Thread *thread);

// How many JNI critical sections the thread is in. It stays RUNNING for their length, which holds off the
// collector.
extern __thread unsigned jni_critical_depth __attribute__((tls_model("initial-exec")));

static inline Thread *native_entry_begin(const void *env) {
    if (!jni_critical_depth)
        thread_unpark((Thread *)env);
    return (Thread *)env;
}

static inline void native_entry_end(Thread *const *thread) {
    if (!jni_critical_depth)
        thread_park(*thread);
}

// Opens a JNI or JVM_* function: declares `thread`, and keeps it RUNNING until the function returns.
#define NATIVE_ENTRY(env) \
    __attribute__((cleanup(native_entry_end))) UNUSED Thread *const thread = native_entry_begin(env)

static inline Ref jni_ref(jobject object) {
    return handle_ref((Handle)object);
}

static inline jobject jni_local(Thread *thread, Ref ref) {
    return ref ? (jobject)handle_new(thread, ref) : NULL;
}
