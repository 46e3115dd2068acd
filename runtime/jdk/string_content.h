// A string's characters as java.lang.String stores them: Latin-1 if all fit, and otherwise UTF-16. So two
// strings are equal exactly when their contents are.
#pragma once

#include "runtime/base/types.h"

typedef struct StringContent {
    const uint8_t *bytes;
    size_t size;
    bool is_wide;
} StringContent;

static inline bool string_content_equals(StringContent left, StringContent right) {
    return left.size == right.size && left.is_wide == right.is_wide &&
           __builtin_memcmp(left.bytes, right.bytes, left.size) == 0;
}

// Points into the heap, so it lasts until the next collection.
StringContent string_content(Ref string);
// Points into `text`, or into memory that it leaves in *storage for the caller to free.
StringContent string_content_from_utf8(const char *text, size_t length, void **storage);
// The content must be outside the heap.
Ref string_from_content(Thread *thread, StringContent content);
