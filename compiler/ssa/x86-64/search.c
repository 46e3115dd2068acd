// Comparing, searching and hashing arrays, 16 bytes at a time. Nothing is read beyond the range that is
// given.
#include "compiler/ssa/bulk.h"

#include <immintrin.h>
#include <string.h>

#define SPECIALIZED static inline __attribute__((always_inline))

static __m128i vector_at(const char *address) {
    return _mm_loadu_si128((const __m128i *)address);
}

// A bit for each of 16 bytes that differs.
static unsigned differences(const char *first, const char *second) {
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(vector_at(first), vector_at(second))) ^ 0xFFFF;
}

// The index of the first byte that differs, or `size`.
static size_t first_difference(const char *first, const char *second, size_t size) {
    enum { LONG_RUN = 256 };
    size_t at = 0;
    if (size < 16) {
        for (uint64_t left, right; at + 8 <= size; at += 8) {
            memcpy(&left, first + at, 8);
            memcpy(&right, second + at, 8);
            if (left != right)
                return at + (size_t)__builtin_ctzll(left ^ right) / 8;
        }
        while (at < size && first[at] == second[at])
            at++;
        return at;
    }
    // The C library has wider vectors, but does not say where the difference is.
    while (size - at > LONG_RUN && memcmp(first + at, second + at, LONG_RUN) == 0)
        at += LONG_RUN;
    while (at + 16 < size && !differences(first + at, second + at))
        at += 16;
    at = at + 16 < size ? at : size - 16;
    unsigned bits = differences(first + at, second + at);
    return bits ? at + (size_t)__builtin_ctz(bits) : size;
}

int32_t bulk_mismatch(Ref first, int64_t first_offset, Ref second, int64_t second_offset, int32_t length,
                      int32_t size_shift) {
    size_t size = (size_t)length << size_shift;
    size_t at =
        first_difference(bulk_address(first, first_offset), bulk_address(second, second_offset), size);
    return at < size ? (int32_t)(at >> size_shift) : -1;
}

// A string's characters, as TYPE_BOOLEAN for Latin-1 or TYPE_CHAR; or the elements of an array.
typedef struct Elements {
    const char *data;
    BasicType type;
} Elements;

SPECIALIZED const char *element_address(Elements elements, int32_t index) {
    return elements.data + ((size_t)index << type_size_shift(elements.type));
}

SPECIALIZED int32_t element_at(Elements elements, int32_t index) {
    return value_load(element_address(elements, index), elements.type).i;
}

// Ones in the characters from `index` on that are `wanted`.
SPECIALIZED __m128i matches(Elements text, int32_t index, int32_t wanted) {
    __m128i vector = vector_at(element_address(text, index));
    return text.type == TYPE_CHAR ? _mm_cmpeq_epi16(vector, _mm_set1_epi16((short)wanted))
                                  : _mm_cmpeq_epi8(vector, _mm_set1_epi8((char)wanted));
}

SPECIALIZED bool is_at(Elements text, int32_t index, Elements pattern, int32_t length) {
    for (int32_t i = 0; i < length; i++)
        if (element_at(text, index + i) != element_at(pattern, i))
            return false;
    return true;
}

// Looks closer only where both the first and the last character agree.
SPECIALIZED int32_t find(Elements text, int32_t at, int32_t end, Elements pattern, int32_t length) {
    unsigned shift = type_size_shift(text.type);
    int32_t first = element_at(pattern, 0);
    int32_t last = element_at(pattern, length - 1);
    int32_t step = 16 >> shift;
    for (int32_t limit = end - length + 1 - step; at <= limit; at += step) {
        unsigned bits =
            (unsigned)_mm_movemask_epi8(matches(text, at, first) & matches(text, at + length - 1, last));
        for (bits &= shift ? 0x5555 : 0xFFFF; UNLIKELY(bits); bits &= bits - 1)
            if (is_at(text, at + (__builtin_ctz(bits) >> shift), pattern, length))
                return at + (__builtin_ctz(bits) >> shift);
    }
    for (; at <= end - length; at++)
        if (is_at(text, at, pattern, length))
            return at;
    return -1;
}

SPECIALIZED bool holds_characters(Ref bytes, BasicType type, int32_t count) {
    return bulk_holds(bytes, 0, (int64_t)count * (type == TYPE_CHAR ? 2 : 1));
}

SPECIALIZED int32_t find_string(Ref text, BasicType text_type, int32_t end, Ref pattern,
                                BasicType pattern_type, int32_t length, int32_t start) {
    if (start < 0 || !length || !holds_characters(text, text_type, end) ||
        !holds_characters(pattern, pattern_type, length))
        return BULK_DECLINED;
    return find((Elements){ARRAY_DATA(char, text), text_type}, start, end,
                (Elements){ARRAY_DATA(char, pattern), pattern_type}, length);
}

int32_t bulk_index_of_bytes(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start) {
    return find_string(text, TYPE_BOOLEAN, end, pattern, TYPE_BOOLEAN, length, start);
}

int32_t bulk_index_of_wide(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start) {
    return find_string(text, TYPE_CHAR, end, pattern, TYPE_CHAR, length, start);
}

int32_t bulk_index_of_bytes_in_wide(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start) {
    return find_string(text, TYPE_CHAR, end, pattern, TYPE_BOOLEAN, length, start);
}

int32_t bulk_index_of_wide_char(Ref text, int32_t value, int32_t start, int32_t end) {
    uint16_t wanted = (uint16_t)value;
    if (start >= end || wanted != value)
        return -1;
    if (start < 0 || !holds_characters(text, TYPE_CHAR, end))
        return BULK_DECLINED;
    return find((Elements){ARRAY_DATA(char, text), TYPE_CHAR}, start, end,
                (Elements){(const char *)&wanted, TYPE_CHAR}, 1);
}

__attribute__((target("sse4.1"))) SPECIALIZED __m128i four_elements(Elements elements, int32_t index) {
    const char *address = element_address(elements, index);
    switch (elements.type) {
    case TYPE_BOOLEAN: return _mm_cvtepu8_epi32(_mm_loadu_si32(address));
    case TYPE_BYTE: return _mm_cvtepi8_epi32(_mm_loadu_si32(address));
    case TYPE_CHAR: return _mm_cvtepu16_epi32(_mm_loadu_si64(address));
    case TYPE_SHORT: return _mm_cvtepi16_epi32(_mm_loadu_si64(address));
    default: return vector_at(address);
    }
}

#define POWER_4 (31U * 31 * 31 * 31)
#define POWER_16 (POWER_4 * POWER_4 * POWER_4 * POWER_4)

// A hash is a polynomial in 31, so every sixteenth element can be summed apart from the others.
__attribute__((target("sse4.1"))) SPECIALIZED int32_t hash_elements(Elements elements, int32_t at,
                                                                    int32_t end, uint32_t hash) {
    typedef uint32_t Lanes __attribute__((vector_size(16)));
    if (end - at >= 32) {
        Lanes sums[4] = {[3] = {0, 0, 0, hash}};
        for (; at <= end - 16; at += 16)
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                sums[i] = sums[i] * POWER_16 + (Lanes)four_elements(elements, at + 4 * i);
        Lanes sum = ((sums[0] * POWER_4 + sums[1]) * POWER_4 + sums[2]) * POWER_4 + sums[3];
        hash = ((sum[0] * 31 + sum[1]) * 31 + sum[2]) * 31 + sum[3];
    }
    for (; at <= end - 2; at += 2)
        hash = hash * (31 * 31) + (uint32_t)(element_at(elements, at) * 31 + element_at(elements, at + 1));
    return (int32_t)(at < end ? hash * 31 + (uint32_t)element_at(elements, at) : hash);
}

__attribute__((target("sse4.1"))) int32_t bulk_hash(Ref array, int32_t start, int32_t length, int32_t initial,
                                                    int32_t type) {
    const char *data = ARRAY_DATA(char, array);
    int32_t end = start + length;
    switch (type) {
    case TYPE_BOOLEAN: return hash_elements((Elements){data, TYPE_BOOLEAN}, start, end, (uint32_t)initial);
    case TYPE_BYTE: return hash_elements((Elements){data, TYPE_BYTE}, start, end, (uint32_t)initial);
    case TYPE_CHAR: return hash_elements((Elements){data, TYPE_CHAR}, start, end, (uint32_t)initial);
    case TYPE_SHORT: return hash_elements((Elements){data, TYPE_SHORT}, start, end, (uint32_t)initial);
    default: return hash_elements((Elements){data, TYPE_INT}, start, end, (uint32_t)initial);
    }
}
