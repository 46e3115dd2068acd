// Making objects. A thread's buffer is a piece of eden, zeroed just before use and small enough to stay in
// the cache until then. Buffers start smaller still, so that many idle threads do not use eden up.
#include "runtime/heap/heap.h"

#include "runtime/base/flags.h"
#include "runtime/heap/collectors.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/threads/control.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

FLAG_BOOL(ExitOnOutOfMemoryError, false, "Exit with status 3 instead of throwing when the heap is full");

enum { FIRST_BUFFER_WORDS = 256, LARGEST_BUFFER_WORDS = 2048, OUT_OF_MEMORY_STATUS = 3 };

static void out_of_memory(Thread *thread, const char *message) {
    if (ExitOnOutOfMemoryError) {
        printf("Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        fflush(stdout);
        _exit(OUT_OF_MEMORY_STATUS);
    }
    throw_out_of_memory(thread, message);
}

static void zero(Ref start, size_t words) {
    Ref touched = start >= heap.young_start ? heap.eden.touched : heap.old.touched;
    if (start < touched)
        memset(object_at(start), 0, words_to_bytes(size_min(words, touched - start)));
}

static Ref take_with_new_buffer(Thread *thread, size_t words) {
    ThreadControl *control = thread->control;
    size_t buffer_words = size_max(control->buffer_words, FIRST_BUFFER_WORDS);
    Ref start = words > buffer_words / 2 ? 0 : heap_try_take(buffer_words);
    if (!start)
        return 0;
    zero(start, buffer_words);
    control->buffer_words = (uint32_t)size_min(buffer_words * 2, LARGEST_BUFFER_WORDS);
    // A buffer that follows the last one continues it.
    Ref object = start == thread->allocation_end ? (Ref)thread->allocation_top : start;
    thread->allocation_top = object + words;
    thread->allocation_end = start + buffer_words;
    return object;
}

// Under stress there are no buffers, so that every allocation comes here.
static __attribute__((noinline)) Ref take_slowly(Thread *thread, const Class *class, size_t words) {
    static uint64_t stress_count;
    if (CollectEvery && __atomic_add_fetch(&stress_count, 1, __ATOMIC_RELAXED) % (uint64_t)CollectEvery == 0)
        heap_collect_for_stress(thread);
    Ref object = CollectEvery ? 0 : take_with_new_buffer(thread, words);
    if (object)
        return object;
    if (!(object = heap_try_take(words)) && !(object = heap_collect_and_take(thread, words))) {
        out_of_memory(thread, "Java heap space");
        return 0;
    }
    zero(object, words);
    if (object < heap.young_start && class->kind != CLASS_KIND_PRIMITIVE_ARRAY)
        card_mark_range(object_at(object), words_to_bytes(words));
    return object;
}

static inline Ref allocate(Thread *thread, const Class *class, size_t size) {
    size_t words = size >> REF_SHIFT;
    Ref object = (Ref)thread->allocation_top;
    if (LIKELY(object + words <= thread->allocation_end))
        thread->allocation_top += words;
    else if (!(object = take_slowly(thread, class, words)))
        return 0;
    object_at(object)->class_offset = region_offset(class);
    return object;
}

Ref heap_allocate(Thread *thread, Class *class, size_t size) {
    return allocate(thread, class, size);
}

// The object may have been promoted meanwhile, and its caller counts on needing no card mark.
static Ref register_finalizer(Thread *thread, Ref object) {
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    if (!references_register_finalizer(thread, object))
        return 0;
    card_mark(object_at(*handle));
    return *handle;
}

Ref heap_new_object(Thread *thread, Class *class) {
    Ref object = allocate(thread, class, class->instance_size);
    return UNLIKELY(class->flags & CLASS_HAS_FINALIZER) && object ? register_finalizer(thread, object)
                                                                  : object;
}

static bool check_length(Thread *thread, int32_t length) {
    if (UNLIKELY(length < 0))
        throw_new(thread, "java/lang/NegativeArraySizeException", "%d", length);
    return length >= 0;
}

Ref heap_new_array(Thread *thread, Class *array_class, int32_t length) {
    if (UNLIKELY((uint32_t)length > ARRAY_MAXIMUM_LENGTH)) {
        if (check_length(thread, length))
            out_of_memory(thread, "Requested array size exceeds VM limit");
        return 0;
    }
    Ref array = allocate(thread, array_class, array_size_in_bytes(array_class->element_type, (size_t)length));
    if (array)
        OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

static Ref new_nested_arrays(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths) {
    HANDLE_SCOPE(thread);
    Handle array = handle_new(thread, heap_new_array(thread, array_class, lengths[0]));
    for (int32_t i = 0; *array && dimensions > 1 && i < lengths[0]; i++) {
        Ref element = new_nested_arrays(thread, array_class->component, dimensions - 1, lengths + 1);
        if (!element)
            return 0;
        array_set_ref(*array, i, element);
    }
    return *array;
}

Ref heap_new_multi_array(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths) {
    for (int i = 0; i < dimensions; i++)
        if (!check_length(thread, lengths[i]))
            return 0;
    Ref array = new_nested_arrays(thread, array_class, dimensions, lengths);
    if (array && array < heap.young_start)
        card_mark_range(object_at(array), object_size(array));
    return array;
}

Ref heap_clone(Thread *thread, Handle original) {
    const Class *class = object_class(*original);
    size_t size = object_size(*original);
    Ref copy = allocate(thread, class, size);
    if (!copy)
        return 0;
    memcpy(object_at(copy) + 1, object_at(*original) + 1, size - OBJECT_HEADER_SIZE);
    return class->flags & CLASS_HAS_FINALIZER ? register_finalizer(thread, copy) : copy;
}
