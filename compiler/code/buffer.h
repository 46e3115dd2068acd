// Code that has been generated but has no address yet.
#pragma once

#include "compiler/code/code.h"
#include "compiler/machine/allocation.h"

// Installing adds `factor` times the code's region offset to the 32 bits at `offset`.
typedef struct Relocation {
    uint32_t offset;
    int32_t factor;
} Relocation;

// An instruction with a state, as it came out in the code.
typedef struct EmittedSite {
    uint32_t offset;  // see sites.h
    uint32_t handler; // the offset at which an exception continues, or 0
    const MachineInstruction *instruction;
} EmittedSite;

struct CodeBuffer {
    const MachineFunction *function;
    uint8_t *instructions;
    uint32_t size, alignment;
    Relocation *relocations;
    uint32_t relocation_count;
    uint32_t frame_size, stack_check_size;
    uint32_t spill_offset;   // of the spill area in the frame
    LIST(EmittedSite) sites; // in ascending order
    LIST(uint8_t) tables;
};

// The target's emitter. It fills in all but the tables.
void target_emit(const Allocation *allocation, CodeBuffer *buffer);
// Makes the tables from the sites.
void sites_encode(const Allocation *allocation, CodeBuffer *buffer);
// Writes the instructions to `target` as they must be at the region offset `start`.
void code_buffer_copy(const CodeBuffer *buffer, uint8_t *target, uint32_t start);
// A line that names a piece of code.
void code_print_name(FILE *file, const Method *method, unsigned tier, bool is_loop_entry);
