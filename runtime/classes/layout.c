// Field layout. Space is taken in units of 8 bytes and halved as needed, which leaves at most one hole each
// of 1, 2 and 4 bytes; a subclass goes on from its superclass's holes. References come first, so that they
// are adjacent and the collector sees few runs.
#include "runtime/classes/internal.h"
#include "runtime/jdk/class_traits.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_SHIFT = 3, CONTENTION_PADDING = 64 };

typedef struct Layout {
    uint32_t size;
    uint32_t holes[WORD_SHIFT];
    VECTOR(ReferenceRun) runs;
} Layout;

static uint32_t take(Layout *layout, unsigned shift) {
    if (shift == WORD_SHIFT) {
        layout->size += 1 << WORD_SHIFT;
        return layout->size - (1 << WORD_SHIFT);
    }
    uint32_t offset = layout->holes[shift];
    if (offset) {
        layout->holes[shift] = 0;
        return offset;
    }
    offset = take(layout, shift + 1);
    layout->holes[shift] = offset + (1 << shift);
    return offset;
}

static void add_reference(Layout *layout, uint32_t offset) {
    ReferenceRun *last = layout->runs.count ? &layout->runs.items[layout->runs.count - 1] : NULL;
    if (last && last->offset + last->count * sizeof(Ref) == offset)
        last->count++;
    else
        VECTOR_PUSH(layout->runs, (ReferenceRun){offset, 1});
}

static void place_fields(Layout *layout, const Class *draft, unsigned static_flag) {
    Field *end = draft->fields + draft->field_count;
    for (Field *field = draft->fields; field < end; field++) {
        if ((field->access_flags & ACC_STATIC) != static_flag || field->type != TYPE_REFERENCE)
            continue;
        field->offset = take(layout, type_size_shift(TYPE_REFERENCE));
        if (!traits_is_referent(field))
            add_reference(layout, field->offset);
    }
    for (unsigned shift = WORD_SHIFT + 1; shift--;)
        for (Field *field = draft->fields; field < end; field++)
            if ((field->access_flags & ACC_STATIC) == static_flag && field->type != TYPE_REFERENCE &&
                type_size_shift(field->type) == shift)
                field->offset = take(layout, shift);
}

static uint32_t take_injected(void *layout) {
    return take(layout, type_size_shift(TYPE_INT));
}

static void layout_instance(Class *draft) {
    Layout layout = {.size = OBJECT_HEADER_SIZE};
    const Class *super = draft->super;
    if (super) {
        layout.size = super->instance_size;
        memcpy(layout.holes, super->holes, sizeof layout.holes);
        for (unsigned i = 0; i < super->reference_run_count; i++)
            VECTOR_PUSH(layout.runs, super->reference_runs[i]);
    }
    uint32_t padding = traits_is_contended(draft) ? CONTENTION_PADDING : 0;
    if (padding) {
        layout.size += padding;
        memset(layout.holes, 0, sizeof layout.holes);
    }
    place_fields(&layout, draft, 0);
    members_inject_fields(draft, take_injected, &layout);
    draft->instance_size = layout.size + padding;
    memcpy(draft->holes, layout.holes, sizeof layout.holes);
    draft->reference_run_count = (uint16_t)layout.runs.count;
    size_t size = layout.runs.count * sizeof(ReferenceRun);
    if (size)
        draft->reference_runs =
            memcpy(pool_allocate(draft->loader->arena, POOL_CLASSES, size), layout.runs.items, size);
    free(layout.runs.items);
}

void layout_fields(Class *draft) {
    layout_instance(draft);
    Layout statics = {0};
    place_fields(&statics, draft, ACC_STATIC);
    draft->static_size = statics.size;
    if (statics.runs.count)
        draft->static_references = statics.runs.items[0];
    free(statics.runs.items);
}

void layout_place_statics(Class *class, uint32_t start) {
    class->static_references.offset += start;
    for (unsigned i = 0; i < class->field_count; i++)
        if (class->fields[i].access_flags & ACC_STATIC)
            class->fields[i].offset += start;
}
