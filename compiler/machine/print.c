// Machine IR as text. A register is its type's letter and its id, then its physical register if it has one.
#include "compiler/machine/passes.h"
#include "runtime/classes/class.h"

#include <inttypes.h>

static void print_operand(FILE *file, Operand operand) {
    char type = "vilfdrxy"[operand.type];
    switch (operand.kind) {
    case OPERAND_NONE: fputs("_", file); break;
    case OPERAND_REGISTER: fprintf(file, "%c%u", type, operand.id); break;
    case OPERAND_CONSTANT: fprintf(file, "%" PRId64 "%c", operand.constant, type); break;
    case OPERAND_ROOT: fprintf(file, "root(%#" PRIx64 ")", operand.constant); break;
    case OPERAND_OBJECT: fprintf(file, "object(%u fields)", operand.object->field_count); break;
    }
    if (operand.physical)
        fprintf(file, ":%u", operand.physical);
}

static void print_operands(FILE *file, const Operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : " ", file);
        print_operand(file, operands[i]);
    }
}

static void print_state(FILE *file, const MachineState *state) {
    static const char continuations[][8] = {"at", "after", "in"};
    fprintf(file, "  %s", continuations[state->continuation]);
    for (; state; state = state->caller) {
        fprintf(file, " {method %u bci %u", state->method->id, state->bci);
        print_operands(file, state->values, (size_t)state->local_count + state->stack_size);
        if (state->lock.kind != OPERAND_NONE) {
            fputs(" lock", file);
            print_operands(file, &state->lock, 1);
        }
        fputs("}", file);
    }
}

static void print_instruction(FILE *file, const MachineInstruction *instruction) {
    static const char conditions[][4] = {
        "==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u", "!&", "&"};
    static const char spaces[][8] = {"object", "region", "thread", "raw"};
    fputs("    ", file);
    if (instruction->result.kind != OPERAND_NONE) {
        print_operand(file, instruction->result);
        fputs(" = ", file);
    }
    fputs(machine_opcodes[instruction->opcode].name, file);
    if (machine_has_condition(instruction) || instruction->opcode == MACHINE_COMPARE)
        fprintf(file, " %s", conditions[instruction->condition]);
    print_operands(file, instruction->operands, instruction->operand_count);
    if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS) || instruction->loaded_operand)
        fprintf(file, " [%s, shift %u, %+d, %d bytes]", spaces[instruction->space], instruction->shift,
                instruction->immediate, 1 << type_size_shift(instruction->access));
    else if (instruction->immediate)
        fprintf(file, " #%d", instruction->immediate);
    if (instruction->state)
        print_state(file, instruction->state);
    fputs("\n", file);
}

void machine_print(FILE *file, const MachineFunction *function) {
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const MachineBlock *block = function->blocks.items[i];
        fprintf(file, "  b%u: frequency %g%s\n", block->id, block->frequency,
                machine_is_loop_header(block) ? ", loop header" : "");
        for (const MachineInstruction *instruction = block->first; instruction;
             instruction = instruction->next)
            print_instruction(file, instruction);
        for (uint32_t j = 0; j < block->successor_count; j++)
            fprintf(file, "%s b%u%s", j ? "" : "    ->", block->successors[j]->id,
                    j + 1 == block->successor_count ? "\n" : "");
        for (const EdgeMove *move = block->moves; move; move = move->next) {
            fprintf(file, "    to b%u:", move->target->id);
            print_operands(file, (Operand[]){move->result, move->source}, 2);
            fputs("\n", file);
        }
    }
}
