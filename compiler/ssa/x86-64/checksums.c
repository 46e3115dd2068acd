// CRC-32 and CRC-32C. Carry-less multiplication folds the message onto 16 bytes with the same remainder, and
// a plain method finishes those and the odd end.
#include "compiler/ssa/bulk.h"

#include <immintrin.h>
#include <string.h>
#include <sys/platform/x86.h>
#include <zlib.h>

// To move 16 bytes by d bits: x^(d + 32) and x^(d - 32) modulo the polynomial, bit-reversed in 33 bits.
typedef struct Folds {
    __m128i by_64_bytes, by_16_bytes;
} Folds;

typedef uint32_t (*PlainMethod)(uint32_t remainder, const uint8_t *bytes, size_t size);

__attribute__((target("pclmul"))) static __m128i fold(__m128i value, __m128i factors, __m128i next) {
    return _mm_clmulepi64_si128(value, factors, 0x00) ^ _mm_clmulepi64_si128(value, factors, 0x11) ^ next;
}

__attribute__((target("pclmul"))) static uint32_t
divide(uint32_t remainder, const uint8_t *bytes, size_t size, const Folds *folds, PlainMethod finish) {
    __m128i lanes[4];
    if (size < sizeof lanes || !CPU_FEATURE_ACTIVE(PCLMULQDQ))
        return finish(remainder, bytes, size);
    memcpy(lanes, bytes, sizeof lanes);
    lanes[0] ^= _mm_cvtsi32_si128((int)remainder);
    size_t at = sizeof lanes;
    for (; at + sizeof lanes <= size; at += sizeof lanes)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            lanes[i] = fold(lanes[i], folds->by_64_bytes, _mm_loadu_si128((const __m128i *)(bytes + at) + i));
    __m128i rest = lanes[0];
#pragma GCC unroll 3
    for (int i = 1; i < 4; i++)
        rest = fold(rest, folds->by_16_bytes, lanes[i]);
    return finish(finish(0, (const uint8_t *)&rest, sizeof rest), bytes + at, size - at);
}

static uint32_t plain_crc32(uint32_t remainder, const uint8_t *bytes, size_t size) {
    return ~(uint32_t)crc32_z(~remainder, bytes, size);
}

__attribute__((target("sse4.2"))) static uint32_t plain_crc32c(uint32_t remainder, const uint8_t *bytes,
                                                               size_t size) {
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        remainder = (uint32_t)_mm_crc32_u64(remainder, word);
    }
    for (; at < size; at++)
        remainder = _mm_crc32_u8(remainder, bytes[at]);
    return remainder;
}

int64_t bulk_crc32(int32_t checksum, Ref bytes, int32_t start, int32_t length) {
    static const Folds folds = {{0x154442BD4, 0x1C6E41596}, {0x1751997D0, 0xCCAA009E}};
    if (!bulk_holds(bytes, start, length))
        return BULK_DECLINED;
    return ~divide(~(uint32_t)checksum, ARRAY_DATA(uint8_t, bytes) + start, (size_t)length, &folds,
                   plain_crc32);
}

int64_t bulk_crc32c(int32_t remainder, Ref bytes, int32_t start, int32_t end) {
    static const Folds folds = {{0x740EEF02, 0x9E4ADDF8}, {0xF20C0DFE, 0x14CD00BD6}};
    if (!bulk_holds(bytes, start, (int64_t)end - start))
        return BULK_DECLINED;
    return divide((uint32_t)remainder, ARRAY_DATA(uint8_t, bytes) + start, (size_t)(end - start), &folds,
                  plain_crc32c);
}
