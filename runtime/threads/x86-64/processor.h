// What threads need to know about the processor.
#pragma once

#include "runtime/base/types.h"

#include <errno.h>
#include <ucontext.h>

// One turn of a spinning wait.
static inline void processor_relax(void) {
    __builtin_ia32_pause();
}

// Where a signal arrived.
static inline const uint8_t *context_instruction(const ucontext_t *context) {
    return (const uint8_t *)context->uc_mcontext.gregs[REG_RIP]; // NOLINT(performance-no-int-to-ptr)
}

// Whether the signal woke a blocking system call, which has either failed or is about to be repeated. The
// instruction leaves the address that follows it in rcx.
static inline bool context_was_blocked(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] + 2 ||
           (registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR);
}
