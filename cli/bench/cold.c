// Cold start: whole processes. The contestants take turns, so that a change in the machine's load falls on
// all of them, and each has one run first that is not timed, so that its files are in the page cache.
#include "cache/children.h"
#include "cli/bench/bench.h"
#include "cli/paths.h"
#include "runtime/base/clock.h"
#include "runtime/base/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WITH_IMAGE, WITHOUT_IMAGE, JAVA_WITH_CACHE, JAVA, KILOBYTE = 1024, EXEC_FAILED = 127 };

typedef struct Outcome {
    bool failed;
    double seconds;
    size_t peak_bytes;
} Outcome;

typedef enum Purpose { FOR_TIMING, FOR_SHOWING_ERRORS, FOR_TRAINING } Purpose;

static Outcome execute(const Bench *bench, const Words *command, Purpose purpose) {
    double start = clock_seconds();
    pid_t child = child_start();
    if (child == 0) {
        int errors = dup(STDERR_FILENO);
        bench_redirect(bench);
        if (purpose == FOR_SHOWING_ERRORS)
            dup2(errors, STDERR_FILENO);
        close(errors);
        execv(command->items[0], (char *const *)command->items);
        _exit(EXEC_FAILED);
    }
    if (bench->lambda) {
        Invocations invocations = {.limit = purpose == FOR_TIMING ? 1 : bench->line->event_paths.count,
                                   .end_signal = purpose == FOR_TRAINING ? SIGTERM : SIGKILL};
        runtime_api_serve(bench->lambda, child, &invocations);
        if (invocations.problem && purpose == FOR_SHOWING_ERRORS)
            fail("the function in %s %s", bench->line->image_path, invocations.problem);
        return (Outcome){invocations.problem, invocations.first_response - start,
                         (size_t)invocations.usage.ru_maxrss * KILOBYTE};
    }
    int status = 0;
    struct rusage usage;
    CHECK(wait4(child, &status, 0, &usage) == child);
    return (Outcome){status != 0, clock_seconds() - start, (size_t)usage.ru_maxrss * KILOBYTE};
}

static void append(Words *command, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(*command, words[i]);
}

static void append_options(Words *command, const Launch *launch) {
    append(command, launch->options.items, launch->options.count);
    if (launch->class_path && *launch->class_path)
        append(command, (const char *[]){"-cp", launch->class_path}, 2);
    if (launch->module_path)
        append(command, (const char *[]){"-p", launch->module_path}, 2);
}

static Words end_command(Words command, const Bench *bench) {
    append(&command, bench->line->arguments.items, bench->line->arguments.count);
    VECTOR_PUSH(command, NULL);
    return command;
}

static Words image_command(const Bench *bench, const char *aotc) {
    Words command = {0};
    append(&command, (const char *[]){aotc, "run", "--require-image"}, 3);
    append_options(&command, &bench->line->launch);
    append(&command, (const char *[]){"--image", bench->line->image_path}, 2);
    return end_command(command, bench);
}

// The command that runs the image's program from its own files. `start` ends with NULL.
static Words plain_command(const Bench *bench, const char *const *start) {
    const Launch *launch = image_launch(bench->image);
    Words command = {0};
    for (; *start; start++)
        VECTOR_PUSH(command, *start);
    append_options(&command, launch);
    append_options(&command, &bench->line->launch);
    if (launch->mode != LAUNCH_CLASS)
        VECTOR_PUSH(command, launch->mode == LAUNCH_JAR ? "-jar" : "-m");
    VECTOR_PUSH(command, launch->target);
    return end_command(command, bench);
}

// `option` may be NULL. The image's options may name flags that only aotc has.
static Words java_command(const Bench *bench, const char *java, const char *option) {
    return plain_command(bench, (const char *[]){java, "-XX:+IgnoreUnrecognizedVMOptions", option, NULL});
}

// Has `java` train and write its AOT cache to `path`, and returns whether it did.
static bool make_java_cache(const Bench *bench, const char *java, const char *path) {
    bench_progress("Cold start: java is making its AOT cache");
    AUTO_FREE char *option = format_text("-XX:AOTCacheOutput=%s", path);
    Words command = java_command(bench, java, option);
    execute(bench, &command, FOR_TRAINING);
    free(command.items);
    return access(path, R_OK) == 0;
}

static void summarize(ColdResult *result, double *seconds, size_t count) {
    result->median_seconds = sort_for_median(seconds, count);
    result->p90_seconds = seconds[(count * 9 + 9) / 10 - 1];
}

static void take_turns(Bench *bench, const Words *commands) {
    size_t runs = (size_t)bench->runs;
    AUTO_FREE double *seconds = allocate_zeroed(COLD_CONTESTANTS * runs * sizeof *seconds);
    for (size_t run = 0; run <= runs; run++) {
        bench_progress("Cold start: round %zu of %zu", run, runs);
        for (size_t i = 0; i < COLD_CONTESTANTS; i++) {
            ColdResult *result = &bench->cold[i];
            if (result->problem)
                continue;
            Outcome outcome = execute(bench, &commands[i], FOR_TIMING);
            if (outcome.failed)
                result->problem = "the program failed";
            if (run > 0)
                seconds[i * runs + run - 1] = outcome.seconds;
            if (outcome.peak_bytes > result->peak_bytes)
                result->peak_bytes = outcome.peak_bytes;
        }
    }
    for (size_t i = 0; i < COLD_CONTESTANTS; i++)
        summarize(&bench->cold[i], seconds + i * runs, runs);
}

void bench_measure_cold(Bench *bench) {
    const char *aotc = executable_path();
    Words commands[COLD_CONTESTANTS] = {[WITH_IMAGE] = image_command(bench, aotc)};
    if (execute(bench, &commands[WITH_IMAGE], FOR_SHOWING_ERRORS).failed)
        fail("the program in %s failed, so there is nothing to measure", bench->line->image_path);

    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *folder = format_text("%s/aotc-bench-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        fail("cannot make the folder %s: %s", folder, strerror(errno));
    AUTO_FREE char *cache = format_text("%s/java.cache", folder);
    AUTO_FREE char *cache_option = format_text("-XX:AOTCache=%s", cache);
    AUTO_FREE char *java = format_text("%s/bin/java", paths_find_jdk());
    commands[WITHOUT_IMAGE] = plain_command(bench, (const char *[]){aotc, "run", NULL});
    commands[JAVA_WITH_CACHE] = java_command(bench, java, cache_option);
    commands[JAVA] = java_command(bench, java, NULL);

    bench->cold[WITH_IMAGE].name = "aotc, image";
    bench->cold[WITHOUT_IMAGE].name = "aotc, no image";
    bench->cold[JAVA_WITH_CACHE].name = "java, AOT cache";
    bench->cold[JAVA].name = "java";
    if (access(java, X_OK) != 0)
        bench->cold[JAVA].problem = bench->cold[JAVA_WITH_CACHE].problem = "the JDK has no java command";
    else if (!make_java_cache(bench, java, cache))
        bench->cold[JAVA_WITH_CACHE].problem = "java made no cache; it needs a class path of JARs";
    take_turns(bench, commands);

    AUTO_FREE char *configuration = format_text("%s.config", cache); // left behind when java fails
    unlink(configuration);
    unlink(cache);
    rmdir(folder);
    for (size_t i = 0; i < COLD_CONTESTANTS; i++)
        free(commands[i].items);
}
