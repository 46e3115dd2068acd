// Warm latency: each contestant is a child process that starts a VM and calls main repeatedly. The times are
// written to shared memory, so those of a child that fails half way are kept.
#include "cache/children.h"
#include "cli/bench/bench.h"
#include "cli/java_options.h"
#include "runtime/jdk/repeat.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Contestant {
    char name[16], option[28];
    bool uses_image;
} Contestant;

static const Contestant contestants[WARM_CONTESTANTS] = {
    {"image", "", true},
    {"all tiers", "", false},
    {"quick code", "-XX:TieredStopAtLevel=1", false},
    {"interpreter", "-Xint", false},
};

enum { ALL_CALLS_MADE = 100, NO_SUCH_METHOD }; // unlike a status that the VM ends with

static Repetition repetition;
static const char *method_name;
static WarmResult *child_result;

static void repeat_and_exit(Thread *thread) {
    Class *class = NULL;
    Method *method = repeat_find_method(thread, method_name, &class);
    if (!method)
        _exit(NO_SUCH_METHOD);
    _exit(repeat_calls(thread, class, method, &repetition, child_result->seconds, &child_result->count)
              ? ALL_CALLS_MADE
              : 1);
}

static _Noreturn void run_child(const Bench *bench, const Contestant *contestant, WarmResult *result) {
    bench_redirect(bench);
    repetition = (Repetition){WARM_CALLS, bench->budget_seconds, bench->line->input_path};
    method_name = bench->line->method;
    child_result = result;
    CommandLine line = *bench->line;
    if (*contestant->option)
        VECTOR_PUSH(line.strong_options, contestant->option);
    java_options_apply(image_launch(bench->image), &line);
    cache_run(&(RunRequest){.image = contestant->uses_image ? bench->image : NULL,
                            .require_image = contestant->uses_image,
                            .no_image = line.no_image,
                            .after_boot = bench->lambda ? NULL : repeat_and_exit});
}

static bool await_calls(const Bench *bench, pid_t child) {
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_SUCH_METHOD)
        fail("--method %s: there is no such static method that takes nothing or a String[]",
             bench->line->method);
    return WIFEXITED(status) && WEXITSTATUS(status) == ALL_CALLS_MADE;
}

static bool await_function(const Bench *bench, pid_t child, WarmResult *result) {
    Invocations invocations = {.limit = WARM_CALLS,
                               .budget_seconds = bench->budget_seconds,
                               .seconds = result->seconds,
                               .end_signal = SIGKILL};
    runtime_api_serve(bench->lambda, child, &invocations);
    result->count = invocations.count;
    return !invocations.problem;
}

void bench_measure_warm(Bench *bench) {
    bench->warm = mmap(NULL, WARM_CONTESTANTS * sizeof(WarmResult), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(bench->warm != MAP_FAILED);
    for (size_t i = 0; i < WARM_CONTESTANTS; i++) {
        WarmResult *result = &bench->warm[i];
        result->name = contestants[i].name;
        bench_progress("Warm latency: %s (%zu of %d)", result->name, i + 1, WARM_CONTESTANTS);
        pid_t child = child_start();
        if (child == 0)
            run_child(bench, &contestants[i], result);
        if (!(bench->lambda ? await_function(bench, child, result) : await_calls(bench, child)))
            result->problem = format_text("call %zu failed", result->count + 1);
    }
}
