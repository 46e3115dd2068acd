// The region: one reservation that holds tables, code, metadata and the heap.
//
// It sits at REGION_PREFERRED_BASE whenever that is free, so that an image needs no relocation. Everything
// but the collected heap lies in the first 2 GB, where compiled code reaches it with a 32-bit displacement
// from the base. The first megabyte is never mapped, so an access through a null reference faults.
//
// The part below the heap is divided into spaces. A space grows from its start, and an image holds the used
// part of each saved space.
#pragma once

#include "runtime/base/types.h"

#define REGION_PREFERRED_BASE ((char *)0x200000000000)

enum { MEGABYTE = 1 << 20, PAGE_BYTES = 4096, CARD_SHIFT = 9 };

//  name            start and size in MB, saved
#define REGION_SPACES(X) \
    X(CLASS_STATES, 1, 3, true)       /* a ClassState byte for each class id */ \
    X(METHOD_ENTRIES, 4, 60, true)    /* for each method id, the address that mapped code calls */ \
    X(METHOD_TABLE, 64, 32, true)     /* for each method id, the region offset of its Method */ \
    X(METHOD_STATES, 96, 64, false)   /* for each method id, a pointer to its MethodState */ \
    X(ROOTS, 160, 96, true)           /* see roots.h */ \
    X(CARDS, 256, 64, false)          /* a byte for each 512 bytes of the region */ \
    X(IMAGE_CODE, 320, 128, true)     /* never written once it is mapped */ \
    X(JIT_CODE, 448, 256, false)      /* written through a second mapping */ \
    X(JIT_DATA, 704, 128, false)      /* counters and profiles that JIT code addresses directly */ \
    X(METADATA, 832, 448, true)       /* what running code reads: classes, methods, dispatch tables */ \
    X(COLD_METADATA, 1280, 512, true) /* what it seldom does: class files, symbols, stack maps */ \
    X(IMAGE_HEAP, 1792, 256, true)    /* objects that never move */

typedef enum Space {
#define X(name, start, size, saved) SPACE_##name,
    REGION_SPACES(X)
#undef X
        SPACE_COUNT
} Space;

// REGION_<name> is the offset of a space from the base.
enum {
#define X(name, start, size, saved) REGION_##name = (start)*MEGABYTE,
    REGION_SPACES(X)
#undef X
};
#define REGION_HEAP ((size_t)2048 * MEGABYTE)

extern char *region_base;

static inline void *region_address(uint32_t offset) {
    return region_base + offset;
}

static inline uint32_t region_offset(const void *address) {
    return (uint32_t)((const char *)address - region_base);
}

// Reserves the region, sized from vm_options, with the data spaces readable, writable and zero. Returns
// whether it is at the preferred base. An image is then mapped over the saved spaces.
bool region_reserve(void);

// Takes `size` zeroed bytes from the end of a space, or returns NULL when it is full. Thread safe.
void *space_extend(Space space, size_t size, size_t alignment);
char *space_start(Space space);
size_t space_used(Space space); // the counts of the saved spaces are SAVED
size_t space_capacity(Space space);
bool space_is_saved(Space space);
