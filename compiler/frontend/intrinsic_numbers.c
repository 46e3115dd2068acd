// The intrinsics of Math and of the classes of numbers.
#include "compiler/frontend/intrinsics.h"

static Node *build_of_one(Expansion *expansion, Node *value) {
    static const Opcode opcodes[] = {
        [INTRINSIC_RAW_BITS] = OP_REINTERPRET,
        [INTRINSIC_BIT_COUNT] = OP_BIT_COUNT,
        [INTRINSIC_LEADING_ZEROS] = OP_LEADING_ZEROS,
        [INTRINSIC_TRAILING_ZEROS] = OP_TRAILING_ZEROS,
        [INTRINSIC_REVERSE_BYTES] = OP_REVERSE_BYTES,
        [INTRINSIC_ABSOLUTE] = OP_ABSOLUTE,
        [INTRINSIC_SQUARE_ROOT] = OP_SQUARE_ROOT,
        [INTRINSIC_FLOOR] = OP_FLOOR,
        [INTRINSIC_CEILING] = OP_CEILING,
        [INTRINSIC_ROUND_TO_EVEN] = OP_ROUND_TO_EVEN,
    };
    Cursor *cursor = &expansion->builder->cursor;
    Opcode op = opcodes[expansion->method->intrinsic];
    if (op != OP_ABSOLUTE || type_is_floating(value->type))
        return emit_unary(cursor, op, expansion->method->return_type, value);
    Comparison is_negative = comparing(value, IF_LESS, constant_new(cursor->graph, value->type, 0));
    return emit_select(cursor, is_negative, emit_unary(cursor, OP_NEGATE, value->type, value), value);
}

static Node *build_of_two(Expansion *expansion, Node *left, Node *right) {
    Cursor *cursor = &expansion->builder->cursor;
    Intrinsic intrinsic = expansion->method->intrinsic;
    switch (intrinsic) {
    case INTRINSIC_ROTATE_LEFT:
        return emit_binary(cursor, OP_ROTATE_RIGHT, left, emit_unary(cursor, OP_NEGATE, TYPE_INT, right));
    case INTRINSIC_ROTATE_RIGHT: return emit_binary(cursor, OP_ROTATE_RIGHT, left, right);
    case INTRINSIC_MULTIPLY_HIGH: return emit_binary(cursor, OP_MULTIPLY_HIGH, left, right);
    case INTRINSIC_UNSIGNED_MULTIPLY_HIGH: return emit_binary(cursor, OP_UNSIGNED_MULTIPLY_HIGH, left, right);
    case INTRINSIC_MINIMUM: return emit_select(cursor, comparing(left, IF_LESS, right), left, right);
    case INTRINSIC_MAXIMUM: return emit_select(cursor, comparing(left, IF_GREATER, right), left, right);
    default:
        expansion_require(expansion, is_not_zero(expansion->builder, right));
        return emit_binary(
            cursor, intrinsic == INTRINSIC_UNSIGNED_DIVIDE ? OP_UNSIGNED_DIVIDE : OP_UNSIGNED_REMAINDER, left,
            right);
    }
}

bool expand_number(Expansion *expansion) {
    Node **arguments = expansion->arguments;
    BasicType type = arguments[0]->type;
    Intrinsic intrinsic = expansion->method->intrinsic;
    _Static_assert(ROUTINE_POWER - ROUTINE_SINE == INTRINSIC_POWER - INTRINSIC_SINE,
                   "they are in the same order");
    if (intrinsic >= INTRINSIC_SINE && intrinsic <= INTRINSIC_POWER) {
        Routine routine = ROUTINE_SINE + (intrinsic - INTRINSIC_SINE);
        expansion->result = intrinsic == INTRINSIC_POWER
                                ? BUILD_LEAF(expansion->builder, routine, type, arguments[0], arguments[1])
                                : BUILD_LEAF(expansion->builder, routine, type, arguments[0]);
        return true;
    }
    switch (expansion->method->argument_count) {
    case 1: expansion->result = build_of_one(expansion, arguments[0]); break;
    case 2: expansion->result = build_of_two(expansion, arguments[0], arguments[1]); break;
    default:
        expansion->result =
            BUILD_LEAF(expansion->builder, type == TYPE_FLOAT ? ROUTINE_FLOAT_FMA : ROUTINE_DOUBLE_FMA, type,
                       arguments[0], arguments[1], arguments[2]);
        break;
    }
    return true;
}
