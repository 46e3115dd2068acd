// java.lang.reflect objects and boxes, and the operations that reflection and JNI have in common.
#pragma once

#include "runtime/classes/class.h"

// The member behind a reflect.Method or Constructor, and behind a reflect.Field.
Method *reflection_method_of(Ref executable);
Field *reflection_field_of(Ref field);
Ref reflection_new_executable(Thread *thread, Method *method);
Ref reflection_new_field(Thread *thread, Field *field);

// A new box for a primitive value; a reference is returned as it is.
Ref box_create(Thread *thread, BasicType type, Value value);
// The primitive type in a box, with its value; TYPE_REFERENCE for any other object.
BasicType box_open(Ref box, Value *value);
// Applies the identity or a widening primitive conversion. Returns false if there is none.
bool value_widen(Value *value, BasicType from, BasicType to);

// These three also take the classes of primitive types. Null is an instance of nothing.
static inline bool reflection_is_assignable(const Class *from, const Class *to) {
    if (from->kind == CLASS_KIND_PRIMITIVE || to->kind == CLASS_KIND_PRIMITIVE)
        return from == to;
    return class_is_subtype(from, to);
}

static inline bool reflection_is_instance(Ref object, const Class *class) {
    return object && reflection_is_assignable(object_class(object), class);
}

static inline Class *reflection_superclass(const Class *class) {
    return class_is_interface(class) || class->kind == CLASS_KIND_PRIMITIVE ? NULL : class->super;
}

// Initialises the class and allocates an instance, or throws InstantiationException.
Ref reflection_allocate(Thread *thread, Class *class);
Ref reflection_new_array(Thread *thread, Class *component, int32_t length);
// What a call of the instance method runs, after checking the receiver. Collects only when it throws.
Method *reflection_select(Thread *thread, Method *method, Ref receiver, bool is_virtual);

// Fills an array one new element at a time. Stores `element`, unless making it threw; returns whether it did.
bool reflection_store_element(Thread *thread, Handle array, int32_t index, Ref element);
// The body of an attribute as a byte[], and the text that a Signature attribute names. Null if it is absent.
Ref reflection_attribute_bytes(Thread *thread, const Class *class, Attributes attributes, const char *name);
Ref reflection_signature(Thread *thread, const Class *class, Attributes attributes);
