// A reader for the jimage format, version 1.0. The file is in the machine's byte order:
//
//     header | redirects[n] | offsets[n] | locations | strings | resources
//
// The two tables form a perfect hash of the resources' paths. A path's first hash picks a redirect: if that
// is negative it is the complement of an index into the offsets, and if positive the seed of a second hash
// that gives the index. The offset leads to a location, a list of attributes that spell the path and say
// where the content is. An absent path leads to some other location, so the path is always compared.
#include "runtime/modules/jimage.h"

#include "runtime/options.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define JIMAGE_MAGIC 0xCAFEDADAU
enum { JIMAGE_VERSION = 1 << 16, HASH_MULTIPLIER = 0x01000193 };

typedef struct Header {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
} Header;

// Precedes the content of each resource after `jlink --compress`.
typedef struct __attribute__((packed)) CompressedHeader {
    uint32_t magic;
    uint64_t compressed_size, size;
    uint32_t method_name, configuration; // string offsets
    uint8_t is_last;
} CompressedHeader;

enum {
    LOCATION_END,
    LOCATION_MODULE,
    LOCATION_FOLDER,
    LOCATION_BASE,
    LOCATION_EXTENSION,
    LOCATION_OFFSET,
    LOCATION_COMPRESSED_SIZE,
    LOCATION_SIZE,
    LOCATION_ATTRIBUTES
};

static struct {
    char *path;
    const void *file;
    size_t size;
    const int32_t *redirects;
    const uint32_t *offsets;
    const uint8_t *locations, *resources;
    const char *strings;
    size_t resources_size;
    uint32_t table_length;
} jimage;

static _Noreturn void fail_damaged(void) {
    fail("%s is damaged, or is not the module file of a JDK 25", jimage.path);
}

static void map_file(void) {
    jimage.path = format_text("%s/lib/modules", vm_options.java_home);
    int file = open(jimage.path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open %s: %s; set JAVA_HOME to a JDK 25", jimage.path, strerror(errno));
    size_t size = (size_t)status.st_size;
    if (size < sizeof(Header))
        fail_damaged();
    const Header *header = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (header == MAP_FAILED)
        fail("cannot map %s: %s", jimage.path, strerror(errno));
    close(file);

    size_t index_size = sizeof(Header) + (size_t)header->table_length * 2 * sizeof(uint32_t) +
                        header->locations_size + header->strings_size;
    if (header->magic != JIMAGE_MAGIC || header->version != JIMAGE_VERSION || !header->table_length ||
        index_size > size)
        fail_damaged();
    jimage.file = header;
    jimage.size = size;
    jimage.table_length = header->table_length;
    jimage.redirects = (const int32_t *)(header + 1);
    jimage.offsets = (const uint32_t *)(jimage.redirects + header->table_length);
    jimage.locations = (const uint8_t *)(jimage.offsets + header->table_length);
    jimage.strings = (const char *)jimage.locations + header->locations_size;
    jimage.resources = (const uint8_t *)header + index_size;
    jimage.resources_size = size - index_size;
}

static void map_once(void) {
    static pthread_once_t mapped = PTHREAD_ONCE_INIT;
    pthread_once(&mapped, map_file);
}

const void *jimage_mapping(const char *path, size_t *size) {
    map_once();
    *size = jimage.size;
    return strcmp(path, jimage.path) == 0 ? jimage.file : NULL;
}

// `parts` is a path in pieces, and ends with NULL.
static uint32_t table_index(const char *const *parts, uint32_t hash) {
    for (; *parts; parts++)
        for (const char *next = *parts; *next; next++)
            hash = hash * HASH_MULTIPLIER ^ (uint8_t)*next;
    return (hash & INT32_MAX) % jimage.table_length;
}

// Each attribute is a byte with its kind and size, then a big-endian number.
static void read_location(const uint8_t *next, uint64_t location[LOCATION_ATTRIBUTES]) {
    for (unsigned kind = *next >> 3; kind != LOCATION_END; kind = *next >> 3) {
        if (kind >= LOCATION_ATTRIBUTES)
            fail_damaged();
        for (int remaining = (*next++ & 7) + 1; remaining > 0; remaining--)
            location[kind] = location[kind] << 8 | *next++;
    }
}

static bool location_matches(const uint64_t *location, const char *module, const char *name,
                             const char *extension) {
    const char *folder = jimage.strings + location[LOCATION_FOLDER];
    size_t folder_length = strlen(folder);
    if (folder_length) {
        if (strncmp(name, folder, folder_length) != 0 || name[folder_length] != '/')
            return false;
        name += folder_length + 1;
    }
    return strcmp(name, jimage.strings + location[LOCATION_BASE]) == 0 &&
           strcmp(module, jimage.strings + location[LOCATION_MODULE]) == 0 &&
           strcmp(extension, jimage.strings + location[LOCATION_EXTENSION]) == 0;
}

static const uint8_t *decompress(const uint8_t *stored, size_t size) {
    const CompressedHeader *header = (const CompressedHeader *)stored;
    const char *method = jimage.strings + header->method_name;
    if (strcmp(method, "zip") != 0 || header->size != size)
        fail("%s is compressed with \"%s\", but only zip can be read", jimage.path, method);
    uint8_t *content = allocate_zeroed(size);
    uLongf produced = size;
    if (uncompress(content, &produced, stored + sizeof *header, header->compressed_size) != Z_OK)
        fail_damaged();
    return content;
}

const uint8_t *jimage_find(const char *module, const char *name, const char *extension, size_t *length) {
    map_once();
    const char *const path[] = {"/", module, "/", name, ".", extension, NULL};
    int32_t redirect = jimage.redirects[table_index(path, HASH_MULTIPLIER)];
    if (redirect == 0)
        return NULL;
    uint32_t index = redirect < 0 ? ~(uint32_t)redirect : table_index(path, (uint32_t)redirect);
    uint64_t location[LOCATION_ATTRIBUTES] = {0};
    read_location(jimage.locations + jimage.offsets[index], location);
    if (!location_matches(location, module, name, extension))
        return NULL;

    *length = location[LOCATION_SIZE];
    size_t compressed_size = location[LOCATION_COMPRESSED_SIZE];
    if (location[LOCATION_OFFSET] + (compressed_size ? compressed_size : *length) > jimage.resources_size)
        fail_damaged();
    const uint8_t *stored = jimage.resources + location[LOCATION_OFFSET];
    return compressed_size ? decompress(stored, *length) : stored;
}
