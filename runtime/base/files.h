// Files and paths.
#pragma once

#include "runtime/base/types.h"

// The file's content followed by a NUL, which the caller frees; or NULL with errno set. Pipes work too.
char *file_read_all(const char *path, size_t *length);

// The absolute path of the running executable, without symbolic links. Empty if /proc is not mounted.
const char *executable_path(void);
// What follows `folder` and a slash in `path`, or NULL if the path is not in that folder.
const char *path_within(const char *path, const char *folder);
