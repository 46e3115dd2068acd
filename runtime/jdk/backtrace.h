// Stack traces in Throwable objects.
#pragma once

#include "runtime/base/types.h"

// Records the current stack in the throwable, as fillInStackTrace does. Runs no Java code and never throws:
// without memory the trace stays empty.
void backtrace_fill(Thread *thread, Handle throwable);
