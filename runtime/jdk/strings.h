// java.lang.String objects, and the table of interned ones.
#pragma once

#include "runtime/base/types.h"

// From modified or standard UTF-8. Bytes that are neither become U+FFFD.
Ref string_from_utf8(Thread *thread, const char *text, size_t length);
Ref string_from_text(Thread *thread, const char *text);
// `characters` must be outside the heap.
Ref string_from_utf16(Thread *thread, const uint16_t *characters, size_t length);

Ref string_intern(Thread *thread, Ref string);
Ref string_intern_symbol(Thread *thread, const Symbol *symbol);
// The String constant at `index`. Its text does not become a symbol.
Ref string_intern_constant(Thread *thread, const Class *class, unsigned index);

int32_t string_length(Ref string);
uint16_t string_char_at(Ref string, int32_t index);
// The size of a range in modified UTF-8; and that encoding, followed by a NUL.
size_t string_utf8_length(Ref string, int32_t start, int32_t count);
void string_write_utf8(Ref string, int32_t start, int32_t count, char *output);
// The whole string in modified UTF-8. The caller frees it.
char *string_to_text(Ref string);
const Symbol *string_to_symbol(Ref string);
