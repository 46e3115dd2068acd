// Threads that trace the heap together. Private to heap/.
//
// Each worker has a stack of tasks, and hands half of it over when another has
// none. Helpers join when they wake up, and the work ends without any that have not, so that a busy machine
// does not delay a collection.
#pragma once

#include "runtime/base/errors.h"

enum { MAXIMUM_WORKERS = 8 };

typedef VECTOR(uint64_t) WorkStack;

// Calls `work` as worker 0, and on up to `count - 1` helpers. It must end by calling crew_refill until that
// fails. Returns when the work is done.
void crew_run(int count, void (*work)(int worker));

// For a worker whose stack is empty: waits for tasks. Returns false when no worker has any left.
bool crew_refill(WorkStack *stack);

extern bool crew_is_hungry;
void crew_share(WorkStack *stack);

static inline void crew_offer(WorkStack *stack) {
    if (UNLIKELY(__atomic_load_n(&crew_is_hungry, __ATOMIC_RELAXED)) && stack->count > 1)
        crew_share(stack);
}

void work_stack_grow(WorkStack *stack);

static inline void work_stack_push(WorkStack *stack, uint64_t task) {
    if (UNLIKELY(stack->count == stack->capacity))
        work_stack_grow(stack);
    stack->items[stack->count++] = task;
}
