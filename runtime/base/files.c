#include "runtime/base/files.h"

#include "runtime/base/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 4096 };

char *file_read_all(const char *path, size_t *length) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char *content = NULL;
    size_t used = 0, capacity = 0;
    ssize_t count = 0;
    do {
        if (used == capacity) {
            capacity = capacity ? capacity * 2 : FIRST_CAPACITY;
            content = reallocate(content, capacity);
        }
        count = read(file, content + used, capacity - used);
        used += count > 0 ? (size_t)count : 0;
    } while (count > 0 || (count < 0 && errno == EINTR));

    int error = errno;
    close(file);
    if (count < 0) {
        free(content);
        errno = error;
        return NULL;
    }
    content[used] = '\0';
    *length = used;
    return content;
}

const char *executable_path(void) {
    static const char *path;
    if (!path) {
        char found[PATH_MAX];
        ssize_t length = readlink("/proc/self/exe", found, sizeof found);
        path = format_text("%.*s", length < 0 ? 0 : (int)length, found);
    }
    return path;
}

const char *path_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}
