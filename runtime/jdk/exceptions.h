// Throwing from C. Each function replaces the pending exception, with OutOfMemoryError or StackOverflowError
// if it cannot make the one that was asked for.
#pragma once

#include "runtime/base/types.h"

// `class_name` is a class of the boot loader, such as "java/lang/LinkageError". `format` may be NULL.
void throw_new(Thread *thread, const char *class_name, const char *format, ...) PRINTF_LIKE(3);
// The same, with the pending exception as the cause.
void throw_caused(Thread *thread, const char *class_name, const char *format, ...) PRINTF_LIKE(3);
// Passes the pending exception to the class's constructor that takes only a Throwable.
void throw_wrapped(Thread *thread, const char *class_name);

// What instructions throw, with HotSpot's messages.
void throw_null_pointer(Thread *thread);
void throw_division_by_zero(Thread *thread);
void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length);
void throw_class_cast(Thread *thread, const Class *actual, const Class *target);
void throw_array_store(Thread *thread, const Class *value_class);
void throw_illegal_monitor_state(Thread *thread);
void throw_not_implemented(Thread *thread, const Class *receiver, const Class *interface);
// For a call that selected `method`, which is abstract or a stand-in.
void throw_abstract_method(Thread *thread, const Method *method, const Class *receiver);

// During boot: makes the errors that the next two copy.
bool exceptions_prepare(Thread *thread);
// These run no Java code. The first needs no free memory; the second is for thread_throw_stack_overflow.
void throw_out_of_memory(Thread *thread, const char *message);
void throw_stack_overflow(Thread *thread);

// Whether the pending exception is an instance of the named class of the boot loader. Never collects.
bool exception_is(const Thread *thread, const char *class_name);
// A Throwable's detail message, or null.
Ref exception_message(Ref exception);
// The bci of the handler in `method` for the pending exception at `bci`, or -1. It resolves catch types, and
// goes on with the linkage error if that fails.
int32_t exception_find_handler(Thread *thread, const Method *method, uint32_t bci);
