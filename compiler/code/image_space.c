// SPACE_IMAGE_CODE: the stubs, and then the methods of an image, packed in the order in which they were
// added.
//
// The builder writes the methods as plain data, since it never runs them. They are found through a sorted
// index in cold metadata, so a process that starts from the image has nothing to set up.
#include "compiler/code/spaces.h"
#include "compiler/code/stubs.h"
#include "runtime/memory/pages.h"

#include <string.h>
#include <sys/mman.h>

// Both are region offsets.
typedef struct IndexEntry {
    uint32_t start, code;
} IndexEntry;

static const IndexEntry *saved_index SAVED;
static size_t saved_count SAVED;
static VECTOR(IndexEntry) additions;

static void protect(void *start, size_t size, int protection) {
    if (mprotect(start, size, protection) != 0)
        fail("cannot change the protection of compiled code: %m; -Xint runs without any");
}

void image_space_add_stubs(void) {
    _Static_assert(STUBS_END - STUB_BRIDGE <= PAGE_BYTES, "the stubs take one page");
    if (space_used(SPACE_IMAGE_CODE))
        return;
    uint8_t *page = space_extend(SPACE_IMAGE_CODE, PAGE_BYTES, PAGE_BYTES);
    protect(page, PAGE_BYTES, PROT_READ | PROT_WRITE);
    target_write_stubs(page);
    protect(page, PAGE_BYTES, PROT_READ | PROT_EXEC);
}

void image_space_make_anonymous(void) {
    size_t size = align_up(space_used(SPACE_IMAGE_CODE), PAGE_BYTES);
    if (!size)
        return;
    char *start = space_start(SPACE_IMAGE_CODE), *copy = memcpy(pages_reserve(size), start, size);
    CHECK(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start);
    protect(start, size, PROT_READ | PROT_EXEC);
}

bool image_space_add(CompiledCode *code, const CodeBuffer *buffer) {
    uint8_t *start = space_extend(SPACE_IMAGE_CODE, buffer->size, buffer->alignment);
    if (!start)
        return false;
    code->start = region_offset(start);
    code_buffer_copy(buffer, start, code->start);
    VECTOR_PUSH(additions, (IndexEntry){code->start, region_offset(code)});
    return true;
}

void code_finish_image(void) {
    CHECK(!saved_count);
    if (!additions.count)
        return;
    size_t size = additions.count * sizeof(IndexEntry);
    saved_index = memcpy(arena_allocate_cold(arena_permanent(), size), additions.items, size);
    saved_count = additions.count;
}

CompiledCode *image_space_find(uint32_t offset) {
    const IndexEntry *entry = saved_index;
    if (!saved_count)
        return NULL;
    for (size_t count = saved_count; count > 1; count -= count / 2)
        entry += entry[count / 2].start <= offset ? count / 2 : 0;
    CompiledCode *code = region_address(entry->code);
    return offset - code->start < code->size ? code : NULL;
}

void image_space_for_each(CodeVisitor visit, void *context) {
    for (size_t i = 0; i < saved_count; i++)
        visit(region_address(saved_index[i].code), context);
}
