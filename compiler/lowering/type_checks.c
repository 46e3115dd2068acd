// Subtype checks, by a class's display of superclasses and its table of interfaces; see class.h.
#include "compiler/lowering/context.h"

enum { FUSION_REACH = 16 }; // nodes between a type check and the branch or guard that may take it in

static MachineBlock *outcome(Lowering *lowering, Outcomes *outcomes, bool holds) {
    MachineBlock **block = holds ? &outcomes->yes : &outcomes->no;
    if (!*block)
        *block = machine_block_create(lowering->function,
                                      holds ? outcomes->yes_frequency : outcomes->no_frequency);
    return *block;
}

static Operand load_word(Lowering *lowering, Operand base, size_t offset) {
    return machine_load(lowering->function, TYPE_INT, machine_in_region(base, (int32_t)offset));
}

// Searches the class's table from the byte position `start`. Goes on with the region offset of the
// interface's entry, or to `missing`.
static Operand find_interface(Lowering *lowering, Operand class, Operand interface, Operand start,
                              MachineBlock *missing) {
    MachineFunction *function = lowering->function;
    MachineBlock *before = function->current;
    MachineBlock *probe = block_as_frequent(lowering);
    MachineBlock *found = block_as_frequent(lowering);
    MachineBlock *other = machine_block_create(function, before->frequency / 8);
    MachineBlock *step = machine_block_create(function, before->frequency / 16);
    Operand position = machine_phi(function, MACHINE_INT32);
    machine_edge_move(function, before, probe, position, start);
    machine_jump(function, probe);

    function->current = probe;
    Operand masked = machine_binary(function, MACHINE_AND, position,
                                    load_word(lowering, class, offsetof(Class, interface_mask)));
    Operand entry = machine_binary(function, MACHINE_ADD, masked,
                                   load_word(lowering, class, offsetof(Class, interface_table)));
    Operand candidate = load_word(lowering, entry, offsetof(InterfaceEntry, interface));
    machine_branch(function, WHEN_EQUAL, candidate, interface, found, other);

    function->current = other;
    machine_branch(function, WHEN_EQUAL, candidate, machine_int32(0), missing, step);

    // The entry less the table is the masked position again, so `position` need not stay live.
    function->current = step;
    Operand next = machine_binary(function, MACHINE_ADD, entry, machine_int32(sizeof(InterfaceEntry)));
    next = machine_binary(function, MACHINE_SUBTRACT, next,
                          load_word(lowering, class, offsetof(Class, interface_table)));
    machine_edge_move(function, step, probe, position, next);
    machine_jump(function, probe);

    function->current = found;
    return entry;
}

static Operand find_known_interface(Lowering *lowering, Operand class, const Class *interface,
                                    MachineBlock *missing) {
    return find_interface(lowering, class, class_operand(interface),
                          machine_int32((int32_t)(interface->id * sizeof(InterfaceEntry))), missing);
}

static bool has_no_subtypes(const Class *class) {
    while (class->component)
        class = class->component;
    return class->kind == CLASS_KIND_PRIMITIVE || class->access_flags & ACC_FINAL;
}

// Follows a pointer in a Class to the region offset of another, which is not NULL. Its low half is enough.
static Operand load_related_class(Lowering *lowering, Operand class, size_t offset) {
    return machine_binary(lowering->function, MACHINE_SUBTRACT, load_word(lowering, class, offset),
                          machine_constant(MACHINE_INT32, (intptr_t)region_base));
}

static Operand load_byte(Lowering *lowering, Operand class, size_t offset) {
    return machine_load(lowering->function, TYPE_BOOLEAN, machine_in_region(class, (int32_t)offset));
}

// For a target that is too deep for a display: walks up from the class while that has the same last entry in
// its display. Goes on if it meets the target, or else to `missing`.
static void find_deep_class(Lowering *lowering, Operand class, const Class *target, MachineBlock *missing) {
    MachineFunction *function = lowering->function;
    MachineBlock *probe = block_as_frequent(lowering);
    MachineBlock *found = block_as_frequent(lowering);
    Operand candidate = machine_phi(function, MACHINE_INT32);
    machine_edge_move(function, function->current, probe, candidate, class);
    machine_jump(function, probe);

    function->current = probe;
    leave_if(lowering, (Condition){WHEN_EQUAL, candidate, class_operand(target)}, found);
    Operand ancestor = load_word(lowering, candidate, offsetof(Class, display[CLASS_DISPLAY_SIZE - 1]));
    leave_if(lowering,
             (Condition){WHEN_NOT_EQUAL, ancestor,
                         machine_int32((int32_t)target->display[CLASS_DISPLAY_SIZE - 1])},
             missing);
    function->current->frequency /= 4;
    Operand super = load_related_class(lowering, candidate, offsetof(Class, super));
    machine_edge_move(function, function->current, probe, candidate, super);
    machine_jump(function, probe);
    function->current = found;
}

// `class` may be an interface or a primitive type unless it is that of an object.
static Condition test_known_target(Lowering *lowering, Operand class, bool is_of_object, const Class *target,
                                   Outcomes *outcomes) {
    while (target->display_index == CLASS_DISPLAY_SIZE && class_is_array(target) &&
           !has_no_subtypes(target)) {
        Operand kind = load_byte(lowering, class, offsetof(Class, kind));
        leave_if(lowering, (Condition){WHEN_NOT_EQUAL, kind, machine_int32(CLASS_KIND_REFERENCE_ARRAY)},
                 outcome(lowering, outcomes, false));
        class = load_related_class(lowering, class, offsetof(Class, component));
        target = target->component;
        is_of_object = false;
    }
    Condition is_same = {WHEN_EQUAL, class, class_operand(target)};
    if (has_no_subtypes(target))
        return is_same;
    if (target->display_index < CLASS_DISPLAY_SIZE) {
        size_t offset = offsetof(Class, display) + target->display_index * sizeof(uint32_t);
        return (Condition){WHEN_EQUAL, load_word(lowering, class, offset), class_operand(target)};
    }
    if (!class_is_interface(target)) {
        find_deep_class(lowering, class, target, outcome(lowering, outcomes, false));
        return (Condition){0};
    }
    if (!is_of_object)
        leave_if(lowering, is_same, outcome(lowering, outcomes, true));
    find_known_interface(lowering, class, target, outcome(lowering, outcomes, false));
    return (Condition){0};
}

// For a target that is in no display. Quick code leaves all but the same class to the helper, and stays
// short.
static void test_outside_display(Lowering *lowering, Operand class, Operand target, Outcomes *outcomes) {
    MachineFunction *function = lowering->function;
    MachineBlock *yes = outcome(lowering, outcomes, true);
    leave_if(lowering, (Condition){WHEN_EQUAL, class, target}, yes);
    if (lowering->compilation->tier == TIER_OPTIMIZED) {
        MachineBlock *slow = block_for_slow_path(lowering);
        Operand start =
            machine_binary(function, MACHINE_MULTIPLY, load_word(lowering, target, offsetof(Class, id)),
                           machine_int32(sizeof(InterfaceEntry)));
        find_interface(lowering, class, target, start, slow);
        machine_jump(function, yes);
        function->current = slow;
    }
    Operand answer = machine_call_runtime(function, MACHINE_CALL_RARE, MACHINE_INT32, HELPER_IS_SUBTYPE,
                                          (Operand[]){class, target}, 2, NULL);
    machine_branch(function, WHEN_NOT_EQUAL, answer, machine_int32(0), yes,
                   outcome(lowering, outcomes, false));
}

static Condition test_any_target(Lowering *lowering, Operand class, Operand target, Outcomes *outcomes) {
    MachineFunction *function = lowering->function;
    MachineBlock *in_display = block_as_frequent(lowering);
    MachineBlock *not_in_display = machine_block_create(function, function->current->frequency / 16);
    Operand index = load_byte(lowering, target, offsetof(Class, display_index));
    machine_branch(function, WHEN_BELOW, index, machine_int32(CLASS_DISPLAY_SIZE), in_display,
                   not_in_display);

    function->current = not_in_display;
    test_outside_display(lowering, class, target, outcomes);

    function->current = in_display;
    MachineAddress display = machine_in_region(class, offsetof(Class, display));
    return (Condition){WHEN_EQUAL, machine_load(function, TYPE_INT, machine_indexed(display, index, 2)),
                       target};
}

Condition lower_type_test(Lowering *lowering, const Node *node, Outcomes *outcomes) {
    if (node->op == OP_IS_SUBTYPE) {
        Operand class = lowered_input(lowering, node, 0);
        const Node *target = node->inputs[1];
        if (target->op != OP_CONSTANT)
            return test_any_target(lowering, class, lowered(lowering, target), outcomes);
        return test_known_target(lowering, class, false, region_address((uint32_t)target->bits), outcomes);
    }
    if (!node->inputs[0]->stamp.is_not_null && !(node->flags & NODE_NOT_NULL))
        leave_if(lowering, (Condition){WHEN_EQUAL, lowered_input(lowering, node, 0), null_operand()},
                 outcome(lowering, outcomes, node->flags & NODE_TRUE_IF_NULL));
    return test_known_target(lowering, load_class(lowering, node), true, node->class, outcomes);
}

bool type_check_is_fused(const Node *node) {
    if ((node->op != OP_INSTANCE_OF && node->op != OP_IS_SUBTYPE) || node->use_count != 1)
        return false;
    const Node *user = node->next;
    for (unsigned distance = 0; user && distance < FUSION_REACH; user = user->next, distance++)
        if ((user->op == OP_BRANCH || user->op == OP_GUARD) && user->inputs[0] == node)
            return (user->condition == IF_EQUAL || user->condition == IF_NOT_EQUAL) &&
                   is_constant(user->inputs[1], 0);
    return false;
}

// Gives the phi its value on the way from `from` to `join`.
static void join_with(MachineFunction *function, MachineBlock *from, MachineBlock *join, Operand phi,
                      Operand value) {
    if (!from)
        return;
    function->current = from;
    machine_edge_move(function, from, join, phi, value);
    machine_jump(function, join);
}

Operand lower_type_check(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    float frequency = function->current->frequency;
    Outcomes outcomes = {.yes_frequency = frequency / 4, .no_frequency = frequency / 4};
    Condition last = lower_type_test(lowering, node, &outcomes);
    Operand answer =
        last.left.kind ? machine_set(function, last.when, last.left, last.right) : machine_int32(1);
    if (!outcomes.yes && !outcomes.no)
        return answer;
    MachineBlock *join = machine_block_create(function, frequency);
    Operand result = machine_phi(function, MACHINE_INT32);
    join_with(function, function->current, join, result, answer);
    join_with(function, outcomes.yes, join, result, machine_int32(1));
    join_with(function, outcomes.no, join, result, machine_int32(0));
    function->current = join;
    return result;
}

static bool guards_not_zero(const Node *guard, const Node *node) {
    return guard->op == OP_GUARD && guard->condition == IF_NOT_EQUAL && guard->inputs[0] == node &&
           is_constant(guard->inputs[1], 0);
}

Operand lower_interface_methods(Lowering *lowering, const Node *node) {
    MachineFunction *function = lowering->function;
    MachineBlock *join = block_as_frequent(lowering);
    MachineBlock *missing = block_for_slow_path(lowering);
    Operand entry = find_known_interface(lowering, lowered_input(lowering, node, 0), node->class, missing);
    Operand methods = load_word(lowering, entry, offsetof(InterfaceEntry, methods));
    if (guards_not_zero(node->next, node)) {
        lowering->settled_guard = node->next;
        machine_jump(function, join);
        function->current = missing;
        machine_deoptimize(function, lowered_state(lowering, node->next->state), node->next->reason);
        function->current = join;
        return methods;
    }
    Operand result = machine_phi(function, MACHINE_INT32);
    join_with(function, function->current, join, result, methods);
    join_with(function, missing, join, result, machine_int32(0));
    function->current = join;
    return result;
}
