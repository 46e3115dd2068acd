// Removes phis that merge only one value, and every node that no effect depends on.
//
// On its way it follows all forwarding pointers and counts the uses, so it leaves nothing to bring up to
// date.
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

static void mark_node(Marking *marking, Node *node) {
    if (node->mark == marking->mark || node_has(node, OP_IS_FLOATING))
        return;
    node->mark = marking->mark;
    node->use_count = 0;
    if (node->input_count || node->state)
        LIST_PUSH(marking->graph->compilation, marking->pending, node);
}

static void mark_use(Node **use, void *context) {
    *use = node_resolve(*use);
    mark_node(context, *use);
    (*use)->use_count++;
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
    while (remove_trivial_phis(graph))
        continue;
    Marking marking = {.graph = graph, .mark = graph_new_mark(graph)};
    FOR_EACH_BLOCK(block, graph) {
        state_visit_uses(block->entry_state, marking.mark, mark_use, &marking);
        FOR_EACH_NODE(node, block) {
            if (is_needed(node))
                mark_node(&marking, node);
            while (marking.pending.count)
                node_visit_uses(marking.pending.items[--marking.pending.count], marking.mark, mark_use,
                                &marking);
        }
    }
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            if (node->mark != marking.mark)
                node_replace(node, NULL);
    return CHANGED_NOTHING;
}
