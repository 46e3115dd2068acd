// The state that every start from an image rewrites: the standard streams, the working directory, and the
// default locale and charset.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/members.h"
#include "runtime/options.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

//  name, class, field
#define REFRESHED_FIELDS(X) \
    X(STANDARD_OUTPUT, "java/lang/System", "out") \
    X(STANDARD_ERROR, "java/lang/System", "err") \
    X(INITIAL_ERROR, "java/lang/System", "initialErr") \
    X(DEFAULT_CHARSET, "java/nio/charset/Charset", "defaultCharset") \
    X(DEFAULT_LOCALE, "java/util/Locale", "defaultLocale") \
    X(DISPLAY_LOCALE, "java/util/Locale", "defaultDisplayLocale") \
    X(FORMAT_LOCALE, "java/util/Locale", "defaultFormatLocale") \
    X(PATH_CHARSET, "sun/nio/fs/Util", "jnuEncoding") \
    X(FILE_DIRECTORY, "java/io/UnixFileSystem", "userDir") \
    X(PATH_DIRECTORY, "sun/nio/fs/UnixFileSystem", "defaultDirectory") \
    X(PATH_NEEDS_DIRECTORY, "sun/nio/fs/UnixFileSystem", "needToResolveAgainstDefaultDirectory") \
    X(APPENDS, "java/io/FileDescriptor", "append") \
    X(LAUNCHER_STREAM, "sun/launcher/LauncherHelper", "ostream") \
    X(LAUNCHER_ENCODING, "sun/launcher/LauncherHelper", "encoding")

typedef enum Refreshed {
#define X(name, class, field) name,
    REFRESHED_FIELDS(X)
#undef X
        REFRESHED_COUNT
} Refreshed;

// All that a start needs is looked up by the builder, and kept together to spare page faults.
static struct {
    const Field *fields[REFRESHED_COUNT];
    Root holders[REFRESHED_COUNT]; // the mirror, or the one instance
    uint32_t offsets[REFRESHED_COUNT];
    Root streams[2], descriptors[2]; // under the standard output and error
    Method *new_print_stream, *default_locale, *normalize_path, *path_bytes, *path_initializer;
} saved SAVED;

static void set(Refreshed field, Ref value) {
    object_set_ref(*saved.holders[field], saved.offsets[field], value);
}

static Root keep(Ref object) {
    return root_create(arena_permanent(), object);
}

static void look_up(Thread *thread) {
    static const char *const names[][2] = {
#define X(name, class, field) {class, field},
        REFRESHED_FIELDS(X)
#undef X
    };
    for (Refreshed i = 0; i < REFRESHED_COUNT; i++) {
        const Class *class = named_class(thread, names[i][0]);
        saved.fields[i] = named_field(class, names[i][1]);
        saved.offsets[i] = saved.fields[i]->offset;
        saved.holders[i] = saved.fields[i]->access_flags & ACC_STATIC ? class->mirror : NULL;
    }
    saved.holders[FILE_DIRECTORY] = keep(named_get_static(named_class(thread, "java/io/File"), "FS"));
    Ref provider = named_get_static(named_class(thread, "sun/nio/fs/DefaultFileSystemProvider"), "INSTANCE");
    saved.holders[PATH_DIRECTORY] = keep(named_get(provider, "theFileSystem"));
    saved.holders[PATH_NEEDS_DIRECTORY] = saved.holders[PATH_DIRECTORY];
    for (Refreshed i = STANDARD_OUTPUT; i <= STANDARD_ERROR; i++) {
        Ref stream = named_get(named_get(object_get_ref(*saved.holders[i], saved.offsets[i]), "out"), "out");
        saved.streams[i] = keep(stream);
        saved.descriptors[i] = keep(named_get(stream, "fd"));
    }
    saved.new_print_stream = named_method(saved.fields[STANDARD_OUTPUT]->holder, "newPrintStream",
                                          "(Ljava/io/OutputStream;Ljava/lang/String;)Ljava/io/PrintStream;");
    saved.default_locale =
        named_method(saved.fields[DEFAULT_LOCALE]->holder, "initDefault", "()Ljava/util/Locale;");
    saved.normalize_path = named_method(named_class(thread, "sun/nio/fs/UnixPath"), "normalizeAndCheck",
                                        "(Ljava/lang/String;)Ljava/lang/String;");
    saved.path_bytes = named_method(saved.fields[PATH_CHARSET]->holder, "toBytes", "(Ljava/lang/String;)[B");
    saved.path_initializer = saved.fields[PATH_CHARSET]->holder->initializer;
}

static Ref new_standard_stream(Thread *thread, Refreshed which, const char *encoding_key, int descriptor) {
    int flags = fcntl(descriptor, F_GETFL);
    bool appends = flags >= 0 && (flags & O_APPEND);
    if (OBJECT_FIELD(bool, *saved.descriptors[which], saved.offsets[APPENDS]) != appends)
        OBJECT_FIELD(bool, *saved.descriptors[which], saved.offsets[APPENDS]) = appends;
    Ref encoding = properties_get(thread, encoding_key);
    Ref stream = call_java(thread, saved.new_print_stream, *saved.streams[which], encoding).ref;
    snapshot_check(thread, "set up the standard streams");
    return stream;
}

static void refresh_working_directory(Thread *thread) {
    call_java(thread, saved.path_initializer);
    snapshot_check(thread, "set up the file system");
    Ref directory = properties_get(thread, "user.dir");
    set(FILE_DIRECTORY, directory);
    Ref normalized = call_java(thread, saved.normalize_path, directory).ref;
    Ref bytes = normalized ? call_java(thread, saved.path_bytes, normalized).ref : 0;
    snapshot_check(thread, "set up the file system");
    set(PATH_DIRECTORY, bytes);
    // Only when user.dir is not the real working directory must relative paths be resolved by hand.
    AUTO_FREE char *real = getcwd(NULL, 0);
    bool is_real = real && strlen(real) == (size_t)array_length(bytes) &&
                   memcmp(real, ARRAY_DATA(char, bytes), strlen(real)) == 0;
    OBJECT_FIELD(bool, *saved.holders[PATH_NEEDS_DIRECTORY], saved.offsets[PATH_NEEDS_DIRECTORY]) =
        !is_real || vm_options_property("sun.nio.fs.chdirAllowed");
}

void snapshot_refresh(Thread *thread, const Refresh *refresh) {
    properties_refresh(thread);
    set(STANDARD_OUTPUT, new_standard_stream(thread, STANDARD_OUTPUT, "stdout.encoding", STDOUT_FILENO));
    Ref error = new_standard_stream(thread, STANDARD_ERROR, "stderr.encoding", STDERR_FILENO);
    set(STANDARD_ERROR, error);
    set(INITIAL_ERROR, error);
    refresh_working_directory(thread);
    set(DEFAULT_LOCALE, call_java(thread, saved.default_locale).ref);
    snapshot_check(thread, "set up the default locale");
    class_path_refresh(thread, refresh);
}

MethodList snapshot_rehearse(Thread *thread) {
    look_up(thread);
    platform_save(thread);
    properties_note_edits(thread);
    MethodList methods = snapshot_used_methods();
    for (size_t i = 0; i < methods.count; i++)
        method_state(methods.items[i])->calls = 0;
    free(methods.items);

    snapshot_refresh(thread, &(Refresh){0});

    methods = snapshot_used_methods();
    size_t kept = 0;
    for (size_t i = 0; i < methods.count; i++)
        if (method_state(methods.items[i])->calls)
            methods.items[kept++] = methods.items[i];
    methods.count = kept;
    return methods;
}

void refreshed_fields_scrub(void) {
    for (Refreshed i = 0; i < REFRESHED_COUNT; i++)
        if (saved.fields[i]->type == TYPE_REFERENCE)
            set(i, 0);
}

bool snapshot_runs_again(const Class *class) {
    return class == saved.path_initializer->holder || (class->field_count && properties_hold(class->fields));
}

bool snapshot_may_fold(const Field *field) {
    for (Refreshed i = 0; i < REFRESHED_COUNT; i++)
        if (field == saved.fields[i])
            return false;
    return !properties_hold(field) && !class_path_holds(field);
}
