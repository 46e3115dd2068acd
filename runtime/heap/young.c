// The young collection: copies what is reachable in eden to the spare survivor area, and what is reachable in
// the survivor area, or does not fit in the spare one, to the old area.
//
// It starts from the threads and from the dirty cards. Every class loader counts as alive. The header of a
// copied object is replaced by FORWARDED and the new address; workers that race agree by compare-and-swap.
#include "runtime/heap/collectors.h"
#include "runtime/heap/crew.h"
#include "runtime/memory/arena_layout.h"
#include "runtime/threads/control.h"
#include "runtime/threads/monitor_waiting.h"

#include <string.h>

enum {
    FORWARDED = 1, // no Class has an odd offset
    BUFFER_WORDS = 4096,
    SMALL_OBJECT_WORDS = 16,
    CARD_INDEX_BITS = 26,
    LOOKAHEAD = 16,
    PREFETCHED_WORDS = 4,
    STRIPE_WORDS = 512 * CARD_WORDS, // the part of the old area that a worker claims at once
};

typedef struct CopyBuffer {
    Ref top, end;
} CopyBuffer;

typedef struct __attribute__((aligned(64))) Worker {
    WorkStack stack;
    CopyBuffer to_survivors, to_old;
    Ref young_start;
    bool is_alone;
    bool are_survivors_full;
    uint8_t card; // the state that the slots visited so far ask of their card
    size_t scanned_cards;
    Discovered discovered;
} Worker;

static Worker workers[MAXIMUM_WORKERS];
static Ref old_limit; // the old area's top before the collection
static uint64_t next_stripe;

static void make_gap(Ref start, size_t words) {
    memset(object_at(start), 0, words_to_bytes(words));
    area_record_start(&heap.old, start, words);
}

static void retire(CopyBuffer *buffer, Area *area) {
    Ref end = buffer->end;
    if (end &&
        !__atomic_compare_exchange_n(&area->top, &end, buffer->top, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) &&
        area == &heap.old)
        make_gap(buffer->top, buffer->end - buffer->top);
    *buffer = (CopyBuffer){0};
}

static Ref take_from_area(CopyBuffer *buffer, Area *area, size_t words) {
    if (words > BUFFER_WORDS / 8)
        return area_take(area, words);
    retire(buffer, area);
    Ref start = area_take(area, BUFFER_WORDS);
    if (start)
        *buffer = (CopyBuffer){start + (Ref)words, start + BUFFER_WORDS};
    return start;
}

static __attribute__((noinline)) Ref take_slowly(Worker *worker, CopyBuffer *buffer, size_t words) {
    if (buffer == &worker->to_survivors) {
        Ref start = take_from_area(buffer, &heap.spare_survivors, words);
        if (start)
            return start;
        worker->are_survivors_full = true;
    }
    Ref start = take_from_area(&worker->to_old, &heap.old, words);
    CHECK(start);
    return start;
}

static ALWAYS_INLINE void copy_body(Ref copy, Ref object, size_t words) {
    uint64_t *to = (uint64_t *)object_at(copy);
    const uint64_t *from = (const uint64_t *)object_at(object);
    if (words > SMALL_OBJECT_WORDS) {
        memcpy(to, from, words_to_bytes(words));
    } else if (words > 1) {
        // In pairs of words, of which the last may overlap the one before.
        for (size_t i = 1; i + 2 < words; i += 2) {
            memcpy(to + i, from + i, 2 * sizeof *to);
            __asm__(""); // keeps the compiler from turning the loop into a call
        }
        memcpy(to + words - 2, from + words - 2, 2 * sizeof *to);
    }
}

// A task is a slot that refers to a young object: its offset in the region, and the card that stands for it.
static ALWAYS_INLINE void add_task(Worker *worker, const Ref *slot, Ref card_word) {
    work_stack_push(&worker->stack,
                    (uint64_t)((const char *)slot - region_base) << CARD_INDEX_BITS | card_word / CARD_WORDS);
}

static ALWAYS_INLINE Ref *task_slot(uint64_t task) {
    return (Ref *)(region_base + (task >> CARD_INDEX_BITS));
}

static ALWAYS_INLINE void queue_element(Ref *slot, void *context) {
    Worker *worker = context;
    if (*slot >= worker->young_start)
        add_task(worker, slot, object_ref(slot));
}

typedef struct Holder {
    Worker *worker;
    Ref object;
} Holder;

static ALWAYS_INLINE void queue_field(Ref *slot, void *context) {
    const Holder *holder = context;
    if (*slot >= holder->worker->young_start)
        add_task(holder->worker, slot, holder->object);
}

// Whether the referent is young and must wait for the end of tracing. Soft references are left to full
// collections.
static bool discover(Worker *worker, Ref reference, const Class *class) {
    if (*reference_referent(reference) < worker->young_start || class->reference_strength == REFERENCE_SOFT ||
        (class->reference_strength == REFERENCE_FINAL && !reference_is_active(reference)))
        return false;
    VECTOR_PUSH(worker->discovered, reference);
    return true;
}

static ALWAYS_INLINE void scan_instance(Ref object, const Class *class, void *context) {
    Holder holder = {context, object};
    visit_fields(object, class, queue_field, &holder);
    if (UNLIKELY(class->kind == CLASS_KIND_REFERENCE) && !discover(context, object, class))
        queue_field(reference_referent(object), &holder);
}

static ALWAYS_INLINE Ref evacuate(Worker *worker, Ref object) {
    uint64_t *header_address = (uint64_t *)object_at(object);
    uint64_t header = __atomic_load_n(header_address, __ATOMIC_ACQUIRE);
    if (header & FORWARDED)
        return (Ref)(header >> 32);
    const Class *class = region_address((uint32_t)header);
    size_t words = object_words(object, class);
    CopyBuffer *buffer =
        object >= heap.eden.start && !worker->are_survivors_full ? &worker->to_survivors : &worker->to_old;
    Ref copy = buffer->top;
    if (LIKELY(copy + words <= buffer->end))
        buffer->top += (Ref)words;
    else
        copy = take_slowly(worker, buffer, words);
    copy_body(copy, object, words);
    *(uint64_t *)object_at(copy) = header;
    uint64_t forwarding = (uint64_t)copy << 32 | FORWARDED;
    if (worker->is_alone) {
        *header_address = forwarding;
    } else if (!__atomic_compare_exchange_n(header_address, &header, forwarding, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE)) {
        if (copy < worker->young_start)
            make_gap(copy, words);
        return (Ref)(header >> 32);
    }
    if (copy < worker->young_start)
        area_record_start(&heap.old, copy, words);
    if (class->kind == CLASS_KIND_REFERENCE_ARRAY)
        visit_slots(ARRAY_DATA(Ref, copy), (size_t)array_length(copy), queue_element, worker);
    else
        scan_instance(copy, class, worker);
    return copy;
}

// Most of the time would go to waiting for headers, so tasks spend a while in a queue as theirs are fetched.
static void drain(Worker *worker) {
    WorkStack *stack = &worker->stack;
    uint64_t queue[LOOKAHEAD];
    for (size_t head = 0, tail = 0; stack->count || head != tail;) {
        while (stack->count && tail - head < LOOKAHEAD) {
            uint64_t next = stack->items[--stack->count];
            const Object *object = object_at(*task_slot(next));
            __builtin_prefetch(object, 1);
            __builtin_prefetch(object + PREFETCHED_WORDS - 1);
            queue[tail++ % LOOKAHEAD] = next;
        }
        uint64_t task = queue[head++ % LOOKAHEAD];
        Ref *slot = task_slot(task);
        Ref copy = *slot = evacuate(worker, *slot);
        Ref card_word = (Ref)(task % (1 << CARD_INDEX_BITS)) * CARD_WORDS;
        if (copy >= worker->young_start && card_word < worker->young_start)
            *card_of(card_word) = CARD_DIRTY;
        crew_offer(stack);
    }
}

// Slots outside the heap are updated at once, because their cards must also say whether they refer to the old
// area.
static void update_root(Ref *slot, void *context) {
    Worker *worker = context;
    if (*slot >= worker->young_start && !area_contains(&heap.spare_survivors, *slot))
        *slot = evacuate(worker, *slot);
    if (*slot >= FIRST_HEAP_REF)
        worker->card |= *slot >= worker->young_start ? CARD_ANY : CARD_OUTWARD;
}

static void scan_image_instance(Ref object, const Class *class, void *context) {
    visit_fields(object, class, update_root, context);
    if (class->kind == CLASS_KIND_REFERENCE && !discover(context, object, class))
        update_root(reference_referent(object), context);
}

#define FOR_EACH_DIRTY_CARD(card, start, limit) \
    for (Ref card = start; ((card) = next_card(card, limit, CARD_DIRTY)) < (limit); (card) += CARD_WORDS)

static void scan_old_cards(Worker *worker) {
    for (uint64_t start;
         (start = __atomic_fetch_add(&next_stripe, STRIPE_WORDS, __ATOMIC_RELAXED)) < old_limit;) {
        Ref limit = (Ref)size_min(start + STRIPE_WORDS, old_limit);
        FOR_EACH_DIRTY_CARD(card, (Ref)start, limit) {
            *card_of(card) = CARD_CLEAN;
            visit_card(&heap.old, card, old_limit, queue_element, scan_instance, worker);
            worker->scanned_cards++;
        }
        drain(worker);
    }
}

static void scan_image_cards(Worker *worker) {
    FOR_EACH_DIRTY_CARD(card, heap.image.start, heap.image.top) {
        worker->card = CARD_CLEAN;
        visit_card(&heap.image, card, heap.image.top, update_root, scan_image_instance, worker);
        *card_of(card) = worker->card;
    }
}

static bool is_reached(Ref *slot, UNUSED void *context) {
    const Object *object = object_at(*slot);
    if (!(object->class_offset & FORWARDED))
        return false;
    *slot = object->status;
    return true;
}

static void update_weak_root(Ref *slot, void *context) {
    if (*slot >= heap.young_start && !is_reached(slot, NULL))
        *slot = 0;
    update_root(slot, context);
}

static void scan_root_cards(Worker *worker, bool are_weak) {
    Area roots = roots_area();
    FOR_EACH_DIRTY_CARD(card, roots.start, roots.top) {
        RootGroup *group = (RootGroup *)object_at(card);
        if ((root_group_owner(group) == roots_weak_owner) != are_weak)
            continue;
        worker->card = CARD_CLEAN;
        visit_slots(group->roots, ROOTS_PER_GROUP, are_weak ? update_weak_root : update_root, worker);
        *card_of(card) = worker->card;
    }
}

static void scan_thread(Thread *thread, void *context) {
    Worker *worker = context;
    ThreadControl *control = thread->control;
    if (control->stack_age == STACK_OLD)
        return;
    worker->card = CARD_CLEAN;
    thread_visit_references(thread, update_root, worker);
    if (control->stack_age == STACK_AT_REST && !(worker->card & CARD_DIRTY))
        control->stack_age = STACK_OLD;
}

static void work(int number) {
    Worker *worker = &workers[number];
    if (number == 0) {
        threads_for_each(scan_thread, worker);
        monitors_visit_references(update_root, worker);
        scan_root_cards(worker, false);
        scan_image_cards(worker);
        drain(worker);
    }
    scan_old_cards(worker);
    while (crew_refill(&worker->stack))
        drain(worker);
}

static void trace(Ref *slot, void *context) {
    update_root(slot, context);
    drain(context);
}

// Promoted objects must not share a card with the old ones, whose cards are being cleaned.
static void close_last_old_card(void) {
    Ref top = heap.old.top;
    old_limit = heap.old.top = (Ref)align_up(top, CARD_WORDS);
    make_gap(top, old_limit - top);
    next_stripe = heap.old.start;
}

YoungResult collect_young(int worker_count) {
    close_last_old_card();
    for (Worker *worker = workers; worker < workers + worker_count; worker++)
        *worker = (Worker){.stack = worker->stack,
                           .discovered = worker->discovered,
                           .young_start = heap.young_start,
                           .is_alone = worker_count == 1};
    crew_run(worker_count, work);

    Worker *first = workers;
    for (const Worker *worker = workers + 1; worker < workers + worker_count; worker++)
        for (size_t i = 0; i < worker->discovered.count; i++)
            VECTOR_PUSH(first->discovered, worker->discovered.items[i]);
    process_discovered(&first->discovered, &(Tracer){is_reached, trace, first});
    scan_root_cards(first, true);

    YoungResult result = {0};
    for (Worker *worker = workers; worker < workers + worker_count; worker++) {
        retire(&worker->to_survivors, &heap.spare_survivors);
        retire(&worker->to_old, &heap.old);
        worker->discovered.count = 0;
        result.scanned_cards += worker->scanned_cards;
    }
    result.promoted_bytes = words_to_bytes(heap.old.top - old_limit);
    result.copied_bytes = area_used_bytes(&heap.spare_survivors) + result.promoted_bytes;
    Area emptied = heap.survivors;
    area_cut(&emptied, emptied.start);
    heap.survivors = heap.spare_survivors;
    heap.spare_survivors = emptied;
    area_cut(&heap.eden, heap.eden.start);
    return result;
}
