// The one table through which the runtime reaches the layers above it. An entry is NULL when no layer needs
// it; those about compiled code are only called once there is some.
#pragma once

#include "runtime/interpreter/frame.h"

typedef struct Hooks {
    // A count in the method's MethodState has reached its limit. These may collect, but do not throw.
    void (*method_is_hot)(Thread *thread, Method *method);
    // Returns code that continues the method from the loop header at `bci`, or NULL. The operand stack is
    // empty.
    const void *(*loop_is_hot)(Thread *thread, Method *method, uint32_t bci);

    // Runs the method's compiled entry on the argument slots that end at thread->java_top, and pops them.
    Value (*call_compiled)(Thread *thread, Method *method);
    // Runs what loop_is_hot has just returned, to the end of the method. The code reads `locals` before its
    // first safepoint, and leaves the lock of a synchronized method to the interpreter.
    Value (*enter_loop)(Thread *thread, Method *method, const void *code, Slot *locals);

    // The frames that a FRAME_MAPPED record stands for. walk_mapped returns whether to go on.
    bool (*walk_mapped)(Thread *thread, Frame *record, ActivationVisitor visit, void *context);
    void (*visit_mapped_references)(Thread *thread, Frame *record, RefVisitor visit, void *context);
    // From the SIGSEGV and SIGFPE handler: returns true if it has redirected the ucontext_t.
    bool (*handle_fault)(Thread *thread, int signal, void *address, void *context);

    // `subject` is a Method that has just become overridden, or a Class whose first_subclass or implementor
    // has just changed. Called before the new class can have instances. May collect, but not load a class.
    void (*hierarchy_changed)(Thread *thread, const void *subject);
    // The target of a CallSite has been replaced. May collect.
    void (*call_site_changed)(Thread *thread, Handle call_site);
    // In a safepoint: a shared arena closes, so no compiled frame may go on trusting a liveness check.
    void (*scope_closing)(Thread *thread);
    // In a collection: the loader is dead, and its metadata is about to be released.
    void (*loader_unloading)(Loader *loader);
    // In a full collection, before marking: reports loaders that must survive it, such as those whose methods
    // are being compiled.
    void (*visit_busy_loaders)(void (*keep)(Loader *loader, void *context), void *context);
    // On a thread that was passed to thread_request_sample, at its next poll.
    void (*thread_sampled)(Thread *thread);

    // The process is about to exit with `status`, after the shutdown hooks. Other threads may still run.
    void (*before_exit)(Thread *thread, int status);
} Hooks;

extern Hooks hooks;
