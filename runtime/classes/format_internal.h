// The state of a format check, shared by its files. A failed check jumps straight out.
#pragma once

#include "runtime/classes/internal.h"

#include <setjmp.h>

// An entry of a LocalVariableTable or LocalVariableTypeTable.
typedef struct Variable {
    uint64_t key; // its range, name and slot
    bool has_descriptor;
} Variable;

typedef struct Checker {
    const uint8_t *at; // the next byte to read
    const uint8_t *end;
    Text name;
    uint8_t *passed;            // for each Utf8 constant, the Syntax bits that it is known to have
    uint64_t *keys;             // scratch space for finding duplicates
    VECTOR(Variable) variables; // of the current method
    int bootstrap_count, largest_bootstrap_index;
    const char *error;
    char *message;
    jmp_buf failure;
    Class view; // only the file, its version, access flags and constant offsets
} Checker;

typedef enum Syntax {
    SYNTAX_CLASS_NAME = 1,
    SYNTAX_FIELD_NAME = 2,
    SYNTAX_METHOD_NAME = 4,
    SYNTAX_FIELD_DESCRIPTOR = 8,
    SYNTAX_METHOD_DESCRIPTOR = 16,
} Syntax;

// The member whose attributes are being checked.
typedef struct MemberFacts {
    unsigned access_flags, descriptor, argument_slots;
    unsigned code_length, max_locals;
} MemberFacts;

typedef enum AttributePlace {
    IN_CLASS = 1,
    IN_FIELD = 2,
    IN_METHOD = 4,
    IN_CODE = 8,
    IN_COMPONENT = 16
} AttributePlace;

// Ends the message with " in class file <name>".
_Noreturn void checker_fail(Checker *checker, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void checker_truncated(Checker *checker);

static inline const uint8_t *checker_take(Checker *checker, size_t size) {
    if (UNLIKELY((size_t)(checker->end - checker->at) < size))
        checker_truncated(checker);
    checker->at += size;
    return checker->at - size;
}

static inline unsigned checker_u16(Checker *checker) {
    return read_u16(checker_take(checker, 2));
}

// Returns the index if it is that of such a constant.
static inline unsigned checker_expect(Checker *checker, unsigned index, ConstantTag tag) {
    if (UNLIKELY(constant_tag(&checker->view, index) != tag))
        checker_fail(checker, "Invalid constant pool index %u", index);
    return index;
}

static inline unsigned checker_constant(Checker *checker, ConstantTag tag) {
    return checker_expect(checker, checker_u16(checker), tag);
}

// Checks that the index is that of a Utf8 constant with this syntax.
void checker_syntax(Checker *checker, unsigned index, Syntax syntax);
// Checks a class's or an inner class's access flags.
void checker_class_flags(Checker *checker, unsigned flags);
void checker_attributes(Checker *checker, AttributePlace place, MemberFacts *member);
