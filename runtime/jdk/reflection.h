// java.lang.reflect objects and boxes.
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
