#include "cache/files.h"

#include "cache/encoding.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_view_of_descriptor(int descriptor, FileView *view) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    view->size = (size_t)status.st_size;
    view->bytes = view->size ? mmap(NULL, view->size, PROT_READ, MAP_PRIVATE, descriptor, 0) : (void *)"";
    return view->bytes != MAP_FAILED;
}

bool file_view_open(const char *path, FileView *view) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool is_mapped = file_view_of_descriptor(descriptor, view);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return is_mapped;
}

void file_view_close(const FileView *view) {
    if (view->size)
        munmap((void *)view->bytes, view->size);
}

// The page cache keeps a file in blocks as large as the writes that made it, and a fault may map a whole
// block. So an image that is written in small steps takes less of each run's resident memory.
bool file_write_all(int descriptor, const void *bytes, size_t size) {
    enum { STEP = 64 * 1024 };
    for (size_t done = 0; done < size;) {
        ssize_t written =
            write(descriptor, (const char *)bytes + done, size - done < STEP ? size - done : STEP);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

bool file_replace(const char *path, const void *bytes, size_t size, unsigned permissions) {
    return file_replace_with_pieces(path, &(FileView){bytes, size}, 1, permissions);
}

bool file_replace_with_pieces(const char *path, const FileView *pieces, size_t count, unsigned permissions) {
    // A rename would replace a device such as /dev/null rather than write to it.
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    AUTO_FREE char *temporary = format_text("%s.%d.tmp", path, (int)getpid());
    unlink(temporary);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (descriptor < 0)
        return false;
    bool is_done = true;
    for (size_t i = 0; i < count && is_done; i++)
        is_done = file_write_all(descriptor, pieces[i].bytes, pieces[i].size);
    is_done = is_done && fdatasync(descriptor) == 0 && rename(temporary, path) == 0;
    int cause = errno;
    close(descriptor);
    if (!is_done)
        unlink(temporary);
    errno = cause;
    return is_done;
}

const char *working_directory(void) {
    static char *directory;
    if (!directory) {
        char buffer[PATH_MAX];
        directory = strdup(getcwd(buffer, sizeof buffer) ? buffer : "");
        CHECK(directory);
    }
    return directory;
}

// Drops "." and empty components, but keeps "..": what that means depends on symbolic links.
static void append_components(Writer *result, const char *path, size_t length) {
    for (size_t start = 0; start < length;) {
        const char *slash = memchr(path + start, '/', length - start);
        size_t size = slash ? (size_t)(slash - path) - start : length - start;
        if (size > 1 || (size == 1 && path[start] != '.')) {
            write_bytes(result, "/", 1);
            write_bytes(result, path + start, size);
        }
        start += size + 1;
    }
}

static void append_absolute(Writer *result, const char *directory, const char *path, size_t length) {
    size_t start = result->count;
    if (!length || path[0] != '/')
        append_components(result, directory, strlen(directory));
    append_components(result, path, length);
    if (result->count == start)
        write_bytes(result, "/", 1);
}

char *path_absolute(const char *directory, const char *path) {
    Writer result = {0};
    append_absolute(&result, directory, path, strlen(path));
    write_bytes(&result, "", 1);
    return (char *)result.items;
}

char *path_list_absolute(const char *directory, const char *list) {
    Writer result = {0};
    for (const char *entry = list;; entry++) {
        size_t length = strcspn(entry, ":");
        append_absolute(&result, directory, entry, length);
        entry += length;
        write_bytes(&result, entry, 1);
        if (!*entry)
            return (char *)result.items;
    }
}

char *path_parent(const char *absolute_path) {
    const char *slash = strrchr(absolute_path, '/');
    char *parent = strndup(absolute_path, slash > absolute_path ? (size_t)(slash - absolute_path) : 1);
    CHECK(parent);
    return parent;
}
