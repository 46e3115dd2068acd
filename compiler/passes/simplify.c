// Folds and numbers every node again, and decides guards and branches from what dominates them. The builder
// has done so once, but without knowing what comes round a loop, and other passes uncover more.
#include "compiler/passes/passes.h"

// Whether `value` is the phi itself, or that moved only in `direction` (1 or -1) and without overflow.
static bool moves_one_way(const Node *phi, Node *value, int direction, unsigned depth) {
    value = node_resolve(value);
    if (value == phi)
        return true;
    if (!depth--)
        return false;
    if (value->op == OP_ADD) {
        Stamp step = node_resolve(value->inputs[1])->stamp;
        return value->flags & NODE_NO_OVERFLOW && (direction > 0 ? step.low >= 0 : step.high <= 0) &&
               moves_one_way(phi, value->inputs[0], direction, depth);
    }
    if (value->op != OP_PHI || block_is_loop_header(value->block))
        return false;
    for (unsigned i = 0; i < value->input_count; i++)
        if (!moves_one_way(phi, value->inputs[i], direction, depth))
            return false;
    return true;
}

// A variable that only ever rises, or falls, is bounded by its first value.
static void bound_induction(Graph *graph, Node *phi) {
    for (int direction = -1; direction <= 1; direction += 2) {
        unsigned i = 1;
        while (i < phi->input_count && moves_one_way(phi, phi->inputs[i], direction, 4))
            i++;
        if (i < phi->input_count)
            continue;
        Node *first = phi->inputs[0];
        learn_comparison(graph, phi->block,
                         comparing(phi, direction > 0 ? IF_GREATER_EQUAL : IF_LESS_EQUAL, first));
        Stamp bound = stamp_at(graph, phi->block->predecessors.items[0], first);
        if (direction > 0)
            bound.high = INT64_MAX;
        else
            bound.low = INT64_MIN;
        phi->stamp = stamp_intersect(phi->type, phi->stamp, bound);
    }
}

static void simplify_phi(Graph *graph, Node *phi) {
    Node *only = phi_only_input(phi);
    if (only) {
        node_replace(phi, only);
        return;
    }
    node_infer_stamp(graph, phi->block, phi);
    if (type_is_integer(phi->type) && block_is_loop_header(phi->block))
        bound_induction(graph, phi);
}

static Truth simplify_condition(Cursor *cursor, Node *node) {
    Comparison comparison = comparison_of(node);
    Truth truth = comparison_simplify(cursor, &comparison);
    node_set_comparison(node, comparison);
    return truth;
}

// Returns whether it has removed an edge.
static bool simplify_node(Graph *graph, Node *node) {
    Block *block = node->block;
    Cursor cursor = cursor_before(graph, node);
    Truth truth =
        node->op == OP_GUARD || node->op == OP_BRANCH ? simplify_condition(&cursor, node) : TRUTH_UNKNOWN;
    uint32_t successor_count = block->successors.count;
    if (truth != TRUTH_UNKNOWN && node->op == OP_BRANCH) {
        block_keep_successor(block, block->successors.items[!truth]);
    } else if (truth == TRUTH_FALSE) {
        node->op = OP_DEOPTIMIZE;
        node->input_count = 0;
        block_truncate(node);
    } else if (truth == TRUTH_TRUE || (node->op == OP_POLL && !block->loop) ||
               (node->op == OP_INITIALIZE && known_initialized(graph, block, node->class))) {
        node_replace(node, NULL);
    } else if (node->op == OP_SWITCH && node_is_constant(node->inputs[0])) {
        block_keep_successor(
            block, block->successors.items[switch_table_find(node->switch_table, node->inputs[0]->bits)]);
    } else {
        Node *better = node_improve(&cursor, node);
        if (better != node)
            node_replace(node, better);
        else
            learn_from_node(graph, node);
    }
    return block->successors.count != successor_count;
}

Change pass_simplify(Graph *graph) {
    numbering_reset(graph);
    bool has_removed_edge = false;
    FOR_EACH_BLOCK(block, graph) {
        if (block != graph->entry &&
            (!block->predecessors.count || block->predecessors.items[0]->index >= block->index)) {
            block_truncate(block->first);
            continue;
        }
        learn_from_edge(graph, block);
        for (Node *node = block->first, *next; node; node = next) {
            next = node->next;
            node_resolve_inputs(node);
            if (node->op == OP_PHI)
                simplify_phi(graph, node);
            else
                has_removed_edge |= simplify_node(graph, node);
            if (node->op == OP_DEOPTIMIZE)
                break;
        }
    }
    return has_removed_edge ? CHANGED_EDGES : CHANGED_NODES;
}
