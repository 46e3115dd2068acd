// What is kept of an exception that must be reported again later.
#include "runtime/jdk/initializer_error.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/threads/thread.h"

static JDK_FIELD(cause_field, "java/lang/Throwable", "cause", "Ljava/lang/Throwable;");
static JDK_FIELD(backtrace_field, "java/lang/Throwable", "backtrace", "Ljava/lang/Object;");
static JDK_FIELD(stack_trace_field, "java/lang/Throwable", "stackTrace", "[Ljava/lang/StackTraceElement;");
static JDK_METHOD(get_stack_trace_method, "java/lang/Throwable", "getStackTrace",
                  "()[Ljava/lang/StackTraceElement;");
static JDK_FIELD(thread_name_field, "java/lang/Thread", "name", "Ljava/lang/String;");

Ref throwable_cause(Ref throwable) {
    Ref cause = object_get_ref(throwable, cause_field);
    return cause == throwable ? 0 : cause;
}

static char *text_or_empty(Ref string) {
    return string ? string_to_text(string) : allocate_zeroed(1);
}

Ref initializer_error_describe(Thread *thread) {
    static const char error_class[] = "java/lang/ExceptionInInitializerError";
    // An initialiser that fails because of this attempt must not start another.
    static __thread bool is_describing;
    if (is_describing)
        return 0;
    is_describing = true;
    HANDLE_SCOPE(thread);
    Handle original = handle_new(thread, thread->exception);
    AUTO_FREE char *name = class_external_name(object_class(*original));
    AUTO_FREE char *message = text_or_empty(exception_message(*original));
    AUTO_FREE char *thread_name =
        text_or_empty(thread->current ? object_get_ref(thread->current, thread_name_field) : 0);
    throw_new(thread, error_class, "Exception %s%s%s [in thread \"%s\"]", name,
              exception_message(*original) ? ": " : "", message, thread_name);
    Handle error = handle_new(thread, exception_is(thread, error_class) ? thread->exception : 0);
    thread->exception = 0;
    if (*error) {
        Ref trace = call_java(thread, get_stack_trace_method, *original).ref;
        if (!thread->exception) {
            object_set_ref(*error, stack_trace_field, trace);
            object_set_ref(*error, backtrace_field, 0);
        }
    }
    thread->exception = *original;
    is_describing = false;
    return *error;
}
