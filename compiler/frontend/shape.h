// The shape of a method's bytecode: its basic blocks, their loops, and which locals are live where.
//
// Every loop is entered through its header. Where the bytecode, or an entry for on-stack replacement, jumps
// into the middle of one, the blocks from there to the header are duplicated; so several may start at one
// bci.
#pragma once

#include "compiler/ssa/compilation.h"
#include "runtime/classes/bytecode.h"
#include "runtime/classes/class.h"

typedef struct ShapeBlock {
    uint32_t start, end;
    // After a conditional branch, the target and then the next block. After a switch, the default and then
    // each case. The handlers follow, in the order of `handlers`.
    LIST(struct ShapeBlock *) successors;
    LIST(const ExceptionHandler *) handlers; // those that cover it, unless nothing in it can throw
    uint32_t index;                          // in Shape.blocks
    bool is_loop_header;
    uint64_t *assigned; // for a loop header, a bit for each local that the loop stores into

    // For the search for loops.
    bool is_visited;
    uint32_t depth;            // on the search's path, or 0
    struct ShapeBlock *header; // of the innermost loop around it, besides its own
    struct ShapeBlock *duplicate;
} ShapeBlock;

typedef struct Shape {
    Compilation *compilation;
    const Method *method;
    ShapeBlock *entry;
    LIST(ShapeBlock *) blocks; // in postorder: but for back edges, successors come first
    bool has_loop;
    uint32_t words; // in a set of locals
    uint64_t *live; // such a set for each bci: the locals that may be read from there on
} Shape;

// NULL if the method has subroutines, is too large, or has loops too tangled to separate.
Shape *shape_of(Compilation *compilation, const Method *method, uint32_t entry_bci);

// The type of a local that is live at the entry.
BasicType shape_local_type(Shape *shape, unsigned slot);

static inline bool locals_contain(const uint64_t *set, unsigned slot) {
    return set[slot / 64] >> slot % 64 & 1;
}

static inline const uint64_t *shape_live_at(const Shape *shape, uint32_t bci) {
    return shape->live + (size_t)bci * shape->words;
}

static inline ShapeBlock *shape_handler(const ShapeBlock *block, uint32_t index) {
    return block->successors.items[block->successors.count - block->handlers.count + index];
}

static inline uint32_t next_bci(const uint8_t *code, uint32_t bci) {
    int8_t length = bytecode_info[code[bci]].length;
    return bci + (LIKELY(length) ? (uint32_t)length : bytecode_length(code, bci));
}

// What an instruction does with a local. iinc both reads and writes.
typedef struct LocalAccess {
    uint16_t slot;
    BasicType type;
    bool reads, writes;
} LocalAccess;

static inline LocalAccess local_access(const uint8_t *instruction) {
    static const BasicType types[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_REFERENCE};
    bool is_wide = instruction[0] == BYTECODE_WIDE;
    Bytecode opcode = instruction[is_wide];
    bool is_store = opcode >= BYTECODE_ISTORE;
    LocalAccess access = {.type = TYPE_INT, .reads = !is_store, .writes = is_store};
    switch (opcode) {
    case BYTECODE_ILOAD_0 ... BYTECODE_ALOAD_3:
    case BYTECODE_ISTORE_0 ... BYTECODE_ASTORE_3: {
        unsigned form = opcode - (is_store ? BYTECODE_ISTORE_0 : BYTECODE_ILOAD_0);
        access.slot = form % 4;
        access.type = types[form / 4];
        return access;
    }
    case BYTECODE_ILOAD ... BYTECODE_ALOAD:
    case BYTECODE_ISTORE ... BYTECODE_ASTORE:
        access.type = types[opcode - (is_store ? BYTECODE_ISTORE : BYTECODE_ILOAD)];
        break;
    case BYTECODE_IINC: access.reads = true; break;
    default: return (LocalAccess){0};
    }
    access.slot = is_wide ? read_u16(instruction + 2) : instruction[1];
    return access;
}

// The cases of a tableswitch or lookupswitch.
uint32_t switch_case_count(const uint8_t *code, uint32_t bci);
int32_t switch_case_key(const uint8_t *code, uint32_t bci, uint32_t index);

// For shape_of: fills in `live`, given the blocks in the order of the bytecode; and, once the loops are
// known, `assigned`.
void shape_find_live_locals(Shape *shape, ShapeBlock *blocks, uint32_t count);
void shape_find_assigned_locals(Shape *shape);
