// Splitting the text of an @file or of an environment variable into words, by the `java` launcher's rules.
#pragma once

#include "runtime/base/errors.h"

typedef VECTOR(const char *) Words;

// Appends the words of the file. A file that cannot be read ends the process with a message.
void words_from_file(Words *words, const char *path);
// Appends the words of the variable, if it is set, and says so on the standard error after `prefix`.
void words_from_environment(Words *words, const char *variable, const char *prefix);
// Appends the words of an argument file's text, which is overwritten to hold them.
void words_from_text(Words *words, char *text);
