// aotc bench: what an image buys a program, and what warm-up still costs it.
#pragma once

#include "cli/command_line.h"
#include "cli/lambda/runtime_api.h"

enum { COLD_CONTESTANTS = 4, WARM_CONTESTANTS = 4, WARM_CALLS = 2000 };

// Whole processes, from exec to exit.
typedef struct ColdResult {
    const char *name;
    const char *problem; // why there are no figures, or NULL
    double median_seconds, p90_seconds;
    size_t peak_bytes;
} ColdResult;

// Calls of main in one process.
typedef struct WarmResult {
    const char *name;
    const char *problem; // why the calls ended early, or NULL
    size_t count;
    double seconds[WARM_CALLS];
} WarmResult;

typedef struct Bench {
    const CommandLine *line;
    Image *image;
    RuntimeApi *lambda; // or NULL; with it, a start lasts until the first response, and a call is an event
    int runs;
    double budget_seconds;             // for each warm contestant
    ColdResult cold[COLD_CONTESTANTS]; // the image first
    WarmResult *warm;                  // WARM_CONTESTANTS of them
} Bench;

void bench_run(const CommandLine *line);

// What follows is shared by the files of this folder.

void bench_measure_cold(Bench *bench);
void bench_measure_warm(Bench *bench);

double sort_for_median(double *seconds, size_t count);
// Shows what is being done on a terminal's last line; NULL clears it.
void bench_progress(const char *format, ...) PRINTF_LIKE(1);
// In a child process: connects the standard input to --stdin or to nothing, and discards the output.
void bench_redirect(const Bench *bench);
