// The grammar is `java`'s: options, then the program, and all that follows is the program's own. An @file is
// expanded when it is reached, so one that follows the program is left alone.
#include "cli/command_line.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define COMMANDS_WITH_PROGRAM (COMMAND_RUN | COMMAND_BUILD | COMMAND_BENCH)

typedef enum OptionKind {
    OPTION_SWITCH,   // sets a bool
    OPTION_SPELLING, // stores its own name
    OPTION_VALUE,    // stores its value
    OPTION_LIST,     // appends its value to Words
    OPTION_PROGRAM,  // stores its value, and ends the options
    OPTION_FOR_VM,   // takes a value, and goes to the VM as one word
} OptionKind;

// The table holds no pointers, so it costs start-up no relocations.
typedef struct Option {
    char name[24];
    uint8_t commands, kind, mode;
    uint16_t field; // an offset in CommandLine
} Option;

#define FIELD(name) offsetof(CommandLine, name)

static const Option options[] = {
    {"-jar", COMMANDS_WITH_PROGRAM, OPTION_PROGRAM, LAUNCH_JAR, FIELD(launch.target)},
    {"-m", COMMANDS_WITH_PROGRAM, OPTION_PROGRAM, LAUNCH_MODULE, FIELD(launch.target)},
    {"--module", COMMANDS_WITH_PROGRAM, OPTION_PROGRAM, LAUNCH_MODULE, FIELD(launch.target)},
    {"--image", COMMAND_RUN | COMMAND_BENCH | COMMAND_BUNDLE, OPTION_PROGRAM, LAUNCH_NONE, FIELD(image_path)},
    {"-cp", COMMANDS_WITH_PROGRAM, OPTION_VALUE, 0, FIELD(launch.class_path)},
    {"-classpath", COMMANDS_WITH_PROGRAM, OPTION_VALUE, 0, FIELD(launch.class_path)},
    {"--class-path", COMMANDS_WITH_PROGRAM, OPTION_VALUE, 0, FIELD(launch.class_path)},
    {"-p", COMMANDS_WITH_PROGRAM, OPTION_VALUE, 0, FIELD(launch.module_path)},
    {"--module-path", COMMANDS_WITH_PROGRAM, OPTION_VALUE, 0, FIELD(launch.module_path)},
    {"--source", COMMAND_RUN, OPTION_VALUE, 0, FIELD(source_version)},
    {"--record", COMMAND_RUN, OPTION_VALUE, 0, FIELD(record_path)},
    {"--require-image", COMMAND_RUN, OPTION_SWITCH, 0, FIELD(require_image)},
    {"--startup-report", COMMAND_RUN, OPTION_SWITCH, 0, FIELD(startup_report)},
    {"-Xshare:off", COMMANDS_WITH_PROGRAM, OPTION_SWITCH, 0, FIELD(no_image)},
    {"-o", COMMAND_BUILD | COMMAND_BUNDLE, OPTION_VALUE, 0, FIELD(output_path)},
    {"--output", COMMAND_BUILD | COMMAND_BUNDLE, OPTION_VALUE, 0, FIELD(output_path)},
    {"--profile", COMMAND_BUILD, OPTION_LIST, 0, FIELD(profile_paths)},
    {"--compress", COMMAND_BUILD, OPTION_SWITCH, 0, FIELD(compress)},
    {"--base", COMMAND_BUILD, OPTION_SWITCH, 0, FIELD(is_base)},
    {"--core", COMMAND_BUILD, OPTION_SWITCH, 0, FIELD(is_core)},
    {"--bundled", COMMAND_BUILD, OPTION_SWITCH, 0, FIELD(is_bundled)},
    {"--lambda-event", COMMAND_BUILD | COMMAND_BENCH, OPTION_LIST, 0, FIELD(event_paths)},
    {"--runs", COMMAND_BENCH, OPTION_VALUE, 0, FIELD(runs)},
    {"--budget", COMMAND_BENCH, OPTION_VALUE, 0, FIELD(budget)},
    {"--method", COMMAND_BENCH, OPTION_VALUE, 0, FIELD(method)},
    {"--html", COMMAND_BENCH, OPTION_VALUE, 0, FIELD(html_path)},
    {"--stdin", COMMAND_BENCH, OPTION_VALUE, 0, FIELD(input_path)},
    {"--json", COMMAND_BENCH | COMMAND_INSPECT, OPTION_SWITCH, 0, FIELD(as_json)},
    {"--help", UINT8_MAX, OPTION_SWITCH, 0, FIELD(wants_help)},
    {"-help", UINT8_MAX, OPTION_SWITCH, 0, FIELD(wants_help)},
    {"-h", UINT8_MAX, OPTION_SWITCH, 0, FIELD(wants_help)},
    {"-?", UINT8_MAX, OPTION_SWITCH, 0, FIELD(wants_help)},
    {"-version", COMMAND_RUN, OPTION_SPELLING, 0, FIELD(version_option)},
    {"--version", COMMAND_RUN, OPTION_SPELLING, 0, FIELD(version_option)},
    {"-showversion", COMMAND_RUN, OPTION_SPELLING, 0, FIELD(version_option)},
    {"--show-version", COMMAND_RUN, OPTION_SPELLING, 0, FIELD(version_option)},
    {"--dry-run", COMMAND_RUN, OPTION_SWITCH, 0, FIELD(is_dry_run)},
    {"--list-modules", COMMAND_RUN, OPTION_SWITCH, 0, FIELD(lists_modules)},
    {"--describe-module", COMMAND_RUN, OPTION_VALUE, 0, FIELD(described_module)},
    {"-d", COMMAND_RUN, OPTION_VALUE, 0, FIELD(described_module)},
    {"--upgrade-module-path", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--add-modules", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--limit-modules", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--add-reads", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--add-exports", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--add-opens", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--patch-module", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
    {"--enable-native-access", COMMANDS_WITH_PROGRAM | COMMAND_BUNDLE, OPTION_FOR_VM, 0, 0},
};

typedef struct Parser {
    CommandLine *line;
    Command command;
    Words input;
    size_t input_position;
    Words file; // the @file that is being read
    size_t file_position;
    bool expands_files;
    bool has_program;
} Parser;

// The next word, or NULL.
static const char *next_word(Parser *parser) {
    while (parser->file_position == parser->file.count) {
        if (parser->input_position == parser->input.count)
            return NULL;
        const char *word = parser->input.items[parser->input_position++];
        if (word[0] != '@' || !word[1] || !parser->expands_files || parser->has_program)
            return word;
        if (word[1] == '@')
            return word + 1;
        words_from_file(&parser->file, word + 1);
    }
    return parser->file.items[parser->file_position++];
}

// Only the options with two dashes may have their value after "=".
static const Option *find_option(const char *word) {
    size_t length = word[1] == '-' ? strcspn(word, "=") : strlen(word);
    for (const Option *option = options; option < options + COUNT_OF(options); option++)
        if (strncmp(option->name, word, length) == 0 && option->name[length] == '\0')
            return option;
    return NULL;
}

static const char *take_value(Parser *parser, const Option *option, const char *word) {
    const char *equals = word + strlen(option->name);
    const char *value = *equals ? equals + 1 : next_word(parser);
    bool may_be_empty = option->field == FIELD(launch.class_path);
    if (!value || (!*value && !may_be_empty))
        fail("%s needs a value", option->name);
    return value;
}

static void parse_option(Parser *parser, const Option *option, const char *word, Words *vm_words) {
    if (!(option->commands & parser->command))
        fail("%s is not an option of this command; see aotc --help", option->name);
    void *field = (char *)parser->line + option->field;
    if (option->kind == OPTION_SWITCH || option->kind == OPTION_SPELLING) {
        if (strcmp(word, option->name) != 0)
            fail("%s takes no value", option->name);
        if (option->kind == OPTION_SWITCH)
            *(bool *)field = true;
        else
            *(const char **)field = option->name;
        return;
    }
    const char *value = take_value(parser, option, word);
    if (option->kind == OPTION_FOR_VM)
        VECTOR_PUSH(*vm_words, format_text("%s=%s", option->name, value));
    else if (option->kind == OPTION_LIST)
        VECTOR_PUSH(*(Words *)field, value);
    else
        *(const char **)field = value;
    if (option->kind == OPTION_PROGRAM) {
        parser->line->launch.mode = option->mode;
        parser->has_program = true;
    }
}

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

// Reads words up to the program or the end. The VM's options go to `vm_words`.
static void parse_options(Parser *parser, Words *vm_words) {
    CommandLine *line = parser->line;
    while (!parser->has_program) {
        const char *word = next_word(parser);
        if (!word)
            return;
        if (word[0] != '-') {
            line->launch.target = word;
            line->launch.mode =
                line->source_version || ends_with(word, ".java") ? LAUNCH_SOURCE : LAUNCH_CLASS;
            parser->has_program = true;
            return;
        }
        const Option *option = find_option(word);
        if (option)
            parse_option(parser, option, word, vm_words);
        else if (strcmp(word, "--disable-@files") == 0)
            parser->expands_files = false;
        else if (parser->command == COMMAND_RUN && fnmatch("-XshowSettings*", word, 0) == 0)
            line->settings_option = word;
        else
            VECTOR_PUSH(*vm_words, word);
    }
}

static void parse_variable(CommandLine *line, Command command, const char *variable, const char *note,
                           Words *vm_words) {
    Parser parser = {.line = line, .command = command, .expands_files = true};
    words_from_environment(&parser.input, variable, note);
    parse_options(&parser, vm_words);
    if (parser.has_program)
        fail("%s may hold only options, but names the program %s", variable,
             line->image_path ? line->image_path : line->launch.target);
    free(parser.input.items);
    free(parser.file.items);
}

CommandLine command_line_parse(Command command, int count, char *const *words) {
    CommandLine line = {0};
    if (command & (COMMAND_RUN | COMMAND_BUILD)) {
        parse_variable(&line, command, "JDK_JAVA_OPTIONS", "NOTE: ", &line.weak_options);
        // The launcher's variable is announced first, but its options come after those of the tools'.
        Words launcher_options = line.weak_options;
        line.weak_options = (Words){0};
        parse_variable(&line, command, "JAVA_TOOL_OPTIONS", "", &line.weak_options);
        for (size_t i = 0; i < launcher_options.count; i++)
            VECTOR_PUSH(line.weak_options, launcher_options.items[i]);
        free(launcher_options.items);
        parse_variable(&line, command, "_JAVA_OPTIONS", "", &line.strong_options);
    }

    Parser parser = {.line = &line,
                     .command = command,
                     .input = {(const char **)words, (size_t)count, (size_t)count},
                     .expands_files = true};
    Words typed = {0};
    parse_options(&parser, &typed);
    line.launch.options = (__typeof__(line.launch.options)){typed.items, typed.count, typed.capacity};
    for (const char *word = next_word(&parser); word; word = next_word(&parser))
        VECTOR_PUSH(line.arguments, word);
    free(parser.file.items);
    return line;
}

void command_line_suggest(Suggestion *suggestion) {
    for (const Option *option = options; option < options + COUNT_OF(options); option++)
        suggestion_consider(suggestion, option->name);
}
