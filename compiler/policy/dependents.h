// Which code has to go when an assumption fails.
//
// A dependency ties code to a subject, a 32-bit key for what may change. Two subjects may share a key, which
// only costs a needless recompilation. Those of image code are a sorted array in saved memory.
//
// The caller serialises all calls but the ones that compute subjects.
#pragma once

#include "compiler/code/code.h"
#include "runtime/memory/region.h"

typedef uint32_t Subject;
typedef VECTOR(CompiledCode *) CodeList;

// No metadata has this region offset.
enum { SUBJECT_SCOPES = 2 };

// Of a Class or Method.
static inline Subject subject_of_metadata(const void *metadata) {
    return region_offset(metadata);
}

Subject subject_of_call_site(Thread *thread, Ref call_site); // never collects

bool assumptions_hold(const Compilation *compilation);
// Records the compilation's assumptions, except that classes stay alive.
void dependents_add(const Compilation *compilation, CompiledCode *code);
// Saves what has been added, as the dependencies of the image's code.
void dependents_finish_image(void);

// Forgets the code that has gone.
void dependents_prune(void);
// Appends the code that depends on the subject and can still run.
void dependents_find(Subject subject, CodeList *found);
