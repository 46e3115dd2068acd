// `aotc build`: trains in one child process and assembles in another, so that only the profile passes between
// them and a failure of either leaves the previous image as it was.
#include "cache/builder/builder.h"
#include "cache/children.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void train(const BuildRequest *request, const char *output_path, Profile *profile) {
    AUTO_FREE char *path = format_text("%s.%d.prof", output_path, (int)getpid());
    pid_t child = child_start();
    if (child == 0)
        cache_run(&(RunRequest){.record_path = path, .launch = request->launch});
    AUTO_FREE char *failure = child_await(child);
    if (!failure && access(path, F_OK) != 0)
        failure = format_text("ended without saving a profile");
    if (!failure)
        profile_read_file(path, profile);
    unlink(path);
    if (failure)
        fail("%s was not written: the training run %s", request->output_path, failure);
}

// With a canonical folder, which is how a run recognises that the image has not moved.
static char *resolve_output_path(const char *path) {
    AUTO_FREE char *absolute = path_absolute(working_directory(), path);
    AUTO_FREE char *parent = path_parent(absolute);
    AUTO_FREE char *folder = realpath(parent, NULL);
    if (!folder || access(folder, W_OK) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return path_absolute(folder, strrchr(absolute, '/') + 1);
}

void cache_build(const BuildRequest *request) {
    if (vm_options.launch_mode == LAUNCH_SOURCE)
        fail("cannot build an image of the source file %s: compile it first", vm_options.launch_target);
    AUTO_FREE char *output_path = resolve_output_path(request->output_path);
    Builder builder = {.request = request, .output_path = output_path};
    for (size_t i = 0; i < request->profile_paths.count; i++)
        profile_read_file(request->profile_paths.items[i], &builder.profile);
    if (!builder.profile.count)
        train(request, output_path, &builder.profile);

    pid_t child = child_start();
    if (child == 0)
        builder_assemble(&builder);
    AUTO_FREE char *failure = child_await(child);
    if (failure)
        fail("%s was not written: the builder %s", request->output_path, failure);
    profile_release(&builder.profile);
}
