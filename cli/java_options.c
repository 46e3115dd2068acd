// Options are applied in order, so a later one wins: an image's, the environment's, then the typed ones.
#include "cli/java_options.h"

#include "cli/hotspot_flags.h"
#include "cli/paths.h"
#include "runtime/base/flags.h"
#include "runtime/memory/region.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE_LAUNCHER "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"

enum { KILOBYTE = 1024, MINIMUM_HEAP = 2 * MEGABYTE };

// An option that reaches the class library as a system property.
typedef struct PropertyOption {
    char prefix[40];
    char key[40]; // one that ends with a dot is numbered, so that the option may be repeated
} PropertyOption;

static const PropertyOption property_options[] = {
    {"--add-modules=", "jdk.module.addmods."},
    {"--add-reads=", "jdk.module.addreads."},
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--patch-module=", "jdk.module.patch."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--illegal-native-access=", "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access"},
    {"-XX:AutoBoxCacheMax=", "java.lang.Integer.IntegerCache.high"},
};

// Options that are another way to write one.
static const struct {
    char name[32], meaning[44];
} aliases[] = {
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xcomp", "-XX:-UseInterpreter"},
    {"-XX:-UseCompiler", "-Xint"},
    {"-XX:+CrashOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError"},
    {"-noverify", "-XX:-BytecodeVerificationRemote"},
    {"-Xverify:none", "-XX:-BytecodeVerificationRemote"},
    {"-Xverify:remote", "-XX:+BytecodeVerificationRemote"},
    {"-Xverify:all", "-XX:+BytecodeVerificationRemote"},
    {"-Xverify", "-XX:+BytecodeVerificationRemote"},
    {"-verbose", "-XX:+PrintClassLoading"},
    {"-verbose:class", "-XX:+PrintClassLoading"},
    {"-Xlog:class+load", "-XX:+PrintClassLoading"},
    {"-verbose:gc", "-XX:+PrintGC"},
    {"-Xlog:gc", "-XX:+PrintGC"},
    {"-Xnoclassgc", "-XX:-ClassUnloading"},
    {"-Xdiag", "-Dsun.java.launcher.diag=true"},
    {"--show-module-resolution", "-Djdk.module.showModuleResolution=true"},
    {"-enablesystemassertions", "-esa"},
    {"-disablesystemassertions", "-dsa"},
};

// Options that choose between things of which aotc has only one.
static const char meaningless_options[][24] = {
    "-server", "-client",     "-Xshare:auto",  "-Xshare:on",
    "-Xdebug", "-Xcheck:jni", "-Xlog:disable", "--finalization=enabled",
};

// How options start that ask for something aotc does not do. A program can run without those of the first
// list.
static const char ignored_options[][24] = {"-Xlog",        "-verbose",
                                           "-Xrs",         "-splash:",
                                           "-XX:OnError=", "-XX:OnOutOfMemoryError=",
                                           "-XX:MaxRAM=",  "--finalization=disabled"};
static const char refused_options[][24] = {
    "-javaagent:",        "-agentlib:",          "-agentpath:",       "-Xrun",
    "-XX:StartFlightRec", "-XX:+FlightRecorder", "-XX:FlightRecorder"};

// What follows `prefix` in `word`, or NULL.
static const char *after(const char *word, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(word, prefix, length) == 0 ? word + length : NULL;
}

static bool starts_with_any(const char *word, const char (*prefixes)[24], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (after(word, prefixes[i]))
            return true;
    return false;
}

static void set_property(const char *key, const char *value) {
    VECTOR_PUSH(vm_options.properties, (Property){key, value});
}

static void define_property(const char *definition) {
    size_t length = strcspn(definition, "=");
    char *key = memcpy(allocate_zeroed(length + 1), definition, length);
    set_property(key, definition + length + (definition[length] == '='));
}

static bool apply_property_option(const char *word) {
    static unsigned repeats[COUNT_OF(property_options)];
    for (size_t i = 0; i < COUNT_OF(property_options); i++) {
        const char *value = after(word, property_options[i].prefix), *key = property_options[i].key;
        if (value) {
            set_property(key[strlen(key) - 1] == '.' ? format_text("%s%u", key, repeats[i]++) : key, value);
            return true;
        }
    }
    return false;
}

static bool apply_assertion_option(const char *word) {
    static const char names[][20] = {"-ea", "-enableassertions", "-da", "-disableassertions"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *rest = after(word, names[i]);
        bool enabled = word[1] == 'e';
        if (!rest || (*rest && *rest != ':'))
            continue;
        if (*rest && rest[1])
            VECTOR_PUSH(vm_options.assertion_rules, (AssertionRule){rest + 1, enabled});
        else
            vm_options.user_assertions = enabled;
        return true;
    }
    if (strcmp(word, "-esa") != 0 && strcmp(word, "-dsa") != 0)
        return false;
    vm_options.system_assertions = word[1] == 'e';
    return true;
}

static size_t parse_size(const char *word, const char *text) {
    int64_t size = 0;
    if (!flags_parse_number(text, &size) || size < 0)
        fail("%s: the size must be a whole number of bytes, with k, m or g after it if you like", word);
    return (size_t)size;
}

static bool apply_size_option(const char *word) {
    static size_t unused_size;
    const struct {
        const char *prefix;
        size_t *size;
        size_t unit;
    } sizes[] = {
        {"-Xmx", &vm_options.maximum_heap, 1},
        {"-XX:MaxHeapSize=", &vm_options.maximum_heap, 1},
        {"-Xms", &vm_options.initial_heap, 1},
        {"-XX:InitialHeapSize=", &vm_options.initial_heap, 1},
        {"-Xss", &vm_options.stack_size, 1},
        {"-XX:ThreadStackSize=", &vm_options.stack_size, KILOBYTE},
        {"-Xmn", &unused_size, 1},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *text = after(word, sizes[i].prefix);
        if (!text)
            continue;
        *sizes[i].size = parse_size(word, text) * sizes[i].unit;
        if (sizes[i].size == &vm_options.maximum_heap && vm_options.maximum_heap < MINIMUM_HEAP)
            fail("%s: the heap needs at least 2m", word);
        return true;
    }
    const char *text = after(word, "-XX:MaxDirectMemorySize=");
    if (text)
        set_property("sun.nio.MaxDirectMemorySize", format_text("%zu", parse_size(word, text)));
    return text;
}

static bool is_given(const char *word) {
    for (size_t i = 0; i < vm_options.vm_arguments.count; i++)
        if (strcmp(vm_options.vm_arguments.items[i], word) == 0)
            return true;
    return false;
}

static void append_boot_class_path(const char *path) {
    vm_options.boot_class_path =
        vm_options.boot_class_path ? format_text("%s:%s", vm_options.boot_class_path, path) : path;
    set_property("jdk.boot.class.path.append", vm_options.boot_class_path);
}

static bool apply_switch(const char *word) {
    if (strcmp(word, "-Xint") == 0 || strcmp(word, "-Xmixed") == 0) {
        vm_options.interpret_only = strcmp(word, "-Xint") == 0;
        return true;
    }
    if (strcmp(word, "--enable-preview") == 0) {
        vm_options.preview_enabled = true;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(meaningless_options); i++)
        if (strcmp(word, meaningless_options[i]) == 0)
            return true;
    return false;
}

static void apply_flag(const char *word) {
    const char *setting = word + strlen("-XX:");
    if (flags_set(setting) || hotspot_flag_is_harmless(setting) ||
        is_given("-XX:+IgnoreUnrecognizedVMOptions"))
        return;
    Suggestion suggestion = {.word = setting + (*setting == '+' || *setting == '-')};
    TABLE_FOR_EACH(Flag, flag, aotc_flags) {
        suggestion_consider(&suggestion, flag->name);
    }
    fail("unknown option %s; %s", word,
         suggestion_text(&suggestion, "aotc run -XX:+PrintFlagsFinal -version lists the flags"));
}

static void apply_dump_option(const char *word) {
    static const char forms[][2][20] = {
        {"--dump=ssa:", "PrintIR"}, {"--dump=machine:", "PrintMachineIR"}, {"--dump=mir:", "PrintMIR"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (after(word, forms[i][0]) &&
            flags_set(format_text("%s=%s", forms[i][1], after(word, forms[i][0]))))
            return;
    fail("%s: write --dump=ssa:TEXT, --dump=machine:TEXT or --dump=mir:TEXT, with part of a method's name",
         word);
}

static _Noreturn void refuse_unknown(const char *word) {
    static const char others[][20] = {"--enable-preview", "--backend=", "--dump=", "-Xint", "-XshowSettings"};
    Suggestion suggestion = {.word = word};
    command_line_suggest(&suggestion);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        suggestion_consider(&suggestion, aliases[i].name);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        suggestion_consider(&suggestion, others[i]);
    fail("unknown option %s; %s", word, suggestion_text(&suggestion, "see aotc run --help"));
}

static void apply_option(const char *word) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(word, aliases[i].name) == 0)
            word = aliases[i].meaning;

    if (after(word, "-D"))
        define_property(word + strlen("-D"));
    else if (apply_size_option(word) || apply_property_option(word) || apply_assertion_option(word) ||
             apply_switch(word))
        return;
    else if (starts_with_any(word, ignored_options, COUNT_OF(ignored_options)))
        fprintf(stderr, "aotc: warning: %s is not supported, and is ignored\n", word);
    else if (starts_with_any(word, refused_options, COUNT_OF(refused_options)))
        fail("%s: agents, debuggers and Flight Recorder are not supported", word);
    else if (after(word, "-XX:"))
        apply_flag(word);
    else if (after(word, "-Xbootclasspath/a:"))
        append_boot_class_path(strchr(word, ':') + 1);
    else if (strcmp(word, "--backend=mir") == 0 || strcmp(word, "--backend=x86-64") == 0)
        flags_set(strcmp(word, "--backend=mir") == 0 ? "+UseMIR" : "-UseMIR");
    else if (after(word, "--backend="))
        fail("%s: the back ends are x86-64 and mir", word);
    else if (after(word, "--dump"))
        apply_dump_option(word);
    else
        refuse_unknown(word);
}

static void add_arguments(const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(vm_options.vm_arguments, words[i]);
}

static Launch combine(const Launch *saved, const Launch *typed) {
    Launch launch = *typed;
    if (saved) {
        launch = *saved;
        launch.options = (__typeof__(launch.options)){0};
        for (size_t i = 0; i < saved->options.count; i++)
            VECTOR_PUSH(launch.options, saved->options.items[i]);
        for (size_t i = 0; i < typed->options.count; i++)
            VECTOR_PUSH(launch.options, typed->options.items[i]);
        launch.class_path = typed->class_path ? typed->class_path : saved->class_path;
        launch.module_path = typed->module_path ? typed->module_path : saved->module_path;
    }
    return launch;
}

static const char *choose_class_path(const Launch *launch) {
    if (launch->mode == LAUNCH_JAR)
        return NULL;
    const char *path = launch->class_path;
    if (!path)
        path = vm_options_property("java.class.path");
    if (!path)
        path = getenv("CLASSPATH");
    if (!path)
        path = launch->mode == LAUNCH_CLASS || launch->mode == LAUNCH_SOURCE ? "." : "";
    return path;
}

static const char *join_command(void) {
    size_t size = strlen(vm_options.launch_target) + 1;
    for (size_t i = 0; i < vm_options.program_arguments.count; i++)
        size += strlen(vm_options.program_arguments.items[i]) + 1;
    char *command = allocate_zeroed(size);
    char *end = stpcpy(command, vm_options.launch_target);
    for (size_t i = 0; i < vm_options.program_arguments.count; i++)
        end = stpcpy(stpcpy(end, " "), vm_options.program_arguments.items[i]);
    return command;
}

static void set_program(const Launch *launch, const Words *arguments) {
    vm_options.launch_mode = launch->mode;
    vm_options.launch_target = launch->target;
    if (launch->mode == LAUNCH_SOURCE) {
        vm_options.launch_target = SOURCE_LAUNCHER;
        VECTOR_PUSH(vm_options.program_arguments, launch->target);
        set_property("sun.java.launcher.mode", "source");
    }
    for (size_t i = 0; i < arguments->count; i++)
        VECTOR_PUSH(vm_options.program_arguments, arguments->items[i]);

    set_property("java.class.path",
                 launch->mode == LAUNCH_JAR ? launch->target : paths_expand_wildcards(launch->class_path));
    if (launch->module_path)
        set_property("jdk.module.path", launch->module_path);
    if (launch->mode == LAUNCH_MODULE)
        set_property("jdk.module.main",
                     format_text("%.*s", (int)strcspn(launch->target, "/"), launch->target));
    if (launch->mode != LAUNCH_NONE)
        set_property("sun.java.command", join_command());
    set_property("sun.java.launcher", "SUN_STANDARD");
}

Launch java_options_apply(const Launch *saved, const CommandLine *line) {
    Launch launch = combine(saved, &line->launch);
    if (saved)
        add_arguments(saved->options.items, saved->options.count);
    add_arguments(line->weak_options.items, line->weak_options.count);
    add_arguments(line->launch.options.items, line->launch.options.count);
    if (line->source_version)
        VECTOR_PUSH(vm_options.vm_arguments,
                    format_text("-Djdk.internal.javac.source=%s", line->source_version));
    if (launch.mode == LAUNCH_SOURCE)
        VECTOR_PUSH(vm_options.vm_arguments, "--add-modules=ALL-DEFAULT");
    add_arguments(line->strong_options.items, line->strong_options.count);
    for (size_t i = 0; i < vm_options.vm_arguments.count; i++)
        apply_option(vm_options.vm_arguments.items[i]);
    // Programs look for these two among the VM's arguments, the compiler of the source launcher for one.
    if (launch.module_path)
        VECTOR_PUSH(vm_options.vm_arguments, format_text("--module-path=%s", launch.module_path));
    if (line->no_image)
        VECTOR_PUSH(vm_options.vm_arguments, "-Xshare:off");

    if (vm_options.maximum_heap && vm_options.initial_heap > vm_options.maximum_heap)
        fail("the initial heap size (-Xms) is larger than the maximum (-Xmx)");
    vm_options.java_home = line->java_home ? line->java_home : paths_find_jdk();
    launch.class_path = choose_class_path(&launch);
    set_program(&launch, &line->arguments);
    if (PrintFlagsFinal)
        flags_print();
    return launch;
}
