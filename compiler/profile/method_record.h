// What the compiler knows about a method in this process. It hangs from MethodState.compiler, is made on
// first need, and is released with the method's loader.
#pragma once

#include "compiler/profile/method_profile.h"
#include "runtime/base/errors.h"

typedef struct MethodRecord {
    Method *method;
    struct MethodRecord *next; // in the list of all records
    MethodProfile *profile;
    VECTOR(TrapRecord) traps; // private to method_profile.c

    // Private to policy/installed.c.
    struct CompiledCode *standby; // valid code that the entry slot can go back to
    VECTOR(struct CompiledCode *) loop_codes;
    // Private to policy/queue.c: a task is waiting or running, for the entry and for a loop.
    bool is_queued[2];

    // The rest guides the policy, which reads and writes it without a lock.
    uint8_t refused_tiers[2]; // a bit for each tier that could not compile it, likewise
    bool is_sampled_hot;
    uint8_t holds;                       // how often tier 4 has waited for the profiles of callees
    uint16_t samples;                    // in its image code
    uint16_t retirements;                // of its code, because that had failed
    uint32_t recent_traps;               // since the last retirement
    uint32_t calls_before, loops_before; // the profile's counts when this round of profiling began
    uint32_t interpreted_loops_before;   // the interpreter's count when code was last installed
    uint64_t held_until;                 // in microseconds
} MethodRecord;

MethodRecord *method_record_if_any(const Method *method);
MethodRecord *method_record(const Method *method) __attribute__((returns_nonnull));

// In a collection: releases the records and profiles of the dead loaders' methods, and makes all other
// profiles forget their classes.
void method_records_unload(bool (*is_dead)(const Loader *loader));
