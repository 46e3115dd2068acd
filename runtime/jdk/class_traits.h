// What the VM must know about particular classes of the JDK while it builds them.
#pragma once

#include "runtime/classes/class.h"

// The flags that the body of a RuntimeVisibleAnnotations attribute asks for.
uint16_t traits_of_method_annotations(const Class *class, const uint8_t *annotations);
uint8_t traits_of_field_annotations(const Class *class, const uint8_t *annotations);

// For a class of the boot loader whose members have been read: sets its kind, and marks its intrinsic and
// signature polymorphic methods.
void traits_classify(Class *class);
// Whether the class as a whole is @Contended, so that its instances should not share a cache line.
bool traits_is_contended(const Class *class);
// Whether it is the field that makes a Reference weak.
bool traits_is_referent(const Field *field);
// Calls `place` for the offset of each field that JDK_INJECTED_FIELD adds to the class.
void members_inject_fields(const Class *class, uint32_t (*place)(void *layout), void *layout);
