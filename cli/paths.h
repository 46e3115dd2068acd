// Finding the JDK, and expanding the wildcards of a class path.
#pragma once

// JAVA_HOME if that is a JDK 25, and otherwise the JDK that aotc was built with.
const char *paths_find_jdk(void);

// Replaces each entry "*" or "folder/*" with the JARs in that folder, in the order that `java` has them.
// Returns `class_path` itself if it has no asterisk.
const char *paths_expand_wildcards(const char *class_path);
