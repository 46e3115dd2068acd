// The helpers are plain OS threads, started by the first collection that wants them. A worker that must wait
// spins for a moment and then sleeps; yielding instead would give a whole time slice to another process.
#include "runtime/heap/crew.h"

#include "runtime/threads/x86-64/processor.h"

#include <pthread.h>
#include <string.h>

enum { SPINS_BEFORE_SLEEP = 2000, LARGEST_SHARE = 4096 };

__attribute__((aligned(64))) bool crew_is_hungry;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER; // there are tasks to take, or the work is done

static struct __attribute__((aligned(64))) {
    int busy;      // the workers that have tasks or may find some
    int vacancies; // how many more helpers may join
    int joined;
    uint64_t round; // moves on when the work is done
    void (*work)(int worker);
    WorkStack shared;
} crew;

void work_stack_grow(WorkStack *stack) {
    stack->capacity = stack->capacity * 2 + 1024;
    stack->items = reallocate(stack->items, stack->capacity * sizeof *stack->items);
}

static void announce_change(void) {
    __atomic_store_n(&crew_is_hungry, false, __ATOMIC_RELAXED);
    pthread_cond_broadcast(&changed);
}

// The oldest entries go, because they tend to lead to the most work. Newer ones fill their places.
void crew_share(WorkStack *stack) {
    size_t count = stack->count / 2 < LARGEST_SHARE ? stack->count / 2 : LARGEST_SHARE;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++)
        work_stack_push(&crew.shared, stack->items[i]);
    announce_change();
    pthread_mutex_unlock(&lock);
    stack->count -= count;
    memcpy(stack->items, stack->items + stack->count, count * sizeof *stack->items);
}

static void await_change(void) {
    __atomic_store_n(&crew_is_hungry, true, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && __atomic_load_n(&crew_is_hungry, __ATOMIC_RELAXED);
         spin++)
        processor_relax();
    pthread_mutex_lock(&lock);
    if (crew_is_hungry)
        pthread_cond_wait(&changed, &lock);
}

// A helper may notice the end only after the next round has begun, which it must not take part in.
bool crew_refill(WorkStack *stack) {
    pthread_mutex_lock(&lock);
    uint64_t round = crew.round;
    if (--crew.busy == 0 && !crew.shared.count) {
        crew.round++;
        crew.vacancies = 0;
        announce_change();
    }
    while (crew.round == round && !crew.shared.count)
        await_change();
    bool has_work = crew.round == round;
    crew.busy += has_work;
    while (has_work && crew.shared.count)
        work_stack_push(stack, crew.shared.items[--crew.shared.count]);
    pthread_mutex_unlock(&lock);
    return has_work;
}

static void *run_helper(UNUSED void *argument) {
    pthread_setname_np(pthread_self(), "Collector");
    for (;;) {
        pthread_mutex_lock(&lock);
        while (!crew.vacancies)
            pthread_cond_wait(&opened, &lock);
        crew.vacancies--;
        crew.busy++;
        int worker = crew.joined++;
        void (*work)(int worker) = crew.work;
        pthread_mutex_unlock(&lock);
        work(worker);
    }
    return NULL;
}

void crew_run(int count, void (*work)(int worker)) {
    static int helper_count;
    pthread_mutex_lock(&lock);
    crew.vacancies = count - 1;
    crew.joined = crew.busy = 1;
    crew.work = work;
    pthread_mutex_unlock(&lock);
    if (count > 1)
        pthread_cond_broadcast(&opened);
    for (pthread_t unused; helper_count < count - 1 && pthread_create(&unused, NULL, run_helper, NULL) == 0;)
        helper_count++;
    work(0);
}
