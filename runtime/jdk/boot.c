// Starting the class library from its class files.
#include "runtime/jdk/boot.h"

#include "runtime/classes/loader.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/jdk/unsafe.h"
#include "runtime/threads/thread.h"

#include <stdio.h>

static JDK_METHOD(first_phase, "java/lang/System", "initPhase1", "()V");
static JDK_METHOD(second_phase, "java/lang/System", "initPhase2", "(ZZ)I");
static JDK_METHOD(third_phase, "java/lang/System", "initPhase3", "()V");
static JDK_METHOD(print_version, "java/lang/VersionProps", "print", "(Z)V");
static JDK_FIELD(cause_field, "java/lang/Throwable", "cause", "Ljava/lang/Throwable;");

// Printing an exception in Java may not work yet.
static void check_step(const Thread *thread) {
    if (!thread->exception)
        return;
    for (Ref exception = thread->exception, previous = 0; exception && exception != previous;) {
        AUTO_FREE char *name = class_external_name(object_class(exception));
        AUTO_FREE char *text =
            exception_message(exception) ? string_to_text(exception_message(exception)) : NULL;
        fprintf(stderr, "%s%s%s%s\n", previous ? "Caused by: " : "", name, text ? ": " : "",
                text ? text : "");
        previous = exception;
        exception = object_get_ref(exception, cause_field);
    }
    fail("the JDK failed to start");
}

static void initialize(Thread *thread, const char *name) {
    Class *class = loader_load(thread, loader_boot(), symbol_of(name));
    if (class)
        class_initialize(thread, class);
    check_step(thread);
}

// The library's initialisers depend on one another, and only work in this order.
void boot_jdk(Thread *thread) {
    initialize(thread, "java/lang/String");
    initialize(thread, "java/lang/System");
    initialize(thread, "java/lang/Class");
    java_thread_create_main(thread);
    check_step(thread);
    initialize(thread, "java/lang/Module");
    initialize(thread, "jdk/internal/misc/UnsafeConstants");
    unsafe_constants_set();
    initialize(thread, "java/lang/reflect/Method");
    initialize(thread, "java/lang/ref/Finalizer");
    call_java(thread, first_phase);
    check_step(thread);

    exceptions_prepare(thread);
    check_step(thread);
    // These may be thrown first when the stack is nearly used up, where an initialiser would fail for good.
    initialize(thread, "java/lang/NullPointerException");
    initialize(thread, "java/lang/ClassCastException");
    initialize(thread, "java/lang/ArrayIndexOutOfBoundsException");
    initialize(thread, "java/lang/ArrayStoreException");
    initialize(thread, "java/lang/ArithmeticException");
    initialize(thread, "java/lang/IllegalMonitorStateException");
    initialize(thread, "java/lang/invoke/MethodHandle");
    initialize(thread, "java/lang/invoke/ResolvedMethodName");
    initialize(thread, "java/lang/invoke/MemberName");
    initialize(thread, "java/lang/invoke/MethodHandleNatives");

    // The module system prints its own reason for failing.
    if (call_java(thread, second_phase, false, false).i != 0)
        vm_exit(thread, 1);
    check_step(thread);
    call_java(thread, third_phase);
    check_step(thread);
}

void boot_print_version(Thread *thread, bool to_standard_error) {
    call_java(thread, print_version, to_standard_error);
    check_step(thread);
}
