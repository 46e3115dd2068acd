// The collectors, and what they share. Private to heap/. All but the first part needs a safepoint.
#pragma once

#include "runtime/base/errors.h"
#include "runtime/heap/areas.h"

// heap.c: when to collect.
extern int64_t CollectEvery;
// Takes words that are not zeroed yet from eden, or from the old area if they are many, without collecting.
Ref heap_try_take(size_t words);
// The same, but collects as much as it must. Returns 0 if the heap is full.
Ref heap_collect_and_take(Thread *thread, size_t words);
void heap_collect_for_stress(Thread *thread);

// The references that threads and monitors hold.
void visit_thread_references(RefVisitor visit, void *context);

typedef struct YoungResult {
    size_t copied_bytes, promoted_bytes; // the second is part of the first
    size_t scanned_cards;
} YoungResult;

// Empties eden and the survivor area, with up to `worker_count` threads.
YoungResult collect_young(int worker_count);

typedef struct FullOptions {
    bool traces_image;       // finds out which objects of the image are unreachable too
    int64_t soft_idle_limit; // in milliseconds: a soft reference that has been unread for longer is weak
} FullOptions;

// Leaves every live object at the start of the old area, and unloads dead loaders.
void collect_full(FullOptions options);
// Passes `update` each reference to the heap from outside of it, once. None may be young afterwards.
void update_outside_references(RefVisitor update, void *context);

// Ends the process if an object or a card breaks a rule.
void heap_verify(const char *moment);

// The Reference objects whose referents a collector has left alone so far.
typedef VECTOR(Ref) Discovered;

typedef struct Tracer {
    // Whether the slot's object has been reached. If so, the slot gets its new address.
    bool (*is_reached)(Ref *slot, void *context);
    // Reaches the slot's object and all that it leads to, which may discover more references.
    RefVisitor trace;
    void *context;
} Tracer;

// Clears the references whose referents were not reached, or revives those for finalization.
void process_discovered(Discovered *discovered, const Tracer *tracer);
