#include "cache/launch.h"

#include "cache/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void launch_write(Writer *writer, const SavedLaunch *saved) {
    const Launch *launch = &saved->launch;
    write_text(writer, saved->directory);
    write_number(writer, launch->options.count);
    for (size_t i = 0; i < launch->options.count; i++)
        write_text(writer, launch->options.items[i]);
    write_text(writer, launch->class_path);
    write_text(writer, launch->module_path);
    write_number(writer, launch->mode);
    write_text(writer, launch->target);
}

SavedLaunch launch_read(Reader *reader) {
    SavedLaunch saved = {.directory = read_text(reader)};
    for (size_t count = read_count(reader); count > 0; count--)
        VECTOR_PUSH(saved.launch.options, read_text(reader));
    saved.launch.class_path = read_optional_text(reader);
    saved.launch.module_path = read_optional_text(reader);
    saved.launch.mode = (LaunchMode)read_index(reader, LAUNCH_SOURCE + 1);
    saved.launch.target = read_text(reader);
    return saved;
}

static bool is_inside(const char *path, const char *folder, size_t length) {
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static size_t without_last_component(const char *path, size_t length) {
    const char *slash = memrchr(path, '/', length);
    return slash ? (size_t)(slash - path) : 0;
}

static bool entry_exists(const char *path) {
    size_t length = strlen(path);
    if (length < 2 || strcmp(path + length - 2, "/*") != 0)
        return access(path, F_OK) == 0;
    AUTO_FREE char *folder = path_parent(path);
    return access(folder, F_OK) == 0;
}

char *path_after_move(const Move *move, const char *path) {
    if (move) {
        // Climb both folders until the old one holds the path. What only shares the root has not moved.
        size_t from = strlen(move->from), to = strlen(move->to);
        while (from > 1 && to > 1 && !is_inside(path, move->from, from)) {
            from = without_last_component(move->from, from);
            to = without_last_component(move->to, to);
        }
        if (from > 1 && is_inside(path, move->from, from)) {
            char *moved = format_text("%.*s%s", to > 1 ? (int)to : 0, move->to, path + from);
            if (entry_exists(moved))
                return moved;
            free(moved);
        }
    }
    return path_absolute("/", path);
}

char *path_list_after_move(const Move *move, const char *list) {
    Writer result = {0};
    AUTO_FREE char *copy = strdup(list);
    for (char *rest = copy; rest;) {
        AUTO_FREE char *entry = path_after_move(move, strsep(&rest, ":"));
        write_bytes(&result, entry, strlen(entry));
        write_bytes(&result, rest ? ":" : "", 1);
    }
    return (char *)result.items;
}

static const char *locate_list(const SavedLaunch *saved, const Move *move, const char *list) {
    if (!list)
        return NULL;
    AUTO_FREE char *original = path_list_absolute(saved->directory, list);
    AUTO_FREE char *as_typed = path_list_absolute(working_directory(), list);
    char *located = path_list_after_move(move, original);
    if (strcmp(located, as_typed) != 0)
        return located;
    free(located);
    return list;
}

Launch launch_locate(const SavedLaunch *saved, const Move *move) {
    Launch launch = saved->launch;
    launch.class_path = locate_list(saved, move, launch.class_path);
    launch.module_path = locate_list(saved, move, launch.module_path);
    if (launch.mode == LAUNCH_JAR || launch.mode == LAUNCH_SOURCE)
        launch.target = locate_list(saved, move, launch.target);
    return launch;
}
