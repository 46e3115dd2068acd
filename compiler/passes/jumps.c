// Sends a path straight to where a branch would send it, when the branch only tests which constant the path
// has chosen. That is what a method that returns a boolean leaves behind when it is inlined into a condition.
#include "compiler/passes/passes.h"

static bool only_tests_its_phi(const Block *block) {
    const Node *phi = block->first;
    const Node *branch = block->last;
    return phi->op == OP_PHI && phi->next == branch && phi->use_count == 1 && type_is_integer(phi->type) &&
           branch->op == OP_BRANCH && branch->inputs[0] == phi && node_is_constant(branch->inputs[1]) &&
           !block_is_loop_header(block);
}

// A block with the successor's nodes that other edges may lead to as well.
static Block *open_successor(Graph *graph, Block *successor) {
    Block *opened = block_new(graph);
    block_take_tail(opened, successor->first);
    block_jump(graph, successor, opened);
    return opened;
}

static bool thread_through(Graph *graph, Block *block) {
    const Node *branch = block->last;
    Block *targets[2] = {NULL, NULL};
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        const Node *value = block->first->inputs[i];
        if (!node_is_constant(value))
            continue;
        bool holds = relation_holds(value->bits, branch->condition, branch->inputs[1]->bits);
        if (!targets[holds])
            targets[holds] = open_successor(graph, block->successors.items[!holds]);
        Block *predecessor = block->predecessors.items[i];
        block_remove_predecessor(block, i);
        predecessor->successors.count = 0;
        block_add_edge(graph, predecessor, targets[holds]);
    }
    return targets[0] || targets[1];
}

Change pass_thread_jumps(Graph *graph) {
    bool has_changed = false;
    FOR_EACH_BLOCK(block, graph)
        if (only_tests_its_phi(block))
            has_changed |= thread_through(graph, block);
    return has_changed ? CHANGED_EDGES : CHANGED_NOTHING;
}
