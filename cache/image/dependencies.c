#include "cache/image/dependencies.h"

#include "cache/files.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

uint64_t stamp_time(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static DependencyKind look_at(const char *path, FileStamp *stamp) {
    struct stat status;
    if (stat(path, &status) != 0)
        return DEPENDENCY_ABSENT;
    *stamp = (FileStamp){(uint64_t)status.st_size, stamp_time(status.st_mtim), stamp_time(status.st_ctim),
                         status.st_dev, status.st_ino};
    return S_ISDIR(status.st_mode) ? DEPENDENCY_FOLDER : DEPENDENCY_FILE;
}

// 0 if the file cannot be read.
static uint64_t file_hash(const char *path) {
    FileView view;
    if (!file_view_open(path, &view))
        return 0;
    uint64_t hash = content_hash(view.bytes, view.size);
    file_view_close(&view);
    return hash;
}

// An image or profile that is written beside a module must not make itself stale.
static int is_listed(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           !(extension && (strcmp(extension, ".aot") == 0 || strcmp(extension, ".prof") == 0));
}

// Hashes the names in a folder. Given `children`, also adds the tree under each.
static uint64_t list_folder(const char *path, Dependencies *children) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_listed, alphasort);
    if (count < 0)
        return 0;
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        hash += content_hash(entries[i]->d_name, strlen(entries[i]->d_name));
        if (children) {
            AUTO_FREE char *child = path_absolute(path, entries[i]->d_name);
            dependencies_add_tree(children, child);
        }
        free(entries[i]);
    }
    free(entries);
    return hash;
}

DependencyKind dependencies_add(Dependencies *dependencies, const char *path) {
    Dependency dependency = {.path = path_absolute("/", path)};
    dependency.kind = look_at(path, &dependency.stamp);
    if (dependency.kind == DEPENDENCY_FILE)
        dependency.hash = file_hash(path);
    VECTOR_PUSH(*dependencies, dependency);
    return dependency.kind;
}

void dependencies_add_tree(Dependencies *dependencies, const char *path) {
    size_t index = dependencies->count;
    if (dependencies_add(dependencies, path) != DEPENDENCY_FOLDER)
        return;
    uint64_t hash = list_folder(path, dependencies);
    dependencies->items[index].kind = DEPENDENCY_LISTING;
    dependencies->items[index].hash = hash;
}

void dependencies_add_jdk_file(Dependencies *dependencies, const char *path) {
    if (dependencies_add(dependencies, path) == DEPENDENCY_FILE)
        dependencies->items[dependencies->count - 1].kind = DEPENDENCY_JDK_FILE;
}

void dependencies_mark_bundled(Dependencies *dependencies, const char *java_home) {
    for (size_t i = 0; i < dependencies->count; i++) {
        Dependency *dependency = &dependencies->items[i];
        if ((dependency->kind == DEPENDENCY_FILE || dependency->kind == DEPENDENCY_JDK_FILE) &&
            path_within(dependency->path, java_home))
            dependency->kind = DEPENDENCY_BUNDLED_FILE;
    }
}

void dependencies_write(Writer *writer, const Dependencies *dependencies) {
    write_number(writer, dependencies->count);
    for (size_t i = 0; i < dependencies->count; i++) {
        const Dependency *dependency = &dependencies->items[i];
        write_text(writer, dependency->path);
        write_number(writer, dependency->kind);
        write_number(writer, dependency->hash);
        write_number(writer, dependency->stamp.size);
        write_number(writer, dependency->stamp.modified);
        write_number(writer, dependency->stamp.changed);
        write_number(writer, dependency->stamp.device);
        write_number(writer, dependency->stamp.inode);
    }
}

Dependencies dependencies_read(Reader *reader) {
    Dependencies dependencies = {0};
    for (size_t count = read_count(reader); count > 0; count--) {
        Dependency dependency = {.path = read_text(reader)};
        dependency.kind = (DependencyKind)read_index(reader, DEPENDENCY_KIND_COUNT);
        dependency.hash = read_number(reader);
        dependency.stamp.size = read_number(reader);
        dependency.stamp.modified = read_number(reader);
        dependency.stamp.changed = read_number(reader);
        dependency.stamp.device = read_number(reader);
        dependency.stamp.inode = read_number(reader);
        VECTOR_PUSH(dependencies, dependency);
    }
    return dependencies;
}

// NULL if nothing has.
static const char *what_happened(const Dependency *dependency, const char *path) {
    FileStamp stamp = {0};
    DependencyKind found = look_at(path, &stamp);
    if (dependency->kind == DEPENDENCY_ABSENT)
        return found == DEPENDENCY_ABSENT ? NULL : "has appeared";
    if (found == DEPENDENCY_ABSENT)
        return "is gone";
    bool is_untouched = memcmp(&stamp, &dependency->stamp, sizeof stamp) == 0, is_same = false;
    switch (dependency->kind) {
    case DEPENDENCY_FOLDER: is_same = found == DEPENDENCY_FOLDER; break;
    case DEPENDENCY_LISTING:
        is_same = found == DEPENDENCY_FOLDER && (is_untouched || list_folder(path, NULL) == dependency->hash);
        break;
    case DEPENDENCY_BUNDLED_FILE:
        is_same = found == DEPENDENCY_FILE && stamp.size == dependency->stamp.size;
        break;
    case DEPENDENCY_JDK_FILE:
        is_untouched = stamp.modified / 1000000000 == dependency->stamp.modified / 1000000000;
        __attribute__((fallthrough));
    default:
        is_same = found == DEPENDENCY_FILE && stamp.size == dependency->stamp.size &&
                  (is_untouched || file_hash(path) == dependency->hash);
        break;
    }
    return is_same ? NULL : "has changed";
}

char *dependencies_check(const Dependencies *dependencies, const Move *move) {
    const char *folder = NULL; // the last one, whose files follow it and have moved with it
    AUTO_FREE char *moved_folder = NULL;
    for (size_t i = 0; i < dependencies->count; i++) {
        const Dependency *dependency = &dependencies->items[i];
        AUTO_FREE char *moved = NULL;
        size_t length = folder ? strlen(folder) : 0;
        if (folder && strncmp(dependency->path, folder, length) == 0 && dependency->path[length] == '/')
            moved = format_text("%s%s", moved_folder, dependency->path + length);
        else if (move && dependency->kind != DEPENDENCY_JDK_FILE)
            moved = path_after_move(move, dependency->path);
        if (moved && dependency->kind == DEPENDENCY_FOLDER) {
            folder = dependency->path;
            free(moved_folder);
            moved_folder = format_text("%s", moved);
        }
        const char *path = moved ? moved : dependency->path;
        const char *event = what_happened(dependency, path);
        if (event)
            return format_text("%s %s", path, event);
    }
    return NULL;
}
