// How libmir code is called, and what it keeps on the native stack.
//
// A method's entry slot points into SPACE_JIT_CODE as always, at a stub through which mapped code reaches the
// bridge to C. The stub also holds the address of libmir's function, which is how libmir code calls libmir
// code; and a byte for each site, whose address serves as that site's return address.
#pragma once

#include "compiler/code/stubs.h"
#include "runtime/interpreter/frame.h"

// Argument `number` goes in the word of that number, if there is one and it is not floating. Otherwise it is
// the Value at thread->java_top[number], where it must be read before the next safepoint. The result is the
// bits of a Value, and counts only if no exception is pending.
enum { ARGUMENT_WORDS = 4 };
typedef int64_t (*PortableFunction)(Thread *thread, const void *stub, int64_t, int64_t, int64_t, int64_t);

static inline bool argument_is_in_word(unsigned number, MachineType type) {
    return number < ARGUMENT_WORDS && !machine_type_is_floating(type);
}

typedef struct EntryStub {
    uint8_t jump[16];
    PortableFunction function;
    uint8_t sites[];
} EntryStub;

typedef struct FrameArea {
    Frame record; // of kind FRAME_MAPPED
    const EntryStub *stub;
    Value scratch;              // for moving bits between kinds of register
    const void *return_address; // among stub->sites, unless lazy deoptimisation has replaced it
    Value homes[]; // the first belongs to lazy deoptimisation; a word that ends the run follows them
} FrameArea;

// Writes EntryStub.jump at the start of the buffer's instructions.
void target_write_bridge_jump(CodeBuffer *buffer);

// The C functions that the code calls.

// Stands in for the function of a method that has none.
int64_t portable_call_other(Thread *thread, uint64_t method_id, int64_t, int64_t, int64_t, int64_t);
// The slow path of a prologue, which makes the whole call: the poll may retire the code that was entered.
int64_t portable_check_stack(Thread *thread, Method *method, int64_t, int64_t, int64_t, int64_t);
// Finishes the innermost frame in the interpreter. `result` is that of the call that it was in.
int64_t portable_deoptimize(Thread *thread, int64_t result);

// The operations that MIR lacks, on values as wide as a register.
int64_t portable_integer_operation(MachineOpcode opcode, int32_t is_wide, int64_t left, int64_t right);
double portable_floating_operation(MachineOpcode opcode, double left, double right);
int64_t portable_floating_to_integer(int32_t is_wide, double value);
int64_t portable_atomic_operation(MachineOpcode opcode, int32_t is_wide, void *address, int64_t first,
                                  int64_t second);
