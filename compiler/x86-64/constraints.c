// The calling convention, and what each instruction asks of the register allocator.
#include "compiler/x86-64/emitter.h"
#include "runtime/base/flags.h"
#include "runtime/classes/class.h"

#include <cpuid.h>

FLAG_BOOL(UseX86Level3, true, "Let JIT code use AVX2, BMI1, BMI2 and lzcnt if the processor has them");

enum {
    RESERVED = 1 << RAX | 1 << RSP | 1 << REGION_REGISTER | 1 << THREAD_REGISTER,
    PRESERVED_BY_C = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13,
};

const RegisterSet target_integer_registers = 0xFFFF & ~RESERVED, target_floating_registers = 0x7FFF0000;
const uint8_t x86_argument_registers[INTEGER_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};

static bool processor_has_level_3;

static void ask_processor(void) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    bool kernel_saves_vectors = (a & 6) == 6;
    processor_has_level_3 = kernel_saves_vectors && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2 &&
                            b & bit_BMI && b & bit_BMI2 && __get_cpuid(0x80000001, &a, &b, &c, &d) &&
                            c & bit_LZCNT;
}

bool x86_has_level_3(const MachineFunction *function) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (function->is_for_image || !UseX86Level3)
        return false;
    pthread_once(&once, ask_processor);
    return processor_has_level_3;
}

// First those that need no REX prefix; of these, rcx and rdx last, since some instructions take them.
unsigned target_cheapest_register(RegisterSet choices) {
    RegisterSet best = choices & (1 << RBX | 1 << RBP | 1 << RSI | 1 << RDI);
    return (unsigned)__builtin_ctz(best ? best : choices);
}

Place x86_argument_place(unsigned index) {
    if (index < INTEGER_ARGUMENT_REGISTERS)
        return in_register(x86_argument_registers[index]);
    if (index < INTEGER_ARGUMENT_REGISTERS + FLOATING_ARGUMENT_REGISTERS)
        return in_register(XMM0 + index - INTEGER_ARGUMENT_REGISTERS);
    return in_memory(RSP, (int64_t)(index * sizeof(Value) - sizeof(Arguments)));
}

Place x86_parameter_place(const MachineFunction *function, unsigned number) {
    ArgumentCursor cursor = {0};
    unsigned index = 0;
    for (unsigned i = 0; i <= number && !function->is_loop_entry; i++)
        index = argument_next(&cursor,
                              machine_type_is_floating(machine_type_of(function->method->argument_types[i])));
    return x86_argument_place(index);
}

unsigned target_parameter_register(const MachineFunction *function, unsigned number) {
    Place place = x86_parameter_place(function, number);
    return place.kind == PLACE_REGISTER ? place.base : 0;
}

unsigned x86_first_argument(const MachineInstruction *call, ArgumentCursor *cursor) {
    *cursor = (ArgumentCursor){.integers = call->opcode == MACHINE_CALL_RUNTIME};
    return call->opcode == MACHINE_CALL_JAVA;
}

void target_argument_registers(const MachineInstruction *call, uint8_t *registers) {
    ArgumentCursor cursor;
    registers[0] = 0;
    for (unsigned i = x86_first_argument(call, &cursor); i < call->operand_count; i++) {
        Place place =
            x86_argument_place(argument_next(&cursor, machine_type_is_floating(call->operands[i].type)));
        registers[i] = place.kind == PLACE_REGISTER ? place.base : 0;
    }
}

// The bit of an operand that has to be in a register unless it can be an immediate.
static uint8_t register_or_immediate(const MachineInstruction *instruction, unsigned index) {
    Operand operand = instruction->operands[index];
    return operand.kind == OPERAND_CONSTANT && operand.constant == (int32_t)operand.constant ? 0 : 1 << index;
}

// The result starts as a copy of the first operand.
static Constraints two_address(const MachineInstruction *instruction) {
    uint8_t shared = machine_opcode_has(instruction->opcode, MACHINE_IS_COMMUTATIVE) ? 3 : 1;
    return (Constraints){
        .in_register = instruction->loaded_operand ? 0xC : 0, .may_share = shared, .should_share = shared};
}

static Constraints shift(const MachineFunction *function, const MachineInstruction *instruction) {
    Constraints constraints = {.may_share = ALL_OPERANDS, .should_share = 1};
    if (instruction->operands[1].kind == OPERAND_CONSTANT)
        return constraints;
    bool rotates = instruction->opcode == MACHINE_ROTATE_LEFT || instruction->opcode == MACHINE_ROTATE_RIGHT;
    if (rotates || !x86_has_level_3(function))
        constraints.clobbers = register_bit(RCX);
    return constraints;
}

static Constraints comparison(const MachineInstruction *instruction) {
    Constraints constraints = {.may_share = ALL_OPERANDS, .should_share = 0xC};
    if (instruction->loaded_operand)
        constraints.in_register = 0xC | register_or_immediate(instruction, 2 - instruction->loaded_operand);
    return constraints;
}

Constraints target_constraints(const MachineFunction *function, const MachineInstruction *instruction) {
    RegisterSet all = target_integer_registers | target_floating_registers;
    bool is_floating = machine_type_is_floating(instruction->result.type);
    switch (instruction->opcode) {
    case MACHINE_DIVIDE:
        if (is_floating)
            return two_address(instruction);
        // fall through
    case MACHINE_REMAINDER:
    case MACHINE_DIVIDE_UNSIGNED:
    case MACHINE_REMAINDER_UNSIGNED:
    case MACHINE_MULTIPLY_HIGH:
    case MACHINE_MULTIPLY_HIGH_UNSIGNED:
        return (Constraints){.clobbers = register_bit(RDX), .may_share = ALL_OPERANDS};
    case MACHINE_ADD:
    case MACHINE_SUBTRACT:
    case MACHINE_MULTIPLY:
    case MACHINE_AND:
    case MACHINE_OR:
    case MACHINE_XOR: return two_address(instruction);
    case MACHINE_MINIMUM:
    case MACHINE_MAXIMUM: return (Constraints){.in_register = 3, .may_share = 3, .should_share = 3};
    case MACHINE_SHIFT_LEFT:
    case MACHINE_SHIFT_RIGHT:
    case MACHINE_SHIFT_RIGHT_UNSIGNED:
    case MACHINE_ROTATE_LEFT:
    case MACHINE_ROTATE_RIGHT: return shift(function, instruction);
    case MACHINE_CONVERT:
        return (Constraints){.in_register = machine_type_is_floating(instruction->operands[0].type),
                             .may_share = 1,
                             .should_share = 1};
    case MACHINE_COMPARE:
    case MACHINE_SET:
    case MACHINE_SELECT:
    case MACHINE_GUARD:
    case MACHINE_BRANCH: return comparison(instruction);
    case MACHINE_ADDRESS:
    case MACHINE_LOAD:
    case MACHINE_LOAD_VECTOR:
    case MACHINE_MARK_CARD: return (Constraints){.in_register = 3, .may_share = ALL_OPERANDS};
    case MACHINE_STORE:
    case MACHINE_STORE_VECTOR:
    case MACHINE_ADD_TO_MEMORY:
        return (Constraints){.in_register = 3 | register_or_immediate(instruction, 2)};
    case MACHINE_ATOMIC_ADD:
    case MACHINE_ATOMIC_SWAP: return (Constraints){.in_register = 3};
    // The expected value takes rax, so an address with an index needs another register.
    case MACHINE_COMPARE_AND_EXCHANGE:
    case MACHINE_COMPARE_AND_SET:
        return (Constraints){.clobbers =
                                 instruction->operands[1].kind == OPERAND_NONE ? 0 : register_bit(RDX),
                             .in_register = 0xB,
                             .may_share = ALL_OPERANDS};
    case MACHINE_LANEWISE:
        return (Constraints){
            .in_register = 3, .may_share = x86_has_level_3(function) ? 3 : 1, .should_share = 1};
    case MACHINE_SPREAD:
    case MACHINE_WIDEN:
    case MACHINE_LANES_DOWN: return (Constraints){.in_register = 1, .may_share = 1};
    case MACHINE_CALL_JAVA:
    case MACHINE_CALL_RUNTIME: return (Constraints){.clobbers = all};
    case MACHINE_CALL_LEAF: return (Constraints){.clobbers = all & ~(RegisterSet)PRESERVED_BY_C};
    default: return (Constraints){.may_share = 1, .should_share = 1};
    }
}
