// Floating-point arithmetic, comparisons and conversions, in SSE.
#include "compiler/x86-64/emitter.h"

// An unordered comparison sets the flags for "below" and "equal" at once. So "above" is false for NaN and
// "below" is true, and the other conditions exchange their operands.
Flags emit_floating_condition(Emitter *emitter, MachineCondition condition, const Operand *operands) {
    Assembler *assembler = emitter->assembler;
    unsigned width = machine_type_size(operands[0].type);
    bool swap = condition == WHEN_LESS || condition == WHEN_LESS_EQUAL || condition == WHEN_ABOVE ||
                condition == WHEN_ABOVE_EQUAL;
    Place left = emitter_place(emitter, operands[swap]), right = emitter_place(emitter, operands[!swap]);
    if (left.kind != PLACE_REGISTER || condition <= WHEN_NOT_EQUAL) {
        x86_load(assembler, width, XMM15, left);
        left = in_register(XMM15);
    }
    if (condition > WHEN_NOT_EQUAL) {
        x86_scalar(assembler, width, X86_UCOMISS, left.base, right);
        switch (swap ? machine_mirror(condition) : condition) {
        case WHEN_GREATER: return IF_ABOVE;
        case WHEN_GREATER_EQUAL: return IF_ABOVE_EQUAL;
        case WHEN_BELOW: return IF_BELOW;
        default: return IF_BELOW_EQUAL;
        }
    }
    // Equality would need two flags, so it is computed as a mask. That instruction ends in an immediate.
    if (right.kind == PLACE_IMMEDIATE) {
        x86_move(assembler, width, in_memory(RSP, -8), right);
        right = in_memory(RSP, -8);
    }
    x86_scalar(assembler, width, X86_CMPSS, XMM15, right);
    assembler_data(assembler, 0, 1);
    x86_move(assembler, 4, in_register(RAX), left);
    x86_test(assembler, 4, in_register(RAX), in_register(RAX));
    return condition == WHEN_EQUAL ? IF_NOT_EQUAL : IF_EQUAL;
}

// Puts one operand in the result's register, and returns the other.
static Place start_binary(Emitter *emitter, const MachineInstruction *instruction) {
    unsigned result = instruction->result.physical;
    bool swap = machine_opcode_has(instruction->opcode, MACHINE_IS_COMMUTATIVE) &&
                instruction->operands[1].physical == result;
    x86_load(emitter->assembler, machine_type_size(instruction->result.type), result,
             emitter_operand(emitter, instruction, swap));
    return emitter_operand(emitter, instruction, !swap);
}

static void emit_binary(Emitter *emitter, const MachineInstruction *instruction, Encoding encoding) {
    x86_scalar(emitter->assembler, machine_type_size(instruction->result.type), encoding,
               instruction->result.physical, start_binary(emitter, instruction));
}

// The processor's minimum and maximum are right except for NaN, and for zeros of different signs.
static void emit_extreme(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->result.type);
    bool is_minimum = instruction->opcode == MACHINE_MINIMUM;
    Label ordinary = assembler_label(assembler), unordered = assembler_label(assembler);
    Label done = assembler_label(assembler);
    Place other = start_binary(emitter, instruction);
    x86_scalar(assembler, width, X86_UCOMISS, result, other);
    x86_jump(assembler, IF_NOT_EQUAL, ordinary);
    x86_jump(assembler, IF_PARITY, unordered);
    x86_encode(assembler, 4, is_minimum ? X86_ORPS : X86_ANDPS, result, other);
    x86_jump(assembler, ALWAYS, done);
    assembler_bind(assembler, unordered);
    x86_scalar(assembler, width, X86_ADDSS, result, other);
    x86_jump(assembler, ALWAYS, done);
    assembler_bind(assembler, ordinary);
    x86_scalar(assembler, width, is_minimum ? X86_MINSS : X86_MAXSS, result, other);
    assembler_bind(assembler, done);
}

// Working in place keeps the instruction from waiting for the old contents of its result's register.
static void emit_unary(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    MachineOpcode opcode = instruction->opcode;
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->operands[0].type);
    x86_load(assembler, width, result, emitter_operand(emitter, instruction, 0));
    if (opcode == MACHINE_NEGATE || opcode == MACHINE_ABSOLUTE) {
        int64_t sign = width == 8 ? INT64_MIN : INT32_MIN;
        x86_load(assembler, width, XMM15, immediate(opcode == MACHINE_NEGATE ? sign : ~sign));
        x86_encode(assembler, 4, opcode == MACHINE_NEGATE ? X86_XORPS : X86_ANDPS, result,
                   in_register(XMM15));
    } else if (opcode == MACHINE_SQUARE_ROOT) {
        x86_scalar(assembler, width, X86_SQRTSS, result, in_register(result));
    } else if (opcode != MACHINE_CONVERT) {
        x86_scalar(assembler, width, X86_ROUNDSS, result, in_register(result));
        assembler_data(assembler, opcode == MACHINE_FLOOR ? 9 : opcode == MACHINE_CEILING ? 10 : 8, 1);
    } else if (width != machine_type_size(instruction->result.type)) {
        x86_scalar(assembler, width, X86_CVTSS2SD, result, in_register(result));
    }
}

static Encoding precision_prefix(MachineType type) {
    return type == MACHINE_DOUBLE ? PREFIX_F2 : PREFIX_F3;
}

static void emit_to_floating(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    Place value = emitter_operand(emitter, instruction, 0);
    if (value.kind == PLACE_IMMEDIATE)
        value = assembler_constant(assembler, value.value);
    x86_load(assembler, 8, instruction->result.physical, immediate(0));
    x86_encode(assembler, machine_type_size(instruction->operands[0].type),
               precision_prefix(instruction->result.type) | X86_CVTSI2SS, instruction->result.physical,
               value);
}

// The processor gives the least integer for all that is out of range, and only that overflows when 1 is taken
// off.
static void emit_to_integer(Emitter *emitter, const MachineInstruction *instruction) {
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->result.type);
    x86_encode(emitter->assembler, width, precision_prefix(instruction->operands[0].type) | X86_CVTTSS2SI,
               result, emitter_operand(emitter, instruction, 0));
    x86_arithmetic(emitter->assembler, width, X86_CMP, in_register(result), immediate(1));
    emitter_slow_path(emitter, IF_OVERFLOW, instruction);
}

void emit_saturation(Emitter *emitter, const SlowPath *path) {
    Assembler *assembler = emitter->assembler;
    Operand value = path->instruction->operands[0], result = path->instruction->result;
    Label unordered = assembler_label(assembler);
    x86_load(assembler, 8, XMM15, immediate(0));
    x86_scalar(assembler, machine_type_size(value.type), X86_UCOMISS, value.physical, in_register(XMM15));
    x86_jump(assembler, IF_PARITY, unordered);
    x86_jump(assembler, IF_BELOW, path->back);
    x86_unary(assembler, machine_type_size(result.type), X86_NOT, in_register(result.physical));
    x86_jump(assembler, ALWAYS, path->back);
    assembler_bind(assembler, unordered);
    x86_load(assembler, 4, result.physical, immediate(0));
}

bool emit_floating_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    bool converts_floating =
        instruction->opcode == MACHINE_CONVERT && machine_type_is_floating(instruction->operands[0].type);
    if (!machine_type_is_floating(instruction->result.type)) {
        if (converts_floating)
            emit_to_integer(emitter, instruction);
        return converts_floating;
    }
    switch (instruction->opcode) {
    case MACHINE_ADD: emit_binary(emitter, instruction, X86_ADDSS); break;
    case MACHINE_SUBTRACT: emit_binary(emitter, instruction, X86_SUBSS); break;
    case MACHINE_MULTIPLY: emit_binary(emitter, instruction, X86_MULSS); break;
    case MACHINE_DIVIDE: emit_binary(emitter, instruction, X86_DIVSS); break;
    case MACHINE_MINIMUM:
    case MACHINE_MAXIMUM: emit_extreme(emitter, instruction); break;
    case MACHINE_NEGATE:
    case MACHINE_ABSOLUTE:
    case MACHINE_SQUARE_ROOT:
    case MACHINE_FLOOR:
    case MACHINE_CEILING:
    case MACHINE_ROUND_EVEN: emit_unary(emitter, instruction); break;
    case MACHINE_CONVERT:
        if (converts_floating)
            emit_unary(emitter, instruction);
        else
            emit_to_floating(emitter, instruction);
        break;
    default: return false;
    }
    return true;
}
