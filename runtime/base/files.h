// Reading a whole file.
#pragma once

#include "runtime/base/types.h"

// The file's content followed by a NUL, which the caller frees; or NULL with errno set. Pipes work too.
char *file_read_all(const char *path, size_t *length);
