// Stack traces, in Throwable objects and as StackTraceElement arrays.
#pragma once

#include "runtime/base/errors.h"
#include "runtime/interpreter/frame.h"

// Records the current stack in the throwable, as fillInStackTrace does. Runs no Java code and never throws:
// without memory the trace stays empty.
void backtrace_fill(Thread *thread, Handle throwable);

// Where the throwable was made. False if that is not known, or was in a hidden frame.
bool backtrace_origin(Ref throwable, Activation *origin);

// The frames of a thread that is current or stopped, innermost first and without the hidden ones. Their
// classes stay loaded for as long as the handles that this makes on `thread`. Never collects.
typedef VECTOR(Activation) Activations;
Activations backtrace_capture(Thread *thread, Thread *target, size_t limit);
// A new StackTraceElement[].
Ref backtrace_to_elements(Thread *thread, const Activations *activations);
bool backtrace_fill_element(Thread *thread, Handle element, Activation activation);
