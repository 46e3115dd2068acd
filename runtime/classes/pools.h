// Keeping metadata of one kind together. A touch of an image maps the 64 KB around it, and a run reads most
// dispatch tables but few methods and fewer class files, so mixing them would make all of them resident.
// Thread safe; never collects.
#pragma once

#include "runtime/memory/arena.h"

typedef enum Pool {
    POOL_CLASSES, // with all that compiled code and the collector read of them
    POOL_METHODS,
    POOL_FIELDS,
    POOL_SYMBOLS,
    POOL_COUNT
} Pool;

// As arena_allocate. Only the permanent arena has pools, since only it is saved.
void *pool_allocate(Arena *arena, Pool pool, size_t size) __attribute__((returns_nonnull));
