// Open addressing. An entry is one word, with the region offsets of the name and the value, and the position
// comes from the name's address, so a look-up reads nothing but the table. An outgrown table stays readable.
#include "runtime/classes/dictionary.h"

#include "runtime/memory/region.h"

struct Dictionary {
    uint32_t mask, count;
    uint64_t entries[];
};

enum { INITIAL_SIZE = 16 };

static uint32_t first_position(uint32_t name) {
    return (uint32_t)(name * 0x9E3779B97F4A7C15 >> 40);
}

void *dictionary_find(Dictionary *const *dictionary, const Symbol *name) {
    const Dictionary *table = __atomic_load_n(dictionary, __ATOMIC_ACQUIRE);
    if (!table)
        return NULL;
    uint32_t key = region_offset(name);
    for (uint32_t position = first_position(key);; position++) {
        uint64_t entry = __atomic_load_n(&table->entries[position & table->mask], __ATOMIC_ACQUIRE);
        if (!entry)
            return NULL;
        if ((uint32_t)entry == key)
            return region_address((uint32_t)(entry >> 32));
    }
}

static void insert(Dictionary *table, uint64_t entry) {
    uint32_t position = first_position((uint32_t)entry);
    while (table->entries[position & table->mask])
        position++;
    __atomic_store_n(&table->entries[position & table->mask], entry, __ATOMIC_RELEASE);
    table->count++;
}

void dictionary_add(Dictionary **dictionary, Arena *arena, const Symbol *name, const void *value) {
    const Dictionary *old = *dictionary;
    if (!old || old->count > old->mask / 3 * 2) {
        uint32_t size = old ? 2 * (old->mask + 1) : INITIAL_SIZE;
        Dictionary *table = arena_allocate_cold(arena, sizeof *table + size * sizeof(uint64_t));
        table->mask = size - 1;
        for (uint32_t i = 0; old && i <= old->mask; i++)
            if (old->entries[i])
                insert(table, old->entries[i]);
        __atomic_store_n(dictionary, table, __ATOMIC_RELEASE);
    }
    insert(*dictionary, (uint64_t)region_offset(value) << 32 | region_offset(name));
}

void dictionary_for_each(const Dictionary *dictionary, void (*visit)(void *value)) {
    for (uint32_t i = 0; dictionary && i <= dictionary->mask; i++)
        if (dictionary->entries[i])
            visit(region_address((uint32_t)(dictionary->entries[i] >> 32)));
}
