// The Java stack, its portable frames, and the one walker for all kinds of frame.
//
// The Java stack is an array of slots that grows upwards. A slot holds 32 bits of a value, and above them a
// tag that says whether they are a reference; a long or double is split over two slots, low half first. So
// the collector finds the references from java_base to java_top without knowing about frames or bytecode.
//
//     | locals, the arguments first | Frame | operands ... arguments | <- the callee's locals start there
//
// A run of mapped frames, which live on the native stack, is stood for by one FRAME_MAPPED record.
#pragma once

#include "runtime/base/types.h"

typedef uint64_t Slot;

// No pointer or zero-extended number has these bits on top.
#define SLOT_REFERENCE_TAG ((Slot)0xFFFFFFFF00000000)

static inline Slot slot_of_ref(Ref ref) {
    return SLOT_REFERENCE_TAG | ref;
}

static inline bool slot_is_ref(Slot slot) {
    return slot >= SLOT_REFERENCE_TAG;
}

// A slot of a reference serves as a Handle for as long as it is on the stack.
static inline Handle slot_handle(Slot *slot) {
    return (Handle)slot;
}

static inline int64_t slots_get_long(const Slot *slots) {
    return (int64_t)(slots[0] | slots[1] << 32);
}

static inline void slots_set_long(Slot *slots, int64_t value) {
    slots[0] = (uint32_t)value;
    slots[1] = (uint64_t)value >> 32;
}

static inline Value slots_get(const Slot *slots, BasicType type) {
    return (Value){.j = type_is_wide(type) ? slots_get_long(slots) : (uint32_t)slots[0]};
}

// Writes a value that is not void, and returns the slot after it.
static inline Slot *slots_put(Slot *slots, BasicType type, Value value) {
    if (type_is_wide(type)) {
        slots_set_long(slots, value.j);
        return slots + 2;
    }
    *slots = type == TYPE_REFERENCE ? slot_of_ref(value.ref) : (uint32_t)value.i;
    return slots + 1;
}

typedef enum FrameKind {
    FRAME_INTERPRETED,
    FRAME_NATIVE,
    FRAME_REPLACED, // an interpreted frame whose loop now runs compiled; it only holds the method's lock
    FRAME_MAPPED,
} FrameKind;

struct Frame {
    Frame *caller;
    uint64_t kind; // a FrameKind
    union {
        struct {
            Method *method;
            struct MethodState *state;
            const uint8_t *pc; // in state->code; NULL in a FRAME_REPLACED whose code has deoptimised
            Slot *locals;
            Slot lock; // the object that a synchronized method has locked, or 0
        };
        // FRAME_MAPPED: the back end's own record of where its frames begin and end.
        void *mapped[5];
    };
};

enum { FRAME_SLOTS = sizeof(Frame) / sizeof(Slot) };

// One Java method activation, whether interpreted, native, compiled or inlined.
typedef struct Activation {
    Method *method;
    uint32_t bci; // 0 in a native method
} Activation;

// Returns whether to go on. It must not collect.
typedef bool (*ActivationVisitor)(const Activation *activation, void *context);

// Both need `thread` to be the current thread or stopped by a safepoint. Neither collects.
void stack_walk(Thread *thread, ActivationVisitor visit, void *context); // innermost first
void stack_visit_references(Thread *thread, RefVisitor visit, void *context);
