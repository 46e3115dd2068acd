// Block frequencies, from the weights of the edges. A loop's header runs 1 / (1 - p) times for each entry,
// where p is the chance of getting back to it; inner loops are worked out first.
#include "compiler/ssa/edit.h"

#define MOST_TURNS 1000.0F

// For an edge without a profile.
static float guess_weight(const Block *from, const Block *to) {
    Opcode end = to->last->op;
    if (end == OP_DEOPTIMIZE || end == OP_UNREACHABLE || end == OP_THROW)
        return 1e-3F;
    return from->loop && !loop_contains(from->loop, to) ? 0.1F : 1;
}

static float edge_weight(const Block *from, const Block *to) {
    return to->weight > 0 ? to->weight : guess_weight(from, to);
}

// Spreads one entry over a range of blocks, and returns how much comes back to the first.
static float spread(Block **blocks, uint32_t count, const float *turns) {
    for (uint32_t i = 0; i < count; i++)
        blocks[i]->frequency = i == 0;
    float returning = 0;
    for (uint32_t i = 0; i < count; i++) {
        Block *block = blocks[i];
        if (i && block_is_loop_header(block))
            block->frequency *= turns[block->index];
        float total = 0;
        for (uint32_t j = 0; j < block->successors.count; j++)
            total += edge_weight(block, block->successors.items[j]);
        for (uint32_t j = 0; j < block->successors.count; j++) {
            Block *successor = block->successors.items[j];
            float flow = block->frequency * (edge_weight(block, successor) / total);
            if (successor == blocks[0])
                returning += flow;
            else if (successor->index > block->index)
                successor->frequency += flow;
        }
    }
    return returning;
}

void graph_estimate_frequencies(Graph *graph) {
    float *turns = COMPILATION_NEW(graph->compilation, float, graph->blocks.count);
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        const Loop *loop = graph->loops.items[i];
        float leaving = 1 - spread(graph->blocks.items + loop->header->index, loop->block_count, turns);
        turns[loop->header->index] = leaving * MOST_TURNS > 1 ? 1 / leaving : MOST_TURNS;
    }
    spread(graph->blocks.items, graph->blocks.count, turns);
}
