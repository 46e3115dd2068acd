// System.exit is intercepted before the shutdown hooks start, and unwinds the caller with an error. A program
// that catches it runs on for a while, which is counted as part of the call.
#include "runtime/jdk/repeat.h"

#include "runtime/base/clock.h"

#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <string.h>

static JDK_METHOD(set_input, "java/lang/System", "setIn", "(Ljava/io/InputStream;)V");
static JDK_METHOD(new_file_input, "java/io/FileInputStream", "<init>", "(Ljava/lang/String;)V");
static JDK_METHOD(new_buffered_input, "java/io/BufferedInputStream", "<init>", "(Ljava/io/InputStream;)V");

static bool is_repeating, has_exited;

BUILTIN(before_halt, "java/lang/Shutdown", "beforeHalt", NULL) {
    if (is_repeating) {
        has_exited = true;
        throw_new(thread, "java/lang/Error", "System.exit ends this call of main");
    }
    return VOID_VALUE;
}

// Opens the file again rather than rewinding it, since the program may have closed the stream.
static void replace_input(Thread *thread, const char *path) {
    Ref name = string_from_text(thread, path);
    Ref file = name ? call_java_constructor(thread, new_file_input, name) : 0;
    Ref buffered = file ? call_java_constructor(thread, new_buffered_input, file) : 0;
    if (buffered)
        call_java(thread, set_input, buffered);
}

static bool is_callable(const Method *method, const char *name) {
    static const char arguments[] = "([Ljava/lang/String;)";
    return strcmp(method->name->text, name) == 0 && method_is_static(method) &&
           (method->argument_count == 0 ||
            strncmp(method->descriptor->text, arguments, strlen(arguments)) == 0);
}

Method *repeat_find_method(Thread *thread, const char *name, Class **class) {
    *class = boot_load_main_class(thread);
    if (!name)
        return boot_main_method(thread, *class);
    const char *separator = strstr(name, "::");
    AUTO_FREE char *class_name = name_replace(format_text("%.*s", (int)(separator - name), name), '.', '/');
    *class = loader_load(thread, (*class)->loader, symbol_of(class_name));
    for (unsigned i = 0; *class && i < (*class)->method_count; i++)
        if (is_callable(&(*class)->methods[i], separator + strlen("::")))
            return &(*class)->methods[i];
    return NULL;
}

bool repeat_calls(Thread *thread, Class *class, Method *method, const Repetition *repetition, double *seconds,
                  size_t *count) {
    is_repeating = true;
    double deadline = clock_seconds() + repetition->budget_seconds;
    do {
        HANDLE_SCOPE(thread);
        if (repetition->input_path && *count > 0)
            replace_input(thread, repetition->input_path);
        has_exited = false;
        double start = clock_seconds();
        if (!thread->exception)
            boot_call_main(thread, class, method);
        seconds[*count] = clock_seconds() - start;
        if (thread->exception && !has_exited) {
            java_thread_finish(thread);
            return false;
        }
        thread->exception = 0;
    } while (++*count < repetition->limit && clock_seconds() < deadline);
    return true;
}
