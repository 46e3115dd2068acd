// The builder's access to the JDK's private members. Unlike the tables of members.h, it loads nothing until
// it is used, so ordinary runs do not pay for it. A member that is missing ends the process with its name.
#pragma once

#include "runtime/jdk/snapshot/snapshot.h"

// Classes of the boot loader.
Class *named_class(Thread *thread, const char *name); // loads and initialises it
Class *named_class_if_initialized(const char *name);

// These search the superclasses too.
Field *named_field(const Class *class, const char *name);
Method *named_method(const Class *class, const char *name, const char *descriptor);

Ref named_get(Ref object, const char *field);
void named_set(Ref object, const char *field, Ref value);
Ref named_get_static(const Class *class, const char *field);
void named_set_static(const Class *class, const char *field, Ref value);

// Calls an instance method without parameters.
Value named_call(Thread *thread, Ref receiver, const char *name, const char *descriptor);
// The elements of a Collection, as an array.
Ref collection_elements(Thread *thread, Ref collection);

// Ends the process if an exception is pending.
void snapshot_check(Thread *thread, const char *activity);
