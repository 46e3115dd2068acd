// What the natives of java.lang.management share. Its classes are outside java.base, so they are looked up
// when they are used.
#pragma once

#include "runtime/classes/class.h"

#define VM_MANAGEMENT "sun/management/VMManagementImpl"

// A method of a class of the boot loader, or NULL after throwing.
Method *management_method(Thread *thread, const char *class_name, const char *name, const char *descriptor);
