// How large the collected heap may become, and how much of the region that takes.
#pragma once

#include "runtime/memory/region.h"

enum { HUGE_PAGE_BYTES = 2 * MEGABYTE };

static inline size_t size_min(size_t first, size_t second) {
    return first < second ? first : second;
}

static inline size_t size_max(size_t first, size_t second) {
    return first > second ? first : second;
}

// The address ranges that follow REGION_HEAP, in bytes: the old space, two survivor spaces, a huge page
// and eden, and the collector's table of a Ref for each card of the old space.
// The old space has room for all of the others on top of `maximum`, so a collection cannot run out.
typedef struct HeapReservation {
    size_t maximum, old, survivor, eden;
    size_t tables_offset;
} HeapReservation;

extern HeapReservation heap_reservation;

// Fills in heap_reservation from the options and the process's limits, and returns its whole size.
size_t heap_reservation_choose(void);
// At most heap_reservation.maximum: without -Xmx, a container's limit may lower it.
size_t heap_limit(void);
