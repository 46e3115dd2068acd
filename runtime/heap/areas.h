// The areas of the heap, and how the collectors find their way through them. Private to heap/.
//
//     | image | old | survivors | survivors | eden |
//
// Addresses are in the units of a Ref, called words here. Objects are born in eden. The first young
// collection that one survives copies it to a survivor area, and the second to the old area; so its address
// is its age. A full collection slides everything outside the image to the start of the old area.
//
// The image and the old area can be walked: objects follow each other, with words of zero in any gap, and
// `starts` has, for each card, an object or gap at or before the card's first word.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/references.h"
#include "runtime/memory/heap_limits.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    WORD_BYTES = 1 << REF_SHIFT,
    CARD_WORDS = 1 << (CARD_SHIFT - REF_SHIFT),
    HUGE_PAGE_WORDS = HUGE_PAGE_BYTES >> REF_SHIFT,
    FIRST_IMAGE_REF = REGION_IMAGE_HEAP >> REF_SHIFT,
    FIRST_HEAP_REF = REGION_HEAP >> REF_SHIFT,
};

// A card is a set of these bits. CARD_DIRTY says that it may refer to young objects, or to anything if a
// program wrote it; the next collection looks. CARD_OUTWARD says that a card of the image or of the roots
// refers to the heap, which only a full collection needs to know.
enum { CARD_CLEAN = 0, CARD_OUTWARD = 2, CARD_ANY = CARD_DIRTY | CARD_OUTWARD };

typedef struct Area {
    Ref start, top, end;
    Ref touched; // from the larger of this and `top`, the memory is zero
    Ref backed;  // where the next huge page would start
    Ref *starts;
} Area;

typedef struct Heap {
    Area image, old, survivors, spare_survivors, eden;
    Ref young_start, young_end;
} Heap;

extern Heap heap;
// The `starts` of the image, in saved memory.
extern Ref *image_starts;

static inline size_t words_to_bytes(size_t words) {
    return words << REF_SHIFT;
}

static inline size_t area_used_bytes(const Area *area) {
    return words_to_bytes(area->top - area->start);
}

static inline bool area_contains(const Area *area, Ref ref) {
    return ref >= area->start && ref < area->top;
}

// Chooses the pages of the area up to `end`, before their first use. Thread safe.
void area_back(Area *area, Ref end);

// Takes words from the top, or returns 0. Thread safe.
static inline Ref area_take(Area *area, size_t words) {
    Ref top = __atomic_load_n(&area->top, __ATOMIC_RELAXED);
    do {
        if (top + words > area->end)
            return 0;
    } while (!__atomic_compare_exchange_n(&area->top, &top, top + (Ref)words, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    if (UNLIKELY(top + words > __atomic_load_n(&area->backed, __ATOMIC_RELAXED)))
        area_back(area, top + (Ref)words);
    return top;
}

// Lowers the top, in a safepoint.
static inline void area_cut(Area *area, Ref top) {
    area->touched = area->top > area->touched ? area->top : area->touched;
    area->top = top;
}

// Notes an object or gap in a walkable area.
static inline void area_record_start(const Area *area, Ref start, size_t words) {
    size_t first = start - area->start;
    for (size_t card = (first + CARD_WORDS - 1) / CARD_WORDS; card * CARD_WORDS < first + words; card++)
        area->starts[card] = start;
}

static inline uint8_t *card_of(Ref word) {
    return (uint8_t *)region_base + REGION_CARDS + word / CARD_WORDS;
}

static inline size_t array_size_in_bytes(BasicType element, size_t length) {
    return align_up(array_data_offset(element) + (length << type_size_shift(element)), WORD_BYTES);
}

// NULL for a mirror that is still being made.
static inline const Class *mirrored_class(Ref mirror) {
    return OBJECT_FIELD(uint32_t, mirror, mirror_class_field) ? mirror_class(mirror) : NULL;
}

// Does not read the object's header, which may hold a forwarding address.
static ALWAYS_INLINE size_t object_words(Ref object, const Class *class) {
    size_t size = class->instance_size;
    if (!size)
        size = array_size_in_bytes(class->element_type, (size_t)array_length(object));
    else if (UNLIKELY(class->kind == CLASS_KIND_MIRROR) && mirrored_class(object))
        size = align_up(size + mirrored_class(object)->static_size, WORD_BYTES);
    return size >> REF_SHIFT;
}

static ALWAYS_INLINE void visit_slots(Ref *slots, size_t count, RefVisitor visit, void *context) {
    for (Ref *slot = slots; slot < slots + count; slot++)
        visit(slot, context);
}

static ALWAYS_INLINE void visit_run(Ref object, ReferenceRun run, RefVisitor visit, void *context) {
    visit_slots(&OBJECT_FIELD(Ref, object, run.offset), run.count, visit, context);
}

// Every reference in an object that is not an array, but for a Reference's referent.
static ALWAYS_INLINE void visit_fields(Ref object, const Class *class, RefVisitor visit, void *context) {
    for (unsigned i = 0; i < class->reference_run_count; i++)
        visit_run(object, class->reference_runs[i], visit, context);
    if (UNLIKELY(class->kind == CLASS_KIND_MIRROR) && mirrored_class(object))
        visit_run(object, mirrored_class(object)->static_references, visit, context);
}

static ALWAYS_INLINE void visit_strong_references(Ref object, const Class *class, RefVisitor visit,
                                                  void *context) {
    if (class->kind == CLASS_KIND_REFERENCE_ARRAY)
        visit_slots(ARRAY_DATA(Ref, object), (size_t)array_length(object), visit, context);
    else
        visit_fields(object, class, visit, context);
}

static ALWAYS_INLINE void visit_all_references(Ref object, const Class *class, RefVisitor visit,
                                               void *context) {
    visit_strong_references(object, class, visit, context);
    if (class->kind == CLASS_KIND_REFERENCE)
        visit(reference_referent(object), context);
}

// The first word of the first card in [from, limit) that has one of `bits`, or else at least `limit`.
static inline Ref next_card(Ref from, Ref limit, uint8_t bits) {
    const Ref stride = sizeof(uint64_t) * CARD_WORDS;
    while (from < limit) {
        if (from % stride == 0 && !(*(const uint64_t *)card_of(from) & bits * (UINT64_MAX / UINT8_MAX)))
            from += stride;
        else if (*card_of(from) & bits)
            break;
        else
            from += CARD_WORDS;
    }
    return from;
}

// Visits what the card that starts at `card` stands for: the elements that lie in it, and the whole of each
// other object whose header does. Objects end at `limit`.
static ALWAYS_INLINE void visit_card(const Area *area, Ref card, Ref limit, RefVisitor visit_element,
                                     void (*visit_instance)(Ref object, const Class *class, void *context),
                                     void *context) {
    Ref end = card + CARD_WORDS < limit ? card + CARD_WORDS : limit;
    for (Ref object = area->starts[(card - area->start) / CARD_WORDS]; object < end;) {
        if (!object_at(object)->class_offset) {
            object++;
            continue;
        }
        const Class *class = object_class(object);
        if (class->kind == CLASS_KIND_REFERENCE_ARRAY) {
            Ref *first = ARRAY_DATA(Ref, object), *last = first + array_length(object);
            first = first > (Ref *)object_at(card) ? first : (Ref *)object_at(card);
            last = last < (Ref *)object_at(end) ? last : (Ref *)object_at(end);
            if (first < last)
                visit_slots(first, (size_t)(last - first), visit_element, context);
        } else if (object >= card) {
            visit_instance(object, class, context);
        }
        object += (Ref)object_words(object, class);
    }
}

void area_for_each_object(const Area *area, void (*visit)(Ref object, void *context), void *context);

// The used part of SPACE_ROOTS, as an area of cards.
static inline Area roots_area(void) {
    Ref start = REGION_ROOTS >> REF_SHIFT;
    return (Area){.start = start, .top = start + (Ref)(space_used(SPACE_ROOTS) >> REF_SHIFT)};
}
