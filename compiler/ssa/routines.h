// The C functions that the SSA form calls by number. Arguments and results follow the C convention for their
// nodes' types: a Ref, int32_t, int64_t, float or double, and a class as its region offset.
#pragma once

#include "runtime/base/types.h"

// Name, function, and whether it is pure: the result depends only on the arguments, and nothing is written.
#define ROUTINES(X) \
    X(THROW_NULL_POINTER, throw_null_pointer, false) \
    X(THROW_DIVISION_BY_ZERO, throw_division_by_zero, false) \
    X(THROW_INDEX_OUT_OF_BOUNDS, throw_index_out_of_bounds, false)

typedef enum Routine {
#define X(name, function, is_pure) ROUTINE_##name,
    ROUTINES(X)
#undef X
        ROUTINE_COUNT
} Routine;

const void *routine_address(Routine routine);
const char *routine_name(Routine routine);
bool routine_is_pure(Routine routine);
