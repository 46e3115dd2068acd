// The walk over the graph, control flow and calls.
#include "compiler/lowering/context.h"

#include "compiler/profile/method_profile.h"
#include "runtime/base/flags.h"

FLAG_BOOL(DeoptimizeALot, false, "Deoptimise often, at guards and at calls, to test the compiler");

MachineBlock *block_as_frequent(Lowering *lowering) {
    return machine_block_create(lowering->function, lowering->function->current->frequency);
}

static float slow_path_frequency(const Lowering *lowering) {
    float frequency = lowering->function->current->frequency;
    return (frequency < 1 ? frequency : 1) * MACHINE_COLD / 4;
}

MachineBlock *block_for_slow_path(Lowering *lowering) {
    return machine_block_create(lowering->function, slow_path_frequency(lowering));
}

void leave_if(Lowering *lowering, Condition condition, MachineBlock *target) {
    MachineBlock *next = block_as_frequent(lowering);
    machine_branch(lowering->function, condition.when, condition.left, condition.right, target, next);
    lowering->function->current = next;
}

MachineBlock *slow_path_if(Lowering *lowering, Condition condition) {
    MachineBlock *join = block_as_frequent(lowering);
    MachineBlock *slow = block_for_slow_path(lowering);
    machine_branch(lowering->function, condition.when, condition.left, condition.right, slow, join);
    lowering->function->current = slow;
    return join;
}

void rejoin(Lowering *lowering, MachineBlock *join) {
    machine_jump(lowering->function, join);
    lowering->function->current = join;
}

static MachineBlock *successor(const Lowering *lowering, const Node *node, unsigned index) {
    return lowering->blocks[node->block->successors.items[index]->id];
}

// Gives the call just built the handler of `node`, if that has one.
static void catch_for(Lowering *lowering, const Node *node) {
    if (!node_has(node, OP_MAY_THROW) || node->next->op != OP_TRY)
        return;
    MachineBlock *returned = block_as_frequent(lowering);
    machine_catch(lowering->function, returned, successor(lowering, node, 1));
    lowering->function->current = returned;
}

Operand call_helper(Lowering *lowering, const Node *node, MachineOpcode opcode, Helper helper,
                    const Operand *arguments, size_t count) {
    Operand result = machine_call_runtime(lowering->function, opcode, machine_type_of(node->type), helper,
                                          arguments, count, lowered_call_state(lowering, node->state));
    catch_for(lowering, node);
    return result;
}

static Operand lower_call(Lowering *lowering, const Node *node) {
    size_t count = node->input_count;
    Operand arguments[count + 1];
    for (unsigned i = 0; i < count; i++)
        arguments[i] = lowered_input(lowering, node, i);
    MachineType type = machine_type_of(node->type);
    if (node->op == OP_CALL_LEAF)
        return machine_call_runtime(lowering->function, MACHINE_CALL_LEAF, type,
                                    helper_of_routine(node->routine), arguments, count, NULL);
    if (node->op == OP_CALL_ROUTINE)
        return call_helper(lowering, node, MACHINE_CALL_RUNTIME, helper_of_routine(node->routine), arguments,
                           count);
    Operand method = node->op == OP_CALL ? machine_int32((int32_t)node->method->id) : arguments[--count];
    Operand result = machine_call_java(lowering->function, type, method, arguments, count,
                                       lowered_call_state(lowering, node->state));
    catch_for(lowering, node);
    return result;
}

static Operand lower_catch(MachineFunction *function) {
    MachineAddress pending = machine_in_thread(offsetof(Thread, exception));
    Operand exception = machine_load(function, TYPE_REFERENCE, pending);
    machine_store(function, TYPE_REFERENCE, pending, null_operand());
    return exception;
}

// A long or double is split over two slots; see frame.h.
static Operand lower_osr_local(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    MachineAddress slot = {.space = ADDRESS_RAW,
                           .base = lowering->osr_locals,
                           .displacement = node->offset * (int32_t)sizeof(Slot)};
    if (!type_is_wide(node->type))
        return machine_load(function, node->type, slot);
    Operand low = machine_load(function, TYPE_LONG, slot);
    slot.displacement += sizeof(Slot);
    Operand high = machine_binary(function, MACHINE_SHIFT_LEFT, machine_load(function, TYPE_LONG, slot),
                                  machine_int32(32));
    return machine_unary(function, MACHINE_MOVE, machine_type_of(node->type),
                         machine_binary(function, MACHINE_OR, low, high));
}

static void branch_on(Lowering *lowering, Condition condition, MachineBlock *yes, MachineBlock *no) {
    if (condition.left.kind)
        machine_branch(lowering->function, condition.when, condition.left, condition.right, yes, no);
    else
        machine_jump(lowering->function, yes);
}

static void lower_branch(Lowering *lowering, const Node *node) {
    if (!type_check_is_fused(node->inputs[0])) {
        branch_on(lowering, lower_condition(lowering, node), successor(lowering, node, 0),
                  successor(lowering, node, 1));
        return;
    }
    bool is_negated = node->condition == IF_EQUAL;
    Outcomes outcomes = {.yes = successor(lowering, node, is_negated),
                         .no = successor(lowering, node, !is_negated)};
    branch_on(lowering, lower_type_test(lowering, node->inputs[0], &outcomes), outcomes.yes, outcomes.no);
}

static void lower_type_guard(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    const MachineState *state = lowered_state(lowering, node->state);
    bool wanted = node->condition == IF_NOT_EQUAL;
    float usual = function->current->frequency, rare = slow_path_frequency(lowering);
    Outcomes outcomes = {.yes_frequency = wanted ? usual : rare, .no_frequency = wanted ? rare : usual};
    Condition last = lower_type_test(lowering, node->inputs[0], &outcomes);
    MachineBlock *passed = wanted ? outcomes.yes : outcomes.no;
    MachineBlock *failed = wanted ? outcomes.no : outcomes.yes;
    if (last.left.kind)
        machine_guard(function, wanted ? last.when : machine_negate(last.when, MACHINE_INT32), last.left,
                      last.right, state, node->reason);
    if (!last.left.kind && !wanted)
        machine_deoptimize(function, state, node->reason);
    else if (passed)
        machine_jump(function, passed);
    else
        passed = function->current;
    if (failed) {
        function->current = failed;
        machine_deoptimize(function, state, node->reason);
    }
    function->current = passed;
}

static void lower_guard(Lowering *lowering, const Node *node) {
    if (node == lowering->settled_guard)
        return;
    // The states of other guards may count on the failure.
    if (node->reason == TRAP_TYPE_PROFILE || node->reason == TRAP_NULL_PROFILE)
        lower_stress_trap(lowering, node->state);
    if (type_check_is_fused(node->inputs[0])) {
        lower_type_guard(lowering, node);
    } else if (!defer_null_check(lowering, node)) {
        Condition test = lower_condition(lowering, node);
        machine_guard(lowering->function, test.when, test.left, test.right,
                      lowered_state(lowering, node->state), node->reason);
    }
}

static void lower_jump(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    const Block *target = node->block->successors.items[0];
    if (target->predecessors.count > 1 && target->first->op == OP_PHI) {
        unsigned edge = 0;
        while (target->predecessors.items[edge] != node->block)
            edge++;
        for (const Node *phi = target->first; phi->op == OP_PHI; phi = phi->next)
            machine_edge_move(function, function->current, lowering->blocks[target->id],
                              lowered(lowering, phi), lowered_input(lowering, phi, edge));
    }
    machine_jump(function, lowering->blocks[target->id]);
}

static void lower_switch(Lowering *lowering, const Node *node) {
    const SwitchTable *table = node->switch_table;
    MachineBlock **targets = COMPILATION_NEW(lowering->compilation, MachineBlock *, table->count);
    for (uint32_t i = 0; i < table->count; i++)
        targets[i] = successor(lowering, node, table->targets[i]);
    machine_switch(lowering->function, lowered_input(lowering, node, 0), table->keys, targets, table->count,
                   successor(lowering, node, 0));
}

// The nodes that have no value.
static void lower_statement(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    switch (node->op) {
    case OP_FENCE:
        machine_effect(function, node->offset == FENCE_FULL ? MACHINE_FENCE : MACHINE_ORDERING);
        break;
    case OP_KEEP_ALIVE:
        machine_unary(function, MACHINE_KEEP_ALIVE, MACHINE_VOID, lowered_input(lowering, node, 0));
        break;
    case OP_GUARD: lower_guard(lowering, node); break;
    case OP_POLL:
        lower_stress_trap(lowering, node->state);
        machine_poll(function, lowered_state(lowering, node->state));
        break;
    case OP_INITIALIZE: lower_initialize(lowering, node); break;
    case OP_LOCK: lower_lock(lowering, node); break;
    case OP_UNLOCK: lower_unlock(lowering, node); break;
    case OP_COUNT_CALL:
    case OP_COUNT_LOOP:
    case OP_COUNT:
    case OP_PROFILE_TYPE: lower_counter(lowering, node); break;
    case OP_JUMP:
    case OP_TRY: lower_jump(lowering, node); break;
    case OP_BRANCH: lower_branch(lowering, node); break;
    case OP_SWITCH: lower_switch(lowering, node); break;
    case OP_RETURN:
        machine_return(function, node->input_count ? lowered_input(lowering, node, 0) : NO_OPERAND);
        break;
    case OP_THROW: machine_throw(function, lowered_input(lowering, node, 0)); break;
    case OP_DEOPTIMIZE:
        machine_deoptimize(function, lowered_state(lowering, node->state), node->reason);
        break;
    case OP_UNREACHABLE: machine_unreachable(function); break;
    default: fatal("%s cannot be lowered", opcode_infos[node->op].name);
    }
}

static Operand lower_node(Lowering *lowering, const Node *node) {
    switch (node->op) {
    case OP_PARAMETER:
        return machine_parameter(lowering->function, machine_type_of(node->type), (unsigned)node->offset);
    case OP_OSR_LOCAL: return lower_osr_local(lowering, node);
    case OP_PHI: return lowered(lowering, node);
    case OP_CATCH: return lower_catch(lowering->function);
    case OP_ADD ... OP_SELECT: return lower_arithmetic(lowering, node);
    case OP_INSTANCE_OF:
    case OP_IS_SUBTYPE: return type_check_is_fused(node) ? NO_OPERAND : lower_type_check(lowering, node);
    case OP_INTERFACE_METHODS: return lower_interface_methods(lowering, node);
    case OP_CLASS_OF:
    case OP_LENGTH:
    case OP_LOAD_METADATA ... OP_STORE_THREAD: return lower_memory_access(lowering, node);
    case OP_NEW:
    case OP_NEW_ARRAY: return lower_allocation(lowering, node);
    case OP_CALL ... OP_CALL_LEAF: return lower_call(lowering, node);
    default: lower_statement(lowering, node); return NO_OPERAND;
    }
}

// Unloading does not count: the classes that code names stay alive while it has frames.
static bool can_be_invalidated(const Compilation *compilation) {
    for (uint32_t i = 0; i < compilation->assumptions.count; i++)
        if (compilation->assumptions.items[i].kind != ASSUME_CLASS_ALIVE)
            return true;
    return DeoptimizeALot;
}

MachineFunction *lower(Graph *graph, ConstantRoots *constants) {
    Compilation *compilation = graph->compilation;
    MachineFunction *function = machine_function_create(compilation);
    Lowering lowering = {
        .graph = graph,
        .compilation = compilation,
        .function = function,
        .constants = constants,
        .values = COMPILATION_NEW(compilation, Operand, graph->node_count),
        .blocks = COMPILATION_NEW(compilation, MachineBlock *, graph->block_count),
        .first_state_mark = graph->last_mark + 1,
        .can_be_invalidated = can_be_invalidated(compilation),
    };
    if (function->is_loop_entry)
        lowering.osr_locals = machine_parameter(function, MACHINE_INT64, 0);
    FOR_EACH_BLOCK(block, graph)
        lowering.blocks[block->id] =
            block == graph->entry ? function->current : machine_block_create(function, block->frequency);
    FOR_EACH_BLOCK(block, graph) {
        function->current = lowering.blocks[block->id];
        FOR_EACH_NODE(node, block) {
            lowering.values[node->id] = lower_node(&lowering, node);
            if (node_has(node, OP_IS_SAFEPOINT | OP_IS_TERMINATOR))
                lowering.marked_object = NULL;
        }
    }
    return function;
}
