// The translation of bytecode to SSA, as its own files see it.
//
// The builder interprets each method abstractly, one block of its Shape after another with predecessors
// first, and inlines calls as it meets them. So it always knows the dominators of the block it is filling,
// and can fold, number and drop checks as it goes.
//
// An instruction pops its operands, does its work, and pushes only at its very end. Until then the operands
// are still in their slots, and a guard can ask for the state from before the instruction.
//
// When control cannot go on, as after a check that always fails, the cursor moves to a block that is no part
// of the graph. What is emitted there is lost, so the rest of the instruction need not care.
#pragma once

#include "compiler/frontend/shape.h"
#include "compiler/profile/method_profile.h"
#include "compiler/ssa/emit.h"

// Paths that are to meet, each with the same number of values. A zeroed one is empty.
typedef struct Join {
    LIST(struct Arrival {
        Block *block; // has no terminator yet
        Node **values;
    })
    arrivals;
    uint32_t value_count;
} Join;

// A method being translated: the compiled one, or one that is inlined.
typedef struct Scope {
    struct Scope *caller;
    Method *method;
    Shape *shape;
    uint32_t depth;
    float frequency;              // of its entry
    const MethodProfile *profile; // to be trusted, at tier 4; or NULL
    MethodProfile *recording;     // to be updated, at tiers 2 and 3; or NULL
    FrameState *caller_state;
    FrameState *doomed_caller_state; // the same without what an exception would discard; made on demand
    bool caller_catches;             // whether an exception that leaves the method stays in the compiled code
    Node *lock;

    Node **values; // the locals, then the operands
    uint32_t top;  // the index after the last operand
    ShapeBlock *block;
    uint32_t bci;
    uint32_t top_before;
    FrameState *state_before; // made on demand

    struct BlockEntry *entries; // for each block of the shape
    Join caught;                // exceptions of the current block, on their way to its handlers
    Join returns, escapes;      // the result or exception that the method ends with
} Scope;

typedef struct Builder {
    Cursor cursor;
    Graph *graph;
    Compilation *compilation;
    Scope *scope;
    Block *nowhere;
    bool is_optimizing;
} Builder;

static inline bool builder_is_dead(const Builder *builder) {
    return builder->cursor.block == builder->nowhere;
}

// Goes on in a block that has no terminator; or nowhere, for NULL.
static inline void builder_continue(Builder *builder, Block *block) {
    builder->cursor.block = block ? block : builder->nowhere;
}

static inline Stamp builder_stamp(const Builder *builder, const Node *node) {
    return cursor_stamp(&builder->cursor, node);
}

static inline Comparison is_not_null(Builder *builder, Node *object) {
    return comparing(object, IF_NOT_EQUAL, constant_null(builder->graph));
}

static inline Comparison is_not_zero(Builder *builder, Node *value) {
    return comparing(value, IF_NOT_EQUAL, constant_new(builder->graph, value->type, 0));
}

// Pushes nothing for NULL.
static inline void push(Builder *builder, Node *value) {
    Scope *scope = builder->scope;
    if (value)
        scope->values[scope->top++] = value;
    if (value && type_is_wide(value->type))
        scope->values[scope->top++] = NULL;
}

static inline Node *pop(Builder *builder) {
    Scope *scope = builder->scope;
    scope->top -= scope->values[scope->top - 1] ? 1 : 2;
    return scope->values[scope->top];
}

// The operand of the current instruction that is a constant's index.
static inline unsigned constant_index(const Builder *builder) {
    return read_u16(builder->scope->method->code + builder->scope->bci + 1);
}

// ---- control.c

// To run the current instruction again; and to go on after it, with what it has popped gone.
FrameState *state_before(Builder *builder);
FrameState *state_after(Builder *builder);
// For an instruction that is certain to throw when it runs again: frames without a handler need no values.
FrameState *doomed_state(Builder *builder);

// Ends the current path at the join. The values are copied.
void join_add(Builder *builder, Join *join, Node *const *values, uint32_t count);
// Goes on where the paths meet, and empties the join. Returns false, and goes nowhere, if there are none.
bool join_enter(Builder *builder, Join *join, Node **values);
// The same for one result, which is NULL if its type is void.
void join_add_result(Builder *builder, Join *join, Node *result);
Node *join_enter_result(Builder *builder, Join *join, BasicType type);
// A stand-in for the result of something that never completes.
Node *no_result(Builder *builder, BasicType type);

// Ends the current block. Either successor is NULL if control cannot get there. See emit_branch.
void build_branch(Builder *builder, Comparison comparison, float probability, Block *successors[2]);
// Goes on where the comparison holds, and returns the block, or NULL, for the other case.
Block *build_if(Builder *builder, Comparison comparison, float probability);
void build_terminator(Builder *builder, Node *terminator);

// Whether a guard for this reason has not failed at the current instruction before.
bool may_speculate(const Builder *builder, TrapReason reason);
void build_deoptimize(Builder *builder, TrapReason reason);
// Unless the comparison holds, the interpreter runs the instruction again. `state` may be NULL for that.
void build_guard(Builder *builder, Comparison comparison, TrapReason reason, FrameState *state);
// Unless the comparison holds, the instruction throws. A guard deals with that if it may. If not, `is_built`
// is set and the cursor is where the check fails, for build_throw.
typedef struct Failure {
    bool is_built;
    Block *continuation;
} Failure;
Failure build_check(Builder *builder, Comparison comparison, TrapReason reason);
// `first` and `second` are the routine's arguments, or NULL.
void build_throw(Builder *builder, Failure failure, Routine routine, Node *first, Node *second);
void build_null_check(Builder *builder, Node *object);

// Whether an exception of the current instruction would stay in the compiled code.
bool may_catch(const Builder *builder);
// Emits a node that may throw, with its state and its exception edge.
Node *build_throwing(Builder *builder, Node *node, FrameState *state);
// Ends the current path by throwing.
void build_raise(Builder *builder, Node *exception);
// Sends the exceptions of the block that has just been translated to their handlers.
void build_dispatch(Builder *builder);

Node *routine_node(Builder *builder, Opcode op, Routine routine, BasicType type, unsigned count,
                   Node *const *arguments);
#define BUILD_LEAF(builder, routine, type, ...) \
    emit(&(builder)->cursor, routine_node(builder, OP_CALL_LEAF, routine, type, \
                                          COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__}))
// The routine's result must be that of the current instruction.
#define BUILD_ROUTINE(builder, routine, type, ...) \
    build_throwing(builder, \
                   routine_node(builder, OP_CALL_ROUTINE, routine, type, \
                                COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__}), \
                   state_after(builder))
// Emits a node that has an `offset`, and at most one input.
Node *build_at_offset(Builder *builder, Opcode op, BasicType access, size_t offset, Node *input);
void build_fence(Builder *builder, Fence fence);

// ---- builder.c

// Translates the method in place of a call, and returns its result.
Node *build_inlined(Builder *builder, Method *method, Shape *shape, Node **arguments);
// Ends the current path at a block of the current method.
void build_goto(Builder *builder, ShapeBlock *target);
void build_return(Builder *builder, Node *result);

// ---- instructions.c and branches.c

void build_instruction(Builder *builder);
void build_conditional(Builder *builder, Bytecode opcode);
void build_switch(Builder *builder);
// At tier 3, counts one cell of the current instruction's site.
void build_count(Builder *builder, SiteKind kind, uint32_t cell);
// At tier 3, records the object's class. At tier 4, returns what was recorded, or zeros.
TypeProfile build_type_profile(Builder *builder, Node *object);

// ---- objects.c

void build_object_instruction(Builder *builder, Bytecode opcode);
void build_initialize(Builder *builder, Class *class);
Node *build_new(Builder *builder, Class *class);
// Leaves the class as it is. `length` is NULL for an instance.
Node *build_allocation(Builder *builder, Class *class, Node *length);
// These five check nothing. For a static field, `object` is the mirror.
Node *build_load_field(Builder *builder, Node *object, Field *field);
void build_store_field(Builder *builder, Node *object, Field *field, Node *value);
void build_unordered_store(Builder *builder, Node *object, Field *field,
                           Node *value); // even if it is volatile
Node *build_length(Builder *builder, Node *array);
Node *build_class_of(Builder *builder, Node *object);
Comparison has_class(Builder *builder, Node *object, Class *class);
void build_monitor(Builder *builder, Opcode op, Node *object, FrameState *state);

// ---- calls.c, inlining.c and intrinsics.c

void build_invoke(Builder *builder, Bytecode opcode);
// A call of exactly this method, whose receiver is not null: inlined if that is worthwhile.
Node *build_ordinary_call(Builder *builder, Method *method, Node **arguments);
// The shape of the method if it should be inlined here, or NULL.
Shape *inlining_choose(Builder *builder, Method *method, Node **arguments);
// Returns false, having emitted nothing, if the call is better left as it is.
bool build_intrinsic(Builder *builder, Method *method, Node **arguments, Node **result);
