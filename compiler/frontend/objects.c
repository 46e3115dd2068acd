// The instructions that work on objects: fields, arrays, allocation, type tests, locks and athrow.
#include "compiler/frontend/builder.h"

#include "runtime/classes/resolve.h"
#include "runtime/jdk/intrinsics.h"
#include "runtime/jdk/members.h"

Node *build_length(Builder *builder, Node *array) {
    return emit_unary(&builder->cursor, OP_LENGTH, TYPE_INT, array);
}

Node *build_class_of(Builder *builder, Node *object) {
    return emit_unary(&builder->cursor, OP_CLASS_OF, TYPE_INT, object);
}

Comparison has_class(Builder *builder, Node *object, Class *class) {
    return comparing(build_class_of(builder, object), IF_EQUAL, constant_class(builder->graph, class));
}

void build_initialize(Builder *builder, Class *class) {
    if (known_initialized(builder->graph, builder->cursor.block, class))
        return;
    Node *node = node_new(builder->graph, OP_INITIALIZE, TYPE_VOID, 0, NULL);
    node->class = class;
    build_throwing(builder, node, state_before(builder));
}

Node *build_allocation(Builder *builder, Class *class, Node *length) {
    compilation_use_class(builder->compilation, class);
    Node *node =
        node_new(builder->graph, length ? OP_NEW_ARRAY : OP_NEW, TYPE_REFERENCE, length != NULL, &length);
    node->class = class;
    node->stamp = stamp_of_exact_class(class);
    return build_throwing(builder, node, state_before(builder));
}

Node *build_new(Builder *builder, Class *class) {
    build_initialize(builder, class);
    return build_allocation(builder, class, NULL);
}

void build_monitor(Builder *builder, Opcode op, Node *object, FrameState *state) {
    Node *node = NODE(builder->graph, op, TYPE_VOID, object);
    node->state = state;
    emit(&builder->cursor, node);
}

// A constructor, and what it calls, can see a final field both before and after it is set.
static bool is_being_constructed(const Builder *builder, const Class *class) {
    for (const Scope *scope = builder->scope; scope; scope = scope->caller)
        if (scope->method->flags & METHOD_CONSTRUCTOR && scope->method->holder == class)
            return true;
    return false;
}

static bool is_immutable(const Field *field) {
    return !(field->access_flags & ACC_STATIC) && field_is_truly_final(field);
}

static Node *describe_field(Node *node, Field *field) {
    node->field = field;
    node->offset = (int32_t)field->offset;
    node->access = field->type;
    return node;
}

Node *build_load_field(Builder *builder, Node *object, Field *field) {
    Node *load = describe_field(NODE(builder->graph, OP_LOAD_FIELD, type_widen(field->type), object), field);
    if (field->access_flags & ACC_VOLATILE || field_is_referent(field))
        load->flags = NODE_VOLATILE;
    else if (is_immutable(field) && !is_being_constructed(builder, field->holder))
        load->flags |= NODE_IMMUTABLE;
    if (field->type == TYPE_REFERENCE)
        load->stamp = stamp_of_descriptor(field->holder, field->descriptor->text);
    Node *value = emit(&builder->cursor, load);
    if (field->access_flags & ACC_VOLATILE)
        build_fence(builder, FENCE_ACQUIRE);
    return value;
}

static void build_store(Builder *builder, Node *object, Field *field, Node *value, unsigned flags) {
    value = emit_narrow(&builder->cursor, field->type, value);
    Node *store = describe_field(NODE(builder->graph, OP_STORE_FIELD, TYPE_VOID, object, value), field);
    store->flags = (uint16_t)(flags | (is_immutable(field) ? NODE_IMMUTABLE : 0));
    learn_from_node(builder->graph, emit(&builder->cursor, store));
}

void build_unordered_store(Builder *builder, Node *object, Field *field, Node *value) {
    build_store(builder, object, field, value, 0);
}

void build_store_field(Builder *builder, Node *object, Field *field, Node *value) {
    if (!(field->access_flags & ACC_VOLATILE)) {
        build_unordered_store(builder, object, field, value);
        return;
    }
    build_fence(builder, FENCE_RELEASE);
    build_store(builder, object, field, value, NODE_VOLATILE);
    build_fence(builder, FENCE_FULL);
}

static void build_field_access(Builder *builder, Bytecode opcode) {
    Field *field = resolve_field(NULL, builder->scope->method, constant_index(builder), opcode);
    if (!field) {
        build_deoptimize(builder, TRAP_UNRESOLVED);
        return;
    }
    Node *value = opcode == BYTECODE_PUTSTATIC || opcode == BYTECODE_PUTFIELD ? pop(builder) : NULL;
    Node *object;
    if (opcode <= BYTECODE_PUTSTATIC) {
        build_initialize(builder, field->holder);
        object = constant_of_root(builder->graph, field->holder->mirror);
    } else {
        object = pop(builder);
        build_null_check(builder, object);
    }
    if (value)
        build_store_field(builder, object, field, value);
    else
        push(builder, build_load_field(builder, object, field));
}

static void build_range_check(Builder *builder, Node *array, Node *index) {
    build_null_check(builder, array);
    Node *length = build_length(builder, array);
    build_throw(builder, build_check(builder, comparing(index, IF_BELOW, length), TRAP_RANGE_CHECK),
                ROUTINE_THROW_INDEX_OUT_OF_BOUNDS, index, length);
}

// `kind` counts from iaload or iastore. Bytes and booleans share their instructions.
static BasicType element_type(const Builder *builder, const Node *array, unsigned kind) {
    static const BasicType types[] = {TYPE_INT,       TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                      TYPE_REFERENCE, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};
    bool is_boolean = types[kind] == TYPE_BYTE &&
                      builder_stamp(builder, array).class == class_primitive_array(TYPE_BOOLEAN);
    return is_boolean ? TYPE_BOOLEAN : types[kind];
}

static void build_array_load(Builder *builder, unsigned kind) {
    Node *index = pop(builder);
    Node *array = pop(builder);
    build_range_check(builder, array, index);
    BasicType type = element_type(builder, array, kind);
    Node *load = NODE(builder->graph, OP_LOAD_ELEMENT, type_widen(type), array, index);
    load->access = type;
    push(builder, emit(&builder->cursor, load));
}

static void check_stored_class(Builder *builder, Node *is_allowed, Node *value) {
    Failure failure = build_check(builder, is_not_zero(builder, is_allowed), TRAP_ARRAY_STORE);
    if (failure.is_built)
        build_throw(builder, failure, ROUTINE_THROW_ARRAY_STORE, value, NULL);
}

static void build_store_check(Builder *builder, Node *array, Node *value) {
    Cursor *cursor = &builder->cursor;
    if (node_is_constant(value) || (value->op == OP_LOAD_ELEMENT && value->inputs[0] == array))
        return;
    Stamp stamp = builder_stamp(builder, array);
    bool is_known = stamp.class && stamp.class->kind == CLASS_KIND_REFERENCE_ARRAY;
    // An array seldom has another class than the one it was declared with.
    if (is_known && !stamp.is_exact && builder->is_optimizing && !builder->compilation->for_image &&
        may_speculate(builder, TRAP_TYPE_PROFILE)) {
        build_guard(builder, has_class(builder, array, stamp.class), TRAP_TYPE_PROFILE, NULL);
        stamp.is_exact = true;
    }
    if (is_known && stamp.is_exact) {
        check_stored_class(builder,
                           emit_instance_of(cursor, value, stamp.class->component, NODE_TRUE_IF_NULL), value);
        return;
    }
    Join done = {0};
    Node *component = emit_load_pointer(cursor, build_class_of(builder, array), offsetof(Class, component));
    Block *if_null = build_if(builder, is_not_null(builder, value), 0.9F);
    check_stored_class(builder, emit_binary(cursor, OP_IS_SUBTYPE, build_class_of(builder, value), component),
                       value);
    join_add_result(builder, &done, NULL);
    builder_continue(builder, if_null);
    join_add_result(builder, &done, NULL);
    join_enter_result(builder, &done, TYPE_VOID);
}

static void build_array_store(Builder *builder, unsigned kind) {
    Cursor *cursor = &builder->cursor;
    Node *value = pop(builder);
    Node *index = pop(builder);
    Node *array = pop(builder);
    build_range_check(builder, array, index);
    BasicType type = element_type(builder, array, kind);
    if (type == TYPE_REFERENCE) {
        build_store_check(builder, array, value);
    } else if (type == TYPE_BOOLEAN) {
        value = emit_narrow(cursor, type, value);
    } else if (type == TYPE_BYTE && builder_stamp(builder, array).class != class_primitive_array(TYPE_BYTE) &&
               !stamp_within(value->stamp, stamp_of_type(TYPE_BOOLEAN))) {
        Node *mask = emit_select(cursor, has_class(builder, array, class_primitive_array(TYPE_BOOLEAN)),
                                 constant_int(builder->graph, 1), constant_int(builder->graph, -1));
        value = emit_binary(cursor, OP_AND, value, mask);
    }
    Node *store = NODE(builder->graph, OP_STORE_ELEMENT, TYPE_VOID, array, index, value);
    store->access = type;
    emit(cursor, store);
}

static Node *build_checked_array(Builder *builder, Class *class) {
    Node *length = pop(builder);
    Comparison is_valid = comparing(length, IF_GREATER_EQUAL, constant_int(builder->graph, 0));
    build_throw(builder, build_check(builder, is_valid, TRAP_RANGE_CHECK), ROUTINE_THROW_NEGATIVE_LENGTH,
                length, NULL);
    return build_allocation(builder, class, length);
}

static Node *build_multi_array(Builder *builder, Class *class) {
    Graph *graph = builder->graph;
    int dimensions = builder->scope->method->code[builder->scope->bci + 3];
    Node *lengths =
        build_allocation(builder, class_primitive_array(TYPE_INT), constant_int(graph, dimensions));
    while (dimensions--) {
        Node *store =
            NODE(graph, OP_STORE_ELEMENT, TYPE_VOID, lengths, constant_int(graph, dimensions), pop(builder));
        store->access = TYPE_INT;
        emit(&builder->cursor, store);
    }
    Node *array = BUILD_ROUTINE(builder, ROUTINE_NEW_MULTI_ARRAY, TYPE_REFERENCE,
                                constant_class(graph, class), lengths);
    array->stamp = stamp_of_exact_class(class);
    return array;
}

// Guards that the object is what the profile has always seen, which is cheaper than a subtype test and tells
// more.
static void speculate_on_type(Builder *builder, Node *object, const Class *target) {
    TypeProfile profile = build_type_profile(builder, object);
    Stamp stamp = builder_stamp(builder, object);
    if (!profile.total || builder->compilation->for_image || stamp.is_exact ||
        (stamp.class && class_is_subtype(stamp.class, target)))
        return;
    if (!profile.null_seen && may_speculate(builder, TRAP_NULL_PROFILE))
        build_guard(builder, is_not_null(builder, object), TRAP_NULL_PROFILE, NULL);
    Class *seen = profile.classes[0];
    if (profile.class_count == 1 && !profile.others && builder_stamp(builder, object).is_not_null &&
        (!stamp.class || class_is_subtype(seen, stamp.class)) && may_speculate(builder, TRAP_TYPE_PROFILE))
        build_guard(builder, has_class(builder, object, seen), TRAP_TYPE_PROFILE, NULL);
}

// Null passes a cast, and is no instance, without the class being resolved.
static Node *build_type_test(Builder *builder, Bytecode opcode, Class *class) {
    Node *object = pop(builder);
    if (!class) {
        build_guard(builder, comparison_negate(is_not_null(builder, object)), TRAP_UNRESOLVED, NULL);
        return no_result(builder, opcode == BYTECODE_CHECKCAST ? TYPE_REFERENCE : TYPE_INT);
    }
    speculate_on_type(builder, object, class);
    if (opcode == BYTECODE_INSTANCEOF)
        return emit_instance_of(&builder->cursor, object, class, 0);
    Node *passes = emit_instance_of(&builder->cursor, object, class, NODE_TRUE_IF_NULL);
    Failure failure = build_check(builder, is_not_zero(builder, passes), TRAP_CAST);
    if (failure.is_built)
        build_throw(builder, failure, ROUTINE_THROW_CLASS_CAST, object,
                    constant_class(builder->graph, class));
    return object;
}

// For the instructions that name a class.
static Node *build_with_class(Builder *builder, Bytecode opcode) {
    Class *class = resolve_class(NULL, builder->scope->method->holder, constant_index(builder));
    if (opcode == BYTECODE_CHECKCAST || opcode == BYTECODE_INSTANCEOF)
        return build_type_test(builder, opcode, class);
    if (class && opcode == BYTECODE_NEW && !(class->access_flags & (ACC_ABSTRACT | ACC_INTERFACE)))
        return build_new(builder, class);
    if (class && opcode == BYTECODE_ANEWARRAY && class->array_class)
        return build_checked_array(builder, class->array_class);
    if (class && opcode == BYTECODE_MULTIANEWARRAY)
        return build_multi_array(builder, class);
    build_deoptimize(builder, TRAP_UNRESOLVED);
    return NULL;
}

static Node *pop_object(Builder *builder) {
    Node *object = pop(builder);
    build_null_check(builder, object);
    return object;
}

void build_object_instruction(Builder *builder, Bytecode opcode) {
    const Scope *scope = builder->scope;
    Node *object;
    switch (opcode) {
    case BYTECODE_IALOAD ... BYTECODE_SALOAD: build_array_load(builder, opcode - BYTECODE_IALOAD); break;
    case BYTECODE_IASTORE ... BYTECODE_SASTORE: build_array_store(builder, opcode - BYTECODE_IASTORE); break;
    case BYTECODE_GETSTATIC ... BYTECODE_PUTFIELD: build_field_access(builder, opcode); break;
    case BYTECODE_NEWARRAY:
        push(builder,
             build_checked_array(builder, class_primitive_array(scope->method->code[scope->bci + 1])));
        break;
    case BYTECODE_ARRAYLENGTH: push(builder, build_length(builder, pop_object(builder))); break;
    case BYTECODE_ATHROW: build_raise(builder, pop_object(builder)); break;
    case BYTECODE_MONITORENTER:
        object = pop_object(builder);
        build_monitor(builder, OP_LOCK, object, state_after(builder));
        break;
    case BYTECODE_MONITOREXIT:
        object = pop_object(builder);
        build_monitor(builder, OP_UNLOCK, object, doomed_state(builder));
        break;
    default: push(builder, build_with_class(builder, opcode)); break;
    }
}
