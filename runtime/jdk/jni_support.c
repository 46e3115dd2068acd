// Direct buffers, and the other objects of the JDK that JNI functions look into.
#include "runtime/jdk/jni_support.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/threads/thread.h"

#include <stdio.h>

static JDK_CLASS(direct_buffer_interface, "sun/nio/ch/DirectBuffer");
static JDK_METHOD(direct_buffer_constructor, "java/nio/DirectByteBuffer", "<init>", "(JJ)V");
static JDK_FIELD(buffer_address_field, "java/nio/Buffer", "address", "J");
static JDK_FIELD(buffer_capacity_field, "java/nio/Buffer", "capacity", "I");
static JDK_FIELD(class_module_field, "java/lang/Class", "module", "Ljava/lang/Module;");
static JDK_CLASS(virtual_thread_class, "java/lang/BaseVirtualThread");
static JDK_FIELD(thread_name_field, "java/lang/Thread", "name", "Ljava/lang/String;");
static JDK_METHOD(print_stack_trace, "java/lang/Throwable", "printStackTrace", "()V");

Ref direct_buffer_create(Thread *thread, void *address, int64_t capacity) {
    return call_java_constructor(thread, direct_buffer_constructor, (int64_t)address, capacity);
}

void *direct_buffer_address(Ref buffer) {
    if (!reflection_is_instance(buffer, direct_buffer_interface))
        return NULL;
    return OBJECT_FIELD(void *, buffer, buffer_address_field);
}

int64_t direct_buffer_capacity(Ref buffer) {
    if (!reflection_is_instance(buffer, direct_buffer_interface))
        return -1;
    return OBJECT_FIELD(int32_t, buffer, buffer_capacity_field);
}

Ref jni_support_module_of(Ref mirror) {
    return object_get_ref(mirror, class_module_field);
}

bool jni_support_is_virtual_thread(Ref object) {
    return reflection_is_instance(object, virtual_thread_class);
}

void jni_support_describe_exception(Thread *thread) {
    Ref exception = thread->exception;
    thread->exception = 0;
    AUTO_FREE char *name = string_to_text(object_get_ref(thread->current, thread_name_field));
    fprintf(stderr, "Exception in thread \"%s\" ", name);
    call_java_virtual(thread, print_stack_trace, exception);
    thread->exception = 0;
}
