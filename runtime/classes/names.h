// The syntax of names and descriptors (JVMS 4.2 and 4.3), for text that cannot be trusted.
#pragma once

#include "runtime/base/types.h"

enum { MAXIMUM_DIMENSIONS = 255, MAXIMUM_NAME_LENGTH = 65535 };

// Text that need not end with a NUL.
typedef struct Text {
    const char *start;
    size_t length;
} Text;

static inline bool text_is(Text text, const char *expected) {
    return text.length == __builtin_strlen(expected) &&
           __builtin_memcmp(text.start, expected, text.length) == 0;
}

// Old class files may hold sequences that are longer than they need be.
bool text_is_modified_utf8(Text text, bool allow_overlong);
bool name_is_field_name(Text name);
bool name_is_method_name(Text name); // <init> and <clinit> too
bool name_is_class_name(Text name);  // with slashes; an array's too
bool name_is_field_descriptor(Text descriptor);
// The slots that the parameters take, or -1 if it is not a method descriptor.
int name_measure_method_descriptor(Text descriptor);

// Replaces each `from` in place, and returns the name.
char *name_replace(char *name, char from, char to);
