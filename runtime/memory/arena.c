// The permanent arena takes what it needs straight from the spaces. The others take blocks whose sizes are
// powers of two and start small, because script engines make a loader for each class. A released block is
// zeroed and waits in a list for its size.
#include "runtime/memory/arena_layout.h"

#include "runtime/base/errors.h"

#include <pthread.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 2048, STEADY_BLOCK_SIZE = 65536, SIZE_CLASSES = 64 };

typedef struct Block {
    struct Block *next;
    size_t size;
} Block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena *permanent SAVED;
static Block *free_blocks[2][SIZE_CLASSES];
static size_t releasable_bytes SAVED;

static void *extend(Space space, size_t size) {
    void *memory = space_extend(space, size, 8);
    if (!memory)
        fail("out of memory for class metadata: all %zu MB are in use", space_capacity(space) / MEGABYTE);
    return memory;
}

static Block **free_list(Space space, size_t size) {
    return &free_blocks[space == SPACE_COLD_METADATA][__builtin_ctzl(size)];
}

static void add_block(BlockList *list, Space space, size_t needed) {
    size_t size = FIRST_BLOCK_SIZE;
    while (size < needed + sizeof(Block) || (size < list->total / 2 && size < STEADY_BLOCK_SIZE))
        size *= 2;
    Block **available = free_list(space, size);
    Block *block = *available;
    if (block)
        *available = block->next;
    else
        block = extend(space, size);
    *block = (Block){list->blocks, size};
    *list = (BlockList){block, (char *)(block + 1), (char *)block + size, list->total + size};
    releasable_bytes += size;
}

static void *allocate(BlockList *list, Space space, size_t size) {
    size = align_up(size, 8);
    pthread_mutex_lock(&lock);
    if (!list->top || size > (size_t)(list->end - list->top))
        add_block(list, space, size);
    void *memory = list->top;
    list->top += size;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void release_blocks(Block *block, Space space) {
    while (block) {
        Block header = *block;
        Block **available = free_list(space, header.size);
        memset(block, 0, header.size);
        block->next = *available;
        *available = block;
        releasable_bytes -= header.size;
        block = header.next;
    }
}

// The first call comes before there is a second thread.
Arena *arena_permanent(void) {
    if (UNLIKELY(!permanent))
        permanent = extend(SPACE_METADATA, sizeof(Arena));
    return permanent;
}

Arena *arena_create(void) {
    BlockList hot = {0};
    Arena *arena = allocate(&hot, SPACE_METADATA, sizeof(Arena));
    arena->hot = hot;
    return arena;
}

void arena_release(Arena *arena) {
    CHECK(arena != permanent);
    roots_release_all(arena);
    pthread_mutex_lock(&lock);
    release_blocks(arena->cold.blocks, SPACE_COLD_METADATA);
    release_blocks(arena->hot.blocks, SPACE_METADATA); // and with them the Arena
    pthread_mutex_unlock(&lock);
}

void *arena_allocate(Arena *arena, size_t size) {
    return arena == permanent ? extend(SPACE_METADATA, size) : allocate(&arena->hot, SPACE_METADATA, size);
}

void *arena_allocate_cold(Arena *arena, size_t size) {
    return arena == permanent ? extend(SPACE_COLD_METADATA, size)
                              : allocate(&arena->cold, SPACE_COLD_METADATA, size);
}

size_t arena_releasable_bytes(void) {
    return __atomic_load_n(&releasable_bytes, __ATOMIC_RELAXED);
}
