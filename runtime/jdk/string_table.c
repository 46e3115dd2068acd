// The interned strings: an open-addressed table of weak roots, in saved memory.
//
// The collector only clears roots. A cleared entry keeps its place in the probe sequence until the table next
// fills up and is rebuilt. The lock is never held across a safepoint.
#include "runtime/classes/constants.h"
#include "runtime/jdk/string_content.h"
#include "runtime/jdk/strings.h"
#include "runtime/memory/region.h"
#include "runtime/native/native.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct Entry {
    uint32_t hash;
    uint32_t root; // a region offset; 0 in a free entry
} Entry;

enum { INITIAL_CAPACITY = 4096 };

static SAVED Entry *entries;
static SAVED size_t capacity, used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Ref entry_string(Entry entry) {
    return *(Root)region_address(entry.root);
}

static void insert(Entry entry) {
    size_t position = entry.hash & (capacity - 1);
    while (entries[position].root)
        position = (position + 1) & (capacity - 1);
    entries[position] = entry;
    used++;
}

// Drops the dead entries, and grows only if the live ones need it.
static void rebuild(void) {
    AUTO_FREE Entry *live = reallocate(NULL, used * sizeof *live);
    size_t count = 0;
    for (size_t i = 0; i < capacity; i++) {
        if (entries[i].root && entry_string(entries[i]))
            live[count++] = entries[i];
        else if (entries[i].root)
            root_release(region_address(entries[i].root));
    }
    if (count >= capacity / 2) {
        capacity = capacity ? capacity * 2 : INITIAL_CAPACITY;
        entries = arena_allocate_cold(arena_permanent(), capacity * sizeof *entries);
    } else {
        memset(entries, 0, capacity * sizeof *entries);
    }
    used = 0;
    for (size_t i = 0; i < count; i++)
        insert(live[i]);
}

static Ref find(StringContent content, uint32_t hash) {
    for (size_t position = hash; capacity && entries[position & (capacity - 1)].root; position++) {
        Entry entry = entries[position & (capacity - 1)];
        Ref string = entry.hash == hash ? entry_string(entry) : 0;
        if (!string)
            continue;
        if (string_content_equals(string_content(string), content))
            return string;
    }
    return 0;
}

// The interned string with this content. If there is none, `candidate` becomes it, unless that is null.
static Ref find_or_add(StringContent content, Ref candidate) {
    uint32_t hash = (uint32_t)XXH3_64bits(content.bytes, content.size);
    pthread_mutex_lock(&lock);
    Ref string = find(content, hash);
    if (!string && candidate) {
        if (used >= capacity / 4 * 3)
            rebuild();
        string = candidate;
        insert((Entry){hash, region_offset(root_create_weak(string))});
    }
    pthread_mutex_unlock(&lock);
    return string;
}

Ref string_intern(UNUSED Thread *thread, Ref string) {
    return find_or_add(string_content(string), string);
}

static Ref intern_utf8(Thread *thread, const char *text, size_t length) {
    AUTO_FREE void *storage = NULL;
    StringContent content = string_content_from_utf8(text, length, &storage);
    Ref string = find_or_add(content, 0);
    if (string)
        return string;
    string = string_from_content(thread, content);
    return string ? find_or_add(content, string) : 0;
}

Ref string_intern_symbol(Thread *thread, const Symbol *symbol) {
    return intern_utf8(thread, symbol->text, symbol->length);
}

Ref string_intern_constant(Thread *thread, const Class *class, unsigned index) {
    const uint8_t *data = constant_data(class, read_u16(constant_data(class, index)));
    return intern_utf8(thread, (const char *)data + 2, read_u16(data));
}

BUILTIN(intern, "java/lang/String", "intern", NULL) {
    return (Value){.ref = string_intern(thread, (Ref)arguments[0])};
}
