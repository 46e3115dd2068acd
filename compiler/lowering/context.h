// What the files of the lowering share.
//
// Nodes are lowered in order, each to an Operand. A node that is folded into its user, as an index into an
// address, is still lowered: the back end removes what is not used. Only type checks wait for their branch.
#pragma once

#include "compiler/lowering/lowering.h"
#include "compiler/machine/builder.h"
#include "compiler/support/helpers.h"

typedef struct LoweredState {
    const MachineState *full, *brief;
} LoweredState;

typedef struct Lowering {
    Graph *graph;
    Compilation *compilation;
    MachineFunction *function;
    ConstantRoots *constants;
    Operand *values;           // by node id
    MachineBlock **blocks;     // by block id: where each begins
    LIST(LoweredState) states; // by a state's mark, less first_state_mark
    uint32_t first_state_mark;
    bool can_be_invalidated; // so a frame may have to deoptimise when a call returns
    Operand osr_locals;
    // A null check that is left to the access `null_checker`.
    const Node *null_guard, *null_checker;
    const Node *settled_guard; // the node before it has done its work
    const Node
        *marked_object; // its card has been marked in this block, and there has been no safepoint since
} Lowering;

// The last step of a test, for the caller to branch or guard on. One without operands always holds.
typedef struct Condition {
    MachineCondition when;
    Operand left, right;
} Condition;

// Where a test goes when it knows the answer early. A block that is NULL is made on first need.
typedef struct Outcomes {
    MachineBlock *yes, *no;
    float yes_frequency, no_frequency;
} Outcomes;

// values.c
Operand lowered(Lowering *lowering, const Node *node);
// All that the interpreter needs to take over.
const MachineState *lowered_state(Lowering *lowering, FrameState *state);
// The state of a call, without its values if the code is never invalidated.
const MachineState *lowered_call_state(Lowering *lowering, FrameState *state);

static inline Operand lowered_input(Lowering *lowering, const Node *node, unsigned index) {
    return lowered(lowering, node->inputs[index]);
}

static inline Operand class_operand(const Class *class) {
    return machine_int32((int32_t)region_offset(class));
}

static inline Operand null_operand(void) {
    return machine_constant(MACHINE_REFERENCE, 0);
}

static inline bool is_constant(const Node *node, int64_t bits) {
    return node->op == OP_CONSTANT && node->bits == bits;
}

// lowering.c
MachineBlock *block_as_frequent(Lowering *lowering); // as the current one
MachineBlock *block_for_slow_path(Lowering *lowering);
// Branches to `target` if the condition holds, and goes on in a new block.
void leave_if(Lowering *lowering, Condition condition, MachineBlock *target);
// Goes on in a cold block if the condition holds. Returns where the paths meet again, to be passed to rejoin.
MachineBlock *slow_path_if(Lowering *lowering, Condition condition);
void rejoin(Lowering *lowering, MachineBlock *join);
// Calls a helper on behalf of `node`, with its state and its exception handler.
Operand call_helper(Lowering *lowering, const Node *node, MachineOpcode opcode, Helper helper,
                    const Operand *arguments, size_t count);

// arithmetic.c
Operand lower_arithmetic(Lowering *lowering, const Node *node);
// The node's `condition` between its first two inputs.
Condition lower_condition(Lowering *lowering, const Node *node);

// memory.c
Operand lower_memory_access(Lowering *lowering, const Node *node);
// Returns whether the guard is a null check that a later access will make.
bool defer_null_check(Lowering *lowering, const Node *guard);
// Loads the class of the node's first input.
Operand load_class(Lowering *lowering, const Node *node);

// type_checks.c
// Whether the node is a type check that is lowered as part of the branch or guard that uses it.
bool type_check_is_fused(const Node *node);
Condition lower_type_test(Lowering *lowering, const Node *node, Outcomes *outcomes);
Operand lower_type_check(Lowering *lowering, const Node *node); // to 1 or 0
Operand lower_interface_methods(Lowering *lowering, const Node *node);

// objects.c
Operand lower_allocation(Lowering *lowering, const Node *node);
void lower_initialize(Lowering *lowering, const Node *node);
void lower_lock(Lowering *lowering, const Node *node);
void lower_unlock(Lowering *lowering, const Node *node);

// counters.c
void lower_counter(Lowering *lowering, const Node *node);
// For -XX:+DeoptimizeALot: deoptimises now and then.
void lower_stress_trap(Lowering *lowering, FrameState *state);
