// A function never ends by itself. SIGTERM ends it as it does on Lambda, and the recorder saves the profile.
#include "cli/lambda/training.h"

#include "cache/children.h"
#include "cli/lambda/runtime_api.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

const char *lambda_train(const CommandLine *line, const Launch *launch) {
    RuntimeApi *api = runtime_api_open(&line->event_paths);
    AUTO_FREE char *path = format_text("%s.%d.prof", line->output_path, (int)getpid());
    pid_t function = child_start();
    if (function == 0)
        cache_run(&(RunRequest){.record_path = path, .launch = launch});
    Invocations invocations = {.limit = line->event_paths.count, .end_signal = SIGTERM};
    runtime_api_serve(api, function, &invocations);

    int profile = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    if (invocations.problem || profile < 0)
        fail("%s was not written: in training, the function %s", line->output_path,
             invocations.problem ? invocations.problem : "ended without saving a profile");
    return format_text("/proc/self/fd/%d", profile);
}
