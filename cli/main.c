// The aotc command: picks the sub-command, and hands its request to the layers below.
#include "cli/bench/bench.h"
#include "cli/bundle/bundle.h"
#include "cli/help.h"
#include "cli/java_options.h"
#include "cli/lambda/training.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/launcher_reports.h"

#include <string.h>

#define AOTC_VERSION "0.1.0"

static const CommandLine *running_line;

// Prints what options such as -version ask for, once the class library is up.
static void print_reports(Thread *thread) {
    const CommandLine *line = running_line;
    if (line->settings_option)
        launcher_show_settings(thread, line->settings_option);
    if (line->lists_modules)
        launcher_list_modules(thread);
    else if (line->described_module)
        launcher_describe_module(thread, line->described_module);
    else if (line->version_option)
        boot_print_version(thread, line->version_option[1] != '-');
    if (line->is_dry_run && vm_options.launch_mode != LAUNCH_NONE) {
        boot_load_main_class(thread);
        vm_exit(thread, 0);
    }
}

static int run(CommandLine *line) {
    bool only_reports = line->lists_modules || line->described_module ||
                        (line->version_option && !strstr(line->version_option, "show"));
    if (only_reports)
        line->launch.mode = LAUNCH_NONE;
    Image *image = line->image_path && !only_reports ? image_open(line->image_path) : NULL;
    Launch launch = java_options_apply(image ? image_launch(image) : NULL, line);
    if (launch.mode == LAUNCH_NONE && !only_reports && !line->settings_option)
        fail("nothing to run: give -jar FILE, a main class, -m MODULE or --image FILE; see aotc run --help");

    running_line = line;
    bool has_reports = only_reports || line->version_option || line->settings_option || line->is_dry_run;
    cache_run(&(RunRequest){.image = image,
                            .require_image = line->require_image,
                            .startup_report = line->startup_report,
                            .no_image = line->no_image,
                            .record_path = line->record_path,
                            .launch = &launch,
                            .after_boot = has_reports ? print_reports : NULL});
}

static int build(const CommandLine *line) {
    if (!line->output_path)
        fail("build needs -o IMAGE, before the program; see aotc build --help");
    if (line->launch.mode == LAUNCH_SOURCE)
        fail("cannot make an image of the source file %s; compile it first", line->launch.target);
    const Launch *recorded = NULL;
    if (line->launch.mode == LAUNCH_NONE) {
        if (!line->profile_paths.count)
            fail("nothing to build: give -jar FILE, a main class, -m MODULE or --profile FILE");
        recorded = profile_launch(line->profile_paths.items[0]);
    }
    Launch launch = java_options_apply(recorded, line);
    BuildRequest request = {.output_path = line->output_path,
                            .launch = &launch,
                            .compress = line->compress,
                            .is_base = line->is_base || line->is_core,
                            .is_core = line->is_core,
                            .is_bundled = line->is_bundled};
    for (size_t i = 0; i < line->profile_paths.count; i++)
        VECTOR_PUSH(request.profile_paths, line->profile_paths.items[i]);
    if (line->event_paths.count)
        VECTOR_PUSH(request.profile_paths, lambda_train(line, &launch));
    cache_build(&request);
    return 0;
}

static int inspect(const CommandLine *line) {
    if (line->launch.options.count)
        fail("unknown option %s; inspect has only --json", line->launch.options.items[0]);
    if (!line->launch.target || line->arguments.count)
        fail("inspect takes one image, after any options: aotc inspect [--json] IMAGE");
    java_options_apply(NULL, &(CommandLine){0}); // finds the JDK that the image is checked against
    image_inspect(image_open(line->launch.target), line->as_json);
    return 0;
}

static int execute(Command command, int count, char **words) {
    CommandLine line = command_line_parse(command, count, words);
    if (line.wants_help) {
        help_print_command(stdout, command);
        return 0;
    }
    switch (command) {
    case COMMAND_BUILD: return build(&line);
    case COMMAND_BENCH: bench_run(&line); return 0;
    case COMMAND_INSPECT: return inspect(&line);
    case COMMAND_BUNDLE: bundle_make(&line);
    default: return run(&line);
    }
}

static Command find_command(const char *name) {
    static const char names[][8] = {"run", "build", "bench", "inspect", "bundle"}; // in the order of Command
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (Command)(1 << i);
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestion_consider(&suggestion, names[i]);
    const char *advice =
        *name == '-' ? "options follow a command, as in aotc run -jar app.jar" : "see aotc --help";
    fail("unknown command %s; %s", name, suggestion_text(&suggestion, advice));
}

int main(int count, char **words) {
    if (bundle_is_running())
        bundle_start(count - 1, words + 1);
    if (count > 0 && strcmp(basename(words[0]), "java") == 0)
        return execute(COMMAND_RUN, count - 1, words + 1);
    if (count < 2) {
        help_print_overview(stderr);
        return 1;
    }
    const char *name = words[1];
    if (strcmp(name, "--version") == 0 || strcmp(name, "-version") == 0)
        puts("aotc " AOTC_VERSION);
    else if (strcmp(name, "help") != 0 && strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0)
        return execute(find_command(name), count - 2, words + 2);
    else if (count > 2)
        help_print_command(stdout, find_command(words[2]));
    else
        help_print_overview(stdout);
    return 0;
}
