// Filling in vm_options from the options that `java` has.
#pragma once

#include "cli/command_line.h"

// Combines what an image or profile remembers, unless `saved` is NULL, with the command line, which wins.
// Fills in vm_options and sets the -XX flags, or ends the process with a message. Returns the combination.
Launch java_options_apply(const Launch *saved, const CommandLine *line);
