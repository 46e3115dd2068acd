// Huge pages for the areas, one at a time, for as long as they pay.
//
// A huge page normally costs a tenth of its small pages. It can also cost many times as much: when the kernel
// must compact memory to find one, or in a virtual machine that has handed its free huge pages back to the
// host. So each is timed, and after a slow one the next few are left to small pages.
#include "runtime/heap/areas.h"

#include "runtime/base/flags.h"

#include <sys/mman.h>
#include <time.h>

FLAG_BOOL(UseTransparentHugePages, true, "Ask for huge pages once the heap is in real use");

enum { SLOW_NANOSECONDS = 1500000, PAGES_TO_SKIP = 48 };

static int64_t processor_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void back_with_huge_page(Ref start) {
    static int pages_to_skip;
    if (__atomic_load_n(&pages_to_skip, __ATOMIC_RELAXED) > 0) {
        __atomic_sub_fetch(&pages_to_skip, 1, __ATOMIC_RELAXED);
        return;
    }
    int64_t start_time = processor_time();
    madvise(object_at(start), HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    // A write that changes nothing, since another thread may already own the word.
    __atomic_fetch_add(&object_at(start)->status, 0, __ATOMIC_RELAXED);
    if (processor_time() - start_time > SLOW_NANOSECONDS)
        __atomic_store_n(&pages_to_skip, PAGES_TO_SKIP, __ATOMIC_RELAXED);
}

void area_back(Area *area, Ref end) {
    for (Ref start; (start = __atomic_load_n(&area->backed, __ATOMIC_RELAXED)) < end;)
        if (__atomic_compare_exchange_n(&area->backed, &start, start + HUGE_PAGE_WORDS, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
            UseTransparentHugePages)
            back_with_huge_page(start);
}
