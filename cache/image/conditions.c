#include "cache/image/conditions.h"

#include "runtime/jdk/snapshot/snapshot.h"

#include <stdlib.h>
#include <string.h>

void conditions_write(Writer *writer, const Conditions *conditions) {
    write_text(writer, conditions->java_home);
    write_text(writer, conditions->class_path);
    write_text(writer, conditions->settings);
    write_number(writer, conditions->properties.count);
    for (size_t i = 0; i < conditions->properties.count; i++) {
        write_text(writer, conditions->properties.items[i].key);
        write_text(writer, conditions->properties.items[i].value);
    }
    dependencies_write(writer, &conditions->dependencies);
    write_number(writer, conditions->depends_on_user_assertions);
    write_number(writer, conditions->user_assertions);
    write_number(writer, conditions->is_unbooted);
    write_number(writer, conditions->is_bundled);
}

Conditions conditions_read(Reader *reader) {
    Conditions conditions = {.java_home = read_text(reader)};
    conditions.class_path = read_optional_text(reader);
    conditions.settings = read_text(reader);
    for (size_t count = read_count(reader); count > 0; count--) {
        Property property = {.key = read_text(reader)};
        property.value = read_optional_text(reader);
        VECTOR_PUSH(conditions.properties, property);
    }
    conditions.dependencies = dependencies_read(reader);
    conditions.depends_on_user_assertions = read_number(reader);
    conditions.user_assertions = read_number(reader);
    conditions.is_unbooted = read_number(reader);
    conditions.is_bundled = read_number(reader);
    return conditions;
}

// Where the list of paths starts in the value of a property that says where modules are, or NULL.
static const char *module_paths_in(const char *key, const char *value) {
    static const char patch[] = "jdk.module.patch.";
    if (strcmp(key, "jdk.module.path") == 0 || strcmp(key, "jdk.module.upgrade.path") == 0)
        return value;
    const char *equals = strncmp(key, patch, sizeof patch - 1) == 0 ? strchr(value, '=') : NULL;
    return equals ? equals + 1 : NULL;
}

// The value in a form that does not depend on the working directory. The caller frees it.
static char *absolute_value(const char *key, const char *value) {
    const char *paths = module_paths_in(key, value);
    if (!paths)
        return format_text("%s", value);
    AUTO_FREE char *absolute = path_list_absolute(working_directory(), paths);
    return format_text("%.*s%s", (int)(paths - value), value, absolute);
}

// NULL when only modules are searched.
static char *absolute_class_path(void) {
    const char *path = vm_options_property("java.class.path");
    if ((!path || !*path) && vm_options.launch_mode == LAUNCH_MODULE)
        return NULL;
    return path_list_absolute(working_directory(), path ? path : "");
}

static char *current_settings(void) {
    Writer text = {0};
    VECTOR_PUSH(text, vm_options.system_assertions ? 'S' : 's');
    VECTOR_PUSH(text, vm_options.preview_enabled ? 'P' : 'p');
    for (size_t i = 0; i < vm_options.assertion_rules.count; i++) {
        const AssertionRule *rule = &vm_options.assertion_rules.items[i];
        write_bytes(&text, rule->enabled ? " +" : " -", 2);
        write_bytes(&text, rule->name, strlen(rule->name));
    }
    if (vm_options.boot_class_path) {
        AUTO_FREE char *path = path_list_absolute(working_directory(), vm_options.boot_class_path);
        write_bytes(&text, path, strlen(path));
    }
    write_bytes(&text, "", 1);
    return (char *)text.items;
}

static void add_trees(Dependencies *dependencies, const char *list) {
    AUTO_FREE char *copy = format_text("%s", list);
    for (char *rest = copy; rest;)
        dependencies_add_tree(dependencies, strsep(&rest, ":"));
}

void conditions_begin(Conditions *conditions) {
    conditions->java_home = vm_options.java_home;
    conditions->settings = current_settings();
    conditions->user_assertions = vm_options.user_assertions;
    AUTO_FREE char *modules = format_text("%s/lib/modules", vm_options.java_home);
    dependencies_add_jdk_file(&conditions->dependencies, modules);

    for (size_t i = 0; i < vm_options.properties.count; i++) {
        Property *property = &vm_options.properties.items[i];
        property->value = absolute_value(property->key, property->value);
        const char *paths = module_paths_in(property->key, property->value);
        if (paths)
            add_trees(&conditions->dependencies, paths);
    }
    if (vm_options.boot_class_path) {
        vm_options.boot_class_path = path_list_absolute(working_directory(), vm_options.boot_class_path);
        add_trees(&conditions->dependencies, vm_options.boot_class_path);
    }
    conditions->class_path = absolute_class_path();
    if (conditions->class_path)
        VECTOR_PUSH(vm_options.properties, (Property){"java.class.path", conditions->class_path});
    if (vm_options.launch_mode == LAUNCH_JAR)
        vm_options.launch_target = path_absolute(working_directory(), vm_options.launch_target);
}

void conditions_finish(Conditions *conditions) {
    TextList keys = snapshot_keyed_properties();
    for (size_t i = 0; i < keys.count; i++)
        VECTOR_PUSH(conditions->properties, (Property){keys.items[i], vm_options_property(keys.items[i])});
    conditions->depends_on_user_assertions = snapshot_depends_on_user_assertions();
    if (conditions->is_bundled)
        dependencies_mark_bundled(&conditions->dependencies, conditions->java_home);
}

static bool class_path_is_same(const Image *image) {
    const char *recorded = image->header.conditions.class_path;
    if (!recorded)
        return true;
    AUTO_FREE char *current = absolute_class_path();
    AUTO_FREE char *moved = image_move(image) ? path_list_after_move(image_move(image), recorded) : NULL;
    return current && strcmp(current, moved ? moved : recorded) == 0;
}

static Verdict judge_properties(const Conditions *conditions) {
    for (size_t i = 0; i < conditions->properties.count; i++) {
        const Property *keyed = &conditions->properties.items[i];
        const char *given = vm_options_property(keyed->key);
        if (!given && !keyed->value)
            continue;
        AUTO_FREE char *value = given ? absolute_value(keyed->key, given) : NULL;
        if (!value || !keyed->value || strcmp(value, keyed->value) != 0)
            return (Verdict){format_text("it was built with another value of %s", keyed->key),
                             keyed->value && module_paths_in(keyed->key, keyed->value)};
    }
    return (Verdict){0};
}

Verdict image_judge(const Image *image) {
    const Conditions *conditions = &image->header.conditions;
    if (!image->is_ours)
        return (Verdict){format_text("another build of aotc made it"), true};
    AUTO_FREE char *home =
        conditions->is_bundled ? path_after_move(image_move(image), conditions->java_home) : NULL;
    if (strcmp(home ? home : conditions->java_home, vm_options.java_home) != 0)
        return (Verdict){format_text("it was built for the JDK in %s", conditions->java_home), true};
    if (!class_path_is_same(image))
        return (Verdict){format_text("the class path has changed"), true};
    char *change = dependencies_check(&conditions->dependencies, image_move(image));
    if (change)
        return (Verdict){change, true};
    if (conditions->is_unbooted)
        return (Verdict){
            vm_options_property("jdk.module.patch.0") ? format_text("a module is patched") : NULL, false};

    AUTO_FREE char *settings = current_settings();
    if (strcmp(settings, conditions->settings) != 0 ||
        (conditions->depends_on_user_assertions && conditions->user_assertions != vm_options.user_assertions))
        return (Verdict){format_text("it was built with other assertion, preview or boot class path options"),
                         false};
    return judge_properties(conditions);
}
