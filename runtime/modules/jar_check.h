// The checks of a -jar file that `java` makes before its VM starts, and that the class library relies on.
#pragma once

// Ends the process with the message of `java` if the file cannot be read or is no ZIP archive.
void jar_check(const char *path);
