// Sizes, references and cards of single objects, and walks over many.
#include "runtime/heap/heap.h"

#include "runtime/heap/areas.h"

#include <string.h>

size_t object_size(Ref object) {
    return words_to_bytes(object_words(object, object_class(object)));
}

void object_visit_references(Ref object, RefVisitor visit, void *context) {
    visit_all_references(object, object_class(object), visit, context);
}

void object_mark_stored(Ref object, const void *address) {
    card_mark(class_is_array(object_class(object)) ? address : object_at(object));
}

void card_mark_range(const void *start, size_t size) {
    if (!size)
        return;
    uint8_t *first = card_of(object_ref(start)), *last = card_of(object_ref((const char *)start + size - 1));
    *first = CARD_DIRTY;
    if (last != first)
        memset(first + 1, CARD_DIRTY, (size_t)(last - first));
}

void area_for_each_object(const Area *area, void (*visit)(Ref object, void *context), void *context) {
    for (Ref object = area->start; object < area->top;) {
        if (!object_at(object)->class_offset) {
            object++;
            continue;
        }
        visit(object, context);
        object += (Ref)object_words(object, object_class(object));
    }
}

void heap_for_each_image_object(void (*visit)(Ref object, void *context), void *context) {
    area_for_each_object(&heap.image, visit, context);
}
