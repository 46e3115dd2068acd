// Interned names in modified UTF-8. Equal symbols are the same pointer. Thread safe; never collects.
#pragma once

#include "runtime/base/types.h"

struct Symbol {
    uint32_t hash;
    uint32_t length;
    char text[]; // ends with a NUL
};

const Symbol *symbol_intern(const char *text, size_t length);
const Symbol *symbol_of(const char *text);
// NULL if it was never interned.
const Symbol *symbol_find(const char *text, size_t length);
