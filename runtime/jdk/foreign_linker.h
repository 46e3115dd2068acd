// The VM's half of java.lang.foreign.Linker.
#pragma once

#include "runtime/interpreter/frame.h"

// MethodHandle.linkToNative, whose last argument is the NativeEntryPoint.
Value foreign_linker_call(Thread *thread, const Method *linker, const Slot *arguments);
