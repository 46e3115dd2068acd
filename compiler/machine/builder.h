// Building machine IR. Instructions are appended to function->current, and all memory comes from the
// compilation.
#pragma once

#include "compiler/machine/ir.h"

// The entry block, of frequency 1, is current. The method and the flags are taken from the compilation.
MachineFunction *machine_function_create(Compilation *compilation);
MachineBlock *machine_block_create(MachineFunction *function, float frequency);

static inline Operand machine_constant(MachineType type, int64_t bits) {
    return (Operand){.kind = OPERAND_CONSTANT,
                     .type = type,
                     .constant = machine_type_is_wide(type) ? bits : (int32_t)bits};
}

static inline Operand machine_int32(int32_t value) {
    return machine_constant(MACHINE_INT32, value);
}

static inline Operand machine_int64(int64_t value) {
    return machine_constant(MACHINE_INT64, value);
}

static inline Operand machine_root(uint32_t region_offset) {
    return (Operand){.kind = OPERAND_ROOT, .type = MACHINE_REFERENCE, .constant = region_offset};
}

// A new register for a phi. Give it a value on every edge into its block with machine_edge_move, at any time;
// several edges between the same two blocks count as one.
Operand machine_phi(MachineFunction *function, MachineType type);
void machine_edge_move(MachineFunction *function, MachineBlock *from, MachineBlock *to, Operand phi,
                       Operand source);

// A state whose values are all dead, and an object whose fields are still to be filled in.
MachineState *machine_state(MachineFunction *function, const MachineState *caller, Method *method,
                            uint32_t bci, unsigned local_count, unsigned stack_size);
Operand machine_object(MachineFunction *function, Class *class, uint32_t field_count);

// Appends a copy of an instruction, with a new result.
MachineInstruction *machine_copy(MachineFunction *function, const MachineInstruction *original);

// Argument `number`, counting the receiver and wide values as one. These come first in the entry block.
Operand machine_parameter(MachineFunction *function, MachineType type, unsigned number);

Operand machine_unary(MachineFunction *function, MachineOpcode opcode, MachineType type, Operand value);
// The result has the type of `left`, or INT32 for a REFERENCE.
Operand machine_binary(MachineFunction *function, MachineOpcode opcode, Operand left, Operand right);
// What machine_binary does with an integer divisor other than -1, 0 and 1.
Operand machine_divide_by_constant(MachineFunction *function, Operand dividend, int64_t divisor,
                                   bool wants_remainder);
// `less` is the condition that gives -1: WHEN_LESS for lcmp and fcmpg, WHEN_BELOW for fcmpl and unsigned.
Operand machine_compare(MachineFunction *function, MachineCondition less, Operand left, Operand right);
Operand machine_set(MachineFunction *function, MachineCondition condition, Operand left, Operand right);
Operand machine_select(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                       Operand if_true, Operand if_false);
// FENCE, ORDERING or SPIN_WAIT. A volatile load is followed by an ORDERING; a volatile store has an ORDERING
// before it and a FENCE after it.
void machine_effect(MachineFunction *function, MachineOpcode opcode);

static inline MachineAddress machine_in_object(Operand object, int32_t offset) {
    return (MachineAddress){.space = ADDRESS_OBJECT, .base = object, .displacement = offset};
}

// `base` may be NO_OPERAND.
static inline MachineAddress machine_in_region(Operand base, int32_t offset) {
    return (MachineAddress){.space = ADDRESS_REGION, .base = base, .displacement = offset};
}

static inline MachineAddress machine_in_thread(int32_t offset) {
    return (MachineAddress){.space = ADDRESS_THREAD, .displacement = offset};
}

static inline MachineAddress machine_indexed(MachineAddress address, Operand index, unsigned shift) {
    address.index = index;
    address.shift = (uint8_t)shift;
    return address;
}

Operand machine_address(MachineFunction *function, MachineAddress address); // as an INT64
// Booleans load as unsigned bytes, and are stored without masking.
Operand machine_load(MachineFunction *function, BasicType type, MachineAddress address);
void machine_store(MachineFunction *function, BasicType type, MachineAddress address, Operand value);
// Makes the load or store just built a null check of its object, which fails as a guard does. Its address has
// no index, and a displacement below MACHINE_NULL_LIMIT.
void machine_check_null(MachineFunction *function, const MachineState *state, uint32_t trap);
enum { MACHINE_NULL_LIMIT = 1 << 19 };
void machine_mark_card(MachineFunction *function, MachineAddress address); // in an object
// ADD_TO_MEMORY, ATOMIC_ADD or ATOMIC_SWAP, on an int, long or reference. Atomic operations are full fences.
Operand machine_update(MachineFunction *function, MachineOpcode opcode, BasicType type,
                       MachineAddress address, Operand value);
// COMPARE_AND_EXCHANGE or COMPARE_AND_SET, likewise.
Operand machine_exchange(MachineFunction *function, MachineOpcode opcode, BasicType type,
                         MachineAddress address, Operand expected, Operand value);

// Vectors; see ir.h. `right` is ignored by an opcode with one operand.
Operand machine_load_vector(MachineFunction *function, MachineType type, BasicType access,
                            MachineAddress address);
void machine_store_vector(MachineFunction *function, BasicType access, MachineAddress address, Operand value);
Operand machine_vector(MachineFunction *function, MachineOpcode opcode, MachineType type, BasicType lane,
                       int32_t immediate, Operand left, Operand right);

// Unless the condition holds, reports `trap` and goes on in the interpreter at the state's bci.
void machine_guard(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                   const MachineState *state, uint32_t trap);
void machine_poll(MachineFunction *function, const MachineState *state);

// Calls. `type` is that of the result, even an unused one. A call with a state is a safepoint, and passes an
// exception to the function's caller unless machine_catch follows.
Operand machine_call_java(MachineFunction *function, MachineType type, Operand method_id,
                          const Operand *arguments, size_t count, const MachineState *state);
// Calls the C function at `index` in thread->runtime_table. It returns a full int32_t rather than a bool.
//   CALL_LEAF     f(arguments...), up to 6 integers and 8 floating; no state, so it cannot collect or throw.
//   CALL_RUNTIME  f(thread, arguments...), up to 5 integers; needs a state.
//   CALL_RARE     like CALL_RUNTIME, but for slow paths: it costs more, and preserves all registers so that
//                 the fast path spills nothing. Without a state, it must not collect or throw.
// The last two take and return integers and references only.
Operand machine_call_runtime(MachineFunction *function, MachineOpcode opcode, MachineType type,
                             unsigned index, const Operand *arguments, size_t count,
                             const MachineState *state);
// Ends the block with the call just built. `thrown` is entered with the exception in thread->exception, which
// it must load and clear. It may have many predecessors, and phis.
void machine_catch(MachineFunction *function, MachineBlock *returned, MachineBlock *thrown);

// These end the block.
void machine_jump(MachineFunction *function, MachineBlock *target);
void machine_branch(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                    MachineBlock *if_true, MachineBlock *if_false);
// Chooses jump tables and comparisons. `keys` ascend. This makes blocks of its own, so the targets have no
// phis.
void machine_switch(MachineFunction *function, Operand value, const int32_t *keys,
                    MachineBlock *const *targets, size_t count, MachineBlock *otherwise);
void machine_return(MachineFunction *function, Operand value_or_none);
void machine_throw(MachineFunction *function, Operand exception); // not null; goes to the function's caller
void machine_deoptimize(MachineFunction *function, const MachineState *state, uint32_t trap);
void machine_unreachable(MachineFunction *function); // after a call that always throws
