// A list of folders and JARs that the boot loader reads without Java code. Never collects; not thread safe.
#pragma once

#include "runtime/base/types.h"

typedef struct SearchPath SearchPath;

// `entries` are separated by colons. Nothing is opened before it is searched.
SearchPath *search_path_create(const char *entries);
// The content of the first file called `name`, which the caller frees, and the entry that has it; or NULL.
// As with `java`, an entry that is missing or unreadable is passed over.
uint8_t *search_path_read(SearchPath *path, const char *name, size_t *length, const char **entry_name);
