// java.lang.ref, as the collector needs it. None of this collects, but for references_register_finalizer.
#pragma once

#include "runtime/heap/object.h"

extern uint32_t reference_referent_field;

static inline Ref *reference_referent(Ref reference) {
    return &OBJECT_FIELD(Ref, reference, reference_referent_field);
}

// Whether a FinalReference has yet to be handed to the library. After that its referent is strong.
bool reference_is_active(Ref reference);
// How long a SoftReference had gone unread at the last collection, in milliseconds.
int64_t reference_idle_time(Ref reference);

// In a collection, for a reference whose referent is unreachable: hands it to the library, unless no queue
// waits for it.
void reference_make_pending(Ref reference);
// After a collection: sets the clock of soft references, and wakes the threads that have work.
void references_finish_collection(int64_t milliseconds);

bool references_register_finalizer(Thread *thread, Ref object);
