// System properties. Each start collects them afresh with the library's own code, so an image holds none.
//
// What the builder's JDK has computed from them stays, though. So the key of every read is noted, and the
// image is keyed on it, unless it is one whose readers are all refreshed or dropped.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/heap/heap.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAP "Ljava/util/Map;"
#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"

static JDK_CLASS(system_class, "java/lang/System");
static JDK_CLASS(vm_class, "jdk/internal/misc/VM");
static JDK_CLASS(static_property_class, "jdk/internal/util/StaticProperty");
static JDK_FIELD(properties_field, "java/lang/System", "props", "Ljava/util/Properties;");
static JDK_FIELD(saved_properties_field, "jdk/internal/misc/VM", "savedProps", MAP);
static JDK_FIELD(level_field, "jdk/internal/misc/VM", "initLevel", "I");
static JDK_METHOD(collect, "jdk/internal/util/SystemProps", "initProperties", "()" MAP);
static JDK_METHOD(is_bad_temporary_folder, "jdk/internal/util/SystemProps", "isBadIoTmpdir", "()Z");
static JDK_METHOD(add_versions, "java/lang/VersionProps", "init", "(" MAP ")V");
static JDK_METHOD(save, "jdk/internal/misc/VM", "saveProperties", "(" MAP ")V");
static JDK_METHOD(get_saved, "jdk/internal/misc/VM", "getSavedProperty", "(" STRING ")" STRING);
static JDK_METHOD(publish, "java/lang/System", "createProperties", "(" MAP ")Ljava/util/Properties;");
static JDK_METHOD(get_text, "java/util/Properties", "getProperty", "(" STRING ")" STRING);
static JDK_METHOD(get, "java/util/Properties", "get", "(" OBJECT ")" OBJECT);
static JDK_METHOD(put, "java/util/Properties", "put", "(" OBJECT OBJECT ")" OBJECT);
static JDK_METHOD(remove_key, "java/util/Properties", "remove", "(" OBJECT ")" OBJECT);
static JDK_METHOD(contains_key, "java/util/Properties", "containsKey", "(" OBJECT ")Z");
static JDK_METHOD(is_charset_supported, "java/nio/charset/Charset", "isSupported", "(" STRING ")Z");

// What booting did to the properties after collecting them: keys and values in turn, null for a removal.
static Root edits SAVED;

static TextList keyed;

// A key that ends in a dot stands for all that start so.
static const char *const refreshed_keys[] = {
    "user.",
    "file.encoding",
    "native.encoding",
    "sun.jnu.encoding",
    "stdin.encoding",
    "stdout.encoding",
    "stderr.encoding",
    "sun.stdout.encoding",
    "sun.stderr.encoding",
    "java.class.path",
    "java.home",
    "java.io.tmpdir",
    "java.library.path",
    "java.properties.date",
    "jdk.serialFilter",
    "jdk.serialFilterFactory",
    "os.version",
    "sun.boot.library.path",
    "sun.java.command",
};

static bool is_refreshed(const char *key) {
    for (size_t i = 0; i < COUNT_OF(refreshed_keys); i++) {
        size_t length = strlen(refreshed_keys[i]);
        if (strncmp(key, refreshed_keys[i], refreshed_keys[i][length - 1] == '.' ? length : length + 1) == 0)
            return true;
    }
    return false;
}

bool snapshot_is_being_built;

void snapshot_isolate(void) {
    snapshot_is_being_built = true;
    size_t kept = 0;
    for (size_t i = 0; i < vm_options.properties.count; i++) {
        Property property = vm_options.properties.items[i];
        if (!is_refreshed(property.key) || strcmp(property.key, "java.class.path") == 0)
            vm_options.properties.items[kept++] = property;
    }
    vm_options.properties.count = kept;
    vm_options.program_arguments.count = 0;
    static const char *const replaced[] = {"user.dir", "user.home", "user.name", "user.variant",
                                           "java.library.path"};
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        VECTOR_PUSH(vm_options.properties, (Property){replaced[i], "/" PLACEHOLDER});
    if (vm_options_property("java.system.class.loader"))
        fail("cannot build an image with -Djava.system.class.loader, whose code would run while building");
    CHECK(clearenv() == 0 && setenv("LC_ALL", "C.UTF-8", 1) == 0 && chdir("/") == 0);
}

// The interpreter reports each call of a watched method as if it were hot. The key is its last argument.
static void note_read(Thread *thread, UNUSED Method *method) {
    Ref key = (Ref)thread->java_top[-1];
    if (!key || object_class(key) != jdk_string_class)
        return;
    char *text = string_to_text(key);
    bool is_known = is_refreshed(text);
    for (size_t i = 0; i < keyed.count && !is_known; i++)
        is_known = strcmp(keyed.items[i], text) == 0;
    if (is_known)
        free(text);
    else
        VECTOR_PUSH(keyed, text);
}

void snapshot_watch_properties(UNUSED Thread *thread) {
    hooks.method_is_hot = note_read;
    method_first_call_limit = UINT32_MAX;
    const Method *readers[] = {get_text, get, remove_key, contains_key, get_saved};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        method_state(readers[i])->call_limit = 0;
}

TextList snapshot_keyed_properties(void) {
    return keyed;
}

static Ref system_properties(void) {
    return object_get_ref(class_mirror(system_class), properties_field);
}

Ref properties_get(Thread *thread, const char *key) {
    Ref name = string_from_text(thread, key);
    return name ? call_java(thread, get_text, system_properties(), name).ref : 0;
}

// Appends the keys of `map` that `other` lacks, each with its present value as a system property.
static int32_t list_differences(Thread *thread, Handle map, Handle other, Handle list, int32_t count) {
    HANDLE_SCOPE(thread);
    Ref key_set = named_call(thread, *map, "keySet", "()Ljava/util/Set;").ref;
    Handle keys = handle_new(thread, collection_elements(thread, key_set));
    Method *contains = named_method(object_class(*other), "containsKey", "(" OBJECT ")Z");
    for (int32_t i = 0; i < array_length(*keys); i++) {
        if (call_java(thread, contains, *other, ARRAY_DATA(Ref, *keys)[i]).i)
            continue;
        Ref value = call_java(thread, get, system_properties(), ARRAY_DATA(Ref, *keys)[i]).ref;
        array_set_ref(*list, count++, ARRAY_DATA(Ref, *keys)[i]);
        array_set_ref(*list, count++, value);
    }
    return count;
}

void properties_note_edits(Thread *thread) {
    HANDLE_SCOPE(thread);
    Hooks watching = hooks;
    hooks.method_is_hot = NULL;
    Handle saved = handle_new(thread, object_get_ref(class_mirror(vm_class), saved_properties_field));
    Handle current = handle_new(thread, system_properties());
    int32_t keys =
        named_call(thread, *saved, "size", "()I").i + named_call(thread, *current, "size", "()I").i;
    Handle list =
        handle_new(thread, heap_new_array(thread, class_array_of(thread, jdk_object_class), 2 * keys));
    snapshot_check(thread, "save the system properties");
    list_differences(thread, current, saved, list, list_differences(thread, saved, current, list, 0));
    edits = root_create(arena_permanent(), *list);
    hooks = watching;
}

void properties_scrub(Thread *thread) {
    object_set_ref(class_mirror(system_class), properties_field, 0);
    object_set_ref(class_mirror(vm_class), saved_properties_field, 0);
    class_forget_initialization(thread, static_property_class);
    *class_state_address(static_property_class) = CLASS_INITIALIZED;
}

bool properties_hold(const Field *field) {
    return field->holder == static_property_class;
}

// File names are in UTF-8 when the library has no charset for the locale's encoding.
static void check_file_name_encoding(Thread *thread) {
    HANDLE_SCOPE(thread);
    Handle encoding = handle_new(thread, properties_get(thread, "sun.jnu.encoding"));
    if (!*encoding || call_java(thread, is_charset_supported, *encoding).i || thread->exception)
        return;
    AUTO_FREE char *name = string_to_text(*encoding);
    fprintf(stderr, "WARNING: The encoding of the underlying platform's file system is not supported: %s\n",
            name);
    Handle key = handle_new(thread, string_from_text(thread, "sun.jnu.encoding"));
    Ref value = string_from_text(thread, "UTF-8");
    call_java(thread, put, system_properties(), *key, value);
}

void properties_refresh(Thread *thread) {
    static const char activity[] = "set up the system properties";
    HANDLE_SCOPE(thread);
    Handle collected = handle_new(thread, call_java(thread, collect).ref);
    snapshot_check(thread, activity);
    call_java(thread, add_versions, *collected);
    snapshot_check(thread, activity);

    // The library only lets them be saved once, before its first phase has ended.
    int32_t level = OBJECT_FIELD(int32_t, class_mirror(vm_class), level_field);
    OBJECT_FIELD(int32_t, class_mirror(vm_class), level_field) = 0;
    object_set_ref(class_mirror(vm_class), saved_properties_field, 0);
    call_java(thread, save, *collected);
    OBJECT_FIELD(int32_t, class_mirror(vm_class), level_field) = level;
    snapshot_check(thread, activity);

    Ref published = call_java(thread, publish, *collected).ref;
    object_set_ref(class_mirror(system_class), properties_field, published);
    snapshot_check(thread, activity);
    for (int32_t i = 0; i < array_length(*edits) && ARRAY_DATA(Ref, *edits)[i]; i += 2) {
        const Ref *edit = ARRAY_DATA(Ref, *edits) + i;
        call_java(thread, edit[1] ? put : remove_key, system_properties(), edit[0], edit[1]);
    }
    check_file_name_encoding(thread);
    snapshot_check(thread, activity);
    call_java(thread, static_property_class->initializer);
    snapshot_check(thread, activity);
    if (call_java(thread, is_bad_temporary_folder).i)
        fputs("WARNING: java.io.tmpdir directory does not exist\n", stderr);
}
