// The heap verifier. It walks the image and the old area, traces the young objects, and checks that every
// reference names an object and is covered by its card.
#include "runtime/heap/collectors.h"

#include "runtime/heap/crew.h"
#include "runtime/heap/heap.h"
#include "runtime/memory/arena_layout.h"
#include "runtime/memory/pages.h"
#include "runtime/threads/monitor.h"

#include <stdlib.h>
#include <sys/mman.h>

typedef struct Verifier {
    const char *moment;
    uint8_t *known; // a bit for each word that starts an object
    WorkStack young;
    const Area *area; // being walked
    Ref holder;       // of the slots being checked, or null
} Verifier;

static _Noreturn void report(const Verifier *verifier, const Ref *slot, const char *rule) {
    Ref holder = verifier->holder;
    if (holder)
        fatal("the heap is broken %s: the reference %#x at offset %td of %#x, a %s, %s", verifier->moment,
              *slot, (const char *)slot - (char *)object_at(holder), holder, object_class(holder)->name->text,
              rule);
    fatal("the heap is broken %s: the reference %#x in the %s at %p %s", verifier->moment, *slot,
          root_is_root(slot) ? "root" : "frame, handle or monitor", (const void *)slot, rule);
}

static bool is_known(const Verifier *verifier, Ref object) {
    return verifier->known[object / 8] >> object % 8 & 1;
}

static bool has_valid_header(Ref object) {
    const Object *header = object_at(object);
    if (header->class_offset % 8 || header->class_offset - REGION_METADATA >= space_used(SPACE_METADATA))
        return false;
    const Class *class = object_class(object);
    return (header->status & STATUS_KIND_MASK) != STATUS_KIND_MASK && class->kind < CLASS_KIND_PRIMITIVE &&
           (uintptr_t) class->name - (uintptr_t)region_base < REGION_IMAGE_HEAP;
}

static void learn(Verifier *verifier, Ref object) {
    verifier->known[object / 8] |= 1 << object % 8;
}

static void learn_walked(Ref object, void *context) {
    Verifier *verifier = context;
    if (!has_valid_header(object))
        fatal("the heap is broken %s: the object at %#x has no valid header", verifier->moment, object);
    learn(verifier, object);
    const Area *area = verifier->area;
    Ref end = object + (Ref)(object_size(object) >> REF_SHIFT);
    for (Ref card = (Ref)align_up(object, CARD_WORDS); card < end; card += CARD_WORDS)
        if (area->starts[(card - area->start) / CARD_WORDS] != object)
            fatal("the heap is broken %s: the card at %#x does not know its first object", verifier->moment,
                  card);
}

static void check_target(Ref *slot, void *context) {
    Verifier *verifier = context;
    Ref object = *slot;
    if (!object || (object < heap.young_end && is_known(verifier, object)))
        return;
    if (!area_contains(&heap.eden, object) && !area_contains(&heap.survivors, object))
        report(verifier, slot, "is not the address of an object");
    if (!has_valid_header(object))
        report(verifier, slot, "names an object without a valid header");
    learn(verifier, object);
    work_stack_push(&verifier->young, object);
}

static void check_covered(Ref *slot, void *context) {
    const Verifier *verifier = context;
    check_target(slot, context);
    Ref holder = verifier->holder;
    uint8_t card = *card_of(holder && !class_is_array(object_class(holder)) ? holder : object_ref(slot));
    if (*slot >= heap.young_start && !(card & CARD_DIRTY))
        report(verifier, slot, "is young, but its card is not dirty");
    if (*slot >= FIRST_HEAP_REF && holder < FIRST_HEAP_REF && card == CARD_CLEAN)
        report(verifier, slot, "leads into the heap, but its card is clean");
}

static void check_walked(Ref object, void *context) {
    ((Verifier *)context)->holder = object;
    object_visit_references(object, check_covered, context);
}

static void check_roots(Verifier *verifier) {
    verifier->holder = 0;
    Area roots = roots_area();
    for (Ref *root = (Ref *)object_at(roots.start); root < (Ref *)object_at(roots.top); root++)
        if (*root >= FIRST_IMAGE_REF)
            check_covered(root, verifier);
    visit_thread_references(check_target, verifier);
}

void heap_verify(const char *moment) {
    size_t table_size = heap.young_end / 8 + 1;
    Verifier verifier = {.moment = moment, .known = pages_reserve(table_size)};
    area_for_each_object(verifier.area = &heap.image, learn_walked, &verifier);
    area_for_each_object(verifier.area = &heap.old, learn_walked, &verifier);
    check_roots(&verifier);
    area_for_each_object(&heap.image, check_walked, &verifier);
    area_for_each_object(&heap.old, check_walked, &verifier);
    while (verifier.young.count) {
        verifier.holder = (Ref)verifier.young.items[--verifier.young.count];
        object_visit_references(verifier.holder, check_target, &verifier);
    }
    free(verifier.young.items);
    munmap(verifier.known, table_size);
}
