// Signed division by a constant as a multiplication by its reciprocal, after Granlund and Montgomery,
// "Division by Invariant Integers using Multiplication" (1994), section 5.
#include "compiler/machine/builder.h"

static Operand with_constant(MachineFunction *function, MachineOpcode opcode, Operand left, int64_t right) {
    return machine_binary(function, opcode, left, machine_constant(left.type, right));
}

static Operand shift(MachineFunction *function, MachineOpcode opcode, Operand value, int count) {
    return count ? machine_binary(function, opcode, value, machine_int32(count)) : value;
}

// A negative dividend is raised by just under the divisor, so that a shift rounds it towards zero.
static Operand add_rounding_bias(MachineFunction *function, Operand dividend, int bits, int logarithm) {
    Operand signs = shift(function, MACHINE_SHIFT_RIGHT, dividend, logarithm - 1);
    Operand bias = shift(function, MACHINE_SHIFT_RIGHT_UNSIGNED, signs, bits - logarithm);
    return machine_binary(function, MACHINE_ADD, bias, dividend);
}

// 2 to the `logarithm` is the next power of two above the divisor.
static Operand multiply_by_reciprocal(MachineFunction *function, Operand dividend, uint64_t divisor, int bits,
                                      int logarithm) {
    int64_t reciprocal = (int64_t)(((unsigned __int128)1 << (bits - 1 + logarithm)) / divisor + 1);
    Operand floor;
    if (bits == 32) {
        Operand wide = machine_unary(function, MACHINE_CONVERT, MACHINE_INT64, dividend);
        Operand product = with_constant(function, MACHINE_MULTIPLY, wide, reciprocal);
        floor = machine_unary(function, MACHINE_MOVE, MACHINE_INT32,
                              shift(function, MACHINE_SHIFT_RIGHT, product, 31 + logarithm));
    } else {
        // The reciprocal has its top bit set, so it counts as 2^64 too little.
        Operand high = with_constant(function, MACHINE_MULTIPLY_HIGH, dividend, reciprocal);
        floor = shift(function, MACHINE_SHIFT_RIGHT, machine_binary(function, MACHINE_ADD, high, dividend),
                      logarithm - 1);
    }
    return machine_binary(function, MACHINE_SUBTRACT, floor,
                          shift(function, MACHINE_SHIFT_RIGHT, dividend, bits - 1));
}

Operand machine_divide_by_constant(MachineFunction *function, Operand dividend, int64_t divisor,
                                   bool wants_remainder) {
    int bits = dividend.type == MACHINE_INT64 ? 64 : 32;
    uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    int logarithm = 64 - __builtin_clzll(magnitude - 1);
    Operand quotient, multiple;
    if (magnitude & (magnitude - 1)) {
        quotient = multiply_by_reciprocal(function, dividend, magnitude, bits, logarithm);
        multiple = with_constant(function, MACHINE_MULTIPLY, quotient, (int64_t)magnitude);
    } else {
        Operand biased = add_rounding_bias(function, dividend, bits, logarithm);
        quotient = shift(function, MACHINE_SHIFT_RIGHT, biased, logarithm);
        multiple = with_constant(function, MACHINE_AND, biased, (int64_t)-magnitude);
    }
    if (wants_remainder)
        return machine_binary(function, MACHINE_SUBTRACT, dividend, multiple);
    return divisor < 0 ? machine_unary(function, MACHINE_NEGATE, dividend.type, quotient) : quotient;
}
