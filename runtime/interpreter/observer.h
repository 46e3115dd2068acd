// Watching the interpreter one instruction at a time, as early initialisation does.
#pragma once

#include "runtime/interpreter/frame.h"

// Applies to the calls into the interpreter that begin while it is set. It is called before each instruction,
// with the operands ending at thread->java_top. If it throws and returns false, the frame ends without
// looking for a handler. It may take back a class's initialisation, so no instruction is linked for good to a
// class that was initialised meanwhile.
extern bool (*interpreter_observer)(Thread *thread, const Frame *frame, uint32_t bci);
