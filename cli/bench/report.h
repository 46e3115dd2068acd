// The three forms of a benchmark's results.
#pragma once

#include "cli/bench/bench.h"

#include <stdio.h>

void report_table(FILE *output, const Bench *bench);
void report_json(FILE *output, const Bench *bench);
// A page that needs no other file and has no script.
void report_html(FILE *output, const Bench *bench);

// What follows is shared by those three.

enum { REPORTED_CALLS = 6 };
extern const uint16_t reported_calls[REPORTED_CALLS]; // counted from 1

typedef struct Duration {
    char text[16];
} Duration;

// Three significant digits and a unit: "12.3 ms".
Duration format_duration(double seconds);
// The time of one of reported_calls, or "-" if it was not made.
Duration format_call(const WarmResult *result, size_t column);
// A contestant's median as a fraction of the slowest one's, and as a multiple of the image's.
double cold_fraction(const Bench *bench, const ColdResult *result);
double cold_ratio(const Bench *bench, const ColdResult *result);
// What was timed, for a heading.
const char *cold_subject(const Bench *bench);
const char *warm_subject(const Bench *bench);
