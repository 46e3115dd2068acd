// What code may write, as far as loads need to know. A field is told apart by its declaration, and an element
// by its type. Whatever acquires another thread's writes counts as writing everything.
#pragma once

#include "compiler/ssa/edit.h"

// A zeroed one is empty.
typedef struct Writes {
    uint64_t fields[4]; // a bit for each hash
    uint16_t elements;  // a bit for each type
    bool everything;
} Writes;

// Returns whether the node writes anything.
bool writes_add(Writes *writes, const Node *node);
Writes writes_of_loop(const Graph *graph, const Loop *loop);
// Whether they may change what a load, or a store, of a field or element has left there.
bool writes_affect(const Writes *writes, const Node *access);
