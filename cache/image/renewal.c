// The renewed image is built from the profile inside the installed one, and kept in the user's cache folder.
// A claim file lets only one process build it, while others run without. The claim of a build that has failed
// stays, so that the next try is an hour later and not at every start.
#include "cache/image/renewal.h"

#include "cache/children.h"
#include "cache/image/conditions.h"
#include "cache/image/packed.h"
#include "runtime/base/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { RETRY_SECONDS = 3600 };

static Image *open_if_current(const char *path) {
    const char *problem;
    Image *image = image_try_open(path, &problem);
    if (!image)
        return NULL;
    image->path = "the base image";
    Verdict verdict = image_judge(image);
    free_variable(&verdict.reason);
    if (!verdict.is_stale)
        return image;
    image_close(image);
    return NULL;
}

static bool claim(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_mtime + RETRY_SECONDS < time(NULL))
        unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file >= 0 && close(file) == 0;
}

// In a fresh process, so that this run's options and streams play no part.
static bool build(const char *path) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "aotc: making a base image for the JDK in %s, once\n", vm_options.java_home);
    pid_t child = child_start();
    if (child == 0) {
        int nothing = open("/dev/null", O_RDWR);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            dup2(nothing, stream);
        char *environment[] = {format_text("JAVA_HOME=%s", vm_options.java_home), NULL};
        execle(executable_path(), "aotc", "build", "--base", "-o", path, "--profile",
               format_text("%s" BASE_IMAGE_SUFFIX, executable_path()), NULL, environment);
        _exit(1);
    }
    AUTO_FREE char *failure = child_await(child);
    return !failure;
}

Image *base_image_renew(const Image *outdated) {
    AUTO_FREE char *folder = user_cache_folder();
    if (!folder)
        return NULL;
    uint64_t key =
        outdated->header.executable_id ^ content_hash(vm_options.java_home, strlen(vm_options.java_home));
    AUTO_FREE char *path = format_text("%s/base-%016" PRIx64 ".aot", folder, key);
    AUTO_FREE char *claim_path = format_text("%s.claim", path);
    Image *image = open_if_current(path);
    if (image || !claim(claim_path) || !build(path))
        return image;
    unlink(claim_path);
    return open_if_current(path);
}
