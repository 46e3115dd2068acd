// Memory accesses. Their null checks are explicit, since libmir says nothing of where its instructions lie.
#include "compiler/machine/builder.h"
#include "compiler/mir/translator.h"
#include "runtime/heap/object.h"

// As 64 bits, in a register. Indexes and offsets are not negative.
static MIR_reg_t address_part(Translator *translator, Operand operand) {
    MIR_op_t value = variable_use(translator, operand);
    if (value.mode != MIR_OP_REG)
        return add_conversion(translator, MIR_MOV, MACHINE_INT64, value).u.reg;
    if (operand.type == MACHINE_INT32 && !translator->variables[operand.id].is_extended)
        return add_conversion(translator, MIR_UEXT32, MACHINE_INT64, value).u.reg;
    return value.u.reg;
}

// The address's value, less `origin` if that is the region's base.
static MIR_op_t sum(Translator *translator, MIR_mem_t address, MIR_reg_t origin) {
    MIR_op_t total = op_integer(translator, address.disp);
    if (address.index) {
        MIR_op_t scaled = add_temporary(translator, MIR_LSH, op_register(translator, address.index),
                                        op_integer(translator, __builtin_ctz(address.scale)));
        total = address.disp ? add_temporary(translator, MIR_ADD, scaled, total) : scaled;
    }
    if (address.base == origin)
        return total;
    total = add_temporary(translator, MIR_ADD, op_register(translator, address.base), total);
    return origin ? add_temporary(translator, MIR_SUB, total, op_register(translator, origin)) : total;
}

static MIR_op_t place_of(Translator *translator, const MachineInstruction *instruction) {
    static const MIR_type_t types[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = MIR_T_U8, [TYPE_CHAR] = MIR_T_U16, [TYPE_FLOAT] = MIR_T_F,
        [TYPE_DOUBLE] = MIR_T_D,   [TYPE_BYTE] = MIR_T_I8,  [TYPE_SHORT] = MIR_T_I16,
        [TYPE_INT] = MIR_T_I32,    [TYPE_LONG] = MIR_T_I64, [TYPE_REFERENCE] = MIR_T_U32};
    const Operand *parts = instruction->operands;
    MIR_mem_t address = {.base = instruction->space == ADDRESS_THREAD ? translator->thread : translator->base,
                         .scale = 1};
    if (instruction->space == ADDRESS_RAW) {
        address.base = address_part(translator, parts[0]);
    } else if (parts[0].kind != OPERAND_NONE) {
        address.index = address_part(translator, parts[0]);
        address.scale = instruction->space == ADDRESS_OBJECT ? 1 << REF_SHIFT : 1;
    }
    if (parts[1].kind != OPERAND_NONE) {
        if (address.index)
            address.base = sum(translator, address, 0).u.reg;
        address.index = address_part(translator, parts[1]);
        address.scale = 1 << instruction->shift;
    }
    return mir.new_mem_op(translator->context, types[instruction->access], instruction->immediate,
                          address.base, address.index, address.scale);
}

static void mark_card(Translator *translator, const MachineInstruction *instruction, MIR_mem_t address) {
    MIR_op_t card;
    if (instruction->space == ADDRESS_OBJECT && address.index && address.base == translator->base &&
        instruction->operands[1].kind == OPERAND_NONE && !address.disp)
        card = add_temporary(translator, MIR_URSH, op_register(translator, address.index),
                             op_integer(translator, CARD_SHIFT - REF_SHIFT));
    else
        card = add_temporary(translator, MIR_URSH, sum(translator, address, translator->base),
                             op_integer(translator, CARD_SHIFT));
    ADD_INSTRUCTION(
        translator, MIR_MOV,
        mir.new_mem_op(translator->context, MIR_T_U8, REGION_CARDS, translator->base, card.u.reg, 1),
        op_integer(translator, CARD_DIRTY));
}

static void update_atomically(Translator *translator, const MachineInstruction *instruction,
                              MIR_mem_t address) {
    MIR_op_t arguments[] = {op_integer(translator, instruction->opcode),
                            op_integer(translator, type_is_wide(instruction->access)),
                            sum(translator, address, 0), variable_use(translator, instruction->operands[2]),
                            variable_use(translator, instruction->operands[instruction->operand_count - 1])};
    translate_helper(
        translator, instruction, portable_atomic_operation, MACHINE_INT64,
        variable_register(translator, instruction->result.id), COUNT_OF(arguments),
        (MachineType[]){MACHINE_INT64, MACHINE_INT64, MACHINE_INT64, MACHINE_INT64, MACHINE_INT64},
        arguments);
}

void translate_memory(Translator *translator, const MachineInstruction *instruction) {
    if (instruction->state) {
        // A constant base has become part of the displacement.
        if (instruction->operands[0].kind != OPERAND_NONE) {
            MIR_op_t object = variable_use(translator, instruction->operands[0]);
            ADD_INSTRUCTION(translator, MIR_BFS,
                            op_label(translator, translate_trap(translator, instruction)), object);
        } else if (instruction->immediate < MACHINE_NULL_LIMIT) {
            ADD_INSTRUCTION(translator, MIR_JMP,
                            op_label(translator, translate_trap(translator, instruction)));
        }
    }
    MIR_op_t place = place_of(translator, instruction);
    MachineType type = machine_type_of(instruction->access);
    switch (instruction->opcode) {
    case MACHINE_ADDRESS:
        ADD_INSTRUCTION(translator, MIR_MOV, variable_register(translator, instruction->result.id),
                        sum(translator, place.u.mem, 0));
        break;
    case MACHINE_LOAD:
        add_move(translator, type, variable_register(translator, instruction->result.id), place);
        translator->variables[instruction->result.id].is_extended = true;
        break;
    case MACHINE_STORE:
        add_move(translator, type, place, variable_use(translator, instruction->operands[2]));
        break;
    case MACHINE_ADD_TO_MEMORY:
        ADD_INSTRUCTION(
            translator, MIR_MOV, place,
            add_temporary(translator, MIR_ADD, place, variable_use(translator, instruction->operands[2])));
        break;
    case MACHINE_MARK_CARD: mark_card(translator, instruction, place.u.mem); break;
    default: update_atomically(translator, instruction, place.u.mem); break;
    }
}
