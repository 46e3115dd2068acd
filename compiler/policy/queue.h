// The compile queue and its threads.
//
// A thread starts when there is a task for it, up to CICompilerCount. Quick tasks go first, since they take a
// method out of the interpreter, and one thread is kept free of the long tasks of tier 4. Within a kind, the
// method whose counts rise fastest goes first.
#pragma once

#include "compiler/compiler.h"
#include "compiler/profile/method_record.h"

extern bool BackgroundCompilation;

// Does nothing if the method already has a task of this kind, for its entry or for a loop. It collects only
// if it waits for the task to end.
void queue_request(Thread *thread, MethodRecord *record, Tier tier, int32_t osr_bci, bool waits);
bool queue_has(const MethodRecord *record, bool is_loop);
// The waiting tasks of tier 4 for each thread that takes them.
int64_t queue_optimizing_load(void);

// In a collection: reports the loaders that running tasks need; and drops the tasks of a dead loader.
void queue_visit_busy_loaders(void (*keep)(Loader *loader, void *context), void *context);
void queue_unload(bool (*is_dead)(const Loader *loader));
