// The JDK's lib/modules file, which is mapped by the first lookup. Thread safe; never collects.
#pragma once

#include "runtime/base/types.h"

// The content of the resource "/module/name.extension", or NULL. The bytes stay valid.
const uint8_t *jimage_find(const char *module, const char *name, const char *extension, size_t *length);
// The whole file, read-only, if `path` is its path; otherwise NULL.
const void *jimage_mapping(const char *path, size_t *size);
