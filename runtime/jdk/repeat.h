// Calling a program's method again and again in one process, to time it.
#pragma once

#include "runtime/base/types.h"

typedef struct Repetition {
    size_t limit;           // the most calls to make
    double budget_seconds;  // no call but the first starts after this long
    const char *input_path; // what the standard input is, so that each call can read it afresh; or NULL
} Repetition;

// The program's main method if `name` is NULL. Otherwise the static method CLASS::NAME that takes nothing or
// a String[], or NULL if there is none.
Method *repeat_find_method(Thread *thread, const char *name, Class **class);

// Stores the time of each call, and counts the calls as it goes. System.exit ends only the call. Returns
// false, having printed it, if the method throws an exception.
bool repeat_calls(Thread *thread, Class *class, Method *method, const Repetition *repetition, double *seconds,
                  size_t *count);
