// Removes the safepoint poll of an innermost counted loop, which ends soon enough by itself.
#include "compiler/passes/counter.h"
#include "compiler/passes/passes.h"

// Image code gives way to better code at a poll, so it keeps those of loops that may be long.
static bool is_short(const Counter *counter) {
    const Node *far_end = counter->step > 0 ? counter->continues.right : counter->phi->inputs[0];
    return far_end->op == OP_LENGTH || far_end->stamp.high < 1 << 16;
}

Change pass_remove_polls(Graph *graph) {
    Change change = CHANGED_NOTHING;
    for (uint32_t i = 0; i < graph->loops.count; i++) {
        const Loop *loop = graph->loops.items[i];
        Counter counter;
        if (loop->has_inner_loop || !loop_find_counter(graph, loop, &counter) || !counter_is_safe(&counter) ||
            (graph->compilation->for_image && !is_short(&counter)))
            continue;
        FOR_EACH_NODE(node, loop->header)
            if (node->op == OP_POLL) {
                node_replace(node, NULL);
                change = CHANGED_NODES;
            }
    }
    return change;
}
