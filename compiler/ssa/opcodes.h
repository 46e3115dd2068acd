// The operations of the SSA form.
//
// A node's type is int, long, float, double, reference or void. A class or a table in the region is an int,
// its region offset. No operation checks anything: guards before it do.
#pragma once

enum {
    OP_IS_FLOATING = 1 << 0,    // in no block: made afresh wherever it is used
    OP_IS_PURE = 1 << 1,        // its inputs decide its value
    OP_IS_COMMUTATIVE = 1 << 2, //
    OP_IS_FRAGILE = 1 << 3,     // pure, but may fault if it is moved above the checks that precede it
    OP_HAS_EFFECT = 1 << 4,     // stays even if nothing uses its value
    OP_IS_SAFEPOINT = 1 << 5,   // may collect, and the code may be deoptimised meanwhile; it has a state
    OP_MAY_THROW = 1 << 6,      // see TRY
    OP_IS_TERMINATOR = 1 << 7,  // ends a block
    OP_IS_ARITHMETIC = OP_IS_PURE | OP_IS_COMMUTATIVE,
    OP_IS_CALL = OP_HAS_EFFECT | OP_IS_SAFEPOINT | OP_MAY_THROW,
    OP_IS_CONTROL = OP_HAS_EFFECT | OP_IS_TERMINATOR,
};

// Name, number of inputs (-1 if it varies), properties. A comment lists the inputs in brackets, and the
// members of Node that matter in backquotes.
// clang-format off
#define OPCODES(X) \
    X(CONSTANT, 0, OP_IS_FLOATING)        /* `bits`: an int is sign-extended, a float is not; 0 is null */ \
    X(OBJECT, 0, OP_IS_FLOATING)          /* `object`: not null; a Root, or a handle of the compiler */ \
    X(VIRTUAL_OBJECT, -1, OP_IS_FLOATING) /* only in frame states: (field values) `virtual_object` */ \
    X(PARAMETER, 0, 0)                    /* `offset` is its index; the receiver is the first */ \
    X(OSR_LOCAL, 0, 0)                    /* `offset` is its slot among the interpreter's locals */ \
    X(PHI, -1, 0)                         /* (one for each predecessor); phis come first in a block */ \
    X(CATCH, 0, OP_HAS_EFFECT)            /* takes the exception, leaving none pending; see TRY */ \
    X(BOX, 1, OP_IS_SAFEPOINT | OP_MAY_THROW) /* (int or long) `method` is its valueOf; gone before lowering */ \
    \
    X(ADD, 2, OP_IS_ARITHMETIC) \
    X(SUBTRACT, 2, OP_IS_PURE) \
    X(MULTIPLY, 2, OP_IS_ARITHMETIC) \
    X(DIVIDE, 2, OP_IS_PURE | OP_IS_FRAGILE)    /* an integer divisor is not 0, but may be -1 */ \
    X(REMAINDER, 2, OP_IS_PURE | OP_IS_FRAGILE) /* likewise; integers only */ \
    X(UNSIGNED_DIVIDE, 2, OP_IS_PURE | OP_IS_FRAGILE) \
    X(UNSIGNED_REMAINDER, 2, OP_IS_PURE | OP_IS_FRAGILE) \
    X(MULTIPLY_HIGH, 2, OP_IS_ARITHMETIC)          /* of longs */ \
    X(UNSIGNED_MULTIPLY_HIGH, 2, OP_IS_ARITHMETIC) /* of longs */ \
    X(NEGATE, 1, OP_IS_PURE) \
    X(AND, 2, OP_IS_ARITHMETIC) \
    X(OR, 2, OP_IS_ARITHMETIC) \
    X(XOR, 2, OP_IS_ARITHMETIC) \
    X(SHIFT_LEFT, 2, OP_IS_PURE)          /* the count is an int, of which only 5 or 6 bits count */ \
    X(SHIFT_RIGHT, 2, OP_IS_PURE) \
    X(UNSIGNED_SHIFT_RIGHT, 2, OP_IS_PURE) \
    X(ROTATE_RIGHT, 2, OP_IS_PURE) \
    X(BIT_COUNT, 1, OP_IS_PURE)           /* these three give an int */ \
    X(LEADING_ZEROS, 1, OP_IS_PURE) \
    X(TRAILING_ZEROS, 1, OP_IS_PURE) \
    X(REVERSE_BYTES, 1, OP_IS_PURE) \
    X(ABSOLUTE, 1, OP_IS_PURE)            /* these five are for float and double */ \
    X(SQUARE_ROOT, 1, OP_IS_PURE) \
    X(FLOOR, 1, OP_IS_PURE) \
    X(CEILING, 1, OP_IS_PURE) \
    X(ROUND_TO_EVEN, 1, OP_IS_PURE) \
    X(CONVERT, 1, OP_IS_PURE)             /* between int, long, float and double, as Java does */ \
    X(ZERO_EXTEND, 1, OP_IS_PURE)         /* int to long */ \
    X(NARROW, 1, OP_IS_PURE)              /* an int to the byte, char or short `access`, and back */ \
    X(REINTERPRET, 1, OP_IS_PURE)         /* the same bits, between int and float or long and double */ \
    X(COMPARE, 2, OP_IS_PURE)             /* -1, 0 or 1; for a NaN 1 if NODE_TRUE_IF_UNORDERED, else -1 */ \
    X(TEST, 2, OP_IS_PURE)                /* 1 if `condition` holds between the inputs, else 0 */ \
    X(SELECT, 4, OP_IS_PURE)              /* (left, right, if true, if false) `condition`; gives no float */ \
    \
    X(CLASS_OF, 1, OP_IS_PURE | OP_IS_FRAGILE) /* (object) */ \
    X(LENGTH, 1, OP_IS_PURE | OP_IS_FRAGILE)   /* (array) */ \
    /* (object) `class`: 1 or 0. The object may be null unless its stamp says otherwise; that gives 1 with */ \
    /* NODE_TRUE_IF_NULL, else 0. */ \
    X(INSTANCE_OF, 1, OP_IS_PURE | OP_IS_FRAGILE) \
    X(IS_SUBTYPE, 2, OP_IS_PURE | OP_IS_FRAGILE)        /* (class, target class): 1 or 0 */ \
    X(INTERFACE_METHODS, 1, OP_IS_PURE | OP_IS_FRAGILE) /* (class) `class`: class_interface_methods, or 0 */ \
    X(LOAD_METADATA, 1, OP_IS_PURE | OP_IS_FRAGILE)     /* (region offset) + `offset`, `access`; immutable */ \
    \
    /* `access` is the type in memory. A stored boolean is 0 or 1 already. A store of a reference marks the */ \
    /* card unless it has NODE_NO_BARRIER. Ordering is the business of separate fences. */ \
    X(LOAD_FIELD, 1, 0)                   /* (object) `offset` */ \
    X(STORE_FIELD, 2, OP_HAS_EFFECT)      /* (object, value) `offset` */ \
    X(LOAD_ELEMENT, 2, 0)                 /* (array, index); the index is an int that is not negative */ \
    X(STORE_ELEMENT, 3, OP_HAS_EFFECT)    /* (array, index, value) */ \
    /* At object_at(object) + a long, whether or not the object is null; marks as object_mark_stored does. */ \
    X(LOAD_RAW, 2, 0)                     /* (object, offset) */ \
    X(STORE_RAW, 3, OP_HAS_EFFECT)        /* (object, offset, value) */ \
    /* Atomic and fully fenced, on an int, long or reference. All but the first give the old value. */ \
    X(COMPARE_AND_SET, 4, OP_HAS_EFFECT)      /* (object, offset, expected, value): 1 or 0 */ \
    X(COMPARE_AND_EXCHANGE, 4, OP_HAS_EFFECT) /* (object, offset, expected, value) */ \
    X(EXCHANGE, 3, OP_HAS_EFFECT)             /* (object, offset, value) */ \
    X(FETCH_AND_ADD, 3, OP_HAS_EFFECT)        /* (object, offset, addend) */ \
    X(LOAD_THREAD, 0, 0)                  /* `offset` in the Thread */ \
    X(STORE_THREAD, 1, OP_HAS_EFFECT)     /* (value) `offset` */ \
    X(FENCE, 0, OP_HAS_EFFECT)            /* `offset` is a Fence */ \
    X(KEEP_ALIVE, 1, OP_HAS_EFFECT)       /* (object) stays reachable up to here */ \
    \
    X(GUARD, 2, OP_HAS_EFFECT)            /* unless `condition` holds, deoptimises to `state` for `reason` */ \
    X(POLL, 0, OP_HAS_EFFECT | OP_IS_SAFEPOINT) /* at a loop header */ \
    X(INITIALIZE, 0, OP_IS_CALL)          /* `class`, which is tested inline */ \
    X(NEW, 0, OP_IS_SAFEPOINT | OP_MAY_THROW) /* `class`; see heap_new_object */ \
    X(NEW_ARRAY, 1, OP_IS_SAFEPOINT | OP_MAY_THROW) /* (length, not negative) `class` of the array */ \
    X(LOCK, 1, OP_HAS_EFFECT | OP_IS_SAFEPOINT) /* (object) */ \
    X(UNLOCK, 1, OP_HAS_EFFECT)           /* (object); if it is not held, deoptimises to `state`, if any */ \
    X(CALL, -1, OP_IS_CALL)               /* (arguments) through the entry slot of `method` */ \
    X(CALL_INDIRECT, -1, OP_IS_CALL)      /* (arguments, method id) */ \
    X(CALL_ROUTINE, -1, OP_IS_CALL)       /* (arguments) `routine`, a C function that takes the thread first */ \
    X(CALL_LEAF, -1, OP_HAS_EFFECT)       /* (arguments) `routine`, which neither collects nor throws */ \
    \
    /* Tiers 2 and 3. `offset` is the region offset of the counter or profile. */ \
    X(COUNT_CALL, 0, OP_HAS_EFFECT | OP_IS_SAFEPOINT) /* on entry to `method` */ \
    X(COUNT_LOOP, 0, OP_HAS_EFFECT | OP_IS_SAFEPOINT) /* a loop header of `method`; may deoptimise to `state` */ \
    X(COUNT, 0, OP_HAS_EFFECT)            /* adds 1 to a 32-bit counter */ \
    X(PROFILE_TYPE, 1, OP_HAS_EFFECT)     /* (object), which may be null unless its stamp says otherwise */ \
    \
    X(JUMP, 0, OP_IS_CONTROL) \
    X(BRANCH, 2, OP_IS_CONTROL)           /* to the first successor if `condition` holds, else the second */ \
    X(SWITCH, 1, OP_IS_CONTROL)           /* (int) `switch_table` */ \
    /* The node just before this one may throw. If it does, control goes to the second successor, which has */ \
    /* no other predecessor and starts with CATCH. Elsewhere an exception leaves the compiled method. */ \
    X(TRY, 0, OP_IS_CONTROL) \
    X(RETURN, -1, OP_IS_CONTROL)          /* ([value]) */ \
    X(THROW, 1, OP_IS_CONTROL)            /* (exception, not null) leaves the compiled method */ \
    X(DEOPTIMIZE, 0, OP_IS_CONTROL)       /* to `state` for `reason`; an exception may be pending */ \
    X(UNREACHABLE, 0, OP_IS_CONTROL)      /* follows a routine that always throws */
// clang-format on

typedef enum __attribute__((packed)) Opcode {
#define X(name, inputs, properties) OP_##name,
    OPCODES(X)
#undef X
        OPCODE_COUNT
} Opcode;

typedef struct OpcodeInfo {
    char name[24];
    signed char input_count;
    unsigned char properties;
} OpcodeInfo;

extern const OpcodeInfo opcode_infos[OPCODE_COUNT];
