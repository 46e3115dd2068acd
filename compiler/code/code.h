// Compiled code: making it from machine IR, installing it, and taking it away again.
//
//     code_generate --> CodeBuffer --code_install--> LIVE --code_retire--> RETIRED --> FREED
//
// Nothing here writes an entry slot: the caller points the slot at code_entry, and away again before it
// retires the code. Retired code may still have frames; its memory is reused once it has none.
#pragma once

#include "compiler/machine/ir.h"

typedef enum __attribute__((packed)) CodeState { CODE_LIVE, CODE_RETIRED, CODE_FREED } CodeState;

// The record outlives its instructions, so a pointer to it is always valid. That of image code is in saved
// memory.
typedef struct CompiledCode {
    Method *method;
    uint32_t start; // the region offset of the instructions, which is also the entry
    uint32_t size;
    const uint8_t *tables; // see sites.h
    uint32_t site_count;
    uint32_t owner_data; // the installer's own
    uint16_t frame_size; // in bytes, without the return address
    uint8_t tier;
    uint8_t stack_check_size; // of the instructions at the entry that check the stack
    CodeState state;
    bool is_loop_entry;
    bool is_invalid; // its frames have been told to deoptimise
} CompiledCode;

typedef struct CodeBuffer CodeBuffer;

// Allocates registers and emits code, in the compilation's memory. It reads nothing that can change and may
// run PARKED, on any number of threads. It bails out if the function is too large.
CodeBuffer *code_generate(MachineFunction *function);
// Copies the code to SPACE_JIT_CODE, or to the end of SPACE_IMAGE_CODE if the function is for an image.
// Returns NULL if the space is full, when code_sweep may help. Thread safe; never collects.
CompiledCode *code_install(const CodeBuffer *buffer, unsigned tier);
// Call once, after the last method of an image has been installed.
void code_finish_image(void);

const void *code_entry(const CompiledCode *code);
bool code_is_in_image(const CompiledCode *code);
// The code that holds `pc`, or NULL. Takes no lock.
CompiledCode *code_find(const void *pc);

// Says that nothing will enter the code again, though its frames may run on. Never collects.
void code_retire(CompiledCode *code);
// Retires the codes, and makes each of their frames deoptimise when control returns to it. Takes a safepoint.
void code_invalidate(Thread *thread, CompiledCode *const *codes, size_t count);
// Does the same to the frames of any code that `matches`, which stays in use. Takes a safepoint, which may
// nest.
void code_deoptimize_frames(Thread *thread, bool (*matches)(const CompiledCode *code, void *context),
                            void *context);
// Frees the retired JIT code that has no frames. Takes a safepoint; call it when code_wants_sweep.
void code_sweep(Thread *thread);
bool code_wants_sweep(void);

// For a helper or hook that compiled code has called or polled into: the code of the current thread's
// innermost frame, or NULL if that is not mapped. Never collects.
CompiledCode *code_of_caller(Thread *thread);
// Makes that frame go on in the interpreter when the helper or poll returns, unless its state is
// CONTINUE_NEVER. Reports no trap. Never collects.
void code_deoptimize_caller(Thread *thread);

// A guard has failed at `bci` of `method`, which may be inlined in `code`. Called once the frame has been
// taken apart, before the interpreter resumes. It may collect, but not throw.
typedef void (*TrapHandler)(Thread *thread, CompiledCode *code, Method *method, uint32_t bci, uint32_t trap);

// The first entries of thread->runtime_table belong to the back end. It has at most CODE_RUNTIME_LIMIT.
enum { CODE_RUNTIME_ENTRIES = 8, CODE_RUNTIME_LIMIT = 128 };

// Fills in those entries and the hooks about mapped frames. It is cheap enough for start-up.
void code_start(const void **runtime_table, TrapHandler on_trap);
// Call from hooks.before_exit: writes the perf map and the dump, if they were asked for.
void code_before_exit(void);
