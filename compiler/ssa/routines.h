// The C functions that the SSA form calls by number. Arguments and results follow the C convention for their
// nodes' types: a Ref, int32_t, int64_t, float or double, and a class as its region offset.
#pragma once

#include "runtime/base/types.h"

// What a routine does that compiled code could notice.
typedef enum RoutineEffect {
    EFFECT_PURE,     // nothing, and its arguments decide its result
    EFFECT_READS,    // nothing
    EFFECT_ELEMENTS, // it writes elements of arrays
    EFFECT_ANY,
} RoutineEffect;

// Name, function, effect.
// clang-format off
#define ROUTINES(X) \
    X(THROW_NULL_POINTER, throw_null_pointer, ANY) \
    X(THROW_DIVISION_BY_ZERO, throw_division_by_zero, ANY) \
    X(THROW_INDEX_OUT_OF_BOUNDS, throw_index_out_of_bounds, ANY) \
    X(THROW_NEGATIVE_LENGTH, reject_length, ANY) \
    X(THROW_ARRAY_STORE, reject_element, ANY) \
    X(THROW_CLASS_CAST, reject_cast, ANY) \
    X(THROW_NOT_IMPLEMENTED, reject_receiver, ANY) \
    X(RESOLVE_STRING, resolve_string, READS) \
    X(NEW_ARRAY, new_array, READS) \
    X(NEW_MULTI_ARRAY, new_multi_array, READS) \
    X(NEW_INSTANCE, new_instance, ANY) \
    X(CLONE, clone_object, ANY) \
    X(FLOAT_REMAINDER, fmodf, PURE) \
    X(DOUBLE_REMAINDER, fmod, PURE) \
    X(FLOAT_FMA, fmaf, PURE) \
    X(DOUBLE_FMA, fma, PURE) \
    X(SINE, sin, PURE) \
    X(COSINE, cos, PURE) \
    X(TANGENT, tan, PURE) \
    X(EXPONENTIAL, exp, PURE) \
    X(LOGARITHM, log, PURE) \
    X(POWER, java_power, PURE) \
    X(IDENTITY_HASH, identity_hash, READS) \
    X(SELECT_MEMBER, select_member, READS) \
    X(NANO_TIME, nano_time, ANY) \
    X(COPY_MEMORY, bulk_move_bytes, ANY) \
    X(MOVE_BYTES, bulk_move_bytes, ELEMENTS) \
    X(COPY_ARRAY, bulk_copy_array, ELEMENTS) \
    X(BYTES_EQUAL, bulk_bytes_equal, READS) \
    X(INDEX_OF_BYTE, bulk_index_of_byte, READS) \
    X(INDEX_OF_BYTES, bulk_index_of_bytes, READS) \
    X(INDEX_OF_WIDE_CHAR, bulk_index_of_wide_char, READS) \
    X(INDEX_OF_WIDE, bulk_index_of_wide, READS) \
    X(INDEX_OF_BYTES_IN_WIDE, bulk_index_of_bytes_in_wide, READS) \
    X(ENCODE_ASCII, bulk_encode_ascii, ELEMENTS) \
    X(COUNT_POSITIVES, bulk_count_positives, READS) \
    X(INFLATE, bulk_inflate, ELEMENTS) \
    X(COMPRESS, bulk_compress, ELEMENTS) \
    X(MISMATCH, bulk_mismatch, READS) \
    X(HASH_ARRAY, bulk_hash, READS) \
    X(MULTIPLY_MAGNITUDES, bulk_multiply, ELEMENTS) \
    X(SQUARE_MAGNITUDE, bulk_square, ELEMENTS) \
    X(MONTGOMERY_MULTIPLY, bulk_montgomery_multiply, ELEMENTS) \
    X(MONTGOMERY_SQUARE, bulk_montgomery_square, ELEMENTS) \
    X(SHA1_BLOCK, bulk_sha1_block, ELEMENTS) \
    X(SHA256_BLOCK, bulk_sha256_block, ELEMENTS) \
    X(AES_ENCRYPT, bulk_aes_encrypt, ELEMENTS) \
    X(AES_DECRYPT, bulk_aes_decrypt, ELEMENTS) \
    X(GHASH, bulk_ghash, ELEMENTS) \
    X(CRC32, bulk_crc32, READS) \
    X(CRC32C, bulk_crc32c, READS) \
    X(BASE64_ENCODE, bulk_base64_encode, ELEMENTS) \
    X(BASE64_DECODE, bulk_base64_decode, ELEMENTS)
// clang-format on

typedef enum Routine {
#define X(name, function, effect) ROUTINE_##name,
    ROUTINES(X)
#undef X
        ROUTINE_COUNT
} Routine;

const void *routine_address(Routine routine);
const char *routine_name(Routine routine);
RoutineEffect routine_effect(Routine routine);
