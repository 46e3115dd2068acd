// Finding the objects that do not escape.
#include "compiler/passes/escape.h"

#include "runtime/jdk/intrinsics.h"

// The last two bound the work for one graph.
enum { LONGEST_ARRAY = 32, MOST_FIELDS = 1000, MOST_SEARCHES = 30 };

typedef struct Analysis {
    Graph *graph;
    LocalObjects objects;
    unsigned searches;
} Analysis;

static Family *family_of(const Analysis *analysis, const Node *node) {
    LocalObject *object = local_object_of(&analysis->objects, node);
    while (object && object->family->merged_into)
        object->family = object->family->merged_into;
    return object ? object->family : NULL;
}

static bool can_be_removed(const Node *node) {
    if (node->op == OP_NEW)
        return node->class->kind == CLASS_KIND_INSTANCE && !(node->class->flags & CLASS_HAS_FINALIZER);
    if (node->op == OP_NEW_ARRAY)
        return node_is_constant(node->inputs[0]) && (uint64_t)node->inputs[0]->bits <= LONGEST_ARRAY;
    return node->op == OP_BOX;
}

static void add_object(Analysis *analysis, Node *node) {
    Compilation *compilation = analysis->graph->compilation;
    LocalObjects *objects = &analysis->objects;
    if (!objects->by_node) {
        objects->node_count = analysis->graph->node_count;
        objects->by_node = COMPILATION_NEW(compilation, LocalObject *, objects->node_count);
    }
    Family *family = COMPILATION_NEW(compilation, Family, 1);
    family->has_phi = node->op == OP_PHI;
    family->is_box = node->op == OP_BOX;
    family->class = family->has_phi ? NULL : node->stamp.class;
    family->length = node->op == OP_NEW_ARRAY ? (int32_t)node->inputs[0]->bits : 0;
    if (family->is_box) {
        const Field *value = box_value_field(family->class);
        LIST_PUSH(compilation, family->fields, (struct VirtualField){value->offset, value->type});
    }
    LocalObject *object = objects->by_node[node->id] = COMPILATION_NEW(compilation, LocalObject, 1);
    *object = (LocalObject){.node = node, .family = family};
    LIST_PUSH(compilation, objects->all, object);
}

Node *unbox_constant(Graph *graph, const Node *constant) {
    const Field *field = constant->op == OP_OBJECT ? box_value_field(constant->stamp.class) : NULL;
    if (!field || !type_is_integer(field->type))
        return NULL;
    Value value = value_load((char *)object_at(*constant->object) + field->offset, field->type);
    Node *number = constant_of_value(graph, field->type, value);
    return box_cache_find(box_cache(field->holder), number->bits) == *constant->object ? number : NULL;
}

static void join_inputs(const Analysis *analysis, const Node *phi) {
    for (unsigned i = 0; i < phi->input_count; i++) {
        Family *family = family_of(analysis, phi);
        Family *other = family_of(analysis, phi->inputs[i]);
        if (!other || other == family)
            continue;
        Family *kept = family->class ? family : other;
        kept->escapes = family->escapes || other->escapes ||
                        (other->class && (class_is_array(other->class) || other->class != kept->class ||
                                          other->is_box != kept->is_box));
        kept->has_phi = true;
        (kept == family ? other : family)->merged_into = kept;
    }
}

static uint32_t accessed_offset(const Node *access) {
    if (access->op == OP_LOAD_FIELD || access->op == OP_STORE_FIELD)
        return (uint32_t)access->offset;
    return array_data_offset(access->access) +
           ((uint32_t)access->inputs[1]->bits << type_size_shift(access->access));
}

uint32_t family_field_index(const Family *family, const Node *access) {
    uint32_t index = 0;
    while (index < family->fields.count && family->fields.items[index].offset != accessed_offset(access))
        index++;
    return index;
}

static bool is_harmless_use(const Family *family, const Node *user, unsigned input) {
    const Class *class = family->class;
    // A box may be a shared one, so only its value is certain.
    if (!class || (family->is_box && user->op != OP_LOAD_FIELD && user->op != OP_PHI))
        return false;
    switch (user->op) {
    case OP_LOAD_FIELD:
    case OP_STORE_FIELD: return input == 0 && user->field && class_is_subtype(class, user->field->holder);
    case OP_LOAD_ELEMENT:
    case OP_STORE_ELEMENT:
        return input == 0 && class_is_array(class) && class->element_type == user->access &&
               node_is_constant(user->inputs[1]) &&
               (uint64_t)user->inputs[1]->bits < (uint64_t)family->length;
    case OP_LOCK:
    case OP_UNLOCK: return !family->has_phi;
    case OP_PHI:
    case OP_GUARD:
    case OP_BRANCH:
    case OP_TEST: return true;
    default: return false;
    }
}

static void note_uses(const Analysis *analysis, const Node *user) {
    for (unsigned i = 0; i < user->input_count; i++) {
        const Node *input = user->inputs[i];
        Family *family = family_of(analysis, input);
        Family *merging = user->op == OP_PHI ? family_of(analysis, user) : NULL;
        if (merging && !family)
            merging->escapes |= !merging->is_box || input->stamp.class != merging->class ||
                                !unbox_constant(analysis->graph, input);
        if (!family || family->escapes)
            continue;
        family->escapes = !is_harmless_use(family, user, i);
        family->is_locked |= user->op == OP_LOCK || user->op == OP_UNLOCK;
        if (!family->escapes && (user->op == OP_STORE_FIELD || user->op == OP_STORE_ELEMENT) &&
            family_field_index(family, user) == family->fields.count)
            LIST_PUSH(analysis->graph->compilation, family->fields,
                      (struct VirtualField){accessed_offset(user), user->access});
    }
}

// Whether the object is locked equally often on all paths to each place, and never unlocked when it is free.
static bool has_balanced_locks(Graph *graph, const Node *allocation) {
    uint32_t *on_entry = COMPILATION_NEW(graph->compilation, uint32_t, graph->blocks.count); // plus one
    on_entry[allocation->block->index] = 1;
    FOR_EACH_BLOCK(block, graph) {
        uint32_t count = on_entry[block->index];
        if (!count)
            continue;
        FOR_EACH_NODE(node, block)
            if ((node->op == OP_LOCK || node->op == OP_UNLOCK) && node->inputs[0] == allocation &&
                !(count += node->op == OP_LOCK ? 1 : -1U))
                return false;
        for (uint32_t i = 0; i < block->successors.count; i++) {
            const Block *successor = block->successors.items[i];
            if (successor == allocation->block || !block_dominates(allocation->block, successor))
                continue;
            if (on_entry[successor->index] && on_entry[successor->index] != count)
                return false;
            on_entry[successor->index] = count;
        }
    }
    return true;
}

static void clear_if_used(Node **use, void *context) {
    const Node **value = context;
    if (*use == *value)
        *value = NULL;
}

// How many of the target's phis get the value from `from`.
static unsigned count_takers(const Block *from, const Block *target, const Node *value) {
    unsigned count = 0;
    for (const Node *phi = target->first; phi->op == OP_PHI; phi = phi->next)
        count += phi->inputs[block_predecessor_index(target, from)] == value;
    return count;
}

// Whether anything uses the value after the phis of `start`, before it is defined again.
static bool is_used_from(Graph *graph, Block *start, const Node *value) {
    uint32_t mark = graph_new_mark(graph);
    LIST(Block *) pending = {0};
    LIST_PUSH(graph->compilation, pending, start);
    while (pending.count) {
        Block *block = pending.items[--pending.count];
        if (block->mark == mark || block == value->block)
            continue;
        block->mark = mark;
        state_visit_uses(block->entry_state, mark, clear_if_used, (void *)&value);
        FOR_EACH_NODE(node, block)
            if (node->op != OP_PHI)
                node_visit_uses(node, mark, clear_if_used, (void *)&value);
        for (uint32_t i = 0; value && i < block->successors.count; i++) {
            if (count_takers(block, block->successors.items[i], value))
                return true;
            LIST_PUSH(graph->compilation, pending, block->successors.items[i]);
        }
        if (!value)
            return true;
    }
    return false;
}

static bool takes_inputs_over(Analysis *analysis, const Node *phi) {
    Block *block = phi->block;
    for (unsigned i = 0; i < phi->input_count; i++) {
        const Node *input = phi->inputs[i];
        if (count_takers(block->predecessors.items[i], block, input) > 1)
            return false;
        if (input->block != block && block_dominates(input->block, block) &&
            (analysis->searches++ >= MOST_SEARCHES || is_used_from(analysis->graph, block, input)))
            return false;
    }
    return true;
}

static void drop_escaping(Analysis *analysis) {
    LocalObjects *objects = &analysis->objects;
    uint32_t field_count = 0;
    for (uint32_t i = 0; i < objects->all.count; i++) {
        const Node *node = objects->all.items[i]->node;
        Family *family = family_of(analysis, node);
        if (family->escapes)
            continue;
        field_count += 1 + family->fields.count;
        family->escapes = !family->class || field_count > MOST_FIELDS ||
                          (family->is_locked && !has_balanced_locks(analysis->graph, node)) ||
                          (node->op == OP_PHI && !family->is_box && !takes_inputs_over(analysis, node));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < objects->all.count; i++) {
        LocalObject *object = objects->all.items[i];
        if (object->family->escapes)
            objects->by_node[object->node->id] = NULL;
        else
            objects->all.items[kept++] = object;
    }
    objects->all.count = kept;
}

LocalObjects escape_analyze(Graph *graph) {
    Analysis analysis = {.graph = graph};
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            if (can_be_removed(node))
                add_object(&analysis, node);
    uint32_t allocation_count = analysis.objects.all.count;
    if (!allocation_count)
        return analysis.objects;
    FOR_EACH_BLOCK(block, graph)
        for (Node *phi = block->first; phi->op == OP_PHI; phi = phi->next)
            if (phi->type == TYPE_REFERENCE)
                add_object(&analysis, phi);
    for (uint32_t i = allocation_count; i < analysis.objects.all.count; i++)
        join_inputs(&analysis, analysis.objects.all.items[i]->node);
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            note_uses(&analysis, node);
    drop_escaping(&analysis);
    return analysis.objects;
}
