// Constants, value numbering, and shorthands for making nodes.
#include "compiler/ssa/emit.h"

#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

#include <string.h>

static uint32_t mix(uint64_t value) {
    return (uint32_t)(value * 0x9E3779B97F4A7C15 >> 32);
}

static uint32_t node_hash(const Node *node) {
    uint64_t hash = (uint64_t)node->bits + (uint64_t)node->offset * 31 + node->op;
    for (unsigned i = 0; i < node->input_count; i++)
        hash = hash * 8191 + node->inputs[i]->id;
    return mix(hash);
}

static void table_link(NodeTable *table, Node *node) {
    Node **bucket = &table->buckets[node_hash(node) & table->mask];
    node->next_numbered = *bucket;
    *bucket = node;
}

static void table_add(Graph *graph, NodeTable *table, Node *node) {
    if (table->count++ >= table->mask) {
        NodeTable old = *table;
        table->mask = old.mask ? old.mask * 4 + 3 : 31;
        table->buckets = COMPILATION_NEW(graph->compilation, Node *, table->mask + 1);
        for (uint32_t i = 0; old.buckets && i <= old.mask; i++)
            for (Node *entry = old.buckets[i], *next; entry; entry = next) {
                next = entry->next_numbered;
                table_link(table, entry);
            }
    }
    table_link(table, node);
}

static Node *table_first(const NodeTable *table, uint32_t hash) {
    return table->buckets ? table->buckets[hash & table->mask] : NULL;
}

Node *constant_new(Graph *graph, BasicType type, int64_t bits) {
    if (!type_is_wide(type))
        bits = type == TYPE_INT ? (int32_t)bits : (int64_t)(uint32_t)bits;
    for (Node *node = table_first(&graph->constants, mix((uint64_t)bits + OP_CONSTANT)); node;
         node = node->next_numbered)
        if (node->bits == bits && node->type == type)
            return node;
    Node *node = node_new(graph, OP_CONSTANT, type, 0, NULL);
    node->bits = bits;
    if (type_is_integer(type))
        node->stamp = (Stamp){.low = bits, .high = bits};
    table_add(graph, &graph->constants, node);
    return node;
}

// Objects move, so they cannot be hashed. `root` is NULL if the object has none.
static Node *constant_object(Graph *graph, Ref object, Root root) {
    if (!object)
        return constant_null(graph);
    for (uint32_t i = graph->objects.count; i-- > 0;)
        if (*graph->objects.items[i]->object == object)
            return graph->objects.items[i];
    Node *node = node_new(graph, OP_OBJECT, TYPE_REFERENCE, 0, NULL);
    node->object = root ? root : handle_new(graph->compilation->thread, object);
    node->stamp = stamp_of_exact_class(object_class(object));
    LIST_PUSH(graph->compilation, graph->objects, node);
    return node;
}

Node *constant_of_value(Graph *graph, BasicType type, Value value) {
    return type == TYPE_REFERENCE ? constant_object(graph, value.ref, NULL)
                                  : constant_new(graph, type_widen(type), value.j);
}

Node *constant_of_root(Graph *graph, Root root) {
    return constant_object(graph, *root, root);
}

Node *constant_class(Graph *graph, Class *class) {
    compilation_use_class(graph->compilation, class);
    return constant_int(graph, region_offset(class));
}

void numbering_reset(Graph *graph) {
    NodeTable *table = &graph->numbered;
    if (table->buckets)
        memset((void *)table->buckets, 0, (table->mask + 1) * sizeof(Node *));
    table->count = 0;
    knowledge_forget(graph);
}

static bool can_be_numbered(const Node *node) {
    return node_has(node, OP_IS_PURE) || (node->op == OP_LOAD_FIELD && node->flags & NODE_IMMUTABLE) ||
           (node->op == OP_CALL_LEAF && routine_effect(node->routine) == EFFECT_PURE);
}

void numbering_rebuild(Graph *graph) {
    numbering_reset(graph);
    FOR_EACH_BLOCK(block, graph) {
        learn_from_edge(graph, block);
        FOR_EACH_NODE(node, block) {
            learn_from_node(graph, node);
            if (can_be_numbered(node))
                table_add(graph, &graph->numbered, node);
        }
    }
}

static bool are_same_operation(const Node *first, const Node *second) {
    if (first->op != second->op || first->type != second->type || first->access != second->access ||
        first->condition != second->condition || (first->flags ^ second->flags) & ~NODE_LOCAL_FLAGS ||
        first->offset != second->offset || first->bits != second->bits ||
        first->input_count != second->input_count)
        return false;
    for (unsigned i = 0; i < first->input_count; i++)
        if (first->inputs[i] != second->inputs[i])
            return false;
    return true;
}

static Node *fold(Cursor *cursor, Node *node) {
    switch (node->op) {
    case OP_ADD ... OP_COMPARE: return fold_arithmetic(cursor, node);
    case OP_TEST:
    case OP_SELECT: return fold_condition(cursor, node);
    default: return fold_object(cursor, node);
    }
}

Node *node_improve(Cursor *cursor, Node *node) {
    Graph *graph = cursor->graph;
    Node *better = fold(cursor, node);
    if (better)
        return better;
    node_infer_stamp(graph, cursor->block, node);
    if (!can_be_numbered(node))
        return node;
    if (type_is_integer(node->type) && node->stamp.low == node->stamp.high)
        return constant_new(graph, node->type, node->stamp.low);
    for (Node *other = table_first(&graph->numbered, node_hash(node)); other; other = other->next_numbered)
        if (are_same_operation(node, other) && block_dominates(other->block, cursor->block))
            return other;
    table_add(graph, &graph->numbered, node);
    return node;
}

Node *emit(Cursor *cursor, Node *node) {
    Node *result = node_improve(cursor, node);
    if (result == node)
        node_insert(node, cursor->block, cursor->before);
    return result;
}

Node *emit_unary(Cursor *cursor, Opcode op, BasicType type, Node *input) {
    return emit(cursor, NODE(cursor->graph, op, type, input));
}

Node *emit_binary(Cursor *cursor, Opcode op, Node *left, Node *right) {
    return emit(cursor, NODE(cursor->graph, op, left->type, left, right));
}

Node *emit_immediate(Cursor *cursor, Opcode op, Node *left, int64_t right) {
    bool is_shift = op >= OP_SHIFT_LEFT && op <= OP_ROTATE_RIGHT;
    return emit_binary(cursor, op, left,
                       constant_new(cursor->graph, is_shift ? TYPE_INT : left->type, right));
}

Node *emit_narrow(Cursor *cursor, BasicType type, Node *value) {
    if (type == TYPE_BOOLEAN)
        return emit_immediate(cursor, OP_AND, value, 1);
    if (type == type_widen(type))
        return value;
    Node *node = NODE(cursor->graph, OP_NARROW, TYPE_INT, value);
    node->access = type;
    return emit(cursor, node);
}

static Node *conditional_node(Graph *graph, Opcode op, BasicType type, Comparison comparison) {
    Node *node = node_new(graph, op, type, (unsigned)opcode_infos[op].input_count, NULL);
    node_set_comparison(node, comparison);
    return node;
}

Node *emit_test(Cursor *cursor, Comparison comparison) {
    return emit(cursor, conditional_node(cursor->graph, OP_TEST, TYPE_INT, comparison));
}

Node *emit_select(Cursor *cursor, Comparison comparison, Node *if_true, Node *if_false) {
    Node *node = conditional_node(cursor->graph, OP_SELECT, if_true->type, comparison);
    node->inputs[2] = if_true;
    node->inputs[3] = if_false;
    return emit(cursor, node);
}

Node *emit_instance_of(Cursor *cursor, Node *object, Class *class, unsigned flags) {
    compilation_use_class(cursor->graph->compilation, class);
    Node *node = NODE(cursor->graph, OP_INSTANCE_OF, TYPE_INT, object);
    node->class = class;
    node->flags = (uint16_t)flags;
    return emit(cursor, node);
}

static Node *load_node(Graph *graph, Opcode op, Node *base, size_t offset, BasicType access) {
    Node *node = NODE(graph, op, type_widen(access), base);
    node->offset = (int32_t)offset;
    node->access = access;
    return node;
}

Node *emit_load(Cursor *cursor, Node *object, uint32_t offset, BasicType access, unsigned flags) {
    Node *node = load_node(cursor->graph, OP_LOAD_FIELD, object, offset, access);
    node->flags = (uint16_t)flags;
    return emit(cursor, node);
}

Node *emit_load_metadata(Cursor *cursor, Node *base, size_t offset, BasicType access) {
    return emit(cursor, load_node(cursor->graph, OP_LOAD_METADATA, base, offset, access));
}

Node *emit_load_pointer(Cursor *cursor, Node *base, size_t offset) {
    Node *low_half = emit_load_metadata(cursor, base, offset, TYPE_INT);
    return emit_immediate(cursor, OP_SUBTRACT, low_half, (int64_t)region_base);
}

Node *emit_mirror_of_class(Cursor *cursor, Node *class) {
    Node *root = emit_load_pointer(cursor, class, offsetof(Class, mirror));
    Node *node = load_node(cursor->graph, OP_LOAD_METADATA, root, 0, TYPE_REFERENCE);
    node->stamp = stamp_of_exact_class(jdk_class_class);
    return emit(cursor, node);
}

Node *emit_class_of_mirror(Cursor *cursor, Node *mirror) {
    Node *class = fold_class_of_mirror(cursor, mirror);
    return class ? class : emit_load(cursor, mirror, mirror_class_field, TYPE_INT, NODE_IMMUTABLE);
}

void emit_guard(Cursor *cursor, Comparison comparison, FrameState *state, unsigned reason) {
    Node *guard = conditional_node(cursor->graph, OP_GUARD, TYPE_VOID, comparison);
    guard->state = state;
    guard->reason = (uint8_t)reason;
    node_insert(guard, cursor->block, cursor->before);
    learn_from_node(cursor->graph, guard);
}

Block *block_new_successor(Graph *graph, Block *from, float weight) {
    Block *block = block_new(graph);
    block->weight = weight;
    block->frequency = from->frequency * (weight > 0 ? weight : 0.5F);
    block_add_edge(graph, from, block);
    block_set_dominator(block, from);
    learn_from_edge(graph, block);
    return block;
}

void emit_branch(Cursor *cursor, Comparison comparison, float probability, Block *successors[2]) {
    node_insert(conditional_node(cursor->graph, OP_BRANCH, TYPE_VOID, comparison), cursor->block, NULL);
    for (int i = 0; i < 2; i++) {
        float weight = (i ? 1 - probability : probability) + WEIGHT_RARE;
        successors[i] = block_new_successor(cursor->graph, cursor->block, probability < 0 ? 0 : weight);
    }
}
