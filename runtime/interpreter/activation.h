// Entering and leaving a method: the steps that the interpreter's loop and the calls from outside it share.
#pragma once

#include "runtime/hooks.h"
#include "runtime/interpreter/sites.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread.h"

// Threads that share a method fight over its counters, which is only worth it if something reads them.
static inline bool interpreter_counts(void) {
    return hooks.method_is_hot;
}

static inline Slot *frame_operands(Frame *frame) {
    return (Slot *)(frame + 1);
}

static inline uint32_t frame_bci(const Frame *frame) {
    return (uint32_t)(frame->pc - frame->state->code);
}

// Makes the innermost frame after `locals`, which must already hold valid slots.
static inline Frame *frame_push(Thread *thread, Method *method, MethodState *state, Slot *locals) {
    Frame *frame = (Frame *)(locals + method->max_locals);
    *frame = (Frame){.caller = thread->frame,
                     .kind = FRAME_INTERPRETED,
                     .method = method,
                     .state = state,
                     .pc = state->code,
                     .locals = locals};
    thread->frame = frame;
    thread->java_top = frame_operands(frame);
    return frame;
}

// Takes the lock of a synchronized method, whose frame is the innermost.
void frame_lock(Thread *thread, Frame *frame);
// Releases frame->lock, or throws IllegalMonitorStateException and returns false.
bool frame_unlock(Thread *thread, Frame *frame);

// Starts a call of any kind of method, on the arguments that end at thread->java_top. Returns the new frame
// if it is for the interpreter to run. Otherwise the call is over, its arguments are popped, and it has left
// a result or an exception.
Frame *activation_begin(Thread *thread, Method *method, Value *result);

// Runs the innermost frame from its pc and thread->java_top, or throws the pending exception there, until the
// frame whose caller is `boundary` ends.
Value interpreter_run(Thread *thread, const Frame *boundary);
