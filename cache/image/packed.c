#include "cache/image/packed.h"

#include "runtime/base/flags.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

FLAG_INT(ImageCacheLimit, 1024, 0, 1 << 20,
         "megabytes of unpacked images to keep in the user's cache folder");

enum { COMPRESSION_LEVEL = 12 };

typedef struct Prefix {
    char magic[8];
    uint64_t image_hash, frame_size;
} Prefix;

static const Prefix empty_prefix = {{'A', 'O', 'T', 'C', 'P', 'A', 'C', 'K'}, 0, 0};

Writer image_pack(const Writer *image) {
    Prefix prefix = empty_prefix;
    Writer file = {0};
    write_bytes(&file, &prefix, sizeof prefix);
    write_compressed(&file, image->items, image->count, COMPRESSION_LEVEL);
    prefix.image_hash = content_hash(image->items, image->count);
    prefix.frame_size = file.count - sizeof prefix;
    memcpy(file.items, &prefix, sizeof prefix);
    return file;
}

bool image_is_packed(const FileView *file) {
    return file->size >= sizeof(Prefix) &&
           memcmp(file->bytes, empty_prefix.magic, sizeof empty_prefix.magic) == 0;
}

// Its files are run as code, so nobody else may be able to write there.
char *user_cache_folder(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_base = base && base[0] == '/';
    if (!has_base && !(home && home[0] == '/'))
        return NULL;
    AUTO_FREE char *parent = has_base ? format_text("%s", base) : format_text("%s/.cache", home);
    char *folder = format_text("%s/aotc", parent);
    struct stat status;
    if (stat(folder, &status) != 0) {
        mkdir(parent, 0700);
        mkdir(folder, 0700);
    }
    if (stat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    free(folder);
    return NULL;
}

// Deletes the files that were read longest ago until `needed` bytes fit. A process that has one mapped keeps
// it.
static bool make_room(const char *folder, size_t needed) {
    size_t limit = (size_t)ImageCacheLimit << 20;
    DIR *listing = needed <= limit ? opendir(folder) : NULL;
    if (!listing)
        return false;
    bool fits = false;
    for (bool can_go_on = true; !fits && can_go_on; rewinddir(listing)) {
        size_t total = needed;
        time_t oldest_time = 0;
        AUTO_FREE char *oldest = NULL;
        for (const struct dirent *entry; (entry = readdir(listing));) {
            struct stat status;
            if (fstatat(dirfd(listing), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
                continue;
            total += (size_t)status.st_size;
            if (!oldest || status.st_atime < oldest_time) {
                free(oldest);
                oldest = format_text("%s", entry->d_name);
                oldest_time = status.st_atime;
            }
        }
        fits = total <= limit;
        can_go_on = !fits && oldest && unlinkat(dirfd(listing), oldest, 0) == 0;
    }
    closedir(listing);
    return fits;
}

static int open_cached(const char *path) {
    return path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

int image_unpack(const FileView *file) {
    Prefix prefix;
    memcpy(&prefix, file->bytes, sizeof prefix);
    if (prefix.frame_size != file->size - sizeof prefix)
        return -1;
    AUTO_FREE char *folder = user_cache_folder();
    AUTO_FREE char *path = folder ? format_text("%s/%016" PRIx64 ".aot", folder, prefix.image_hash) : NULL;
    int descriptor = open_cached(path);
    if (descriptor >= 0)
        return descriptor;

    size_t size = 0;
    AUTO_FREE uint8_t *image = decompress(file->bytes + sizeof prefix, prefix.frame_size, &size);
    if (!image || content_hash(image, size) != prefix.image_hash)
        return -1;
    if (path && make_room(folder, size) && file_replace(path, image, size, 0600))
        descriptor = open_cached(path);
    if (descriptor >= 0)
        return descriptor;
    descriptor = memfd_create("aotc-image", MFD_CLOEXEC);
    if (descriptor < 0 || !file_write_all(descriptor, image, size))
        fail("cannot unpack the image into memory: %s", strerror(errno));
    return descriptor;
}
