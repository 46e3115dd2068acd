// The parts of JNI that depend on particular classes of the JDK.
#pragma once

#include "runtime/base/types.h"

Ref direct_buffer_create(Thread *thread, void *address, int64_t capacity);
// NULL and -1 for any object but a direct buffer.
void *direct_buffer_address(Ref buffer);
int64_t direct_buffer_capacity(Ref buffer);

Ref jni_support_module_of(Ref mirror);
bool jni_support_is_virtual_thread(Ref object);
// Prints the pending exception to standard error, and clears it.
void jni_support_describe_exception(Thread *thread);
