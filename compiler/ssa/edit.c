// Nodes, frame states and edges.
#include "compiler/ssa/edit.h"

#include "compiler/ssa/knowledge.h"

#include <string.h>

const OpcodeInfo opcode_infos[OPCODE_COUNT] = {
#define X(name, inputs, properties) {#name, inputs, properties},
    OPCODES(X)
#undef X
};

Graph *graph_create(Compilation *compilation) {
    Graph *graph = COMPILATION_NEW(compilation, Graph, 1);
    graph->compilation = compilation;
    graph->entry = block_new(graph);
    graph->entry->far_dominator = graph->entry;
    graph->entry->frequency = 1;
    return graph;
}

Node *node_new(Graph *graph, Opcode op, BasicType type, unsigned input_count, Node *const *inputs) {
    Node *node = compilation_allocate(graph->compilation, sizeof(Node) + input_count * sizeof(Node *));
    node->op = op;
    node->type = type;
    node->id = graph->node_count++;
    node->input_count = (uint16_t)input_count;
    node->inputs = (Node **)(node + 1);
    node->stamp = stamp_of_type(type);
    for (unsigned i = 0; inputs && i < input_count; i++)
        node->inputs[i] = inputs[i];
    return node;
}

Node *node_copy(Graph *graph, const Node *node) {
    Node *copy = node_new(graph, node->op, node->type, node->input_count, node->inputs);
    copy->access = node->access;
    copy->condition = node->condition;
    copy->flags = node->flags;
    copy->reason = node->reason;
    copy->offset = node->offset;
    copy->bits = node->bits;
    copy->state = node->state;
    copy->stamp = node->stamp;
    return copy;
}

void node_insert(Node *node, Block *block, Node *before) {
    node->block = block;
    node->next = before;
    node->previous = before ? before->previous : block->last;
    *(node->previous ? &node->previous->next : &block->first) = node;
    *(before ? &before->previous : &block->last) = node;
}

void node_unlink(Node *node) {
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
}

void node_replace(Node *node, Node *replacement) {
    if (node->next && node->next->op == OP_TRY)
        block_keep_successor(node->block, node->block->successors.items[0]);
    node_unlink(node);
    node->replacement = replacement;
}

Node *phi_new(Graph *graph, Block *block, BasicType type, unsigned input_count) {
    Node *phi = node_new(graph, OP_PHI, type, input_count, NULL);
    node_insert(phi, block, block->first);
    return phi;
}

Node *phi_only_input(Node *phi) {
    Node *only = NULL;
    for (unsigned i = 0; i < phi->input_count; i++) {
        Node *input = node_resolve(phi->inputs[i]);
        if (input != phi && only && input != only)
            return NULL;
        if (input != phi)
            only = input;
    }
    return only;
}

FrameState *state_new(Graph *graph, Method *method, unsigned stack_size) {
    size_t size = sizeof(FrameState) + (method->max_locals + stack_size + 1) * sizeof(Node *);
    FrameState *state = compilation_allocate(graph->compilation, size);
    state->method = method;
    state->local_count = method->max_locals;
    state->stack_size = (uint16_t)stack_size;
    return state;
}

FrameState *state_copy(Graph *graph, const FrameState *state) {
    FrameState *copy = state_new(graph, state->method, state->stack_size);
    memcpy(copy, state, sizeof(FrameState) + state_value_count(state) * sizeof(Node *));
    copy->mark = 0;
    return copy;
}

typedef struct Mapping {
    Graph *graph;
    uint32_t mark;
    ValueMap map;
    void *context;
} Mapping;

// A virtual object keeps its identity within one state: `next_numbered` remembers what it has become.
static Node *map_value(const Mapping *mapping, Node *value) {
    value = node_resolve(value);
    if (value->op != OP_VIRTUAL_OBJECT)
        return mapping->map(value, mapping->context);
    if (value->mark == mapping->mark)
        return value->next_numbered;
    Node *mapped = value;
    for (unsigned i = 0; i < value->input_count; i++) {
        Node *input = map_value(mapping, value->inputs[i]);
        if (input != value->inputs[i] && mapped == value)
            mapped = node_copy(mapping->graph, value);
        mapped->inputs[i] = input;
    }
    value->mark = mapping->mark;
    return value->next_numbered = mapped;
}

static FrameState *map_state(const Mapping *mapping, FrameState *state) {
    if (!state)
        return NULL;
    FrameState *caller = map_state(mapping, state->caller);
    FrameState *mapped = caller == state->caller ? state : state_copy(mapping->graph, state);
    mapped->caller = caller;
    for (uint32_t i = 0, count = state_value_count(state); i < count; i++) {
        Node *value = state->values[i] ? map_value(mapping, state->values[i]) : NULL;
        if (value != state->values[i] && mapped == state)
            mapped = state_copy(mapping->graph, state);
        mapped->values[i] = value;
    }
    return mapped;
}

FrameState *state_map(Graph *graph, FrameState *state, ValueMap map, void *context) {
    return map_state(&(Mapping){graph, graph_new_mark(graph), map, context}, state);
}

Block *block_new(Graph *graph) {
    Block *block = COMPILATION_NEW(graph->compilation, Block, 1);
    block->id = graph->block_count++;
    return block;
}

void block_add_edge(Graph *graph, Block *from, Block *to) {
    LIST_PUSH(graph->compilation, from->successors, to);
    LIST_PUSH(graph->compilation, to->predecessors, from);
}

void block_jump(Graph *graph, Block *from, Block *to) {
    node_insert(node_new(graph, OP_JUMP, TYPE_VOID, 0, NULL), from, NULL);
    block_add_edge(graph, from, to);
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void block_remove_predecessor(Block *block, uint32_t index) {
    size_t following = --block->predecessors.count - index;
    memmove(block->predecessors.items + index, block->predecessors.items + index + 1,
            following * sizeof(Block *));
    for (Node *phi = block->first; phi && phi->op == OP_PHI; phi = phi->next) {
        memmove(phi->inputs + index, phi->inputs + index + 1, following * sizeof(Node *));
        phi->input_count--;
    }
}

static void remove_edges_except(Block *block, Block *kept) {
    for (uint32_t i = 0; i < block->successors.count; i++) {
        Block *successor = block->successors.items[i];
        if (successor != kept)
            block_remove_predecessor(successor, block_predecessor_index(successor, block));
    }
    block->successors.count = kept != NULL;
    if (kept)
        block->successors.items[0] = kept;
}

void block_keep_successor(Block *block, Block *successor) {
    remove_edges_except(block, successor);
    block->last->op = OP_JUMP;
    block->last->input_count = 0;
}

void block_truncate(Node *node) {
    remove_edges_except(node->block, NULL);
    node->next = NULL;
    node->block->last = node;
}

void block_take_tail(Block *to, Node *first) {
    Block *from = first->block;
    for (Node *node = first, *next; node; node = next) {
        next = node->next;
        node_unlink(node);
        node_insert(node, to, NULL);
    }
    to->successors = from->successors;
    from->successors = (__typeof__(from->successors)){0};
    for (uint32_t i = 0; i < to->successors.count; i++) {
        Block *successor = to->successors.items[i];
        successor->predecessors.items[block_predecessor_index(successor, from)] = to;
    }
}

void block_set_dominator(Block *block, Block *dominator) {
    // The jumps form a skew-binary list: two equal ones in a row become one.
    Block *far = dominator->far_dominator;
    bool are_equal = dominator->dominator_depth - far->dominator_depth ==
                     far->dominator_depth - far->far_dominator->dominator_depth;
    block->dominator = dominator;
    block->far_dominator = are_equal ? far->far_dominator : dominator;
    block->dominator_depth = dominator->dominator_depth + 1;
}

Block *block_common_dominator(Block *first, Block *second) {
    while (!block_dominates(first, second))
        first = block_dominates(first->far_dominator, second) ? first->dominator : first->far_dominator;
    return first;
}

static void visit_use(Node **use, uint32_t mark, UseVisitor visit, void *context) {
    visit(use, context);
    Node *node = *use;
    if (node->op == OP_VIRTUAL_OBJECT && node->mark != mark) {
        node->mark = mark;
        node_visit_uses(node, mark, visit, context);
    }
}

void state_visit_uses(FrameState *state, uint32_t mark, UseVisitor visit, void *context) {
    for (; state && state->mark != mark; state = state->caller) {
        state->mark = mark;
        for (uint32_t i = 0, count = state_value_count(state); i < count; i++)
            if (state->values[i])
                visit_use(&state->values[i], mark, visit, context);
    }
}

void node_visit_uses(Node *node, uint32_t mark, UseVisitor visit, void *context) {
    for (unsigned i = 0; i < node->input_count; i++)
        visit_use(&node->inputs[i], mark, visit, context);
    state_visit_uses(node->state, mark, visit, context);
}

static void count_use(Node **use, UNUSED void *context) {
    *use = node_resolve(*use);
    (*use)->use_count++;
}

void graph_update(Graph *graph) {
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            node->use_count = 0;
    uint32_t mark = graph_new_mark(graph);
    FOR_EACH_BLOCK(block, graph) {
        state_visit_uses(block->entry_state, mark, count_use, NULL);
        FOR_EACH_NODE(node, block)
            node_visit_uses(node, mark, count_use, NULL);
    }
}
