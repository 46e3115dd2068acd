#include "tests/unit/machine_evaluator.h"

#include "runtime/heap/object.h"

#include <math.h>

static int64_t normalize(MachineType type, int64_t bits) {
    return machine_type_is_wide(type) ? bits : (uint32_t)bits;
}

static int64_t as_signed(MachineType type, int64_t bits) {
    return machine_type_is_wide(type) ? bits : (int32_t)bits;
}

static double as_double(MachineType type, int64_t bits) {
    return type == MACHINE_FLOAT ? (Value){.j = bits}.f : (Value){.j = bits}.d;
}

static int64_t from_double(MachineType type, double number) {
    return type == MACHINE_FLOAT ? (Value){.f = (float)number}.i : (Value){.d = number}.j;
}

static bool holds(MachineCondition condition, MachineType type, int64_t left, int64_t right) {
    bool less = as_signed(type, left) < as_signed(type, right), greater = !less && left != right;
    bool below = (uint64_t)left < (uint64_t)right, above = !below && left != right, equal = left == right;
    if (machine_type_is_floating(type)) {
        double x = as_double(type, left), y = as_double(type, right);
        less = x<y, greater = x> y, equal = x == y;
        below = !(x >= y), above = !(x <= y);
    }
    bool answers[] = {equal, !equal,         less,  greater || equal, greater,         less || equal,
                      below, above || equal, above, below || equal,   !(left & right), left & right};
    return answers[condition];
}

static double floating_result(MachineOpcode opcode, double x, double y) {
    switch (opcode) {
    case MACHINE_ADD: return x + y;
    case MACHINE_SUBTRACT: return x - y;
    case MACHINE_MULTIPLY: return x * y;
    case MACHINE_DIVIDE: return x / y;
    case MACHINE_MINIMUM: return isnan(x) || x < y || (x == y && signbit(x)) ? x : y;
    case MACHINE_MAXIMUM: return isnan(x) || x > y || (x == y && !signbit(x)) ? x : y;
    case MACHINE_NEGATE: return -x;
    case MACHINE_ABSOLUTE: return fabs(x);
    case MACHINE_SQUARE_ROOT: return sqrt(x);
    case MACHINE_FLOOR: return floor(x);
    case MACHINE_CEILING: return ceil(x);
    default: return rint(x);
    }
}

static int64_t integer_result(MachineOpcode opcode, MachineType type, uint64_t left, uint64_t right) {
    int64_t x = as_signed(type, (int64_t)left), y = as_signed(type, (int64_t)right);
    int bits = machine_type_is_wide(type) ? 64 : 32, count = (int)right & (bits - 1),
        rest = -count & (bits - 1);
    switch (opcode) {
    case MACHINE_ADD: return x + y;
    case MACHINE_SUBTRACT: return x - y;
    case MACHINE_MULTIPLY: return x * y;
    case MACHINE_DIVIDE: return y == -1 ? -x : x / y;
    case MACHINE_REMAINDER: return y == -1 ? 0 : x % y;
    case MACHINE_DIVIDE_UNSIGNED: return (int64_t)(left / right);
    case MACHINE_REMAINDER_UNSIGNED: return (int64_t)(left % right);
    case MACHINE_MULTIPLY_HIGH: return (int64_t)((__int128)x * y >> 64);
    case MACHINE_MULTIPLY_HIGH_UNSIGNED: return (int64_t)((unsigned __int128)left * right >> 64);
    case MACHINE_AND: return x & y;
    case MACHINE_OR: return x | y;
    case MACHINE_XOR: return x ^ y;
    case MACHINE_SHIFT_LEFT: return (int64_t)(left << count);
    case MACHINE_SHIFT_RIGHT: return x >> count;
    case MACHINE_SHIFT_RIGHT_UNSIGNED: return (int64_t)(left >> count);
    case MACHINE_ROTATE_LEFT: return (int64_t)(left << count | left >> rest);
    case MACHINE_ROTATE_RIGHT: return (int64_t)(left >> count | left << rest);
    case MACHINE_MINIMUM: return x < y ? x : y;
    case MACHINE_MAXIMUM: return x > y ? x : y;
    case MACHINE_NEGATE: return -x;
    case MACHINE_ABSOLUTE: return x < 0 ? -x : x;
    case MACHINE_COUNT_ONES: return __builtin_popcountll(left);
    case MACHINE_LEADING_ZEROS: return left ? __builtin_clzll(left) - (64 - bits) : bits;
    case MACHINE_TRAILING_ZEROS: return left ? __builtin_ctzll(left) : bits;
    case MACHINE_REVERSE_BYTES: return (int64_t)(__builtin_bswap64(left) >> (64 - bits));
    case MACHINE_EXTEND_BYTE: return (int8_t)x;
    case MACHINE_EXTEND_SHORT: return (int16_t)x;
    default: fatal("cannot evaluate %s", machine_opcodes[opcode].name);
    }
}

static int64_t convert(MachineType to, MachineType from, int64_t bits) {
    if (!machine_type_is_floating(from)) {
        int64_t number = as_signed(from, bits);
        return to == MACHINE_FLOAT    ? (Value){.f = (float)number}.i
               : to == MACHINE_DOUBLE ? (Value){.d = (double)number}.j
                                      : number;
    }
    double number = as_double(from, bits);
    if (machine_type_is_floating(to))
        return from_double(to, number);
    int64_t most = to == MACHINE_INT64 ? INT64_MAX : INT32_MAX;
    return isnan(number)             ? 0
           : number >= (double)most  ? most
           : number <= (double)~most ? ~most
                                     : (int64_t)number;
}

static int64_t access_memory(Thread *thread, const MachineInstruction *instruction, const int64_t *values) {
    char *start = instruction->space == ADDRESS_THREAD ? (char *)thread
                  : instruction->space == ADDRESS_RAW
                      ? (char *)values[0]
                      : region_base + values[0] * (instruction->space == ADDRESS_OBJECT ? 8 : 1);
    char *address = start + (values[1] << instruction->shift) + instruction->immediate;
    BasicType type = instruction->access, stored = type == TYPE_BOOLEAN ? TYPE_BYTE : type;
    int64_t old = value_load(address, type).j;
    switch (instruction->opcode) {
    case MACHINE_ADDRESS: return (int64_t)address;
    case MACHINE_STORE:
    case MACHINE_ATOMIC_SWAP: value_store(address, stored, (Value){.j = values[2]}); break;
    case MACHINE_ADD_TO_MEMORY:
    case MACHINE_ATOMIC_ADD: value_store(address, stored, (Value){.j = old + values[2]}); break;
    case MACHINE_COMPARE_AND_SET:
    case MACHINE_COMPARE_AND_EXCHANGE:
        if (old == values[2])
            value_store(address, stored, (Value){.j = values[3]});
        return instruction->opcode == MACHINE_COMPARE_AND_SET ? old == values[2] : old;
    default: break;
    }
    return old;
}

static int64_t compute(const MachineInstruction *instruction, const int64_t *values) {
    MachineType type = instruction->operands[0].type;
    MachineCondition condition = instruction->condition;
    switch (instruction->opcode) {
    case MACHINE_MOVE:
    case MACHINE_ZERO_EXTEND: return values[0];
    case MACHINE_CONVERT: return convert(instruction->result.type, type, values[0]);
    case MACHINE_SET: return holds(condition, type, values[0], values[1]);
    case MACHINE_SELECT: return values[holds(condition, type, values[0], values[1]) ? 2 : 3];
    case MACHINE_COMPARE:
        return holds(condition, type, values[0], values[1])
                   ? -1
                   : holds(WHEN_NOT_EQUAL, type, values[0], values[1]);
    default:
        if (machine_type_is_floating(type))
            return from_double(type, floating_result(instruction->opcode, as_double(type, values[0]),
                                                     as_double(type, values[1])));
        return integer_result(instruction->opcode, type, (uint64_t)values[0], (uint64_t)values[1]);
    }
}

static int64_t value_of(const int64_t *registers, Operand operand) {
    return normalize(operand.type,
                     operand.kind == OPERAND_REGISTER ? registers[operand.id] : operand.constant);
}

static uint32_t successor_index(const Thread *thread, const MachineBlock *block, const int64_t *values) {
    const MachineInstruction *ending = block->last;
    uint32_t key = (uint32_t)values[0] - (uint32_t)ending->immediate;
    switch (ending->opcode) {
    case MACHINE_BRANCH: return !holds(ending->condition, ending->operands[0].type, values[0], values[1]);
    case MACHINE_SWITCH: return key < block->successor_count - 1 ? key + 1 : 0;
    case MACHINE_CATCH: return thread->exception != 0;
    default: return 0;
    }
}

// All sources are read, on the way down, before any phi is written.
static void take_edge(int64_t *registers, const EdgeMove *move, const MachineBlock *target) {
    if (!move)
        return;
    int64_t value = value_of(registers, move->source);
    take_edge(registers, move->next, target);
    if (move->target == target)
        registers[move->result.id] = value;
}

int64_t machine_evaluate(Thread *thread, const MachineFunction *function, int64_t parameter,
                         CallEvaluator call) {
    int64_t *registers = COMPILATION_NEW(function->compilation, int64_t, function->register_count);
    int64_t values[16] = {0};
    for (const MachineBlock *block = function->blocks.items[0];;) {
        for (const MachineInstruction *instruction = block->first; instruction;
             instruction = instruction->next) {
            for (unsigned i = 0; i < instruction->operand_count; i++)
                values[i] = value_of(registers, instruction->operands[i]);
            int64_t *result = &registers[instruction->result.id];
            if (instruction->opcode == MACHINE_RETURN)
                return values[0];
            if (instruction->opcode == MACHINE_PARAMETER)
                *result = parameter;
            else if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS))
                *result = access_memory(thread, instruction, values);
            else if (machine_opcode_has(instruction->opcode, MACHINE_IS_CALL))
                *result = call(instruction, values);
            else if (instruction->result.id)
                *result = compute(instruction, values);
        }
        const MachineBlock *next = block->successors[successor_index(thread, block, values)];
        take_edge(registers, block->moves, next);
        block = next;
    }
}
