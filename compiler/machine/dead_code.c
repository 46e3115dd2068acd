// Removes what nothing needs, by marking from the instructions that have effects.
#include "compiler/machine/passes.h"

#include <string.h>

typedef struct PhiInput {
    struct PhiInput *next;
    const Operand *source;
} PhiInput;

typedef struct Definition {
    const MachineInstruction *instruction;
    PhiInput *inputs;
    uint32_t last_state; // the latest state that lists the register
} Definition;

typedef struct Marker {
    Compilation *compilation;
    Definition *definitions;
    uint32_t *use_counts;
    uint32_t *pending, pending_count;
    uint32_t *state_ids, state_id_count; // of the state being listed
    uint32_t state_number;
} Marker;

static void mark(Marker *marker, uint32_t id) {
    if (marker->use_counts[id]++ == 0)
        marker->pending[marker->pending_count++] = id;
}

static void mark_operands(Marker *marker, const Operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            mark(marker, operands[i].id);
}

static void list_value(Marker *marker, const Operand *value) {
    if (value->kind == OPERAND_REGISTER) {
        if (marker->definitions[value->id].last_state != marker->state_number) {
            marker->definitions[value->id].last_state = marker->state_number;
            marker->state_ids[marker->state_id_count++] = value->id;
        }
    } else if (value->kind == OPERAND_OBJECT && value->object->visit != marker->state_number) {
        value->object->visit = marker->state_number;
        for (uint32_t i = 0; i < value->object->field_count; i++)
            list_value(marker, &value->object->fields[i].value);
    }
}

static void mark_state(Marker *marker, MachineState *state) {
    if (state->uses)
        return;
    marker->state_number++;
    marker->state_id_count = 0;
    if (state->continuation != CONTINUE_NEVER) {
        for (const MachineState *scope = state; scope; scope = scope->caller) {
            list_value(marker, &scope->lock);
            for (int i = 0; i < scope->local_count + scope->stack_size; i++)
                list_value(marker, &scope->values[i]);
        }
    }
    size_t size = marker->state_id_count * sizeof(uint32_t);
    state->uses = compilation_allocate(marker->compilation, sizeof(StateUses) + size);
    state->uses->count = marker->state_id_count;
    memcpy(state->uses->ids, marker->state_ids, size);
    for (uint32_t i = 0; i < marker->state_id_count; i++)
        mark(marker, marker->state_ids[i]);
}

static bool is_removable(const MachineInstruction *instruction) {
    return machine_opcode_has(instruction->opcode, MACHINE_IS_PURE) && !instruction->state;
}

static void mark_effects(Marker *marker, const MachineBlock *block) {
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        if (is_removable(instruction)) {
            marker->definitions[instruction->result.id].instruction = instruction;
            continue;
        }
        mark_operands(marker, instruction->operands, instruction->operand_count);
        if (instruction->state)
            mark_state(marker, (MachineState *)instruction->state);
    }
    for (const EdgeMove *move = block->moves; move; move = move->next) {
        Definition *phi = &marker->definitions[move->result.id];
        PhiInput *input = COMPILATION_NEW(marker->compilation, PhiInput, 1);
        *input = (PhiInput){phi->inputs, &move->source};
        phi->inputs = input;
    }
}

void machine_sweep_block(MachineBlock *block, const uint32_t *use_counts) {
    for (MachineInstruction **link = &block->first; *link;) {
        if (is_removable(*link) && !use_counts[(*link)->result.id])
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    for (EdgeMove **link = &block->moves; *link;) {
        if (!use_counts[(*link)->result.id])
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

uint32_t *machine_remove_dead_code(MachineFunction *function) {
    Compilation *compilation = function->compilation;
    Marker marker = {
        .compilation = compilation,
        .definitions = COMPILATION_NEW(compilation, Definition, function->register_count),
        .use_counts = COMPILATION_NEW(compilation, uint32_t, function->register_count),
        .pending = COMPILATION_NEW(compilation, uint32_t, function->register_count),
        .state_ids = COMPILATION_NEW(compilation, uint32_t, function->register_count),
    };
    for (uint32_t i = 0; i < function->blocks.count; i++)
        mark_effects(&marker, function->blocks.items[i]);
    while (marker.pending_count) {
        const Definition *definition = &marker.definitions[marker.pending[--marker.pending_count]];
        if (definition->instruction)
            mark_operands(&marker, definition->instruction->operands, definition->instruction->operand_count);
        for (const PhiInput *input = definition->inputs; input; input = input->next)
            mark_operands(&marker, input->source, 1);
    }
    for (uint32_t i = 0; i < function->blocks.count; i++)
        machine_sweep_block(function->blocks.items[i], marker.use_counts);
    return marker.use_counts;
}
