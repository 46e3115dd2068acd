// Sleeping and waking, for OS threads and fibers alike. A sleeper sets its state before it tests its
// condition, and a waker clears the state after it has made the condition true.
#include "runtime/threads/fiber.h"

#include <sched.h>

void thread_sleep(Thread *thread, bool (*is_done)(Thread *thread, void *context), void *context,
                  const Deadline *deadline) {
    ThreadControl *control = thread->control;
    bool leaves = fiber_can_leave(thread);
    for (bool has_time = true; has_time;) {
        __atomic_store_n(&control->sleep_state, leaves ? SLEEP_LEAVING : SLEEP_ON_FUTEX, __ATOMIC_SEQ_CST);
        if (is_done(thread, context))
            break;
        control->stack_age = STACK_AT_REST;
        thread_park(thread);
        has_time = leaves ? fiber_suspend(thread, deadline)
                          : futex_wait(&control->sleep_state, SLEEP_ON_FUTEX, deadline);
        thread_unpark(thread);
        control->stack_age = STACK_IN_USE;
    }
    __atomic_store_n(&control->sleep_state, SLEEP_NONE, __ATOMIC_RELAXED);
}

void thread_wake(Thread *thread) {
    uint32_t state = __atomic_exchange_n(&thread->control->sleep_state, SLEEP_NONE, __ATOMIC_SEQ_CST);
    if (state == SLEEP_ON_FUTEX)
        futex_wake(&thread->control->sleep_state, 1);
    else if (state == SLEEP_SUSPENDED)
        fiber_resume(thread);
}

void thread_yield(Thread *thread) {
    thread_park(thread);
    if (fiber_can_leave(thread))
        fiber_yield(thread);
    else
        sched_yield();
    thread_unpark(thread);
}
