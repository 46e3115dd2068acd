// The operations of the machine IR that MIR has no instructions for.
#include "compiler/mir/convention.h"
#include "runtime/interpreter/arithmetic.h"

int64_t portable_integer_operation(MachineOpcode opcode, int32_t is_wide, int64_t left, int64_t right) {
    uint64_t bits = is_wide ? (uint64_t)left : (uint32_t)left;
    int width = is_wide ? 64 : 32;
    switch (opcode) {
    case MACHINE_MULTIPLY_HIGH: return (int64_t)((__int128)left * right >> 64);
    case MACHINE_MULTIPLY_HIGH_UNSIGNED: return (int64_t)((unsigned __int128)bits * (uint64_t)right >> 64);
    case MACHINE_COUNT_ONES: return __builtin_popcountll(bits);
    case MACHINE_LEADING_ZEROS: return bits ? __builtin_clzll(bits) - (64 - width) : width;
    case MACHINE_TRAILING_ZEROS: return bits ? __builtin_ctzll(bits) : width;
    case MACHINE_REVERSE_BYTES: return (int64_t)(__builtin_bswap64(bits) >> (64 - width));
    default: fatal("%s is no integer operation", machine_opcodes[opcode].name);
    }
}

// From 2^52 on every double is an integer, and adding that much rounds a smaller one to the nearest.
static double round_to_even(double value) {
    double size = __builtin_fabs(value);
    return size < 0x1p52 ? __builtin_copysign(size + 0x1p52 - 0x1p52, value) : value;
}

static double round_down(double value) {
    double nearest = round_to_even(value);
    return __builtin_copysign(nearest > value ? nearest - 1 : nearest, value);
}

static double minimum(double left, double right) {
    if (__builtin_isnan(left))
        return left;
    return left < right || (left == right && __builtin_signbit(left)) ? left : right;
}

// Each gives the same for a float as it does on the float's double.
double portable_floating_operation(MachineOpcode opcode, double left, double right) {
    switch (opcode) {
    case MACHINE_SQUARE_ROOT: return __builtin_sqrt(left);
    case MACHINE_ABSOLUTE: return __builtin_fabs(left);
    case MACHINE_ROUND_EVEN: return round_to_even(left);
    case MACHINE_FLOOR: return round_down(left);
    case MACHINE_CEILING: return -round_down(-left);
    case MACHINE_MINIMUM: return minimum(left, right);
    case MACHINE_MAXIMUM: return -minimum(-left, -right);
    default: fatal("%s is no floating operation", machine_opcodes[opcode].name);
    }
}

int64_t portable_floating_to_integer(int32_t is_wide, double value) {
    return is_wide ? java_double_to_long(value) : java_double_to_int(value);
}

#define ATOMIC_OPERATION(Type) \
    do { \
        Type *place = address, expected = (Type)first; \
        if (opcode == MACHINE_ATOMIC_ADD) \
            return (int64_t)__atomic_fetch_add(place, expected, __ATOMIC_SEQ_CST); \
        if (opcode == MACHINE_ATOMIC_SWAP) \
            return (int64_t)__atomic_exchange_n(place, expected, __ATOMIC_SEQ_CST); \
        bool is_set = __atomic_compare_exchange_n(place, &expected, (Type)second, false, __ATOMIC_SEQ_CST, \
                                                  __ATOMIC_SEQ_CST); \
        return opcode == MACHINE_COMPARE_AND_SET ? is_set : (int64_t)expected; \
    } while (0)

int64_t portable_atomic_operation(MachineOpcode opcode, int32_t is_wide, void *address, int64_t first,
                                  int64_t second) {
    if (opcode == MACHINE_FENCE) {
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        return 0;
    }
    if (is_wide)
        ATOMIC_OPERATION(uint64_t);
    ATOMIC_OPERATION(uint32_t);
}
