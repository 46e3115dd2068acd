// Moving the heap into an image. The first write to a page of a mapped image costs about ten reads, so
// objects are grouped by how likely a program is to write them. Within a group they keep the order that they
// had.
#include "runtime/heap/heap.h"

#include "runtime/heap/collectors.h"
#include "runtime/jdk/members.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>

typedef enum Group {
    GROUP_LATE_MIRRORS, // with statics that an initialiser has yet to write
    GROUP_MUTABLE,
    GROUP_TABLES, // arrays of references
    GROUP_QUIET_MIRRORS,
    GROUP_IMMUTABLE,
    GROUP_STRINGS, // each followed by its bytes
    GROUP_DATA,    // the other arrays of primitives
    GROUP_COUNT
} Group;

typedef struct Layout {
    Ref *destinations; // by word of the old area
    Group group;       // the one being placed
    Ref top;
} Layout;

static bool declares_mutable_field(const Class *class, bool is_static) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++)
        if ((field->access_flags & (ACC_STATIC | ACC_FINAL)) == (is_static ? ACC_STATIC : 0) &&
            !(field->flags & FIELD_STABLE))
            return true;
    return false;
}

static Group group_of_mirror(const Class *class) {
    if (class->static_size && class_state(class) != CLASS_INITIALIZED)
        return GROUP_LATE_MIRRORS;
    return declares_mutable_field(class, true) ? GROUP_MUTABLE : GROUP_QUIET_MIRRORS;
}

static Group group_of(Ref object) {
    const Class *class = object_class(object);
    if (class == jdk_string_class)
        return GROUP_STRINGS;
    if (class->kind == CLASS_KIND_MIRROR)
        return group_of_mirror(mirror_class(object));
    if (class_is_array(class))
        return class->kind == CLASS_KIND_REFERENCE_ARRAY ? GROUP_TABLES : GROUP_DATA;
    if (class == jdk_object_class) // a lock
        return GROUP_MUTABLE;
    for (; class; class = class->super)
        if (declares_mutable_field(class, false))
            return GROUP_MUTABLE;
    return GROUP_IMMUTABLE;
}

static Ref *destination_of(const Layout *layout, Ref object) {
    return &layout->destinations[object - heap.old.start];
}

static void place(Ref *slot, void *context) {
    Layout *layout = context;
    if (*slot < FIRST_HEAP_REF || *destination_of(layout, *slot))
        return;
    *destination_of(layout, *slot) = layout->top;
    layout->top += (Ref)(object_size(*slot) >> REF_SHIFT);
}

static void place_if_in_group(Ref object, void *context) {
    Layout *layout = context;
    if (*destination_of(layout, object) || group_of(object) != layout->group)
        return;
    place(&object, layout);
    if (layout->group == GROUP_STRINGS)
        object_visit_references(object, place, layout);
}

static void forward(Ref *slot, void *context) {
    if (*slot >= FIRST_HEAP_REF)
        *slot = *destination_of(context, *slot);
}

static void move(Ref object, void *context) {
    Ref copy = *destination_of(context, object);
    memcpy(object_at(copy), object_at(object), object_size(object));
    object_visit_references(copy, forward, context);
}

static void record_start(Ref object, UNUSED void *context) {
    area_record_start(&heap.image, object, object_size(object) >> REF_SHIFT);
}

void heap_move_to_image(Thread *thread) {
    safepoint_begin(thread);
    heap_collect(thread);
    size_t size = area_used_bytes(&heap.old);
    if (!space_extend(SPACE_IMAGE_HEAP, size, WORD_BYTES))
        fail("the heap holds %zu MB, and an image has room for %zu MB", size / MEGABYTE,
             space_capacity(SPACE_IMAGE_HEAP) / MEGABYTE);
    Layout layout = {.destinations = allocate_zeroed(size / WORD_BYTES * sizeof(Ref)), .top = heap.image.top};
    for (layout.group = 0; layout.group < GROUP_COUNT; layout.group++)
        area_for_each_object(&heap.old, place_if_in_group, &layout);
    update_outside_references(forward, &layout);
    area_for_each_object(&heap.old, move, &layout);
    free(layout.destinations);
    area_cut(&heap.old, heap.old.start);

    heap.image.top = layout.top;
    size_t card_count = (layout.top - heap.image.start) / CARD_WORDS + 1;
    heap.image.starts = image_starts = arena_allocate_cold(arena_permanent(), card_count * sizeof(Ref));
    area_for_each_object(&heap.image, record_start, NULL);
    heap_verify("after it moved to the image");
    safepoint_end(thread);
}
