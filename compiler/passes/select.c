// Turns a branch that only chooses between values into SELECT nodes, unless the processor would predict it.
#include "compiler/passes/passes.h"

enum { MOST_MOVED = 2, MOST_SELECTS = 2 };

// The share of the less likely side from which a branch counts as unpredictable.
#define UNPREDICTABLE 0.12F

static bool is_cheap_side(const Block *side) {
    unsigned count = 0;
    for (const Node *node = side->first; node != side->last; node = node->next)
        if (!node_has(node, OP_IS_PURE) || node_has(node, OP_IS_FRAGILE) || !type_is_integer(node->type) ||
            ++count > MOST_MOVED)
            return false;
    return side->last->op == OP_JUMP;
}

static bool is_worthwhile(Block *const *sides, const Block *merge, const uint32_t *edges) {
    unsigned count = 0;
    bool are_constants = true;
    for (const Node *phi = merge->first; phi->op == OP_PHI; phi = phi->next) {
        if (phi->inputs[edges[0]] == phi->inputs[edges[1]])
            continue;
        if (type_is_floating(phi->type) || ++count > MOST_SELECTS)
            return false;
        are_constants &= node_is_constant(phi->inputs[edges[0]]) && node_is_constant(phi->inputs[edges[1]]);
    }
    float least = UNPREDICTABLE * (sides[0]->frequency + sides[1]->frequency);
    return are_constants || (sides[0]->frequency >= least && sides[1]->frequency >= least);
}

static bool convert(Graph *graph, Block *block) {
    Node *branch = block->last;
    Block **sides = block->successors.items;
    if (branch->op != OP_BRANCH || !is_cheap_side(sides[0]) || !is_cheap_side(sides[1]))
        return false;
    Block *merge = sides[0]->successors.items[0];
    if (merge != sides[1]->successors.items[0])
        return false;
    uint32_t edges[] = {block_predecessor_index(merge, sides[0]), block_predecessor_index(merge, sides[1])};
    if (!is_worthwhile(sides, merge, edges))
        return false;
    for (int i = 0; i < 2; i++)
        while (sides[i]->first != sides[i]->last) {
            Node *node = sides[i]->first;
            node_unlink(node);
            node_insert(node, block, branch);
            node_reset_stamp(graph, node);
        }
    Cursor cursor = cursor_before(graph, branch);
    for (Node *phi = merge->first; phi->op == OP_PHI; phi = phi->next)
        phi->inputs[edges[0]] =
            emit_select(&cursor, comparison_of(branch), phi->inputs[edges[0]], phi->inputs[edges[1]]);
    block_keep_successor(block, sides[0]);
    return true;
}

Change pass_select(Graph *graph) {
    numbering_reset(graph);
    bool has_changed = false;
    FOR_EACH_BLOCK(block, graph)
        has_changed |= convert(graph, block);
    return has_changed ? CHANGED_EDGES : CHANGED_NOTHING;
}
