// What is known about values: everywhere, from their stamps, and at some place, from facts.
//
// A fact hangs from the node that it is about, and holds in the blocks that its own block dominates. Whoever
// walks the graph in order learns facts from each guard and branch on the way, and so never sees one of the
// current block too early. A stamp may rest on the facts at its node: who moves a node must reset it.
#pragma once

#include "compiler/ssa/edit.h"

typedef struct Comparison {
    Node *left;
    Relation relation;
    Node *right;
    bool if_unordered; // its value for a NaN
} Comparison;

typedef enum Truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

static inline Comparison comparing(Node *left, Relation relation, Node *right) {
    return (Comparison){left, relation, right, false};
}

// The condition of a GUARD, BRANCH, TEST or SELECT.
static inline Comparison comparison_of(const Node *node) {
    return (Comparison){node->inputs[0], node->condition, node->inputs[1],
                        node->flags & NODE_TRUE_IF_UNORDERED};
}

static inline void node_set_comparison(Node *node, Comparison comparison) {
    node->inputs[0] = comparison.left;
    node->inputs[1] = comparison.right;
    node->condition = comparison.relation;
    node->flags = comparison.if_unordered ? NODE_TRUE_IF_UNORDERED : 0;
}

static inline Comparison comparison_negate(Comparison comparison) {
    comparison.relation = relation_negate(comparison.relation);
    comparison.if_unordered = type_is_floating(comparison.left->type) && !comparison.if_unordered;
    return comparison;
}

static inline Comparison comparison_swap(Comparison comparison) {
    return (Comparison){comparison.right, relation_swap(comparison.relation), comparison.left,
                        comparison.if_unordered};
}

bool relation_holds(int64_t left, Relation relation, int64_t right);

// All the values of a type, which may be narrower than int.
static inline Stamp stamp_of_type(BasicType type) {
    switch (type) {
    case TYPE_BOOLEAN: return (Stamp){.low = 0, .high = 1};
    case TYPE_BYTE: return (Stamp){.low = INT8_MIN, .high = INT8_MAX};
    case TYPE_CHAR: return (Stamp){.low = 0, .high = UINT16_MAX};
    case TYPE_SHORT: return (Stamp){.low = INT16_MIN, .high = INT16_MAX};
    case TYPE_INT: return (Stamp){.low = INT32_MIN, .high = INT32_MAX};
    case TYPE_LONG: return (Stamp){.low = INT64_MIN, .high = INT64_MAX};
    default: return (Stamp){.low = 0, .high = 0};
    }
}

static inline bool stamp_within(Stamp stamp, Stamp bounds) {
    return stamp.low >= bounds.low && stamp.high <= bounds.high;
}

// An instance of `class`, which may be NULL, or null.
Stamp stamp_of_class(Class *class);
// A new object.
Stamp stamp_of_exact_class(Class *class);
// A value of the type that a descriptor in `holder` names, as far as the verifier vouches for it.
Stamp stamp_of_descriptor(const Class *holder, const char *descriptor);
Stamp stamp_intersect(BasicType type, Stamp first, Stamp second);

// Narrows the node's stamp to what its inputs allow in `block`.
void node_infer_stamp(Graph *graph, Block *block, Node *node);
// For a node that has moved to a place where less is known.
void node_reset_stamp(Graph *graph, Node *node);

// The stamp, narrowed by the facts that hold in `block`.
Stamp stamp_at(const Graph *graph, const Block *block, const Node *node);
Truth comparison_decide(const Graph *graph, const Block *block, Comparison comparison);

void knowledge_forget(Graph *graph);
void learn_comparison(Graph *graph, Block *block, Comparison comparison);
void learn_stamp(Graph *graph, Block *block, Node *object, Stamp stamp);
// What reaching the block, and what getting past the node, show.
void learn_from_edge(Graph *graph, Block *block);
void learn_from_node(Graph *graph, Node *node);

// What an immutable field has been given, or NULL.
Node *known_field_value(const Graph *graph, const Block *block, const Node *object, int32_t offset);
// Whether the class is initialised, or being initialised by the running thread.
bool known_initialized(Graph *graph, const Block *block, Class *class);
void learn_initialized(Graph *graph, Block *block, Class *class);
