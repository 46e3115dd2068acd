// Making the exceptions that the VM throws, and finding their handlers.
#include "runtime/jdk/exceptions.h"

#include "runtime/classes/internal.h"
#include "runtime/classes/loader.h"
#include "runtime/classes/resolve.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/backtrace.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/module.h"
#include "runtime/threads/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static JDK_FIELD(message_field, "java/lang/Throwable", "detailMessage", "Ljava/lang/String;");
static JDK_FIELD(cause_field, "java/lang/Throwable", "cause", "Ljava/lang/Throwable;");
static JDK_FIELD(stack_trace_field, "java/lang/Throwable", "stackTrace", "[Ljava/lang/StackTraceElement;");
static JDK_FIELD(suppressed_field, "java/lang/Throwable", "suppressedExceptions", "Ljava/util/List;");

// Errors that must be made when no constructor can run are copies of the first two. The third is thrown
// itself when even a copy does not fit, and is immutable so that it can be shared.
static SAVED Root stack_overflow_model, out_of_memory_model, last_out_of_memory;

// Constructs an exception from at most one argument. Returns null with another one pending if that fails.
static Ref construct(Thread *thread, const char *class_name, const char *descriptor, const Ref *argument) {
    Class *class = loader_load(thread, loader_boot(), symbol_of(class_name));
    if (!class)
        return 0;
    Method *constructor = class_declared_method(class, symbol_of("<init>"), symbol_of(descriptor));
    if (!constructor)
        fatal("%s has no constructor %s", class_name, descriptor);
    return call_java_constructor(thread, constructor, handle_ref(argument));
}

static void throw_formatted(Thread *thread, const char *class_name, Ref cause, const char *format,
                            va_list list) {
    HANDLE_SCOPE(thread);
    Handle held_cause = handle_new(thread, cause), message = NULL;
    AUTO_FREE char *text = NULL;
    if (format && vasprintf(&text, format, list) < 0)
        text = NULL;
    if (class_state(jdk_string_class) != CLASS_INITIALIZED)
        fail("the JDK failed to start: %s: %s", class_name, text ? text : "");
    thread->exception = 0;
    if (text)
        message = handle_new(thread, string_from_text(thread, text));
    Ref exception = thread->exception
                        ? 0
                        : construct(thread, class_name, message ? "(Ljava/lang/String;)V" : "()V", message);
    if (!exception)
        return;
    if (*held_cause)
        object_set_ref(exception, cause_field, *held_cause);
    thread->exception = exception;
}

void throw_new(Thread *thread, const char *class_name, const char *format, ...) {
    va_list list;
    va_start(list, format);
    throw_formatted(thread, class_name, 0, format, list);
    va_end(list);
}

void throw_caused(Thread *thread, const char *class_name, const char *format, ...) {
    va_list list;
    va_start(list, format);
    throw_formatted(thread, class_name, thread->exception, format, list);
    va_end(list);
}

void throw_wrapped(Thread *thread, const char *class_name) {
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, thread->exception);
    thread->exception = 0;
    Ref exception = construct(thread, class_name, "(Ljava/lang/Throwable;)V", cause);
    if (exception)
        thread->exception = exception;
}

void throw_null_pointer(Thread *thread) {
    throw_new(thread, "java/lang/NullPointerException", NULL);
}

void throw_division_by_zero(Thread *thread) {
    throw_new(thread, "java/lang/ArithmeticException", "/ by zero");
}

void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length) {
    throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d",
              index, length);
}

void throw_class_cast(Thread *thread, const Class *actual, const Class *target) {
    AUTO_FREE char *actual_name = class_external_name(actual);
    AUTO_FREE char *target_name = class_external_name(target);
    AUTO_FREE char *places = module_describe_classes(actual, target);
    throw_new(thread, "java/lang/ClassCastException", "class %s cannot be cast to class %s (%s)", actual_name,
              target_name, places);
}

void throw_array_store(Thread *thread, const Class *value_class) {
    AUTO_FREE char *name = class_external_name(value_class);
    throw_new(thread, "java/lang/ArrayStoreException", "%s", name);
}

void throw_illegal_monitor_state(Thread *thread) {
    throw_new(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

void throw_not_implemented(Thread *thread, const Class *receiver, const Class *interface) {
    AUTO_FREE char *receiver_name = class_external_name(receiver);
    AUTO_FREE char *interface_name = class_external_name(interface);
    throw_new(thread, "java/lang/IncompatibleClassChangeError",
              "Class %s does not implement the requested interface %s", receiver_name, interface_name);
}

static void throw_not_defined(Thread *thread, const Method *method, const char *receiver_name) {
    AUTO_FREE char *signature = method_signature_text(NULL, method->name, method->descriptor);
    AUTO_FREE char *holder_name = class_external_name(method->holder);
    throw_new(thread, "java/lang/AbstractMethodError",
              "Receiver class %s does not define or inherit an implementation of the resolved method "
              "'abstract %s' of %s %s.",
              receiver_name, signature, class_kind_word(method->holder), holder_name);
}

void throw_abstract_method(Thread *thread, const Method *method, const Class *receiver) {
    AUTO_FREE char *method_name = method_external_name(method);
    AUTO_FREE char *receiver_name = class_external_name(receiver);
    if (method->flags & METHOD_CONFLICT)
        throw_new(thread, "java/lang/IncompatibleClassChangeError",
                  "Conflicting default methods for '%s' in %s", method_name, receiver_name);
    else if (method->flags & METHOD_INACCESSIBLE)
        throw_new(thread, "java/lang/IllegalAccessError", "'%s'", method_name);
    else
        throw_not_defined(thread, method, receiver_name);
}

static Root make_model(Thread *thread, const char *class_name, const char *message) {
    throw_new(thread, class_name, message ? "%s" : NULL, message);
    if (!exception_is(thread, class_name))
        return NULL;
    Root model = root_create(arena_permanent(), thread->exception);
    thread->exception = 0;
    return model;
}

bool exceptions_prepare(Thread *thread) {
    if (!(stack_overflow_model = make_model(thread, "java/lang/StackOverflowError", NULL)) ||
        !(out_of_memory_model = make_model(thread, "java/lang/OutOfMemoryError", NULL)) ||
        !(last_out_of_memory = make_model(thread, "java/lang/OutOfMemoryError", "Java heap space")))
        return false;
    object_set_ref(*last_out_of_memory, cause_field, 0);
    object_set_ref(*last_out_of_memory, stack_trace_field, 0);
    object_set_ref(*last_out_of_memory, suppressed_field, 0);
    return true;
}

static void throw_copy(Thread *thread, Root model, const char *message) {
    static __thread bool is_copying; // the copy may run out of memory itself
    if (!last_out_of_memory)
        fail("the JDK failed to start: %s", message ? message : "the stack is too small");
    if (is_copying) {
        thread->exception = *last_out_of_memory;
        return;
    }
    HANDLE_SCOPE(thread);
    is_copying = true;
    thread->exception = 0;
    Handle text = handle_new(thread, message ? string_from_text(thread, message) : 0);
    Handle error = handle_new(thread, thread->exception ? 0 : heap_clone(thread, model));
    if (*error) {
        object_set_ref(*error, message_field, *text);
        object_set_ref(*error, cause_field, *error); // Throwable's way to say that none is set yet
        backtrace_fill(thread, error);
        thread->exception = *error;
    }
    is_copying = false;
}

void throw_out_of_memory(Thread *thread, const char *message) {
    throw_copy(thread, out_of_memory_model, message);
}

void throw_stack_overflow(Thread *thread) {
    throw_copy(thread, stack_overflow_model, NULL);
}

bool exception_is(const Thread *thread, const char *class_name) {
    for (const Class *class = thread->exception ? object_class(thread->exception) : NULL; class;
         class = class->super)
        if (class->loader == loader_boot() && strcmp(class->name->text, class_name) == 0)
            return true;
    return false;
}

Ref exception_message(Ref exception) {
    return object_get_ref(exception, message_field);
}

// Resolves with the pending exception set aside. If that fails, the new error takes its place.
static const Class *resolve_catch_type(Thread *thread, Class *from, unsigned index) {
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, thread->exception);
    thread->exception = 0;
    const Class *class = resolve_class(thread, from, index);
    if (class)
        thread->exception = *exception;
    return class;
}

int32_t exception_find_handler(Thread *thread, const Method *method, uint32_t bci) {
    for (unsigned i = 0; i < method->handler_count; i++) {
        const ExceptionHandler *handler = &method->handlers[i];
        if (bci < handler->start || bci >= handler->end)
            continue;
        if (!handler->catch_type)
            return handler->handler;
        const Class *caught = resolve_catch_type(thread, method->holder, handler->catch_type);
        if (caught && class_is_subtype(object_class(thread->exception), caught))
            return handler->handler;
    }
    return -1;
}
