// Profiles for the callees of a hot method that run as image code, which counts nothing.
#pragma once

#include "runtime/base/types.h"

// Follows the calls that the method's profile shows, as far as inlining might, and has each callee without a
// profile compiled at tier 3. Returns whether there are any to wait for. Never collects.
bool callees_start_profiling(Thread *thread, Method *method);
