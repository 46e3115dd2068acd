// Making and changing graphs.
//
// Every change keeps two rules: no edge is critical, and a loop header's first predecessor is its only one
// outside the loop. After a change to the edges, graph_analyze brings order, dominators and loops up to date.
#pragma once

#include "compiler/ssa/graph.h"

// How likely an exception is, or anything else that should be laid out of the way.
#define WEIGHT_RARE 1e-6F

// The type of a node that holds a value of this type.
static inline BasicType type_widen(BasicType type) {
    return type == TYPE_BOOLEAN || type == TYPE_BYTE || type == TYPE_CHAR || type == TYPE_SHORT ? TYPE_INT
                                                                                                : type;
}

static inline bool type_is_integer(BasicType type) {
    return type == TYPE_INT || type == TYPE_LONG;
}

static inline bool type_is_floating(BasicType type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

Graph *graph_create(Compilation *compilation);

// A node that is in no block yet. `inputs` is copied; if it is NULL, so are they.
Node *node_new(Graph *graph, Opcode op, BasicType type, unsigned input_count, Node *const *inputs);
// The same, with the inputs as arguments.
#define NODE(graph, op, type, ...) \
    node_new(graph, op, type, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})
// A copy, with the same inputs and state, that is in no block yet.
Node *node_copy(Graph *graph, const Node *node);

// At the end of the block if `before` is NULL.
void node_insert(Node *node, Block *block, Node *before);
// Takes it out of its block, to be inserted elsewhere.
void node_unlink(Node *node);
// Takes it out for good, with its exception edge if it has one. `replacement` stands for it from now on, and
// may be NULL if nothing uses it.
void node_replace(Node *node, Node *replacement);

static inline Node *node_resolve(Node *node) {
    while (node->replacement)
        node = node->replacement;
    return node;
}

static inline void node_resolve_inputs(Node *node) {
    for (unsigned i = 0; i < node->input_count; i++)
        node->inputs[i] = node_resolve(node->inputs[i]);
}

static inline bool node_is_constant(const Node *node) {
    return node->op == OP_CONSTANT;
}

// Whether it is that integer, or with 0, null.
static inline bool node_equals(const Node *node, int64_t bits) {
    return node->op == OP_CONSTANT && node->bits == bits;
}

// The index of the successor for this value.
static inline uint32_t switch_table_find(const SwitchTable *table, int64_t value) {
    for (uint32_t i = 0; i < table->count; i++)
        if (table->keys[i] == value)
            return table->targets[i];
    return 0;
}

Node *phi_new(Graph *graph, Block *block, BasicType type, unsigned input_count);
// The one value besides itself that a phi merges, or NULL if there are several.
Node *phi_only_input(Node *phi);

FrameState *state_new(Graph *graph, Method *method, unsigned stack_size);
// The copy shares the caller.
FrameState *state_copy(Graph *graph, const FrameState *state);

// The state with each value replaced by what `map` returns for it, in callers and virtual objects too. It
// shares whatever stays the same.
typedef Node *(*ValueMap)(Node *value, void *context);
FrameState *state_map(Graph *graph, FrameState *state, ValueMap map, void *context);

Block *block_new(Graph *graph);
// The target's phis need a new input afterwards.
void block_add_edge(Graph *graph, Block *from, Block *to);
// Ends a block that has no terminator.
void block_jump(Graph *graph, Block *from, Block *to);
uint32_t block_predecessor_index(const Block *block, const Block *predecessor);
// Also removes that input from the phis, but leaves the predecessor's own list alone.
void block_remove_predecessor(Block *block, uint32_t index);
// Makes the terminator a jump to one of the successors, and removes the other edges.
void block_keep_successor(Block *block, Block *successor);
// Removes all that follows `node` in its block, and the edges that leave it.
void block_truncate(Node *node);
// Moves `first`, all after it and its block's successors to `to`, which has no terminator.
void block_take_tail(Block *to, Node *first);

// Sets the dominator, which must know its own already.
void block_set_dominator(Block *block, Block *dominator);
Block *block_common_dominator(Block *first, Block *second);

static inline bool block_dominates(const Block *dominator, const Block *block) {
    uint32_t depth = dominator->dominator_depth;
    while (block->dominator_depth > depth)
        block = block->far_dominator->dominator_depth >= depth ? block->far_dominator : block->dominator;
    return block == dominator;
}

static inline bool block_is_loop_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

// False for NULL, the block of a floating node.
static inline bool loop_contains(const Loop *loop, const Block *block) {
    return block && block->index - loop->header->index < loop->block_count;
}

static inline Block *loop_preheader(const Loop *loop) {
    return loop->header->predecessors.items[0];
}

// Calls `visit` for each place that refers to a node, in `node` and in the states and virtual objects that it
// leads to. Those that already have `mark` are skipped, and the others get it.
typedef void (*UseVisitor)(Node **use, void *context);
void node_visit_uses(Node *node, uint32_t mark, UseVisitor visit, void *context);
void state_visit_uses(FrameState *state, uint32_t mark, UseVisitor visit, void *context);

// Follows all forwarding pointers, and counts the uses.
void graph_update(Graph *graph);
// Drops unreachable blocks, joins blocks that always follow each other, and finds the order, dominators,
// loops and frequencies.
void graph_analyze(Graph *graph);
void graph_estimate_frequencies(Graph *graph);
