// The operands of nodes that stand in no block, and frame states.
#include "compiler/lowering/context.h"

#include "compiler/ssa/routines.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/loader.h"

#include <stdlib.h>

static Operand lower_object(Lowering *lowering, Handle object) {
    if (object_is_in_image(*object))
        return machine_constant(MACHINE_REFERENCE, *object);
    if (lowering->compilation->for_image)
        compilation_bail_out(lowering->compilation, "a constant is outside the image");
    if (root_is_root(object))
        return machine_root(region_offset(object));
    ConstantRoots *constants = lowering->constants;
    for (size_t i = 0; i < constants->roots.count; i++)
        if (*constants->roots.items[i] == *object)
            return machine_root(region_offset(constants->roots.items[i]));
    Root root = root_create(constants->owner->arena, *object);
    VECTOR_PUSH(constants->roots, root);
    return machine_root(region_offset(root));
}

static Method *box_factory(const Class *box, BasicType type) {
    AUTO_FREE char *descriptor = format_text("(%c)L%s;", type_descriptor_letter(type), box->name->text);
    return class_declared_method(box, symbol_of("valueOf"), symbol_of(descriptor));
}

// Records the operand before the fields are lowered, since they may lead back to the object.
static void lower_virtual_object(Lowering *lowering, const Node *node) {
    const VirtualObject *virtual = node->virtual_object;
    lowering->values[node->id] = machine_object(lowering->function, virtual->class, node->input_count);
    MachineObject *object = lowering->values[node->id].object;
    object->length = (uint32_t) virtual->length;
    object->lock_count = virtual->lock_count;
    if (virtual->is_box)
        object->box_factory = box_factory(virtual->class, virtual->fields[0].type);
    for (unsigned i = 0; i < node->input_count; i++)
        object->fields[i] = (MachineField){virtual->fields[i].offset, virtual->fields[i].type,
                                           lowered_input(lowering, node, i)};
}

Operand lowered(Lowering *lowering, const Node *node) {
    Operand *value = &lowering->values[node->id];
    if (LIKELY(value->kind != OPERAND_NONE))
        return *value;
    switch (node->op) {
    case OP_CONSTANT: *value = machine_constant(machine_type_of(node->type), node->bits); break;
    case OP_OBJECT: *value = lower_object(lowering, node->object); break;
    case OP_VIRTUAL_OBJECT: lower_virtual_object(lowering, node); break;
    case OP_PHI:
        *value = node->input_count == 1 ? lowered_input(lowering, node, 0)
                                        : machine_phi(lowering->function, machine_type_of(node->type));
        break;
    default: fatal("%s %u is used before it is defined", opcode_infos[node->op].name, node->id);
    }
    return *value;
}

// Valid until the next call.
static LoweredState *state_entry(Lowering *lowering, FrameState *state) {
    if (state->mark < lowering->first_state_mark) {
        state->mark = graph_new_mark(lowering->graph);
        LIST_PUSH(lowering->compilation, lowering->states, (LoweredState){0});
    }
    return &lowering->states.items[state->mark - lowering->first_state_mark];
}

const MachineState *lowered_state(Lowering *lowering, FrameState *state) {
    if (!state)
        return NULL;
    const MachineState *known = state_entry(lowering, state)->full;
    if (known)
        return known;
    unsigned local_count = state->local_count;
    while (local_count > 0 && !state->values[local_count - 1])
        local_count--;
    MachineState *result = machine_state(lowering->function, lowered_state(lowering, state->caller),
                                         state->method, state->bci, local_count, state->stack_size);
    result->continuation = state->mode == RESUME_AFTER ? CONTINUE_AFTER : CONTINUE_AT;
    for (unsigned i = 0; i < local_count + state->stack_size; i++) {
        const Node *value = state->values[i < local_count ? i : i - local_count + state->local_count];
        if (value)
            result->values[i] = lowered(lowering, value);
    }
    if (state_lock(state))
        result->lock = lowered(lowering, state_lock(state));
    return state_entry(lowering, state)->full = result;
}

static const MachineState *brief_state(Lowering *lowering, FrameState *state) {
    if (!state)
        return NULL;
    const MachineState *known = state_entry(lowering, state)->brief;
    if (known)
        return known;
    MachineState *result = machine_state(lowering->function, brief_state(lowering, state->caller),
                                         state->method, state->bci, 0, 0);
    result->continuation = CONTINUE_NEVER;
    return state_entry(lowering, state)->brief = result;
}

const MachineState *lowered_call_state(Lowering *lowering, FrameState *state) {
    return lowering->can_be_invalidated ? lowered_state(lowering, state) : brief_state(lowering, state);
}

void constant_roots_release(ConstantRoots *constants) {
    for (size_t i = 0; i < constants->roots.count; i++)
        root_release(constants->roots.items[i]);
    free(constants->roots.items);
    *constants = (ConstantRoots){0};
}
