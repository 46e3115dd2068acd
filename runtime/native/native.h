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

// Runs a native method. The interpreter has pushed its frame and taken its lock.
Value native_call(Thread *thread, Method *method, Slot *arguments);

// What Thread.jni_functions points to.
extern const struct JNINativeInterface_ jni_functions;
// Releases thread->jni_state when the thread ends.
void native_thread_ended(Thread *thread);

static inline void native_entry_end(Thread *const *thread) {
    thread_park(*thread);
}

// Opens a JNI or JVM_* function: declares `thread`, and keeps it RUNNING until the function returns.
#define NATIVE_ENTRY(env) \
    __attribute__((cleanup(native_entry_end))) Thread *const thread = (Thread *)(env); \
    thread_unpark(thread)

static inline Ref jni_ref(jobject object) {
    return handle_ref((Handle)object);
}

static inline jobject jni_local(Thread *thread, Ref ref) {
    return ref ? (jobject)handle_new(thread, ref) : NULL;
}
