// Register allocation: a linear scan that splits live ranges wherever it has to, in the second-chance style.
//
// The blocks are scanned once in order, keeping track of which value each register holds. A value that loses
// its register lives in its stack slot until its next use gives it another. A block starts as its most
// frequent predecessor ends, so a cold path pays for its own calls, and the other edges get moves to match.
//
//     liveness.c   numbers the instructions, and finds uses, live-in sets and hints
//     scan.c       assigns registers
//     resolve.c    places spill stores, assigns stack slots, and makes the moves on edges
//
// A spilled value is either stored once, where it is defined, or each time that it leaves a register:
// whichever runs less often. In the second case its slot is stale, and hidden from the collector, while it is
// in a register.
#pragma once

#include "compiler/machine/passes.h"
#include "compiler/machine/target.h"

typedef struct Use {
    uint32_t position;
    float frequency;
} Use;

typedef struct VirtualRegister {
    MachineType type;
    uint8_t physical;  // during the scan: where it is now, or 0
    uint8_t preferred; // where it, or the group that it leads, would best be
    bool is_spilled, is_stored_at_definition;
    uint32_t leader;      // the phi or call argument that it flows into, or itself
    uint32_t block;       // the order of the block that defines it
    uint32_t first, last; // the positions between which it may be live
    uint32_t last_use;    // during the scan: in the current block
    uint32_t use_count;
    Use *uses;        // as an operand, in ascending order; frame states are content with a slot
    float store_cost; // of storing it each time that it leaves a register
    uint32_t slot;    // a byte offset in the spill area
} VirtualRegister;

typedef struct LiveReference {
    uint32_t id;
    uint8_t physical;
} LiveReference;

// Where things are at an instruction with a state.
typedef struct Snapshot {
    LiveReference *references; // at a safepoint
    uint32_t reference_count;
    uint8_t physical[]; // for each of the state's uses
} Snapshot;

// The value in each register, or 0.
typedef struct RegisterFile {
    uint32_t values[PHYSICAL_COUNT];
    RegisterSet occupied;
} RegisterFile;

typedef LIST(uint32_t) IdList;

typedef struct BlockAllocation {
    uint32_t start, end; // positions; instructions have the even ones between
    uint32_t next_call;  // the position of the first call on the likeliest way on, or UINT32_MAX
    IdList live_in;      // without the block's own phis
    IdList phis;
    IdList unwanted; // at a loop header: values that did not keep their registers round the loop
    RegisterFile entry, exit;
} BlockAllocation;

// A move or spill that goes before the instruction at `position`.
typedef struct Transfer {
    uint32_t position, id;
    uint8_t from, to; // 0 is the value's slot
} Transfer;

typedef struct Allocation {
    MachineFunction *function;
    VirtualRegister *registers;
    BlockAllocation *blocks; // by order
    LIST(Transfer) transfers;
    uint32_t spill_size; // in bytes
} Allocation;

// Afterwards each operand says where it is: in `physical`, or else, for a register, in its slot. Edge moves
// have become instructions, on new blocks where necessary.
Allocation *machine_allocate_registers(MachineFunction *function);

void allocation_analyze(Allocation *allocation);
void allocation_resolve(Allocation *allocation);

// Whether the instruction destroys most registers.
static inline bool allocation_is_full_call(const MachineInstruction *instruction) {
    return machine_opcode_has(instruction->opcode, MACHINE_IS_CALL) &&
           instruction->opcode != MACHINE_CALL_RARE;
}

static inline unsigned register_file_find(const RegisterFile *file, uint32_t id) {
    FOR_EACH_REGISTER(physical, file->occupied)
        if (file->values[physical] == id)
            return physical;
    return 0;
}
