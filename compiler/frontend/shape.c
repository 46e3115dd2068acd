// Basic blocks and loops of bytecode. Loops are found in one depth-first search, after Wei, Mao, Zou and
// Chen, "A New Algorithm for Identifying Loops in Decompilation".
#include "compiler/frontend/shape.h"

// What keeps the compiler's stack, and the memory of the frame states, within bounds.
enum { LONGEST_PATH = 4000, MOST_LOCALS_TIMES_LENGTH = 1 << 23 };

static bool is_switch(Bytecode opcode) {
    return opcode == BYTECODE_TABLESWITCH || opcode == BYTECODE_LOOKUPSWITCH;
}

static bool is_conditional(Bytecode opcode) {
    return (opcode >= BYTECODE_IFEQ && opcode <= BYTECODE_IF_ACMPNE) || opcode == BYTECODE_IFNULL ||
           opcode == BYTECODE_IFNONNULL;
}

static bool falls_through(Bytecode opcode) {
    return !(opcode >= BYTECODE_GOTO && opcode <= BYTECODE_RETURN) && opcode != BYTECODE_ATHROW &&
           opcode != BYTECODE_GOTO_W;
}

static bool can_throw(Bytecode opcode) {
    switch (opcode) {
    case BYTECODE_LDC ... BYTECODE_LDC2_W:
    case BYTECODE_IALOAD ... BYTECODE_SALOAD:
    case BYTECODE_IASTORE ... BYTECODE_SASTORE:
    case BYTECODE_IDIV ... BYTECODE_LDIV:
    case BYTECODE_IREM ... BYTECODE_LREM:
    case BYTECODE_GETSTATIC ... BYTECODE_MONITOREXIT:
    case BYTECODE_MULTIANEWARRAY: return true;
    default: return false;
    }
}

uint32_t switch_case_count(const uint8_t *code, uint32_t bci) {
    const uint8_t *operands = bytecode_switch_operands(code, bci);
    return code[bci] == BYTECODE_TABLESWITCH ? read_u32(operands + 8) - read_u32(operands + 4) + 1
                                             : read_u32(operands + 4);
}

int32_t switch_case_key(const uint8_t *code, uint32_t bci, uint32_t index) {
    const uint8_t *operands = bytecode_switch_operands(code, bci);
    return (int32_t)(code[bci] == BYTECODE_TABLESWITCH ? read_u32(operands + 4) + index
                                                       : read_u32(operands + 8 + 8 * (size_t)index));
}

static uint32_t target_count(const uint8_t *code, uint32_t bci) {
    Bytecode opcode = code[bci];
    if (is_switch(opcode))
        return 1 + switch_case_count(code, bci);
    return is_conditional(opcode) || opcode == BYTECODE_GOTO || opcode == BYTECODE_GOTO_W;
}

static uint32_t target_of(const uint8_t *code, uint32_t bci, uint32_t index) {
    if (!is_switch(code[bci]))
        return bci + (code[bci] == BYTECODE_GOTO_W ? read_u32(code + bci + 1)
                                                   : (uint32_t)(int16_t)read_u16(code + bci + 1));
    size_t stride = code[bci] == BYTECODE_TABLESWITCH ? 4 : 8;
    return bci + read_u32(bytecode_switch_operands(code, bci) + (index ? 12 + stride * (index - 1) : 0));
}

// Sets a 1 at the start of each block. Returns false for a subroutine.
static bool mark_starts(const Method *method, uint32_t entry_bci, uint16_t *starts) {
    const uint8_t *code = method->code;
    starts[0] = starts[entry_bci] = 1;
    for (uint32_t bci = 0, next; bci < method->code_length; bci = next) {
        if (code[bci] == BYTECODE_JSR || code[bci] == BYTECODE_JSR_W)
            return false;
        next = next_bci(code, bci);
        uint32_t count = target_count(code, bci);
        for (uint32_t i = 0; i < count; i++)
            starts[target_of(code, bci, i)] = 1;
        if (count || !falls_through(code[bci]))
            starts[next] = 1;
    }
    for (const ExceptionHandler *handler = method->handlers;
         handler < method->handlers + method->handler_count; handler++)
        starts[handler->start] = starts[handler->end] = starts[handler->handler] = 1;
    return true;
}

// `numbers` has the index of the block at each bci where one starts.
static void connect_block(Shape *shape, ShapeBlock *block, ShapeBlock *blocks, const uint16_t *numbers) {
    const Method *method = shape->method;
    const uint8_t *code = method->code;
    uint32_t last = block->start;
    bool throws = false;
    for (uint32_t bci = block->start; bci < block->end; bci = next_bci(code, bci)) {
        throws |= can_throw(code[bci]);
        last = bci;
    }
    for (uint32_t i = 0, count = target_count(code, last); i < count; i++)
        LIST_PUSH(shape->compilation, block->successors, &blocks[numbers[target_of(code, last, i)]]);
    if (falls_through(code[last]) && block->end < method->code_length)
        LIST_PUSH(shape->compilation, block->successors, block + 1);
    for (unsigned i = 0; throws && i < method->handler_count; i++) {
        const ExceptionHandler *handler = &method->handlers[i];
        if (block->start < handler->start || block->start >= handler->end)
            continue;
        LIST_PUSH(shape->compilation, block->handlers, handler);
        LIST_PUSH(shape->compilation, block->successors, &blocks[numbers[handler->handler]]);
        throws = handler->catch_type != 0;
    }
}

// Records that `block` is in the loop of `header`, keeping its chain of headers sorted from the inside out.
static void add_to_loop(ShapeBlock *block, ShapeBlock *header) {
    while (header && block != header) {
        ShapeBlock *known = block->header;
        if (!known || known->depth < header->depth) {
            block->header = header;
            block = header;
            header = known;
        } else {
            block = known;
        }
    }
}

// What to go to in place of a block whose loop the search has left: the same code outside of that loop.
static ShapeBlock *outside_finished_loops(Shape *shape, ShapeBlock *block) {
    while (block->header && !block->header->depth) {
        if (!block->duplicate) {
            ShapeBlock *copy = COMPILATION_NEW(shape->compilation, ShapeBlock, 1);
            *copy = (ShapeBlock){.start = block->start, .end = block->end, .handlers = block->handlers};
            for (uint32_t i = 0; i < block->successors.count; i++)
                LIST_PUSH(shape->compilation, copy->successors, block->successors.items[i]);
            block->duplicate = copy;
        }
        block = block->duplicate;
    }
    return block;
}

// `budget` is how many more blocks may be visited. Returns false when it runs out.
static bool search(Shape *shape, ShapeBlock *block, uint32_t depth, uint32_t *budget) {
    if (!(*budget)-- || depth > LONGEST_PATH)
        return false;
    block->is_visited = true;
    block->depth = depth;
    for (uint32_t i = block->successors.count; i-- > 0;) {
        ShapeBlock *successor = outside_finished_loops(shape, block->successors.items[i]);
        block->successors.items[i] = successor;
        if (!successor->is_visited && !search(shape, successor, depth + 1, budget))
            return false;
        if (successor->depth)
            successor->is_loop_header = shape->has_loop = true;
        add_to_loop(block, successor->depth ? successor : successor->header);
    }
    block->depth = 0;
    block->index = shape->blocks.count;
    LIST_PUSH(shape->compilation, shape->blocks, block);
    return true;
}

Shape *shape_of(Compilation *compilation, const Method *method, uint32_t entry_bci) {
    uint16_t *numbers = COMPILATION_NEW(compilation, uint16_t, method->code_length + 1U);
    if ((size_t)method->max_locals * method->code_length > MOST_LOCALS_TIMES_LENGTH ||
        !mark_starts(method, entry_bci, numbers))
        return NULL;
    uint32_t count = 0;
    for (uint32_t bci = 0; bci < method->code_length; bci++)
        count += numbers[bci];
    ShapeBlock *blocks = COMPILATION_NEW(compilation, ShapeBlock, count);
    for (uint32_t bci = 0, next = 0; bci < method->code_length; bci++) {
        if (numbers[bci]) {
            numbers[bci] = (uint16_t)next;
            blocks[next++].start = bci;
        }
        blocks[next - 1].end = bci + 1;
    }

    Shape *shape = COMPILATION_NEW(compilation, Shape, 1);
    *shape = (Shape){.compilation = compilation, .method = method, .words = method->max_locals / 64U + 1};
    for (uint32_t i = 0; i < count; i++)
        connect_block(shape, &blocks[i], blocks, numbers);
    shape_find_live_locals(shape, blocks, count);

    // The method's own entry goes first, so that the loops are those of the source wherever the code enters.
    uint32_t budget = count * 8 + 64;
    if (!search(shape, blocks, 1, &budget))
        return NULL;
    shape->entry = outside_finished_loops(shape, &blocks[numbers[entry_bci]]);
    if (!shape->entry->is_visited && !search(shape, shape->entry, 1, &budget))
        return NULL;
    if (shape->has_loop)
        shape_find_assigned_locals(shape);
    return shape;
}
