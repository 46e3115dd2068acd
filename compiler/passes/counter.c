// Finding the counter of a loop.
#include "compiler/passes/counter.h"

bool loop_always_runs(const Loop *loop, const Block *block) {
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i]))
            return false;
    return true;
}

// 0 unless the node is an int phi of the header that every turn moves by the same constant.
static int64_t step_of(const Loop *loop, const Node *phi) {
    if (phi->op != OP_PHI || phi->block != loop->header || phi->type != TYPE_INT)
        return 0;
    int64_t step = 0;
    for (unsigned i = 1; i < phi->input_count; i++) {
        const Node *next = phi->inputs[i];
        if (next->op != OP_ADD || next->inputs[0] != phi || !node_is_constant(next->inputs[1]) ||
            (step && step != next->inputs[1]->bits))
            return 0;
        step = next->inputs[1]->bits;
    }
    return step;
}

static bool match_test(const Loop *loop, Node *test, Counter *counter) {
    Comparison continues = comparison_of(test);
    Block *body = test->block;
    if (test->op == OP_BRANCH) {
        Block **successors = test->block->successors.items;
        bool first_stays = loop_contains(loop, successors[0]);
        if (first_stays == loop_contains(loop, successors[1]))
            return false;
        continues = first_stays ? continues : comparison_negate(continues);
        body = successors[!first_stays];
    }
    if (loop_is_invariant(loop, continues.left))
        continues = comparison_swap(continues);
    int64_t step = step_of(loop, continues.left);
    Relation relation = step > 0 ? continues.relation : relation_swap(continues.relation);
    if (!step || !loop_is_invariant(loop, continues.right) ||
        (relation != IF_LESS && relation != IF_LESS_EQUAL))
        return false;
    *counter = (Counter){continues.left, step, continues, test, body};
    return true;
}

bool loop_find_counter(const Graph *graph, const Loop *loop, Counter *counter) {
    for (uint32_t i = 0; i < loop->block_count; i++) {
        Block *block = graph->blocks.items[loop->header->index + i];
        if (block->loop != loop || !loop_always_runs(loop, block))
            continue;
        FOR_EACH_NODE(node, block)
            if ((node->op == OP_GUARD || node->op == OP_BRANCH) && match_test(loop, node, counter))
                return true;
    }
    return false;
}

bool counter_is_safe(const Counter *counter) {
    Relation relation = counter->continues.relation;
    int64_t slack = relation == IF_LESS ? -1 : relation == IF_GREATER;
    Stamp bound = counter->continues.right->stamp;
    return counter->step > 0 ? bound.high + slack + counter->step <= INT32_MAX
                             : bound.low + slack + counter->step >= INT32_MIN;
}
