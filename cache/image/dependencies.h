// The files that an image was made from, and whether they are still the same.
//
// A file is its content. Its device, inode, size and times only serve as a shortcut: while they are unchanged
// the content is not read.
#pragma once

#include "cache/launch.h"

#include <time.h>

typedef enum DependencyKind {
    DEPENDENCY_ABSENT,
    DEPENDENCY_FILE,
    DEPENDENCY_FOLDER,  // it exists, whatever it holds
    DEPENDENCY_LISTING, // a folder, and the names in it
    // Too large to hash at each start after a copy, and never edited in place, so size and mtime suffice.
    DEPENDENCY_JDK_FILE,
    DEPENDENCY_BUNDLED_FILE, // of a bundle's own JDK, whose dates unzipping changes: the size must do
    DEPENDENCY_KIND_COUNT
} DependencyKind;

typedef struct FileStamp {
    uint64_t size, modified, changed, device, inode;
} FileStamp;

uint64_t stamp_time(struct timespec time); // in nanoseconds

typedef struct Dependency {
    const char *path; // absolute
    DependencyKind kind;
    uint64_t hash;
    FileStamp stamp;
} Dependency;

typedef VECTOR(Dependency) Dependencies;

// Each records what is at `path` now, which may be nothing. The first returns what it found.
DependencyKind dependencies_add(Dependencies *dependencies, const char *path);
void dependencies_add_tree(Dependencies *dependencies, const char *path);
void dependencies_add_jdk_file(Dependencies *dependencies, const char *path);
// Makes the files under that folder DEPENDENCY_BUNDLED_FILE.
void dependencies_mark_bundled(Dependencies *dependencies, const char *java_home);

void dependencies_write(Writer *writer, const Dependencies *dependencies);
Dependencies dependencies_read(Reader *reader);

// NULL if all hold. Otherwise what has happened to the first that does not, which the caller frees.
char *dependencies_check(const Dependencies *dependencies, const Move *move);
