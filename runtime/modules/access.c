// The access check between modules (JVMS 5.4.4), and how error messages name a class's module and loader.
// Programs and their users match these messages, so they read as they do with `java`.
#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"
#include "runtime/jdk/class_loaders.h"
#include "runtime/modules/graph.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread.h"

#include <string.h>

static const Module *class_module(const Class *class) {
    return class->package ? class->package->module : module_java_base();
}

static char *identify_module(const Module *module) {
    if (module->name)
        return format_text("module %s", module->name->text);
    Ref object = module_object(module);
    return format_text("unnamed module @0x%08x", object ? object_identity_hash(current_thread, object) : 0);
}

char *module_access_problem(const Class *from, const Class *target) {
    if (!target->package || from->package == target->package)
        return NULL;
    const Module *from_module = class_module(from), *target_module = class_module(target);
    bool is_read = module_reads(from_module, target_module);
    if (is_read && package_is_exported(target->package, from_module))
        return NULL;

    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *target_name = class_external_name(target);
    AUTO_FREE char *from_place = identify_module(from_module);
    AUTO_FREE char *target_place = identify_module(target_module);
    AUTO_FREE char *package = name_replace(format_text("%s", target->package->name->text), '/', '.');
    AUTO_FREE char *reason =
        is_read ? format_text("%s does not export %s to %s", target_place, package, from_place)
                : format_text("%s does not read %s", from_place, target_place);
    return format_text("class %s (in %s) cannot access class %s (in %s) because %s", from_name, from_place,
                       target_name, target_place, reason);
}

// The version of the JDK's own modules goes without saying.
static bool shows_version(const Module *module) {
    const char *location = module->location ? module->location->text : "";
    return module->version && strncmp(location, "jrt:/java.", strlen("jrt:/java.")) != 0 &&
           strncmp(location, "jrt:/jdk.", strlen("jrt:/jdk.")) != 0;
}

static char *describe_module(const Module *module) {
    AUTO_FREE char *loader = class_loader_describe(module->loader);
    if (!module->name)
        return format_text("unnamed module of loader %s", loader);
    if (shows_version(module))
        return format_text("module %s@%s of loader %s", module->name->text, module->version->text, loader);
    return format_text("module %s of loader %s", module->name->text, loader);
}

char *module_describe_classes(const Class *first, const Class *second) {
    AUTO_FREE char *first_name = class_external_name(first);
    AUTO_FREE char *first_place = describe_module(class_module(first));
    if (!second)
        return format_text("%s is in %s", first_name, first_place);
    AUTO_FREE char *second_name = class_external_name(second);
    if (class_module(first) == class_module(second))
        return format_text("%s and %s are in %s", first_name, second_name, first_place);
    AUTO_FREE char *second_place = describe_module(class_module(second));
    return format_text("%s is in %s; %s is in %s", first_name, first_place, second_name, second_place);
}
