// The shape of a graph: block order, dominators and loops. All of it relies on the graph being reducible, so
// that an edge to a block earlier in reverse postorder is the back edge of a loop.
#include "compiler/ssa/edit.h"

// Appends the successor to `block` for as long as it is reached from nowhere else.
static void absorb_successors(Block *block) {
    while (block->last->op == OP_JUMP && block->successors.items[0]->predecessors.count == 1) {
        Block *next = block->successors.items[0];
        while (next->first->op == OP_PHI)
            node_replace(next->first, next->first->inputs[0]);
        node_unlink(block->last);
        block_take_tail(block, next->first);
    }
}

// Of two, the less likely comes first, which puts it last in reverse postorder.
static Block *successor_to_visit(const Block *block, uint32_t turn) {
    Block **successors = block->successors.items;
    if (block->successors.count == 2 && successors[0]->weight < successors[1]->weight)
        return successors[turn];
    return successors[block->successors.count - 1 - turn];
}

// Fills graph->blocks with the reachable blocks, which get `mark`.
static void sort_blocks(Graph *graph, uint32_t mark) {
    // Finished blocks fill the array from its end, and the search's stack from its start.
    Block **blocks = COMPILATION_NEW(graph->compilation, Block *, graph->block_count);
    uint32_t depth = 1;
    uint32_t first = graph->block_count;
    blocks[0] = graph->entry;
    graph->entry->mark = mark;
    graph->entry->index = 0;
    while (depth) {
        Block *block = blocks[depth - 1];
        if (block->index == block->successors.count) {
            depth--;
            blocks[--first] = block;
            continue;
        }
        Block *successor = successor_to_visit(block, block->index++);
        if (successor->mark != mark) {
            successor->mark = mark;
            successor->index = 0;
            blocks[depth++] = successor;
        }
    }
    graph->blocks.items = blocks + first;
    graph->blocks.count = graph->blocks.capacity = graph->block_count - first;
}

static void drop_unreachable_and_join(Graph *graph, uint32_t reachable) {
    FOR_EACH_BLOCK(block, graph)
        for (uint32_t i = block->predecessors.count; i-- > 0;)
            if (block->predecessors.items[i]->mark != reachable)
                block_remove_predecessor(block, i);
    uint32_t count = 0;
    FOR_EACH_BLOCK(block, graph) {
        if (!block->first)
            continue;
        absorb_successors(block);
        block->index = count;
        block->loop = NULL;
        graph->blocks.items[count++] = block;
    }
    graph->blocks.count = count;
}

static void find_dominators(Graph *graph) {
    FOR_EACH_BLOCK(block, graph) {
        Block *dominator = NULL;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            Block *predecessor = block->predecessors.items[i];
            if (predecessor->index < block->index)
                dominator = dominator ? block_common_dominator(dominator, predecessor) : predecessor;
        }
        if (dominator)
            block_set_dominator(block, dominator);
    }
}

static bool has_back_edge(const Block *block) {
    return block->predecessors.count > 1 && block->predecessors.items[1]->index >= block->index;
}

// Walks back from the latches. The loops inside have been found already.
static void find_loop_body(Graph *graph, Block *header) {
    Loop *loop = COMPILATION_NEW(graph->compilation, Loop, 1);
    loop->header = header;
    header->loop = loop;
    LIST(Block *) pending = {0};
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        LIST_PUSH(graph->compilation, pending, header->predecessors.items[i]);
    while (pending.count) {
        Block *block = pending.items[--pending.count];
        Loop *inner = block->loop;
        if (!inner) {
            block->loop = loop;
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                LIST_PUSH(graph->compilation, pending, block->predecessors.items[i]);
            continue;
        }
        while (inner->parent)
            inner = inner->parent;
        if (inner != loop) {
            inner->parent = loop;
            loop->has_inner_loop = true;
            LIST_PUSH(graph->compilation, pending, loop_preheader(inner));
        }
    }
}

// Sorts the blocks again, so that each loop is in one piece.
static void gather_loops(Graph *graph) {
    FOR_EACH_BLOCK(block, graph)
        for (Loop *loop = block->loop; loop; loop = loop->parent)
            loop->block_count++;
    Block **sorted = COMPILATION_NEW(graph->compilation, Block *, graph->blocks.count);
    uint32_t *next_in_loop = COMPILATION_NEW(graph->compilation, uint32_t, graph->block_count); // by header
    uint32_t next_outside = 0;
    FOR_EACH_BLOCK(block, graph) {
        bool is_header = block_is_loop_header(block);
        Loop *around = is_header ? block->loop->parent : block->loop;
        uint32_t *next = around ? &next_in_loop[around->header->id] : &next_outside;
        block->index = *next;
        sorted[block->index] = block;
        *next += is_header ? block->loop->block_count : 1;
        if (is_header) {
            next_in_loop[block->id] = block->index + 1;
            block->loop->depth = around ? around->depth + 1 : 1;
            LIST_PUSH(graph->compilation, graph->loops, block->loop);
        }
    }
    graph->blocks.items = sorted;
    graph->blocks.capacity = graph->blocks.count;
}

void graph_analyze(Graph *graph) {
    uint32_t reachable = graph_new_mark(graph);
    sort_blocks(graph, reachable);
    drop_unreachable_and_join(graph, reachable);
    find_dominators(graph);
    graph->loops.count = 0;
    bool has_loop = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        Block *block = graph->blocks.items[i];
        if (has_back_edge(block)) {
            find_loop_body(graph, block);
            has_loop = true;
        } else {
            block->entry_state = NULL;
        }
    }
    if (has_loop)
        gather_loops(graph);
    graph_estimate_frequencies(graph);
}
