// Allocation, class initialisation and locks.
#include "compiler/lowering/context.h"

#include "runtime/threads/monitor.h"

// The bits of a thin lock that count further entries, without the highest, so that one more cannot overflow.
enum { STATUS_ENTRIES = 0x7C };

// The size of the new object in the units of a Ref.
static Operand allocation_units(Lowering *lowering, const Node *node) {
    if (node->op == OP_NEW)
        return machine_int64(node->class->instance_size >> REF_SHIFT);
    MachineFunction *function = lowering->function;
    BasicType element = node->class->element_type;
    unsigned shift = type_size_shift(element);
    // Counted in elements: the header, and what rounds the size up.
    int64_t extra = (array_data_offset(element) + (1 << REF_SHIFT) - 1) >> shift;
    Operand length = lowered_input(lowering, node, 0);
    if (length.kind == OPERAND_CONSTANT)
        return machine_int64(((uint32_t)length.constant + extra) >> (REF_SHIFT - shift));
    Operand units = machine_unary(function, MACHINE_ZERO_EXTEND, MACHINE_INT64, length);
    units = machine_binary(function, MACHINE_ADD, units, machine_int64(extra));
    if (shift == REF_SHIFT)
        return units;
    return machine_binary(function, MACHINE_SHIFT_RIGHT_UNSIGNED, units,
                          machine_int32((int32_t)(REF_SHIFT - shift)));
}

static Operand allocate_by_helper(Lowering *lowering, const Node *node, MachineOpcode call) {
    Operand class = class_operand(node->class);
    if (node->op == OP_NEW)
        return call_helper(lowering, node, call, HELPER_NEW_OBJECT, &class, 1);
    return call_helper(lowering, node, call, HELPER_NEW_ARRAY,
                       (Operand[]){class, lowered_input(lowering, node, 0)}, 2);
}

Operand lower_allocation(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    if (node->class->flags & CLASS_HAS_FINALIZER || function->current->frequency < MACHINE_COLD)
        return allocate_by_helper(lowering, node, MACHINE_CALL_RUNTIME);

    MachineBlock *join = block_as_frequent(lowering);
    MachineBlock *slow = block_for_slow_path(lowering);
    Operand result = machine_phi(function, MACHINE_REFERENCE);
    Operand units = allocation_units(lowering, node);
    Operand top = machine_load(function, TYPE_LONG, machine_in_thread(offsetof(Thread, allocation_top)));
    Operand new_top = machine_binary(function, MACHINE_ADD, top, units);
    Operand end = machine_load(function, TYPE_LONG, machine_in_thread(offsetof(Thread, allocation_end)));
    leave_if(lowering, (Condition){WHEN_ABOVE, new_top, end}, slow);
    machine_store(function, TYPE_LONG, machine_in_thread(offsetof(Thread, allocation_top)), new_top);
    Operand object = machine_unary(function, MACHINE_MOVE, MACHINE_REFERENCE, top);
    machine_store(function, TYPE_INT, machine_in_object(object, offsetof(Object, class_offset)),
                  class_operand(node->class));
    if (node->op == OP_NEW_ARRAY)
        machine_store(function, TYPE_INT, machine_in_object(object, ARRAY_LENGTH_OFFSET),
                      lowered_input(lowering, node, 0));
    machine_edge_move(function, function->current, join, result, object);
    machine_jump(function, join);

    function->current = slow;
    object = allocate_by_helper(lowering, node, MACHINE_CALL_RARE);
    machine_edge_move(function, function->current, join, result, object);
    machine_jump(function, join);
    function->current = join;
    return result;
}

void lower_initialize(Lowering *lowering, const Node *node) {
    MachineAddress address =
        machine_in_region(NO_OPERAND, (int32_t)region_offset(class_state_address(node->class)));
    Operand state = machine_load(lowering->function, TYPE_BOOLEAN, address);
    MachineBlock *join =
        slow_path_if(lowering, (Condition){WHEN_NOT_EQUAL, state, machine_int32(CLASS_INITIALIZED)});
    call_helper(lowering, node, MACHINE_CALL_RARE, HELPER_INITIALIZE, (Operand[]){class_operand(node->class)},
                1);
    rejoin(lowering, join);
    machine_effect(lowering->function, MACHINE_ORDERING);
}

// Swaps the status between free and locked once by this thread, or goes on in a cold block.
static MachineBlock *try_first_entry(Lowering *lowering, MachineAddress status, Operand locked,
                                     bool is_entering) {
    Operand expected = is_entering ? machine_int32(0) : locked;
    Operand found = machine_exchange(lowering->function, MACHINE_COMPARE_AND_EXCHANGE, TYPE_INT, status,
                                     expected, is_entering ? locked : machine_int32(0));
    return slow_path_if(lowering, (Condition){WHEN_NOT_EQUAL, found, expected});
}

// The same, but also counts further entries up or down, in longer code.
static MachineBlock *try_any_entry(Lowering *lowering, MachineAddress status, Operand locked,
                                   bool is_entering) {
    MachineFunction *function = lowering->function;
    MachineBlock *join = block_as_frequent(lowering);
    MachineBlock *slow = block_for_slow_path(lowering);
    Operand zero = machine_int32(0), entry = machine_int32(1 << STATUS_SHIFT);
    Operand before = machine_load(function, TYPE_INT, status);
    Operand stepped = machine_binary(function, is_entering ? MACHINE_ADD : MACHINE_SUBTRACT, before, entry);
    Operand after = is_entering ? machine_select(function, WHEN_EQUAL, before, zero, locked, stepped)
                                : machine_select(function, WHEN_EQUAL, before, locked, zero, stepped);
    Operand owned = is_entering ? machine_select(function, WHEN_EQUAL, before, zero, locked, before) : before;
    Operand difference = machine_binary(function, MACHINE_XOR, owned, locked);
    leave_if(lowering, (Condition){WHEN_ANY_BITS, difference, machine_int32(~STATUS_ENTRIES)}, slow);
    Operand is_set = machine_exchange(function, MACHINE_COMPARE_AND_SET, TYPE_INT, status, before, after);
    machine_branch(function, WHEN_EQUAL, is_set, zero, slow, join);
    function->current = slow;
    return join;
}

static MachineBlock *try_thin_lock(Lowering *lowering, Operand object, bool is_entering) {
    MachineAddress status = machine_in_object(object, offsetof(Object, status));
    Operand locked =
        machine_load(lowering->function, TYPE_INT, machine_in_thread(offsetof(Thread, lock_word)));
    bool is_hot = lowering->compilation->tier == TIER_OPTIMIZED &&
                  lowering->function->current->frequency >= MACHINE_COLD;
    return (is_hot ? try_any_entry : try_first_entry)(lowering, status, locked, is_entering);
}

void lower_lock(Lowering *lowering, const Node *node) {
    Operand object = lowered_input(lowering, node, 0);
    MachineBlock *join = try_thin_lock(lowering, object, true);
    call_helper(lowering, node, MACHINE_CALL_RARE, HELPER_LOCK, &object, 1);
    rejoin(lowering, join);
}

void lower_unlock(Lowering *lowering, const Node *node) {
    Operand object = lowered_input(lowering, node, 0);
    MachineBlock *join = try_thin_lock(lowering, object, false);
    Operand was_held = machine_call_runtime(lowering->function, MACHINE_CALL_RARE, MACHINE_INT32,
                                            HELPER_UNLOCK, &object, 1, NULL);
    if (node->state)
        machine_guard(lowering->function, WHEN_NOT_EQUAL, was_held, machine_int32(0),
                      lowered_state(lowering, node->state), node->reason);
    rejoin(lowering, join);
}
