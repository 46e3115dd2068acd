// The symbol table: layers of open-addressed tables, read without a lock.
//
// A process adds only to a layer of its own, so the layers that came with an image stay clean. An entry is a
// symbol's region offset with three bits of its hash in the low bits, which spares most probes a visit to
// the symbol. A table that has been outgrown stays readable.
#include "runtime/classes/symbol.h"

#include "runtime/base/errors.h"
#include "runtime/classes/pools.h"
#include "runtime/memory/region.h"

#include <pthread.h>
#include <string.h>

typedef struct SymbolLayer {
    struct SymbolLayer *older;
    uint32_t mask, count;
    uint32_t entries[];
} SymbolLayer;

enum { TAG_MASK = 7, TAG_SHIFT = 29, FIRST_LAYER_SIZE = 1 << 15, LATER_LAYER_SIZE = 1 << 9 };
// Freed symbols are kept by size: in steps of 8 bytes up to EXACT_SIZE_LIMIT, then by powers of two.
enum { EXACT_SIZE_LIMIT = 256, SIZE_CLASS_COUNT = EXACT_SIZE_LIMIT / 8 + 33, UNHELD = 1 };

static SymbolLayer *newest_layer SAVED;
static void *free_symbols[SIZE_CLASS_COUNT];
static bool owns_newest_layer;
static uint32_t released_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

uint32_t symbol_hash(const char *text, size_t length) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15;
    uint64_t hash = length, word = 0;
    if (length >= sizeof word) {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, text + i, sizeof word);
            hash = (hash ^ word) * multiplier;
            hash ^= hash >> 32;
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    } else {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (uint8_t)text[i];
    }
    hash = (hash ^ word) * multiplier;
    return (uint32_t)((hash ^ hash >> 32) * multiplier >> 32);
}

static Symbol *entry_symbol(uint32_t entry) {
    return region_address(entry & ~TAG_MASK);
}

static Symbol *find(const char *text, size_t length, uint32_t hash) {
    for (SymbolLayer *layer = __atomic_load_n(&newest_layer, __ATOMIC_ACQUIRE); layer; layer = layer->older) {
        for (uint32_t position = hash;; position++) {
            uint32_t entry = __atomic_load_n(&layer->entries[position & layer->mask], __ATOMIC_ACQUIRE);
            if (!entry)
                break;
            Symbol *symbol = entry_symbol(entry);
            if ((entry & TAG_MASK) == hash >> TAG_SHIFT && symbol->hash == hash && symbol->length == length &&
                memcmp(symbol->text, text, length) == 0)
                return symbol;
        }
    }
    return NULL;
}

static void insert(SymbolLayer *layer, const Symbol *symbol) {
    uint32_t position = symbol->hash;
    while (layer->entries[position & layer->mask])
        position++;
    __atomic_store_n(&layer->entries[position & layer->mask],
                     region_offset(symbol) | symbol->hash >> TAG_SHIFT, __ATOMIC_RELEASE);
    layer->count++;
}

static SymbolLayer *layer_create(uint32_t size, SymbolLayer *older) {
    SymbolLayer *layer = arena_allocate_cold(arena_permanent(), sizeof *layer + size * sizeof(uint32_t));
    layer->older = older;
    layer->mask = size - 1;
    return layer;
}

static SymbolLayer *layer_with_room(void) {
    SymbolLayer *layer = newest_layer;
    if (!owns_newest_layer) {
        layer = layer_create(layer ? LATER_LAYER_SIZE : FIRST_LAYER_SIZE, layer);
        owns_newest_layer = true;
    } else if (layer->count > layer->mask / 2) {
        const SymbolLayer *full = layer;
        layer = layer_create((full->mask + 1) * (full->mask < FIRST_LAYER_SIZE ? 4 : 2), full->older);
        for (uint32_t i = 0; i <= full->mask; i++)
            if (full->entries[i])
                insert(layer, entry_symbol(full->entries[i]));
    }
    __atomic_store_n(&newest_layer, layer, __ATOMIC_RELEASE);
    return layer;
}

// Rounds `size` up to its size class, and returns that class's free list.
static void **free_list(size_t *size) {
    *size = align_up(*size, 8);
    if (*size <= EXACT_SIZE_LIMIT)
        return &free_symbols[*size / 8];
    unsigned bits = 64 - (unsigned)__builtin_clzl(*size - 1);
    *size = (size_t)1 << bits;
    return &free_symbols[EXACT_SIZE_LIMIT / 8 + bits];
}

static Symbol *create(const char *text, size_t length, uint32_t hash, uint32_t holders) {
    size_t size = sizeof(Symbol) + length + 1;
    void **list = holders ? free_list(&size) : NULL;
    Symbol *symbol = list ? *list : NULL;
    if (symbol)
        *list = *(void **)symbol;
    else
        symbol = pool_allocate(arena_permanent(), POOL_SYMBOLS, size);
    *symbol = (Symbol){.hash = hash, .length = (uint32_t)length, .holders = holders};
    memcpy(symbol->text, text, length);
    symbol->text[length] = '\0';
    insert(layer_with_room(), symbol);
    return symbol;
}

static const Symbol *intern(const char *text, size_t length, bool is_permanent) {
    uint32_t hash = symbol_hash(text, length);
    Symbol *symbol = find(text, length, hash);
    if (symbol && !__atomic_load_n(&symbol->holders, __ATOMIC_RELAXED))
        return symbol;
    pthread_mutex_lock(&lock);
    symbol = find(text, length, hash);
    if (!symbol)
        symbol = create(text, length, hash, is_permanent ? 0 : UNHELD + 1);
    else if (symbol->holders)
        __atomic_store_n(&symbol->holders, is_permanent ? 0 : symbol->holders + 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
    return symbol;
}

const Symbol *symbol_intern(const char *text, size_t length) {
    return intern(text, length, true);
}

const Symbol *symbol_of(const char *text) {
    return intern(text, strlen(text), true);
}

const Symbol *symbol_acquire(const char *text, size_t length) {
    return intern(text, length, false);
}

const Symbol *symbol_find(const char *text, size_t length) {
    return find(text, length, symbol_hash(text, length));
}

void symbol_release(const Symbol *symbol) {
    if (!__atomic_load_n(&symbol->holders, __ATOMIC_RELAXED))
        return;
    pthread_mutex_lock(&lock);
    if (symbol->holders) {
        __atomic_store_n(&((Symbol *)symbol)->holders, symbol->holders - 1, __ATOMIC_RELAXED);
        released_count += symbol->holders == UNHELD;
    }
    pthread_mutex_unlock(&lock);
}

// Takes each entry out and puts the survivors back, starting after an empty entry so that every run of
// colliding entries is met from its beginning.
static void sweep_layer(SymbolLayer *layer) {
    uint32_t start = 0;
    while (layer->entries[start])
        start++;
    for (uint32_t i = 1; i <= layer->mask; i++) {
        uint32_t *entry = &layer->entries[(start + i) & layer->mask];
        if (!*entry)
            continue;
        Symbol *symbol = entry_symbol(*entry);
        *entry = 0;
        layer->count--;
        if (symbol->holders != UNHELD) {
            insert(layer, symbol);
            continue;
        }
        size_t size = sizeof(Symbol) + symbol->length + 1;
        void **list = free_list(&size);
        *(void **)symbol = *list;
        *list = symbol;
    }
}

void symbols_sweep(void) {
    pthread_mutex_lock(&lock);
    // A sweep visits the whole layer, so it waits until it can free a fair share of it.
    if (owns_newest_layer && released_count > newest_layer->count / 16) {
        sweep_layer(newest_layer);
        released_count = 0;
    }
    pthread_mutex_unlock(&lock);
}
