// Safepoints, and the moves between RUNNING and PARKED.
//
// A thread that becomes RUNNING writes its state and then reads `is_stopping`; the owner of a safepoint
// writes `is_stopping` and then reads the states. Both orders are sequentially consistent, so one of them
// sees the other. Parking is a plain store, which the owner notices by looking again.
#include "runtime/threads/control.h"

#include "runtime/hooks.h"
#include "runtime/threads/x86-64/processor.h"

#include <limits.h>

enum { SPINNING_ROUNDS = 500, NAP_NANOSECONDS = 20000 };

static pthread_mutex_t owner_lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *owner;
static int nesting;
static uint32_t is_stopping; // also the futex that stopped threads sleep on

bool safepoint_is_owner(const Thread *thread) {
    return thread && __atomic_load_n(&owner, __ATOMIC_RELAXED) == thread;
}

bool safepoint_is_active(void) {
    return __atomic_load_n(&is_stopping, __ATOMIC_RELAXED);
}

void thread_park(Thread *thread) {
    __atomic_store_n(&thread->state, THREAD_PARKED, __ATOMIC_RELEASE);
}

static bool try_to_run(Thread *thread) {
    __atomic_store_n(&thread->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    return !__atomic_load_n(&is_stopping, __ATOMIC_SEQ_CST);
}

static __attribute__((noinline)) void wait_out_safepoint(Thread *thread) {
    if (safepoint_is_owner(thread))
        return;
    int saved_errno = errno; // a JNI call must not change it
    do {
        thread_park(thread);
        futex_wait(&is_stopping, true, NULL);
    } while (!try_to_run(thread));
    errno = saved_errno;
}

void thread_unpark(Thread *thread) {
    if (UNLIKELY(!try_to_run(thread)))
        wait_out_safepoint(thread);
}

// Lets go of the mutex while it waits out a safepoint, whose owner may need it.
static void unpark_with_mutex(Thread *thread, pthread_mutex_t *mutex) {
    while (!try_to_run(thread) && !safepoint_is_owner(thread)) {
        pthread_mutex_unlock(mutex);
        wait_out_safepoint(thread);
        thread_park(thread);
        pthread_mutex_lock(mutex);
    }
}

void thread_lock(Thread *thread, pthread_mutex_t *mutex) {
    if (pthread_mutex_trylock(mutex) == 0)
        return;
    thread_park(thread);
    pthread_mutex_lock(mutex);
    unpark_with_mutex(thread, mutex);
}

void thread_wait(Thread *thread, pthread_cond_t *condition, pthread_mutex_t *mutex) {
    thread_park(thread);
    pthread_cond_wait(condition, mutex);
    unpark_with_mutex(thread, mutex);
}

static void request_poll(Thread *thread) {
    __atomic_store_n(&thread->stack_limit, UINTPTR_MAX, __ATOMIC_SEQ_CST);
}

void thread_request_sample(Thread *target) {
    __atomic_store_n(&target->control->wants_sample, true, __ATOMIC_SEQ_CST);
    request_poll(target);
}

void thread_poll_slow(Thread *thread) {
    __atomic_store_n(&thread->stack_limit, thread->stack_overflow_limit, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&is_stopping, __ATOMIC_SEQ_CST))
        wait_out_safepoint(thread);
    if (__atomic_exchange_n(&thread->control->wants_sample, false, __ATOMIC_SEQ_CST) && hooks.thread_sampled)
        hooks.thread_sampled(thread);
}

// Asks each running thread to stop, and returns whether there was any.
static bool request_stops(const Thread *thread) {
    bool is_any_running = false;
    for (uint32_t id = 1; id < thread_id_limit(); id++) {
        Thread *other = thread_with_id(id);
        if (other != thread && __atomic_load_n(&other->state, __ATOMIC_SEQ_CST) == THREAD_RUNNING) {
            is_any_running = true;
            if (!thread_poll_is_pending(other))
                request_poll(other);
        }
    }
    return is_any_running;
}

void safepoint_begin(Thread *thread) {
    if (safepoint_is_owner(thread)) {
        nesting++;
        return;
    }
    thread_lock(thread, &owner_lock);
    __atomic_store_n(&owner, thread, __ATOMIC_RELAXED);
    __atomic_store_n(&is_stopping, true, __ATOMIC_SEQ_CST);
    for (int round = 0; request_stops(thread); round++) {
        if (round < SPINNING_ROUNDS)
            processor_relax();
        else
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}

void safepoint_end(Thread *thread) {
    CHECK(safepoint_is_owner(thread));
    if (nesting) {
        nesting--;
        return;
    }
    __atomic_store_n(&owner, NULL, __ATOMIC_RELAXED);
    __atomic_store_n(&is_stopping, false, __ATOMIC_SEQ_CST);
    if (thread_id_limit() > 2)
        futex_wake(&is_stopping, INT_MAX);
    pthread_mutex_unlock(&owner_lock);
}
