// Adding nodes to a graph. Each is folded, given its stamp, and looked up among the pure nodes that dominate
// it, so what comes back may be an older node or a constant. That needs dominators and the facts of
// knowledge.h to be valid where the cursor is.
#pragma once

#include "compiler/ssa/knowledge.h"

typedef struct Cursor {
    Graph *graph;
    Block *block;
    Node *before; // or NULL for the end of the block
} Cursor;

static inline Cursor cursor_before(Graph *graph, Node *node) {
    return (Cursor){graph, node->block, node};
}

static inline Stamp cursor_stamp(const Cursor *cursor, const Node *node) {
    return stamp_at(cursor->graph, cursor->block, node);
}

// Equal constants are the same node. `bits` is cut to the width of the type.
Node *constant_new(Graph *graph, BasicType type, int64_t bits);
// `type` may be narrow, or a reference.
Node *constant_of_value(Graph *graph, BasicType type, Value value);
Node *constant_of_root(Graph *graph, Root root);
Node *constant_class(Graph *graph, Class *class);

static inline Node *constant_int(Graph *graph, int64_t value) {
    return constant_new(graph, TYPE_INT, value);
}

static inline Node *constant_long(Graph *graph, int64_t value) {
    return constant_new(graph, TYPE_LONG, value);
}

static inline Node *constant_null(Graph *graph) {
    return constant_new(graph, TYPE_REFERENCE, 0);
}

static inline Class *class_of_constant(const Node *constant) {
    return region_address((uint32_t)constant->bits);
}

// Forgets all value numbers and facts.
void numbering_reset(Graph *graph);
// Numbers all nodes and learns all facts, for emitting at the end of any block.
void numbering_rebuild(Graph *graph);
// A better node for the value of one that stands, or is about to stand, at the cursor; or else the node
// itself, perhaps rewritten.
Node *node_improve(Cursor *cursor, Node *node);

Node *emit(Cursor *cursor, Node *node);
Node *emit_unary(Cursor *cursor, Opcode op, BasicType type, Node *input);
// The result has the type of `left`.
Node *emit_binary(Cursor *cursor, Opcode op, Node *left, Node *right);
// The same with a constant on the right.
Node *emit_immediate(Cursor *cursor, Opcode op, Node *left, int64_t right);
Node *emit_narrow(Cursor *cursor, BasicType type, Node *value);
Node *emit_test(Cursor *cursor, Comparison comparison);
Node *emit_select(Cursor *cursor, Comparison comparison, Node *if_true, Node *if_false);
Node *emit_instance_of(Cursor *cursor, Node *object, Class *class, unsigned flags);
// A field that the VM knows by its offset alone.
Node *emit_load(Cursor *cursor, Node *object, uint32_t offset, BasicType access, unsigned flags);
Node *emit_load_metadata(Cursor *cursor, Node *base, size_t offset, BasicType access);
// A pointer into the region, as a region offset. It must not be NULL.
Node *emit_load_pointer(Cursor *cursor, Node *base, size_t offset);
Node *emit_mirror_of_class(Cursor *cursor, Node *class);
Node *emit_class_of_mirror(Cursor *cursor, Node *mirror);
// Adds the guard as it is, and learns from it.
void emit_guard(Cursor *cursor, Comparison comparison, FrameState *state, unsigned reason);

// Ends the cursor's block with a branch to two new blocks. `probability` is that of the first, or negative if
// it is not known.
void emit_branch(Cursor *cursor, Comparison comparison, float probability, Block *successors[2]);
// A new block that only `from` leads to.
Block *block_new_successor(Graph *graph, Block *from, float weight);

// Rewrites the comparison in its simplest form, with any constant on the right, and decides it if it can.
Truth comparison_simplify(Cursor *cursor, Comparison *comparison);

// The rules behind node_improve. Each returns a node for the same value, or NULL. A rule keeps the type,
// emits only what is simpler than the node, and may rely on the facts at the cursor.
Node *fold_arithmetic(Cursor *cursor, Node *node);
Node *fold_condition(Cursor *cursor, Node *node);
Node *fold_object(Cursor *cursor, Node *node);
// The class whose mirror the node is, or NULL if that would take a load.
Node *fold_class_of_mirror(Cursor *cursor, Node *mirror);
