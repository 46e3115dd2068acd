// The order of blocks in the code. Edges become fall-throughs from the most frequent down, which links the
// blocks into chains; the chains keep their order, except that rare ones come later and cold ones last.
#include "compiler/machine/passes.h"

#include <stdlib.h>

typedef struct Edge {
    float frequency;
    uint32_t from, to;
} Edge;

typedef struct Link {
    MachineBlock *next;
    uint32_t other_end; // of the chain, for its first and its last block
    bool has_previous, is_reached;
} Link;

static bool is_cold(const MachineBlock *block) {
    return block->frequency < MACHINE_COLD && block->order != 0;
}

static MachineBlock *skip_empty_blocks(MachineBlock *block) {
    // The limit ends the search in an empty loop.
    for (int step = 0; step < 8 && block->first->opcode == MACHINE_JUMP; step++)
        block = block->successors[0];
    return block;
}

static int compare_edges(const void *left_edge, const void *right_edge) {
    const Edge *left = left_edge, *right = right_edge;
    if (left->frequency != right->frequency)
        return left->frequency > right->frequency ? -1 : 1;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    return left->to < right->to ? -1 : left->to > right->to;
}

// Bypasses empty blocks, and returns how many edges could fall through.
static uint32_t collect_edges(MachineFunction *function, Link *links, Edge *edges) {
    MachineBlock **pending = COMPILATION_NEW(function->compilation, MachineBlock *, function->blocks.count);
    uint32_t count = 0, pending_count = 1;
    pending[0] = function->blocks.items[0];
    links[0].is_reached = true;
    while (pending_count) {
        MachineBlock *block = pending[--pending_count];
        MachineOpcode ending = block->last->opcode;
        uint32_t candidates =
            ending == MACHINE_BRANCH ? 2 : ending == MACHINE_JUMP || ending == MACHINE_CATCH;
        for (uint32_t i = 0; i < candidates; i++) {
            const MachineBlock *target = skip_empty_blocks(block->successors[i]);
            // Falling through saves a whole jump here, but only turns a branch round. Thus a loop that tests
            // at its top is rotated.
            float bonus = ending == MACHINE_BRANCH ? 1 : 1.05F;
            float frequency = machine_edge_frequency(block, block->successors[i]) * bonus;
            if (is_cold(block) == is_cold(target))
                edges[count++] = (Edge){frequency, block->order, target->order};
        }
        for (uint32_t i = 0; i < block->successor_count; i++) {
            MachineBlock *target = block->successors[i] = skip_empty_blocks(block->successors[i]);
            if (!links[target->order].is_reached) {
                links[target->order].is_reached = true;
                pending[pending_count++] = target;
            }
        }
    }
    return count;
}

static void link_chains(MachineBlock **blocks, Link *links, const Edge *edges, uint32_t edge_count) {
    for (const Edge *edge = edges; edge < edges + edge_count; edge++) {
        Link *from = &links[edge->from], *to = &links[edge->to];
        if (from->next || to->has_previous || from->other_end == edge->to)
            continue;
        uint32_t first = from->other_end, last = to->other_end;
        from->next = blocks[edge->to];
        to->has_previous = true;
        links[first].other_end = last;
        links[last].other_end = first;
    }
}

typedef enum Warmth { WARMTH_USUAL, WARMTH_RARE, WARMTH_COLD } Warmth;

// Only a profile is trusted to say that a block is rare: within its loop, or else within the function.
static Warmth chain_warmth(const MachineFunction *function, const Link *links, const MachineBlock *first) {
    if (is_cold(first))
        return WARMTH_COLD;
    if (first->order == 0 || function->compilation->tier != TIER_OPTIMIZED)
        return WARMTH_USUAL;
    for (const MachineBlock *block = first; block; block = links[block->order].next)
        if (block->frequency * 20 >= (block->loop ? block->loop->header->frequency : 1) &&
            block->frequency * 50 >= 1)
            return WARMTH_USUAL;
    return WARMTH_RARE;
}

void machine_lay_out_blocks(MachineFunction *function) {
    uint32_t count = function->blocks.count, placed = 0;
    if (count == 1)
        return;
    MachineBlock **blocks = function->blocks.items;
    Link *links = COMPILATION_NEW(function->compilation, Link, count);
    Edge *edges = COMPILATION_NEW(function->compilation, Edge, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        blocks[i]->order = links[i].other_end = i;
    uint32_t edge_count = collect_edges(function, links, edges);
    qsort(edges, edge_count, sizeof *edges, compare_edges);
    link_chains(blocks, links, edges, edge_count);

    MachineBlock **sorted = COMPILATION_NEW(function->compilation, MachineBlock *, count);
    for (Warmth warmth = WARMTH_USUAL; warmth <= WARMTH_COLD; warmth++) {
        for (uint32_t i = 0; i < count; i++) {
            if (!links[i].is_reached || links[i].has_previous ||
                chain_warmth(function, links, blocks[i]) != warmth)
                continue;
            for (MachineBlock *block = blocks[i]; block; block = links[block->order].next)
                sorted[placed++] = block;
        }
    }
    function->blocks.count = placed;
    for (uint32_t i = 0; i < placed; i++) {
        blocks[i] = sorted[i];
        blocks[i]->order = i;
    }
}
