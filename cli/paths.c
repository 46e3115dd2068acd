// Both functions are on the start-up path, and make no system call in the usual case.
#include "cli/paths.h"

#include "runtime/base/errors.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_jdk_25(const char *home) {
    AUTO_FREE char *path = format_text("%s/release", home);
    size_t length = 0;
    AUTO_FREE char *release = file_read_all(path, &length);
    return release && (strstr(release, "JAVA_VERSION=\"25.") || strstr(release, "JAVA_VERSION=\"25\""));
}

const char *paths_find_jdk(void) {
    const char *home = getenv("JAVA_HOME");
    if (!home || strcmp(home, AOTC_JDK) == 0 || !is_jdk_25(home))
        return AOTC_JDK;
    const char *resolved = realpath(home, NULL);
    return resolved ? resolved : AOTC_JDK;
}

static bool is_wildcard(const char *entry) {
    const char *slash = strrchr(entry, '/');
    return strcmp(slash ? slash + 1 : entry, "*") == 0 && access(entry, F_OK) != 0;
}

static bool is_jar_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (strcmp(dot, ".jar") == 0 || strcmp(dot, ".JAR") == 0) && !strchr(name, ':');
}

// Writes a colon and a path for each JAR that the wildcard matches. Returns whether there is any.
static bool write_jars(FILE *output, const char *wildcard) {
    int prefix_length = (int)strlen(wildcard) - 1;
    AUTO_FREE char *path = format_text("%.*s.", prefix_length, wildcard);
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *file = readdir(folder); file; file = readdir(folder)) {
        if (is_jar_name(file->d_name)) {
            fprintf(output, ":%.*s%s", prefix_length, wildcard, file->d_name);
            found = true;
        }
    }
    closedir(folder);
    return found;
}

const char *paths_expand_wildcards(const char *class_path) {
    if (!strchr(class_path, '*'))
        return class_path;
    char *expanded = NULL;
    size_t length = 0;
    FILE *output = open_memstream(&expanded, &length);
    CHECK(output);
    AUTO_FREE char *entries = format_text("%s", class_path);
    for (char *rest = entries; rest;) {
        const char *entry = strsep(&rest, ":");
        if (!is_wildcard(entry) || !write_jars(output, entry))
            fprintf(output, ":%s", entry);
    }
    fclose(output);
    return memmove(expanded, expanded + 1, length); // without the first colon
}
