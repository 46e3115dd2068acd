// Finding the code of a native method.
//
// Method.builtin remembers the outcome in a form that an image can keep: 0 before the first search, then the
// position of a builtin counted from 1, or BINDING_JNI plus the number of the JDK library that has the
// function, if that is known. Addresses are kept in the MethodState.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/native/native.h"

enum { BINDING_JNI = 0x8000 };

extern const Builtin __start_aotc_builtins[], __stop_aotc_builtins[];

// Searches the builtins, and returns the new value of Method.builtin.
uint16_t binding_classify(Method *method);
// Finds a JNI function by its name, or throws UnsatisfiedLinkError.
void *binding_find_function(Thread *thread, Method *method);

// What RegisterNatives does for one method. NULL makes the next call search by name again.
void native_set_function(Method *method, void *function);
void *native_get_function(const Method *method);
