// aotc bundle, and the start of the executable that it leaves in a bundle.
#pragma once

#include "cli/command_line.h"

_Noreturn void bundle_make(const CommandLine *line);

// Whether this executable is a bundle's copy, whatever it is called.
bool bundle_is_running(void);
// Runs the bundle's program. All of the words are the program's.
_Noreturn void bundle_start(int count, char **words);
