// Sorting the words of a command line into aotc's own options, the VM's, the program and its arguments.
#pragma once

#include "cache/cache.h"
#include "cli/argument_files.h"
#include "cli/suggestion.h"

typedef enum Command {
    COMMAND_RUN = 1 << 0,
    COMMAND_BUILD = 1 << 1,
    COMMAND_BENCH = 1 << 2,
    COMMAND_INSPECT = 1 << 3,
    COMMAND_BUNDLE = 1 << 4,
} Command;

typedef struct CommandLine {
    // What was typed. An option and its value are one word, joined by "=". A path not given is NULL.
    Launch launch;
    Words arguments; // the program's
    // Options from the environment, which an image does not remember: those that yield to the typed ones, and
    // those that beat them.
    Words weak_options, strong_options;
    const char *source_version; // --source

    const char *image_path, *record_path, *output_path;
    const char *java_home; // set only by a bundle, which has its own
    Words profile_paths, event_paths;
    bool require_image, startup_report, no_image, compress, is_base, is_core, is_bundled;
    const char *runs, *budget, *method, *html_path, *input_path; // for `bench`
    bool as_json;

    bool wants_help;
    const char *version_option, *settings_option; // -version, -XshowSettings or one of their kin, as typed
    const char *described_module;
    bool lists_modules, is_dry_run;
} CommandLine;

// Parses what follows the command's name. A mistake ends the process with a message. The VM's options are
// only collected here; java_options_apply judges them.
CommandLine command_line_parse(Command command, int count, char *const *words);
// Considers each option that the parser knows.
void command_line_suggest(Suggestion *suggestion);
