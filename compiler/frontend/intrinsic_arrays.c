// The intrinsics that work on arrays and on the bytes of strings. Most are calls of bulk.h.
#include "compiler/frontend/intrinsics.h"

#include "compiler/ssa/bulk.h"

static Node *scale(Builder *builder, Node *count, BasicType element) {
    Node *wide = emit_unary(&builder->cursor, OP_CONVERT, TYPE_LONG, count);
    return emit_immediate(&builder->cursor, OP_SHIFT_LEFT, wide, type_size_shift(element));
}

static Node *element_offset(Builder *builder, Node *index, BasicType element) {
    return emit_immediate(&builder->cursor, OP_ADD, scale(builder, index, element),
                          array_data_offset(element));
}

// How a routine stands in for a method.
typedef struct Substitute {
    Routine routine;
    enum {
        NEVER_DECLINES,
        DECLINES_TO_THROW, // so the compiled code need not handle that
        DECLINES_AT_WILL,  // for a size or a processor that it does not serve
    } declines;
    bool is_checksum;
    uint8_t returned_argument; // its index plus one, if the method's result is one of its arguments
} Substitute;

// The routine gets the method's arguments, as far as it has registers for them.
static Node *call_routine(Expansion *expansion, Substitute substitute) {
    enum { MOST_ARGUMENTS = 6 };
    Builder *builder = expansion->builder;
    const Method *method = expansion->method;
    Node *arguments[MOST_ARGUMENTS];
    unsigned count = 0;
    Field *field = intrinsic_receiver_field(method);
    if (field)
        arguments[count++] = build_load_field(builder, expansion->arguments[0], field);
    for (unsigned i = !method_is_static(method); i < method->argument_count && count < MOST_ARGUMENTS; i++)
        arguments[count++] = expansion->arguments[i];
    for (unsigned i = 0; i < count && substitute.routine != ROUTINE_MISMATCH; i++)
        if (arguments[i]->type == TYPE_REFERENCE)
            expansion_require_object(expansion, arguments[i]);

    BasicType type = substitute.is_checksum ? TYPE_LONG : TYPE_INT;
    Node *result = emit(&builder->cursor,
                        routine_node(builder, OP_CALL_LEAF, substitute.routine, type, count, arguments));
    Comparison is_done = comparing(result, IF_NOT_EQUAL, constant_new(builder->graph, type, BULK_DECLINED));
    if (substitute.declines == DECLINES_TO_THROW)
        expansion_require(expansion, is_done);
    else if (substitute.declines == DECLINES_AT_WILL)
        expansion_fall_back_unless(expansion, is_done);
    if (method->return_type == TYPE_BOOLEAN)
        result->stamp = stamp_of_type(TYPE_BOOLEAN);
    if (substitute.returned_argument)
        return expansion->arguments[substitute.returned_argument - 1];
    if (substitute.is_checksum)
        return emit_unary(&builder->cursor, OP_CONVERT, TYPE_INT, result);
    return method->return_type == TYPE_VOID ? NULL : result;
}

static void require_range(Expansion *expansion, Node *array, Node *start, Node *length) {
    Builder *builder = expansion->builder;
    expansion_require_object(expansion, array);
    // Neither is negative, so their sum is exact as an unsigned number.
    expansion_require(expansion, comparing(emit_binary(&builder->cursor, OP_ADD, start, length),
                                           IF_BELOW_EQUAL, build_length(builder, array)));
}

static void build_array_copy(Expansion *expansion) {
    Builder *builder = expansion->builder;
    Node *source = expansion->arguments[0];
    Node *source_index = expansion->arguments[1];
    Node *target = expansion->arguments[2];
    Node *target_index = expansion->arguments[3];
    Node *length = expansion->arguments[4];
    const Class *class = builder_stamp(builder, source).class;
    bool is_typed =
        class && class->kind == CLASS_KIND_PRIMITIVE_ARRAY && class == builder_stamp(builder, target).class;
    if (!is_typed || !builder->is_optimizing) {
        call_routine(expansion, (Substitute){.routine = ROUTINE_COPY_ARRAY,
                                             .declines = is_typed ? DECLINES_TO_THROW : DECLINES_AT_WILL});
        return;
    }
    Node *signs = emit_binary(&builder->cursor, OP_OR,
                              emit_binary(&builder->cursor, OP_OR, source_index, target_index), length);
    expansion_require(expansion, comparing(signs, IF_GREATER_EQUAL, constant_int(builder->graph, 0)));
    require_range(expansion, source, source_index, length);
    require_range(expansion, target, target_index, length);
    BasicType element = class->element_type;
    Node *source_offset = element_offset(builder, source_index, element);
    Node *target_offset = element_offset(builder, target_index, element);
    BUILD_LEAF(builder, ROUTINE_MOVE_BYTES, TYPE_VOID, source, source_offset, target, target_offset,
               scale(builder, length, element));
}

// The callers have checked the index. `value` is NULL for a load.
static Node *build_wide_char(Expansion *expansion, Node *value) {
    Builder *builder = expansion->builder;
    Node *bytes = expansion->arguments[0];
    expansion_require_object(expansion, bytes);
    Node *offset = element_offset(builder, expansion->arguments[1], TYPE_CHAR);
    Node *access = value ? NODE(builder->graph, OP_STORE_RAW, TYPE_VOID, bytes, offset, value)
                         : NODE(builder->graph, OP_LOAD_RAW, TYPE_INT, bytes, offset);
    access->access = TYPE_CHAR;
    access->stamp = stamp_of_type(TYPE_CHAR);
    return emit(&builder->cursor, access);
}

bool expand_array(Expansion *expansion) {
#define SUBSTITUTE(name, ...) \
    [INTRINSIC_##name - INTRINSIC_BYTES_EQUAL] = {.routine = ROUTINE_##name, .declines = __VA_ARGS__ }
    static const Substitute substitutes[] = {
        SUBSTITUTE(BYTES_EQUAL, NEVER_DECLINES),
        SUBSTITUTE(INDEX_OF_BYTE, DECLINES_TO_THROW),
        SUBSTITUTE(INDEX_OF_BYTES, DECLINES_TO_THROW),
        SUBSTITUTE(INDEX_OF_WIDE_CHAR, DECLINES_TO_THROW),
        SUBSTITUTE(INDEX_OF_WIDE, DECLINES_TO_THROW),
        SUBSTITUTE(INDEX_OF_BYTES_IN_WIDE, DECLINES_TO_THROW),
        SUBSTITUTE(ENCODE_ASCII, DECLINES_TO_THROW),
        SUBSTITUTE(COUNT_POSITIVES, DECLINES_TO_THROW),
        SUBSTITUTE(INFLATE, DECLINES_TO_THROW),
        SUBSTITUTE(COMPRESS, DECLINES_TO_THROW),
        SUBSTITUTE(MISMATCH, NEVER_DECLINES),
        SUBSTITUTE(HASH_ARRAY, NEVER_DECLINES),
        SUBSTITUTE(MULTIPLY_MAGNITUDES, DECLINES_AT_WILL, .returned_argument = 5),
        SUBSTITUTE(SQUARE_MAGNITUDE, DECLINES_AT_WILL, .returned_argument = 3),
        SUBSTITUTE(MONTGOMERY_MULTIPLY, DECLINES_AT_WILL, .returned_argument = 6),
        SUBSTITUTE(MONTGOMERY_SQUARE, DECLINES_AT_WILL, .returned_argument = 5),
        SUBSTITUTE(SHA1_BLOCK, DECLINES_AT_WILL),
        SUBSTITUTE(SHA256_BLOCK, DECLINES_AT_WILL),
        SUBSTITUTE(AES_ENCRYPT, DECLINES_AT_WILL),
        SUBSTITUTE(AES_DECRYPT, DECLINES_AT_WILL),
        SUBSTITUTE(GHASH, DECLINES_AT_WILL),
        SUBSTITUTE(CRC32, DECLINES_AT_WILL, .is_checksum = true),
        SUBSTITUTE(CRC32C, DECLINES_AT_WILL, .is_checksum = true),
        SUBSTITUTE(BASE64_ENCODE, DECLINES_AT_WILL),
        SUBSTITUTE(BASE64_DECODE, DECLINES_AT_WILL),
    };
#undef SUBSTITUTE
    Intrinsic intrinsic = expansion->method->intrinsic;
    switch (intrinsic) {
    case INTRINSIC_ARRAY_COPY: build_array_copy(expansion); break;
    case INTRINSIC_GET_WIDE_CHAR: expansion->result = build_wide_char(expansion, NULL); break;
    case INTRINSIC_PUT_WIDE_CHAR: build_wide_char(expansion, expansion->arguments[2]); break;
    default:
        expansion->result = call_routine(expansion, substitutes[intrinsic - INTRINSIC_BYTES_EQUAL]);
        break;
    }
    return true;
}
