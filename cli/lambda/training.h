// aotc build --lambda-event
#pragma once

#include "cli/command_line.h"

// Runs the program that vm_options names as a Lambda function, sends it each event once, and ends it. Returns
// the path of the profile, a file that is gone when this process ends. A failure ends it with a message.
const char *lambda_train(const CommandLine *line, const Launch *launch);
