// What is kept of an exception that must be reported again later.
#pragma once

#include "runtime/base/types.h"

// An ExceptionInInitializerError with the text and stack trace of the pending exception, which stays pending;
// or null if none can be made. Unlike the exception, it keeps no class alive.
Ref initializer_error_describe(Thread *thread);

// Null if it has none.
Ref throwable_cause(Ref throwable);
