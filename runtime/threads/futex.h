// Sleeping until a word changes.
#pragma once

#include "runtime/base/types.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef struct Deadline {
    struct timespec time;
    bool is_wall_clock;
} Deadline;

// Sleeps while `*word` is `expected`, and may return early. Returns false once the deadline, if any, is past.
static inline bool futex_wait(uint32_t *word, uint32_t expected, const Deadline *deadline) {
    int operation =
        FUTEX_WAIT_BITSET_PRIVATE | (deadline && deadline->is_wall_clock ? FUTEX_CLOCK_REALTIME : 0);
    return syscall(SYS_futex, word, operation, expected, deadline ? &deadline->time : NULL, NULL,
                   FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

static inline void futex_wake(uint32_t *word, int count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

static inline Deadline deadline_after(int64_t seconds, int64_t nanoseconds) {
    const int64_t second = 1000000000;
    Deadline deadline = {0};
    clock_gettime(CLOCK_MONOTONIC, &deadline.time);
    int64_t fraction = deadline.time.tv_nsec + nanoseconds % second;
    deadline.time.tv_sec += seconds + nanoseconds / second + fraction / second;
    deadline.time.tv_nsec = fraction % second;
    return deadline;
}
