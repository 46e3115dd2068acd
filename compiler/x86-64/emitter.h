// Emitting x86-64 code from allocated machine IR.
//
// r14 holds the region's base and r15 the Thread. rax and xmm15 are scratch within one IR instruction. A
// 32-bit value in a register is always zero-extended, so it can serve as an index or a scaled reference. Java
// calls pass arguments as C does, and the method id in eax; they preserve no register.
#pragma once

#include "compiler/code/stubs.h"
#include "compiler/x86-64/assembler.h"

// Code that goes after all the blocks.
typedef struct SlowPath {
    const MachineInstruction *instruction;
    Label start, back;
} SlowPath;

typedef struct Emitter {
    Assembler *assembler;
    const Allocation *allocation;
    CodeBuffer *buffer;
    bool has_level_3;
    const MachineBlock *block;
    Label *block_labels; // by order
    LIST(SlowPath) slow_paths;
    SlowPath latest_guard;
    const MachineInstruction *deferred_load; // left for the next instruction to make
} Emitter;

extern const uint8_t x86_argument_registers[INTEGER_ARGUMENT_REGISTERS];

// Whether the function may use x86-64-v3: AVX2, BMI1, BMI2 and lzcnt.
bool x86_has_level_3(const MachineFunction *function);
// The register, or the outgoing stack word, of the argument with this index from argument_next.
Place x86_argument_place(unsigned index);
Place x86_parameter_place(const MachineFunction *function, unsigned number);
// The index of the first operand that a call passes on, and a cursor past what the call passes implicitly.
unsigned x86_first_argument(const MachineInstruction *call, ArgumentCursor *cursor);

Place emitter_place(const Emitter *emitter, Operand operand);
// Operand `index`, which may be a merged or deferred load. A merged one may use rax for its address.
Place emitter_operand(Emitter *emitter, const MachineInstruction *instruction, unsigned index);
// Jumps to a slow path for the instruction, which comes back to the next one.
void emitter_slow_path(Emitter *emitter, Flags condition, const MachineInstruction *instruction);
// Records a site `distance` bytes after this point.
void emitter_site(Emitter *emitter, const MachineInstruction *instruction, unsigned distance);

// Each returns false for an instruction that is not its kind.
bool emit_integer_instruction(Emitter *emitter, const MachineInstruction *instruction);
bool emit_floating_instruction(Emitter *emitter, const MachineInstruction *instruction);
bool emit_vector_instruction(Emitter *emitter, const MachineInstruction *instruction);
bool emit_memory_instruction(Emitter *emitter, const MachineInstruction *instruction);

// Compares the first two operands, and returns the flags under which the instruction's condition holds.
Flags emit_condition(Emitter *emitter, const MachineInstruction *instruction);
Flags emit_floating_condition(Emitter *emitter, MachineCondition condition, const Operand *operands);
void emit_vector_access(Emitter *emitter, const MachineInstruction *access, Place address);
void emit_saturation(Emitter *emitter, const SlowPath *path);
void emit_move_all(Emitter *emitter, const MachineInstruction *instruction);
void emit_call(Emitter *emitter, const MachineInstruction *call);
