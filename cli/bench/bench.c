// Takes the measurements, each in child processes, and reports them.
#include "cli/bench/bench.h"

#include "cli/bench/report.h"
#include "runtime/base/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_RUNS = 10, DEFAULT_BUDGET_SECONDS = 2, LARGEST_SETTING = 100000 };

void bench_progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    va_list arguments;
    va_start(arguments, format);
    if (format)
        vfprintf(stderr, format, arguments);
    va_end(arguments);
}

static int compare_seconds(const void *left, const void *right) {
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

double sort_for_median(double *seconds, size_t count) {
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    return (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
}

static int open_input(const CommandLine *line) {
    const char *path = line->input_path ? line->input_path : "/dev/null";
    int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        fail("cannot read %s: %s", path, strerror(errno));
    return input;
}

void bench_redirect(const Bench *bench) {
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(open_input(bench->line), STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
}

static int parse_setting(const char *option, const char *text, int otherwise) {
    int64_t value = otherwise;
    if (text && (!flags_parse_number(text, &value) || value < 1 || value > LARGEST_SETTING))
        fail("%s %s: the value must be a whole number from 1 to %d", option, text, LARGEST_SETTING);
    return (int)value;
}

void bench_run(const CommandLine *line) {
    if (!line->image_path)
        fail("bench needs --image IMAGE, which aotc build makes; see aotc bench --help");
    Bench bench = {
        .line = line,
        .runs = parse_setting("--runs", line->runs, DEFAULT_RUNS),
        .budget_seconds = parse_setting("--budget", line->budget, DEFAULT_BUDGET_SECONDS),
        .image = image_open(line->image_path),
    };
    if (line->method && (!strstr(line->method, "::") || line->event_paths.count))
        fail("--method %s: write --method CLASS::NAME, and do not give --lambda-event with it", line->method);
    if (line->event_paths.count)
        bench.lambda = runtime_api_open(&line->event_paths);
    // Better to hear of a bad path now than after the measurements.
    close(open_input(line));
    FILE *page = line->html_path ? fopen(line->html_path, "we") : NULL;
    if (line->html_path && !page)
        fail("cannot write %s: %s", line->html_path, strerror(errno));

    bench_measure_cold(&bench);
    bench_measure_warm(&bench);
    bench_progress(NULL);

    if (line->as_json)
        report_json(stdout, &bench);
    else
        report_table(stdout, &bench);
    if (!page)
        return;
    report_html(page, &bench);
    if (fclose(page) != 0)
        fail("cannot write %s: %s", line->html_path, strerror(errno));
}
