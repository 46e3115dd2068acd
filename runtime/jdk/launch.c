// Running the program's main method, and ending the process.
#include "runtime/heap/heap.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/jar_check.h"
#include "runtime/native/native.h"
#include "runtime/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELPER "sun/launcher/LauncherHelper"

static JDK_METHOD(check_and_load_main, HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");
static JDK_METHOD(make_platform_string, HELPER, "makePlatformString", "(Z[B)Ljava/lang/String;");
static JDK_FIELD(no_arguments_field, HELPER, "noArgMain", "Z");
static JDK_METHOD(run_shutdown_hooks, "java/lang/Shutdown", "shutdown", "()V");

_Static_assert(LAUNCH_CLASS == 1 && LAUNCH_SOURCE == 4, "the launcher's own numbers");

// Decodes a word of the command line in the locale's encoding. They all agree on ASCII.
static Ref platform_string(Thread *thread, const char *text) {
    size_t length = 0;
    while (text[length] && (uint8_t)text[length] < 0x80)
        length++;
    if (!text[length])
        return string_from_utf8(thread, text, length);
    length = strlen(text);
    Ref bytes = heap_new_array(thread, class_primitive_array(TYPE_BYTE), (int32_t)length);
    if (!bytes)
        return 0;
    memcpy(ARRAY_DATA(char, bytes), text, length); // NOLINT(bugprone-not-null-terminated-result): a byte[]
    return call_java(thread, make_platform_string, true, bytes).ref;
}

static Ref program_arguments(Thread *thread) {
    HANDLE_SCOPE(thread);
    int32_t count = (int32_t)vm_options.program_arguments.count;
    Class *array_class = class_array_of(thread, jdk_string_class);
    Handle array = handle_new(thread, array_class ? heap_new_array(thread, array_class, count) : 0);
    for (int32_t i = 0; !thread->exception && i < count; i++) {
        Ref argument = platform_string(thread, vm_options.program_arguments.items[i]);
        array_set_ref(*array, i, argument);
    }
    return *array;
}

Class *boot_load_main_class(Thread *thread) {
    if (vm_options.launch_mode == LAUNCH_JAR)
        jar_check(vm_options.launch_target);
    Ref target = platform_string(thread, vm_options.launch_target);
    Ref mirror =
        target ? call_java(thread, check_and_load_main, true, vm_options.launch_mode, target).ref : 0;
    if (!mirror) {
        java_thread_finish(thread);
        vm_exit(thread, 1);
    }
    return mirror_class(mirror);
}

Method *boot_main_method(UNUSED Thread *thread, Class *main_class) {
    bool has_no_arguments = OBJECT_FIELD(bool, class_mirror(check_and_load_main->holder), no_arguments_field);
    Method *method = class_find_method(main_class, symbol_of("main"),
                                       symbol_of(has_no_arguments ? "()V" : "([Ljava/lang/String;)V"));
    CHECK(method); // the library has just found it
    return method;
}

// call_java ignores the arguments of a main method that takes none.
void boot_call_main(Thread *thread, Class *main_class, Method *main_method) {
    HANDLE_SCOPE(thread);
    Handle arguments = handle_new(thread, program_arguments(thread));
    if (thread->exception || !class_initialize(thread, main_class))
        return;
    if (method_is_static(main_method)) {
        call_java(thread, main_method, *arguments);
        return;
    }
    Ref instance = call_java_constructor(
        thread, class_declared_method(main_class, symbol_of("<init>"), symbol_of("()V")));
    if (instance)
        call_java_virtual(thread, main_method, instance, *arguments);
}

void boot_run_main(Thread *thread, Class *main_class, Method *main_method) {
    boot_call_main(thread, main_class, main_method);
    int status = thread->exception ? 1 : 0;
    java_thread_finish(thread);
    java_threads_await_last(thread);
    call_java(thread, run_shutdown_hooks);
    thread->exception = 0;
    vm_exit(thread, status);
}

void vm_exit(Thread *thread, int status) {
    if (hooks.before_exit)
        hooks.before_exit(thread, status);
    // Not _exit: native libraries may have exit handlers and buffered output.
    exit(status);
}

BUILTIN(halt, "java/lang/Shutdown", "halt0", NULL) {
    vm_exit(thread, (int32_t)arguments[0]);
}
