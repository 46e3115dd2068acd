// Arithmetic, conversions and comparisons.
#include "compiler/lowering/context.h"

_Static_assert((int)IF_EQUAL == WHEN_EQUAL && (int)IF_BELOW == WHEN_BELOW &&
                   (int)IF_BELOW_EQUAL == WHEN_BELOW_EQUAL,
               "a relation is also a machine condition");

// The operations that have an instruction of the same meaning.
static const MachineOpcode counterparts[OPCODE_COUNT] = {
    [OP_ADD] = MACHINE_ADD,
    [OP_SUBTRACT] = MACHINE_SUBTRACT,
    [OP_MULTIPLY] = MACHINE_MULTIPLY,
    [OP_DIVIDE] = MACHINE_DIVIDE,
    [OP_REMAINDER] = MACHINE_REMAINDER,
    [OP_UNSIGNED_DIVIDE] = MACHINE_DIVIDE_UNSIGNED,
    [OP_UNSIGNED_REMAINDER] = MACHINE_REMAINDER_UNSIGNED,
    [OP_MULTIPLY_HIGH] = MACHINE_MULTIPLY_HIGH,
    [OP_UNSIGNED_MULTIPLY_HIGH] = MACHINE_MULTIPLY_HIGH_UNSIGNED,
    [OP_NEGATE] = MACHINE_NEGATE,
    [OP_AND] = MACHINE_AND,
    [OP_OR] = MACHINE_OR,
    [OP_XOR] = MACHINE_XOR,
    [OP_SHIFT_LEFT] = MACHINE_SHIFT_LEFT,
    [OP_SHIFT_RIGHT] = MACHINE_SHIFT_RIGHT,
    [OP_UNSIGNED_SHIFT_RIGHT] = MACHINE_SHIFT_RIGHT_UNSIGNED,
    [OP_ROTATE_RIGHT] = MACHINE_ROTATE_RIGHT,
    [OP_BIT_COUNT] = MACHINE_COUNT_ONES,
    [OP_LEADING_ZEROS] = MACHINE_LEADING_ZEROS,
    [OP_TRAILING_ZEROS] = MACHINE_TRAILING_ZEROS,
    [OP_REVERSE_BYTES] = MACHINE_REVERSE_BYTES,
    [OP_ABSOLUTE] = MACHINE_ABSOLUTE,
    [OP_SQUARE_ROOT] = MACHINE_SQUARE_ROOT,
    [OP_FLOOR] = MACHINE_FLOOR,
    [OP_CEILING] = MACHINE_CEILING,
    [OP_ROUND_TO_EVEN] = MACHINE_ROUND_EVEN,
    [OP_CONVERT] = MACHINE_CONVERT,
    [OP_ZERO_EXTEND] = MACHINE_ZERO_EXTEND,
    [OP_REINTERPRET] = MACHINE_MOVE,
};

static bool is_floating(const Node *node) {
    return node->type == TYPE_FLOAT || node->type == TYPE_DOUBLE;
}

Condition lower_condition(Lowering *lowering, const Node *node) {
    const Node *left = node->inputs[0];
    MachineCondition when = (MachineCondition)node->condition;
    bool is_equality = when == WHEN_EQUAL || when == WHEN_NOT_EQUAL;
    if (is_equality && left->op == OP_AND && left->use_count == 1 && is_constant(node->inputs[1], 0))
        return (Condition){when == WHEN_EQUAL ? WHEN_NO_BITS : WHEN_ANY_BITS,
                           lowered_input(lowering, left, 0), lowered_input(lowering, left, 1)};
    if (is_floating(left)) {
        bool true_if_unordered = node->flags & NODE_TRUE_IF_UNORDERED;
        if (is_equality)
            CHECK(true_if_unordered == (when == WHEN_NOT_EQUAL));
        else if (true_if_unordered)
            when += WHEN_BELOW - WHEN_LESS;
    }
    return (Condition){when, lowered(lowering, left), lowered_input(lowering, node, 1)};
}

static Operand lower_narrow(MachineFunction *function, BasicType type, Operand value) {
    switch (type) {
    case TYPE_BYTE: return machine_unary(function, MACHINE_EXTEND_BYTE, MACHINE_INT32, value);
    case TYPE_SHORT: return machine_unary(function, MACHINE_EXTEND_SHORT, MACHINE_INT32, value);
    default:
        return machine_binary(function, MACHINE_AND, value, machine_int32(type == TYPE_CHAR ? 0xFFFF : 1));
    }
}

Operand lower_arithmetic(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    Operand first = lowered_input(lowering, node, 0);
    switch (node->op) {
    case OP_NARROW: return lower_narrow(function, node->access, first);
    case OP_COMPARE: {
        bool nan_is_less = is_floating(node->inputs[0]) && !(node->flags & NODE_TRUE_IF_UNORDERED);
        return machine_compare(function, nan_is_less ? WHEN_BELOW : WHEN_LESS, first,
                               lowered_input(lowering, node, 1));
    }
    case OP_TEST: {
        Condition test = lower_condition(lowering, node);
        return machine_set(function, test.when, test.left, test.right);
    }
    case OP_SELECT: {
        Condition test = lower_condition(lowering, node);
        return machine_select(function, test.when, test.left, test.right, lowered_input(lowering, node, 2),
                              lowered_input(lowering, node, 3));
    }
    default: break;
    }
    MachineOpcode opcode = counterparts[node->op];
    if (!opcode)
        fatal("%s cannot be lowered", opcode_infos[node->op].name);
    if (node->input_count == 2)
        return machine_binary(function, opcode, first, lowered_input(lowering, node, 1));
    // Zero extension is usually free.
    if (opcode == MACHINE_CONVERT && node->type == TYPE_LONG && node->inputs[0]->type == TYPE_INT &&
        node->inputs[0]->stamp.low >= 0)
        opcode = MACHINE_ZERO_EXTEND;
    return machine_unary(function, opcode, machine_type_of(node->type), first);
}
