// Folding of arithmetic and comparisons. A constant operand goes to the right, and x - c becomes x + -c.
#include "compiler/ssa/emit.h"

#include "runtime/interpreter/arithmetic.h"

#include <math.h>

static unsigned width_of(const Node *node) {
    return node->type == TYPE_LONG ? 64 : 32;
}

static uint64_t unsigned_bits(const Node *constant) {
    return constant->type == TYPE_LONG ? (uint64_t)constant->bits : (uint32_t)constant->bits;
}

// Exact for a float too.
static double floating_value(const Node *constant) {
    Value value = {.j = constant->bits};
    return constant->type == TYPE_FLOAT ? value.f : value.d;
}

static Node *constant_floating(Graph *graph, BasicType type, double value) {
    return constant_of_value(graph, type,
                             type == TYPE_FLOAT ? (Value){.f = (float)value} : (Value){.d = value});
}

static Node *evaluate_integers(Graph *graph, const Node *node) {
    int64_t left = node->inputs[0]->bits;
    int64_t right = node->inputs[1]->bits;
    uint64_t unsigned_left = unsigned_bits(node->inputs[0]);
    uint64_t unsigned_right = unsigned_bits(node->inputs[1]);
    unsigned width = width_of(node);
    unsigned shift = (unsigned)right & (width - 1);
    if (node_has(node, OP_IS_FRAGILE) && !right)
        return NULL;
    int64_t result;
    switch (node->op) {
    case OP_ADD: result = left + right; break;
    case OP_SUBTRACT: result = left - right; break;
    case OP_MULTIPLY: result = left * right; break;
    case OP_DIVIDE: result = java_divide(left, right); break;
    case OP_REMAINDER: result = java_remainder(left, right); break;
    case OP_UNSIGNED_DIVIDE: result = (int64_t)(unsigned_left / unsigned_right); break;
    case OP_UNSIGNED_REMAINDER: result = (int64_t)(unsigned_left % unsigned_right); break;
    case OP_MULTIPLY_HIGH: result = (int64_t)((__int128)left * right >> 64); break;
    case OP_UNSIGNED_MULTIPLY_HIGH:
        result = (int64_t)((unsigned __int128)unsigned_left * unsigned_right >> 64);
        break;
    case OP_AND: result = left & right; break;
    case OP_OR: result = left | right; break;
    case OP_XOR: result = left ^ right; break;
    case OP_SHIFT_LEFT: result = (int64_t)(unsigned_left << shift); break;
    case OP_SHIFT_RIGHT: result = left >> shift; break;
    case OP_UNSIGNED_SHIFT_RIGHT: result = (int64_t)(unsigned_left >> shift); break;
    case OP_ROTATE_RIGHT:
        result = (int64_t)(unsigned_left >> shift | unsigned_left << (-shift & (width - 1)));
        break;
    case OP_COMPARE: result = (left > right) - (left < right); break;
    default: return NULL;
    }
    return constant_new(graph, node->type, result);
}

// Rounding these operations to double and then to float gives the same as rounding once.
static Node *evaluate_floating(Graph *graph, const Node *node) {
    double left = floating_value(node->inputs[0]);
    double right = floating_value(node->inputs[1]);
    switch (node->op) {
    case OP_ADD: return constant_floating(graph, node->type, left + right);
    case OP_SUBTRACT: return constant_floating(graph, node->type, left - right);
    case OP_MULTIPLY: return constant_floating(graph, node->type, left * right);
    case OP_DIVIDE: return constant_floating(graph, node->type, left / right);
    case OP_COMPARE:
        return constant_int(graph, java_compare(left, right, node->flags & NODE_TRUE_IF_UNORDERED ? 1 : -1));
    default: return NULL;
    }
}

static Node *evaluate_conversion(Graph *graph, BasicType type, const Node *input) {
    if (type_is_integer(input->type)) {
        if (type_is_integer(type))
            return constant_new(graph, type, input->bits);
        return constant_floating(graph, type, type == TYPE_FLOAT ? (float)input->bits : (double)input->bits);
    }
    double value = floating_value(input);
    if (type_is_floating(type))
        return constant_floating(graph, type, value);
    return constant_new(graph, type,
                        type == TYPE_INT ? java_double_to_int(value) : java_double_to_long(value));
}

static Node *evaluate_unary(Graph *graph, const Node *node) {
    const Node *input = node->inputs[0];
    uint64_t bits = unsigned_bits(input);
    int width = (int)width_of(input);
    switch (node->op) {
    case OP_NEGATE:
        if (type_is_floating(node->type))
            return constant_new(graph, node->type,
                                input->bits ^ (node->type == TYPE_FLOAT ? INT32_MIN : INT64_MIN));
        return constant_new(graph, node->type, -input->bits);
    case OP_BIT_COUNT: return constant_int(graph, __builtin_popcountll(bits));
    case OP_LEADING_ZEROS: return constant_int(graph, bits ? __builtin_clzll(bits) - (64 - width) : width);
    case OP_TRAILING_ZEROS: return constant_int(graph, bits ? __builtin_ctzll(bits) : width);
    case OP_REVERSE_BYTES:
        return constant_new(graph, node->type, (int64_t)(__builtin_bswap64(bits) >> (64 - width)));
    case OP_SQUARE_ROOT: return constant_floating(graph, node->type, sqrt(floating_value(input)));
    case OP_CONVERT: return evaluate_conversion(graph, node->type, input);
    case OP_ZERO_EXTEND: return constant_long(graph, (int64_t)bits);
    case OP_NARROW: return constant_of_value(graph, node->access, value_load(&input->bits, node->access));
    case OP_REINTERPRET: return constant_new(graph, node->type, input->bits);
    default: return NULL;
    }
}

static Node *fold_unary(Cursor *cursor, Node *node) {
    Node *input = node->inputs[0];
    if (node_is_constant(input))
        return evaluate_unary(cursor->graph, node);
    switch (node->op) {
    case OP_NEGATE:
    case OP_REVERSE_BYTES:
    case OP_REINTERPRET: return input->op == node->op ? input->inputs[0] : NULL;
    case OP_NARROW:
        return stamp_within(cursor_stamp(cursor, input), stamp_of_type(node->access)) ? input : NULL;
    case OP_CONVERT:
        if (node->type == TYPE_INT && (input->op == OP_CONVERT || input->op == OP_ZERO_EXTEND) &&
            input->type != TYPE_FLOAT && input->inputs[0]->type == TYPE_INT)
            return input->inputs[0];
        return NULL;
    default: return NULL;
    }
}

static bool has_constant_operand(const Node *node, Opcode op) {
    return node->op == op && node_is_constant(node->inputs[1]);
}

static bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static Node *fold_mask(Cursor *cursor, Node *value, int64_t mask) {
    Stamp range = cursor_stamp(cursor, value);
    if (mask == -1 || (is_power_of_two((uint64_t)mask + 1) && range.low >= 0 && range.high <= mask))
        return value;
    if (mask == UINT32_MAX && value->op == OP_CONVERT && value->inputs[0]->type == TYPE_INT)
        return emit_unary(cursor, OP_ZERO_EXTEND, TYPE_LONG, value->inputs[0]);
    return NULL;
}

static Node *fold_constant_operand(Cursor *cursor, Node *node) {
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    int64_t constant = right->bits;
    bool is_associative = node_has(node, OP_IS_COMMUTATIVE) && node->op != OP_MULTIPLY_HIGH &&
                          node->op != OP_UNSIGNED_MULTIPLY_HIGH;
    if (is_associative && has_constant_operand(left, node->op))
        return emit_binary(cursor, node->op, left->inputs[0],
                           emit_binary(cursor, node->op, left->inputs[1], right));
    switch (node->op) {
    case OP_SUBTRACT: return emit_immediate(cursor, OP_ADD, left, -constant);
    case OP_ADD:
    case OP_XOR: return constant ? NULL : left;
    case OP_OR: return constant == -1 ? right : constant ? NULL : left;
    case OP_AND: return constant ? fold_mask(cursor, left, constant) : right;
    case OP_MULTIPLY:
        if (is_power_of_two((uint64_t)constant))
            return emit_immediate(cursor, OP_SHIFT_LEFT, left, __builtin_ctzll((uint64_t)constant));
        return constant ? NULL : right;
    case OP_DIVIDE:
        return constant == -1 ? emit_unary(cursor, OP_NEGATE, node->type, left) : constant == 1 ? left : NULL;
    case OP_REMAINDER:
        return constant == 1 || constant == -1 ? constant_new(cursor->graph, node->type, 0) : NULL;
    case OP_SHIFT_LEFT ... OP_ROTATE_RIGHT:
        node->inputs[1] = constant_int(cursor->graph, constant & (width_of(node) - 1));
        return node->inputs[1]->bits ? NULL : left;
    default: return NULL;
    }
}

static Node *fold_rotation(Cursor *cursor, Node *up, Node *down) {
    if (has_constant_operand(up, OP_SHIFT_LEFT) && has_constant_operand(down, OP_UNSIGNED_SHIFT_RIGHT) &&
        up->inputs[0] == down->inputs[0] && up->inputs[1]->bits + down->inputs[1]->bits == width_of(up))
        return emit_binary(cursor, OP_ROTATE_RIGHT, down->inputs[0], down->inputs[1]);
    return NULL;
}

static Node *fold_integers(Cursor *cursor, Node *node) {
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    if (node_is_constant(right))
        return fold_constant_operand(cursor, node);
    switch (node->op) {
    case OP_SUBTRACT:
        if (left->op == OP_ADD && (left->inputs[0] == right || left->inputs[1] == right))
            return left->inputs[left->inputs[0] == right];
        if (node_equals(left, 0))
            return emit_unary(cursor, OP_NEGATE, node->type, right);
        return left == right ? constant_new(cursor->graph, node->type, 0) : NULL;
    case OP_XOR: return left == right ? constant_new(cursor->graph, node->type, 0) : NULL;
    case OP_AND: return left == right ? left : NULL;
    case OP_OR:
        if (left == right)
            return left;
        return left->op == OP_SHIFT_LEFT ? fold_rotation(cursor, left, right)
                                         : fold_rotation(cursor, right, left);
    case OP_SHIFT_LEFT ... OP_ROTATE_RIGHT:
        if (has_constant_operand(right, OP_AND) && !(~right->inputs[1]->bits & (width_of(node) - 1)))
            node->inputs[1] = right->inputs[0];
        return NULL;
    default: return NULL;
    }
}

// Division by a power of two is exactly a multiplication, as long as the reciprocal is normal too.
static Node *fold_floating(Cursor *cursor, Node *node) {
    if (node->op != OP_DIVIDE || !node_is_constant(node->inputs[1]))
        return NULL;
    int exponent;
    double divisor = floating_value(node->inputs[1]);
    if (frexp(divisor, &exponent) != 0.5 || exponent < -100 || exponent > 100)
        return NULL;
    return emit_binary(cursor, OP_MULTIPLY, node->inputs[0],
                       constant_floating(cursor->graph, node->type, 1 / divisor));
}

Node *fold_arithmetic(Cursor *cursor, Node *node) {
    if (node->input_count == 1)
        return fold_unary(cursor, node);
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    bool is_integer = type_is_integer(left->type);
    if (node_is_constant(left) && node_is_constant(right))
        return is_integer ? evaluate_integers(cursor->graph, node) : evaluate_floating(cursor->graph, node);
    if (node_has(node, OP_IS_COMMUTATIVE) && node_is_constant(left)) {
        node->inputs[0] = right;
        node->inputs[1] = left;
    }
    return is_integer ? fold_integers(cursor, node) : fold_floating(cursor, node);
}

// For a comparison with a constant of a value that only ever is `if_true` or `if_false`, as `inner` decides.
static Truth compare_choice(Cursor *cursor, Comparison *comparison, Comparison inner, int64_t if_true,
                            int64_t if_false) {
    bool when_true = relation_holds(if_true, comparison->relation, comparison->right->bits);
    if (when_true == relation_holds(if_false, comparison->relation, comparison->right->bits))
        return when_true;
    *comparison = when_true ? inner : comparison_negate(inner);
    return comparison_simplify(cursor, comparison);
}

static bool is_widened_int(const Node *node) {
    return node->op == OP_CONVERT && node->type == TYPE_LONG && node->inputs[0]->type == TYPE_INT;
}

static Truth simplify_with_constant(Cursor *cursor, Comparison *comparison) {
    Graph *graph = cursor->graph;
    Node *left = comparison->left;
    int64_t constant = comparison->right->bits;
    Relation relation = comparison->relation;
    if (left->op == OP_COMPARE && !constant && relation < IF_BELOW) {
        bool if_unordered = type_is_floating(left->inputs[0]->type) &&
                            relation_holds(left->flags & NODE_TRUE_IF_UNORDERED ? 1 : -1, relation, 0);
        *comparison = (Comparison){left->inputs[0], relation, left->inputs[1], if_unordered};
        return comparison_simplify(cursor, comparison);
    }
    if (left->op == OP_TEST)
        return compare_choice(cursor, comparison, comparison_of(left), 1, 0);
    if (left->op == OP_SELECT && node_is_constant(left->inputs[2]) && node_is_constant(left->inputs[3]))
        return compare_choice(cursor, comparison, comparison_of(left), left->inputs[2]->bits,
                              left->inputs[3]->bits);
    if (is_widened_int(left) && constant == (int32_t)constant)
        *comparison = comparing(left->inputs[0], relation, constant_int(graph, constant));
    else if (constant == 1 && relation <= IF_NOT_EQUAL &&
             stamp_within(left->stamp, stamp_of_type(TYPE_BOOLEAN)))
        *comparison = comparing(left, relation_negate(relation), constant_new(graph, left->type, 0));
    return comparison_decide(graph, cursor->block, *comparison);
}

Truth comparison_simplify(Cursor *cursor, Comparison *comparison) {
    if (node_has(comparison->left, OP_IS_FLOATING) && !node_is_constant(comparison->right))
        *comparison = comparison_swap(*comparison);
    Node *left = comparison->left;
    Node *right = comparison->right;
    if (type_is_integer(left->type) && node_is_constant(right))
        return simplify_with_constant(cursor, comparison);
    if (is_widened_int(left) && is_widened_int(right)) {
        *comparison = comparing(left->inputs[0], comparison->relation, right->inputs[0]);
    } else if (left->op == OP_LOAD_METADATA && left->type == TYPE_REFERENCE) {
        // Mirrors are equal when their classes are.
        Node *right_class = fold_class_of_mirror(cursor, right);
        if (right_class)
            *comparison = comparing(fold_class_of_mirror(cursor, left), comparison->relation, right_class);
    }
    return comparison_decide(cursor->graph, cursor->block, *comparison);
}

Node *fold_condition(Cursor *cursor, Node *node) {
    Comparison comparison = comparison_of(node);
    Truth truth = comparison_simplify(cursor, &comparison);
    if (truth != TRUTH_UNKNOWN)
        return node->op == OP_TEST ? constant_int(cursor->graph, truth) : node->inputs[truth ? 2 : 3];
    node_set_comparison(node, comparison);
    if (node->op == OP_TEST) {
        bool is_boolean = comparison.left->type == TYPE_INT && node_equals(comparison.right, 0) &&
                          stamp_within(comparison.left->stamp, stamp_of_type(TYPE_BOOLEAN));
        return is_boolean && comparison.relation == IF_NOT_EQUAL ? comparison.left : NULL;
    }
    Node *if_true = node->inputs[2];
    Node *if_false = node->inputs[3];
    if (node->type == TYPE_INT && node_equals(if_true, 1) && node_equals(if_false, 0))
        return emit_test(cursor, comparison);
    if (node->type == TYPE_INT && node_equals(if_true, 0) && node_equals(if_false, 1))
        return emit_test(cursor, comparison_negate(comparison));
    return if_true == if_false ? if_true : NULL;
}
