// A bundle is a folder:
//
//     bootstrap   a copy of this executable, without its symbols and with another role
//     app.aot     the image, built again for the files below
//     app/        the class path and the module path
//     jdk/        the modules of the JDK that they need
//
// Making one is mostly work on JARs and modules, which Bundler.java does with the JDK's own tools.
#include "cli/bundle/bundle.h"

#include "cache/image/image.h"
#include "cli/java_options.h"
#include "cli/paths.h"
#include "runtime/base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The bundler finds this text in its copy of the executable, and changes the last letter.
static const volatile char role[] = "The role of this aotc executable: C";

bool bundle_is_running(void) {
    return role[sizeof role - 2] != 'C';
}

void bundle_start(int count, char **words) {
    AUTO_FREE char *folder = path_parent(executable_path());
    CommandLine line = command_line_parse(COMMAND_RUN, 0, NULL);
    line.arguments = (Words){(const char **)words, (size_t)count, (size_t)count};
    line.java_home = path_absolute(folder, "jdk");
    Image *image = image_open(path_absolute(folder, "app.aot"));
    java_options_apply(image_launch(image), &line);
    cache_run(&(RunRequest){
        .image = image, .require_image = line.require_image, .startup_report = line.startup_report});
}

static void add_setting(Words *words, const char *key, const char *value) {
    if (value)
        VECTOR_PUSH(*words, format_text("%s=%s", key, value));
}

// The JDK's classes that training loaded. Some are service providers, which no class of the program names.
static void add_recorded_classes(Words *words, const char *image_path) {
    Profile profile = {0};
    profile_read_file(image_path, &profile);
    for (const Recording *recording = profile.items; recording < profile.items + profile.count; recording++)
        for (size_t i = 0; i < recording->classes.count; i++)
            if (recording->classes.items[i].loader != RECORDED_APPLICATION)
                add_setting(words, "recorded", recording->classes.items[i].name);
    profile_release(&profile);
}

static Words describe_job(const CommandLine *line) {
    const Launch *launch = image_launch(image_open(line->image_path));
    Words words = {0};
    add_setting(&words, "output", line->output_path);
    add_setting(&words, "executable", executable_path());
    add_setting(&words, "image", line->image_path);
    add_setting(&words,
                launch->mode == LAUNCH_JAR      ? "jar"
                : launch->mode == LAUNCH_MODULE ? "module"
                                                : "class",
                launch->target);
    if (launch->class_path && *launch->class_path)
        add_setting(&words, "class-path", paths_expand_wildcards(launch->class_path));
    add_setting(&words, "module-path", launch->module_path);
    for (size_t i = 0; i < launch->options.count; i++)
        add_setting(&words, "option", launch->options.items[i]);
    for (size_t i = 0; i < line->launch.options.count; i++)
        add_setting(&words, "new-option", line->launch.options.items[i]);
    add_recorded_classes(&words, line->image_path);
    return words;
}

void bundle_make(const CommandLine *line) {
    if (!line->output_path || !line->image_path || line->arguments.count)
        fail("bundle takes -o FOLDER, and last --image IMAGE; see aotc bundle --help");
    const char *tools = format_text("%s.tools.jar", executable_path());
    if (access(tools, R_OK) != 0)
        fail("%s is missing; make builds it, and make install copies it", tools);
    CommandLine bundler = {.launch = {.class_path = tools, .mode = LAUNCH_CLASS, .target = "Bundler"},
                           .arguments = describe_job(line)};
    java_options_apply(NULL, &bundler);
    cache_run(&(RunRequest){0});
}
