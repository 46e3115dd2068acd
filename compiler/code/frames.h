// Walking mapped frames. See stubs.h for their layout.
#pragma once

#include "compiler/code/sites.h"
#include "compiler/code/stubs.h"

typedef struct MappedFrame {
    const void **return_slot;  // of the call that the frame is in; its stack pointer is just above
    SavedRegisters *registers; // or NULL
    CompiledCode *code;
    Site site;
} MappedFrame;

// Both return false where the run of mapped frames ends, with return_slot still set.
bool mapped_frame_first(const Frame *record, MappedFrame *frame);
bool mapped_frame_next(MappedFrame *frame);

static inline char *mapped_frame_bottom(const MappedFrame *frame) {
    return (char *)(frame->return_slot + 1);
}

static inline const void **mapped_frame_return_slot(const MappedFrame *frame) {
    return (const void **)(mapped_frame_bottom(frame) + frame->code->frame_size);
}

// Visits the mapped frames of all threads. Call it in a safepoint.
void mapped_frames_for_each(void (*visit)(MappedFrame *frame, void *context), void *context);

// The hooks of the same names.
bool mapped_walk(Thread *thread, Frame *record, ActivationVisitor visit, void *context);
void mapped_visit_references(Thread *thread, Frame *record, RefVisitor visit, void *context);

// ENTRY_UNWIND: finds the frame that deals with the pending exception, from the one that `return_slot` leads
// to. Returns the return slot of that frame, which then holds the address to go on at.
const void **mapped_unwind(Thread *thread, const void **return_slot);
// ENTRY_DEOPTIMIZE: finishes the innermost frame in the interpreter.
Value mapped_deoptimize(Thread *thread);
extern TrapHandler code_trap_handler;
