// What the compiler knows about particular methods and fields of the JDK.
#pragma once

#include "runtime/classes/class.h"

// Where several methods share an intrinsic, their descriptors tell them apart.
typedef enum Intrinsic {
    INTRINSIC_NONE,

    INTRINSIC_GET_CLASS,
    INTRINSIC_HASH_CODE,
    INTRINSIC_IDENTITY_HASH_CODE,
    INTRINSIC_CLONE,
    INTRINSIC_ARRAY_COPY,
    INTRINSIC_ARRAY_LENGTH,
    INTRINSIC_NEW_ARRAY,
    INTRINSIC_IS_INSTANCE,
    INTRINSIC_IS_ASSIGNABLE_FROM,
    INTRINSIC_IS_HIDDEN,
    INTRINSIC_GET_SUPERCLASS,
    INTRINSIC_GET_CALLER_CLASS,
    INTRINSIC_ALLOCATE_INSTANCE,
    INTRINSIC_BOX,
    INTRINSIC_CURRENT_THREAD,
    INTRINSIC_CURRENT_CARRIER_THREAD,
    INTRINSIC_SCOPED_VALUE_CACHE,
    INTRINSIC_KEEP_ALIVE,
    INTRINSIC_REFERS_TO,
    INTRINSIC_IS_COMPILE_CONSTANT,
    INTRINSIC_PROFILE_BOOLEAN,
    INTRINSIC_CHECK_INDEX,
    INTRINSIC_NANO_TIME,

    INTRINSIC_UNSAFE_GET,
    INTRINSIC_UNSAFE_GET_VOLATILE,
    INTRINSIC_UNSAFE_PUT,
    INTRINSIC_UNSAFE_PUT_RELEASE,
    INTRINSIC_UNSAFE_PUT_VOLATILE,
    INTRINSIC_UNSAFE_COMPARE_AND_SET,
    INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE,
    INTRINSIC_UNSAFE_GET_AND_SET,
    INTRINSIC_UNSAFE_GET_AND_ADD,
    INTRINSIC_UNSAFE_COPY_MEMORY,
    INTRINSIC_LOAD_FENCE,
    INTRINSIC_STORE_FENCE,
    INTRINSIC_FULL_FENCE,

    INTRINSIC_RAW_BITS,
    INTRINSIC_BIT_COUNT,
    INTRINSIC_LEADING_ZEROS,
    INTRINSIC_TRAILING_ZEROS,
    INTRINSIC_REVERSE_BYTES,
    INTRINSIC_ROTATE_LEFT,
    INTRINSIC_ROTATE_RIGHT,
    INTRINSIC_UNSIGNED_DIVIDE,
    INTRINSIC_UNSIGNED_REMAINDER,
    INTRINSIC_MULTIPLY_HIGH,
    INTRINSIC_UNSIGNED_MULTIPLY_HIGH,
    INTRINSIC_MINIMUM,
    INTRINSIC_MAXIMUM,
    INTRINSIC_ABSOLUTE,
    INTRINSIC_SQUARE_ROOT,
    INTRINSIC_FLOOR,
    INTRINSIC_CEILING,
    INTRINSIC_ROUND_TO_EVEN,
    // Those of math_functions.h.
    INTRINSIC_SINE,
    INTRINSIC_COSINE,
    INTRINSIC_TANGENT,
    INTRINSIC_EXPONENTIAL,
    INTRINSIC_LOGARITHM,
    INTRINSIC_POWER,
    INTRINSIC_FUSED_MULTIPLY_ADD,

    INTRINSIC_GET_WIDE_CHAR,
    INTRINSIC_PUT_WIDE_CHAR,
    INTRINSIC_BYTES_EQUAL,
    INTRINSIC_INDEX_OF_BYTE,
    INTRINSIC_INDEX_OF_BYTES,
    INTRINSIC_INDEX_OF_WIDE_CHAR,
    INTRINSIC_INDEX_OF_WIDE,
    INTRINSIC_INDEX_OF_BYTES_IN_WIDE,
    INTRINSIC_ENCODE_ASCII,
    INTRINSIC_COUNT_POSITIVES,
    INTRINSIC_INFLATE,
    INTRINSIC_COMPRESS,
    INTRINSIC_MISMATCH,
    INTRINSIC_HASH_ARRAY,
    INTRINSIC_MULTIPLY_MAGNITUDES,
    INTRINSIC_SQUARE_MAGNITUDE,
    INTRINSIC_MONTGOMERY_MULTIPLY,
    INTRINSIC_MONTGOMERY_SQUARE,
    INTRINSIC_SHA1_BLOCK,
    INTRINSIC_SHA256_BLOCK,
    INTRINSIC_AES_ENCRYPT,
    INTRINSIC_AES_DECRYPT,
    INTRINSIC_GHASH,
    INTRINSIC_CRC32,
    INTRINSIC_CRC32C,
    INTRINSIC_BASE64_ENCODE,
    INTRINSIC_BASE64_DECODE,
} Intrinsic;

// Whether any method of a class of the boot loader may be an intrinsic. It needs only the class's name.
bool intrinsics_may_apply(const Class *class);
// The Intrinsic that a method of such a class is.
uint16_t intrinsic_find(const Method *method);

// Whether a final field keeps the value that its initialiser or constructor gave it, whatever reflection,
// deserialisation and the VM do.
bool field_is_truly_final(const Field *field);
// Whether it is Reference.referent, which any collection may clear.
bool field_is_referent(const Field *field);
// Whether it is CallSite.target.
bool field_is_call_site_target(const Field *field);
// The offset of Reference.referent.
uint32_t reference_referent_offset(void);
// The field that holds the value of a box class such as Integer, or NULL for any other class.
Field *box_value_field(const Class *class);

// The boxes that valueOf shares, of the values from `low` up.
typedef struct BoxCache {
    Ref boxes; // null until the cache is initialised
    int32_t low;
} BoxCache;

// For a class with an INTRINSIC_BOX.
BoxCache box_cache(const Class *class);

// Null if the value has none.
static inline Ref box_cache_find(BoxCache cache, int64_t value) {
    bool has_box = cache.boxes && (uint64_t)(value - cache.low) < (uint64_t)array_length(cache.boxes);
    return has_box ? ARRAY_DATA(Ref, cache.boxes)[value - cache.low] : 0;
}

// The array that an intrinsic works on in place of its receiver, or NULL if it needs nothing of that.
Field *intrinsic_receiver_field(const Method *method);
