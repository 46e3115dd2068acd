// When to collect, and how large the generations are.
//
// Eden doubles while young collections find much to do, and halves while they find next to nothing, so that a
// program whose objects die young stays in the processor's cache. The old area may grow to a multiple of what
// the last full collection left. No size depends on the clock.
#include "runtime/heap/heap.h"

#include "runtime/base/flags.h"
#include "runtime/heap/collectors.h"
#include "runtime/heap/crew.h"
#include "runtime/heap/statistics.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/memory/arena_layout.h"
#include "runtime/memory/machine.h"
#include "runtime/memory/pages.h"
#include "runtime/options.h"
#include "runtime/threads/control.h"
#include "runtime/threads/monitor_waiting.h"

#include <stdio.h>
#include <string.h>

FLAG_BOOL(PrintGC, false, "Print a line for each collection");
FLAG_BOOL(VerifyHeap, false, "Check the heap around every collection, and overwrite what it frees");
FLAG_INT(CollectEvery, 0, 0, INT32_MAX, "Collect at every Nth allocation, as a stress test");
FLAG_INT(ParallelGCThreads, 0, 0, INT32_MAX, "Use this many threads in every young collection; 0 chooses");
FLAG_INT(SoftRefLRUPolicyMSPerMB, 1000, 0, INT32_MAX,
         "How long an unread soft reference lasts, in milliseconds for each free MB");

enum {
    FIRST_EDEN_BYTES = 32 * MEGABYTE, // most short programs never collect
    CACHED_EDEN_BYTES = 8 * MEGABYTE,
    SMALLEST_EDEN_BYTES = MEGABYTE / 2,
    FREELY_GROWN_EDEN_BYTES = 64 * MEGABYTE, // beyond this it keeps in proportion to the old area,
    EARNED_EDEN_BYTES = 256 * MEGABYTE,      // or up to this, to the work that it has caused
    SMALL_PAGE_EDEN_BYTES = MEGABYTE,        // a program that needs no more pays for no huge page
    EDEN_PER_WORK = 48,                      // eden grows while it is less than this times what survives
    BYTES_PER_CARD_SCAN = 128,               // copying these costs what scanning a card does
    BYTES_PER_THREAD_STOP = 8192,
    OLD_BYTES_PER_WORK = 16384, // for passing over clean cards
    SHRINK_MARGIN = 8,
    SURVIVOR_SHARE = 4,                   // of eden
    WORTHWHILE_COPY_BYTES = MEGABYTE / 2, // less is worth neither helpers nor early promotion
    DIRECT_PROMOTION_RUN = 12,
    FIRST_OLD_BYTES = 80 * MEGABYTE,
    OLD_GROWTH_BYTES = 64 * MEGABYTE, // at least, between full collections
    FIRST_METADATA_BYTES = 32 * MEGABYTE,
    FREE_SHARE = 50, // the heap is full when less than one part in this many is free
    STRESS_FULL_PERIOD = 16,
    POISON = 0xDE,
};

typedef enum Effort { EFFORT_YOUNG, EFFORT_FULL, EFFORT_EXPLICIT, EFFORT_LAST_RESORT } Effort;

static const char *const effort_names[] = {"Young", "Full", "Full (requested)", "Full (last resort)"};

Heap heap;
Ref *image_starts SAVED;

static struct {
    Ref eden_base;
    size_t eden_bytes;         // as wanted; a nearly full heap gives it less
    size_t old_threshold;      // a full collection follows when the old area has more
    size_t metadata_threshold; // or when loaders that could be unloaded have more
    size_t young_work;         // of the last young collection, in bytes
    size_t total_work;         // of all so far
    int direct_promotions;     // how many more young collections promote all that survives
    bool is_reproducible;
    uint64_t start_time, last_full_time;
    HeapStatistics statistics;
} policy;

static uint64_t nanoseconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static Ref bytes_to_words(size_t bytes) {
    return (Ref)(bytes >> REF_SHIFT);
}

// An area starts on small pages, since it may never need more than a few.
static Area area_at(Ref start, size_t bytes) {
    return (Area){.start = start,
                  .top = start,
                  .end = start + bytes_to_words(bytes),
                  .backed = (Ref)align_up(start + 1, HUGE_PAGE_WORDS)};
}

void heap_start(void) {
    heap.image = area_at(FIRST_IMAGE_REF, space_capacity(SPACE_IMAGE_HEAP));
    heap.image.top += bytes_to_words(space_used(SPACE_IMAGE_HEAP));
    heap.image.starts = image_starts;
    heap.old = area_at(FIRST_HEAP_REF, heap_reservation.old);
    heap.old.starts = (Ref *)(region_base + REGION_HEAP + heap_reservation.tables_offset);
    heap.young_start = heap.old.end;
    heap.survivors = area_at(heap.old.end, heap_reservation.survivor);
    heap.spare_survivors = area_at(heap.survivors.end, heap_reservation.survivor);
    heap.young_end = heap.spare_survivors.end + bytes_to_words(HUGE_PAGE_BYTES + heap_reservation.eden);
    policy.eden_base = heap.spare_survivors.end + bytes_to_words(HUGE_PAGE_BYTES - SMALL_PAGE_EDEN_BYTES);
    policy.eden_bytes =
        size_min(size_max(FIRST_EDEN_BYTES, vm_options.initial_heap / 4), heap_reservation.eden);
    heap.eden = area_at(policy.eden_base, policy.eden_bytes);
    policy.old_threshold = size_max(FIRST_OLD_BYTES, vm_options.initial_heap / 3 * 2);
    policy.metadata_threshold = FIRST_METADATA_BYTES;
    policy.young_work = policy.eden_bytes / EDEN_PER_WORK; // what a program builds first tends to stay
    policy.start_time = policy.last_full_time = nanoseconds_now();
}

void heap_prepare_for_image(void) {
    policy.is_reproducible = true;
    java_threads_hold_services();
}

size_t heap_maximum_bytes(void) {
    return heap_limit();
}

static size_t used_bytes(void) {
    return area_used_bytes(&heap.old) + area_used_bytes(&heap.survivors) + area_used_bytes(&heap.eden);
}

static size_t free_old_bytes(void) {
    return heap_limit() - size_min(heap_limit(), area_used_bytes(&heap.old));
}

HeapStatistics heap_statistics(void) {
    HeapStatistics statistics = policy.statistics;
    size_t planned = size_max(policy.old_threshold, area_used_bytes(&heap.old)) + policy.eden_bytes / 2 * 3;
    statistics.committed = size_min(planned, heap_limit());
    statistics.used = size_min(used_bytes(), statistics.committed);
    statistics.milliseconds_since_full = (int64_t)((nanoseconds_now() - policy.last_full_time) / 1000000);
    return statistics;
}

typedef struct Visit {
    RefVisitor visit;
    void *context;
} Visit;

static void visit_thread(Thread *thread, void *context) {
    const Visit *visit = context;
    thread_visit_references(thread, visit->visit, visit->context);
}

void visit_thread_references(RefVisitor visit, void *context) {
    threads_for_each(visit_thread, &(Visit){visit, context});
    monitors_visit_references(visit, context);
}

// Gives back the memory from `bytes` into the area, or from its top: promotion can pass any planned size.
static void trim_area(Area *area, size_t bytes) {
    size_t start =
        align_up(words_to_bytes(area->start) + size_max(bytes, area_used_bytes(area)), HUGE_PAGE_BYTES);
    size_t end = align_up(words_to_bytes(area->touched), HUGE_PAGE_BYTES);
    if (start < end) {
        pages_discard(region_base + start, end - start);
        area->touched = bytes_to_words(start);
        area->backed = (Ref)size_min(area->backed, area->touched);
    }
}

// Under stress eden moves on instead of starting over, so that a stale reference finds poison for longer.
static void place_eden(Ref previous_top) {
    size_t eden = size_min(policy.eden_bytes, free_old_bytes() / 3);
    eden = align_up(size_max(eden, SMALLEST_EDEN_BYTES), PAGE_BYTES);
    // Otherwise a program that goes on after OutOfMemoryError gets a new eden to fill each time.
    if (!free_old_bytes())
        eden = 0;
    bool moves_on = CollectEvery && words_to_bytes(previous_top - policy.eden_base) < eden / 2;
    heap.eden.start = heap.eden.top = moves_on ? (Ref)align_up(previous_top, CARD_WORDS) : policy.eden_base;
    heap.eden.end = policy.eden_base + bytes_to_words(eden);
}

static void release_spare_memory(void) {
    size_t eden = words_to_bytes(heap.eden.end - heap.eden.start);
    trim_area(&heap.old, size_min(policy.old_threshold, heap_limit()));
    trim_area(&heap.survivors, eden / SURVIVOR_SHARE);
    trim_area(&heap.spare_survivors, eden / SURVIVOR_SHARE);
    trim_area(&heap.eden, eden);
}

static int choose_worker_count(void) {
    if (policy.is_reproducible || (!ParallelGCThreads && policy.young_work < WORTHWHILE_COPY_BYTES))
        return 1;
    int64_t count = ParallelGCThreads ? ParallelGCThreads : machine_processor_count();
    return (int)size_min((size_t)count, MAXIMUM_WORKERS);
}

static void add_thread_work(Thread *thread, void *context) {
    size_t stack_bytes = (size_t)(thread->java_top - thread->java_base) * sizeof(Slot);
    *(size_t *)context +=
        thread->control->stack_age == STACK_OLD ? BYTES_PER_CARD_SCAN : BYTES_PER_THREAD_STOP + stack_bytes;
}

static void resize_eden(void) {
    size_t work = policy.young_work + area_used_bytes(&heap.old) / OLD_BYTES_PER_WORK;
    threads_for_each(add_thread_work, &work);
    size_t smallest = size_max(CACHED_EDEN_BYTES, vm_options.initial_heap / 4);
    policy.total_work += work;
    size_t earned = size_max(size_min(policy.total_work, EARNED_EDEN_BYTES), area_used_bytes(&heap.old) / 2);
    size_t largest = size_min(size_max(FREELY_GROWN_EDEN_BYTES, earned), heap_reservation.eden);
    if (work * EDEN_PER_WORK > policy.eden_bytes && policy.eden_bytes < largest)
        policy.eden_bytes = size_min(policy.eden_bytes * 2, largest);
    else if (work * EDEN_PER_WORK * SHRINK_MARGIN < policy.eden_bytes && policy.eden_bytes > smallest)
        policy.eden_bytes = size_max(policy.eden_bytes / 2, smallest);
}

static void run_young(void) {
    size_t aged = area_used_bytes(&heap.survivors);
    size_t room =
        policy.direct_promotions ? 0 : words_to_bytes(heap.eden.end - policy.eden_base) / SURVIVOR_SHARE;
    heap.spare_survivors.end = heap.spare_survivors.start + bytes_to_words(room);
    YoungResult result = collect_young(choose_worker_count());
    // Where most survivors go on to be promoted, copying them twice is wasted. It is tried again now and
    // then.
    if (policy.direct_promotions)
        policy.direct_promotions--;
    else if (aged > WORTHWHILE_COPY_BYTES && result.promoted_bytes > aged / 3 * 2)
        policy.direct_promotions = DIRECT_PROMOTION_RUN;
    policy.young_work = result.copied_bytes + result.scanned_cards * BYTES_PER_CARD_SCAN;
    resize_eden();
}

static void run_full(Effort effort) {
    int64_t idle_limit = (int64_t)(free_old_bytes() / MEGABYTE) * SoftRefLRUPolicyMSPerMB;
    collect_full((FullOptions){.traces_image = effort >= EFFORT_EXPLICIT,
                               .soft_idle_limit = effort == EFFORT_LAST_RESORT ? INT64_MIN : idle_limit});
    size_t live = area_used_bytes(&heap.old);
    policy.old_threshold = size_max(live + size_max(live, OLD_GROWTH_BYTES), vm_options.initial_heap / 3 * 2);
    policy.metadata_threshold = size_max(FIRST_METADATA_BYTES, arena_releasable_bytes() / 2 * 3);
}

static void drop_buffer(Thread *thread, UNUSED void *context) {
    thread->allocation_top = thread->allocation_end = 0;
}

static void poison(const Area *area) {
    memset(object_at(area->start), POISON, area_used_bytes(area));
}

static void record(Effort effort, size_t bytes_before, uint64_t start_time) {
    uint64_t now = nanoseconds_now();
    HeapStatistics *statistics = &policy.statistics;
    if (PrintGC) {
        printf("[%.3fs][gc] GC(%lu) Pause %s %zuK->%zuK (old %zuK, eden %zuK) %.3fms\n",
               (double)(now - policy.start_time) / 1e9,
               statistics->young_collections + statistics->full_collections, effort_names[effort],
               bytes_before / 1024, used_bytes() / 1024, area_used_bytes(&heap.old) / 1024,
               words_to_bytes(heap.eden.end - heap.eden.start) / 1024, (double)(now - start_time) / 1e6);
        fflush(stdout);
    }
    if (effort == EFFORT_YOUNG) {
        statistics->young_collections++;
        statistics->young_nanoseconds += now - start_time;
    } else {
        statistics->full_collections++;
        statistics->full_nanoseconds += now - start_time;
        policy.last_full_time = now;
    }
    references_finish_collection(policy.is_reproducible ? 0 : (int64_t)((now - policy.start_time) / 1000000));
}

static void collect(Effort effort) {
    uint64_t start_time = nanoseconds_now();
    size_t bytes_before = used_bytes();
    Area eden = heap.eden, survivors = heap.survivors;
    threads_for_each(drop_buffer, NULL);
    monitors_deflate();
    if (VerifyHeap)
        heap_verify("before a collection");
    if (effort == EFFORT_YOUNG)
        run_young();
    else
        run_full(effort);
    if (VerifyHeap || CollectEvery) {
        poison(&eden);
        poison(&survivors);
    }
    place_eden(eden.top);
    if (effort != EFFORT_YOUNG)
        release_spare_memory();
    if (VerifyHeap)
        heap_verify("after a collection");
    record(effort, bytes_before, start_time);
}

static void collect_at_safepoint(Thread *thread, Effort effort) {
    safepoint_begin(thread);
    collect(effort);
    safepoint_end(thread);
}

void heap_collect(Thread *thread) {
    collect_at_safepoint(thread, EFFORT_EXPLICIT);
}

void heap_collect_for_stress(Thread *thread) {
    static uint32_t count;
    bool is_full = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) % STRESS_FULL_PERIOD == 0;
    collect_at_safepoint(thread, is_full ? EFFORT_FULL : EFFORT_YOUNG);
}

static bool is_large(size_t words) {
    return words > (heap.eden.end - heap.eden.start) / 2;
}

// Whether the old area can take `bytes` more and leave a young generation that is worth collecting.
static bool has_room_for(size_t bytes) {
    return free_old_bytes() >= bytes + heap_limit() / FREE_SHARE;
}

static bool is_full_collection_due(size_t more_bytes) {
    return area_used_bytes(&heap.old) + more_bytes > policy.old_threshold ||
           !has_room_for(more_bytes + area_used_bytes(&heap.survivors)) ||
           arena_releasable_bytes() > policy.metadata_threshold;
}

static Ref take_old(size_t words) {
    Ref start = area_take(&heap.old, words);
    if (start)
        area_record_start(&heap.old, start, words);
    return start;
}

Ref heap_try_take(size_t words) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // so that threads do not pass the limit together
    if (!is_large(words))
        return area_take(&heap.eden, words);
    pthread_mutex_lock(&lock);
    Ref start = is_full_collection_due(words_to_bytes(words)) ? 0 : take_old(words);
    pthread_mutex_unlock(&lock);
    return start;
}

static Ref collect_until_room(size_t words) {
    if (!is_large(words) && !is_full_collection_due(0)) {
        collect(EFFORT_YOUNG);
        Ref start = has_room_for(0) ? heap_try_take(words) : 0;
        if (start)
            return start;
    }
    // No collection can make room for more than the whole heap, but soft references must go before the error.
    if (words_to_bytes(words) < heap_limit())
        collect(EFFORT_FULL);
    if (!has_room_for(words_to_bytes(words)))
        collect(EFFORT_LAST_RESORT);
    if (!has_room_for(words_to_bytes(words)))
        return 0;
    if (!is_large(words))
        return area_take(&heap.eden, words);
    policy.old_threshold += words_to_bytes(words);
    return take_old(words);
}

// Another thread may have collected while this one waited for the safepoint.
Ref heap_collect_and_take(Thread *thread, size_t words) {
    safepoint_begin(thread);
    Ref start = heap_try_take(words);
    if (!start)
        start = collect_until_room(words);
    safepoint_end(thread);
    return start;
}
