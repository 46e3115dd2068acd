// Allocation and collection, as the rest of the VM sees them.
//
// Each thread allocates by advancing thread->allocation_top towards allocation_end over memory that is
// already zero; compiled code does the same inline. These functions throw OutOfMemoryError.
#pragma once

#include "runtime/heap/object.h"

// Call once, after an image, if any, is mapped.
void heap_start(void);

// `size` is in bytes, a multiple of 8. The object is zero but for its class. The cards of an object that is
// too large for the nursery start dirty, so stores into any new object need no mark until the next safepoint.
Ref heap_allocate(Thread *thread, Class *class, size_t size);
// Does not initialise the class. Registers the object for finalization if its class asks for that.
Ref heap_new_object(Thread *thread, Class *class);
// Also throws NegativeArraySizeException.
Ref heap_new_array(Thread *thread, Class *array_class, int32_t length);
Ref heap_new_multi_array(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths);
Ref heap_clone(Thread *thread, Handle original);

size_t object_size(Ref object);
// Visits every reference field or element, a Reference's referent and a mirror's statics included.
void object_visit_references(Ref object, RefVisitor visit, void *context);
// The barrier for a store at an address whose kind of holder is not known, as with Unsafe.
void object_mark_stored(Ref object, const void *address);
// The barrier for a bulk store into an array.
void card_mark_range(const void *start, size_t size);

// System.arraycopy, with all of its checks. Collects only when it throws.
void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index,
                int32_t length);

// A full collection, as System.gc() asks for.
void heap_collect(Thread *thread);
size_t heap_maximum_bytes(void);

// For the image builder, before it runs Java code: collections use one thread, keep no clock and wake no
// service thread, so that the same run lays out the same heap.
void heap_prepare_for_image(void);
// For the image builder, while no other thread runs Java code: moves every live object into SPACE_IMAGE_HEAP,
// updates all roots, and leaves in saved memory whatever the collector needs to scan that space later.
void heap_move_to_image(Thread *thread);
void heap_for_each_image_object(void (*visit)(Ref object, void *context), void *context);
