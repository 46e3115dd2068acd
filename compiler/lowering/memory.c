// Loads, stores and atomic updates, with their card marks and the null checks that they can make for free.
#include "compiler/lowering/context.h"

#include "compiler/profile/method_profile.h"

enum {
    NULL_CHECK_REACH = 8,          // nodes between a null check and the access that may take it over
    FOLDED_OFFSET_LIMIT = 1 << 20, // so that sums of displacements cannot overflow
};

static bool faults_on_null(const Node *node, const Node *object) {
    if (!node->input_count || node->inputs[0] != object)
        return false;
    switch (node->op) {
    case OP_CLASS_OF:
    case OP_LENGTH: return true;
    case OP_LOAD_FIELD:
    case OP_STORE_FIELD: return node->offset < MACHINE_NULL_LIMIT;
    default: return false;
    }
}

// Whether the node may run although a null check of `object` before it would fail.
static bool can_pass_null_check(const Node *node, const Node *object) {
    if (node->op == OP_LOAD_FIELD)
        return node->inputs[0] != object;
    return node_has(node, OP_IS_PURE) && !node_has(node, OP_IS_FRAGILE);
}

bool defer_null_check(Lowering *lowering, const Node *guard) {
    const Node *object = guard->inputs[0];
    if (guard->condition != IF_NOT_EQUAL || object->type != TYPE_REFERENCE ||
        !is_constant(guard->inputs[1], 0) || node_has(object, OP_IS_FLOATING))
        return false;
    const Node *node = guard->next;
    for (unsigned distance = 0; node && distance < NULL_CHECK_REACH; node = node->next, distance++) {
        if (faults_on_null(node, object)) {
            lowering->null_guard = guard;
            lowering->null_checker = node;
            return true;
        }
        if (!can_pass_null_check(node, object))
            break;
    }
    return false;
}

// Call right after the node's access has been built.
static void take_null_check(Lowering *lowering, const Node *node) {
    if (lowering->null_checker == node)
        machine_check_null(lowering->function, lowered_state(lowering, lowering->null_guard->state),
                           lowering->null_guard->reason);
}

static bool is_small_constant(const Node *node) {
    return node->op == OP_CONSTANT && node->bits > -FOLDED_OFFSET_LIMIT && node->bits < FOLDED_OFFSET_LIMIT;
}

static MachineAddress element_address(Lowering *lowering, const Node *node) {
    const Node *index = node->inputs[1];
    unsigned shift = type_size_shift(node->access);
    MachineAddress address =
        machine_in_object(lowered_input(lowering, node, 0), (int32_t)array_data_offset(node->access));
    if (index->op == OP_ADD && is_small_constant(index->inputs[1]) && index->inputs[0]->stamp.low >= 0) {
        address.displacement += (int32_t)index->inputs[1]->bits * (1 << shift);
        index = index->inputs[0];
    }
    return machine_indexed(address, lowered(lowering, index), shift);
}

static MachineAddress raw_address(Lowering *lowering, const Node *node) {
    const Node *offset = node->inputs[1];
    MachineAddress address = machine_in_object(lowered_input(lowering, node, 0), 0);
    if (is_small_constant(offset)) {
        address.displacement = (int32_t)offset->bits;
        return address;
    }
    if (offset->op == OP_ADD && is_small_constant(offset->inputs[1])) {
        address.displacement = (int32_t)offset->inputs[1]->bits;
        offset = offset->inputs[0];
    }
    if (offset->op == OP_SHIFT_LEFT && offset->inputs[1]->op == OP_CONSTANT &&
        (uint64_t)offset->inputs[1]->bits <= 3)
        return machine_indexed(address, lowered_input(lowering, offset, 0),
                               (unsigned)offset->inputs[1]->bits);
    return machine_indexed(address, lowered(lowering, offset), 0);
}

static MachineAddress address_of(Lowering *lowering, const Node *node) {
    switch (node->op) {
    case OP_LOAD_THREAD:
    case OP_STORE_THREAD: return machine_in_thread(node->offset);
    case OP_LOAD_METADATA: return machine_in_region(lowered_input(lowering, node, 0), node->offset);
    case OP_LOAD_FIELD:
    case OP_STORE_FIELD: return machine_in_object(lowered_input(lowering, node, 0), node->offset);
    case OP_LOAD_ELEMENT:
    case OP_STORE_ELEMENT: return element_address(lowering, node);
    default: return raw_address(lowering, node);
    }
}

// An instance has the card of its header dirtied, an array that of the element, and an unknown holder both.
static void mark_cards(Lowering *lowering, const Node *node, MachineAddress address, Operand value) {
    if (node->access != TYPE_REFERENCE || node->flags & NODE_NO_BARRIER || node->op == OP_STORE_THREAD ||
        value.kind == OPERAND_CONSTANT)
        return;
    const Class *holder = node->inputs[0]->stamp.class;
    bool is_array = node->op == OP_STORE_ELEMENT || (holder && class_is_array(holder));
    bool is_instance = node->op == OP_STORE_FIELD ||
                       (holder && !class_is_array(holder) && holder->super && !class_is_interface(holder));
    if (is_array || !is_instance)
        machine_mark_card(lowering->function, address);
    if ((is_instance || !is_array) && lowering->marked_object != node->inputs[0]) {
        machine_mark_card(lowering->function, machine_in_object(address.base, 0));
        lowering->marked_object = node->inputs[0];
    }
}

static Operand lower_update(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    MachineAddress address = address_of(lowering, node);
    Operand value = lowered_input(lowering, node, node->input_count - 1U);
    Operand result = NO_OPERAND;
    switch (node->op) {
    case OP_COMPARE_AND_SET:
    case OP_COMPARE_AND_EXCHANGE:
        result = machine_exchange(
            function, node->op == OP_COMPARE_AND_SET ? MACHINE_COMPARE_AND_SET : MACHINE_COMPARE_AND_EXCHANGE,
            node->access, address, lowered_input(lowering, node, 2), value);
        break;
    case OP_EXCHANGE:
    case OP_FETCH_AND_ADD:
        result = machine_update(function, node->op == OP_EXCHANGE ? MACHINE_ATOMIC_SWAP : MACHINE_ATOMIC_ADD,
                                node->access, address, value);
        break;
    default:
        machine_store(function, node->access, address, value);
        take_null_check(lowering, node);
        break;
    }
    mark_cards(lowering, node, address, value);
    return result;
}

static Operand load(Lowering *lowering, const Node *node, BasicType type, MachineAddress address) {
    Operand value = machine_load(lowering->function, type, address);
    take_null_check(lowering, node);
    if (node->flags & NODE_VOLATILE)
        machine_effect(lowering->function, MACHINE_ORDERING);
    return value;
}

Operand load_class(Lowering *lowering, const Node *node) {
    return load(lowering, node, TYPE_INT,
                machine_in_object(lowered_input(lowering, node, 0), offsetof(Object, class_offset)));
}

Operand lower_memory_access(Lowering *lowering, const Node *node) {
    switch (node->op) {
    case OP_CLASS_OF: return load_class(lowering, node);
    case OP_LENGTH:
        return load(lowering, node, TYPE_INT,
                    machine_in_object(lowered_input(lowering, node, 0), ARRAY_LENGTH_OFFSET));
    case OP_LOAD_METADATA:
    case OP_LOAD_FIELD:
    case OP_LOAD_ELEMENT:
    case OP_LOAD_RAW:
    case OP_LOAD_THREAD: return load(lowering, node, node->access, address_of(lowering, node));
    default: return lower_update(lowering, node);
    }
}
