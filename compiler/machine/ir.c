#include "compiler/machine/ir.h"

const MachineOpcodeInfo machine_opcodes[MACHINE_OPCODE_COUNT] = {
#define X(name, operands, flags) {#name, operands, flags},
    MACHINE_OPCODES(X)
#undef X
};

_Static_assert(WHEN_LESS % 2 == 0 && WHEN_BELOW - WHEN_LESS == 4 && WHEN_NO_BITS - WHEN_BELOW == 4,
               "conditions come in pairs of opposites, and the unsigned ones repeat the signed ones");

MachineCondition machine_negate(MachineCondition condition, MachineType operand_type) {
    MachineCondition opposite = condition ^ 1;
    if (!machine_type_is_floating(operand_type) || condition < WHEN_LESS)
        return opposite;
    return opposite < WHEN_BELOW ? opposite + 4 : opposite - 4;
}

MachineCondition machine_mirror(MachineCondition condition) {
    if (condition < WHEN_LESS || condition >= WHEN_NO_BITS)
        return condition;
    return WHEN_LESS + ((condition - WHEN_LESS) ^ 2);
}

MachineInstruction *machine_instruction_create(MachineFunction *function, MachineOpcode opcode,
                                               size_t operand_count) {
    if (operand_count > UINT16_MAX)
        compilation_bail_out(function->compilation, "too many operands");
    MachineInstruction *instruction =
        compilation_allocate(function->compilation, sizeof *instruction + operand_count * sizeof(Operand));
    instruction->opcode = opcode;
    instruction->operand_count = (uint16_t)operand_count;
    return instruction;
}

void machine_insert_before_ending(MachineBlock *block, MachineInstruction *first, MachineInstruction *last) {
    MachineInstruction **link = &block->first;
    while (*link != block->last)
        link = &(*link)->next;
    last->next = *link;
    *link = first;
}

float machine_edge_frequency(const MachineBlock *from, const MachineBlock *to) {
    if (from->successor_count == 1)
        return from->frequency;
    if (to->predecessor_count == 1)
        return to->frequency;
    float frequency = from->frequency;
    if (from->successor_count == 2) {
        const MachineBlock *other = from->successors[from->successors[0] == to];
        if (other->predecessor_count == 1 && other->frequency < frequency)
            frequency -= other->frequency;
    }
    return frequency < to->frequency ? frequency : to->frequency;
}
