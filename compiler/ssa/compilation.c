// A compilation's memory and assumptions.
#include "compiler/ssa/compilation.h"

#include "runtime/classes/loader.h"

#include <stdlib.h>
#include <string.h>

typedef struct MemoryChunk {
    struct MemoryChunk *next;
    char bytes[];
} MemoryChunk;

// Small enough that the C library recycles chunks instead of mapping fresh pages for each.
enum { CHUNK_BYTES = 32 * 1024 };

void *compilation_allocate_slow(Compilation *compilation, size_t size) {
    bool is_large = size > CHUNK_BYTES / 4;
    MemoryChunk *chunk = allocate_zeroed(sizeof(MemoryChunk) + (is_large ? size : CHUNK_BYTES));
    chunk->next = compilation->chunks;
    compilation->chunks = chunk;
    if (!is_large) {
        compilation->free = chunk->bytes + size;
        compilation->limit = chunk->bytes + CHUNK_BYTES;
    }
    return chunk->bytes;
}

void *compilation_grow(Compilation *compilation, const void *items, uint32_t *capacity, size_t item_size) {
    size_t used = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : 2;
    void *larger = compilation_allocate(compilation, *capacity * item_size);
    return used ? memcpy(larger, items, used) : larger;
}

void compilation_release(Compilation *compilation) {
    while (compilation->chunks) {
        MemoryChunk *chunk = compilation->chunks;
        compilation->chunks = chunk->next;
        free(chunk);
    }
    compilation->free = compilation->limit = NULL;
}

void compilation_bail_out(Compilation *compilation, const char *reason) {
    compilation->bail_out_reason = reason;
    longjmp(compilation->bail_out, 1);
}

static bool add_assumption(Compilation *compilation, Assumption assumption) {
    for (uint32_t i = 0; i < compilation->assumptions.count; i++) {
        const Assumption *other = &compilation->assumptions.items[i];
        if (other->kind == assumption.kind && other->method == assumption.method &&
            other->class == assumption.class && other->call_site == assumption.call_site &&
            other->target == assumption.target)
            return false;
    }
    LIST_PUSH(compilation, compilation->assumptions, assumption);
    return true;
}

void compilation_assume(Compilation *compilation, Assumption assumption) {
    add_assumption(compilation, assumption);
}

void compilation_use_class(Compilation *compilation, Class *class) {
    if (class->loader->arena == arena_permanent() || class->loader == compilation->method->holder->loader)
        return;
    // The handle keeps the class from being unloaded while the compiler looks at it.
    if (add_assumption(compilation, (Assumption){.kind = ASSUME_CLASS_ALIVE, .class = class}))
        handle_new(compilation->thread, class_mirror(class));
}
