// Lowering: from the SSA form to the machine IR, for any back end.
//
// It spells out what the runtime's headers say about objects: allocation from the thread's buffer, card
// marks, subtype checks, thin locks and class states. Each has a fast path inline and a helper in a cold
// block.
#pragma once

#include "compiler/machine/ir.h"
#include "compiler/ssa/graph.h"

extern bool DeoptimizeALot;

// The roots that were made for the code's object constants. Whoever installs the code releases them once it
// has gone. An `owner` must be set beforehand; the list is on the C heap.
typedef struct ConstantRoots {
    Loader *owner;
    VECTOR(Root) roots;
} ConstantRoots;

// Never collects. May bail out.
MachineFunction *lower(Graph *graph, ConstantRoots *constants);

// Leaves the list empty.
void constant_roots_release(ConstantRoots *constants);
