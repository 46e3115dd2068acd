// Integer arithmetic, comparisons and moves.
#include "compiler/x86-64/emitter.h"

// For instructions that take no immediate.
static Place readable(Emitter *emitter, unsigned width, Place place) {
    if (place.kind != PLACE_IMMEDIATE)
        return place;
    x86_move(emitter->assembler, width, in_register(RAX), place);
    return in_register(RAX);
}

static bool is_small_immediate(Place place) {
    return place.kind == PLACE_IMMEDIATE && place.value == (int32_t)place.value;
}

Flags emit_condition(Emitter *emitter, const MachineInstruction *instruction) {
    static const uint8_t flags[] = {IF_EQUAL,   IF_NOT_EQUAL,   IF_LESS,  IF_GREATER_EQUAL,
                                    IF_GREATER, IF_LESS_EQUAL,  IF_BELOW, IF_ABOVE_EQUAL,
                                    IF_ABOVE,   IF_BELOW_EQUAL, IF_EQUAL, IF_NOT_EQUAL};
    Assembler *assembler = emitter->assembler;
    MachineType type = instruction->operands[0].type;
    if (machine_type_is_floating(type))
        return emit_floating_condition(emitter, instruction->condition, instruction->operands);
    unsigned width =
        instruction->loaded_operand ? 1U << type_size_shift(instruction->access) : machine_type_size(type);
    Place left = emitter_operand(emitter, instruction, 0), right = emitter_operand(emitter, instruction, 1);
    if (left.kind == PLACE_IMMEDIATE ||
        (left.kind == PLACE_MEMORY && right.kind != PLACE_REGISTER && !is_small_immediate(right))) {
        x86_move(assembler, width, in_register(RAX), left);
        left = in_register(RAX);
    }
    if (instruction->condition >= WHEN_NO_BITS)
        x86_test(assembler, width, left, right);
    else if (left.kind == PLACE_REGISTER && right.kind == PLACE_IMMEDIATE && right.value == 0)
        x86_test(assembler, width, left, left);
    else
        x86_arithmetic(assembler, width, X86_CMP, left, right);
    return flags[instruction->condition];
}

static void emit_select(Emitter *emitter, const MachineInstruction *select) {
    Assembler *assembler = emitter->assembler;
    unsigned result = select->result.physical, width = machine_type_size(select->result.type);
    Flags condition = emit_condition(emitter, select);
    Place chosen = emitter_place(emitter, select->operands[2]),
          other = emitter_place(emitter, select->operands[3]);
    if (place_is(chosen, result) || (chosen.kind == PLACE_IMMEDIATE && !place_is(other, result))) {
        Place swapped = chosen;
        chosen = other;
        other = swapped;
        condition ^= 1;
    }
    x86_move(assembler, width, in_register(result), other);
    if (result < XMM0) {
        x86_encode(assembler, width, X86_CMOV + condition, result, readable(emitter, width, chosen));
        return;
    }
    Label done = assembler_label(assembler);
    x86_jump(assembler, condition ^ 1, done);
    x86_move(assembler, width, in_register(result), chosen);
    assembler_bind(assembler, done);
}

static void emit_compare(Emitter *emitter, const MachineInstruction *compare) {
    Assembler *assembler = emitter->assembler;
    unsigned result = compare->result.physical;
    Flags less = emit_condition(emitter, compare);
    Flags greater = less == IF_LESS ? IF_GREATER : less == IF_BELOW ? IF_ABOVE : IF_BELOW;
    x86_encode(assembler, 1, X86_SETCC + greater, 0, in_register(RAX));
    x86_encode(assembler, 1, X86_SETCC + less, 0, in_register(result));
    x86_arithmetic(assembler, 1, X86_SUB, in_register(RAX), in_register(result));
    x86_encode(assembler, 4, X86_MOVSX_BYTE, result, in_register(RAX));
}

static void emit_multiply(Emitter *emitter, unsigned width, unsigned result, Place left, Place right) {
    Assembler *assembler = emitter->assembler;
    int64_t factor = right.kind == PLACE_IMMEDIATE ? right.value : 0;
    if (factor > 1 && !(factor & (factor - 1))) {
        x86_load(assembler, width, result, left);
        x86_shift(assembler, width, X86_SHL, result, immediate(__builtin_ctzll((uint64_t)factor)));
    } else if ((factor == 3 || factor == 5 || factor == 9) && left.kind == PLACE_REGISTER) {
        unsigned shift = (unsigned)__builtin_ctzll((uint64_t)factor - 1);
        x86_encode(assembler, width, X86_LEA, result, in_array(left.base, left.base, shift, 0));
    } else if (is_small_immediate(right)) {
        x86_multiply(assembler, width, result, readable(emitter, width, left), (int32_t)factor);
    } else {
        x86_load(assembler, width, result, left);
        x86_encode(assembler, width, X86_IMUL, result, readable(emitter, width, right));
    }
}

// The forms that leave their first operand as it is. Returns whether one applies.
static bool emit_three_address(Assembler *assembler, MachineOpcode opcode, unsigned width, unsigned result,
                               Place left, Place right) {
    if (opcode == MACHINE_AND && right.kind == PLACE_IMMEDIATE && left.kind != PLACE_IMMEDIATE) {
        if (right.value == UINT8_MAX)
            x86_encode(assembler, 1, X86_MOVZX_BYTE, result, left);
        else if (right.value == UINT16_MAX)
            x86_encode(assembler, 4, X86_MOVZX_WORD, result, left);
        else if (right.value == UINT32_MAX)
            x86_encode(assembler, 4, X86_LOAD, result, left);
        else
            return false;
        return true;
    }
    if (left.kind != PLACE_REGISTER || left.base == result)
        return false;
    if (opcode == MACHINE_ADD && right.kind == PLACE_REGISTER)
        x86_encode(assembler, width, X86_LEA, result, in_array(left.base, right.base, 0, 0));
    else if (opcode == MACHINE_ADD && is_small_immediate(right))
        x86_encode(assembler, width, X86_LEA, result, in_memory(left.base, right.value));
    else if (opcode == MACHINE_SUBTRACT && is_small_immediate(right) && right.value != INT32_MIN)
        x86_encode(assembler, width, X86_LEA, result, in_memory(left.base, -right.value));
    else
        return false;
    return true;
}

static void emit_binary(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    MachineOpcode opcode = instruction->opcode;
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->result.type);
    bool swap = opcode != MACHINE_SUBTRACT && instruction->operands[1].physical == result;
    Place left = emitter_operand(emitter, instruction, swap),
          right = emitter_operand(emitter, instruction, !swap);
    if (opcode == MACHINE_MULTIPLY) {
        emit_multiply(emitter, width, result, left, right);
        return;
    }
    if (emit_three_address(assembler, opcode, width, result, left, right))
        return;
    x86_load(assembler, width, result, left);
    if (opcode == MACHINE_MINIMUM || opcode == MACHINE_MAXIMUM) {
        x86_arithmetic(assembler, width, X86_CMP, in_register(result), right);
        x86_encode(assembler, width, X86_CMOV + (opcode == MACHINE_MINIMUM ? IF_GREATER : IF_LESS), result,
                   right);
        return;
    }
    Arithmetic operation = opcode == MACHINE_ADD        ? X86_ADD
                           : opcode == MACHINE_SUBTRACT ? X86_SUB
                           : opcode == MACHINE_AND      ? X86_AND
                           : opcode == MACHINE_OR       ? X86_OR
                                                        : X86_XOR;
    x86_arithmetic(assembler, width, operation, in_register(result), right);
}

static void emit_shift(Emitter *emitter, const MachineInstruction *instruction, Shift shift) {
    Assembler *assembler = emitter->assembler;
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->result.type);
    Place value = emitter_operand(emitter, instruction, 0), count = emitter_operand(emitter, instruction, 1);
    if (count.kind == PLACE_IMMEDIATE) {
        count.value &= width * 8 - 1;
        if (shift <= X86_ROR && emitter->has_level_3 && value.kind != PLACE_IMMEDIATE) {
            x86_encode_vex(assembler, width, PREFIX_F2 | X86_RORX, result, 0, value);
            assembler_data(assembler,
                           (uint64_t)(shift == X86_ROR ? count.value : -count.value & (width * 8 - 1)), 1);
            return;
        }
    } else if (shift >= X86_SHL && emitter->has_level_3) {
        if (count.kind != PLACE_REGISTER) {
            x86_move(assembler, 4, in_register(RAX), count);
            count = in_register(RAX);
        }
        if (value.kind == PLACE_IMMEDIATE)
            value = assembler_constant(assembler, value.value);
        x86_shift_bmi2(assembler, width, shift, result, value, count.base);
        return;
    } else {
        x86_move(assembler, 4, in_register(RCX), count);
    }
    x86_load(assembler, width, result, value);
    x86_shift(assembler, width, shift, result, count);
}

// The instructions that work on rdx:rax.
static void emit_double_width(Emitter *emitter, const MachineInstruction *instruction, Unary operation,
                              unsigned answer) {
    Assembler *assembler = emitter->assembler;
    unsigned width = machine_type_size(instruction->result.type);
    Place right = emitter_operand(emitter, instruction, 1);
    x86_load(assembler, width, RAX, emitter_operand(emitter, instruction, 0));
    if (operation == X86_DIV)
        x86_load(assembler, 4, RDX, immediate(0));
    if (operation != X86_IDIV) {
        x86_unary(assembler, width, operation, right);
    } else {
        // The processor traps on the least value over -1, so that divisor is done by hand.
        Label divide = assembler_label(assembler), done = assembler_label(assembler);
        if (right.kind != PLACE_IMMEDIATE) {
            x86_arithmetic(assembler, width, X86_CMP, right, immediate(-1));
            x86_jump(assembler, IF_NOT_EQUAL, divide);
        } else if (right.value != -1) {
            x86_jump(assembler, ALWAYS, divide);
        }
        if (answer == RAX)
            x86_unary(assembler, width, X86_NEG, in_register(RAX));
        else
            x86_load(assembler, 4, RDX, immediate(0));
        x86_jump(assembler, ALWAYS, done);
        assembler_bind(assembler, divide);
        x86_plain(assembler, width == 8 ? X86_CQO : X86_CDQ);
        x86_unary(assembler, width, operation, right);
        assembler_bind(assembler, done);
    }
    x86_move(assembler, width, in_register(instruction->result.physical), in_register(answer));
}

static void emit_zero_count(Emitter *emitter, unsigned width, unsigned result, Place value, Encoding scan) {
    Assembler *assembler = emitter->assembler;
    if (emitter->has_level_3) {
        x86_encode(assembler, width, PREFIX_F3 | scan, result, value);
        return;
    }
    int bits = (int)width * 8;
    x86_encode(assembler, width, scan, result, value);
    x86_move(assembler, 4, in_register(RAX), immediate(scan == X86_BSR ? 2 * bits - 1 : bits));
    x86_encode(assembler, 4, X86_CMOV + IF_EQUAL, result, in_register(RAX));
    if (scan == X86_BSR)
        x86_arithmetic(assembler, 4, X86_XOR, in_register(result), immediate(bits - 1));
}

static void emit_move(Emitter *emitter, const MachineInstruction *move) {
    unsigned from = machine_type_size(move->operands[0].type), to = machine_type_size(move->result.type);
    Place source = emitter_operand(emitter, move, 0), target = emitter_place(emitter, move->result);
    if (source.kind == PLACE_IMMEDIATE && from < to)
        source.value = (uint32_t)source.value;
    if (to < from && place_is(source, target.base) && move->result.type == MACHINE_INT32)
        x86_encode(emitter->assembler, 4, X86_LOAD, target.base, source);
    else if (target.kind == PLACE_REGISTER)
        x86_load(emitter->assembler, from < to ? from : to, target.base, source);
    else
        x86_move(emitter->assembler, to, target, source);
}

static void emit_unary(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    unsigned result = instruction->result.physical, width = machine_type_size(instruction->operands[0].type);
    Place value = readable(emitter, width, emitter_operand(emitter, instruction, 0));
    switch (instruction->opcode) {
    case MACHINE_NEGATE:
        x86_load(assembler, width, result, value);
        x86_unary(assembler, width, X86_NEG, in_register(result));
        break;
    case MACHINE_ABSOLUTE:
        x86_load(assembler, width, RAX, value);
        x86_load(assembler, width, result, value);
        x86_unary(assembler, width, X86_NEG, in_register(RAX));
        x86_encode(assembler, width, X86_CMOV + IF_NO_SIGN, result, in_register(RAX));
        break;
    case MACHINE_REVERSE_BYTES:
        x86_load(assembler, width, result, value);
        x86_swap_bytes(assembler, width, result);
        break;
    case MACHINE_COUNT_ONES: x86_encode(assembler, width, PREFIX_F3 | X86_POPCNT, result, value); break;
    case MACHINE_LEADING_ZEROS: emit_zero_count(emitter, width, result, value, X86_BSR); break;
    case MACHINE_TRAILING_ZEROS: emit_zero_count(emitter, width, result, value, X86_BSF); break;
    case MACHINE_EXTEND_BYTE: x86_encode(assembler, 1, X86_MOVSX_BYTE, result, value); break;
    case MACHINE_EXTEND_SHORT: x86_encode(assembler, 4, X86_MOVSX_WORD, result, value); break;
    default: x86_encode(assembler, 8, X86_MOVSXD, result, value); break;
    }
}

bool emit_integer_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    switch (instruction->opcode) {
    case MACHINE_MOVE:
    case MACHINE_ZERO_EXTEND: emit_move(emitter, instruction); break;
    case MACHINE_ADD:
    case MACHINE_SUBTRACT:
    case MACHINE_MULTIPLY:
    case MACHINE_AND:
    case MACHINE_OR:
    case MACHINE_XOR:
    case MACHINE_MINIMUM:
    case MACHINE_MAXIMUM: emit_binary(emitter, instruction); break;
    case MACHINE_DIVIDE: emit_double_width(emitter, instruction, X86_IDIV, RAX); break;
    case MACHINE_REMAINDER: emit_double_width(emitter, instruction, X86_IDIV, RDX); break;
    case MACHINE_DIVIDE_UNSIGNED: emit_double_width(emitter, instruction, X86_DIV, RAX); break;
    case MACHINE_REMAINDER_UNSIGNED: emit_double_width(emitter, instruction, X86_DIV, RDX); break;
    case MACHINE_MULTIPLY_HIGH: emit_double_width(emitter, instruction, X86_IMUL_WIDE, RDX); break;
    case MACHINE_MULTIPLY_HIGH_UNSIGNED: emit_double_width(emitter, instruction, X86_MUL, RDX); break;
    case MACHINE_SHIFT_LEFT: emit_shift(emitter, instruction, X86_SHL); break;
    case MACHINE_SHIFT_RIGHT: emit_shift(emitter, instruction, X86_SAR); break;
    case MACHINE_SHIFT_RIGHT_UNSIGNED: emit_shift(emitter, instruction, X86_SHR); break;
    case MACHINE_ROTATE_LEFT: emit_shift(emitter, instruction, X86_ROL); break;
    case MACHINE_ROTATE_RIGHT: emit_shift(emitter, instruction, X86_ROR); break;
    case MACHINE_NEGATE:
    case MACHINE_ABSOLUTE:
    case MACHINE_REVERSE_BYTES:
    case MACHINE_COUNT_ONES:
    case MACHINE_LEADING_ZEROS:
    case MACHINE_TRAILING_ZEROS:
    case MACHINE_EXTEND_BYTE:
    case MACHINE_EXTEND_SHORT: emit_unary(emitter, instruction); break;
    case MACHINE_CONVERT:
        if (machine_type_size(instruction->result.type) > machine_type_size(instruction->operands[0].type))
            emit_unary(emitter, instruction);
        else
            emit_move(emitter, instruction);
        break;
    case MACHINE_COMPARE: emit_compare(emitter, instruction); break;
    case MACHINE_SET:
        x86_encode(emitter->assembler, 1, X86_SETCC + emit_condition(emitter, instruction), 0,
                   in_register(RAX));
        x86_encode(emitter->assembler, 4, X86_MOVZX_BYTE, instruction->result.physical, in_register(RAX));
        break;
    case MACHINE_SELECT: emit_select(emitter, instruction); break;
    default: return false;
    }
    return true;
}
