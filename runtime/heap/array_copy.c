// System.arraycopy. The checks come in HotSpot's order and have its messages.
#include "runtime/heap/heap.h"

#include "runtime/base/errors.h"
#include "runtime/classes/class.h"
#include "runtime/jdk/exceptions.h"

#include <string.h>

#define STORE_EXCEPTION "java/lang/ArrayStoreException"
#define INDEX_EXCEPTION "java/lang/ArrayIndexOutOfBoundsException"

static const char *element_name(const Class *array_class) {
    return array_class->kind == CLASS_KIND_REFERENCE_ARRAY ? "object array"
                                                           : array_class->component->name->text;
}

static __attribute__((cold)) void throw_bad_types(Thread *thread, const Class *source, const Class *target) {
    if (class_is_array(source) && class_is_array(target)) {
        throw_new(thread, STORE_EXCEPTION, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  element_name(source), element_name(target));
        return;
    }
    AUTO_FREE char *name = class_external_name(class_is_array(source) ? target : source);
    throw_new(thread, STORE_EXCEPTION, "arraycopy: %s type %s is not an array",
              class_is_array(source) ? "destination" : "source", name);
}

static void throw_bad_index(Thread *thread, const char *which, int64_t index, Ref array) {
    throw_new(thread, INDEX_EXCEPTION, "arraycopy: %s index %ld out of bounds for %s[%d]", which, index,
              element_name(object_class(array)), array_length(array));
}

static __attribute__((cold)) void throw_bad_range(Thread *thread, Ref source, int64_t source_index,
                                                  Ref target, int64_t target_index, int32_t length) {
    if (source_index < 0)
        throw_bad_index(thread, "source", source_index, source);
    else if (target_index < 0)
        throw_bad_index(thread, "destination", target_index, target);
    else if (length < 0)
        throw_new(thread, INDEX_EXCEPTION, "arraycopy: length %d is negative", length);
    else if (source_index + length > array_length(source))
        throw_bad_index(thread, "last source", source_index + length, source);
    else
        throw_bad_index(thread, "last destination", target_index + length, target);
}

static __attribute__((cold)) void throw_bad_element(Thread *thread, const Class *source,
                                                    const Class *target) {
    AUTO_FREE char *source_name = class_external_name(source);
    AUTO_FREE char *target_name = class_external_name(target);
    if (class_is_subtype(target, source))
        throw_new(
            thread, STORE_EXCEPTION,
            "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
            "destination array, %s",
            source_name, target_name);
    else
        throw_new(thread, STORE_EXCEPTION, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  source_name, target_name);
}

// The arrays differ, as their types do. The elements before one that does not fit are copied.
static void copy_checked(Thread *thread, const Ref *from, Ref *to, int32_t length, const Class *source,
                         const Class *target) {
    int32_t count = 0;
    for (; count < length; count++) {
        Ref element = __atomic_load_n(&from[count], __ATOMIC_RELAXED);
        if (element && !class_is_subtype(object_class(element), target))
            break;
        to[count] = element;
    }
    card_mark_range(to, (size_t)count * sizeof(Ref));
    if (count < length)
        throw_bad_element(thread, source, target);
}

void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index,
                int32_t length) {
    if (UNLIKELY(!source || !target)) {
        throw_null_pointer(thread);
        return;
    }
    const Class *source_class = object_class(source), *target_class = object_class(target);
    BasicType element = source_class->element_type;
    if (UNLIKELY(!class_is_array(source_class) || !class_is_array(target_class) ||
                 element != target_class->element_type)) {
        throw_bad_types(thread, source_class, target_class);
        return;
    }
    if (UNLIKELY((source_index | target_index | length) < 0 || length > array_length(source) - source_index ||
                 length > array_length(target) - target_index)) {
        throw_bad_range(thread, source, source_index, target, target_index, length);
        return;
    }
    unsigned shift = type_size_shift(element);
    const char *from =
        (char *)object_at(source) + array_data_offset(element) + ((size_t)source_index << shift);
    char *to = (char *)object_at(target) + array_data_offset(element) + ((size_t)target_index << shift);
    if (source_class != target_class && !class_is_subtype(source_class->component, target_class->component)) {
        copy_checked(thread, (const Ref *)from, (Ref *)to, length, source_class->component,
                     target_class->component);
        return;
    }
    // The C library's memmove never splits an aligned element, so a racing reader sees whole references.
    memmove(to, from, (size_t)length << shift);
    if (element == TYPE_REFERENCE)
        card_mark_range(to, (size_t)length << shift);
}
