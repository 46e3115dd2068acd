// What the heap reports about itself.
#pragma once

#include "runtime/base/types.h"

typedef struct HeapStatistics {
    size_t used;      // in bytes, outside the image; at most `committed`
    size_t committed; // how much may be used before the heap must be collected or grown
    uint64_t young_collections, full_collections;
    uint64_t young_nanoseconds, full_nanoseconds;
    int64_t milliseconds_since_full;
} HeapStatistics;

// Never collects, and may be called while PARKED.
HeapStatistics heap_statistics(void);
