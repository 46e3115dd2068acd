// Keeps a lock that is released and then at once taken again. Only code that cannot block, throw or
// deoptimise may come between, so no one sees the difference.
#include "compiler/passes/passes.h"

Change pass_join_locks(Graph *graph) {
    Change change = CHANGED_NOTHING;
    FOR_EACH_BLOCK(block, graph) {
        Node *unlock = NULL;
        FOR_EACH_NODE(node, block) {
            if (node->op == OP_LOCK && unlock && unlock->inputs[0] == node->inputs[0]) {
                node_replace(unlock, NULL);
                node_replace(node, NULL);
                change = CHANGED_NODES;
            }
            if (node->state || node->op == OP_UNLOCK)
                unlock = node->op == OP_UNLOCK ? node : NULL;
        }
    }
    return change;
}
