// The text of --help.
#pragma once

#include "cli/command_line.h"

#include <stdio.h>

void help_print_overview(FILE *output);
void help_print_command(FILE *output, Command command);
