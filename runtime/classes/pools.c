// Each pool takes a chunk at a time. A process that starts from an image begins new ones.
#include "runtime/classes/pools.h"

#include <pthread.h>

enum { CHUNK_SIZE = 256 * 1024 };

static struct {
    char *top;
    size_t room;
} chunks[POOL_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *pool_allocate(Arena *arena, Pool pool, size_t size) {
    void *(*allocate)(Arena * arena, size_t size) =
        pool <= POOL_METHODS ? arena_allocate : arena_allocate_cold;
    if (arena != arena_permanent() || size > CHUNK_SIZE / 4)
        return allocate(arena, size);
    size = align_up(size, 8);
    pthread_mutex_lock(&lock);
    if (size >= chunks[pool].room) {
        chunks[pool].top = allocate(arena, CHUNK_SIZE);
        chunks[pool].room = CHUNK_SIZE;
    }
    void *memory = chunks[pool].top;
    chunks[pool].top += size;
    chunks[pool].room -= size;
    pthread_mutex_unlock(&lock);
    return memory;
}
