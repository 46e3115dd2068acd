// The heap's maximum. The default is HotSpot's: a quarter of the memory, or half of a very small one.
#include "runtime/memory/heap_limits.h"

#include "runtime/base/flags.h"
#include "runtime/memory/machine.h"
#include "runtime/options.h"

#include <stdlib.h>
#include <sys/resource.h>

FLAG_TEXT(MaxRAMPercentage, "25", "The share of the memory that the heap may take without -Xmx");

static const size_t SMALLEST_HEAP = (size_t)4 * MEGABYTE;
static const size_t SMALL_DEFAULT_HEAP = (size_t)126 * MEGABYTE;
// With the nursery and the room to promote it, this fills the 32 GB that a Ref can reach.
static const size_t LARGEST_HEAP = (size_t)26 * 1024 * MEGABYTE;
static const size_t LARGEST_EDEN = (size_t)512 * MEGABYTE;

HeapReservation heap_reservation;

static size_t default_maximum(size_t memory) {
    char *end;
    double percentage = strtod(MaxRAMPercentage, &end);
    if (*end || !(percentage > 0 && percentage <= 100))
        fail("-XX:MaxRAMPercentage=%s is not a number above 0 and up to 100", MaxRAMPercentage);
    size_t share = (size_t)((double)memory * percentage / 100);
    size_t maximum = size_max(share, size_min(memory / 2, SMALL_DEFAULT_HEAP));
    return align_up(size_max(maximum, vm_options.initial_heap), HUGE_PAGE_BYTES);
}

// Leaves two thirds of a limited address space to code, stacks and libraries. The heap reserves nearly three
// times its maximum.
static size_t fit_address_space(size_t maximum) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || limit.rlim_cur < REGION_HEAP)
        return maximum;
    return size_min(maximum, (limit.rlim_cur - REGION_HEAP) / 8);
}

size_t heap_reservation_choose(void) {
    size_t maximum = vm_options.maximum_heap;
    if (!maximum)
        maximum = fit_address_space(default_maximum(machine_physical_memory()));
    maximum = align_up(size_min(size_max(maximum, SMALLEST_HEAP), LARGEST_HEAP), HUGE_PAGE_BYTES);
    size_t eden = align_up(size_min(maximum / 3, LARGEST_EDEN), HUGE_PAGE_BYTES);
    size_t survivor = align_up(eden / 2, HUGE_PAGE_BYTES);
    size_t old = maximum + 2 * (eden + survivor);
    heap_reservation =
        (HeapReservation){maximum, old, survivor, eden, old + 2 * survivor + HUGE_PAGE_BYTES + eden};
    return heap_reservation.tables_offset + align_up((old >> CARD_SHIFT) * sizeof(Ref), PAGE_BYTES);
}

size_t heap_limit(void) {
    static size_t cached;
    size_t limit = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (!limit) {
        limit = heap_reservation.maximum;
        if (!vm_options.maximum_heap)
            limit = size_min(limit, default_maximum(machine_usable_memory()));
        __atomic_store_n(&cached, limit, __ATOMIC_RELAXED);
    }
    return limit;
}
