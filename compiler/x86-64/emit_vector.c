// Vector instructions: AVX2 where the function may use it, and otherwise SSE4.2.
#include "compiler/x86-64/emitter.h"

enum {
    X86_PACKUSWB = 0x67,
    X86_PACKUSDW = 0x382B,
    X86_PSHUFD = 0x0F70,
    X86_VEXTRACTI128 = 0x0F3A39,
    X86_VPBROADCASTD = 0x0F3858,
    X86_VZEROUPPER = 0x77F8C5
};

typedef struct LaneOperation {
    MachineOpcode operation;
    uint16_t integers[4]; // by the logarithm of the size; 0x38 on top stands for the escape 0F 38
    uint8_t floating;
} LaneOperation;

// A narrow lane lacks its high bits, so it has no operation that would need them.
static const LaneOperation lane_operations[] = {
    {MACHINE_ADD, {0xFC, 0xFD, 0xFE, 0xD4}, 0x58},
    {MACHINE_SUBTRACT, {0xF8, 0xF9, 0xFA, 0xFB}, 0x5C},
    {MACHINE_MULTIPLY, {0, 0xD5, 0x3840, 0}, 0x59},
    {MACHINE_DIVIDE, {0}, 0x5E},
    {MACHINE_SQUARE_ROOT, {0}, 0x51},
    {MACHINE_AND, {0xDB, 0xDB, 0xDB, 0xDB}, 0x54},
    {MACHINE_OR, {0xEB, 0xEB, 0xEB, 0xEB}, 0x56},
    {MACHINE_XOR, {0xEF, 0xEF, 0xEF, 0xEF}, 0x57},
    {MACHINE_SHIFT_LEFT, {0, 0xF1, 0xF2, 0xF3}, 0},
    {MACHINE_SHIFT_RIGHT, {0, 0, 0xE2, 0}, 0},
    {MACHINE_SHIFT_RIGHT_UNSIGNED, {0, 0, 0xD2, 0xD3}, 0},
    {MACHINE_MINIMUM, {0, 0, 0x3839, 0}, 0},
    {MACHINE_MAXIMUM, {0, 0, 0x383D, 0}, 0},
    {LANES_EQUAL, {0, 0, 0x76, 0x3829}, 0},
    {LANES_GREATER, {0, 0, 0x66, 0x3837}, 0},
};

static Encoding packed_integer(unsigned opcode) {
    return PREFIX_66 | (opcode > UINT8_MAX ? 0x0F0000 : 0x0F00) | opcode;
}

// 0 if there is none.
static Encoding lane_encoding(MachineOpcode operation, BasicType lane) {
    for (const LaneOperation *row = lane_operations; row < lane_operations + COUNT_OF(lane_operations);
         row++) {
        if (row->operation != operation)
            continue;
        if (lane == TYPE_FLOAT || lane == TYPE_DOUBLE)
            return row->floating ? (lane == TYPE_DOUBLE ? PREFIX_66 : 0) | 0x0F00 | row->floating : 0;
        return row->integers[type_size_shift(lane)] ? packed_integer(row->integers[type_size_shift(lane)])
                                                    : 0;
    }
    return 0;
}

bool target_has_lane_operation(MachineOpcode operation, BasicType lane) {
    return lane_encoding(operation, lane) != 0;
}

unsigned target_vector_bytes(const MachineFunction *function) {
    return x86_has_level_3(function) ? 32 : 16;
}

// An instruction that has no second source.
static void emit_single(Emitter *emitter, MachineType type, Encoding encoding, unsigned physical,
                        Place place) {
    if (emitter->has_level_3)
        x86_encode_vex(emitter->assembler, machine_type_size(type), encoding, physical, 0, place);
    else
        x86_encode(emitter->assembler, 4, encoding, physical, place);
}

static void emit_lanewise(Emitter *emitter, const MachineInstruction *instruction) {
    MachineType type = instruction->result.type;
    Encoding encoding = lane_encoding((MachineOpcode)instruction->immediate, instruction->access);
    unsigned result = instruction->result.physical, left = instruction->operands[0].physical;
    Place right = emitter_operand(emitter, instruction, 1);
    if (instruction->immediate == MACHINE_SQUARE_ROOT) {
        emit_single(emitter, type, encoding, result, right);
    } else if (emitter->has_level_3) {
        x86_encode_vex(emitter->assembler, machine_type_size(type), encoding, result, left, right);
    } else {
        x86_load(emitter->assembler, machine_type_size(type), result, in_register(left));
        x86_encode(emitter->assembler, 4, encoding, result, right);
    }
}

static void shuffle(Emitter *emitter, unsigned result, Place source, uint8_t order) {
    emit_single(emitter, MACHINE_VECTOR16, PREFIX_66 | X86_PSHUFD, result, source);
    assembler_data(emitter->assembler, order, 1);
}

static void extract_upper_half(Emitter *emitter, unsigned result, unsigned vector) {
    emit_single(emitter, MACHINE_VECTOR32, PREFIX_66 | X86_VEXTRACTI128, vector, in_register(result));
    assembler_data(emitter->assembler, 1, 1);
}

static Encoding widening(BasicType from, BasicType to) {
    switch (from) {
    case TYPE_BOOLEAN: return packed_integer(0x3831);
    case TYPE_BYTE: return packed_integer(0x3821);
    case TYPE_CHAR: return packed_integer(0x3833);
    case TYPE_SHORT: return packed_integer(0x3823);
    case TYPE_FLOAT: return 0x0F5A;
    default:
        return to == TYPE_FLOAT    ? 0x0F5B
               : to == TYPE_DOUBLE ? PREFIX_F3 | 0x0FE6
                                   : packed_integer(to == TYPE_LONG ? 0x3825 : 0x3835);
    }
}

static void pack(Emitter *emitter, unsigned opcode, unsigned low, unsigned high) {
    if (emitter->has_level_3)
        x86_encode_vex(emitter->assembler, 16, packed_integer(opcode), XMM15, low, in_register(high));
    else
        x86_encode(emitter->assembler, 4, packed_integer(opcode), XMM15, in_register(high));
}

static void emit_narrow_store(Emitter *emitter, Operand value, unsigned element_size, Place address) {
    unsigned bytes = machine_type_size(value.type) / 4 * element_size;
    if (value.type == MACHINE_VECTOR32)
        extract_upper_half(emitter, XMM15, value.physical);
    else
        emit_single(emitter, MACHINE_VECTOR16, X86_MOVUPS, XMM15, in_register(value.physical));
    pack(emitter, X86_PACKUSDW, value.physical, XMM15);
    if (element_size == 1)
        pack(emitter, X86_PACKUSWB, XMM15, XMM15);
    emit_single(emitter, MACHINE_VECTOR16,
                (bytes == 16  ? 0
                 : bytes == 8 ? PREFIX_F2
                              : PREFIX_F3) |
                    X86_MOVUPS_STORE,
                XMM15, address);
}

void emit_vector_access(Emitter *emitter, const MachineInstruction *access, Place address) {
    if (access->opcode == MACHINE_STORE_VECTOR && access->access != TYPE_INT)
        emit_narrow_store(emitter, access->operands[2], 1U << type_size_shift(access->access), address);
    else if (access->opcode == MACHINE_STORE_VECTOR)
        emit_single(emitter, access->operands[2].type, X86_MOVUPS_STORE, access->operands[2].physical,
                    address);
    else
        emit_single(emitter, access->result.type,
                    access->access == TYPE_INT ? X86_MOVUPS : widening(access->access, TYPE_INT),
                    access->result.physical, address);
}

bool emit_vector_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    unsigned result = instruction->result.physical;
    MachineType type = instruction->result.type;
    switch (instruction->opcode) {
    case MACHINE_LANEWISE: emit_lanewise(emitter, instruction); break;
    case MACHINE_SPREAD: {
        bool is_wide = type_is_wide(instruction->access);
        Place scalar = emitter_operand(emitter, instruction, 0);
        if (emitter->has_level_3)
            emit_single(emitter, type, PREFIX_66 | (X86_VPBROADCASTD + is_wide), result, scalar);
        else
            shuffle(emitter, result, scalar, is_wide ? 0x44 : 0);
        break;
    }
    case MACHINE_WIDEN:
        emit_single(emitter, type, widening(instruction->access, (BasicType)instruction->immediate), result,
                    emitter_operand(emitter, instruction, 0));
        break;
    case MACHINE_LANES_DOWN:
        if (instruction->immediate < 16) {
            shuffle(emitter, result, emitter_operand(emitter, instruction, 0),
                    (uint8_t)(instruction->immediate == 8 ? 0xE : 1));
            break;
        }
        extract_upper_half(emitter, result, instruction->operands[0].physical);
        break;
    case MACHINE_END_VECTORS:
        if (emitter->has_level_3)
            assembler_data(emitter->assembler, X86_VZEROUPPER, 3);
        break;
    default: return false;
    }
    return true;
}
