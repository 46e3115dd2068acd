// The application loader's class path, and the readers of the built-in loaders' modules.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>

#define URL_CLASS_PATH "jdk/internal/loader/URLClassPath"

static JDK_FIELD(class_path_field, "jdk/internal/loader/BuiltinClassLoader", "ucp", "L" URL_CLASS_PATH ";");
static JDK_METHOD(create_class_path, URL_CLASS_PATH, "<init>", "(Ljava/lang/String;Z)V");
static JDK_METHOD(file_url, URL_CLASS_PATH, "toFileURL", "(Ljava/lang/String;)Ljava/net/URL;");
static JDK_CLASS(url_class, "java/net/URL");
static JDK_FIELD(url_hash_field, "java/net/URL", "hashCode", "I");

// A field that holds the path of an entry, or a part of a URL with that path.
typedef struct PathField {
    struct PathField *next;
    Root holder;
    uint32_t offset;
} PathField;

static PathField *path_fields SAVED;

// For each entry of the opened class path, the URL that its classes' code source and packages share.
static Root *locations SAVED;
static size_t location_count SAVED;

typedef struct Opening {
    OpenedClassPath result;
    VECTOR(Root) locations;
} Opening;

static Ref application_class_path(void) {
    return object_get_ref(*snapshot_application_loader()->object, class_path_field);
}

static void note_path_field(Root holder, const char *name) {
    PathField *field = arena_allocate(arena_permanent(), sizeof *field);
    *field = (PathField){path_fields, holder, named_field(object_class(*holder), name)->offset};
    path_fields = field;
}

static Root note_url(Ref url) {
    Root holder = root_create(arena_permanent(), url);
    note_path_field(holder, "file");
    note_path_field(holder, "path");
    return holder;
}

static void add_entry(Thread *thread, Opening *opening, Ref url) {
    Root location = note_url(url);
    AUTO_FREE char *protocol = string_to_text(named_get(url, "protocol"));
    if (strcmp(protocol, "file") != 0)
        fail("cannot build an image with a %s: URL on the class path", protocol);
    Method *decode = named_method(named_class(thread, "sun/net/www/ParseUtil"), "decode",
                                  "(Ljava/lang/String;)Ljava/lang/String;");
    Ref path = call_java(thread, decode, named_get(*location, "path")).ref;
    snapshot_check(thread, "read the class path");
    VECTOR_PUSH(opening->result.entries, string_to_text(path));
    VECTOR_PUSH(opening->locations, location);
}

static void add_entries(Thread *thread, Opening *opening, Ref urls) {
    HANDLE_SCOPE(thread);
    Handle array = handle_new(thread, urls);
    for (int32_t i = 0; *array && i < array_length(*array); i++)
        add_entry(thread, opening, ARRAY_DATA(Ref, *array)[i]);
}

static bool reads_jar(Ref loader) {
    return strcmp(object_class(loader)->name->text, URL_CLASS_PATH "$JarLoader") == 0;
}

static bool is_signed(Ref loader) {
    if (!reads_jar(loader))
        return false;
    Ref source = named_get(named_get(named_get(loader, "jar"), "res"), "zsrc");
    return named_get(source, "signatureMetaNames");
}

OpenedClassPath snapshot_open_class_path(Thread *thread) {
    HANDLE_SCOPE(thread);
    Opening opening = {0};
    Handle class_path = handle_new(thread, application_class_path());
    add_entries(thread, &opening, named_call(thread, *class_path, "getURLs", "()[Ljava/net/URL;").ref);
    Method *open = named_method(object_class(*class_path), "getLoader", "(I)L" URL_CLASS_PATH "$Loader;");
    Handle loader = handle_new(thread, 0);
    for (int32_t i = 0; (*loader = call_java(thread, open, *class_path, i).ref); i++) {
        opening.result.has_signed_jar |= is_signed(*loader);
        if (reads_jar(*loader)) {
            note_url(named_get(*loader, "base"));
            note_path_field(root_create(arena_permanent(), named_get(*loader, "jar")), "filePath");
        }
        // A manifest's entries are parsed anew by each call, so the loader's own URL is another object.
        add_entry(thread, &opening, named_get(*loader, reads_jar(*loader) ? "csu" : "base"));
        add_entries(thread, &opening, named_call(thread, *loader, "getClassPath", "()[Ljava/net/URL;").ref);
    }
    snapshot_check(thread, "read the class path");

    location_count = opening.locations.count;
    locations = arena_allocate_cold(arena_permanent(), (location_count + 1) * sizeof *locations);
    for (size_t i = 0; i < location_count; i++)
        locations[i] = opening.locations.items[i];
    free(opening.locations.items);
    return opening.result;
}

static void renew_class_path(Thread *thread) {
    Ref text = properties_get(thread, "java.class.path");
    // An empty class path means the working directory, except when a module is launched.
    if (text && string_length(text) == 0 && vm_options_property("jdk.module.main"))
        text = 0;
    Ref class_path = call_java_constructor(thread, create_class_path, text, false);
    snapshot_check(thread, "set up the class path");
    object_set_ref(*snapshot_application_loader()->object, class_path_field, class_path);
}

static void close_module_readers(Thread *thread, Ref loader) {
    HANDLE_SCOPE(thread);
    named_set(loader, "resourceCache", 0);
    Handle map = handle_new(thread, named_get(loader, "moduleToReader"));
    Ref values = named_call(thread, *map, "values", "()Ljava/util/Collection;").ref;
    Handle readers = handle_new(thread, collection_elements(thread, values));
    for (int32_t i = 0; i < array_length(*readers); i++)
        named_call(thread, ARRAY_DATA(Ref, *readers)[i], "close", "()V");
    named_call(thread, *map, "clear", "()V");
}

static void keep_jars(Thread *thread) {
    HANDLE_SCOPE(thread);
    Handle loaders =
        handle_new(thread, collection_elements(thread, named_get(application_class_path(), "loaders")));
    for (int32_t i = 0; i < array_length(*loaders); i++)
        if (reads_jar(ARRAY_DATA(Ref, *loaders)[i]))
            jars_keep(thread, named_get(ARRAY_DATA(Ref, *loaders)[i], "jar"));
}

void class_path_scrub(Thread *thread, bool keeps_jars) {
    if (keeps_jars) {
        keep_jars(thread);
    } else {
        named_call(thread, application_class_path(), "closeLoaders", "()Ljava/util/List;");
        object_set_ref(*snapshot_application_loader()->object, class_path_field, 0);
    }
    close_module_readers(thread, named_get(*snapshot_platform_loader()->object, "parent"));
    close_module_readers(thread, *snapshot_platform_loader()->object);
    close_module_readers(thread, *snapshot_application_loader()->object);
}

// Overwrites the saved URL, so that all who share it follow.
static void move_location(Thread *thread, Root location, const char *path) {
    Ref text = string_from_text(thread, path);
    Ref url = text ? call_java(thread, file_url, text).ref : 0;
    snapshot_check(thread, "set up the class path");
    if (!url)
        return;
    memcpy(object_at(*location) + 1, object_at(url) + 1, object_size(url) - OBJECT_HEADER_SIZE);
    card_mark(object_at(*location));
}

static void change_folder(Thread *thread, const PathField *field, const Refresh *refresh) {
    AUTO_FREE char *text = string_to_text(object_get_ref(*field->holder, field->offset));
    const char *found = strstr(text, refresh->old_folder);
    if (!found)
        return;
    AUTO_FREE char *changed = format_text("%.*s%s%s", (int)(found - text), text, refresh->new_folder,
                                          found + strlen(refresh->old_folder));
    Ref string = string_from_text(thread, changed);
    snapshot_check(thread, "set up the class path");
    object_set_ref(*field->holder, field->offset, string);
    if (object_class(*field->holder) == url_class)
        OBJECT_FIELD(int32_t, *field->holder, url_hash_field) = -1;
}

void class_path_refresh(Thread *thread, const Refresh *refresh) {
    for (const PathField *field = path_fields; refresh->old_folder && field; field = field->next)
        change_folder(thread, field, refresh);
    for (size_t i = 0; refresh->moved_entries && i < location_count; i++)
        move_location(thread, locations[i], refresh->moved_entries[i]);
    if (refresh->class_path_changed || !jars_reopen(thread, refresh)) {
        jars_abandon(thread);
        renew_class_path(thread);
    }
}

bool class_path_holds(const Field *field) {
    return field->offset == class_path_field &&
           strcmp(field->holder->name->text, "jdk/internal/loader/BuiltinClassLoader") == 0;
}
