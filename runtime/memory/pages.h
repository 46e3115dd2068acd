// Memory straight from the kernel, which costs nothing until it is touched.
#pragma once

#include "runtime/base/types.h"

// Zeroed address space, released with munmap. The first returns NULL if there is none; the second ends the
// process.
void *pages_try_reserve(size_t size);
void *pages_reserve(size_t size) __attribute__((returns_nonnull));

// Gives the pages of an aligned range back. They read as zero afterwards.
void pages_discard(void *start, size_t size);
