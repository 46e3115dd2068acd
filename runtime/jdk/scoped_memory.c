// Closing a shared arena of java.lang.foreign.
//
// The library has marked the arena closed, so any access that starts from now on fails its check. The memory
// may be freed once each thread has been seen outside the methods that check and then access.
#include "runtime/classes/class.h"
#include "runtime/hooks.h"
#include "runtime/native/native.h"

#include <sched.h>
#include <stdlib.h>

typedef VECTOR(Thread *) ThreadList;

typedef struct Round {
    const ThreadList *suspects; // NULL for all threads
    ThreadList inside;
} Round;

static bool find_scoped(const Activation *activation, void *is_found) {
    *(bool *)is_found = activation->method->flags & METHOD_SCOPED;
    return !*(bool *)is_found;
}

static void inspect_thread(Thread *thread, void *context) {
    Round *round = context;
    bool is_suspect = !round->suspects, is_inside = false;
    for (size_t i = 0; round->suspects && i < round->suspects->count; i++)
        is_suspect |= round->suspects->items[i] == thread;
    if (is_suspect && thread != current_thread)
        stack_walk(thread, find_scoped, &is_inside);
    if (is_inside)
        VECTOR_PUSH(round->inside, thread);
}

BUILTIN(close_scope, "jdk/internal/misc/ScopedMemoryAccess", "closeScope0", NULL) {
    ThreadList suspects = {0};
    for (bool is_first = true; is_first || suspects.count; is_first = false) {
        Round round = {.suspects = is_first ? NULL : &suspects};
        if (!is_first)
            sched_yield();
        safepoint_begin(thread);
        if (is_first && hooks.scope_closing)
            hooks.scope_closing(thread);
        threads_for_each(inspect_thread, &round);
        safepoint_end(thread);
        free(suspects.items);
        suspects = round.inside;
    }
    free(suspects.items);
    return VOID_VALUE;
}
