// The steps from machine IR to something that can be emitted, in the order in which they run.
#pragma once

#include "compiler/machine/ir.h"

#include <stdio.h>

// The registers that deoptimising to a state reads, each once: those of its callers and objects too.
typedef struct StateUses {
    uint32_t count;
    uint32_t ids[];
} StateUses;

// Drops unreachable blocks, finds predecessors and loops, and sorts the blocks so that each comes after its
// dominators and the blocks of each loop are consecutive.
void machine_order_blocks(MachineFunction *function);
// These put faster loops in front of simple counted loops, and keep the blocks in order.
void machine_vectorize(MachineFunction *function);
void machine_unroll(MachineFunction *function);
// Computes the addresses of arrays before the loops that index them, if nothing can move them meanwhile.
void machine_hoist_addresses(MachineFunction *function);
// Fills in the `uses` of each instruction's state, and removes the instructions and phis that nothing needs.
// Returns how often each register is used.
uint32_t *machine_remove_dead_code(MachineFunction *function);
// Removes the pure instructions and the edge moves whose results have no uses.
void machine_sweep_block(MachineBlock *block, const uint32_t *use_counts);
// Merges instructions into their only user, where the processor can do both at once.
void machine_combine(MachineFunction *function, uint32_t *use_counts);
// Then comes machine_allocate_registers; see allocation.h.

// Puts the blocks in the order in which they are emitted, and bypasses the empty ones.
void machine_lay_out_blocks(MachineFunction *function);

// Ends the process if ordered IR breaks a rule of ir.h.
void machine_check(const MachineFunction *function);
void machine_print(FILE *file, const MachineFunction *function);
