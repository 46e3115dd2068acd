// Simple counted loops, and putting a faster loop in front of one.
//
// Such a loop has a header that tests its counter against an invariant limit, and a body of one block that
// steps the counter by one. The faster loop does several turns at a time. The original stays, to do the last
// turns, or all of them if a check fails:
//
//     preheader --> checks --------> refused --------+
//                     |                              v
//                     +--> the faster loop --> finish --> resume --> the original loop
//
// A pass builds its blocks as it reads the body. They are unreachable until counted_loop_link, so it may give
// up.
#pragma once

#include "compiler/machine/loops.h"

enum { COUNTED_MOST_PHIS = 12, COUNTED_MOST_STREAMS = 8 };

typedef struct CountedPhi {
    EdgeMove *entry;
    Operand next;  // on the back edge
    Operand final; // after the faster loop; for the pass to fill in
} CountedPhi;

// An access to the elements of an array in order.
typedef struct Stream {
    const MachineInstruction *access;
    Operand start; // the address in the first turn, without the access's displacement
} Stream;

typedef struct CountedLoop {
    MachineFunction *function;
    const LoopFacts *facts;
    const MachineLoop *loop;
    MachineBlock *preheader, *first_check, *refused;
    MachineBlock *checks; // the last of them, which is still open
    Operand counter, first, limit;
    int step;
    unsigned size; // in instructions
    bool polls;
    unsigned phi_count, stream_count;
    CountedPhi phis[COUNTED_MOST_PHIS];
    Stream streams[COUNTED_MOST_STREAMS];
} CountedLoop;

// All but the jump back.
#define FOR_EACH_IN_BODY(instruction, counted) \
    for (const MachineInstruction *instruction = (counted)->loop->last->first; instruction->next; \
         instruction = instruction->next)

// Offers each counted loop without guards or calls to `improve`, and orders the blocks again if there are new
// ones.
void counted_loops_improve(MachineFunction *function, void (*improve)(CountedLoop *counted, void *context),
                           void *context);

static inline bool counted_loop_varies(const CountedLoop *counted, Operand operand) {
    return !loop_is_invariant(counted->facts, counted->loop, operand);
}

// Starts an attempt, with new blocks for the checks.
void counted_loop_begin(CountedLoop *counted);
// If the access is at the counter plus an invariant, in an invariant array, records it and returns it; else
// NULL.
const Stream *counted_loop_stream(CountedLoop *counted, const MachineInstruction *access);
// Adds a check, and makes `checks` the current block.
void counted_loop_require(CountedLoop *counted, MachineCondition condition, Operand left, Operand right);
// The number of turns for the faster loop: a positive multiple of `factor`, which is a power of two.
Operand counted_loop_turns(CountedLoop *counted, unsigned factor);
// Sends the checks on to `start`, and the current block to the original loop, with the final values of the
// phis.
void counted_loop_link(CountedLoop *counted, MachineBlock *start);
