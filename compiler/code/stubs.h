// The stubs, which join mapped frames and C. They fill the first page of SPACE_IMAGE_CODE, so they are saved
// with an image and have fixed offsets, and they call C through thread->runtime_table.
//
// A mapped frame has a fixed size and no frame pointer:
//
//     caller's outgoing arguments | return address | spill slots | outgoing arguments | <- stack pointer
//
// Outgoing arguments are read before the next safepoint. From then on, the lowest word of a frame is free to
// keep the address that a return into the frame would have gone to, if lazy deoptimisation has replaced it.
#pragma once

#include "compiler/code/buffer.h"
#include "runtime/memory/region.h"

// Region offsets.
enum {
    STUB_BRIDGE = REGION_IMAGE_CODE,               // called like any method: goes to C with its arguments
    STUB_ENTER = STUB_BRIDGE + 256,                // an EnterFunction
    STUB_RUNTIME = STUB_ENTER + 256,               // for CALL_RUNTIME
    STUB_THROW = STUB_RUNTIME + 64,                // jumped to instead of returning
    STUB_RARE_BODY = STUB_THROW + 64,              //
    STUB_DEOPTIMIZE_LAZILY = STUB_RARE_BODY + 640, // a replaced return address
    STUB_DEOPTIMIZE = STUB_DEOPTIMIZE_LAZILY + 3,  // called by a failed guard
    STUB_RARE = STUB_DEOPTIMIZE_LAZILY + 384,      // for CALL_RARE: one for each index in the runtime table
    STUB_RARE_SIZE = 8,
    STUBS_END = STUB_RARE + STUB_RARE_SIZE * CODE_RUNTIME_LIMIT,
};

// The back end's entries in thread->runtime_table.
enum { ENTRY_BRIDGE, ENTRY_UNWIND, ENTRY_DEOPTIMIZE, ENTRY_POLL, ENTRY_COUNT };

// What the words of a FRAME_MAPPED record hold.
enum {
    MAPPED_RETURN_SLOT, // where the return address into the innermost frame is; set by each exit to C
    MAPPED_REGISTERS,   // the SavedRegisters of that frame, or NULL if it has no values in registers
    MAPPED_ENTRY_STACK, // private to STUB_ENTER
};

enum { INTEGER_ARGUMENT_REGISTERS = 6, FLOATING_ARGUMENT_REGISTERS = 8 };

// The arguments of a call, as the bridge leaves them on the stack.
typedef struct Arguments {
    Value integers[INTEGER_ARGUMENT_REGISTERS], floats[FLOATING_ARGUMENT_REGISTERS];
    uint64_t padding, return_address;
    Value stack[];
} Arguments;

// Hands out the places of a call's arguments, in order. It starts as zeros.
typedef struct ArgumentCursor {
    unsigned integers, floats, stack;
} ArgumentCursor;

// The index of the next argument among the words of an Arguments.
static inline unsigned argument_next(ArgumentCursor *cursor, bool is_floating) {
    if (is_floating && cursor->floats < FLOATING_ARGUMENT_REGISTERS)
        return INTEGER_ARGUMENT_REGISTERS + cursor->floats++;
    if (!is_floating && cursor->integers < INTEGER_ARGUMENT_REGISTERS)
        return cursor->integers++;
    return sizeof(Arguments) / sizeof(Value) + cursor->stack++;
}

// By physical number. A call's result is in the first register of its kind.
typedef struct SavedRegisters {
    Value values[PHYSICAL_COUNT];
} SavedRegisters;

typedef struct CallResult {
    int64_t integer;
    double floating;
} CallResult;

// Calls `code` as a method. thread->frame is a new FRAME_MAPPED record.
typedef CallResult (*EnterFunction)(Thread *thread, const Value *arguments, size_t stack_count,
                                    const void *code, uint32_t method_id, char *region);

// Generates the stubs into the memory that will be at STUB_BRIDGE.
void target_write_stubs(uint8_t *stubs);
// hooks.handle_fault.
bool target_handle_fault(Thread *thread, int signal, void *address, void *context);
// Says where compiled code has crashed, and keeps the crash report from walking frames that it cannot find.
void code_report_fault(Thread *thread, const CompiledCode *code, const void *pc);
