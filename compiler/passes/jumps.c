// Sends a path straight to where a branch or switch would send it, when that only tests which constant the
// path has chosen. This is what is left of an inlined method that returns a boolean, and of a switch on
// strings or types.
#include "compiler/passes/passes.h"
#include "compiler/profile/method_profile.h"

// Such a successor needs the tested value, which only the paths through the test will have.
static bool deoptimizes_with(const Block *successor, const Node *value) {
    const FrameState *state = successor->first->state;
    return successor->first->op == OP_DEOPTIMIZE && state->stack_size &&
           state->values[state->local_count + state->stack_size - 1] == value;
}

static bool only_tests_its_phi(const Block *block) {
    const Node *phi = block->first;
    const Node *test = block->last;
    if (phi->op != OP_PHI || phi->next != test || !type_is_integer(phi->type) ||
        block_is_loop_header(block) ||
        !(test->op == OP_SWITCH || (test->op == OP_BRANCH && node_is_constant(test->inputs[1]))) ||
        test->inputs[0] != phi)
        return false;
    if (phi->use_count != 2)
        return phi->use_count == 1;
    // The builder gives the state of a pruned case to no other node.
    for (uint32_t i = 0; test->op == OP_SWITCH && i < block->successors.count; i++)
        if (deoptimizes_with(block->successors.items[i], phi) &&
            block->successors.items[i]->first->reason == TRAP_UNREACHED)
            return true;
    return false;
}

// A block with the successor's nodes that other edges may lead to as well.
static Block *open_successor(Graph *graph, Block *successor) {
    Block *opened = block_new(graph);
    block_take_tail(opened, successor->first);
    block_jump(graph, successor, opened);
    return opened;
}

static bool thread_through(Graph *graph, Block *block) {
    const Node *phi = block->first;
    const Node *test = block->last;
    Block **targets = COMPILATION_NEW(graph->compilation, Block *, block->successors.count);
    bool has_changed = false;
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        const Node *value = phi->inputs[i];
        if (!node_is_constant(value))
            continue;
        uint32_t chosen = test->op == OP_SWITCH
                              ? switch_table_find(test->switch_table, value->bits)
                              : !relation_holds(value->bits, test->condition, test->inputs[1]->bits);
        if (deoptimizes_with(block->successors.items[chosen], phi))
            continue;
        if (!targets[chosen])
            targets[chosen] = open_successor(graph, block->successors.items[chosen]);
        Block *predecessor = block->predecessors.items[i];
        block_remove_predecessor(block, i);
        predecessor->successors.count = 0;
        block_add_edge(graph, predecessor, targets[chosen]);
        has_changed = true;
    }
    return has_changed;
}

Change pass_thread_jumps(Graph *graph) {
    bool has_changed = false;
    FOR_EACH_BLOCK(block, graph)
        if (only_tests_its_phi(block))
            has_changed |= thread_through(graph, block);
    return has_changed ? CHANGED_EDGES : CHANGED_NOTHING;
}
