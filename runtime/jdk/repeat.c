// System.exit is intercepted before the shutdown hooks start, and unwinds the caller with an error. A program
// that catches it runs on for a while, which is counted as part of the call.
#include "runtime/jdk/repeat.h"

#include "runtime/base/clock.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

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

bool repeat_main(Thread *thread, const Repetition *repetition, double *seconds, size_t *count) {
    Class *main_class = boot_load_main_class(thread);
    Method *main_method = boot_main_method(thread, main_class);
    is_repeating = true;
    double deadline = clock_seconds() + repetition->budget_seconds;
    do {
        HANDLE_SCOPE(thread);
        if (repetition->input_path && *count > 0)
            replace_input(thread, repetition->input_path);
        has_exited = false;
        double start = clock_seconds();
        if (!thread->exception)
            boot_call_main(thread, main_class, main_method);
        seconds[*count] = clock_seconds() - start;
        if (thread->exception && !has_exited) {
            java_thread_finish(thread);
            return false;
        }
        thread->exception = 0;
    } while (++*count < repetition->limit && clock_seconds() < deadline);
    return true;
}
