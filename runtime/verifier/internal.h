// The type checker's state and its types, shared by its files. A failed check jumps straight out.
#pragma once

#include "runtime/classes/internal.h"

#include <setjmp.h>

typedef enum __attribute__((packed)) Kind {
    KIND_TOP,
    KIND_INT,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_LONG,
    KIND_NULL,
    KIND_UNINITIALIZED_THIS,
    KIND_OBJECT,
    KIND_UNINITIALIZED, // so far these are numbered as in a StackMapTable
    KIND_HIGH_HALF,     // the upper stack slot of a long or double; in the locals, that slot is TOP
    // Only as the elements of arrays.
    KIND_BOOLEAN,
    KIND_BYTE,
    KIND_CHAR,
    KIND_SHORT,
} Kind;

// A class is known by the text of its name, wherever that lies, so checking interns nothing. For an array,
// `kind` and the name are the innermost element's.
typedef union Type {
    struct {
        uint32_t place; // the region offset of the name; the bci of the `new` for KIND_UNINITIALIZED
        uint16_t length;
        uint8_t dimensions;
        Kind kind;
    };
    uint64_t bits;
} Type;

// An entry of the StackMapTable. Its types are in Verifier.pool.
typedef struct MapFrame {
    uint32_t locals, stack;
    uint32_t local_count, stack_size;
    bool is_this_uninitialized;
} MapFrame;

// Verifier.marks has these for each bci, and above them one more than the index of its MapFrame.
enum { MARK_INSTRUCTION = 1, MARK_FRAME_SHIFT = 1 };

typedef struct Verifier {
    Thread *thread;
    Class *class;
    Type self, object, string, throwable;

    const Method *method;
    uint32_t bci;
    VECTOR(uint32_t) marks;
    VECTOR(MapFrame) frames;
    VECTOR(Type) pool;
    VECTOR(uint32_t) handler_versions; // the locals_version at which each handler was last checked

    // The current frame.
    VECTOR(Type) slots;
    Type *locals, *stack;
    uint32_t local_count; // those beyond are TOP
    uint32_t stack_size;
    uint32_t locals_version;
    bool is_this_uninitialized;

    jmp_buf failure;
} Verifier;

static inline Type type_of_kind(Kind kind) {
    return (Type){.kind = kind};
}

static inline bool type_is(Type type, Kind kind) {
    return type.kind == kind && !type.dimensions;
}

static inline bool type_takes_two_slots(Type type) {
    return type_is(type, KIND_LONG) || type_is(type, KIND_DOUBLE);
}

static inline bool type_is_initialized_reference(Type type) {
    return type.dimensions || type.kind == KIND_OBJECT || type.kind == KIND_NULL;
}

static inline bool type_is_reference(Type type) {
    return type.dimensions || (type.kind >= KIND_NULL && type.kind <= KIND_UNINITIALIZED);
}

// verifier.c. These throw VerifyError and ClassFormatError; the last leaves with the pending exception.
_Noreturn void verifier_fail(Verifier *verifier, const char *problem);
_Noreturn void verifier_fail_types(Verifier *verifier, const char *problem, Type actual, Type expected);
_Noreturn void verifier_fail_format(Verifier *verifier, const char *problem);
_Noreturn void verifier_abandon(Verifier *verifier);
// Checks the current locals against the handlers that cover the instruction.
void verify_handlers(Verifier *verifier);

// types.c
Type type_of_name(const Symbol *name);
// Fails unless the index is that of a Class constant.
Type type_of_constant(Verifier *verifier, unsigned index);
// Reads a field descriptor that lies in the region, and moves `*text` past it.
Type type_read_descriptor(const char **text);
Type type_component(Type array);
bool type_equals(Type first, Type second);
bool type_has_name(Type type, const Symbol *name);
// May load classes, and loads the same ones as HotSpot.
bool type_is_assignable(Verifier *verifier, Type from, Type to);
char *type_describe(Type type);

// stack_map.c. The first reads the method's frames, and makes its entry frame the current one.
void stack_map_read(Verifier *verifier);
const MapFrame *stack_map_frame(const Verifier *verifier, uint32_t bci); // or NULL
void stack_map_enter(Verifier *verifier, const MapFrame *frame);
// Checks the current locals, with this stack, against the frame.
void stack_map_match(Verifier *verifier, const MapFrame *frame, const Type *stack, uint32_t stack_size);

// instructions.c. The first returns whether control can reach the next instruction.
bool verify_instruction(Verifier *verifier);
// Changes a type wherever it is in the current frame.
void verifier_replace(Verifier *verifier, Type old, Type new);

// members.c, for the instructions that name a field or method.
void verify_field_access(Verifier *verifier, const uint8_t *instruction);
void verify_invocation(Verifier *verifier, const uint8_t *instruction);

// old_classes.c: type inference by the JDK's libverify.
bool verify_by_inference(Thread *thread, Class *class);

static inline void verifier_push(Verifier *verifier, Type type) {
    bool is_wide = type_takes_two_slots(type);
    if (verifier->stack_size + is_wide >= verifier->method->max_stack)
        verifier_fail(verifier, "Operand stack overflow");
    verifier->stack[verifier->stack_size++] = type;
    if (is_wide)
        verifier->stack[verifier->stack_size++] = type_of_kind(KIND_HIGH_HALF);
}

static inline Type verifier_pop_slot(Verifier *verifier) {
    if (!verifier->stack_size)
        verifier_fail(verifier, "Operand stack underflow");
    return verifier->stack[--verifier->stack_size];
}

// Pops a value that must be assignable to `expected`, and returns its own type.
static inline Type verifier_pop(Verifier *verifier, Type expected) {
    Type actual = verifier_pop_slot(verifier);
    if (type_takes_two_slots(expected)) {
        if (!type_is(actual, KIND_HIGH_HALF))
            verifier_fail_types(verifier, "Bad type on operand stack", actual, expected);
        actual = verifier_pop_slot(verifier);
    }
    if (actual.bits != expected.bits && !type_is_assignable(verifier, actual, expected))
        verifier_fail_types(verifier, "Bad type on operand stack", actual, expected);
    return actual;
}

// Pops a reference that need not be initialised.
static inline Type verifier_pop_reference(Verifier *verifier) {
    Type actual = verifier_pop_slot(verifier);
    if (!type_is_reference(actual))
        verifier_fail_types(verifier, "Bad type on operand stack", actual, verifier->object);
    return actual;
}
