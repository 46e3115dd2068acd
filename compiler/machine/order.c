// The order of blocks for register allocation: reverse postorder, with the blocks of each loop drawn
// together.
//
// A loop is the target of an edge that goes backwards in reverse postorder, with all later blocks that reach
// that edge. This also covers irreducible flow, where a loop merely gains the blocks of its side entrances.
#include "compiler/machine/passes.h"

enum { UNREACHED = UINT32_MAX, REACHED = UINT32_MAX - 1 };

typedef struct Visit {
    MachineBlock *block;
    uint32_t done; // successors
} Visit;

// The likelier side of a branch is searched last, which puts it straight after the branch.
static MachineBlock *successor_to_search(const MachineBlock *block, uint32_t turn) {
    if (block->successor_count == 2 && block->successors[1]->frequency > block->successors[0]->frequency)
        return block->successors[turn];
    return block->successors[block->successor_count - 1 - turn];
}

static void sort_in_reverse_postorder(MachineFunction *function) {
    uint32_t total = function->blocks.count, depth = 0, first = total;
    MachineBlock **sorted = COMPILATION_NEW(function->compilation, MachineBlock *, total);
    Visit *stack = COMPILATION_NEW(function->compilation, Visit, total);
    for (uint32_t i = 0; i < total; i++) {
        MachineBlock *block = function->blocks.items[i];
        block->order = UNREACHED;
        block->predecessor_count = 0;
        block->loop = NULL;
    }
    stack[depth++] = (Visit){function->blocks.items[0], 0};
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (top->done == top->block->successor_count) {
            sorted[--first] = top->block;
            depth--;
            continue;
        }
        MachineBlock *next = successor_to_search(top->block, top->done++);
        if (next->order == UNREACHED) {
            next->order = REACHED;
            stack[depth++] = (Visit){next, 0};
        }
    }
    function->blocks.count = total - first;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        function->blocks.items[i] = sorted[first + i];
        function->blocks.items[i]->order = i;
    }
}

static void find_predecessors(MachineFunction *function) {
    MachineBlock **blocks = function->blocks.items;
    for (uint32_t i = 0; i < function->blocks.count; i++)
        for (uint32_t j = 0; j < blocks[i]->successor_count; j++)
            blocks[i]->successors[j]->predecessor_count++;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        blocks[i]->predecessors =
            COMPILATION_NEW(function->compilation, MachineBlock *, blocks[i]->predecessor_count);
        blocks[i]->predecessor_count = 0;
    }
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        for (uint32_t j = 0; j < blocks[i]->successor_count; j++) {
            MachineBlock *target = blocks[i]->successors[j];
            if (!target->predecessor_count ||
                target->predecessors[target->predecessor_count - 1] != blocks[i])
                target->predecessors[target->predecessor_count++] = blocks[i];
        }
    }
}

typedef struct LoopSearch {
    MachineBlock **stack;
    uint32_t depth;
    MachineLoop **seen_by; // for each block
    MachineLoop *loop;
} LoopSearch;

static void reach(LoopSearch *search, MachineBlock *block) {
    if (block->order > search->loop->header->order && search->seen_by[block->order] != search->loop) {
        search->seen_by[block->order] = search->loop;
        search->stack[search->depth++] = block;
    }
}

// Inner loops have been found already.
static void fill_loop(LoopSearch *search) {
    MachineLoop *loop = search->loop;
    loop->header->loop = loop;
    loop->entry_frequency = machine_edge_frequency(loop->header->predecessors[0], loop->header);
    for (uint32_t i = 0; i < loop->header->predecessor_count; i++)
        reach(search, loop->header->predecessors[i]);
    while (search->depth) {
        MachineBlock *block = search->stack[--search->depth];
        MachineLoop *inner = block->loop;
        if (!inner) {
            block->loop = loop;
        } else {
            if (!inner->parent)
                inner->parent = loop;
            loop->has_inner_loop = true;
            for (; inner != loop; inner = inner->parent ? inner->parent : loop)
                reach(search, inner->header);
        }
        loop->has_side_entrance |= block->predecessors[0]->order < loop->header->order;
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            reach(search, block->predecessors[i]);
    }
}

static bool find_loops(MachineFunction *function) {
    LoopSearch search = {0};
    for (uint32_t i = function->blocks.count; i-- > 1;) {
        MachineBlock *block = function->blocks.items[i];
        if (block->predecessors[block->predecessor_count - 1]->order < i)
            continue;
        if (!search.stack) {
            search.stack = COMPILATION_NEW(function->compilation, MachineBlock *, function->blocks.count);
            search.seen_by = COMPILATION_NEW(function->compilation, MachineLoop *, function->blocks.count);
        }
        search.loop = COMPILATION_NEW(function->compilation, MachineLoop, 1);
        search.loop->header = block;
        fill_loop(&search);
    }
    return search.loop != NULL;
}

// Gives each loop a run of places as long as it has blocks, and fills the runs in reverse postorder.
static void draw_loops_together(MachineFunction *function) {
    uint32_t count = function->blocks.count, next_outside = 0;
    MachineBlock **blocks = function->blocks.items;
    MachineBlock **sorted = COMPILATION_NEW(function->compilation, MachineBlock *, count);
    // Both are indexed by the order of a loop's header.
    uint32_t *sizes = COMPILATION_NEW(function->compilation, uint32_t, count);
    uint32_t *next_place = COMPILATION_NEW(function->compilation, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        for (const MachineLoop *loop = blocks[i]->loop; loop; loop = loop->parent)
            sizes[loop->header->order]++;
    for (uint32_t i = 0; i < count; i++) {
        bool is_header = machine_is_loop_header(blocks[i]);
        const MachineLoop *around = is_header ? blocks[i]->loop->parent : blocks[i]->loop;
        uint32_t *place = around ? &next_place[around->header->order] : &next_outside;
        sorted[*place] = blocks[i];
        next_place[i] = *place + 1;
        *place += is_header ? sizes[i] : 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (machine_is_loop_header(sorted[i]))
            sorted[i]->loop->last = sorted[i + sizes[sorted[i]->order] - 1];
        blocks[i] = sorted[i];
        blocks[i]->order = i;
    }
}

void machine_order_blocks(MachineFunction *function) {
    sort_in_reverse_postorder(function);
    find_predecessors(function);
    if (find_loops(function))
        draw_loops_together(function);
}
