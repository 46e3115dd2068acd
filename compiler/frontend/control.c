// The builder's means of control: frame states, joins, guards and exceptions.
#include "compiler/frontend/builder.h"

#include "runtime/classes/resolve.h"

#include <string.h>

// `live` is NULL if no local is.
static FrameState *capture_state(Builder *builder, uint32_t top, const uint64_t *live) {
    const Scope *scope = builder->scope;
    uint32_t locals = scope->method->max_locals;
    FrameState *state = state_new(builder->graph, scope->method, top - locals);
    state->caller = scope->caller_state;
    state->bci = scope->bci;
    for (uint32_t i = live ? 0 : locals; i < top; i++)
        if (i >= locals || locals_contain(live, i))
            state->values[i] = scope->values[i];
    state->values[top] = scope->lock;
    return state;
}

FrameState *state_before(Builder *builder) {
    Scope *scope = builder->scope;
    if (!scope->state_before)
        scope->state_before =
            capture_state(builder, scope->top_before, shape_live_at(scope->shape, scope->bci));
    return scope->state_before;
}

FrameState *state_after(Builder *builder) {
    Scope *scope = builder->scope;
    FrameState *state = capture_state(builder, scope->top, shape_live_at(scope->shape, scope->bci));
    state->mode = RESUME_AFTER;
    return state;
}

static FrameState *doomed_caller_state(Builder *builder, Scope *scope) {
    if (!scope->caller || scope->caller->block->handlers.count)
        return scope->caller_state;
    if (!scope->doomed_caller_state) {
        FrameState *state = state_copy(builder->graph, scope->caller_state);
        memset((void *)state->values, 0, (state_value_count(state) - 1) * sizeof(Node *));
        state->caller = doomed_caller_state(builder, scope->caller);
        scope->doomed_caller_state = state;
    }
    return scope->doomed_caller_state;
}

FrameState *doomed_state(Builder *builder) {
    Scope *scope = builder->scope;
    if (scope->block->handlers.count)
        return state_before(builder);
    FrameState *state = capture_state(builder, scope->top_before, NULL);
    memset((void *)state->values, 0, scope->top * sizeof(Node *));
    state->caller = doomed_caller_state(builder, scope);
    return state;
}

void join_add(Builder *builder, Join *join, Node *const *values, uint32_t count) {
    if (builder_is_dead(builder))
        return;
    if (join->arrivals.count && join->value_count != count)
        compilation_bail_out(builder->compilation, "operand stacks differ where paths meet");
    Node **copy = COMPILATION_NEW(builder->compilation, Node *, count);
    memcpy((void *)copy, (const void *)values, count * sizeof(Node *));
    join->value_count = count;
    LIST_PUSH(builder->compilation, join->arrivals, (struct Arrival){builder->cursor.block, copy});
    builder_continue(builder, NULL);
}

static Node *merge_value(Builder *builder, const Join *join, uint32_t index) {
    const struct Arrival *arrivals = join->arrivals.items;
    Node *first = arrivals[0].values[index];
    bool differs = false;
    for (uint32_t i = 0; i < join->arrivals.count; i++) {
        const Node *value = arrivals[i].values[index];
        // Such a value is never read: it can only be one half of a long, or dead.
        if (!value || value->type != first->type)
            return NULL;
        differs |= value != first;
    }
    if (!differs)
        return first;
    Node *phi = phi_new(builder->graph, builder->cursor.block, first->type, join->arrivals.count);
    for (uint32_t i = 0; i < join->arrivals.count; i++)
        phi->inputs[i] = arrivals[i].values[index];
    node_infer_stamp(builder->graph, phi->block, phi);
    return phi;
}

bool join_enter(Builder *builder, Join *join, Node **values) {
    uint32_t count = join->arrivals.count;
    const struct Arrival *arrivals = join->arrivals.items;
    builder_continue(builder, count ? arrivals[0].block : NULL);
    if (count > UINT16_MAX)
        compilation_bail_out(builder->compilation, "too many paths meet");
    if (count > 1) {
        Block *block = block_new(builder->graph);
        Block *dominator = arrivals[0].block;
        for (uint32_t i = 0; i < count; i++) {
            block_jump(builder->graph, arrivals[i].block, block);
            block->frequency += arrivals[i].block->frequency;
            dominator = block_common_dominator(dominator, arrivals[i].block);
        }
        block_set_dominator(block, dominator);
        builder_continue(builder, block);
    }
    for (uint32_t i = 0; count && i < join->value_count; i++)
        values[i] = merge_value(builder, join, i);
    join->arrivals.count = 0;
    return count;
}

void join_add_result(Builder *builder, Join *join, Node *result) {
    join_add(builder, join, &result, 1);
}

Node *join_enter_result(Builder *builder, Join *join, BasicType type) {
    Node *result = NULL;
    return join_enter(builder, join, &result) ? result : no_result(builder, type);
}

Node *no_result(Builder *builder, BasicType type) {
    return type == TYPE_VOID ? NULL : constant_new(builder->graph, type_widen(type), 0);
}

void build_branch(Builder *builder, Comparison comparison, float probability, Block *successors[2]) {
    successors[0] = successors[1] = NULL;
    if (builder_is_dead(builder))
        return;
    Truth truth = comparison_simplify(&builder->cursor, &comparison);
    if (truth == TRUTH_UNKNOWN)
        emit_branch(&builder->cursor, comparison, probability, successors);
    else
        successors[!truth] = builder->cursor.block;
    builder_continue(builder, NULL);
}

Block *build_if(Builder *builder, Comparison comparison, float probability) {
    Block *successors[2];
    build_branch(builder, comparison, probability, successors);
    builder_continue(builder, successors[0]);
    return successors[1];
}

void build_terminator(Builder *builder, Node *terminator) {
    node_insert(terminator, builder->cursor.block, NULL);
    builder_continue(builder, NULL);
}

bool may_speculate(const Builder *builder, TrapReason reason) {
    return !traps_forbid(builder->scope->method, builder->scope->bci, reason);
}

static void deoptimize_to(Builder *builder, TrapReason reason, FrameState *state) {
    Node *node = node_new(builder->graph, OP_DEOPTIMIZE, TYPE_VOID, 0, NULL);
    node->reason = reason;
    node->state = state;
    build_terminator(builder, node);
}

void build_deoptimize(Builder *builder, TrapReason reason) {
    deoptimize_to(builder, reason, state_before(builder));
}

static void guard_simplified(Builder *builder, Truth truth, Comparison comparison, TrapReason reason,
                             FrameState *state) {
    if (truth == TRUTH_FALSE)
        deoptimize_to(builder, reason, state);
    else
        emit_guard(&builder->cursor, comparison, state, reason);
}

void build_guard(Builder *builder, Comparison comparison, TrapReason reason, FrameState *state) {
    Truth truth = comparison_simplify(&builder->cursor, &comparison);
    if (truth != TRUTH_TRUE)
        guard_simplified(builder, truth, comparison, reason, state ? state : state_before(builder));
}

Failure build_check(Builder *builder, Comparison comparison, TrapReason reason) {
    Truth truth = comparison_simplify(&builder->cursor, &comparison);
    if (truth == TRUTH_TRUE)
        return (Failure){0};
    if (may_speculate(builder, reason)) {
        guard_simplified(builder, truth, comparison, reason, doomed_state(builder));
        return (Failure){0};
    }
    return (Failure){true, build_if(builder, comparison_negate(comparison), 1e-3F)};
}

void build_throw(Builder *builder, Failure failure, Routine routine, Node *first, Node *second) {
    if (!failure.is_built)
        return;
    Node *arguments[] = {first, second};
    Node *call = routine_node(builder, OP_CALL_ROUTINE, routine, TYPE_VOID, !!first + !!second, arguments);
    build_throwing(builder, call, state_before(builder));
    build_terminator(builder, node_new(builder->graph, OP_UNREACHABLE, TYPE_VOID, 0, NULL));
    builder_continue(builder, failure.continuation);
}

void build_null_check(Builder *builder, Node *object) {
    if (!object->stamp.is_not_null)
        build_throw(builder, build_check(builder, is_not_null(builder, object), TRAP_NULL_CHECK),
                    ROUTINE_THROW_NULL_POINTER, NULL, NULL);
}

bool may_catch(const Builder *builder) {
    const Scope *scope = builder->scope;
    return scope->block->handlers.count || scope->lock || scope->caller_catches;
}

Node *build_throwing(Builder *builder, Node *node, FrameState *state) {
    Graph *graph = builder->graph;
    Block *block = builder->cursor.block;
    node->state = state;
    node_insert(node, block, NULL);
    if (!may_catch(builder) || builder_is_dead(builder)) {
        learn_from_node(graph, node);
        return node;
    }
    node_insert(node_new(graph, OP_TRY, TYPE_VOID, 0, NULL), block, NULL);
    Block *normal = block_new_successor(graph, block, 1);
    builder_continue(builder, block_new_successor(graph, block, WEIGHT_RARE));
    Node *exception = node_new(graph, OP_CATCH, TYPE_REFERENCE, 0, NULL);
    exception->stamp.is_not_null = true;
    build_raise(builder, emit(&builder->cursor, exception));
    builder_continue(builder, normal);
    return node;
}

// Throws out of the current method.
static void leave_with_exception(Builder *builder, Node *exception) {
    Scope *scope = builder->scope;
    if (scope->lock || scope->caller_catches)
        join_add_result(builder, &scope->escapes, exception);
    else
        build_terminator(builder, NODE(builder->graph, OP_THROW, TYPE_VOID, exception));
}

void build_raise(Builder *builder, Node *exception) {
    Scope *scope = builder->scope;
    const ShapeBlock *block = scope->block;
    if (!block->handlers.count) {
        leave_with_exception(builder, exception);
        return;
    }
    uint32_t locals = scope->method->max_locals;
    Node **values = COMPILATION_NEW(builder->compilation, Node *, locals + 1);
    for (uint32_t i = 0; i < block->handlers.count; i++) {
        const uint64_t *live = shape_live_at(scope->shape, shape_handler(block, i)->start);
        for (uint32_t slot = 0; slot < locals; slot++)
            if (locals_contain(live, slot))
                values[slot] = scope->values[slot];
    }
    values[locals] = exception;
    join_add(builder, &scope->caught, values, locals + 1);
}

// Leaves the search for a handler to the interpreter, which can resolve a catch type.
static void deoptimize_with_exception(Builder *builder, Node *exception) {
    Scope *scope = builder->scope;
    scope->bci = scope->block->start;
    build_at_offset(builder, OP_STORE_THREAD, TYPE_REFERENCE, offsetof(Thread, exception), exception);
    deoptimize_to(builder, TRAP_UNRESOLVED,
                  capture_state(builder, scope->method->max_locals, shape_live_at(scope->shape, scope->bci)));
}

void build_dispatch(Builder *builder) {
    Scope *scope = builder->scope;
    if (!join_enter(builder, &scope->caught, scope->values))
        return;
    Node *exception = scope->values[scope->method->max_locals];
    scope->top = scope->method->max_locals + 1U;
    for (uint32_t i = 0; i < scope->block->handlers.count && !builder_is_dead(builder); i++) {
        unsigned catch_type = scope->block->handlers.items[i]->catch_type;
        Block *otherwise = NULL;
        if (catch_type) {
            Class *class = resolve_class(NULL, scope->method->holder, catch_type);
            if (!class) {
                deoptimize_with_exception(builder, exception);
                return;
            }
            otherwise = build_if(
                builder, is_not_zero(builder, emit_instance_of(&builder->cursor, exception, class, 0)), -1);
        }
        build_goto(builder, shape_handler(scope->block, i));
        builder_continue(builder, otherwise);
    }
    leave_with_exception(builder, exception);
}

Node *routine_node(Builder *builder, Opcode op, Routine routine, BasicType type, unsigned count,
                   Node *const *arguments) {
    Node *node = node_new(builder->graph, op, type, count, arguments);
    node->routine = routine;
    return node;
}

Node *build_at_offset(Builder *builder, Opcode op, BasicType access, size_t offset, Node *input) {
    Node *node =
        node_new(builder->graph, op, op == OP_LOAD_THREAD ? access : TYPE_VOID, input != NULL, &input);
    node->access = access;
    node->offset = (int32_t)offset;
    return emit(&builder->cursor, node);
}

void build_fence(Builder *builder, Fence fence) {
    build_at_offset(builder, OP_FENCE, TYPE_VOID, fence, NULL);
}
