// java.lang.Class objects.
#pragma once

#include "runtime/classes/class.h"

// The injected field that holds the region offset of the Class.
extern uint32_t mirror_class_field;

static inline Class *mirror_class(Ref mirror) {
    return region_address(OBJECT_FIELD(uint32_t, mirror, mirror_class_field));
}

// Sets the mirror's module field from the class's package.
void mirror_update_module(Class *class);
// Gives the static fields the values they have before the initialiser runs: zero, or their ConstantValue.
bool mirror_reset_statics(Thread *thread, Class *class);

// Makes the mirror of a class that is not yet visible. Either handle may be NULL. Does nothing until
// mirrors_start, which makes the mirrors of the classes that were loaded before java.lang.Class was known.
bool mirror_create(Thread *thread, Class *class, Handle protection_domain, Handle class_data);
void mirrors_start(Thread *thread);
