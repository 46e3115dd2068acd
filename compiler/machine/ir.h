// The machine-level IR: what lowering produces and a back end consumes.
//
// It follows MIR's instruction set, in three-address form over typed virtual registers, and adds what Java
// needs: frame states, guards, polls, atomics and a few arithmetic operations. It is in SSA form. A register
// is assigned either by one instruction, or by one edge move on each edge into a block, which makes it a phi.
//
// A producer need not know the target. Any operand may be a constant or a root, edges need not be split,
// blocks may come in any order after the entry, and unreachable blocks and unused results are removed. It
// does have to keep two rules: an address inside an object is not live across a safepoint, and an INT32 index
// is not negative.
#pragma once

#include "compiler/ssa/compilation.h"

typedef enum __attribute__((packed)) MachineType {
    MACHINE_VOID,
    MACHINE_INT32,
    MACHINE_INT64,
    MACHINE_FLOAT,
    MACHINE_DOUBLE,
    MACHINE_REFERENCE, // a Ref that the collector updates; instructions treat it as an INT32
    MACHINE_VECTOR16,  // of so many bytes; never live across a call or a safepoint
    MACHINE_VECTOR32,
} MachineType;

typedef enum __attribute__((packed)) OperandKind {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_CONSTANT, // a REFERENCE constant is null or an object of the image
    OPERAND_ROOT,     // the Ref in the root at region offset `constant`, which stands for one object for ever
    OPERAND_OBJECT,   // only in a frame state: an object that has not been allocated
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    MachineType type;
    uint8_t physical; // after allocation: the processor register that holds it, or 0
    uint32_t id;      // of a register; never 0
    union {
        int64_t constant; // 32-bit values are sign-extended; floating ones are their bits
        struct MachineObject *object;
    };
} Operand;

#define NO_OPERAND ((Operand){0})

// With floating operands, EQUAL to GREATER_EQUAL are false for NaN except NOT_EQUAL, and the four unsigned
// conditions are their variants that are true for NaN.
typedef enum __attribute__((packed)) MachineCondition {
    WHEN_EQUAL,
    WHEN_NOT_EQUAL,
    WHEN_LESS,
    WHEN_GREATER_EQUAL,
    WHEN_GREATER,
    WHEN_LESS_EQUAL,
    WHEN_BELOW,
    WHEN_ABOVE_EQUAL,
    WHEN_ABOVE,
    WHEN_BELOW_EQUAL,
    WHEN_NO_BITS, // (a & b) == 0
    WHEN_ANY_BITS,
} MachineCondition;

typedef enum __attribute__((packed)) AddressSpace {
    ADDRESS_OBJECT, // `base` is a Ref
    ADDRESS_REGION, // `base` is an unsigned offset in the region, or absent
    ADDRESS_THREAD, // in the Thread; no `base`
    ADDRESS_RAW,    // `base` is an INT64 address
} AddressSpace;

// space(base) + (index << shift) + displacement. `index` is optional, and `shift` is at most 3.
typedef struct MachineAddress {
    AddressSpace space;
    uint8_t shift;
    int32_t displacement;
    Operand base, index;
} MachineAddress;

typedef struct MachineField {
    uint32_t offset; // from the start of the object
    BasicType type;
    Operand value;
} MachineField;

// An object that deoptimisation allocates. Within a frame state, one MachineObject is one object. Fields that
// are not listed are zero, and cycles are allowed.
typedef struct MachineObject {
    Class *class;
    Method *box_factory; // if not NULL, the static method that makes the object from its only field
    uint32_t length;     // of an array
    uint32_t lock_count; // how often the thread has locked it
    uint32_t field_count;
    uint32_t visit, number; // private to the back end
    MachineField fields[];
} MachineObject;

// How the interpreter takes over from the innermost scope of a state.
typedef enum __attribute__((packed)) Continuation {
    CONTINUE_AT,    // it executes the instruction at bci; a call's result is dropped
    CONTINUE_AFTER, // the call completes the instruction, and its result, if any, is pushed
    CONTINUE_NEVER, // the state only serves stack traces: values are ignored, and the frame stays compiled
} Continuation;

// The interpreter's view of one activation. A scope that is inside a call has the arguments popped. States
// may be shared between instructions, and as callers.
typedef struct MachineState {
    const struct MachineState *caller; // the scope that this one is inlined into
    Method *method;
    uint32_t bci;
    uint16_t local_count, stack_size; // locals from local_count to max_locals are dead
    Continuation continuation;
    struct StateUses *uses; // private to the back end, as is the next
    uint32_t scope_offset;
    Operand lock; // what a synchronized method has locked, if anything
    // Locals, then the stack, one for each slot: NO_OPERAND if dead, and for the second slot of a wide value.
    Operand values[];
} MachineState;

enum {
    MACHINE_IS_PURE = 1 << 0, // removed if its result is unused, unless it has a state
    MACHINE_IS_COMMUTATIVE = 1 << 1,
    MACHINE_HAS_ADDRESS = 1 << 2, // operands 0 and 1 are a base and an index
    MACHINE_IS_CALL = 1 << 3,
    MACHINE_ENDS_BLOCK = 1 << 4,
};

// Arithmetic is Java's, in the type of the result. A shift's count is an INT32 and is masked. Integer
// division needs a divisor that is not zero. An operand count of -1 means any number.
#define MACHINE_OPCODES(X) \
    X(PARAMETER, 0, MACHINE_IS_PURE) \
    X(MOVE, 1, MACHINE_IS_PURE) /* keeps the bits, between any types; narrowing truncates, but a REFERENCE \
                                   must fit */ \
    X(ADD, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(SUBTRACT, 2, MACHINE_IS_PURE) \
    X(MULTIPLY, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(DIVIDE, 2, MACHINE_IS_PURE) \
    X(REMAINDER, 2, MACHINE_IS_PURE) /* integers only */ \
    X(DIVIDE_UNSIGNED, 2, MACHINE_IS_PURE) \
    X(REMAINDER_UNSIGNED, 2, MACHINE_IS_PURE) \
    X(MULTIPLY_HIGH, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) /* these two are INT64 only */ \
    X(MULTIPLY_HIGH_UNSIGNED, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(AND, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(OR, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(XOR, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(SHIFT_LEFT, 2, MACHINE_IS_PURE) \
    X(SHIFT_RIGHT, 2, MACHINE_IS_PURE) \
    X(SHIFT_RIGHT_UNSIGNED, 2, MACHINE_IS_PURE) \
    X(ROTATE_LEFT, 2, MACHINE_IS_PURE) \
    X(ROTATE_RIGHT, 2, MACHINE_IS_PURE) \
    X(MINIMUM, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) /* as Math.min, for all four types */ \
    X(MAXIMUM, 2, MACHINE_IS_PURE | MACHINE_IS_COMMUTATIVE) \
    X(NEGATE, 1, MACHINE_IS_PURE) \
    X(ABSOLUTE, 1, MACHINE_IS_PURE) \
    X(SQUARE_ROOT, 1, MACHINE_IS_PURE) \
    X(FLOOR, 1, MACHINE_IS_PURE) \
    X(CEILING, 1, MACHINE_IS_PURE) \
    X(ROUND_EVEN, 1, MACHINE_IS_PURE) \
    X(COUNT_ONES, 1, MACHINE_IS_PURE) /* these three give an INT32 for either width */ \
    X(LEADING_ZEROS, 1, MACHINE_IS_PURE) \
    X(TRAILING_ZEROS, 1, MACHINE_IS_PURE) \
    X(REVERSE_BYTES, 1, MACHINE_IS_PURE) \
    X(EXTEND_BYTE, 1, MACHINE_IS_PURE)  /* i2b */ \
    X(EXTEND_SHORT, 1, MACHINE_IS_PURE) /* i2s */ \
    X(ZERO_EXTEND, 1, MACHINE_IS_PURE)  /* 32 bits to INT64 */ \
    X(CONVERT, 1, MACHINE_IS_PURE)      /* Java's cast between any two of the four numeric types */ \
    X(COMPARE, 2, MACHINE_IS_PURE)      /* -1, 0 or 1 */ \
    X(SET, 2, MACHINE_IS_PURE)          /* 1 if the condition holds, else 0 */ \
    X(SELECT, 4, MACHINE_IS_PURE) \
    X(ADDRESS, 2, MACHINE_IS_PURE | MACHINE_HAS_ADDRESS) \
    X(LOAD, 2, MACHINE_IS_PURE | MACHINE_HAS_ADDRESS) \
    X(STORE, 3, MACHINE_HAS_ADDRESS) \
    X(ADD_TO_MEMORY, 3, MACHINE_HAS_ADDRESS) /* not atomic, and without a result */ \
    X(MARK_CARD, 2, MACHINE_HAS_ADDRESS) \
    X(ATOMIC_ADD, 3, MACHINE_HAS_ADDRESS)           /* gives the old value */ \
    X(ATOMIC_SWAP, 3, MACHINE_HAS_ADDRESS)          /* likewise */ \
    X(COMPARE_AND_EXCHANGE, 4, MACHINE_HAS_ADDRESS) /* likewise */ \
    X(COMPARE_AND_SET, 4, MACHINE_HAS_ADDRESS)      /* gives 1 or 0 */ \
    /* On vectors. `access` is the type of a lane. */ \
    X(LOAD_VECTOR, 2, MACHINE_IS_PURE | MACHINE_HAS_ADDRESS) /* a narrow `access` is extended to INT32 */ \
    X(STORE_VECTOR, 3, MACHINE_HAS_ADDRESS) /* INT32 lanes must fit a narrow `access`, unsigned */ \
    X(LANEWISE, 2, \
      MACHINE_IS_PURE) /* the opcode `immediate` in each lane; a shift count is a DOUBLE's bits */ \
    X(SPREAD, 1, MACHINE_IS_PURE) /* the bits of a FLOAT or DOUBLE, repeated */ \
    X(WIDEN, 1, MACHINE_IS_PURE)  /* converts to lanes of the type `immediate`; VOID zero-extends to long */ \
    X(LANES_DOWN, 1, MACHINE_IS_PURE) /* as many bytes as `immediate` says, from that offset */ \
    X(END_VECTORS, 0, 0)              /* no vector is live */ \
    X(FENCE, 0, 0)                    /* a full fence */ \
    X(ORDERING, 0, 0)                 /* an acquire and release fence */ \
    X(SPIN_WAIT, 0, 0) \
    X(KEEP_ALIVE, 1, 0) /* a unary operation of type VOID */ \
    X(GUARD, 2, 0) \
    X(POLL, 0, 0) \
    X(CALL_JAVA, -1, MACHINE_IS_CALL) /* operand 0 is the method id */ \
    X(CALL_LEAF, -1, MACHINE_IS_CALL) \
    X(CALL_RUNTIME, -1, MACHINE_IS_CALL) \
    X(CALL_RARE, -1, MACHINE_IS_CALL) \
    X(MOVE_ALL, -1, 0)              /* made by register allocation: pairs of a target and a source */ \
    X(CATCH, 0, MACHINE_ENDS_BLOCK) /* follows a call */ \
    X(JUMP, 0, MACHINE_ENDS_BLOCK) \
    X(BRANCH, 2, MACHINE_ENDS_BLOCK) \
    X(SWITCH, 1, MACHINE_ENDS_BLOCK) \
    X(RETURN, -1, MACHINE_ENDS_BLOCK) \
    X(THROW, 1, MACHINE_ENDS_BLOCK) \
    X(DEOPTIMIZE, 0, MACHINE_ENDS_BLOCK) \
    X(UNREACHABLE, 0, MACHINE_ENDS_BLOCK)

typedef enum __attribute__((packed)) MachineOpcode {
#define X(name, operands, flags) MACHINE_##name,
    MACHINE_OPCODES(X)
#undef X
        MACHINE_OPCODE_COUNT
} MachineOpcode;

// For LANEWISE: all ones where the comparison holds.
#define LANES_EQUAL MACHINE_SET
#define LANES_GREATER MACHINE_COMPARE

typedef struct MachineOpcodeInfo {
    const char *name;
    int16_t operand_count;
    uint8_t flags;
} MachineOpcodeInfo;

extern const MachineOpcodeInfo machine_opcodes[MACHINE_OPCODE_COUNT];

typedef struct MachineInstruction {
    struct MachineInstruction *next;
    MachineOpcode opcode;
    MachineCondition condition;
    AddressSpace space;
    uint8_t shift;
    BasicType access; // the type in memory
    // Set by instruction selection: 1 + the index of an operand that stands for a load, whose base and index
    // are two extra operands at the end.
    uint8_t loaded_operand;
    uint16_t operand_count;
    // An address's displacement, a parameter's number, a runtime function's index, or a switch's lowest key.
    int32_t immediate;
    uint32_t trap;     // what a failed guard or null check reports
    uint32_t position; // private to the back end
    const MachineState *state;
    struct Snapshot *snapshot; // after allocation: where the values of the state are
    Operand result;
    Operand operands[];
} MachineInstruction;

// On the edge to `target`, the phi `result` takes `source`. The moves of an edge happen all at once.
typedef struct EdgeMove {
    struct EdgeMove *next;
    struct MachineBlock *target;
    Operand result, source;
} EdgeMove;

typedef struct MachineBlock {
    uint32_t id;
    // Runs per call of the function. Below MACHINE_COLD, a block is moved out of line.
    float frequency;
    MachineInstruction *first, *last;
    // BRANCH: taken, not taken. SWITCH: the default, then a block for each key. CATCH: returned, thrown.
    struct MachineBlock **successors;
    uint32_t successor_count;
    EdgeMove *moves;

    // Filled in by machine_order_blocks.
    struct MachineBlock **predecessors; // each once
    uint32_t predecessor_count;
    uint32_t order;           // the index in function->blocks
    struct MachineLoop *loop; // the innermost one around the block, or NULL
} MachineBlock;

// The blocks of a loop are consecutive in function->blocks.
typedef struct MachineLoop {
    struct MachineLoop *parent;
    MachineBlock *header, *last;
    float entry_frequency;
    bool has_inner_loop, has_side_entrance;
} MachineLoop;

#define MACHINE_COLD 0.001F

typedef struct MachineFunction {
    Compilation *compilation; // for its memory, and to bail out
    Method *method;
    // Entered from the interpreter at a loop header, with one INT64 parameter: the address of its local
    // Slots.
    bool is_loop_entry;
    bool is_for_image; // so it uses only what every supported processor has

    LIST(MachineBlock *) blocks; // the entry first; no edge leads to it
    uint32_t block_count;        // 1 + the highest id
    uint32_t register_count;     // 1 + the highest id
    MachineBlock *current;       // where the builder appends; set it freely
} MachineFunction;

static inline MachineType machine_type_of(BasicType type) {
    switch (type) {
    case TYPE_VOID: return MACHINE_VOID;
    case TYPE_LONG: return MACHINE_INT64;
    case TYPE_FLOAT: return MACHINE_FLOAT;
    case TYPE_DOUBLE: return MACHINE_DOUBLE;
    case TYPE_REFERENCE: return MACHINE_REFERENCE;
    default: return MACHINE_INT32;
    }
}

static inline bool machine_type_is_floating(MachineType type) {
    return type == MACHINE_FLOAT || type == MACHINE_DOUBLE;
}

static inline bool machine_type_is_wide(MachineType type) {
    return type == MACHINE_INT64 || type == MACHINE_DOUBLE;
}

static inline unsigned machine_type_size(MachineType type) {
    return type >= MACHINE_VECTOR16 ? 16U << (type - MACHINE_VECTOR16) : machine_type_is_wide(type) ? 8 : 4;
}

static inline bool machine_same_operand(Operand left, Operand right) {
    return left.kind == right.kind && left.id == right.id && left.constant == right.constant;
}

static inline bool machine_opcode_has(MachineOpcode opcode, unsigned flags) {
    return machine_opcodes[opcode].flags & flags;
}

// The condition that holds exactly when this one does not, and the one for exchanged operands.
MachineCondition machine_negate(MachineCondition condition, MachineType operand_type);
MachineCondition machine_mirror(MachineCondition condition);

static inline bool machine_is_loop_header(const MachineBlock *block) {
    return block->loop && block->loop->header == block;
}

static inline bool machine_has_condition(const MachineInstruction *instruction) {
    MachineOpcode opcode = instruction->opcode;
    return opcode == MACHINE_BRANCH || opcode == MACHINE_GUARD || opcode == MACHINE_SET ||
           opcode == MACHINE_SELECT;
}

// Whether the instruction has a state that the collector and the stack walker can meet.
static inline bool machine_is_safepoint(const MachineInstruction *instruction) {
    return instruction->state &&
           (instruction->opcode == MACHINE_POLL || machine_opcode_has(instruction->opcode, MACHINE_IS_CALL));
}

// An instruction that is in no block yet.
MachineInstruction *machine_instruction_create(MachineFunction *function, MachineOpcode opcode,
                                               size_t operand_count);
// Puts a chain of instructions just before the one that ends the block.
void machine_insert_before_ending(MachineBlock *block, MachineInstruction *first, MachineInstruction *last);
// An estimate of how often control goes from a block to its successor.
float machine_edge_frequency(const MachineBlock *from, const MachineBlock *to);
