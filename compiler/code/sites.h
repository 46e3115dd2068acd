// The tables of compiled code. A site is a place where the code can be stopped: the return address of a call,
// a poll or a failed guard, or one byte into an access that checks for null.
//
// The tables start with a SiteEntry for each site, in ascending order. The records that these point to
// consist of variable-length numbers, and hold region offsets and method ids but no addresses:
//
//     site    flags, scope, [handler], trap or references, values unless CONTINUE_NEVER
//     scope   method id, bci, the caller's scope or 0; shared between sites
//     references   a mask of registers, a count of stack slots, their offsets in words of 4 bytes
//     values  for each scope from the innermost: local count, stack size, lock, locals, stack
//     value   a tag of a ValueKind and a MachineType, then a number
//
// The first mention of an object is followed by its class, box factory, length, lock count and fields.
#pragma once

#include "compiler/code/code.h"
#include "runtime/interpreter/frame.h"

typedef struct SiteEntry {
    uint32_t offset; // in the code
    uint32_t record; // in the tables
} SiteEntry;

enum {
    SITE_CONTINUATION_MASK = 3,
    SITE_TYPE_SHIFT = 2, // of a call's result
    SITE_TYPE_MASK = 7,
    SITE_IS_TRAP = 1 << 5,
    SITE_HAS_HANDLER = 1 << 6,
};

typedef enum ValueKind {
    VALUE_DEAD, // the number says how many in a row
    VALUE_REGISTER,
    VALUE_SLOT,
    VALUE_CONSTANT, // with its sign in the lowest bit
    VALUE_ROOT,
    VALUE_OBJECT,
} ValueKind;

enum { VALUE_TYPE_BITS = 3 };

typedef struct Site {
    Continuation continuation;
    MachineType result_type;
    bool is_trap;
    uint32_t scope, handler;
    const uint8_t *rest; // from the trap or references on
} Site;

static inline uint64_t site_read(const uint8_t **next) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

bool site_find(const CompiledCode *code, const void *pc, Site *site);
// Reads a scope, and returns its caller's.
uint32_t site_read_scope(const CompiledCode *code, uint32_t scope, Activation *activation);
