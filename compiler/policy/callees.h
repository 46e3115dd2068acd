// Profiles for the callees of a hot method that run as image code, which counts nothing.
//
// Building the method's graph shows which profiles are missing. The compilation is then given up, those
// callees are compiled at tier 3, and the method is tried again a little later, when the next level of calls
// shows.
#pragma once

#include "compiler/profile/method_record.h"
#include "compiler/ssa/compilation.h"

// Call after ssa_build. Returns whether the compilation should be given up for now. Never collects.
bool callees_start_profiling(const Compilation *compilation);
// Whether it is too early to try again.
bool callees_are_awaited(const MethodRecord *record);
