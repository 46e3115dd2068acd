// Calls that become nodes: the way in, and the intrinsics of objects, classes and threads.
#include "compiler/frontend/intrinsics.h"

#include "runtime/base/flags.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/loader.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/threads/monitor.h"

FLAG_BOOL(InlineIntrinsics, true, "Compile the JDK's intrinsic methods in place of their calls");

void expansion_fall_back_unless(Expansion *expansion, Comparison comparison) {
    Builder *builder = expansion->builder;
    Block *fine = build_if(builder, comparison_negate(comparison), 1e-4F);
    join_add_result(builder, &expansion->fallback, NULL);
    builder_continue(builder, fine);
}

void expansion_require(Expansion *expansion, Comparison comparison) {
    if (may_speculate(expansion->builder, TRAP_INTRINSIC))
        build_guard(expansion->builder, comparison, TRAP_INTRINSIC, NULL);
    else
        expansion_fall_back_unless(expansion, comparison);
}

void expansion_require_object(Expansion *expansion, Node *object) {
    expansion_require(expansion, is_not_null(expansion->builder, object));
}

// Goes on where the comparison holds; where it does not, `otherwise` is the result.
static void answer_unless(Builder *builder, Comparison comparison, Node *otherwise, Join *results) {
    Block *rest = build_if(builder, comparison_negate(comparison), 0.1F);
    join_add_result(builder, results, otherwise);
    builder_continue(builder, rest);
}

static Node *last_answer(Builder *builder, Node *result, Join *results) {
    join_add_result(builder, results, result);
    return join_enter_result(builder, results, result->type);
}

static Node *build_identity_hash(Builder *builder, Node *object) {
    Cursor *cursor = &builder->cursor;
    Join results = {0};
    answer_unless(builder, is_not_null(builder, object), constant_int(builder->graph, 0), &results);
    Node *status = emit_load(cursor, object, offsetof(Object, status), TYPE_INT, NODE_VOLATILE);
    Node *kind = emit_immediate(cursor, OP_AND, status, STATUS_KIND_MASK);
    Block *slow =
        build_if(builder, comparing(kind, IF_EQUAL, constant_int(builder->graph, STATUS_HASHED)), 0.99F);
    join_add_result(builder, &results, emit_immediate(cursor, OP_UNSIGNED_SHIFT_RIGHT, status, STATUS_SHIFT));
    builder_continue(builder, slow);
    return last_answer(builder, BUILD_LEAF(builder, ROUTINE_IDENTITY_HASH, TYPE_INT, object), &results);
}

static Node *build_is_instance(Builder *builder, Node *class, Node *object) {
    if (node_is_constant(class))
        return emit_instance_of(&builder->cursor, object, class_of_constant(class), 0);
    Join results = {0};
    answer_unless(builder, is_not_null(builder, object), constant_int(builder->graph, 0), &results);
    return last_answer(builder,
                       emit_binary(&builder->cursor, OP_IS_SUBTYPE, build_class_of(builder, object), class),
                       &results);
}

// Whether any of these bits is set in a 16-bit member of the Class.
static Comparison has_bits(Builder *builder, Node *class, size_t offset, unsigned bits) {
    Node *member = emit_load_metadata(&builder->cursor, class, offset, TYPE_CHAR);
    return is_not_zero(builder, emit_immediate(&builder->cursor, OP_AND, member, bits));
}

static Comparison has_kind(Builder *builder, Node *class, Relation relation, ClassKind kind) {
    return comparing(emit_load_metadata(&builder->cursor, class, offsetof(Class, kind), TYPE_BYTE), relation,
                     constant_int(builder->graph, kind));
}

static Comparison is_set(Builder *builder, Node *class, size_t pointer_offset) {
    return is_not_zero(builder, emit_load_metadata(&builder->cursor, class, pointer_offset, TYPE_LONG));
}

static Node *build_superclass(Builder *builder, Node *class) {
    Join results = {0};
    Node *null = constant_null(builder->graph);
    answer_unless(builder,
                  comparison_negate(has_bits(builder, class, offsetof(Class, access_flags), ACC_INTERFACE)),
                  null, &results);
    answer_unless(builder, is_set(builder, class, offsetof(Class, super)), null, &results);
    Node *super = emit_load_pointer(&builder->cursor, class, offsetof(Class, super));
    return last_answer(builder, emit_mirror_of_class(&builder->cursor, super), &results);
}

static Node *build_new_instance(Expansion *expansion, Node *mirror) {
    Builder *builder = expansion->builder;
    expansion_require_object(expansion, mirror);
    Node *class = emit_class_of_mirror(&builder->cursor, mirror);
    expansion_require(expansion, has_kind(builder, class, IF_LESS, CLASS_KIND_REFERENCE_ARRAY));
    expansion_require(expansion, has_kind(builder, class, IF_NOT_EQUAL, CLASS_KIND_MIRROR));
    expansion_require(expansion, comparison_negate(has_bits(builder, class, offsetof(Class, access_flags),
                                                            ACC_ABSTRACT | ACC_INTERFACE)));
    if (node_is_constant(class))
        return build_new(builder, class_of_constant(class));
    return BUILD_ROUTINE(builder, ROUTINE_NEW_INSTANCE, TYPE_REFERENCE, class);
}

static Node *build_reflective_array(Expansion *expansion, Node *mirror, Node *length) {
    Builder *builder = expansion->builder;
    expansion_require_object(expansion, mirror);
    expansion_require(expansion, comparing(length, IF_GREATER_EQUAL, constant_int(builder->graph, 0)));
    Node *component = emit_class_of_mirror(&builder->cursor, mirror);
    if (node_is_constant(component) && class_of_constant(component)->array_class)
        return build_allocation(builder, class_of_constant(component)->array_class, length);
    // The array class is made on first use, which is no reason to deoptimise.
    expansion_fall_back_unless(expansion, is_set(builder, component, offsetof(Class, array_class)));
    Node *class = emit_load_pointer(&builder->cursor, component, offsetof(Class, array_class));
    Node *array = BUILD_ROUTINE(builder, ROUTINE_NEW_ARRAY, TYPE_REFERENCE, class, length);
    array->stamp.is_not_null = true;
    return array;
}

static Node *build_array_length(Expansion *expansion, Node *array) {
    Builder *builder = expansion->builder;
    expansion_require_object(expansion, array);
    expansion_require(expansion, has_kind(builder, build_class_of(builder, array), IF_GREATER_EQUAL,
                                          CLASS_KIND_REFERENCE_ARRAY));
    return build_length(builder, array);
}

// Only classes of the boot loader can have fields that the VM has added.
static bool has_few_plain_fields(const Class *class) {
    if (class_is_array(class) || class->instance_size > 64)
        return false;
    for (; class != jdk_object_class; class = class->super)
        if (class->loader == loader_boot())
            return false;
    return true;
}

// Escape analysis can follow this.
static Node *build_copy_of_fields(Builder *builder, Node *original, Class *class) {
    Node *copy = build_allocation(builder, class, NULL);
    for (; class; class = class->super)
        for (Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (!(field->access_flags & ACC_STATIC))
                build_unordered_store(builder, copy, field, build_load_field(builder, original, field));
    return copy;
}

// Of an object of exactly this class. A new object needs no card marks.
static Node *build_copy(Builder *builder, Node *original, Class *class) {
    if (has_few_plain_fields(class))
        return build_copy_of_fields(builder, original, class);
    Node *start = constant_long(builder->graph, OBJECT_HEADER_SIZE);
    Node *size = constant_long(builder->graph, class->instance_size - OBJECT_HEADER_SIZE);
    Node *length = NULL;
    if (class_is_array(class)) {
        length = build_length(builder, original);
        start = constant_long(builder->graph, array_data_offset(class->element_type));
        size = emit_immediate(&builder->cursor, OP_SHIFT_LEFT,
                              emit_unary(&builder->cursor, OP_CONVERT, TYPE_LONG, length),
                              type_size_shift(class->element_type));
    }
    Node *copy = build_allocation(builder, class, length);
    BUILD_LEAF(builder, ROUTINE_MOVE_BYTES, TYPE_VOID, original, start, copy, start, size);
    return copy;
}

static Node *build_clone(Expansion *expansion, Node *original) {
    Builder *builder = expansion->builder;
    Stamp stamp = builder_stamp(builder, original);
    bool is_plain = stamp.class && stamp.class->kind == CLASS_KIND_INSTANCE &&
                    !class_is_interface(stamp.class) &&
                    (stamp.class->flags & (CLASS_CLONEABLE | CLASS_HAS_FINALIZER)) == CLASS_CLONEABLE;
    if (is_plain && !stamp.is_exact && !stamp.class->first_subclass && builder->is_optimizing) {
        compilation_assume(builder->compilation,
                           (Assumption){.kind = ASSUME_NO_SUBCLASS, .class = stamp.class});
        stamp.is_exact = true;
    }
    if (stamp.is_exact && (is_plain || class_is_array(stamp.class)))
        return build_copy(builder, original, stamp.class);
    if (!stamp.class || !class_is_array(stamp.class)) {
        Node *class = build_class_of(builder, original);
        expansion_require(expansion, has_bits(builder, class, offsetof(Class, flags), CLASS_CLONEABLE));
        expansion_require(expansion, has_kind(builder, class, IF_NOT_EQUAL, CLASS_KIND_REFERENCE));
    }
    Node *copy = BUILD_ROUTINE(builder, ROUTINE_CLONE, TYPE_REFERENCE, original);
    copy->stamp = stamp;
    return copy;
}

// NULL unless the method that asks was inlined into a plain caller, whose frame the stack walk would not
// skip.
static Node *build_caller_class(const Builder *builder) {
    const Scope *scope = builder->scope;
    if (!scope->caller || !(scope->method->flags & METHOD_CALLER_SENSITIVE) ||
        scope->caller->method->flags & (METHOD_HIDDEN | METHOD_LAMBDA_FORM | METHOD_CALLER_SENSITIVE))
        return NULL;
    return constant_of_root(builder->graph, scope->caller->method->holder->mirror);
}

static Node *build_thread_member(Expansion *expansion, size_t offset) {
    Node *value = build_at_offset(expansion->builder, OP_LOAD_THREAD, TYPE_REFERENCE, offset, NULL);
    const Method *method = expansion->method;
    value->stamp = stamp_of_descriptor(method->holder, descriptor_return_type(method->descriptor->text));
    return value;
}

// A box stays one node until escape analysis has had its chance to remove it.
static Node *build_box(Expansion *expansion) {
    Builder *builder = expansion->builder;
    BoxCache cache = box_cache(expansion->method->holder);
    const Node *value = expansion->arguments[0];
    Ref shared = node_is_constant(value) ? box_cache_find(cache, value->bits) : 0;
    if (shared)
        return constant_of_value(builder->graph, TYPE_REFERENCE, (Value){.ref = shared});
    if (!cache.boxes || !builder->is_optimizing)
        return NULL;
    Node *box = NODE(builder->graph, OP_BOX, TYPE_REFERENCE, expansion->arguments[0]);
    box->method = expansion->method;
    box->stamp = stamp_of_exact_class(expansion->method->holder);
    return build_throwing(builder, box, state_before(builder));
}

// NULL leaves the call as it is.
static Node *expand_function(Expansion *expansion) {
    Builder *builder = expansion->builder;
    Cursor *cursor = &builder->cursor;
    Node *first = expansion->method->argument_count > 0 ? expansion->arguments[0] : NULL;
    Node *second = expansion->method->argument_count > 1 ? expansion->arguments[1] : NULL;
    switch (expansion->method->intrinsic) {
    case INTRINSIC_GET_CLASS: return emit_mirror_of_class(cursor, build_class_of(builder, first));
    case INTRINSIC_HASH_CODE:
    case INTRINSIC_IDENTITY_HASH_CODE: return build_identity_hash(builder, first);
    case INTRINSIC_CLONE: return build_clone(expansion, first);
    case INTRINSIC_ARRAY_LENGTH: return build_array_length(expansion, first);
    case INTRINSIC_NEW_ARRAY: return build_reflective_array(expansion, first, second);
    case INTRINSIC_IS_INSTANCE:
        return build_is_instance(builder, emit_class_of_mirror(cursor, first), second);
    case INTRINSIC_IS_ASSIGNABLE_FROM:
        expansion_require_object(expansion, second);
        return emit_binary(cursor, OP_IS_SUBTYPE, emit_class_of_mirror(cursor, second),
                           emit_class_of_mirror(cursor, first));
    case INTRINSIC_IS_HIDDEN:
        return emit_test(cursor, has_bits(builder, emit_class_of_mirror(cursor, first),
                                          offsetof(Class, flags), CLASS_HIDDEN));
    case INTRINSIC_GET_SUPERCLASS: return build_superclass(builder, emit_class_of_mirror(cursor, first));
    case INTRINSIC_GET_CALLER_CLASS: return build_caller_class(builder);
    case INTRINSIC_ALLOCATE_INSTANCE: return build_new_instance(expansion, second);
    case INTRINSIC_BOX: return build_box(expansion);
    case INTRINSIC_CURRENT_THREAD: return build_thread_member(expansion, offsetof(Thread, current));
    case INTRINSIC_CURRENT_CARRIER_THREAD: return build_thread_member(expansion, offsetof(Thread, carrier));
    case INTRINSIC_SCOPED_VALUE_CACHE:
        return build_thread_member(expansion, offsetof(Thread, scoped_value_cache));
    case INTRINSIC_REFERS_TO:
        return emit_test(cursor, comparing(emit_load(cursor, first, reference_referent_offset(),
                                                     TYPE_REFERENCE, NODE_VOLATILE),
                                           IF_EQUAL, second));
    case INTRINSIC_IS_COMPILE_CONSTANT: return constant_int(builder->graph, node_has(first, OP_IS_FLOATING));
    case INTRINSIC_PROFILE_BOOLEAN: return first;
    case INTRINSIC_CHECK_INDEX:
        expansion_require(expansion,
                          comparing(second, IF_GREATER_EQUAL, constant_new(builder->graph, second->type, 0)));
        expansion_require(expansion, comparing(first, IF_BELOW, second));
        return first;
    case INTRINSIC_NANO_TIME:
        return emit(cursor, routine_node(builder, OP_CALL_LEAF, ROUTINE_NANO_TIME, TYPE_LONG, 0, NULL));
    default: return NULL;
    }
}

static bool expand(Expansion *expansion) {
    Builder *builder = expansion->builder;
    switch (expansion->method->intrinsic) {
    case INTRINSIC_UNSAFE_GET ... INTRINSIC_FULL_FENCE: return expand_unsafe(expansion);
    case INTRINSIC_RAW_BITS ... INTRINSIC_FUSED_MULTIPLY_ADD: return expand_number(expansion);
    case INTRINSIC_ARRAY_COPY:
    case INTRINSIC_GET_WIDE_CHAR ... INTRINSIC_BASE64_DECODE: return expand_array(expansion);
    case INTRINSIC_KEEP_ALIVE:
        emit_unary(&builder->cursor, OP_KEEP_ALIVE, TYPE_VOID, expansion->arguments[0]);
        return true;
    default: expansion->result = expand_function(expansion); return expansion->result;
    }
}

bool build_intrinsic(Builder *builder, Method *method, Node **arguments, Node **result) {
    Expansion expansion = {.builder = builder, .method = method, .arguments = arguments};
    if (!InlineIntrinsics || !expand(&expansion))
        return false;
    *result = expansion.result;
    if (expansion.fallback.arrivals.count) {
        Join results = {0};
        join_add_result(builder, &results, expansion.result);
        join_enter_result(builder, &expansion.fallback, TYPE_VOID);
        join_add_result(builder, &results, build_ordinary_call(builder, method, arguments));
        *result = join_enter_result(builder, &results, method->return_type);
    }
    return true;
}
