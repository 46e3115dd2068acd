// The results as a table for the terminal, and as JSON.
#include "cli/bench/report.h"

#include "runtime/base/json.h"
#include "runtime/memory/region.h"

enum { CHART_WIDTH = 24 };

const uint16_t reported_calls[REPORTED_CALLS] = {1, 2, 5, 50, 500, WARM_CALLS};

Duration format_duration(double seconds) {
    static const char units[][3] = {"s", "ms", "us"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    Duration duration;
    snprintf(duration.text, sizeof duration.text, "%.*f %s", (seconds < 10) + (seconds < 100), seconds,
             units[unit]);
    return duration;
}

Duration format_call(const WarmResult *result, size_t column) {
    size_t call = reported_calls[column];
    return call <= result->count ? format_duration(result->seconds[call - 1]) : (Duration){"-"};
}

double cold_fraction(const Bench *bench, const ColdResult *result) {
    double slowest = result->median_seconds;
    for (size_t i = 0; i < COLD_CONTESTANTS; i++)
        if (!bench->cold[i].problem && bench->cold[i].median_seconds > slowest)
            slowest = bench->cold[i].median_seconds;
    return result->median_seconds / slowest;
}

double cold_ratio(const Bench *bench, const ColdResult *result) {
    return bench->cold[0].problem ? 0 : result->median_seconds / bench->cold[0].median_seconds;
}

const char *cold_subject(const Bench *bench) {
    return bench->lambda ? "processes, from start to first response" : "whole processes";
}

const char *warm_subject(const Bench *bench) {
    return bench->lambda         ? "responses to events"
           : bench->line->method ? "calls of the chosen method"
                                 : "calls of main";
}

static void print_cold_row(FILE *output, const Bench *bench, const ColdResult *result) {
    fprintf(output, "  %-16s", result->name);
    if (result->problem) {
        fprintf(output, "  %s\n", result->problem);
        return;
    }
    fprintf(output, "%10s%10s%9.1f MB%8.1fx  ", format_duration(result->median_seconds).text,
            format_duration(result->p90_seconds).text, (double)result->peak_bytes / MEGABYTE,
            cold_ratio(bench, result));
    for (int cell = 0; cell < cold_fraction(bench, result) * CHART_WIDTH; cell++)
        fputc('#', output);
    fputc('\n', output);
}

void report_table(FILE *output, const Bench *bench) {
    fprintf(output, "Cold start: %s, %d of each\n", cold_subject(bench), bench->runs);
    fprintf(output, "  %-16s%10s%10s%12s%9s\n", "", "median", "p90", "memory", "time");
    for (size_t i = 0; i < COLD_CONTESTANTS; i++)
        print_cold_row(output, bench, &bench->cold[i]);

    fprintf(output, "\nWarm latency: %s in one aotc process, for up to %.0f s\n  %-16s", warm_subject(bench),
            bench->budget_seconds, "call");
    for (size_t column = 0; column < REPORTED_CALLS; column++)
        fprintf(output, "%10d", reported_calls[column]);
    for (const WarmResult *result = bench->warm; result < bench->warm + WARM_CONTESTANTS; result++) {
        fprintf(output, "\n  %-16s", result->name);
        for (size_t column = 0; column < REPORTED_CALLS; column++)
            fprintf(output, "%10s", format_call(result, column).text);
        if (result->problem)
            fprintf(output, "  %s", result->problem);
    }
    fputc('\n', output);
}

// Opens the object of a contestant, the one at `index` in its list.
static void open_contestant(FILE *output, size_t index, const char *name, const char *problem) {
    fprintf(output, "%s\n    {\"name\": ", index ? "," : "");
    json_write_string(output, name);
    if (problem) {
        fputs(", \"problem\": ", output);
        json_write_string(output, problem);
    }
}

void report_json(FILE *output, const Bench *bench) {
    fputs("{\n  \"image\": ", output);
    json_write_string(output, bench->line->image_path);
    fputs(",\n  \"arguments\": [", output);
    for (size_t i = 0; i < bench->line->arguments.count; i++) {
        fputs(i ? ", " : "", output);
        json_write_string(output, bench->line->arguments.items[i]);
    }
    fprintf(output, "],\n  \"runs\": %d,\n  \"cold\": [", bench->runs);
    for (size_t i = 0; i < COLD_CONTESTANTS; i++) {
        const ColdResult *result = &bench->cold[i];
        open_contestant(output, i, result->name, result->problem);
        if (!result->problem)
            fprintf(output,
                    ", \"median_seconds\": %.6f, \"p90_seconds\": %.6f, \"peak_bytes\": %zu, \"ratio\": %.3f",
                    result->median_seconds, result->p90_seconds, result->peak_bytes,
                    cold_ratio(bench, result));
        fputc('}', output);
    }
    fputs("\n  ],\n  \"warm\": [", output);
    for (size_t i = 0; i < WARM_CONTESTANTS; i++) {
        const WarmResult *result = &bench->warm[i];
        open_contestant(output, i, result->name, result->problem);
        fprintf(output, ", \"calls\": %zu, \"seconds_by_call\": {", result->count);
        for (size_t column = 0; column < REPORTED_CALLS && reported_calls[column] <= result->count; column++)
            fprintf(output, "%s\"%d\": %.9f", column ? ", " : "", reported_calls[column],
                    result->seconds[reported_calls[column] - 1]);
        fputs("}}", output);
    }
    fputs("\n  ]\n}\n", output);
}
