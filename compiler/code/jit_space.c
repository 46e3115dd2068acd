// SPACE_JIT_CODE. Its memory is mapped twice, so that no page is both writable and executable through one
// mapping.
//
// It is handed out in granules, from the holes that dead code has left or else from the end. A table with an
// entry for each granule leads from an address to its code.
#include "compiler/code/spaces.h"
#include "runtime/base/flags.h"
#include "runtime/memory/pages.h"
#include "runtime/memory/region.h"

#include <stdlib.h>
#include <sys/mman.h>

FLAG_INT(JitCodeKilobytes, 256 * 1024, 4, 256 * 1024, "The most memory for JIT code");

enum { GRANULE = 32, WRITTEN_BYTES_TO_KEEP = 512 * 1024 };

// In granules.
typedef struct Hole {
    uint32_t first, count;
} Hole;

static uint8_t *writable;
static uint32_t *owners; // the region offset of each granule's CompiledCode, or 0
static uint32_t used_granules;
static VECTOR(Hole) holes;

static uint32_t granules_of(const CompiledCode *code) {
    return (code->size + GRANULE - 1) / GRANULE;
}

static uint32_t granule_at(uint32_t offset) {
    return (offset - REGION_JIT_CODE) / GRANULE;
}

// The memory is anonymous rather than a memfd, so it needs no file descriptor, and perf looks for a map of
// it.
static bool map_space(void) {
    size_t size = space_capacity(SPACE_JIT_CODE);
    char *start = space_start(SPACE_JIT_CODE);
    if (!owners)
        __atomic_store_n(&owners, (uint32_t *)pages_try_reserve(size / GRANULE * sizeof *owners),
                         __ATOMIC_RELEASE);
    if (!owners || mmap(start, size, PROT_READ | PROT_EXEC,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
        return false;
    void *view = mremap(start, 0, size, MREMAP_MAYMOVE); // a size of 0 asks for a second mapping
    if (view == MAP_FAILED)
        return false;
    if (mprotect(view, size, PROT_READ | PROT_WRITE) == 0)
        writable = view;
    else
        munmap(view, size);
    return writable != NULL;
}

// A page counts towards the resident size once for each mapping. Dropping it from this one keeps its
// contents.
static void forget_written_pages(size_t size) {
    static size_t written;
    written += size;
    if (written >= WRITTEN_BYTES_TO_KEEP) {
        madvise(writable, space_capacity(SPACE_JIT_CODE), MADV_DONTNEED);
        written = 0;
    }
}

static bool take_granules(uint32_t count, uint32_t *first) {
    for (size_t i = holes.count; i-- > 0;) {
        Hole *hole = &holes.items[i];
        if (hole->count < count)
            continue;
        *first = hole->first;
        hole->first += count;
        hole->count -= count;
        if (!hole->count)
            *hole = holes.items[--holes.count];
        return true;
    }
    if (used_granules + count > JitCodeKilobytes * 1024 / GRANULE)
        return false;
    *first = used_granules;
    used_granules += count;
    return true;
}

static void set_owner(const CompiledCode *code, uint32_t owner) {
    for (uint32_t i = 0; i < granules_of(code); i++)
        __atomic_store_n(&owners[granule_at(code->start) + i], owner, __ATOMIC_RELEASE);
}

bool jit_space_add(CompiledCode *code, const CodeBuffer *buffer) {
    uint32_t first;
    if ((!writable && !map_space()) || !take_granules(granules_of(code), &first))
        return false;
    code->start = REGION_JIT_CODE + first * GRANULE;
    code_buffer_copy(buffer, writable + (size_t)first * GRANULE, code->start);
    set_owner(code, region_offset(code));
    forget_written_pages(code->size);
    return true;
}

void jit_space_remove(const CompiledCode *code) {
    set_owner(code, 0);
    VECTOR_PUSH(holes, (Hole){granule_at(code->start), granules_of(code)});
}

static int compare_holes(const void *left, const void *right) {
    return (int)((const Hole *)left)->first - (int)((const Hole *)right)->first;
}

void jit_space_tidy(void) {
    if (!holes.count)
        return;
    qsort(holes.items, holes.count, sizeof(Hole), compare_holes);
    Hole *last = holes.items;
    for (size_t i = 1; i < holes.count; i++) {
        if (last->first + last->count == holes.items[i].first)
            last->count += holes.items[i].count;
        else
            *++last = holes.items[i];
    }
    holes.count = (size_t)(last + 1 - holes.items);
    if (last->first + last->count == used_granules) {
        used_granules = last->first;
        holes.count--;
    }
}

size_t jit_space_extent(void) {
    return (size_t)used_granules * GRANULE;
}

CompiledCode *jit_space_find(uint32_t offset) {
    const uint32_t *table = __atomic_load_n(&owners, __ATOMIC_ACQUIRE);
    uint32_t owner = table ? __atomic_load_n(&table[granule_at(offset)], __ATOMIC_ACQUIRE) : 0;
    return owner ? region_address(owner) : NULL;
}

void jit_space_for_each(CodeVisitor visit, void *context) {
    for (uint32_t i = 0; i < used_granules; i++)
        if (owners[i] && (i == 0 || owners[i - 1] != owners[i]))
            visit(region_address(owners[i]), context);
}
