// Base64 (RFC 4648), 12 bytes to 16 letters at a time.
#include "compiler/ssa/bulk.h"

#include <immintrin.h>
#include <string.h>

// A comparison of these gives -1 in the lanes where it holds.
typedef int8_t Bytes __attribute__((vector_size(16)));
typedef uint32_t Groups __attribute__((vector_size(16)));

enum { BYTES = 12, LETTERS = 16 };

// The letters for 62 and 63.
typedef struct Alphabet {
    int8_t plus, slash;
} Alphabet;

static Alphabet alphabet_of(int32_t is_url) {
    return is_url ? (Alphabet){'-', '_'} : (Alphabet){'+', '/'};
}

__attribute__((target("ssse3"))) static inline Bytes encode(Bytes bytes, Alphabet alphabet) {
    Groups groups = (Groups)_mm_shuffle_epi8(
        (__m128i)bytes, _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1));
    Bytes digits = (Bytes)(groups >> 18 | (groups >> 4 & 0x3F00) | (groups << 10 & 0x3F0000) |
                           (groups << 24 & 0x3F000000));
    Bytes letters = digits + 'A' + ((digits >= 26) & ('a' - 'A' - 26)) + ((digits >= 52) & ('0' - 'a' - 26));
    return (letters & (digits < 62)) | ((digits == 62) & alphabet.plus) | ((digits == 63) & alphabet.slash);
}

__attribute__((target("ssse3"))) int32_t bulk_base64_encode(Ref input, int32_t start, int32_t end, Ref output,
                                                            int32_t output_start, int32_t is_url) {
    int64_t size = (int64_t)end - start;
    if (size % 3 || !bulk_holds(input, start, size) || !bulk_holds(output, output_start, size / 3 * 4))
        return BULK_DECLINED;
    const char *from = ARRAY_DATA(char, input) + start;
    char *to = ARRAY_DATA(char, output) + output_start;
    Alphabet alphabet = alphabet_of(is_url);
    for (; size >= LETTERS; size -= BYTES, from += BYTES, to += LETTERS)
        _mm_storeu_si128((__m128i *)to,
                         (__m128i)encode((Bytes)_mm_loadu_si128((const __m128i *)from), alphabet));
    for (; size > 0; size -= BYTES, from += BYTES, to += LETTERS) {
        size_t count = size < BYTES ? (size_t)size : BYTES;
        Bytes last = {0};
        memcpy(&last, from, count);
        last = encode(last, alphabet);
        memcpy(to, &last, count / 3 * 4);
    }
    return 0;
}

// Stops before the first 16 letters that are not all plain, and returns how many bytes it has written.
__attribute__((target("ssse3"))) int32_t bulk_base64_decode(Ref input, int32_t start, int32_t end, Ref output,
                                                            int32_t output_start, int32_t is_url) {
    if (!bulk_holds(input, start, (int64_t)end - start) || output_start < 0)
        return BULK_DECLINED;
    Alphabet alphabet = alphabet_of(is_url);
    const char *from = ARRAY_DATA(char, input);
    char *to = ARRAY_DATA(char, output);
    int32_t at = output_start;
    for (int32_t last = array_length(output) - BYTES; start <= end - LETTERS && at <= last;
         start += LETTERS, at += BYTES) {
        Bytes letters = (Bytes)_mm_loadu_si128((const __m128i *)(from + start));
        // Each digit plus one, so that any other letter gives 0.
        Bytes digits = ((letters >= 'A') & (letters <= 'Z') & (letters - ('A' - 1))) |
                       ((letters >= 'a') & (letters <= 'z') & (letters - ('a' - 27))) |
                       ((letters >= '0') & (letters <= '9') & (letters + (53 - '0'))) |
                       ((letters == alphabet.plus) & 63) | ((letters == alphabet.slash) & 64);
        if (_mm_movemask_epi8((__m128i)(digits == 0)))
            break;
        __m128i pairs = _mm_maddubs_epi16((__m128i)(digits - 1), _mm_set1_epi16(0x0140));
        __m128i groups = _mm_madd_epi16(pairs, _mm_set1_epi32(0x00011000));
        __m128i bytes =
            _mm_shuffle_epi8(groups, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
        memcpy(to + at, &bytes, BYTES);
    }
    return at - output_start;
}
