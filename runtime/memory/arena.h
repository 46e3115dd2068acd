// Metadata memory. Each class loader owns an arena, which is released whole when the loader is collected.
// All of these functions are thread safe and never collect.
#pragma once

#include "runtime/base/types.h"

typedef struct Arena Arena;

// The arena that is never released. The built-in loaders share it.
Arena *arena_permanent(void);
Arena *arena_create(void);
void arena_release(Arena *arena); // its roots too

// Zeroed memory, aligned to 8 bytes, in SPACE_METADATA and SPACE_COLD_METADATA.
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_allocate_cold(Arena *arena, size_t size) __attribute__((returns_nonnull));
