// The arithmetic in which Java and C differ.
#pragma once

#include "runtime/base/types.h"

// The divisor is not zero. C leaves MIN / -1 undefined.
static inline int64_t java_divide(int64_t dividend, int64_t divisor) {
    return divisor == -1 ? (int64_t)(0 - (uint64_t)dividend) : dividend / divisor;
}

static inline int64_t java_remainder(int64_t dividend, int64_t divisor) {
    return divisor == -1 ? 0 : dividend % divisor;
}

static inline int32_t java_double_to_int(double value) {
    if (__builtin_isnan(value))
        return 0;
    return value >= 0x1p31 ? INT32_MAX : value <= -0x1p31 ? INT32_MIN : (int32_t)value;
}

static inline int64_t java_double_to_long(double value) {
    if (__builtin_isnan(value))
        return 0;
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

// fcmp and dcmp; `unordered` is the answer if either is NaN.
static inline int32_t java_compare(double left, double right, int32_t unordered) {
    return left > right ? 1 : left < right ? -1 : left == right ? 0 : unordered;
}
