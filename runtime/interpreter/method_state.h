// What this process has learned about a method. A Method is not written as it runs, so its page in an image
// stays clean; this record is on the C heap, made on first use and never saved.
#pragma once

#include "runtime/classes/class.h"

typedef struct MethodState {
    // The interpreter counts these without synchronisation, and calls hooks.method_is_hot or
    // hooks.loop_is_hot when a count reaches its limit. The limits start from method_first_*_limit, and the
    // hooks move them on.
    uint32_t calls, call_limit;
    uint32_t loops, loop_limit;
    uint32_t first_use; // counts up across methods: the order in which they were first needed
    uint8_t *code;      // the interpreter's private copy of the bytecode, which it rewrites as it links
    struct Site *sites;
    void *native;   // private to native/: one block, released with free()
    void *compiler; // private to the compiler
} MethodState;

extern uint32_t method_first_call_limit, method_first_loop_limit;

static inline MethodState *method_state_if_any(const Method *method) {
    MethodState **states = region_address(REGION_METHOD_STATES);
    return __atomic_load_n(&states[method->id], __ATOMIC_ACQUIRE);
}

MethodState *method_state(const Method *method) __attribute__((returns_nonnull));
// For class unloading, after hooks.loader_unloading.
void method_state_release(const Method *method);
