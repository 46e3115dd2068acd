// Fibers: threads that have stacks of their own but share OS threads, the carriers. Virtual threads are
// fibers. One gives up its carrier when it sleeps, waits, parks, yields or blocks on a monitor, unless it is
// pinned; everything else sees a Thread like any other.
#pragma once

#include "runtime/threads/control.h"

// Runs `body` on a thread made by thread_create_fiber, then destroys it. Returns false, having done neither,
// if there is no carrier and the system refuses one. Never collects.
bool fiber_launch(Thread *fiber, ThreadBody body, void *argument);

// The call that runs a fiber's Java code is the one pin that does not count.
static inline bool fiber_can_leave(const Thread *thread) {
    return thread->control->is_fiber && thread->control->pins <= 1;
}

// For a PARKED fiber that can leave. The first returns when its `sleep_state` has ended, or with false when
// the deadline, if any, is past. The second lets the others that are ready run first.
bool fiber_suspend(Thread *fiber, const Deadline *deadline);
void fiber_yield(Thread *fiber);

// For whoever has ended a fiber's SLEEP_SUSPENDED.
void fiber_resume(Thread *fiber);
