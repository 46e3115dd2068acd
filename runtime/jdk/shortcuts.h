// The common cases of String's smallest methods, in C. Interpreted, each is a chain of calls or a loop, and
// together they are a third of what loading classes and spinning lambdas costs.
#pragma once

#include "runtime/interpreter/frame.h"

// Gives the method's int or boolean result, or returns false to leave the call to its bytecode. Never
// collects.
typedef bool (*Shortcut)(const Slot *arguments, int32_t *result);

// NULL if the method has none.
Shortcut shortcut_for(const Method *method);
