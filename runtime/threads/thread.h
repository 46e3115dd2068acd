// Threads, handles and safepoints.
//
// A thread is either RUNNING, when it may touch the heap and must reach a poll soon, or PARKED (native code,
// or blocked), when it may not and others can collect or walk its stack without waiting for it.
//
// One word serves as both stack check and poll. Code compares the native stack pointer with `stack_limit`,
// which a requester raises to UINTPTR_MAX; the slow path, thread_check_stack, sorts out which it was.
#pragma once

#include "runtime/base/errors.h"
#include "runtime/interpreter/frame.h"
#include "runtime/memory/roots.h"

#include <pthread.h>

typedef enum ThreadState { THREAD_RUNNING, THREAD_PARKED } ThreadState;

struct Thread {
    const void *jni_functions; // first, so that a Thread is its own JNIEnv
    uintptr_t stack_limit;     // read and written with __atomic builtins
    // The allocation buffer, in the units of a Ref: allocation_top is the next object's reference.
    uint64_t allocation_top, allocation_end;
    Frame *frame;     // the innermost portable frame, or NULL
    Slot *java_top;   // the first free slot of the Java stack, valid whenever a safepoint can happen
    Slot *java_limit; // a new frame beyond this overflows; a reserve follows, for deoptimisation and errors
    // What the collector updates, besides the handles and the stacks.
    Ref exception;
    Ref current; // Thread.currentThread()
    Ref carrier; // the platform thread's own java.lang.Thread
    Ref scoped_value_cache;
    uint32_t lock_word; // the status of an object that this thread has thin-locked once
    uint32_t state;     // a ThreadState
    // How saved code reaches the executable: a table of addresses that belongs to the compiler.
    const void *const *runtime_table;
    void *compiler_state; // the compiler's own, per thread

    Slot *java_base;
    Ref *handle_base, *handle_top, *handle_limit;
    uintptr_t stack_overflow_limit; // stack_limit when nothing is requested
    struct ThreadControl *control;  // private to threads/
    void *jni_state;                // private to native/
};

extern __thread Thread *current_thread __attribute__((tls_model("initial-exec")));

// The value that each new thread's runtime_table gets. Set it before the first thread exists.
extern const void *const *thread_runtime_table;

// Makes the calling OS thread the VM's first thread, installs the signal handlers for faults, and calls
// `body` in the RUNNING state on a stack of at least vm_options.stack_size. Returns what `body` returns.
int thread_run_main(int (*body)(Thread *thread, void *argument), void *argument);

// Starts a daemon thread of the VM's own, such as a compiler thread. It has no java.lang.Thread, cannot run
// Java code, and enters `body` RUNNING. Returns false if the system refuses. Never collects.
bool thread_start_internal(const char *name, void (*body)(Thread *thread, void *argument), void *argument);

// RUNNING to PARKED and back. Objects may have moved in between.
void thread_park(Thread *thread);
void thread_unpark(Thread *thread);

// Lock and wait so that a safepoint can go ahead meanwhile. A mutex that is never held across a safepoint
// needs neither: plain pthread_mutex_lock will do.
void thread_lock(Thread *thread, pthread_mutex_t *mutex);
void thread_wait(Thread *thread, pthread_cond_t *condition, pthread_mutex_t *mutex);

// Serves a pending safepoint or request. Never throws.
void thread_poll_slow(Thread *thread);

static inline bool thread_poll_is_pending(const Thread *thread) {
    return __atomic_load_n(&thread->stack_limit, __ATOMIC_RELAXED) == UINTPTR_MAX;
}

static inline void thread_poll(Thread *thread) {
    if (UNLIKELY(thread_poll_is_pending(thread)))
        thread_poll_slow(thread);
}

// The slow path of a failed stack check at `stack_pointer`: polls, then throws StackOverflowError and returns
// false if the stack is really used up.
bool thread_check_stack(Thread *thread, uintptr_t stack_pointer);
// The same, without the poll, for a frame that would end beyond java_limit. Both let the callees of a
// @ReservedStackAccess method go a little further, and walk the stack to find out.
bool thread_check_java_stack(Thread *thread, const Slot *end);
// Throws StackOverflowError, with room on both stacks to make it.
void thread_throw_stack_overflow(Thread *thread);

// Makes `target` call hooks.thread_sampled at its next poll. Never blocks; call it from threads_for_each.
void thread_request_sample(Thread *target);

// Stops every other thread at a poll or PARKED, and lets them go on. One thread may nest these.
void safepoint_begin(Thread *thread);
void safepoint_end(Thread *thread);

// Visits each thread that has a stack, holding the list's lock or inside a safepoint.
void threads_for_each(void (*visit)(Thread *thread, void *context), void *context);

// Handles live until the enclosing HANDLE_SCOPE, or native method, ends. Making one never collects, and gives
// a valid address even for null.
static inline Handle handle_new(Thread *thread, Ref ref) {
    if (UNLIKELY(thread->handle_top == thread->handle_limit))
        fatal("too many local references");
    *thread->handle_top = ref;
    return thread->handle_top++;
}

static inline Ref handle_ref(const Ref *handle_or_null) {
    return handle_or_null ? *handle_or_null : 0;
}

typedef struct HandleScope {
    Thread *thread;
    Ref *top;
} HandleScope;

static inline void handle_scope_end(const HandleScope *scope) {
    scope->thread->handle_top = scope->top;
}

#define HANDLE_SCOPE(owner) \
    __attribute__((cleanup(handle_scope_end))) UNUSED HandleScope handle_scope = {owner, (owner)->handle_top}
