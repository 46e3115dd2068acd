// Folding of type tests, and of loads whose values cannot change.
#include "compiler/ssa/emit.h"

#include "runtime/jdk/intrinsics.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

static bool may_fold(const Compilation *compilation, const Field *field) {
    if (field->access_flags & ACC_STATIC && class_state(field->holder) != CLASS_INITIALIZED)
        return false;
    return !compilation->for_image || compilation->may_fold(field);
}

static Node *fold_constant_field(Graph *graph, const Node *load) {
    Compilation *compilation = graph->compilation;
    const Field *field = load->field;
    Handle holder = load->inputs[0]->object;
    // Code that a failing cast keeps from running may load from an object of the wrong class.
    if (!field ||
        (!(field->access_flags & ACC_STATIC) && !class_is_subtype(object_class(*holder), field->holder)))
        return NULL;
    Value value = value_load((char *)object_at(*holder) + load->offset, load->access);
    if (field_is_call_site_target(field) && value.ref && !compilation->for_image &&
        compilation->tier == TIER_OPTIMIZED) {
        Node *target = constant_of_value(graph, TYPE_REFERENCE, value);
        compilation_assume(
            compilation,
            (Assumption){.kind = ASSUME_CALL_SITE_TARGET, .call_site = holder, .target = target->object});
        return target;
    }
    bool is_stable = field->flags & FIELD_STABLE;
    if (!((is_stable && value.j) || field_is_truly_final(field)) || !may_fold(compilation, field))
        return NULL;
    Node *constant = constant_of_value(graph, load->access, value);
    if (is_stable && constant->op == OP_OBJECT && field->descriptor->text[0] == '[')
        constant->flags |= NODE_STABLE;
    return constant;
}

static Node *fold_field(Cursor *cursor, Node *load) {
    Node *object = load->inputs[0];
    if (object->op == OP_OBJECT)
        return fold_constant_field(cursor->graph, load);
    if (object->op == OP_BOX && load->field == box_value_field(object->method->holder))
        return object->inputs[0];
    Node *value = load->flags & NODE_IMMUTABLE
                      ? known_field_value(cursor->graph, cursor->block, object, load->offset)
                      : NULL;
    return value && value->type == load->type ? value : NULL;
}

static Node *fold_element(Graph *graph, const Node *load) {
    const Node *array = load->inputs[0];
    const Node *index = load->inputs[1];
    if (array->op != OP_OBJECT || !(array->flags & NODE_STABLE) || !node_is_constant(index) ||
        array->stamp.class->element_type != load->access || index->bits < 0 ||
        index->bits >= array_length(*array->object))
        return NULL;
    size_t offset = array_data_offset(load->access) + ((size_t)index->bits << type_size_shift(load->access));
    Value value = value_load((char *)object_at(*array->object) + offset, load->access);
    if (!value.j)
        return NULL;
    Node *constant = constant_of_value(graph, load->access, value);
    if (class_is_array(array->stamp.class->component))
        constant->flags |= NODE_STABLE;
    return constant;
}

// Whether no object can be an instance of both. Interfaces and arrays of references are not worth the
// trouble.
static bool are_disjoint(const Class *first, const Class *second) {
    return !class_is_interface(first) && !class_is_interface(second) &&
           !(first->kind == CLASS_KIND_REFERENCE_ARRAY && second->kind == CLASS_KIND_REFERENCE_ARRAY) &&
           !class_is_subtype(first, second) && !class_is_subtype(second, first);
}

static Node *fold_instance_of(Cursor *cursor, Node *node) {
    Graph *graph = cursor->graph;
    Node *object = node->inputs[0];
    bool if_null = node->flags & NODE_TRUE_IF_NULL;
    if (node_is_constant(object))
        return constant_int(graph, if_null);
    Stamp stamp = cursor_stamp(cursor, object);
    bool passes =
        node->class == jdk_object_class || (stamp.class && class_is_subtype(stamp.class, node->class));
    if (passes || (stamp.class && (stamp.is_exact || are_disjoint(stamp.class, node->class)))) {
        if (passes == if_null)
            return constant_int(graph, passes);
        return emit_test(cursor, comparing(object, passes ? IF_NOT_EQUAL : IF_EQUAL, constant_null(graph)));
    }
    if (stamp.is_not_null)
        node->flags |= NODE_NOT_NULL;
    return NULL;
}

static Node *fold_is_subtype(Cursor *cursor, Node *class, Node *target) {
    if (class == target)
        return constant_int(cursor->graph, 1);
    if (!node_is_constant(target))
        return NULL;
    if (node_is_constant(class))
        return constant_int(cursor->graph,
                            class_is_subtype(class_of_constant(class), class_of_constant(target)));
    return class->op == OP_CLASS_OF ? emit_instance_of(cursor, class->inputs[0], class_of_constant(target), 0)
                                    : NULL;
}

// In code that a failing guard keeps from running, the address may be any number.
static Node *fold_metadata(Graph *graph, const Node *load) {
    if (!node_is_constant(load->inputs[0]))
        return NULL;
    void *address = (char *)region_address((uint32_t)load->inputs[0]->bits) + load->offset;
    if (load->access == TYPE_REFERENCE)
        return root_is_root(address) ? constant_of_root(graph, address) : NULL;
    if (load->inputs[0]->bits < REGION_METADATA || load->inputs[0]->bits >= REGION_COLD_METADATA)
        return NULL;
    return constant_of_value(graph, load->access, value_load(address, load->access));
}

Node *fold_class_of_mirror(Cursor *cursor, Node *mirror) {
    if (mirror->op == OP_OBJECT && mirror->stamp.class == jdk_class_class)
        return constant_class(cursor->graph, mirror_class(*mirror->object));
    if (mirror->op != OP_LOAD_METADATA)
        return NULL;
    // The reverse of emit_mirror_of_class, the only source of such a reference.
    Node *root = mirror->inputs[0];
    Node *pointer = root->op == OP_ADD ? root->inputs[0] : root;
    return pointer->inputs[0];
}

Node *fold_object(Cursor *cursor, Node *node) {
    Graph *graph = cursor->graph;
    Node *input = node->input_count ? node->inputs[0] : NULL;
    switch (node->op) {
    case OP_CLASS_OF: {
        Stamp stamp = cursor_stamp(cursor, input);
        return stamp.is_exact ? constant_class(graph, stamp.class) : NULL;
    }
    case OP_LENGTH:
        if (input->op == OP_OBJECT && class_is_array(input->stamp.class))
            return constant_int(graph, array_length(*input->object));
        return input->op == OP_NEW_ARRAY ? node_resolve(input->inputs[0]) : NULL;
    case OP_INSTANCE_OF: return fold_instance_of(cursor, node);
    case OP_IS_SUBTYPE: return fold_is_subtype(cursor, input, node->inputs[1]);
    case OP_INTERFACE_METHODS:
        if (node_is_constant(input)) {
            const uint32_t *methods = class_interface_methods(class_of_constant(input), node->class);
            return constant_int(graph, methods ? region_offset(methods) : 0);
        }
        return NULL;
    case OP_LOAD_METADATA: return fold_metadata(graph, node);
    case OP_LOAD_FIELD: return fold_field(cursor, node);
    case OP_LOAD_ELEMENT: return fold_element(graph, node);
    case OP_PROFILE_TYPE:
        if (cursor_stamp(cursor, input).is_not_null)
            node->flags |= NODE_NOT_NULL;
        return NULL;
    default: return NULL;
    }
}
