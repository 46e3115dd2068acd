// The accessors and fences of Unsafe. After the Unsafe itself, an accessor takes an object and an offset.
#include "compiler/frontend/intrinsics.h"

#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

static Field *find_field(const Class *class, bool is_static, int64_t offset, BasicType type) {
    for (; class; class = is_static ? NULL : class->super)
        for (Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (field->offset == offset && field->type == type &&
                !!(field->access_flags & ACC_STATIC) == is_static)
                return field;
    return NULL;
}

// The field that an access means, if that is certain.
static Field *accessed_field(Builder *builder, Node *object, const Node *offset, BasicType type) {
    Stamp stamp = builder_stamp(builder, object);
    if (!node_is_constant(offset) || !stamp.is_not_null)
        return NULL;
    Field *field = find_field(stamp.class, false, offset->bits, type);
    if (!field && object->op == OP_OBJECT && stamp.class == jdk_class_class)
        field = find_field(mirror_class(*object->object), true, offset->bits, type);
    return field;
}

// `count` operands follow the offset.
static Node *build_raw(Expansion *expansion, Opcode op, BasicType access, unsigned count, unsigned flags) {
    Builder *builder = expansion->builder;
    Node *object = expansion->arguments[1];
    BasicType type = op == OP_STORE_RAW ? TYPE_VOID : expansion->method->return_type;
    Node *node = node_new(builder->graph, op, type_widen(type), 2 + count, expansion->arguments + 1);
    // Without an object the offset is an address, and null stands for the region's base.
    Node *bias = emit_select(&builder->cursor, is_not_null(builder, object), constant_long(builder->graph, 0),
                             constant_long(builder->graph, (int64_t)region_base));
    node->inputs[1] = emit_binary(&builder->cursor, OP_SUBTRACT, node->inputs[1], bias);
    node->access = access;
    node->flags = (uint16_t)flags;
    node->stamp = stamp_of_type(type);
    return emit(&builder->cursor, node);
}

static Node *build_get(Expansion *expansion, bool is_volatile) {
    Builder *builder = expansion->builder;
    BasicType type = expansion->method->return_type;
    Field *field = accessed_field(builder, expansion->arguments[1], expansion->arguments[2], type);
    if (field && is_volatile == !!(field->access_flags & ACC_VOLATILE))
        return build_load_field(builder, expansion->arguments[1], field);
    Node *value = build_raw(expansion, OP_LOAD_RAW, type, 0, is_volatile ? NODE_VOLATILE : 0);
    if (is_volatile)
        build_fence(builder, FENCE_ACQUIRE);
    if (type != TYPE_BOOLEAN)
        return value;
    value->stamp = stamp_of_type(TYPE_CHAR);
    return emit_test(&builder->cursor, is_not_zero(builder, value));
}

static void build_put(Expansion *expansion, Intrinsic intrinsic) {
    Builder *builder = expansion->builder;
    Node **arguments = expansion->arguments;
    BasicType type = expansion->method->argument_types[3];
    bool is_plain = intrinsic == INTRINSIC_UNSAFE_PUT;
    Field *field = accessed_field(builder, arguments[1], arguments[2], type);
    if (!is_plain)
        build_fence(builder, FENCE_RELEASE);
    if (field && !(field->access_flags & ACC_FINAL))
        build_unordered_store(builder, arguments[1], field, arguments[3]);
    else
        build_raw(expansion, OP_STORE_RAW, type, 1, is_plain ? 0 : NODE_VOLATILE);
    if (intrinsic == INTRINSIC_UNSAFE_PUT_VOLATILE)
        build_fence(builder, FENCE_FULL);
}

static void build_atomic(Expansion *expansion, Opcode op) {
    const Method *method = expansion->method;
    expansion->result = build_raw(expansion, op, method->argument_types[3], method->argument_count - 3U, 0);
}

bool expand_unsafe(Expansion *expansion) {
    Builder *builder = expansion->builder;
    Node **arguments = expansion->arguments;
    Intrinsic intrinsic = expansion->method->intrinsic;
    switch (intrinsic) {
    case INTRINSIC_UNSAFE_GET:
    case INTRINSIC_UNSAFE_GET_VOLATILE:
        expansion->result = build_get(expansion, intrinsic != INTRINSIC_UNSAFE_GET);
        break;
    case INTRINSIC_UNSAFE_COMPARE_AND_SET: build_atomic(expansion, OP_COMPARE_AND_SET); break;
    case INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE: build_atomic(expansion, OP_COMPARE_AND_EXCHANGE); break;
    case INTRINSIC_UNSAFE_GET_AND_SET: build_atomic(expansion, OP_EXCHANGE); break;
    case INTRINSIC_UNSAFE_GET_AND_ADD: build_atomic(expansion, OP_FETCH_AND_ADD); break;
    case INTRINSIC_UNSAFE_COPY_MEMORY:
        BUILD_LEAF(builder, ROUTINE_COPY_MEMORY, TYPE_VOID, arguments[1], arguments[2], arguments[3],
                   arguments[4], arguments[5]);
        break;
    case INTRINSIC_LOAD_FENCE: build_fence(builder, FENCE_ACQUIRE); break;
    case INTRINSIC_STORE_FENCE: build_fence(builder, FENCE_RELEASE); break;
    case INTRINSIC_FULL_FENCE: build_fence(builder, FENCE_FULL); break;
    default: build_put(expansion, intrinsic); break;
    }
    return true;
}
