// Child processes.
#pragma once

#include <sys/types.h>

// As fork, but a failure ends the process with a message, and the child ends if this process is killed.
pid_t child_start(void);
// NULL if the child succeeded, and otherwise how it ended, which the caller frees.
char *child_await(pid_t child);
