// Checks the rules of ir.h. That definitions dominate uses in other blocks is checked by liveness.c.
#include "compiler/machine/passes.h"

typedef struct Definition {
    const MachineBlock *block;
    const MachineBlock *latest_edge; // of a phi
    uint32_t edge_count;
    MachineType type;
    bool is_passed; // the check has come to it
} Definition;

typedef struct Checker {
    const MachineFunction *function;
    const MachineBlock *block;
    Definition *definitions;
    bool has_met_state;
} Checker;

static void require(const Checker *checker, bool condition, const char *rule) {
    if (condition)
        return;
    machine_print(stderr, checker->function);
    fatal("machine IR, block %u: %s", checker->block->id, rule);
}

static bool is_successor(const MachineBlock *block, const MachineBlock *target) {
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (block->successors[i] == target)
            return true;
    return false;
}

static bool are_alike(MachineType left, MachineType right) {
    return machine_type_is_floating(left) == machine_type_is_floating(right) &&
           machine_type_is_wide(left) == machine_type_is_wide(right);
}

static void find_definitions(Checker *checker) {
    const MachineBlock *block = checker->block;
    require(checker, block->last && machine_opcode_has(block->last->opcode, MACHINE_ENDS_BLOCK),
            "a block needs an ending");
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        Definition *definition = &checker->definitions[instruction->result.id];
        require(checker, !instruction->result.id || !definition->block, "a register is assigned twice");
        *definition = (Definition){.block = block, .type = instruction->result.type};
    }
    for (const EdgeMove *move = block->moves; move; move = move->next) {
        Definition *phi = &checker->definitions[move->result.id];
        require(checker, is_successor(block, move->target), "an edge move has no edge");
        require(checker, !phi->block || (phi->block == move->target && phi->latest_edge != block),
                "a phi is assigned twice");
        require(checker, are_alike(move->result.type, move->source.type), "an edge move changes a type");
        *phi = (Definition){move->target, block, phi->edge_count + 1, move->result.type, true};
    }
}

static void check_operands(const Checker *checker, const Operand *operands, size_t count) {
    for (const Operand *operand = operands; operand < operands + count; operand++) {
        if (operand->kind != OPERAND_REGISTER)
            continue;
        const Definition *definition = &checker->definitions[operand->id];
        require(checker, definition->is_passed, "a register is used before it is defined");
        require(checker, are_alike(definition->type, operand->type), "a register is used as another type");
        require(checker,
                !definition->edge_count || definition->edge_count == definition->block->predecessor_count,
                "a phi lacks an input");
    }
}

static bool needs_state(MachineOpcode opcode) {
    return opcode == MACHINE_GUARD || opcode == MACHINE_POLL || opcode == MACHINE_DEOPTIMIZE ||
           opcode == MACHINE_CALL_JAVA || opcode == MACHINE_CALL_RUNTIME;
}

static void check_instruction(Checker *checker, const MachineInstruction *instruction) {
    MachineOpcode opcode = instruction->opcode;
    const Operand *operands = instruction->operands;
    int expected = machine_opcodes[opcode].operand_count;
    require(checker, expected < 0 || expected == instruction->operand_count, "wrong number of operands");
    require(checker, !instruction->next || !machine_opcode_has(opcode, MACHINE_ENDS_BLOCK),
            "a block goes on after its ending");
    require(checker, opcode != MACHINE_PARAMETER || (checker->block->order == 0 && !checker->has_met_state),
            "a parameter comes too late");
    checker->has_met_state |= instruction->state != NULL;
    require(checker, instruction->state || !needs_state(opcode), "a state is missing");
    require(checker,
            !instruction->state || machine_is_safepoint(instruction) ||
                instruction->state->continuation == CONTINUE_AT,
            "a guard must continue at its bci");
    if (machine_has_condition(instruction) || machine_opcode_has(opcode, MACHINE_IS_COMMUTATIVE))
        require(checker, are_alike(operands[0].type, operands[1].type), "operands differ in type");
    check_operands(checker, operands, instruction->operand_count);
    for (const MachineState *state = instruction->state; state; state = state->caller) {
        check_operands(checker, state->values, (size_t)state->local_count + state->stack_size);
        check_operands(checker, &state->lock, 1);
    }
    checker->definitions[instruction->result.id].is_passed = true;
}

void machine_check(const MachineFunction *function) {
    Checker checker = {.function = function,
                       .block = function->blocks.items[0],
                       .definitions =
                           COMPILATION_NEW(function->compilation, Definition, function->register_count)};
    require(&checker, !checker.block->predecessor_count, "an edge leads to the entry");
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        checker.block = function->blocks.items[i];
        find_definitions(&checker);
    }
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const MachineBlock *block = checker.block = function->blocks.items[i];
        for (const MachineInstruction *instruction = block->first; instruction;
             instruction = instruction->next)
            check_instruction(&checker, instruction);
        for (const EdgeMove *move = block->moves; move; move = move->next)
            check_operands(&checker, &move->source, 1);
    }
}
