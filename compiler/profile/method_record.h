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

    // The rest belongs to the tier policy, under its lock.
    struct Code *code;           // what the entry slot points at, if the JIT made it
    struct LoopCode *loop_codes; // entries at loop headers
    // The profile's counts when its present round of profiling began.
    uint32_t calls_before, loops_before;
    uint16_t retirements;
    uint16_t samples;
    uint8_t refused_tiers; // a bit for each tier that could not compile it
    uint8_t refused_loop_tiers;
    bool is_queued, is_loop_queued;
    bool is_trivial; // profiles and optimisation would not improve its quick code
} MethodRecord;

MethodRecord *method_record_if_any(const Method *method);
MethodRecord *method_record(const Method *method) __attribute__((returns_nonnull));

// In a collection: releases the records and profiles of the loader's methods, and makes all other profiles
// forget its classes.
void method_records_unload(const Loader *loader);
