// Making and releasing the per-process record of a method.
#include "runtime/interpreter/method_state.h"

#include "runtime/base/errors.h"

#include <stdlib.h>

uint32_t method_first_call_limit = UINT32_MAX, method_first_loop_limit = UINT32_MAX;

static uint32_t methods_used;

static MethodState **state_slot(const Method *method) {
    return (MethodState **)region_address(REGION_METHOD_STATES) + method->id;
}

MethodState *method_state(const Method *method) {
    MethodState *existing = method_state_if_any(method);
    if (existing)
        return existing;
    MethodState *state = allocate_zeroed(sizeof *state);
    state->call_limit = method_first_call_limit;
    state->loop_limit = method_first_loop_limit;
    state->first_use = __atomic_add_fetch(&methods_used, 1, __ATOMIC_RELAXED);
    if (__atomic_compare_exchange_n(state_slot(method), &existing, state, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return state;
    free(state);
    return existing;
}

void method_state_release(const Method *method) {
    MethodState *state = method_state_if_any(method);
    if (!state)
        return;
    *state_slot(method) = NULL;
    free(state->sites); // the code is in the same block
    free(state->native);
    free(state);
}
