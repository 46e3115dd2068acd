// Moves out of loops what does not change in them, and replaces range checks of a counter with one test of
// its first and last values. Inner loops go first, so that what leaves one can leave the next as well.
//
// A guard that moves runs even if the loop would not have reached it. If it fails, the interpreter takes over
// at the loop's header, and the trap recorded there keeps such guards inside the next time. Anything else
// that could fault moves only if the facts before the loop show it to be safe.
#include "compiler/passes/counter.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/writes.h"
#include "compiler/profile/method_profile.h"
#include "runtime/jdk/members.h"

// As shares of the header's frequency: what is worth a register during the loop, and a bet on a guard.
#define WORTH_MOVING 0.1F
#define WORTH_SPECULATING 0.4F
// How often a node must run for each entry of the loop, to be cheaper before it.
#define RUNS_FOR_MOVING 1.4F
// The turns per entry that repay the risk of a guard, and the test of a range.
#define TURNS_FOR_GUARD 1.5F
#define TURNS_FOR_IMAGE_GUARD 6.0F
#define TURNS_FOR_RANGE 2.5F

typedef struct Hoister {
    Graph *graph;
    Loop *loop;
    Cursor cursor; // at the end of the preheader
    Writes writes;
    FrameState *state; // at the cursor; made on demand
    bool has_changed;
} Hoister;

static Node *value_on_entry(Node *value, void *context) {
    const Block *header = context;
    return value->op == OP_PHI && value->block == header ? value->inputs[0] : value;
}

static bool may_guard(const Hoister *hoister, TrapReason reason) {
    const FrameState *state = hoister->loop->header->entry_state;
    float turns = hoister->graph->compilation->for_image ? TURNS_FOR_IMAGE_GUARD : TURNS_FOR_GUARD;
    if (hoister->loop->header->frequency < turns * hoister->cursor.block->frequency)
        return false;
    return state && !traps_forbid(state->method, state->bci, reason);
}

// Returns false, having added nothing, if it is certain to fail.
static bool guard_entry(Hoister *hoister, Comparison comparison, TrapReason reason) {
    Block *header = hoister->loop->header;
    Truth truth = comparison_simplify(&hoister->cursor, &comparison);
    if (truth == TRUTH_UNKNOWN) {
        if (!hoister->state)
            hoister->state = state_map(hoister->graph, header->entry_state, value_on_entry, header);
        emit_guard(&hoister->cursor, comparison, hoister->state, reason);
    }
    hoister->has_changed = true;
    return truth != TRUTH_FALSE;
}

static bool holds_on_entry(const Hoister *hoister, Comparison comparison) {
    return comparison_decide(hoister->graph, hoister->cursor.block, comparison) == TRUTH_TRUE;
}

// A value from the interpreter, for one, has a class that only the verifier knew. A guard can tell.
static bool ensure_class(Hoister *hoister, const Node *user, Class *class) {
    Node *object = user->inputs[0];
    Stamp stamp = cursor_stamp(&hoister->cursor, object);
    if (!stamp.is_not_null)
        return false;
    if (stamp.class && class_is_subtype(stamp.class, class))
        return true;
    return loop_always_runs(hoister->loop, user->block) && may_guard(hoister, TRAP_CAST) &&
           guard_entry(hoister,
                       comparing(emit_instance_of(&hoister->cursor, object, class, 0), IF_NOT_EQUAL,
                                 constant_int(hoister->graph, 0)),
                       TRAP_CAST);
}

static bool can_load_element(Hoister *hoister, const Node *load) {
    Class *class =
        load->access == TYPE_REFERENCE ? jdk_object_class->array_class : class_primitive_array(load->access);
    if (!class || !ensure_class(hoister, load, class))
        return false;
    Node *length = emit_unary(&hoister->cursor, OP_LENGTH, TYPE_INT, load->inputs[0]);
    Comparison in_range = comparing(load->inputs[1], IF_BELOW, length);
    return comparison_simplify(&hoister->cursor, &in_range) == TRUTH_TRUE;
}

// For a node whose inputs are invariant.
static bool can_move(Hoister *hoister, const Node *node) {
    Node *const *inputs = node->inputs;
    switch (node->op) {
    case OP_DIVIDE ... OP_UNSIGNED_REMAINDER:
        return type_is_floating(node->type) ||
               holds_on_entry(
                   hoister, comparing(inputs[1], IF_NOT_EQUAL, constant_new(hoister->graph, node->type, 0)));
    // The length of what turns out to be no array is a harmless number.
    case OP_LENGTH:
    case OP_CLASS_OF: return cursor_stamp(&hoister->cursor, inputs[0]).is_not_null;
    case OP_INSTANCE_OF: return true;
    case OP_INTERFACE_METHODS:
    case OP_LOAD_METADATA: return inputs[0]->op == OP_CLASS_OF;
    case OP_LOAD_FIELD:
        return node->field && !writes_affect(&hoister->writes, node) &&
               (node->field->access_flags & ACC_STATIC || ensure_class(hoister, node, node->field->holder));
    case OP_LOAD_ELEMENT: return !writes_affect(&hoister->writes, node) && can_load_element(hoister, node);
    default: return node_has(node, OP_IS_PURE) && !node_has(node, OP_IS_FRAGILE);
    }
}

static bool has_invariant_inputs(const Loop *loop, const Node *node) {
    for (unsigned i = 0; i < node->input_count; i++)
        if (!loop_is_invariant(loop, node->inputs[i]))
            return false;
    return true;
}

static void hoist_invariant(Hoister *hoister, Node *node) {
    const Loop *loop = hoister->loop;
    if (node->op == OP_GUARD) {
        bool is_likely = !hoister->graph->compilation->for_image &&
                         node->block->frequency >= WORTH_SPECULATING * loop->header->frequency;
        if ((loop_always_runs(loop, node->block) || (is_likely && node->reason != TRAP_RANGE_CHECK)) &&
            may_guard(hoister, node->reason) && guard_entry(hoister, comparison_of(node), node->reason))
            node_replace(node, NULL);
    } else if (can_move(hoister, node)) {
        node_unlink(node);
        node_insert(node, hoister->cursor.block, hoister->cursor.before);
        node_reset_stamp(hoister->graph, node);
        hoister->has_changed = true;
    }
}

// Whether the int is a linear function of the counter, small enough to be exact in a long.
static bool is_linear(const Loop *loop, const Counter *counter, const Node *node, unsigned depth) {
    if (node == counter->phi || loop_is_invariant(loop, node))
        return true;
    if (!depth--)
        return false;
    if (node->op == OP_ADD || node->op == OP_SUBTRACT)
        return is_linear(loop, counter, node->inputs[0], depth) &&
               is_linear(loop, counter, node->inputs[1], depth);
    if (node->op != OP_MULTIPLY && node->op != OP_SHIFT_LEFT)
        return false;
    return node->inputs[0] == counter->phi && node_is_constant(node->inputs[1]) &&
           (uint64_t)node->inputs[1]->bits < (node->op == OP_MULTIPLY ? 1 << 20 : 20);
}

static Node *emit_long(Cursor *cursor, Node *value) {
    return emit_unary(cursor, OP_CONVERT, TYPE_LONG, value);
}

// The exact value of a linear function, given the counter's as a long.
static Node *evaluate(Hoister *hoister, const Counter *counter, Node *node, Node *value) {
    if (node == counter->phi)
        return value;
    if (loop_is_invariant(hoister->loop, node))
        return emit_long(&hoister->cursor, node);
    Node *left = evaluate(hoister, counter, node->inputs[0], value);
    Node *right =
        node->op == OP_SHIFT_LEFT ? node->inputs[1] : evaluate(hoister, counter, node->inputs[1], value);
    return emit_binary(&hoister->cursor, node->op, left, right);
}

// The counter's value in the last turn, as a long, if there is a turn at all.
static Node *emit_last_value(Cursor *cursor, const Counter *counter) {
    Relation relation = counter->continues.relation;
    Node *first = emit_long(cursor, counter->phi->inputs[0]);
    Node *furthest = emit_immediate(cursor, OP_ADD, emit_long(cursor, counter->continues.right),
                                    relation == IF_LESS ? -1 : relation == IF_GREATER);
    Node *excess = emit_immediate(cursor, OP_REMAINDER, emit_binary(cursor, OP_SUBTRACT, furthest, first),
                                  counter->step);
    return emit_binary(cursor, OP_SUBTRACT, furthest, excess);
}

static bool guard_range(Hoister *hoister, const Counter *counter, const Node *check) {
    Cursor *cursor = &hoister->cursor;
    Node *first = counter->phi->inputs[0];
    Node *last = emit_last_value(cursor, counter);
    Node *length = emit_long(cursor, check->inputs[1]);
    Node *fits =
        emit_test(cursor, comparing(evaluate(hoister, counter, check->inputs[0], emit_long(cursor, first)),
                                    IF_BELOW, length));
    fits = emit_binary(
        cursor, OP_AND, fits,
        emit_test(cursor, comparing(evaluate(hoister, counter, check->inputs[0], last), IF_BELOW, length)));
    if (!counter_is_safe(counter)) {
        Node *beyond = emit_immediate(cursor, OP_ADD, last, counter->step - (int64_t)INT32_MIN);
        fits = emit_binary(
            cursor, OP_AND, fits,
            emit_test(cursor, comparing(beyond, IF_BELOW_EQUAL, constant_long(hoister->graph, UINT32_MAX))));
    }
    Node *is_entered =
        emit_test(cursor, comparing(first, counter->continues.relation, counter->continues.right));
    return guard_entry(hoister, comparing(fits, IF_GREATER_EQUAL, is_entered), TRAP_LOOP_PREDICATE);
}

static void hoist_range_checks(Hoister *hoister, const Counter *counter) {
    const Loop *loop = hoister->loop;
    for (uint32_t i = counter->body->index; i < loop->header->index + loop->block_count; i++) {
        Block *block = hoister->graph->blocks.items[i];
        if (block->loop != loop || !block_dominates(counter->body, block) || !loop_always_runs(loop, block))
            continue;
        for (Node *node = block == counter->test->block ? counter->test->next : block->first; node;
             node = node->next)
            if (node->op == OP_GUARD && node->condition == IF_BELOW && node->inputs[0]->type == TYPE_INT &&
                loop_is_invariant(loop, node->inputs[1]) &&
                cursor_stamp(&hoister->cursor, node->inputs[1]).low >= 0 &&
                is_linear(loop, counter, node->inputs[0], 4) && guard_range(hoister, counter, node))
                node_replace(node, NULL);
    }
}

static bool hoist_from(Graph *graph, Loop *loop) {
    Block *preheader = loop_preheader(loop);
    Hoister hoister = {.graph = graph,
                       .loop = loop,
                       .cursor = cursor_before(graph, preheader->last),
                       .writes = writes_of_loop(graph, loop)};
    for (uint32_t i = 0; i < loop->block_count; i++) {
        Block *block = graph->blocks.items[loop->header->index + i];
        if (block->loop != loop || block->frequency < WORTH_MOVING * loop->header->frequency ||
            block->frequency < RUNS_FOR_MOVING * preheader->frequency)
            continue;
        FOR_EACH_NODE(node, block)
            if (node->op != OP_PHI && has_invariant_inputs(loop, node))
                hoist_invariant(&hoister, node);
    }
    Counter counter;
    if (loop->header->frequency >= TURNS_FOR_RANGE * preheader->frequency &&
        loop_find_counter(graph, loop, &counter) && may_guard(&hoister, TRAP_LOOP_PREDICATE))
        hoist_range_checks(&hoister, &counter);
    return hoister.has_changed;
}

Change pass_hoist(Graph *graph) {
    if (!graph->loops.count)
        return CHANGED_NOTHING;
    numbering_rebuild(graph);
    bool has_changed = false;
    for (uint32_t i = graph->loops.count; i-- > 0;)
        has_changed |= hoist_from(graph, graph->loops.items[i]);
    return has_changed ? CHANGED_NODES : CHANGED_NOTHING;
}
