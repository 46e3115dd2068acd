// The class path's JARs stay open in an image, as far as the library can tell, so that a run finds their
// directories already read and indexed. Only the descriptors are new in each process.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/base/files.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/strings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct KeptJar {
    struct KeptJar *next;
    Root descriptor; // the FileDescriptor
    Root resources;  // what the JarFile's cleanable would release
    dev_t device;
    ino_t inode;
    char path[];
} KeptJar;

static struct {
    KeptJar *jars;
    uint32_t number_field; // of FileDescriptor
    Root shared_sources;   // the library's map from a file's identity to its directory
    Method *clear;
} saved SAVED;

static int32_t *descriptor_number(const KeptJar *jar) {
    return &OBJECT_FIELD(int32_t, *jar->descriptor, saved.number_field);
}

void jars_keep(Thread *thread, Ref jar_file) {
    Ref resources = named_get(jar_file, "res"), source = named_get(resources, "zsrc");
    Ref file = named_get(source, "zfile"), descriptor = named_get(file, "fd");
    AUTO_FREE char *path = string_to_text(named_get(file, "path"));
    KeptJar *jar = arena_allocate(arena_permanent(), sizeof *jar + strlen(path) + 1);
    memcpy(jar->path, path, strlen(path) + 1);
    jar->descriptor = root_create(arena_permanent(), descriptor);
    jar->resources = root_create(arena_permanent(), resources);
    jar->next = saved.jars;
    saved.jars = jar;
    if (!saved.shared_sources) {
        saved.number_field = named_field(object_class(descriptor), "fd")->offset;
        saved.shared_sources =
            root_create(arena_permanent(), named_get_static(object_class(source), "files"));
        saved.clear = named_method(object_class(*saved.shared_sources), "clear", "()V");
    }

    // Two names for one file share their descriptor, which is then closed already.
    struct stat status;
    if (fstat(*descriptor_number(jar), &status) == 0) {
        jar->device = status.st_dev;
        jar->inode = status.st_ino;
        close(*descriptor_number(jar));
    }
    *descriptor_number(jar) = -1;
    // Merely reading the file changes these, and the same inputs should give the same image.
    Ref attributes = named_get(named_get(source, "key"), "attrs");
    attributes = named_get(attributes, "attrs");
    OBJECT_FIELD(int64_t, attributes, named_field(object_class(attributes), "st_atime_sec")->offset) = 0;
    OBJECT_FIELD(int64_t, attributes, named_field(object_class(attributes), "st_atime_nsec")->offset) = 0;
    named_call(thread, *jar->descriptor, "unregisterCleanup", "()V");
    named_call(thread, named_get(*jar->resources, "inflaterCache"), "clear", "()V");
}

bool jars_need_cleanable(Ref cleanable) {
    if (strcmp(object_class(cleanable)->name->text, "jdk/internal/ref/CleanerImpl$PhantomCleanableRef") != 0)
        return false;
    for (const KeptJar *jar = saved.jars; jar; jar = jar->next)
        if (named_get(cleanable, "action") == *jar->resources)
            return true;
    return false;
}

// The map is keyed by inode, and here the saved numbers may belong to other files.
static void stop_sharing(Thread *thread) {
    call_java(thread, saved.clear, *saved.shared_sources);
}

void jars_abandon(Thread *thread) {
    for (const KeptJar *jar = saved.jars; jar; jar = jar->next) {
        if (*descriptor_number(jar) >= 0)
            close(*descriptor_number(jar));
        *descriptor_number(jar) = -1;
    }
    if (saved.jars)
        stop_sharing(thread);
}

bool jars_reopen(Thread *thread, const Refresh *refresh) {
    bool are_same_inodes = true;
    for (const KeptJar *jar = saved.jars; jar; jar = jar->next) {
        if (!jar->inode)
            continue;
        struct stat status;
        const char *rest = refresh->old_folder ? path_within(jar->path, refresh->old_folder) : NULL;
        AUTO_FREE char *moved = rest ? format_text("%s/%s", refresh->new_folder, rest) : NULL;
        int number = *descriptor_number(jar) = open(moved ? moved : jar->path, O_RDONLY | O_CLOEXEC);
        if (number < 0 || fstat(number, &status) != 0)
            return false;
        are_same_inodes &= status.st_dev == jar->device && status.st_ino == jar->inode;
    }
    if (!are_same_inodes)
        stop_sharing(thread);
    return true;
}
