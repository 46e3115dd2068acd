// Reserving the region, and handing out its spaces.
#include "runtime/memory/region.h"

#include "runtime/base/errors.h"
#include "runtime/memory/heap_limits.h"
#include "runtime/memory/pages.h"

#include <sys/mman.h>

typedef struct SpaceLayout {
    uint32_t start, capacity;
    bool is_saved;
} SpaceLayout;

static const SpaceLayout layouts[SPACE_COUNT] = {
#define X(name, start, size, saved) {(start)*MEGABYTE, (size)*MEGABYTE, saved},
    REGION_SPACES(X)
#undef X
};

char *region_base;

static size_t saved_counts[SPACE_COUNT] SAVED;
static size_t transient_counts[SPACE_COUNT];

bool region_reserve(void) {
    size_t size = REGION_HEAP + heap_reservation_choose();
    region_base = mmap(REGION_PREFERRED_BASE, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (region_base != REGION_PREFERRED_BASE) {
        char *start = pages_try_reserve(size + HUGE_PAGE_BYTES);
        if (!start)
            fail("cannot reserve %zu MB of address space for a heap of %zu MB: %m", size / MEGABYTE,
                 heap_reservation.maximum / MEGABYTE);
        region_base = start + (-(uintptr_t)start & (HUGE_PAGE_BYTES - 1));
    }
    CHECK(mprotect(region_base, MEGABYTE, PROT_NONE) == 0);
    return region_base == REGION_PREFERRED_BASE;
}

static size_t *used_count(Space space) {
    return layouts[space].is_saved ? &saved_counts[space] : &transient_counts[space];
}

void *space_extend(Space space, size_t size, size_t alignment) {
    size_t *count = used_count(space);
    size_t used = __atomic_load_n(count, __ATOMIC_RELAXED);
    size_t start;
    do {
        start = align_up(used, alignment);
        if (start + size > layouts[space].capacity)
            return NULL;
    } while (
        !__atomic_compare_exchange_n(count, &used, start + size, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return space_start(space) + start;
}

char *space_start(Space space) {
    return region_base + layouts[space].start;
}

size_t space_used(Space space) {
    return __atomic_load_n(used_count(space), __ATOMIC_RELAXED);
}

size_t space_capacity(Space space) {
    return layouts[space].capacity;
}

bool space_is_saved(Space space) {
    return layouts[space].is_saved;
}
