// The SSA form: blocks of scheduled nodes.
//
// A node runs where it stands in its block, so effects need no edges. Nodes have no lists of their uses: to
// replace one, a pass leaves a forwarding pointer in it, and graph_update follows those in one sweep.
//
// What ssa_build and ssa_optimize leave for lowering:
// - graph->blocks is in reverse postorder with each loop in one piece; the entry is first, has no
// predecessor,
//   and starts with the PARAMETER or OSR_LOCAL nodes. Every loop is reducible.
// - No edge goes from a block with several successors to one with several predecessors, and no block is a
//   successor of another twice.
// - Nothing is forwarded, no BOX is left, and use counts and frequencies are valid.
#pragma once

#include "compiler/ssa/compilation.h"
#include "compiler/ssa/opcodes.h"
#include "compiler/ssa/routines.h"
#include "runtime/classes/class.h"
#include "runtime/interpreter/interpreter.h"

typedef struct Block Block;
typedef struct Node Node;

// In pairs, each the negation of the other. The last four are unsigned, and not for floating point.
typedef enum __attribute__((packed)) Relation {
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_LESS,
    IF_GREATER_EQUAL,
    IF_GREATER,
    IF_LESS_EQUAL,
    IF_BELOW,
    IF_ABOVE_EQUAL,
    IF_ABOVE,
    IF_BELOW_EQUAL,
} Relation;

// Only FENCE_FULL orders a store before a later load, and so needs an instruction on x86-64.
typedef enum Fence { FENCE_ACQUIRE, FENCE_RELEASE, FENCE_STORE_STORE, FENCE_FULL } Fence;

enum {
    NODE_TRUE_IF_UNORDERED = 1 << 0, // what a floating-point condition gives for a NaN, whatever its relation
    NODE_TRUE_IF_NULL = 1 << 1,
    NODE_NO_BARRIER = 1 << 3,
    NODE_VOLATILE = 1 << 4,    // an access that must happen, once, where it stands
    NODE_IMMUTABLE = 1 << 5,   // a load whose value no store, call or fence changes
    NODE_STABLE = 1 << 6,      // an array whose elements, once they are not zero, never change
    NODE_NOT_NULL = 1 << 7,    // of INSTANCE_OF and PROFILE_TYPE: here the object is not null
    NODE_NO_OVERFLOW = 1 << 8, // of an integer ADD
    NODE_LOCAL_FLAGS = NODE_NOT_NULL | NODE_NO_OVERFLOW, // what may not hold if the node moves
};

// What is known about a value wherever it is used.
typedef union Stamp {
    struct {
        int64_t low, high; // of an int or long
    };
    struct {
        Class *class; // of a reference: a class that it is an instance of unless it is null, or NULL
        bool is_exact, is_not_null;
    };
} Stamp;

// An activation as the interpreter would have it. Several nodes may share one.
//
// In the innermost state of a safepoint, RESUME_AFTER means that the instruction is complete but for pushing
// the node's own result, if it has one; RESUME_AT that the result is dropped and the instruction runs again.
// A guard's state is always RESUME_AT.
typedef struct FrameState {
    Method *method;
    struct FrameState *caller; // inside the call at its bci, with the arguments popped; or NULL
    uint32_t bci;
    ResumeMode mode;
    uint16_t local_count, stack_size; // the first is max_locals
    uint32_t mark;                    // for whoever walks the graph; see graph_new_mark
    // The locals, the operands, and last the object that a synchronized method has locked. A long or double
    // is in the first of its two slots. The second, a dead slot and a missing lock are NULL.
    Node *values[];
} FrameState;

// An object that was never allocated. Deoptimisation makes one for each such node that the states of a site
// reach; they may refer to each other in cycles.
typedef struct VirtualObject {
    Class *class;
    int32_t length;      // of an array
    uint32_t lock_count; // how often it must be locked
    bool is_box;         // of one field; it comes from the box class's cache, as with valueOf
    struct VirtualField {
        uint32_t offset;
        BasicType type;
    } * fields; // one for each input; the rest of the object is zero
} VirtualObject;

// keys[i] goes to the successor with the index targets[i], and any other value to the first successor.
typedef struct SwitchTable {
    uint32_t count;
    int32_t *keys; // ascending
    uint32_t *targets;
} SwitchTable;

struct Node {
    Opcode op;
    BasicType type;
    BasicType access;
    Relation condition;
    uint8_t reason; // a TrapReason
    uint16_t flags;
    uint16_t input_count;
    uint32_t id;
    int32_t offset;
    uint32_t use_count; // as an input or in a frame state
    uint32_t mark;
    Node **inputs;
    union {
        int64_t bits;
        Handle object;
        Class *class;
        Method *method;
        Field *field; // of LOAD_FIELD and STORE_FIELD, or NULL for one of the VM's own
        Routine routine;
        SwitchTable *switch_table;
        VirtualObject *virtual_object;
    };
    FrameState *state;
    Block *block;
    Node *previous, *next;
    Node *replacement;
    Node *next_numbered; // in the table of value numbers
    struct Fact *facts;  // see knowledge.h
    Stamp stamp;
};

typedef struct Loop {
    Block *header; // its first predecessor is the only one outside the loop
    struct Loop *parent;
    uint32_t depth;       // 1 for an outermost loop
    uint32_t block_count; // its blocks follow each other in graph->blocks, the header first
    bool has_inner_loop;
} Loop;

struct Block {
    uint32_t id;        // never changes
    uint32_t index;     // in graph->blocks
    Node *first, *last; // the last is the terminator
    LIST(Block *) predecessors;
    LIST(Block *) successors;
    float weight;    // how likely its predecessor is to choose it, relative to the other successors
    float frequency; // runs per run of the entry
    Block *dominator;
    Block *far_dominator; // some dominator higher up, which makes block_dominates logarithmic
    uint32_t dominator_depth;
    uint32_t mark;
    Loop *loop;              // the innermost, or NULL
    FrameState *entry_state; // of a loop header, in terms of its phis; gone before lowering
};

// A hash table of nodes, chained through `next_numbered`.
typedef struct NodeTable {
    Node **buckets;
    uint32_t count, mask;
} NodeTable;

typedef struct Graph {
    Compilation *compilation;
    Block *entry;
    LIST(Block *) blocks;
    LIST(Loop *) loops;               // an outer loop comes before its inner ones
    uint32_t node_count, block_count; // the ids are below these
    uint32_t last_mark;
    uint32_t knowledge_age; // facts of another age are forgotten
    NodeTable constants, numbered;
    LIST(Node *) objects;
} Graph;

// Translates compilation->method, with all that it inlines. Polls, and may bail out.
Graph *ssa_build(Compilation *compilation);
// Runs the passes of the compilation's tier. Every tier needs this. Polls, and may bail out.
void ssa_optimize(Graph *graph);

void graph_print(Graph *graph, const char *title);
// Ends the process if the graph breaks a rule.
void graph_check(Graph *graph, const char *after);

#define FOR_EACH_BLOCK(block, graph) \
    for (Block **block##_at = (graph)->blocks.items, **block##_end = block##_at + (graph)->blocks.count, \
               *block; \
         block##_at < block##_end && (block = *block##_at); block##_at++)
// The body may remove `node`, and insert before it.
#define FOR_EACH_NODE(node, block) \
    for (Node *node = (block)->first, *node##_next; node && (node##_next = node->next, true); \
         node = node##_next)

static inline bool node_has(const Node *node, unsigned properties) {
    return opcode_infos[node->op].properties & properties;
}

static inline Relation relation_negate(Relation relation) {
    return relation ^ 1;
}

// The relation that holds with the operands exchanged.
static inline Relation relation_swap(Relation relation) {
    static const Relation swapped[] = {IF_EQUAL, IF_NOT_EQUAL,     IF_GREATER, IF_LESS_EQUAL,
                                       IF_LESS,  IF_GREATER_EQUAL, IF_ABOVE,   IF_BELOW_EQUAL,
                                       IF_BELOW, IF_ABOVE_EQUAL};
    return swapped[relation];
}

static inline uint32_t state_value_count(const FrameState *state) {
    return state->local_count + state->stack_size + 1U;
}

static inline Node *state_lock(const FrameState *state) {
    return state->values[state->local_count + state->stack_size];
}

// A number that no node, block or state has in its `mark` yet.
static inline uint32_t graph_new_mark(Graph *graph) {
    return ++graph->last_mark;
}
