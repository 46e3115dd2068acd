// The full collection: marks, then slides the live objects down in one pass.
//
// Marking sets a bit for every word of a live object. An object's new address is then the number of set bits
// before it, which each block of 64 words has summed up to its start; so no header has to hold it.
//
// Objects of the image normally count as alive, and only their cards that refer outward are read. When the
// image is traced too, that decides about references alone: what its unreachable objects refer to is kept
// afterwards, since compiled code may name an object of the image without a root.
#include "runtime/heap/collectors.h"

#include "runtime/classes/loader.h"
#include "runtime/heap/crew.h"
#include "runtime/hooks.h"
#include "runtime/memory/arena_layout.h"
#include "runtime/memory/pages.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK_WORDS = 64, LOOKAHEAD = 8 };

typedef struct __attribute__((packed, aligned(4))) Block {
    uint64_t marks;
    Ref destination; // of its first live word
} Block;

typedef struct Collection {
    Block *blocks; // indexed from the region's base
    Ref lowest;    // objects below this count as marked
    Ref unmoved_end;
    bool discovers_references;
    int64_t soft_idle_limit;
    WorkStack stack;
    Discovered discovered;
    VECTOR(Loader *) loaders; // marked, with roots yet to be visited
} Collection;

static inline bool is_marked(const Collection *collection, Ref object) {
    return object < collection->lowest ||
           collection->blocks[object / BLOCK_WORDS].marks >> object % BLOCK_WORDS & 1;
}

static ALWAYS_INLINE void mark_slot(Ref *slot, void *context) {
    Collection *collection = context;
    Ref object = *slot;
    if (!is_marked(collection, object)) {
        collection->blocks[object / BLOCK_WORDS].marks |= (uint64_t)1 << object % BLOCK_WORDS;
        work_stack_push(&collection->stack, object);
    }
}

static void mark_root(Ref *slot, void *context) {
    mark_slot(slot, context);
}

static inline void mark_words(Collection *collection, Ref start, size_t count) {
    Block *block = &collection->blocks[start / BLOCK_WORDS];
    size_t first = start % BLOCK_WORDS;
    for (; first + count > BLOCK_WORDS; count -= BLOCK_WORDS - first, first = 0)
        block++->marks |= UINT64_MAX << first;
    block->marks |= UINT64_MAX >> (BLOCK_WORDS - count) << first;
}

static inline void mark_loader(Loader *loader, void *context) {
    Collection *collection = context;
    if (UNLIKELY(!loader->is_marked)) {
        loader->is_marked = true;
        VECTOR_PUSH(collection->loaders, loader);
    }
}

static void visit_referent(Collection *collection, Ref reference, const Class *class) {
    Ref *slot = reference_referent(reference);
    if (is_marked(collection, *slot))
        return;
    ReferenceStrength strength = class->reference_strength;
    if (!collection->discovers_references ||
        (strength == REFERENCE_SOFT && reference_idle_time(reference) <= collection->soft_idle_limit) ||
        (strength == REFERENCE_FINAL && !reference_is_active(reference)))
        mark_root(slot, collection);
    else
        VECTOR_PUSH(collection->discovered, reference);
}

static ALWAYS_INLINE void scan_object(Ref object, const Class *class, void *context) {
    mark_loader(class->loader, context);
    visit_strong_references(object, class, mark_slot, context);
    if (class->kind == CLASS_KIND_REFERENCE)
        visit_referent(context, object, class);
    else if (class->kind == CLASS_KIND_MIRROR && mirrored_class(object))
        mark_loader(mirrored_class(object)->loader, context);
    else if (class->kind == CLASS_KIND_LOADER && loader_of_if_any(object))
        mark_loader(loader_of_if_any(object), context);
}

// Objects wait in a short queue while their memory is fetched.
static void scan_stack(Collection *collection) {
    WorkStack *stack = &collection->stack;
    Ref queue[LOOKAHEAD];
    for (size_t head = 0, tail = 0; stack->count || head != tail;) {
        while (stack->count && tail - head < LOOKAHEAD) {
            Ref next = (Ref)stack->items[--stack->count];
            __builtin_prefetch(object_at(next));
            queue[tail++ % LOOKAHEAD] = next;
        }
        Ref object = queue[head++ % LOOKAHEAD];
        const Class *class = object_class(object);
        mark_words(collection, object, object_words(object, class));
        scan_object(object, class, collection);
    }
}

static void mark_arena_roots(Collection *collection, const Arena *arena) {
    for (RootGroup *group = root_numbered(arena->root_groups); group; group = root_numbered(group->next))
        visit_slots(group->roots, ROOTS_PER_GROUP, mark_root, collection);
}

static void drain(Collection *collection) {
    while (collection->stack.count || collection->loaders.count) {
        scan_stack(collection);
        while (collection->loaders.count) {
            const Loader *loader = collection->loaders.items[--collection->loaders.count];
            if (loader->arena != arena_permanent())
                mark_arena_roots(collection, loader->arena);
        }
    }
}

#define FOR_EACH_WRITTEN_CARD(card, area) \
    for (Ref card = (area).start; ((card) = next_card(card, (area).top, CARD_ANY)) < (area).top; \
         (card) += CARD_WORDS)

static void visit_written_roots(const Arena *owner, RefVisitor visit, void *context) {
    Area roots = roots_area();
    FOR_EACH_WRITTEN_CARD(card, roots) {
        RootGroup *group = (RootGroup *)object_at(card);
        if (root_group_owner(group) == owner)
            visit_slots(group->roots, ROOTS_PER_GROUP, visit, context);
    }
}

static void scan_image_instance(Ref object, const Class *class, void *context) {
    scan_object(object, class, context);
}

static void mark_from_image_cards(Collection *collection) {
    FOR_EACH_WRITTEN_CARD(card, heap.image) {
        visit_card(&heap.image, card, heap.image.top, mark_root, scan_image_instance, collection);
    }
}

static bool mark_activation(const Activation *activation, void *context) {
    mark_loader(activation->method->holder->loader, context);
    return true;
}

static void mark_active_loaders(Thread *thread, void *context) {
    stack_walk(thread, mark_activation, context);
}

static void mark_loaders_in_use(Collection *collection) {
    bool is_any_mortal = false;
    for (Loader *loader = loader_boot(); loader; loader = loader->next) {
        loader->is_marked = false;
        if (loader_is_pinned(loader))
            mark_loader(loader, collection);
        else
            is_any_mortal = true;
    }
    if (!is_any_mortal)
        return;
    threads_for_each(mark_active_loaders, collection);
    if (hooks.visit_busy_loaders)
        hooks.visit_busy_loaders(mark_loader, collection);
}

static bool is_reached(Ref *slot, void *context) {
    return is_marked(context, *slot);
}

static void trace(Ref *slot, void *context) {
    mark_root(slot, context);
    drain(context);
}

static void clear_if_dead(Ref *slot, void *context) {
    if (!is_marked(context, *slot))
        *slot = 0;
}

static void mark(Collection *collection, bool traces_image) {
    mark_loaders_in_use(collection);
    visit_thread_references(mark_root, collection);
    if (traces_image) {
        mark_arena_roots(collection, arena_permanent());
    } else {
        visit_written_roots(arena_permanent(), mark_root, collection);
        mark_from_image_cards(collection);
    }
    drain(collection);
    process_discovered(&collection->discovered, &(Tracer){is_reached, trace, collection});
    collection->lowest = FIRST_HEAP_REF;
    visit_written_roots(roots_weak_owner, clear_if_dead, collection);
    if (traces_image) {
        collection->discovers_references = false;
        mark_from_image_cards(collection);
        drain(collection);
    }
}

static bool is_dead(const Loader *loader) {
    return !loader->is_marked;
}

// The compiler's own is a call into its library, on the baseline processor.
static inline Ref count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (Ref)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static Ref plan_area(Collection *collection, const Area *area, Ref destination) {
    for (size_t index = area->start / BLOCK_WORDS; index * BLOCK_WORDS < area->top; index++) {
        Block *block = &collection->blocks[index];
        if (destination == index * BLOCK_WORDS)
            collection->unmoved_end = destination;
        if (block->marks) {
            block->destination = destination;
            destination += count_bits(block->marks);
        }
    }
    return destination;
}

static ALWAYS_INLINE void forward_slot(Ref *slot, void *context) {
    const Collection *collection = context;
    Ref object = *slot;
    if (object >= collection->unmoved_end) {
        const Block *block = &collection->blocks[object / BLOCK_WORDS];
        *slot = block->destination + count_bits(block->marks & ~(UINT64_MAX << object % BLOCK_WORDS));
    }
}

static void forward_root(Ref *slot, void *context) {
    forward_slot(slot, context);
}

// The first word at or after `from` whose bit is `is_live`, or else at least `limit`.
static Ref find_word(const Collection *collection, Ref from, Ref limit, bool is_live) {
    for (; from < limit; from = (from | (BLOCK_WORDS - 1)) + 1) {
        uint64_t marks = collection->blocks[from / BLOCK_WORDS].marks;
        uint64_t rest = (is_live ? marks : ~marks) >> from % BLOCK_WORDS;
        if (rest)
            return from + (Ref)__builtin_ctzll(rest);
    }
    return from;
}

// Moves each run of live objects at once, after its references are updated.
static Ref compact_area(Collection *collection, const Area *area, Ref destination) {
    for (Ref start = area->start, end; (start = find_word(collection, start, area->top, true)) < area->top;
         start = end) {
        end = find_word(collection, start, area->top, false);
        for (Ref object = start; object < end;) {
            const Class *class = object_class(object);
            size_t words = object_words(object, class);
            visit_all_references(object, class, forward_slot, collection);
            area_record_start(&heap.old, destination + (object - start), words);
            object += (Ref)words;
        }
        if (destination != start)
            memmove(object_at(destination), object_at(start), words_to_bytes(end - start));
        destination += end - start;
    }
    return destination;
}

typedef struct OutsideUpdate {
    RefVisitor update;
    void *context;
    uint8_t card;
} OutsideUpdate;

static void update_outside_slot(Ref *slot, void *context) {
    OutsideUpdate *outside = context;
    if (*slot >= FIRST_HEAP_REF)
        outside->update(slot, outside->context);
    if (*slot >= FIRST_HEAP_REF)
        outside->card = CARD_OUTWARD;
}

static void update_outside_instance(Ref object, const Class *class, void *context) {
    visit_all_references(object, class, update_outside_slot, context);
}

void update_outside_references(RefVisitor update, void *context) {
    OutsideUpdate outside = {update, context, CARD_CLEAN};
    visit_thread_references(update_outside_slot, &outside);
    Area roots = roots_area();
    FOR_EACH_WRITTEN_CARD(card, roots) {
        outside.card = CARD_CLEAN;
        visit_slots(((RootGroup *)object_at(card))->roots, ROOTS_PER_GROUP, update_outside_slot, &outside);
        *card_of(card) = outside.card;
    }
    FOR_EACH_WRITTEN_CARD(card, heap.image) {
        outside.card = CARD_CLEAN;
        visit_card(&heap.image, card, heap.image.top, update_outside_slot, update_outside_instance, &outside);
        *card_of(card) = outside.card;
    }
}

static void compact(Collection *collection) {
    Area *areas[] = {&heap.old, &heap.survivors, &heap.eden}; // by address
    Ref top = collection->unmoved_end = heap.old.start;
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        top = plan_area(collection, areas[i], top);
    area_back(&heap.old, top);
    update_outside_references(forward_root, collection);
    memset(card_of(heap.old.start), CARD_CLEAN,
           (heap.old.top - heap.old.start + CARD_WORDS - 1) / CARD_WORDS);
    top = heap.old.start;
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        top = compact_area(collection, areas[i], top);
    area_cut(&heap.old, top);
    area_cut(&heap.survivors, heap.survivors.start);
    area_cut(&heap.eden, heap.eden.start);
}

void collect_full(FullOptions options) {
    size_t table_size = ((size_t)heap.young_end / BLOCK_WORDS + 1) * sizeof(Block);
    Collection collection = {
        .blocks = pages_reserve(table_size),
        .lowest = options.traces_image ? FIRST_IMAGE_REF : FIRST_HEAP_REF,
        .discovers_references = true,
        .soft_idle_limit = options.soft_idle_limit,
    };
    mark(&collection, options.traces_image);
    loaders_unload(is_dead);
    compact(&collection);
    munmap(collection.blocks, table_size);
    free(collection.stack.items);
    free(collection.discovered.items);
    free(collection.loaders.items);
}
