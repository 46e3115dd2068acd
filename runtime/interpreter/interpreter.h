// Running Java methods: from C, from compiled code, and after deoptimisation.
// Each call returns with the exception pending if the method throws.
#pragma once

#include "runtime/interpreter/frame.h"

// Calls exactly `method`, initialising its class if it is static. The arguments follow its descriptor, the
// receiver first: a Ref, an int for the narrow types, an int64_t, or a double for both floating types. They
// are rooted before anything can collect.
Value call_java(Thread *thread, Method *method, ...);
// The same with one Value for each argument.
Value call_java_values(Thread *thread, Method *method, const Value *arguments);
// As call_java, but runs the receiver's override of a class or interface method.
Value call_java_virtual(Thread *thread, Method *method, ...);
// Initialises the constructor's class, allocates an object, and constructs it from the arguments.
Ref call_java_constructor(Thread *thread, Method *constructor, ...);

// Runs `method`, of any kind, on the argument slots that end at thread->java_top, and pops them. This is what
// the bridge from mapped code calls. Its caller may push up to 256 slots without checking java_limit.
Value interpreter_call(Thread *thread, Method *method);

// The same, but interprets a method that has bytecode even if it has been compiled.
Value interpreter_call_uncompiled(Thread *thread, Method *method);

// The state of one activation that deoptimisation has recovered. Dead slots are 0.
typedef struct ResumedFrame {
    Method *method;
    uint32_t bci;
    uint32_t stack_size;
    const Slot *locals; // max_locals of them
    const Slot *stack;
    Ref lock;          // what the method must unlock when it ends, or 0
    bool is_from_loop; // it goes on with the activation that hooks.enter_loop took over
} ResumedFrame;

typedef enum ResumeMode {
    RESUME_AT,    // execute the instruction at bci
    RESUME_AFTER, // it is done, and its result is on the stack
} ResumeMode;

// Runs `frames`, outermost first, until the outermost ends. Each but the last is inside the call at its bci,
// with the arguments popped. A pending exception is thrown at the last one's bci, whatever the mode. The
// slots are copied before anything can collect.
Value interpreter_resume(Thread *thread, const ResumedFrame *frames, size_t count, ResumeMode mode);
