// Arithmetic, comparisons and conversions.
#include "compiler/mir/translator.h"

// The operations that are one MIR instruction: for 64 bits, 32 bits, float and double. 0 is a move, so it can
// stand for none.
static const MIR_insn_code_t plain[MACHINE_OPCODE_COUNT][4] = {
    [MACHINE_ADD] = {MIR_ADD, MIR_ADDS, MIR_FADD, MIR_DADD},
    [MACHINE_SUBTRACT] = {MIR_SUB, MIR_SUBS, MIR_FSUB, MIR_DSUB},
    [MACHINE_MULTIPLY] = {MIR_MUL, MIR_MULS, MIR_FMUL, MIR_DMUL},
    [MACHINE_DIVIDE] = {MIR_DIV, MIR_DIVS, MIR_FDIV, MIR_DDIV},
    [MACHINE_REMAINDER] = {MIR_MOD, MIR_MODS},
    [MACHINE_DIVIDE_UNSIGNED] = {MIR_UDIV, MIR_UDIVS},
    [MACHINE_REMAINDER_UNSIGNED] = {MIR_UMOD, MIR_UMODS},
    [MACHINE_AND] = {MIR_AND, MIR_ANDS},
    [MACHINE_OR] = {MIR_OR, MIR_ORS},
    [MACHINE_XOR] = {MIR_XOR, MIR_XORS},
    [MACHINE_SHIFT_LEFT] = {MIR_LSH, MIR_LSHS},
    [MACHINE_SHIFT_RIGHT] = {MIR_RSH, MIR_RSHS},
    [MACHINE_SHIFT_RIGHT_UNSIGNED] = {MIR_URSH, MIR_URSHS},
    [MACHINE_NEGATE] = {MIR_NEG, MIR_NEGS, MIR_FNEG, MIR_DNEG},
    [MACHINE_EXTEND_BYTE] = {MIR_EXT8, MIR_EXT8},
    [MACHINE_EXTEND_SHORT] = {MIR_EXT16, MIR_EXT16},
    [MACHINE_ZERO_EXTEND] = {MIR_UEXT32},
};

_Static_assert(MIR_MOV == 0, "an empty entry of the table is no operation of its own");

// An instruction with its operands at hand.
typedef struct Operation {
    Translator *translator;
    const MachineInstruction *instruction;
    MachineType type, source_type;
    MIR_op_t result, operands[4];
} Operation;

static MIR_insn_code_t code_of(MachineOpcode opcode, MachineType type) {
    return plain[opcode][machine_type_is_floating(type) ? 2 + machine_type_is_wide(type)
                                                        : !machine_type_is_wide(type)];
}

bool arithmetic_needs_call(const MachineInstruction *instruction) {
    switch (instruction->opcode) {
    case MACHINE_MULTIPLY_HIGH:
    case MACHINE_MULTIPLY_HIGH_UNSIGNED:
    case MACHINE_SQUARE_ROOT ... MACHINE_REVERSE_BYTES: return true;
    case MACHINE_MINIMUM:
    case MACHINE_MAXIMUM:
    case MACHINE_ABSOLUTE: return machine_type_is_floating(instruction->result.type);
    case MACHINE_CONVERT:
        return machine_type_is_floating(instruction->operands[0].type) &&
               !machine_type_is_floating(instruction->result.type);
    default: return false;
    }
}

static void call_helper(const Operation *operation) {
    Translator *translator = operation->translator;
    const MachineInstruction *instruction = operation->instruction;
    MIR_op_t opcode = op_integer(translator, instruction->opcode);
    MIR_op_t left = operation->operands[0], right = operation->operands[instruction->operand_count - 1];
    if (!machine_type_is_floating(operation->source_type)) {
        translate_helper(
            translator, instruction, portable_integer_operation, MACHINE_INT64, operation->result, 4,
            (MachineType[]){MACHINE_INT64, MACHINE_INT64, MACHINE_INT64, MACHINE_INT64},
            (MIR_op_t[]){opcode, op_integer(translator, machine_type_is_wide(operation->source_type)), left,
                         right});
        return;
    }
    bool is_float = operation->source_type == MACHINE_FLOAT;
    if (is_float) {
        left = add_conversion(translator, MIR_F2D, MACHINE_DOUBLE, left);
        right = add_conversion(translator, MIR_F2D, MACHINE_DOUBLE, right);
    }
    if (instruction->opcode == MACHINE_CONVERT) {
        translate_helper(translator, instruction, portable_floating_to_integer, MACHINE_INT64,
                         operation->result, 2, (MachineType[]){MACHINE_INT64, MACHINE_DOUBLE},
                         (MIR_op_t[]){op_integer(translator, machine_type_is_wide(operation->type)), left});
        return;
    }
    MIR_op_t result = is_float ? op_new_register(translator, MACHINE_DOUBLE) : operation->result;
    translate_helper(translator, instruction, portable_floating_operation, MACHINE_DOUBLE, result, 3,
                     (MachineType[]){MACHINE_INT64, MACHINE_DOUBLE, MACHINE_DOUBLE},
                     (MIR_op_t[]){opcode, left, right});
    if (is_float)
        ADD_INSTRUCTION(translator, MIR_D2F, operation->result, result);
}

static MIR_op_t masked_count(const Operation *operation, MIR_op_t count) {
    int64_t mask = machine_type_is_wide(operation->type) ? 63 : 31;
    if (count.mode == MIR_OP_INT)
        return op_integer(operation->translator, count.u.i & mask);
    return add_temporary(operation->translator, MIR_AND, count, op_integer(operation->translator, mask));
}

static void rotate(const Operation *operation, bool is_left) {
    Translator *translator = operation->translator;
    MIR_op_t value = operation->operands[0], count = operation->operands[1];
    MIR_op_t rest = count.mode == MIR_OP_INT ? op_integer(translator, -count.u.i)
                                             : add_conversion(translator, MIR_NEG, MACHINE_INT64, count);
    MIR_op_t high = add_temporary(translator, code_of(MACHINE_SHIFT_LEFT, operation->type), value,
                                  masked_count(operation, is_left ? count : rest));
    MIR_op_t low = add_temporary(translator, code_of(MACHINE_SHIFT_RIGHT_UNSIGNED, operation->type), value,
                                 masked_count(operation, is_left ? rest : count));
    ADD_INSTRUCTION(translator, code_of(MACHINE_OR, operation->type), operation->result, high, low);
}

// Gives the result `value`, and skips to `done` if the condition holds.
static void settle_if(const Operation *operation, MachineCondition condition, MIR_op_t left, MIR_op_t right,
                      MIR_op_t value, MIR_label_t done) {
    add_move(operation->translator, operation->type, operation->result, value);
    add_branch(operation->translator, condition, operation->source_type, left, right, done);
}

static void choose(const Operation *operation, MachineCondition condition, MIR_op_t right, MIR_op_t if_true,
                   MIR_op_t if_false) {
    MIR_label_t done = mir.new_label(operation->translator->context);
    settle_if(operation, condition, operation->operands[0], right, if_true, done);
    add_move(operation->translator, operation->type, operation->result, if_false);
    add_label(operation->translator, done);
}

// MIR has no conditional move, and the optimiser only leaves a choice where a branch would be hard to
// predict.
static void select_value(const Operation *operation, MachineCondition condition, MIR_op_t right,
                         MIR_op_t if_true, MIR_op_t if_false) {
    static const MIR_insn_code_t tests[][2] = {
        [WHEN_EQUAL] = {MIR_EQS, MIR_EQ},   [WHEN_NOT_EQUAL] = {MIR_NES, MIR_NE},
        [WHEN_LESS] = {MIR_LTS, MIR_LT},    [WHEN_GREATER_EQUAL] = {MIR_GES, MIR_GE},
        [WHEN_GREATER] = {MIR_GTS, MIR_GT}, [WHEN_LESS_EQUAL] = {MIR_LES, MIR_LE},
        [WHEN_BELOW] = {MIR_ULTS, MIR_ULT}, [WHEN_ABOVE_EQUAL] = {MIR_UGES, MIR_UGE},
        [WHEN_ABOVE] = {MIR_UGTS, MIR_UGT}, [WHEN_BELOW_EQUAL] = {MIR_ULES, MIR_ULE}};
    if (machine_type_is_floating(operation->type) || machine_type_is_floating(operation->source_type) ||
        condition >= COUNT_OF(tests)) {
        choose(operation, condition, right, if_true, if_false);
        return;
    }
    Translator *translator = operation->translator;
    MIR_op_t holds = add_temporary(translator, tests[condition][machine_type_is_wide(operation->source_type)],
                                   operation->operands[0], right);
    holds = add_conversion(translator, MIR_UEXT8, MACHINE_INT64, holds);
    if (operation->instruction->opcode == MACHINE_SET) {
        ADD_INSTRUCTION(translator, MIR_MOV, operation->result, holds);
        return;
    }
    MIR_op_t mask = add_conversion(translator, MIR_NEG, MACHINE_INT64, holds);
    MIR_op_t difference = add_temporary(translator, MIR_XOR, if_true, if_false);
    ADD_INSTRUCTION(translator, MIR_XOR, operation->result,
                    add_temporary(translator, MIR_AND, mask, difference), if_false);
}

// NaN is less if `less` is WHEN_BELOW, and otherwise greater.
static void compare(const Operation *operation, MachineCondition less) {
    Translator *translator = operation->translator;
    MIR_label_t done = mir.new_label(translator->context);
    settle_if(operation, less, operation->operands[0], operation->operands[1], op_integer(translator, -1),
              done);
    choose(operation, WHEN_EQUAL, operation->operands[1], op_integer(translator, 0),
           op_integer(translator, 1));
    add_label(translator, done);
}

// The processor traps on MIN / -1.
static void divide(const Operation *operation, MachineOpcode opcode) {
    Translator *translator = operation->translator;
    MIR_label_t done = mir.new_label(translator->context);
    MIR_op_t dividend = operation->operands[0], divisor = operation->operands[1];
    MIR_op_t by_minus_one = opcode == MACHINE_REMAINDER
                                ? op_integer(translator, 0)
                                : add_conversion(translator, MIR_NEG, MACHINE_INT64, dividend);
    settle_if(operation, WHEN_EQUAL, divisor, op_integer(translator, -1), by_minus_one, done);
    ADD_INSTRUCTION(translator, code_of(opcode, operation->type), operation->result, dividend, divisor);
    add_label(translator, done);
}

static void convert(const Operation *operation) {
    Translator *translator = operation->translator;
    MIR_op_t value = operation->operands[0];
    if (operation->source_type == MACHINE_INT32)
        value = add_conversion(translator, MIR_EXT32, MACHINE_INT64, value);
    bool is_from_floating = machine_type_is_floating(operation->source_type);
    MIR_insn_code_t code = MIR_MOV;
    if (operation->type == MACHINE_FLOAT)
        code = is_from_floating ? MIR_D2F : MIR_I2F;
    else if (operation->type == MACHINE_DOUBLE)
        code = is_from_floating ? MIR_F2D : MIR_I2D;
    ADD_INSTRUCTION(translator, code, operation->result, value);
}

static void compute(Operation *operation) {
    Translator *translator = operation->translator;
    const MachineInstruction *instruction = operation->instruction;
    MachineOpcode opcode = instruction->opcode;
    MIR_op_t *operands = operation->operands, zero = op_integer(translator, 0);
    switch (opcode) {
    case MACHINE_MOVE:
        add_bit_cast(translator, operation->type, operation->result, operation->source_type, operands[0]);
        return;
    case MACHINE_CONVERT: convert(operation); return;
    case MACHINE_ROTATE_LEFT:
    case MACHINE_ROTATE_RIGHT: rotate(operation, opcode == MACHINE_ROTATE_LEFT); return;
    case MACHINE_MINIMUM: select_value(operation, WHEN_LESS, operands[1], operands[0], operands[1]); return;
    case MACHINE_MAXIMUM:
        select_value(operation, WHEN_GREATER, operands[1], operands[0], operands[1]);
        return;
    case MACHINE_ABSOLUTE:
        select_value(operation, WHEN_GREATER, zero, operands[0],
                     add_conversion(translator, MIR_NEG, MACHINE_INT64, operands[0]));
        return;
    case MACHINE_COMPARE: compare(operation, instruction->condition); return;
    case MACHINE_SET:
        select_value(operation, instruction->condition, operands[1], op_integer(translator, 1), zero);
        return;
    case MACHINE_SELECT:
        select_value(operation, instruction->condition, operands[1], operands[2], operands[3]);
        return;
    case MACHINE_DIVIDE:
    case MACHINE_REMAINDER:
        if (machine_type_is_floating(operation->type))
            break;
        divide(operation, opcode);
        return;
    case MACHINE_SHIFT_LEFT ... MACHINE_SHIFT_RIGHT_UNSIGNED:
        operands[1] = masked_count(operation, operands[1]);
        break;
    default: break;
    }
    MIR_insn_code_t code = code_of(opcode, operation->type);
    if (code == MIR_MOV)
        fatal("the libmir back end has no %s", machine_opcodes[opcode].name);
    add_instruction(translator, code, 1 + instruction->operand_count,
                    (MIR_op_t[]){operation->result, operands[0], operands[1]});
}

void translate_arithmetic(Translator *translator, const MachineInstruction *instruction) {
    Operation operation = {translator, instruction, instruction->result.type, instruction->operands[0].type,
                           .result = variable_register(translator, instruction->result.id)};
    for (unsigned i = 0; i < instruction->operand_count; i++)
        operation.operands[i] = variable_use(translator, instruction->operands[i]);
    if (arithmetic_needs_call(instruction))
        call_helper(&operation);
    else
        compute(&operation);
    translator->variables[instruction->result.id].is_extended =
        instruction->opcode == MACHINE_EXTEND_BYTE || instruction->opcode == MACHINE_EXTEND_SHORT;
}
