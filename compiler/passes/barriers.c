// Finds the stores of references that need not mark a card: of null, and into an object that has been
// allocated since the last safepoint.
#include "compiler/passes/passes.h"

Change pass_remove_barriers(Graph *graph) {
    Node **newest_at_end = COMPILATION_NEW(graph->compilation, Node *, graph->blocks.count);
    FOR_EACH_BLOCK(block, graph) {
        Node *newest = block->predecessors.count ? newest_at_end[block->predecessors.items[0]->index] : NULL;
        for (uint32_t i = 1; i < block->predecessors.count; i++)
            if (newest_at_end[block->predecessors.items[i]->index] != newest)
                newest = NULL;
        FOR_EACH_NODE(node, block) {
            if (node_has(node, OP_IS_SAFEPOINT)) {
                // Registering an object for finalization runs Java code.
                bool is_plain = node->op == OP_NEW_ARRAY ||
                                (node->op == OP_NEW && !(node->class->flags & CLASS_HAS_FINALIZER));
                newest = is_plain ? node : NULL;
            } else if ((node->op == OP_STORE_FIELD || node->op == OP_STORE_ELEMENT) &&
                       node->access == TYPE_REFERENCE &&
                       (node->inputs[0] == newest || node_is_constant(node->inputs[node->input_count - 1]))) {
                node->flags |= NODE_NO_BARRIER;
            }
        }
        newest_at_end[block->index] = newest;
    }
    return CHANGED_NOTHING;
}
