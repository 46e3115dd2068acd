// The tier policy: which method is compiled when, and when its code has failed too often.
//
//     interpreter --> 3 --> 4      the usual way
//     interpreter --> 1            a trivial method, or one that tier 4 cannot compile
//     interpreter --> 2 --> 3      while the queue of tier 4 is long
//     image code  --> 3 --> 4      a method that the sampler finds hot
//
// Loops are only entered from the interpreter. So a long loop in tier 3 code moves up by deoptimising at its
// header once better code for it is ready.
//
// Counts and limits are read and written without locks: a lost update only moves a decision a little.
#pragma once

#include "compiler/code/code.h"

// Sets the interpreter's first limits and its two hooks.
void policy_start(CompilerMode mode);
// Whether hot code may go on to tier 4.
bool policy_optimizes(void);

// From code of tiers 2 and 3, when a counter has reached its limit.
// These may collect, but do not throw.
void policy_calls_counted(Thread *thread, Method *method);
void policy_loops_counted(Thread *thread, Method *method, uint32_t bci);

// The sampler has found the thread in image code.
void policy_image_code_sampled(Thread *thread, CompiledCode *code);

// A TrapHandler.
void policy_trapped(Thread *thread, CompiledCode *code, Method *method, uint32_t bci, uint32_t reason);
