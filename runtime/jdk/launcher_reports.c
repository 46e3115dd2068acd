// Calls into sun.launcher.LauncherHelper.
#include "runtime/jdk/launcher_reports.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/options.h"
#include "runtime/threads/thread.h"

#define HELPER "sun/launcher/LauncherHelper"

static JDK_METHOD(list_modules, HELPER, "listModules", "()V");
static JDK_METHOD(describe_module, HELPER, "describeModule", "(Ljava/lang/String;)V");
static JDK_METHOD(show_settings, HELPER, "showSettings", "(ZLjava/lang/String;JJJ)V");

static void exit_if_thrown(Thread *thread) {
    if (!thread->exception)
        return;
    java_thread_finish(thread);
    vm_exit(thread, 1);
}

void launcher_list_modules(Thread *thread) {
    call_java(thread, list_modules);
    exit_if_thrown(thread);
}

void launcher_describe_module(Thread *thread, const char *name) {
    Ref string = string_from_text(thread, name);
    if (string)
        call_java(thread, describe_module, string);
    exit_if_thrown(thread);
}

void launcher_show_settings(Thread *thread, const char *option) {
    Ref string = string_from_text(thread, option);
    if (string)
        call_java(thread, show_settings, true, string, (int64_t)vm_options.initial_heap,
                  (int64_t)vm_options.maximum_heap, (int64_t)vm_options.stack_size);
    exit_if_thrown(thread);
}
