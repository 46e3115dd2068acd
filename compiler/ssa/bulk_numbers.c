// Products of BigInteger's magnitudes. Those have 32-bit digits, the most significant first; the work is done
// on 64-bit limbs, the least significant first.
#include "compiler/ssa/bulk.h"

#include <string.h>

enum { MOST_LIMBS = 256 };

static int read_limbs(Ref digits, int32_t length, uint64_t *limbs) {
    const uint32_t *input = ARRAY_DATA(uint32_t, digits);
    int count = 0;
    for (int32_t i = length - 1; i >= 0; i -= 2)
        limbs[count++] = input[i] | (i ? (uint64_t)input[i - 1] << 32 : 0);
    return count;
}

static void write_limbs(Ref digits, int32_t length, const uint64_t *limbs) {
    uint32_t *output = ARRAY_DATA(uint32_t, digits);
    for (int32_t i = 0; i < length; i++)
        output[length - 1 - i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
}

// Adds limbs * factor to `sum`, and returns the limb that does not fit.
static inline uint64_t add_multiple(uint64_t *sum, const uint64_t *limbs, int count, uint64_t factor) {
    uint64_t carry = 0;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        unsigned __int128 product = (unsigned __int128)limbs[i] * factor;
        uint64_t low = (uint64_t)product;
        uint64_t high = (uint64_t)(product >> 64);
        high += __builtin_add_overflow(low, sum[i], &low);
        high += __builtin_add_overflow(low, carry, &low);
        sum[i] = low;
        carry = high;
    }
    return carry;
}

// The product needs (first_length + second_length) / 2 + 1 limbs.
static void multiply(Ref first, int32_t first_length, Ref second, int32_t second_length, uint64_t *product) {
    uint64_t left[MOST_LIMBS];
    uint64_t right[MOST_LIMBS];
    int left_count = read_limbs(first, first_length, left);
    int right_count = read_limbs(second, second_length, right);
    memset(product, 0, (size_t)left_count * sizeof *product);
    for (int i = 0; i < right_count; i++)
        product[i + left_count] = add_multiple(product + i, left, left_count, right[i]);
}

static bool is_served(Ref digits, int32_t length) {
    return length > 0 && length <= 2 * MOST_LIMBS && bulk_holds(digits, 0, length);
}

int32_t bulk_multiply(Ref first, int32_t first_length, Ref second, int32_t second_length, Ref product) {
    if (!is_served(first, first_length) || !is_served(second, second_length) ||
        !bulk_holds(product, 0, first_length + second_length))
        return BULK_DECLINED;
    uint64_t limbs[2 * MOST_LIMBS];
    multiply(first, first_length, second, second_length, limbs);
    write_limbs(product, first_length + second_length, limbs);
    return 0;
}

int32_t bulk_square(Ref digits, int32_t length, Ref product) {
    return bulk_multiply(digits, length, digits, length, product);
}

// Returns the borrow.
static bool subtract(uint64_t *difference, const uint64_t *left, const uint64_t *right, int count) {
    bool borrow = false;
    for (int i = 0; i < count; i++) {
        unsigned __int128 limb = (unsigned __int128)left[i] - right[i] - borrow;
        difference[i] = (uint64_t)limb;
        borrow = limb >> 64;
    }
    return borrow;
}

// `inverse` is the negated inverse of the modulus's lowest limb, and the factors are below the modulus.
int32_t bulk_montgomery_multiply(Ref first, Ref second, Ref modulus, int32_t length, int64_t inverse,
                                 Ref product) {
    if (length % 2 || !is_served(first, length) || !is_served(second, length) ||
        !is_served(modulus, length) || !is_served(product, length))
        return BULK_DECLINED;
    uint64_t limbs[2 * MOST_LIMBS];
    uint64_t divisor[MOST_LIMBS];
    int count = read_limbs(modulus, length, divisor);
    multiply(first, length, second, length, limbs);
    // Each multiple of the modulus clears one more of the low limbs, so the high ones are the quotient.
    uint64_t overflow = 0;
    for (int i = 0; i < count; i++) {
        uint64_t carry = add_multiple(limbs + i, divisor, count, limbs[i] * (uint64_t)inverse);
        unsigned __int128 top = (unsigned __int128)limbs[i + count] + carry + overflow;
        limbs[i + count] = (uint64_t)top;
        overflow = (uint64_t)(top >> 64);
    }
    bool is_reduced = subtract(limbs, limbs + count, divisor, count) && !overflow;
    write_limbs(product, length, is_reduced ? limbs + count : limbs);
    return 0;
}

int32_t bulk_montgomery_square(Ref digits, Ref modulus, int32_t length, int64_t inverse, Ref product) {
    return bulk_montgomery_multiply(digits, digits, modulus, length, inverse, product);
}
