// Finding the JDK, and expanding the wildcards of a class path.
#pragma once

// The first JDK 25 of JAVA_HOME, the one that aotc was built with, and those in the usual folders. Without
// any, the process ends with a message.
const char *paths_find_jdk(void);

// Replaces each entry "*" or "folder/*" with the JARs in that folder, in the order that `java` has them.
// Returns `class_path` itself if it has no asterisk.
const char *paths_expand_wildcards(const char *class_path);
