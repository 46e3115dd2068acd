// Loops over arrays that compiled code calls in place of the JDK's own. None collects or throws.
//
// Each takes the arguments of the method that it stands for. An array is not null unless a comment says so.
// Those that can decline return BULK_DECLINED, having written nothing, and the JDK's method runs after all.
#pragma once

#include "runtime/heap/object.h"

enum { BULK_DECLINED = INT32_MIN };

static inline bool bulk_holds(Ref array, int64_t start, int64_t length) {
    return start >= 0 && length >= 0 && start + length <= array_length(array);
}

// An object may be null here and in the next two, and its offset is then an address.
static inline char *bulk_address(Ref object, int64_t offset) {
    return object ? (char *)object_at(object) + offset : (char *)offset; // NOLINT(performance-no-int-to-ptr)
}

void bulk_move_bytes(Ref source, int64_t source_offset, Ref target, int64_t target_offset, int64_t size);
int32_t bulk_mismatch(Ref first, int64_t first_offset, Ref second, int64_t second_offset, int32_t length,
                      int32_t size_shift);

// These can decline.
int32_t bulk_copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length);
int32_t bulk_index_of_byte(Ref bytes, int32_t value, int32_t start, int32_t end);
int32_t bulk_index_of_bytes(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start);
int32_t bulk_index_of_wide_char(Ref text, int32_t value, int32_t start, int32_t end);
int32_t bulk_index_of_wide(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start);
int32_t bulk_index_of_bytes_in_wide(Ref text, int32_t end, Ref pattern, int32_t length, int32_t start);
int32_t bulk_encode_ascii(Ref characters, int32_t start, Ref bytes, int32_t target_start, int32_t length);
int32_t bulk_count_positives(Ref bytes, int32_t start, int32_t length);
int32_t bulk_inflate(Ref bytes, int32_t start, Ref characters, int32_t target_start, int32_t length);
int32_t bulk_compress(Ref characters, int32_t start, Ref bytes, int32_t target_start, int32_t length);
int32_t bulk_multiply(Ref first, int32_t first_length, Ref second, int32_t second_length, Ref product);
int32_t bulk_square(Ref digits, int32_t length, Ref product);
int32_t bulk_montgomery_multiply(Ref first, Ref second, Ref modulus, int32_t length, int64_t inverse,
                                 Ref product);
int32_t bulk_montgomery_square(Ref digits, Ref modulus, int32_t length, int64_t inverse, Ref product);

// So can these, which need instructions that not every processor has. A checksum can be any int, so it comes
// in the low half of a long that is not negative.
int32_t bulk_sha1_block(Ref state, Ref bytes, int32_t start);
int32_t bulk_sha256_block(Ref state, Ref bytes, int32_t start);
int32_t bulk_aes_encrypt(Ref keys, Ref input, int32_t start, Ref output, int32_t output_start);
int32_t bulk_aes_decrypt(Ref keys, Ref input, int32_t start, Ref output, int32_t output_start);
int32_t bulk_ghash(Ref bytes, int32_t start, int32_t block_count, Ref state, Ref key);
int64_t bulk_crc32(int32_t checksum, Ref bytes, int32_t start, int32_t length);
int64_t bulk_crc32c(int32_t remainder, Ref bytes, int32_t start, int32_t end);
int32_t bulk_base64_encode(Ref input, int32_t start, int32_t end, Ref output, int32_t output_start,
                           int32_t is_url);
int32_t bulk_base64_decode(Ref input, int32_t start, int32_t end, Ref output, int32_t output_start,
                           int32_t is_url);

int32_t bulk_bytes_equal(Ref first, Ref second);
// TYPE_BOOLEAN stands for unsigned bytes.
int32_t bulk_hash(Ref array, int32_t start, int32_t length, int32_t initial, int32_t type);
