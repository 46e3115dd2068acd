// The stamp of a node, from those of its inputs.
#include "compiler/ssa/knowledge.h"

#include "runtime/classes/descriptor.h"
#include "runtime/classes/loader.h"
#include "runtime/jdk/members.h"

static int64_t minimum(int64_t first, int64_t second) {
    return first < second ? first : second;
}

static int64_t maximum(int64_t first, int64_t second) {
    return first > second ? first : second;
}

static Stamp range(int64_t low, int64_t high) {
    return (Stamp){.low = low, .high = high};
}

static const Class *element_class(const Class *class) {
    while (class_is_array(class))
        class = class->component;
    return class;
}

Stamp stamp_of_class(Class *class) {
    if (!class)
        return (Stamp){.class = NULL};
    const Class *element = element_class(class);
    return (Stamp){.class = class,
                   .is_exact = element->kind == CLASS_KIND_PRIMITIVE || element->access_flags & ACC_FINAL};
}

Stamp stamp_of_exact_class(Class *class) {
    return (Stamp){.class = class, .is_exact = true, .is_not_null = true};
}

// NULL unless the holder's loader knows the class already.
static Class *peek_class(const Class *holder, const char *descriptor) {
    if (*descriptor == '[') {
        Class *component = peek_class(holder, descriptor + 1);
        return component ? component->array_class : NULL;
    }
    if (*descriptor != 'L')
        return class_primitive(descriptor_type(descriptor));
    const Symbol *name = symbol_find(descriptor + 1, (size_t)(descriptor_skip(descriptor) - descriptor) - 2);
    return name ? loader_peek(holder->loader, name) : NULL;
}

Stamp stamp_of_descriptor(const Class *holder, const char *descriptor) {
    if (*descriptor != 'L' && *descriptor != '[')
        return stamp_of_type(descriptor_type(descriptor));
    // The verifier lets any object pass for an interface.
    Class *class = peek_class(holder, descriptor);
    return stamp_of_class(class && !class_is_interface(element_class(class)) ? class : NULL);
}

// Stamps that contradict each other can only meet in code that never runs, where either will do.
Stamp stamp_intersect(BasicType type, Stamp first, Stamp second) {
    if (type != TYPE_REFERENCE) {
        Stamp both = range(maximum(first.low, second.low), minimum(first.high, second.high));
        return both.low <= both.high ? both : first;
    }
    bool second_is_better = second.class && !first.is_exact &&
                            (!first.class || second.is_exact || class_is_subtype(second.class, first.class) ||
                             (class_is_interface(first.class) && !class_is_interface(second.class) &&
                              second.class != jdk_object_class));
    Stamp stamp = second_is_better ? second : first;
    stamp.is_not_null = first.is_not_null || second.is_not_null;
    return stamp;
}

static Stamp stamp_union(BasicType type, Stamp first, Stamp second) {
    if (type != TYPE_REFERENCE)
        return range(minimum(first.low, second.low), maximum(first.high, second.high));
    Class *common = second.class ? first.class : NULL;
    if (common && class_is_subtype(common, second.class))
        common = second.class;
    while (common && !class_is_subtype(second.class, common))
        common = common->super;
    return (Stamp){.class = common,
                   .is_exact = first.is_exact && second.is_exact && first.class == second.class,
                   .is_not_null = first.is_not_null && second.is_not_null};
}

// The union over the inputs from `first` on. A phi's inputs count as they are at the end of each predecessor.
static Stamp stamp_of_choice(const Graph *graph, const Block *block, const Node *node, unsigned first) {
    Stamp stamp = stamp_of_type(node->type);
    bool is_empty = true;
    bool may_be_null = false;
    for (unsigned i = first; i < node->input_count; i++) {
        const Node *input = node_resolve(node->inputs[i]);
        if (node->type == TYPE_REFERENCE && node_is_constant(input)) {
            may_be_null = true;
        } else if (input != node) {
            Stamp next = stamp_at(graph, node->op == OP_PHI ? block->predecessors.items[i] : block, input);
            stamp = is_empty ? next : stamp_union(node->type, stamp, next);
            is_empty = false;
        }
    }
    if (may_be_null)
        stamp.is_not_null = false;
    return stamp;
}

// The whole type if the exact bounds do not fit.
static Stamp range_unless_overflow(BasicType type, __int128 low, __int128 high) {
    Stamp all = stamp_of_type(type);
    return low >= all.low && high <= all.high ? range((int64_t)low, (int64_t)high) : all;
}

static Stamp range_of_product(BasicType type, Stamp left, Stamp right) {
    __int128 corners[] = {(__int128)left.low * right.low, (__int128)left.low * right.high,
                          (__int128)left.high * right.low, (__int128)left.high * right.high};
    __int128 low = corners[0];
    __int128 high = corners[0];
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        low = corners[i] < low ? corners[i] : low;
        high = corners[i] > high ? corners[i] : high;
    }
    return range_unless_overflow(type, low, high);
}

static Stamp range_of_shift(const Node *node, Stamp value, Stamp count) {
    unsigned width = node->type == TYPE_LONG ? 64 : 32;
    if (count.low != count.high)
        return node->op != OP_SHIFT_LEFT && value.low >= 0 ? range(0, value.high) : stamp_of_type(node->type);
    unsigned shift = (unsigned)count.low & (width - 1);
    if (node->op == OP_SHIFT_LEFT) {
        __int128 factor = (__int128)1 << shift;
        return range_unless_overflow(node->type, value.low * factor, value.high * factor);
    }
    if (node->op == OP_SHIFT_RIGHT || value.low >= 0 || !shift)
        return range(value.low >> shift, value.high >> shift);
    return range(0, (int64_t)(UINT64_MAX >> (64 - width + shift)));
}

static Stamp range_of_binary(const Node *node, Stamp left, Stamp right) {
    Stamp all = stamp_of_type(node->type);
    switch (node->op) {
    case OP_ADD:
        return range_unless_overflow(node->type, (__int128)left.low + right.low,
                                     (__int128)left.high + right.high);
    case OP_SUBTRACT:
        return range_unless_overflow(node->type, (__int128)left.low - right.high,
                                     (__int128)left.high - right.low);
    case OP_MULTIPLY: return range_of_product(node->type, left, right);
    case OP_DIVIDE:
        if (right.low > 0 && right.low == right.high)
            return range(left.low / right.low, left.high / right.low);
        return right.low >= 0 ? range(minimum(left.low, 0), maximum(left.high, 0)) : all;
    case OP_REMAINDER: {
        int64_t bound = right.low >= 0 ? maximum(right.high - 1, 0) : all.high;
        return range(left.low >= 0 ? 0 : -bound, minimum(bound, maximum(left.high, 0)));
    }
    case OP_AND:
        if (left.low < 0 && right.low < 0)
            return all;
        return range(0,
                     minimum(left.low >= 0 ? left.high : all.high, right.low >= 0 ? right.high : all.high));
    case OP_OR:
    case OP_XOR:
        if (left.low < 0 || right.low < 0)
            return all;
        return range(0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(left.high | right.high | 1))));
    default: return range_of_shift(node, left, right);
    }
}

static Stamp infer_range(const Graph *graph, const Block *block, const Node *node) {
    Node *const *inputs = node->inputs;
    switch (node->op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_UNSIGNED_SHIFT_RIGHT:
        return range_of_binary(node, stamp_at(graph, block, inputs[0]), stamp_at(graph, block, inputs[1]));
    case OP_CONVERT: {
        if (!type_is_integer(inputs[0]->type))
            return node->stamp;
        Stamp input = stamp_at(graph, block, inputs[0]);
        return range_unless_overflow(node->type, input.low, input.high);
    }
    case OP_ZERO_EXTEND: return range(0, UINT32_MAX);
    case OP_BIT_COUNT:
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS: return range(0, inputs[0]->type == TYPE_LONG ? 64 : 32);
    case OP_COMPARE: return range(-1, 1);
    case OP_TEST:
    case OP_INSTANCE_OF:
    case OP_IS_SUBTYPE:
    case OP_COMPARE_AND_SET: return range(0, 1);
    case OP_LENGTH: return range(0, ARRAY_MAXIMUM_LENGTH);
    case OP_NARROW:
    case OP_LOAD_FIELD:
    case OP_LOAD_ELEMENT:
    case OP_LOAD_METADATA: return stamp_of_type(node->access);
    default: return node->stamp;
    }
}

// The minimum or maximum of two values is bounded by each.
static Stamp range_of_extreme(const Graph *graph, const Block *block, const Node *select) {
    Comparison comparison = comparison_of(select);
    if (select->inputs[2] == comparison.right)
        comparison = comparison_swap(comparison);
    if (select->inputs[2] != comparison.left || select->inputs[3] != comparison.right)
        return select->stamp;
    Stamp left = stamp_at(graph, block, comparison.left);
    Stamp right = stamp_at(graph, block, comparison.right);
    if (comparison.relation == IF_LESS || comparison.relation == IF_LESS_EQUAL)
        return range(minimum(left.low, right.low), minimum(left.high, right.high));
    if (comparison.relation == IF_GREATER || comparison.relation == IF_GREATER_EQUAL)
        return range(maximum(left.low, right.low), maximum(left.high, right.high));
    return select->stamp;
}

void node_infer_stamp(Graph *graph, Block *block, Node *node) {
    Stamp stamp;
    if (node->type != TYPE_REFERENCE && !type_is_integer(node->type))
        return;
    if (node->op == OP_PHI || node->op == OP_SELECT) {
        stamp = stamp_of_choice(graph, block, node, node->op == OP_SELECT ? 2 : 0);
        if (node->op == OP_SELECT && node->type != TYPE_REFERENCE)
            stamp = stamp_intersect(node->type, stamp, range_of_extreme(graph, block, node));
    } else if (node->type != TYPE_REFERENCE) {
        stamp = infer_range(graph, block, node);
        if (node->op == OP_ADD && !stamp_within(stamp_of_type(node->type), stamp))
            node->flags |= NODE_NO_OVERFLOW;
    } else if (node->op == OP_LOAD_ELEMENT) {
        Class *array = stamp_at(graph, block, node->inputs[0]).class;
        stamp = stamp_of_class(array && array->kind == CLASS_KIND_REFERENCE_ARRAY ? array->component : NULL);
    } else {
        return;
    }
    node->stamp = stamp_intersect(node->type, stamp, node->stamp);
}

void node_reset_stamp(Graph *graph, Node *node) {
    node->flags &= ~NODE_LOCAL_FLAGS;
    // These have their stamps from declarations.
    if (node->op == OP_LOAD_FIELD || node->op == OP_LOAD_METADATA)
        return;
    node->stamp = stamp_of_type(node->type);
    node_infer_stamp(graph, node->block, node);
}
