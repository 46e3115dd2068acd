// Which locals bytecode reads and writes. A long or double counts as its first slot.
#include "compiler/frontend/shape.h"

#include <string.h>

static void add_local(uint64_t *set, unsigned slot) {
    set[slot / 64] |= 1ULL << slot % 64;
}

static void add_all(const Shape *shape, uint64_t *set, const uint64_t *more) {
    for (uint32_t i = 0; i < shape->words; i++)
        set[i] |= more[i];
}

// `scratch` has room for two sets, and `bcis` for the block's instructions. Returns whether more locals are
// live at the block's start than before.
static bool update_block(Shape *shape, const ShapeBlock *block, uint64_t *scratch, uint16_t *bcis) {
    const uint8_t *code = shape->method->code;
    uint64_t *live = memset(scratch, 0, 2 * sizeof(uint64_t) * shape->words);
    uint64_t *in_handlers = scratch + shape->words;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        bool is_handler = i >= block->successors.count - block->handlers.count;
        add_all(shape, is_handler ? in_handlers : live,
                shape_live_at(shape, block->successors.items[i]->start));
    }
    uint32_t count = 0;
    for (uint32_t bci = block->start; bci < block->end; bci = next_bci(code, bci))
        bcis[count++] = (uint16_t)bci;
    bool has_changed = false;
    while (count--) {
        LocalAccess access = local_access(code + bcis[count]);
        if (access.reads)
            add_local(live, access.slot);
        else if (access.writes)
            live[access.slot / 64] &= ~(1ULL << access.slot % 64);
        uint64_t *recorded = shape->live + (size_t)bcis[count] * shape->words;
        has_changed = false;
        for (uint32_t i = 0; i < shape->words; i++) {
            has_changed |= recorded[i] != (live[i] | in_handlers[i]);
            recorded[i] = live[i] | in_handlers[i];
        }
    }
    return has_changed;
}

void shape_find_live_locals(Shape *shape, ShapeBlock *blocks, uint32_t count) {
    size_t length = shape->method->code_length;
    shape->live = COMPILATION_NEW(shape->compilation, uint64_t, (length + 2) * shape->words);
    uint16_t *bcis = COMPILATION_NEW(shape->compilation, uint16_t, length);
    bool goes_back = false;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < blocks[i].successors.count; j++)
            goes_back |= blocks[i].successors.items[j] <= &blocks[i];
    bool has_changed;
    do {
        has_changed = false;
        for (uint32_t i = count; i-- > 0;)
            has_changed |= update_block(shape, &blocks[i], shape->live + length * shape->words, bcis);
    } while (has_changed && goes_back);
}

void shape_find_assigned_locals(Shape *shape) {
    const uint8_t *code = shape->method->code;
    for (uint32_t i = 0; i < shape->blocks.count; i++)
        if (shape->blocks.items[i]->is_loop_header)
            shape->blocks.items[i]->assigned = COMPILATION_NEW(shape->compilation, uint64_t, shape->words);
    // In postorder, a header comes after all of its loop.
    for (uint32_t i = 0; i < shape->blocks.count; i++) {
        ShapeBlock *block = shape->blocks.items[i];
        ShapeBlock *header = block->is_loop_header ? block : block->header;
        for (uint32_t bci = block->start; header && bci < block->end; bci = next_bci(code, bci)) {
            LocalAccess access = local_access(code + bci);
            if (access.writes)
                add_local(header->assigned, access.slot);
        }
        if (block->is_loop_header && block->header)
            add_all(shape, block->header->assigned, block->assigned);
    }
}

// Verified code reads a local as the same type on every path, so the first read that is found will do.
static BasicType find_read(const Shape *shape, const ShapeBlock *block, unsigned slot, bool *is_visited) {
    if (is_visited[block->index] || !locals_contain(shape_live_at(shape, block->start), slot))
        return TYPE_VOID;
    is_visited[block->index] = true;
    const uint8_t *code = shape->method->code;
    uint32_t first = 0;
    for (uint32_t bci = block->start; bci < block->end; bci = next_bci(code, bci)) {
        LocalAccess access = local_access(code + bci);
        if (access.reads && access.slot == slot)
            return access.type;
        if (access.writes && access.slot == slot) {
            first = block->successors.count - block->handlers.count;
            break;
        }
    }
    BasicType type = TYPE_VOID;
    for (uint32_t i = first; type == TYPE_VOID && i < block->successors.count; i++)
        type = find_read(shape, block->successors.items[i], slot, is_visited);
    return type;
}

BasicType shape_local_type(Shape *shape, unsigned slot) {
    return find_read(shape, shape->entry, slot,
                     COMPILATION_NEW(shape->compilation, bool, shape->blocks.count));
}
