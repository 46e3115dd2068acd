// The interpreter's private copy of a method, and the linking of its instructions.
//
// The copy has the bytecode's own layout, so an offset in it is a bci. An instruction that names a member or
// a class gets a Site, whose number replaces the constant's index. Linking fills the Site and then replaces
// the opcode with a quick one that trusts it. Threads may link one instruction at once: they write the same
// values, and the opcode last.
#pragma once

#include "runtime/classes/bytecode.h"
#include "runtime/interpreter/frame.h"
#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/shortcuts.h"

typedef struct Site {
    union {
        Method *method;
        Class *class;
        Shortcut shortcut;
    };
    union {
        Root root; // a call's appendix, or the mirror that holds a static field
        Class *named_class;
    };
    int32_t index;          // a field's offset or a method's dispatch index
    uint8_t argument_slots; // with the receiver
    uint8_t length;         // of the instruction, for returning to it
    BasicType type;         // of a field
    bool is_volatile;
} Site;

#define QUICK_BYTECODES(X) \
    X(GET_WORD) \
    X(GET_WIDE) \
    X(GET_REFERENCE) \
    X(GET_NARROW) \
    X(PUT_WORD) \
    X(PUT_REFERENCE) \
    X(PUT_ANY) \
    X(GET_STATIC_REFERENCE) \
    X(GET_STATIC) \
    X(PUT_STATIC) \
    X(CALL_STATIC) \
    X(CALL_DIRECT) \
    X(CALL_APPENDIX) \
    X(CALL_HANDLE) /* the same, with a receiver to check */ \
    X(CALL_VIRTUAL) \
    X(CALL_INTERFACE) \
    X(CALL_CHECKED) /* invokeinterface of a method that is private or Object's */ \
    X(SQUARE_ROOT)  /* these three replace calls whose Java code takes a hundred times as long */ \
    X(FUSED_FLOAT) \
    X(FUSED_DOUBLE) \
    X(NEW_LINKED) \
    X(ANEWARRAY_LINKED) \
    X(CHECKCAST_LINKED) \
    X(INSTANCEOF_LINKED) \
    X(LDC_STRING) \
    X(LDC_W_STRING) \
    X(SHORTCUT) /* replaces the first instruction of a method that has one, in sites[0] */ \
    X(IRETURN_NARROW)

typedef enum QuickBytecode {
    QUICK_BEFORE_FIRST = BYTECODE_COUNT - 1,
#define X(name) BYTECODE_##name,
    QUICK_BYTECODES(X)
#undef X
} QuickBytecode;

// The method's state, with its code and sites in place.
MethodState *sites_prepare(const Method *method);

static inline Site *site_at(Site *sites, const uint8_t *pc) {
    uint16_t number;
    __builtin_memcpy(&number, pc + 1, sizeof number);
    return sites + number;
}

// Links the instruction at `bci` and initialises what it needs. Returns the quick opcode to run now, or
// BYTECODE_NOP with an exception pending. While a class is still being initialised the instruction stays as
// it is, so that other threads come here and wait.
uint8_t site_link(Thread *thread, Method *method, uint32_t bci);

// Pushes the constant of the ldc, ldc_w or ldc2_w at `bci` at thread->java_top, and returns the new top; or
// NULL.
Slot *site_push_constant(Thread *thread, Method *method, uint32_t bci);
