// What register allocation and vectorisation need to know about the processor.
//
// Physical registers are numbered below 32, the floating ones from 16. Number 0 is never allocated, so it can
// mean "none"; the emitter keeps it, and one floating register, as scratch.
#pragma once

#include "compiler/machine/ir.h"

typedef uint32_t RegisterSet;

enum { PHYSICAL_COUNT = 32, FIRST_FLOATING = 16, ALL_OPERANDS = 0xF };

static inline RegisterSet register_bit(unsigned physical) {
    return (RegisterSet)1 << physical;
}

#define FOR_EACH_REGISTER(physical, set) \
    for (RegisterSet rest = (set), physical; rest && (physical = __builtin_ctz(rest), true); rest &= rest - 1)

// The operand masks have a bit for each of an instruction's first four operands. Any other operand, and any
// argument of a call, may be a constant, a root or in a stack slot. A result is always in a register.
typedef struct Constraints {
    RegisterSet clobbers; // a call destroys them after it has read its arguments; others may at any time
    uint8_t in_register;  // operands that must be in registers, even if they are constants
    uint8_t may_share;    // operands whose register the result may take
    uint8_t should_share; // those for which that saves a move
} Constraints;

extern const RegisterSet target_integer_registers, target_floating_registers;

Constraints target_constraints(const MachineFunction *function, const MachineInstruction *instruction);
// Of a set that is not empty, the register that makes for the shortest code.
unsigned target_cheapest_register(RegisterSet choices);
// The register in which a parameter arrives, or 0 if it is on the stack.
unsigned target_parameter_register(const MachineFunction *function, unsigned number);
// For each operand of a call, the register in which it is passed, or 0.
void target_argument_registers(const MachineInstruction *call, uint8_t *registers);

// The size of the largest vector, and whether a LANEWISE operation exists.
unsigned target_vector_bytes(const MachineFunction *function);
bool target_has_lane_operation(MachineOpcode operation, BasicType lane);
