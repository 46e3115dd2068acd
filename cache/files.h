// Whole files and absolute paths.
#pragma once

#include "runtime/base/errors.h"

typedef struct FileView {
    const uint8_t *bytes;
    size_t size;
} FileView;

// These map a regular file for reading. They return false, with errno set, if they cannot.
bool file_view_open(const char *path, FileView *view);
bool file_view_of_descriptor(int descriptor, FileView *view);
void file_view_close(const FileView *view);

// Returns false, with errno set, unless all of it was written.
bool file_write_all(int descriptor, const void *bytes, size_t size);
// Gives `path` this content in one step, or returns false with errno set and leaves it as it was.
bool file_replace(const char *path, const void *bytes, size_t size, unsigned permissions);
// The same for a content that is in several places.
typedef VECTOR(FileView) FilePieces;
bool file_replace_with_pieces(const char *path, const FileView *pieces, size_t count, unsigned permissions);

// As it was when this was first called; the empty text if it has been deleted.
const char *working_directory(void);
// The caller frees the results of these. None of them looks at the file system.
char *path_absolute(const char *directory, const char *path);
char *path_list_absolute(const char *directory, const char *list); // colon-separated
char *path_parent(const char *absolute_path);
