// Counted loops: those in which an int steps by a constant towards a bound that the loop does not change.
#pragma once

#include "compiler/ssa/emit.h"

typedef struct Counter {
    Node *phi;
    int64_t step;
    Comparison continues; // the phi on the left and the bound on the right; less for a step up, else greater
    Node *test;           // the branch or guard that checks it on every turn
    Block *body;          // where it has held: the branch's successor, or from the guard on in its block
} Counter;

static inline bool loop_is_invariant(const Loop *loop, const Node *node) {
    return !loop_contains(loop, node->block);
}

// Whether every turn of the loop that is completed passes through the block.
bool loop_always_runs(const Loop *loop, const Block *block);
bool loop_find_counter(const Graph *graph, const Loop *loop, Counter *counter);
// Whether the step can never overflow.
bool counter_is_safe(const Counter *counter);
