// One block of SHA-1 or SHA-256 (FIPS 180-4) with the processor's SHA extensions.
#include "compiler/ssa/bulk.h"

#include <immintrin.h>
#include <sys/platform/x86.h>

static const uint32_t round_constants[64] __attribute__((aligned(16))) = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

__attribute__((target("sha,sse4.1"))) static void sha256_compress(uint32_t *state, const uint8_t *block) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    // The instructions want the eight words as these two groups, the first letter in the highest lane.
    const __m128i old_abef = _mm_set_epi32((int)state[0], (int)state[1], (int)state[4], (int)state[5]);
    const __m128i old_cdgh = _mm_set_epi32((int)state[2], (int)state[3], (int)state[6], (int)state[7]);
    __m128i abef = old_abef;
    __m128i cdgh = old_cdgh;
    __m128i schedule[4];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        __m128i *words = &schedule[i % 4];
        if (i < 4) {
            *words = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + i), big_endian);
        } else {
            __m128i latest = schedule[(i + 3) % 4];
            __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(*words, schedule[(i + 1) % 4]),
                                            _mm_alignr_epi8(latest, schedule[(i + 2) % 4], 4));
            *words = _mm_sha256msg2_epu32(partial, latest);
        }
        __m128i input = _mm_add_epi32(*words, _mm_load_si128((const __m128i *)round_constants + i));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(input, input));
    }
    abef = _mm_shuffle_epi32(_mm_add_epi32(abef, old_abef), _MM_SHUFFLE(0, 1, 2, 3));
    cdgh = _mm_shuffle_epi32(_mm_add_epi32(cdgh, old_cdgh), _MM_SHUFFLE(0, 1, 2, 3));
    _mm_storeu_si128((__m128i *)state, _mm_unpacklo_epi64(abef, cdgh));
    _mm_storeu_si128((__m128i *)state + 1, _mm_unpackhi_epi64(abef, cdgh));
}

__attribute__((target("sha,sse4.1"))) static void sha1_compress(uint32_t *state, const uint8_t *block) {
    const __m128i reversed = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i old_abcd = _mm_set_epi32((int)state[0], (int)state[1], (int)state[2], (int)state[3]);
    const __m128i old_e = _mm_set_epi32((int)state[4], 0, 0, 0);
    __m128i abcd = old_abcd;
    __m128i earlier = old_abcd; // from four rounds before, whose `a` has become `e`
    __m128i schedule[4];
#pragma GCC unroll 20
    for (int i = 0; i < 20; i++) {
        __m128i *words = &schedule[i % 4];
        if (i < 4)
            *words = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + i), reversed);
        else
            *words =
                _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(*words, schedule[(i + 1) % 4]) ^ schedule[(i + 2) % 4],
                                   schedule[(i + 3) % 4]);
        __m128i input = i ? _mm_sha1nexte_epu32(earlier, *words) : _mm_add_epi32(old_e, *words);
        earlier = abcd;
        switch (i / 5) {
        case 0: abcd = _mm_sha1rnds4_epu32(abcd, input, 0); break;
        case 1: abcd = _mm_sha1rnds4_epu32(abcd, input, 1); break;
        case 2: abcd = _mm_sha1rnds4_epu32(abcd, input, 2); break;
        default: abcd = _mm_sha1rnds4_epu32(abcd, input, 3); break;
        }
    }
    state[4] = (uint32_t)_mm_extract_epi32(_mm_sha1nexte_epu32(earlier, old_e), 3);
    _mm_storeu_si128((__m128i *)state,
                     _mm_shuffle_epi32(_mm_add_epi32(abcd, old_abcd), _MM_SHUFFLE(0, 1, 2, 3)));
}

static int32_t digest_block(void (*compress)(uint32_t *, const uint8_t *), int words, Ref state, Ref bytes,
                            int32_t start) {
    if (!CPU_FEATURE_ACTIVE(SHA) || array_length(state) != words || !bulk_holds(bytes, start, 64))
        return BULK_DECLINED;
    compress(ARRAY_DATA(uint32_t, state), ARRAY_DATA(uint8_t, bytes) + start);
    return 0;
}

int32_t bulk_sha1_block(Ref state, Ref bytes, int32_t start) {
    return digest_block(sha1_compress, 5, state, bytes, start);
}

int32_t bulk_sha256_block(Ref state, Ref bytes, int32_t start) {
    return digest_block(sha256_compress, 8, state, bytes, start);
}
