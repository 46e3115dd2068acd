// Checking that a saved heap holds nothing that belongs to the building process.
//
// Suppose that a JDK update made some class that the builder initialises keep a Random. Every run would then
// draw the same numbers, and no test of results would notice. So the build fails instead, and shows the chain
// of fields that leads to the object; the cure is an entry in scrub.c or refresh.c.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/heap/heap.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/strings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t number_field(Ref object, const char *name) {
    const Field *field = named_field(object_class(object), name);
    Value value = value_load(&OBJECT_FIELD(char, object, field->offset), field->type);
    return field->type == TYPE_LONG ? value.j : value.i;
}

static bool is_open_descriptor(Ref object) {
    return number_field(object, "fd") > 2;
}

static bool has_native_memory(Ref object) {
    uint64_t offset = (uint64_t)number_field(object, "address") - (uintptr_t)region_base;
    return offset >= REGION_HEAP;
}

static bool is_unexpected_thread(Ref object) {
    static const char *const expected[] = {"main", "Reference Handler", "Finalizer", "Common-Cleaner",
                                           "Signal Dispatcher"};
    AUTO_FREE char *name = string_to_text(named_get(object, "name"));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        if (strcmp(name, expected[i]) == 0)
            return false;
    return true;
}

static bool holds_placeholder(Ref object) {
    return memmem(ARRAY_DATA(char, object), (size_t)array_length(object), PLACEHOLDER, strlen(PLACEHOLDER));
}

static const struct {
    const char *class_name;
    bool (*applies)(Ref object); // NULL if to every instance
    const char *problem;
} rules[] = {
    {"java/io/FileDescriptor", is_open_descriptor, "an open descriptor"},
    {"java/nio/MappedByteBuffer", has_native_memory, "native memory"},
    {"sun/nio/fs/NativeBuffer", NULL, "native memory"},
    {"java/util/zip/Inflater", NULL, "native memory"},
    {"java/util/zip/Deflater", NULL, "native memory"},
    {"java/lang/Thread", is_unexpected_thread, "a thread"},
    {"java/util/Random", NULL, "a random seed"},
    {"java/util/SplittableRandom", NULL, "a random seed"},
    {"java/util/TimeZone", NULL, "a time zone"},
    {"[B", holds_placeholder, "a copy of a property that differs between runs"},
};

bool snapshot_refuses_instances(const Class *class) {
    for (; class && !class_is_array(class); class = class->super)
        for (size_t i = 0; i < COUNT_OF(rules); i++)
            if (strcmp(class->name->text, rules[i].class_name) == 0)
                return true;
    return false;
}

typedef struct Search {
    Ref target, holder, candidate;
    const Ref *slot;
} Search;

static void match_slot(Ref *slot, void *context) {
    Search *search = context;
    if (*slot == search->target && !search->holder) {
        search->holder = search->candidate;
        search->slot = slot;
    }
}

static void search_object(Ref object, void *context) {
    Search *search = context;
    search->candidate = object;
    if (!search->holder && object != search->target)
        object_visit_references(object, match_slot, search);
}

static const char *field_at(const Class *class, size_t offset, bool is_static) {
    for (; class; class = class->super)
        for (unsigned i = 0; i < class->field_count; i++)
            if (class->fields[i].offset == offset &&
                !(class->fields[i].access_flags & ACC_STATIC) != is_static)
                return class->fields[i].name->text;
    return "an element";
}

static _Noreturn void reject(Ref object, const char *problem) {
    enum { LONGEST_CHAIN = 12 };
    fprintf(stderr, "aotc: the heap holds %s, in a %s\n", problem, object_class(object)->name->text);
    for (int step = 0; step < LONGEST_CHAIN && object_class(object) != jdk_class_class; step++) {
        Search search = {.target = object};
        heap_for_each_image_object(search_object, &search);
        if (!(object = search.holder))
            break;
        bool is_static = object_class(object) == jdk_class_class;
        const Class *class = is_static ? mirror_class(object) : object_class(object);
        size_t offset = (size_t)((const char *)search.slot - (char *)object_at(object));
        fprintf(stderr, "    held by %s of %s\n", field_at(class, offset, is_static), class->name->text);
    }
    fail("this state cannot be saved in an image");
}

static void verify_object(Ref object, void *context) {
    Class *const *classes = context;
    const Class *class = object_class(object);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (classes[i] && class_is_subtype(class, classes[i]) &&
            (!rules[i].applies || rules[i].applies(object)))
            reject(object, rules[i].problem);
    if (class->file && class_state(class) != CLASS_INITIALIZED && snapshot_drops_class(class))
        reject(object, "an instance of a class that was reset");
}

void snapshot_verify(void) {
    Class *classes[COUNT_OF(rules)];
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        classes[i] = rules[i].class_name[0] == '['
                         ? class_primitive_array(TYPE_BYTE)
                         : loader_find_loaded(loader_boot(), symbol_of(rules[i].class_name));
    heap_for_each_image_object(verify_object, classes);
}
