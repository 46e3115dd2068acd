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

static Node *call_with(Expansion *expansion, Routine routine, Node **arguments) {
    unsigned count = expansion->method->argument_count;
    for (unsigned i = 0; i < count && routine != ROUTINE_MISMATCH; i++)
        if (arguments[i]->type == TYPE_REFERENCE)
            expansion_require_object(expansion, arguments[i]);
    return emit(&expansion->builder->cursor,
                routine_node(expansion->builder, OP_CALL_LEAF, routine, TYPE_INT, count, arguments));
}

// Declining is no failure, since a routine may do so for a size or a processor that it does not serve.
static Node *try_with(Expansion *expansion, Routine routine, Node **arguments) {
    Builder *builder = expansion->builder;
    Node *result = call_with(expansion, routine, arguments);
    Block *done =
        build_if(builder, comparing(result, IF_EQUAL, constant_int(builder->graph, BULK_DECLINED)), 1e-4F);
    join_add_result(builder, &expansion->fallback, NULL);
    builder_continue(builder, done);
    return result;
}

// For a routine that declines only when the method would throw.
static Node *require_with(Expansion *expansion, Routine routine) {
    Node *result = call_with(expansion, routine, expansion->arguments);
    expansion_require(
        expansion, comparing(result, IF_NOT_EQUAL, constant_int(expansion->builder->graph, BULK_DECLINED)));
    return result;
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
    if (!class || class->kind != CLASS_KIND_PRIMITIVE_ARRAY ||
        class != builder_stamp(builder, target).class) {
        try_with(expansion, ROUTINE_COPY_ARRAY, expansion->arguments);
        return;
    }
    if (!builder->is_optimizing) {
        require_with(expansion, ROUTINE_COPY_ARRAY);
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
    Builder *builder = expansion->builder;
    Node **arguments = expansion->arguments;
    Node *result = NULL;
    switch (expansion->method->intrinsic) {
    case INTRINSIC_ARRAY_COPY: build_array_copy(expansion); break;
    case INTRINSIC_GET_WIDE_CHAR: result = build_wide_char(expansion, NULL); break;
    case INTRINSIC_PUT_WIDE_CHAR: build_wide_char(expansion, arguments[2]); break;
    case INTRINSIC_BYTES_EQUAL:
        result = call_with(expansion, ROUTINE_BYTES_EQUAL, arguments);
        result->stamp = stamp_of_type(TYPE_BOOLEAN);
        break;
    case INTRINSIC_INDEX_OF_BYTE: result = require_with(expansion, ROUTINE_INDEX_OF_BYTE); break;
    case INTRINSIC_INDEX_OF_BYTES: result = require_with(expansion, ROUTINE_INDEX_OF_BYTES); break;
    case INTRINSIC_COUNT_POSITIVES: result = require_with(expansion, ROUTINE_COUNT_POSITIVES); break;
    case INTRINSIC_INFLATE: require_with(expansion, ROUTINE_INFLATE); break;
    case INTRINSIC_COMPRESS: result = require_with(expansion, ROUTINE_COMPRESS); break;
    case INTRINSIC_MISMATCH: result = call_with(expansion, ROUTINE_MISMATCH, arguments); break;
    case INTRINSIC_HASH_ARRAY: result = call_with(expansion, ROUTINE_HASH_ARRAY, arguments); break;
    case INTRINSIC_MULTIPLY_MAGNITUDES:
        try_with(expansion, ROUTINE_MULTIPLY_MAGNITUDES, arguments);
        result = arguments[4];
        break;
    default: {
        Node *state = build_load_field(builder, arguments[0], digest_state_field(expansion->method->holder));
        try_with(expansion, ROUTINE_SHA256_BLOCK, (Node *[]){state, arguments[1], arguments[2]});
        break;
    }
    }
    expansion->result = result;
    return true;
}
