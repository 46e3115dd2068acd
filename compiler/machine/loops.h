// What the passes over innermost loops have in common.
#pragma once

#include "compiler/machine/passes.h"

typedef struct LoopFacts {
    LIST(const MachineLoop *) innermost;
    const MachineLoop *
        *defined_in; // for each register that there was: the innermost loop around its definition
    uint32_t register_count;
} LoopFacts;

// Returns false if there is no loop.
bool loop_gather_facts(const MachineFunction *function, LoopFacts *facts);
// The only way into a loop, if that is a block that just jumps to it; else NULL.
MachineBlock *loop_preheader(const MachineLoop *loop);

static inline bool loop_is_invariant(const LoopFacts *facts, const MachineLoop *innermost, Operand operand) {
    return operand.kind != OPERAND_REGISTER || facts->defined_in[operand.id] != innermost;
}
