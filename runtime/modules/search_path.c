// Searching folders and JARs. The JDK's libzip reads the JARs; it is opened when the first one is reached.
#include "runtime/modules/search_path.h"

#include "runtime/base/files.h"
#include "runtime/options.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum EntryKind { ENTRY_UNOPENED, ENTRY_FOLDER, ENTRY_JAR, ENTRY_UNUSABLE } EntryKind;

typedef struct Entry {
    const char *name;
    void *jar;
    EntryKind kind;
} Entry;

struct SearchPath {
    char *names;
    VECTOR(Entry) entries;
};

static struct {
    void *(*open)(const char *path, char **message);
    void *(*find)(void *jar, const char *name, int32_t *size, int32_t *name_length);
    // Also releases `member`, and copies its name to `name`.
    uint8_t (*read)(void *jar, void *member, uint8_t *content, char *name);
} zip;

static void open_zip_library(void) {
    AUTO_FREE char *path = format_text("%s/lib/libzip.so", vm_options.java_home);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        fail("cannot load the JDK's zip library: %s", dlerror());
    zip.open = dlsym(library, "ZIP_Open");
    zip.find = dlsym(library, "ZIP_FindEntry");
    zip.read = dlsym(library, "ZIP_ReadEntry");
    CHECK(zip.open && zip.find && zip.read);
}

static EntryKind open_entry(Entry *entry) {
    struct stat status;
    if (stat(entry->name, &status) != 0)
        return ENTRY_UNUSABLE;
    if (S_ISDIR(status.st_mode))
        return ENTRY_FOLDER;
    if (!zip.open)
        open_zip_library();
    char *message = NULL;
    entry->jar = zip.open(entry->name, &message);
    return entry->jar ? ENTRY_JAR : ENTRY_UNUSABLE;
}

static uint8_t *read_from_jar(const Entry *entry, const char *name, size_t *length) {
    int32_t size = 0, name_length = 0;
    void *member = zip.find(entry->jar, name, &size, &name_length);
    if (!member)
        return NULL;
    uint8_t *content = allocate_zeroed((uint32_t)size);
    AUTO_FREE char *member_name = allocate_zeroed((size_t)name_length + 1);
    if (!zip.read(entry->jar, member, content, member_name))
        fail("%s is damaged: cannot unpack %s", entry->name, name);
    *length = (uint32_t)size;
    return content;
}

static uint8_t *read_from_entry(Entry *entry, const char *name, size_t *length) {
    if (entry->kind == ENTRY_UNOPENED)
        entry->kind = open_entry(entry);
    if (entry->kind == ENTRY_FOLDER) {
        AUTO_FREE char *file = format_text("%s/%s", entry->name, name);
        return (uint8_t *)file_read_all(file, length);
    }
    return entry->kind == ENTRY_JAR ? read_from_jar(entry, name, length) : NULL;
}

SearchPath *search_path_create(const char *entries) {
    SearchPath *path = allocate_zeroed(sizeof *path);
    path->names = format_text("%s", entries);
    char *rest = path->names;
    while (rest)
        VECTOR_PUSH(path->entries, (Entry){.name = strsep(&rest, ":")});
    return path;
}

uint8_t *search_path_read(SearchPath *path, const char *name, size_t *length, const char **entry_name) {
    for (size_t i = 0; i < path->entries.count; i++) {
        uint8_t *content = read_from_entry(&path->entries.items[i], name, length);
        if (content) {
            *entry_name = path->entries.items[i].name;
            return content;
        }
    }
    return NULL;
}
