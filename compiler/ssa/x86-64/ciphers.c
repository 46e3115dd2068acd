// One block of AES (FIPS 197), and the hash of Galois/Counter Mode (NIST SP 800-38D).
#include "compiler/ssa/bulk.h"

#include <immintrin.h>
#include <string.h>
#include <sys/platform/x86.h>

enum { BLOCK_BYTES = 16 };

// The JDK keeps round keys as big-endian ints.
__attribute__((target("ssse3"))) static __m128i round_key(Ref keys, int round) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    return _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)ARRAY_DATA(int32_t, keys) + round), big_endian);
}

static __m128i *block_at(Ref bytes, int32_t start) {
    return (__m128i *)(ARRAY_DATA(char, bytes) + start);
}

// 0 to decline.
static int count_rounds(Ref keys, Ref input, int32_t start, Ref output, int32_t output_start) {
    int rounds = array_length(keys) / 4 - 1;
    return rounds > 0 && CPU_FEATURE_ACTIVE(AES) && bulk_holds(input, start, BLOCK_BYTES) &&
                   bulk_holds(output, output_start, BLOCK_BYTES)
               ? rounds
               : 0;
}

__attribute__((target("aes,ssse3"))) int32_t bulk_aes_encrypt(Ref keys, Ref input, int32_t start, Ref output,
                                                              int32_t output_start) {
    int rounds = count_rounds(keys, input, start, output, output_start);
    if (!rounds)
        return BULK_DECLINED;
    __m128i block = _mm_loadu_si128(block_at(input, start)) ^ round_key(keys, 0);
    for (int round = 1; round < rounds; round++)
        block = _mm_aesenc_si128(block, round_key(keys, round));
    _mm_storeu_si128(block_at(output, output_start), _mm_aesenclast_si128(block, round_key(keys, rounds)));
    return 0;
}

// The keys are those of the equivalent inverse cipher, with the last one moved to the front.
__attribute__((target("aes,ssse3"))) int32_t bulk_aes_decrypt(Ref keys, Ref input, int32_t start, Ref output,
                                                              int32_t output_start) {
    int rounds = count_rounds(keys, input, start, output, output_start);
    if (!rounds)
        return BULK_DECLINED;
    __m128i block = _mm_loadu_si128(block_at(input, start)) ^ round_key(keys, 1);
    for (int round = 2; round <= rounds; round++)
        block = _mm_aesdec_si128(block, round_key(keys, round));
    _mm_storeu_si128(block_at(output, output_start), _mm_aesdeclast_si128(block, round_key(keys, 0)));
    return 0;
}

// An element of the field, with the coefficient of x^0 in its highest bit.
typedef unsigned __int128 Element;

__attribute__((target("pclmul"))) static Element multiply_halves(uint64_t left, uint64_t right) {
    return (Element)_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)left), _mm_cvtsi64_si128((int64_t)right),
                                         0);
}

__attribute__((target("pclmul"))) static Element multiply(Element left, Element right) {
    Element middle = multiply_halves(left, right >> 64) ^ multiply_halves(left >> 64, right);
    Element kept = multiply_halves(left >> 64, right >> 64) ^ middle >> 64;
    Element excess = multiply_halves(left, right) ^ middle << 64;
    // A product of reversed polynomials has 255 bits.
    kept = kept << 1 | excess >> 127;
    excess <<= 1;
    // x^128 is x^7 + x^2 + x + 1. What that pushes over the end once more is folded in first.
    excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
    return kept ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
}

__attribute__((target("pclmul"))) int32_t bulk_ghash(Ref bytes, int32_t start, int32_t block_count, Ref state,
                                                     Ref key) {
    if (!CPU_FEATURE_ACTIVE(PCLMULQDQ) || !bulk_holds(bytes, start, (int64_t)block_count * BLOCK_BYTES) ||
        !bulk_holds(state, 0, 2) || !bulk_holds(key, 0, 2))
        return BULK_DECLINED;
    uint64_t *halves = ARRAY_DATA(uint64_t, state);
    Element factor = (Element)ARRAY_DATA(uint64_t, key)[0] << 64 | ARRAY_DATA(uint64_t, key)[1];
    Element hash = (Element)halves[0] << 64 | halves[1];
    for (int32_t i = 0; i < block_count; i++) {
        uint64_t words[2];
        memcpy(words, ARRAY_DATA(char, bytes) + start + (size_t)i * BLOCK_BYTES, sizeof words);
        hash = multiply(hash ^ ((Element)__builtin_bswap64(words[0]) << 64 | __builtin_bswap64(words[1])),
                        factor);
    }
    halves[0] = (uint64_t)(hash >> 64);
    halves[1] = (uint64_t)hash;
    return 0;
}
