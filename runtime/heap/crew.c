// The helpers are plain OS threads, started by the first collection that wants them.
#include "runtime/heap/crew.h"

#include "runtime/threads/futex.h"
#include "runtime/threads/x86-64/processor.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { SPINS_BEFORE_YIELD = 256, LARGEST_SHARE = 4096 };

__attribute__((aligned(64))) bool crew_is_hungry;

static struct __attribute__((aligned(64))) {
    bool is_locked;
    bool is_open;     // until the work is done
    int vacancies;    // how many more helpers may join
    int joined, busy; // `busy` counts those that have objects, or may find some
    int present;      // the helpers that have joined and not yet returned
    uint32_t round;   // the futex that helpers sleep on
    void (*work)(int worker);
    WorkStack shared;
} crew;

static void pause_briefly(int *spins) {
    if (++*spins < SPINS_BEFORE_YIELD)
        processor_relax();
    else
        sched_yield();
}

static void lock(void) {
    for (int spins = 0; __atomic_exchange_n(&crew.is_locked, true, __ATOMIC_ACQUIRE);)
        pause_briefly(&spins);
}

static void unlock(void) {
    __atomic_store_n(&crew.is_locked, false, __ATOMIC_RELEASE);
}

void work_stack_grow(WorkStack *stack) {
    stack->capacity = stack->capacity * 2 + 1024;
    stack->items = reallocate(stack->items, stack->capacity * sizeof(Ref));
}

// The oldest entries go, because they tend to lead to the most work. Newer ones fill their places.
void crew_share(WorkStack *stack) {
    size_t count = stack->count / 2 < LARGEST_SHARE ? stack->count / 2 : LARGEST_SHARE;
    lock();
    for (size_t i = 0; i < count; i++)
        work_stack_push(&crew.shared, stack->items[i]);
    __atomic_store_n(&crew_is_hungry, false, __ATOMIC_RELAXED);
    unlock();
    stack->count -= count;
    memcpy(stack->items, stack->items + stack->count, count * sizeof(Ref));
}

bool crew_refill(WorkStack *stack) {
    lock();
    crew.busy--;
    while (crew.is_open && !crew.shared.count) {
        if (!crew.busy) {
            __atomic_store_n(&crew.is_open, false, __ATOMIC_RELAXED);
            break;
        }
        __atomic_store_n(&crew_is_hungry, true, __ATOMIC_RELAXED);
        unlock();
        for (int spins = 0; __atomic_load_n(&crew_is_hungry, __ATOMIC_RELAXED) &&
                            __atomic_load_n(&crew.is_open, __ATOMIC_RELAXED);)
            pause_briefly(&spins);
        lock();
    }
    bool has_work = crew.is_open;
    crew.busy += has_work;
    while (crew.shared.count)
        work_stack_push(stack, crew.shared.items[--crew.shared.count]);
    unlock();
    return has_work;
}

// Returns the worker's number, or 0 if it comes too late.
static int join(void) {
    lock();
    int worker = 0;
    if (crew.is_open && crew.vacancies) {
        crew.vacancies--;
        crew.busy++;
        worker = crew.joined++;
        __atomic_add_fetch(&crew.present, 1, __ATOMIC_RELAXED);
    }
    unlock();
    return worker;
}

static void *run_helper(UNUSED void *argument) {
    pthread_setname_np(pthread_self(), "Collector");
    for (;;) {
        uint32_t round = __atomic_load_n(&crew.round, __ATOMIC_ACQUIRE);
        int worker = join();
        if (worker) {
            crew.work(worker);
            __atomic_sub_fetch(&crew.present, 1, __ATOMIC_RELEASE);
        }
        futex_wait(&crew.round, round, NULL);
    }
    return NULL;
}

static void wake_helpers(int count) {
    static int started;
    __atomic_add_fetch(&crew.round, 1, __ATOMIC_RELEASE);
    futex_wake(&crew.round, count);
    for (pthread_t unused; started < count && pthread_create(&unused, NULL, run_helper, NULL) == 0;)
        started++;
}

void crew_run(int count, void (*work)(int worker)) {
    lock();
    crew.is_open = true;
    crew.vacancies = count - 1;
    crew.joined = crew.busy = 1;
    crew.work = work;
    unlock();
    if (count > 1)
        wake_helpers(count - 1);
    work(0);
    for (int spins = 0; __atomic_load_n(&crew.present, __ATOMIC_ACQUIRE);)
        pause_briefly(&spins);
    crew_is_hungry = false;
}
