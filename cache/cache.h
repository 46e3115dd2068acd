// Starting the virtual machine, with or without an image, and making images. This is all that the command
// line needs. Bad input ends the process with a message that names the file.
#pragma once

#include "runtime/options.h"

// What to run, as an image or a profile remembers it. It never holds the program's arguments.
typedef struct Launch {
    VECTOR(const char *) options; // as typed, one word each, but for those that the fields below stand for
    const char *class_path;       // from -cp, CLASSPATH or the default, wildcards unexpanded; NULL with -jar
    const char *module_path;      // or NULL
    LaunchMode mode;
    const char *target; // the class, JAR or MODULE[/CLASS]
} Launch;

typedef struct Image Image;

// Reads and checks the header of an application's image.
Image *image_open(const char *path);
// What the image launches, with paths that are right for this process's working directory.
const Launch *image_launch(const Image *image);
// What a profile, or an image that serves as one, was recorded for; likewise.
const Launch *profile_launch(const char *path);
// Checks every byte of the image, and describes it on the standard output.
void image_inspect(Image *image, bool as_json);

typedef struct RunRequest {
    Image *image;       // NULL starts from the base image if that can serve, and otherwise from nothing
    bool require_image; // an image that cannot serve is an error, not a warning
    bool no_image;      // -Xshare:off: not even the base image
    bool startup_report;
    const char *record_path; // where to save a profile, or NULL
    const Launch *launch;    // needed with record_path
    // Called, unless NULL, once the class library is up. With LAUNCH_NONE the process then exits.
    void (*after_boot)(Thread *thread);
} RunRequest;

// Does everything from region_reserve to the program's exit, as vm_options says.
_Noreturn void cache_run(const RunRequest *request);

typedef struct BuildRequest {
    const char *output_path;
    const Launch *launch;               // what vm_options has been filled in from
    VECTOR(const char *) profile_paths; // with none, the program is run once to record one
    bool compress;
    // Keep only what the program used of the JDK. A run looks for the result at <executable>.base.aot.
    bool is_base;
    // With is_base: keep only java.base, and save it before any Java code has run. The result, at
    // <executable>.core.aot, serves the runs whose options the base image does not.
    bool is_core;
    bool is_bundled; // the JDK lies beside the image, and will be moved with it
} BuildRequest;

// Trains and assembles in child processes, so call it before anything else has started. Returns on success.
void cache_build(const BuildRequest *request);
