// Making MIR instructions and operands.
#include "compiler/mir/translator.h"

#include <stdio.h>

enum { NAME_SIZE = 16, MAXIMUM_ARGUMENTS = 16, TYPE_BITS = 3 };

static void append(Translator *translator, MIR_insn_t instruction) {
    LIST_PUSH(translator->compilation, *translator->output, instruction);
}

void add_instruction(Translator *translator, MIR_insn_code_t code, size_t count, MIR_op_t *operands) {
    for (MIR_op_t *operand = operands; operand < operands + count; operand++) {
        if (operand->mode != MIR_OP_MEM)
            continue;
        LIST_PUSH(translator->compilation, translator->addresses, operand->u.mem);
        *operand = mir.new_mem_op(translator->context, operand->u.mem.type, 0, translator->area, 0, 1);
        operand->u.mem.alias = translator->addresses.count;
    }
    append(translator, mir.new_insn_arr(translator->context, code, count, operands));
}

void restore_addresses(const Translator *translator) {
    MIR_insn_t instruction = DLIST_HEAD(MIR_insn_t, translator->item->u.func->insns);
    for (; instruction; instruction = DLIST_NEXT(MIR_insn_t, instruction))
        for (MIR_op_t *operand = instruction->ops; operand < instruction->ops + instruction->nops; operand++)
            if (operand->mode == MIR_OP_MEM && operand->u.mem.alias)
                operand->u.mem = translator->addresses.items[operand->u.mem.alias - 1];
}

void add_label(Translator *translator, MIR_label_t label) {
    append(translator, label);
}

static MIR_type_t memory_type(MachineType type) {
    static const MIR_type_t types[] = {[MACHINE_INT32] = MIR_T_I32,
                                       [MACHINE_INT64] = MIR_T_I64,
                                       [MACHINE_FLOAT] = MIR_T_F,
                                       [MACHINE_DOUBLE] = MIR_T_D,
                                       [MACHINE_REFERENCE] = MIR_T_U32};
    return types[type];
}

static MIR_type_t register_type(MachineType type) {
    return machine_type_is_floating(type) ? memory_type(type) : MIR_T_I64;
}

MIR_op_t op_new_register(Translator *translator, MachineType type) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "v%u", translator->name_count++);
    return op_register(translator, mir.new_func_reg(translator->context, translator->item->u.func,
                                                    register_type(type), name));
}

MIR_op_t op_register(const Translator *translator, MIR_reg_t reg) {
    return mir.new_reg_op(translator->context, reg);
}

MIR_op_t op_integer(const Translator *translator, int64_t value) {
    return mir.new_int_op(translator->context, value);
}

MIR_op_t op_pointer(const Translator *translator, const void *pointer) {
    return op_integer(translator, (int64_t)pointer);
}

MIR_op_t op_label(const Translator *translator, MIR_label_t label) {
    return mir.new_label_op(translator->context, label);
}

MIR_op_t op_memory(const Translator *translator, MachineType type, MIR_reg_t base, int64_t offset) {
    return mir.new_mem_op(translator->context, memory_type(type), offset, base, 0, 1);
}

void add_move(Translator *translator, MachineType type, MIR_op_t target, MIR_op_t source) {
    ADD_INSTRUCTION(translator,
                    type == MACHINE_FLOAT    ? MIR_FMOV
                    : type == MACHINE_DOUBLE ? MIR_DMOV
                                             : MIR_MOV,
                    target, source);
}

MIR_op_t add_temporary(Translator *translator, MIR_insn_code_t code, MIR_op_t left, MIR_op_t right) {
    MIR_op_t result = op_new_register(translator, MACHINE_INT64);
    ADD_INSTRUCTION(translator, code, result, left, right);
    return result;
}

MIR_op_t add_conversion(Translator *translator, MIR_insn_code_t code, MachineType type, MIR_op_t value) {
    MIR_op_t result = op_new_register(translator, type);
    ADD_INSTRUCTION(translator, code, result, value);
    return result;
}

void add_bit_cast(Translator *translator, MachineType target_type, MIR_op_t target, MachineType source_type,
                  MIR_op_t source) {
    if (register_type(target_type) != register_type(source_type)) {
        add_move(translator, source_type, OP_AREA(translator, source_type, scratch), source);
        add_move(translator, target_type, target, OP_AREA(translator, target_type, scratch));
    } else if (target_type == MACHINE_REFERENCE && source_type != MACHINE_REFERENCE) {
        ADD_INSTRUCTION(translator, MIR_UEXT32, target, source);
    } else {
        add_move(translator, target_type, target, source);
    }
}

// For 64 bits, 32 bits, float and double. MIR's floating comparisons are false for NaN, but for "not equal".
static const MIR_insn_code_t branches[][4] = {
    [WHEN_EQUAL] = {MIR_BEQ, MIR_BEQS, MIR_FBEQ, MIR_DBEQ},
    [WHEN_NOT_EQUAL] = {MIR_BNE, MIR_BNES, MIR_FBNE, MIR_DBNE},
    [WHEN_LESS] = {MIR_BLT, MIR_BLTS, MIR_FBLT, MIR_DBLT},
    [WHEN_GREATER_EQUAL] = {MIR_BGE, MIR_BGES, MIR_FBGE, MIR_DBGE},
    [WHEN_GREATER] = {MIR_BGT, MIR_BGTS, MIR_FBGT, MIR_DBGT},
    [WHEN_LESS_EQUAL] = {MIR_BLE, MIR_BLES, MIR_FBLE, MIR_DBLE},
    [WHEN_BELOW] = {MIR_UBLT, MIR_UBLTS},
    [WHEN_ABOVE_EQUAL] = {MIR_UBGE, MIR_UBGES},
    [WHEN_ABOVE] = {MIR_UBGT, MIR_UBGTS},
    [WHEN_BELOW_EQUAL] = {MIR_UBLE, MIR_UBLES},
};

void add_branch(Translator *translator, MachineCondition condition, MachineType type, MIR_op_t left,
                MIR_op_t right, MIR_label_t target) {
    bool is_floating = machine_type_is_floating(type);
    unsigned column = is_floating ? 2 + machine_type_is_wide(type) : !machine_type_is_wide(type);
    if (condition >= WHEN_NO_BITS) {
        left = add_temporary(translator, column ? MIR_ANDS : MIR_AND, left, right);
        right = op_integer(translator, 0);
        condition = condition == WHEN_NO_BITS ? WHEN_EQUAL : WHEN_NOT_EQUAL;
    }
    if (!is_floating || condition < WHEN_BELOW) {
        ADD_INSTRUCTION(translator, branches[condition][column], op_label(translator, target), left, right);
        return;
    }
    MIR_label_t otherwise = mir.new_label(translator->context);
    add_branch(translator, machine_negate(condition, type), type, left, right, otherwise);
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, target));
    add_label(translator, otherwise);
}

static MIR_item_t prototype(Translator *translator, MachineType result_type, size_t count,
                            const MachineType *types) {
    uint64_t signature = result_type;
    for (size_t i = 0; i < count; i++)
        signature |= (uint64_t)types[i] << TYPE_BITS * (i + 1);
    for (const Prototype *known = translator->prototypes; known; known = known->next)
        if (known->signature == signature)
            return known->item;

    MIR_var_t parameters[MAXIMUM_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        parameters[i] = (MIR_var_t){.type = memory_type(types[i]), .name = "argument"};
    MIR_type_t result = register_type(result_type);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "p%u", translator->name_count++);
    Prototype *added = COMPILATION_NEW(translator->compilation, Prototype, 1);
    *added = (Prototype){
        translator->prototypes,
        mir.new_proto_arr(translator->context, name, result_type != MACHINE_VOID, &result, count, parameters),
        signature};
    translator->prototypes = added;
    return added->item;
}

void add_call(Translator *translator, MIR_op_t function, MachineType result_type, MIR_op_t result,
              size_t count, const MachineType *types, const MIR_op_t *arguments) {
    CHECK(count <= MAXIMUM_ARGUMENTS);
    MIR_op_t operands[3 + MAXIMUM_ARGUMENTS] = {
        mir.new_ref_op(translator->context, prototype(translator, result_type, count, types)), function,
        result};
    size_t used = result_type == MACHINE_VOID ? 2 : 3;
    for (size_t i = 0; i < count; i++)
        operands[used++] = arguments[i];
    add_instruction(translator, MIR_CALL, used, operands);
}
