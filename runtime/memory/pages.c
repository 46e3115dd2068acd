// Anonymous mappings.
#include "runtime/memory/pages.h"

#include "runtime/base/errors.h"

#include <sys/mman.h>

void *pages_try_reserve(size_t size) {
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *pages_reserve(size_t size) {
    void *start = pages_try_reserve(size);
    if (!start)
        fail("cannot reserve %zu bytes of address space: %m", size);
    return start;
}

void pages_discard(void *start, size_t size) {
    CHECK(madvise(start, size, MADV_DONTNEED) == 0);
}
