// Locks and identity hashes, which share an object's status word. Its low two bits say what it holds:
//
//     00  thin      0 when free; else the owner's id (bits 8-31) and its further entries (bits 2-7)
//     01  hashed    free, with the identity hash in bits 2-31
//     10  inflated  the index of a monitor, which holds the owner, the waiters and the hash
//
// The fast paths, which compiled code has inline, are a compare-and-swap from 0 to thread->lock_word and one
// back. Frames keep no record of what monitorenter locked.
#pragma once

#include "runtime/base/types.h"

enum { STATUS_THIN = 0, STATUS_HASHED = 1, STATUS_INFLATED = 2, STATUS_KIND_MASK = 3, STATUS_SHIFT = 2 };

// `object` is not null. Entering may block and collect, but never throws.
void monitor_enter(Thread *thread, Ref object);
// The same for C code that has thread-local state: a virtual thread stays on its OS thread meanwhile.
void monitor_enter_pinned(Thread *thread, Ref object);
// Returns false if the thread is not the owner. Never collects and never throws.
bool monitor_exit(Thread *thread, Ref object);
bool monitor_is_held(Thread *thread, Ref object); // never collects

// Never collects.
int32_t object_identity_hash(Thread *thread, Ref object);
