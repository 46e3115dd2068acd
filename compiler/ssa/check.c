// The rules that every graph keeps between passes.
#include "compiler/ssa/edit.h"

typedef struct Checker {
    Graph *graph;
    const char *after;
    uint32_t *positions; // for each node id, where it stands in its block, from 1; 0 if it is in none
    const Block *block;
    const Node *node;
} Checker;

static void require(const Checker *checker, bool condition, const char *rule) {
    if (condition)
        return;
    graph_print(checker->graph, checker->after);
    const Method *method = checker->graph->compilation->method;
    fatal("in %s.%s after %s, at b%u v%d: %s", method->holder->name->text, method->name->text, checker->after,
          checker->block->id, checker->node ? (int)checker->node->id : -1, rule);
}

static void check_edges(const Checker *checker, const Block *block) {
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const Block *successor = block->successors.items[i];
        uint32_t count = 0;
        for (uint32_t j = 0; j < successor->predecessors.count; j++)
            count += successor->predecessors.items[j] == block;
        require(checker, count == 1, "a successor does not list the block exactly once");
        require(checker, block->successors.count == 1 || successor->predecessors.count == 1,
                "an edge is critical");
    }
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Block *predecessor = block->predecessors.items[i];
        require(checker,
                predecessor->index < checker->graph->blocks.count &&
                    checker->graph->blocks.items[predecessor->index] == predecessor,
                "a predecessor is not in the graph");
        bool is_back_edge = predecessor->index >= block->index;
        require(checker, is_back_edge == (i > 0 && block_is_loop_header(block)),
                "an edge goes against the order");
        require(checker, !is_back_edge || block_dominates(block, predecessor), "a loop is irreducible");
    }
    require(checker, block->last && node_has(block->last, OP_IS_TERMINATOR), "the block has no terminator");
    Opcode end = block->last->op;
    uint32_t expected = end == OP_JUMP ? 1 : end == OP_BRANCH || end == OP_TRY ? 2 : 0;
    require(checker, end == OP_SWITCH || block->successors.count == expected,
            "the successors do not fit the terminator");
    if (end == OP_TRY) {
        require(checker, block->last->previous && node_has(block->last->previous, OP_MAY_THROW),
                "nothing before TRY throws");
        require(checker, block->successors.items[1]->first->op == OP_CATCH,
                "an exception edge leads to no CATCH");
    }
}

static void check_available(const Checker *checker, const Node *value, const Block *block,
                            uint32_t position) {
    require(checker, !value->replacement, "a use has been forwarded");
    require(checker, value->type != TYPE_VOID, "a use has no value");
    if (node_has(value, OP_IS_FLOATING))
        return;
    require(checker, checker->positions[value->id], "a use is not in the graph");
    require(checker,
            value->block == block ? checker->positions[value->id] < position
                                  : block_dominates(value->block, block),
            "a use is not dominated by its definition");
}

static void check_use(Node **use, void *context) {
    const Checker *checker = context;
    check_available(checker, *use, checker->block, checker->positions[checker->node->id]);
}

static void check_types(const Checker *checker, const Node *node) {
    Node *const *inputs = node->inputs;
    switch (node->op) {
    case OP_ADD ... OP_XOR:
        for (unsigned i = 0; i < node->input_count; i++)
            require(checker, inputs[i]->type == node->type, "an operand has another type than the result");
        break;
    case OP_COMPARE ... OP_SELECT:
    case OP_GUARD:
    case OP_BRANCH:
        require(checker, inputs[0]->type == inputs[1]->type, "compared values differ in type");
        break;
    case OP_STORE_FIELD:
    case OP_STORE_ELEMENT:
    case OP_STORE_RAW:
        require(checker, inputs[node->input_count - 1]->type == type_widen(node->access),
                "a stored value has the wrong type");
        break;
    default: break;
    }
}

static void check_node(Checker *checker, Node *node) {
    const Block *block = checker->block;
    int arity = (int)opcode_infos[node->op].input_count;
    require(checker, node->block == block && !node_has(node, OP_IS_FLOATING),
            "the node does not belong here");
    require(checker, arity < 0 || arity == node->input_count, "the number of inputs is wrong");
    require(checker, node_has(node, OP_IS_TERMINATOR) == !node->next, "a terminator is misplaced");
    require(checker, node->state || !(node_has(node, OP_IS_SAFEPOINT) || node->op == OP_GUARD),
            "a state is missing");
    if (node->op != OP_PHI) {
        node_visit_uses(node, graph_new_mark(checker->graph), check_use, checker);
        check_types(checker, node);
        return;
    }
    require(checker, !node->previous || node->previous->op == OP_PHI, "a phi follows another node");
    require(checker, node->input_count == block->predecessors.count, "a phi does not match the predecessors");
    for (unsigned i = 0; i < node->input_count; i++) {
        require(checker, node->inputs[i]->type == node->type, "a phi merges different types");
        check_available(checker, node->inputs[i], block->predecessors.items[i], UINT32_MAX);
    }
}

void graph_check(Graph *graph, const char *after) {
    Checker checker = {.graph = graph,
                       .after = after,
                       .positions = COMPILATION_NEW(graph->compilation, uint32_t, graph->node_count)};
    FOR_EACH_BLOCK(block, graph) {
        uint32_t position = 0;
        FOR_EACH_NODE(node, block)
            checker.positions[node->id] = ++position;
    }
    FOR_EACH_BLOCK(block, graph) {
        checker.block = block;
        checker.node = NULL;
        check_edges(&checker, block);
        FOR_EACH_NODE(node, block) {
            checker.node = node;
            check_node(&checker, node);
        }
    }
}
