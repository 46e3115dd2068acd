// An archive ends with a record that may be followed by a comment. Other damage is left to the class library.
#include "runtime/modules/jar_check.h"

#include "runtime/base/errors.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define END_SIGNATURE "PK\5\6"

enum { END_RECORD_SIZE = 22, LONGEST_COMMENT = 65535 };

static bool has_end_record_in_last(int file, off_t count) {
    off_t size = lseek(file, 0, SEEK_END);
    AUTO_FREE char *tail = allocate_zeroed((size_t)count);
    ssize_t length = pread(file, tail, (size_t)count, size > count ? size - count : 0);
    return length >= END_RECORD_SIZE && memmem(tail, (size_t)length, END_SIGNATURE, strlen(END_SIGNATURE));
}

void jar_check(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0 && (has_end_record_in_last(file, END_RECORD_SIZE) ||
                      has_end_record_in_last(file, END_RECORD_SIZE + LONGEST_COMMENT))) {
        close(file);
        return;
    }
    fprintf(stderr, "Error: %s jarfile %s\n", file < 0 ? "Unable to access" : "Invalid or corrupt", path);
    _exit(1);
}
