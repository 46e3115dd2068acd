// Both functions are on the start-up path, and in the usual case read only the JDK's release file.
#include "cli/paths.h"

#include "runtime/base/errors.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <glob.h>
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

static const char *resolve_jdk(const char *home) {
    return is_jdk_25(home) ? realpath(home, NULL) : NULL;
}

// For an executable that was built on another machine.
static const char *search_for_jdk(void) {
    glob_t candidates;
    const char *found = NULL;
    if (glob("{/usr/lib/jvm,/usr/java,/opt,/opt/java,~/.sdkman/candidates/java,~/.jdks}/*",
             GLOB_BRACE | GLOB_TILDE, NULL, &candidates) != 0)
        return NULL;
    for (size_t i = 0; i < candidates.gl_pathc && !found; i++)
        found = resolve_jdk(candidates.gl_pathv[i]);
    globfree(&candidates);
    return found;
}

const char *paths_find_jdk(void) {
    const char *home = getenv("JAVA_HOME");
    const char *found = home && strcmp(home, AOTC_JDK) != 0 ? resolve_jdk(home) : NULL;
    if (!found)
        found = is_jdk_25(AOTC_JDK) ? AOTC_JDK : search_for_jdk();
    if (!found)
        fail("a JDK 25 is needed, and %s none; install one and set JAVA_HOME to it",
             home ? format_text("JAVA_HOME (%s) and the usual folders have", home)
                  : "the usual folders have");
    return found;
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
