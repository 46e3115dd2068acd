// Interned names in modified UTF-8. Equal symbols are the same pointer. Thread safe; never collects.
#pragma once

#include "runtime/base/types.h"

struct Symbol {
    uint32_t hash;
    uint32_t length;
    uint32_t holders; // 0 if it is permanent; otherwise one more than the unreleased symbol_acquire calls
    char text[];      // ends with a NUL
};

const Symbol *symbol_intern(const char *text, size_t length);
const Symbol *symbol_of(const char *text);
// NULL if it was never interned.
const Symbol *symbol_find(const char *text, size_t length);

// Interns a symbol that may be freed once it has been released, unless symbol_intern has been asked for it.
const Symbol *symbol_acquire(const char *text, size_t length);
void symbol_release(const Symbol *symbol);
// In a collection: frees the symbols that nobody holds.
void symbols_sweep(void);

uint32_t symbol_hash(const char *text, size_t length);
