// A stand-in for AWS Lambda's Runtime API on the loopback interface, for training and timing a function.
#pragma once

#include "cli/argument_files.h"

#include <sys/resource.h>
#include <sys/types.h>

typedef struct RuntimeApi RuntimeApi;

// Reads the events and starts to listen. Sets the variables that Lambda gives a function, for child
// processes.
RuntimeApi *runtime_api_open(const Words *event_paths);

typedef struct Invocations {
    size_t limit;          // how many events to send, going round the files
    double budget_seconds; // unless 0, no event is sent later than this after the first response
    double *seconds;       // unless NULL, gets the time from each event to its response
    int end_signal;        // what ends the function when it asks for one more event

    size_t count;          // the responses
    double first_response; // by clock_seconds
    char *problem;         // NULL, or what went wrong, in words that follow "the function"
    struct rusage usage;
} Invocations;

// Serves the child process `function` until it has ended, and fills in the second half of `invocations`.
void runtime_api_serve(RuntimeApi *api, pid_t function, Invocations *invocations);
