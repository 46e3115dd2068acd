// The C functions that lowered code calls, and the table through which it reaches them.
//
//     | the back end's entries | helpers | the routines of the SSA form |
//
// Code holds only indexes into the table, so it stays valid wherever the executable is mapped.
#pragma once

#include "compiler/code/code.h"
#include "compiler/ssa/routines.h"

// Name and function. Classes and profile cells are passed as region offsets, methods as ids.
#define HELPERS(X) \
    X(NEW_OBJECT, new_object)       /* (thread, class) */ \
    X(NEW_ARRAY, new_array)         /* (thread, class, length) */ \
    X(INITIALIZE, initialize)       /* (thread, class) */ \
    X(LOCK, monitor_enter)          /* (thread, object) */ \
    X(UNLOCK, unlock)               /* (thread, object): 0 if it was not held; never collects */ \
    X(IS_SUBTYPE, is_subtype)       /* (thread, class, target); never collects */ \
    X(PROFILE_TYPE, profile_type)   /* (object or null, cells); a leaf */ \
    X(CALLS_COUNTED, calls_counted) /* (thread, method) */ \
    X(LOOPS_COUNTED, loops_counted) /* (thread, method, bci) */

typedef enum Helper {
    HELPER_BEFORE_FIRST = CODE_RUNTIME_ENTRIES - 1,
#define X(name, function) HELPER_##name,
    HELPERS(X)
#undef X
        HELPER_FIRST_ROUTINE
} Helper;

static inline unsigned helper_of_routine(Routine routine) {
    return HELPER_FIRST_ROUTINE + routine;
}

// Returns the table, with all but the back end's entries filled in.
const void **helpers_create_table(void);
