// Waiting on monitors, and the collector's view of them.
#pragma once

#include "runtime/threads/futex.h"
#include "runtime/threads/monitor.h"

// The thread owns the object's lock. Returns true if it was notified, rather than interrupted or timed out.
bool monitor_wait(Thread *thread, Ref object, const Deadline *deadline);
void monitor_notify(Thread *thread, Ref object, bool all); // never collects

// For a thread that ends: releases what native code has left locked. Never collects.
void monitors_abandon(Thread *thread);

// In a safepoint: the thread that holds the object's lock, and the object that a thread is blocked on or
// waits on. Either may be null.
Thread *monitor_owner(Ref object);
Ref monitor_awaited_object(const Thread *thread);

// Both need a safepoint. The first folds each idle monitor back into its object's status word; the second
// visits the objects of the others.
void monitors_deflate(void);
void monitors_visit_references(RefVisitor visit, void *context);
