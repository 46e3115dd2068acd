// -XX:+PrintCompilation, in HotSpot's columns, and -XX:+TraceDeoptimization.
#pragma once

#include "compiler/code/code.h"
#include "compiler/profile/method_profile.h"

// What a line of the log is about. Image code has the id 0.
typedef struct LogSubject {
    const Method *method;
    uint32_t id;
    int32_t osr_bci;
    Tier tier;
} LogSubject;

void log_start(void);
// Of a clock that never goes back.
uint64_t log_microseconds(void);

// Both `event` and `detail` may be NULL.
void log_compilation(LogSubject subject, const char *event, const char *detail);
void log_trap(const CompiledCode *code, const Method *method, uint32_t bci, TrapReason reason);
