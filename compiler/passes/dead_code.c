// Removes phis that merge only one value, and every node that no effect depends on.
#include "compiler/passes/passes.h"

typedef struct Marking {
    Graph *graph;
    uint32_t mark;
    LIST(Node *) pending;
} Marking;

static bool is_needed(const Node *node) {
    if (node->op == OP_CALL_LEAF)
        return routine_effect(node->routine) > EFFECT_READS;
    // An allocation can run out of memory; escape analysis knows which ones to remove all the same.
    return node_has(node, OP_HAS_EFFECT | OP_MAY_THROW) || node->flags & NODE_VOLATILE ||
           node->op == OP_PARAMETER;
}

static void mark_use(Node **use, void *context) {
    Marking *marking = context;
    Node *node = *use = node_resolve(*use);
    if (node->mark != marking->mark && !node_has(node, OP_IS_FLOATING)) {
        node->mark = marking->mark;
        LIST_PUSH(marking->graph->compilation, marking->pending, node);
    }
}

static bool remove_trivial_phis(Graph *graph) {
    bool has_removed = false;
    FOR_EACH_BLOCK(block, graph)
        for (Node *phi = block->first; phi->op == OP_PHI; phi = phi->next) {
            Node *only = phi_only_input(phi);
            if (only) {
                node_replace(phi, only);
                has_removed = true;
            }
        }
    return has_removed;
}

Change pass_remove_dead_code(Graph *graph) {
    Change change = CHANGED_NOTHING;
    while (remove_trivial_phis(graph))
        change = CHANGED_NODES;
    Marking marking = {.graph = graph, .mark = graph_new_mark(graph)};
    FOR_EACH_BLOCK(block, graph) {
        state_visit_uses(block->entry_state, marking.mark, mark_use, &marking);
        FOR_EACH_NODE(node, block) {
            if (is_needed(node))
                mark_use(&node, &marking);
            while (marking.pending.count)
                node_visit_uses(marking.pending.items[--marking.pending.count], marking.mark, mark_use,
                                &marking);
        }
    }
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            if (node->mark != marking.mark) {
                node_replace(node, NULL);
                change = CHANGED_NODES;
            }
    return change;
}
