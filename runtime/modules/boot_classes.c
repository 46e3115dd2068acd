// Where the boot loader finds class files.
//
// A class in a package of one of the boot loader's modules comes from that module alone: from its patch, or
// else from the JDK. Any other class comes from -Xbootclasspath/a. Until java.base is defined, every class is
// looked for there.
#include "runtime/classes/loader.h"
#include "runtime/modules/graph.h"
#include "runtime/modules/jimage.h"
#include "runtime/modules/search_path.h"
#include "runtime/options.h"

#include <pthread.h>
#include <string.h>

typedef struct Patch {
    const Symbol *module;
    SearchPath *path;
} Patch;

// These come from this process's options, so an image does not keep them.
static VECTOR(Patch) patches;
static SearchPath *appended_path;

static void read_options(void) {
    if (vm_options.boot_class_path)
        appended_path = search_path_create(vm_options.boot_class_path);
    for (unsigned index = 0;; index++) {
        AUTO_FREE char *key = format_text("jdk.module.patch.%u", index);
        const char *patch = vm_options_property(key);
        if (!patch)
            return;
        const char *equals = strchr(patch, '=');
        if (equals) // the class library reports a malformed one
            VECTOR_PUSH(patches, (Patch){symbol_intern(patch, (size_t)(equals - patch)),
                                         search_path_create(equals + 1)});
    }
}

static const uint8_t *read_class(SearchPath *path, const Symbol *name, size_t *length, const char **entry) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    AUTO_FREE char *file = format_text("%s.class", name->text);
    pthread_mutex_lock(&lock);
    const uint8_t *bytes = search_path_read(path, file, length, entry);
    pthread_mutex_unlock(&lock);
    return bytes;
}

static const uint8_t *find_in_module(const Module *module, const Symbol *name, size_t *length) {
    for (size_t i = 0; i < patches.count; i++) {
        if (patches.items[i].module != module->name)
            continue;
        const char *entry = NULL;
        const uint8_t *bytes = read_class(patches.items[i].path, name, length, &entry);
        if (bytes)
            return bytes;
    }
    return jimage_find(module->name->text, name->text, "class", length);
}

static const uint8_t *find_appended(const Symbol *name, size_t *length) {
    const char *entry = NULL;
    const uint8_t *bytes = appended_path ? read_class(appended_path, name, length, &entry) : NULL;
    if (bytes) {
        Package *package = package_for_class(loader_boot(), name);
        if (!package->boot_path_entry)
            package->boot_path_entry = symbol_of(entry);
    }
    return bytes;
}

const uint8_t *boot_class_find(const Symbol *name, size_t *length) {
    static pthread_once_t options_are_read = PTHREAD_ONCE_INIT;
    pthread_once(&options_are_read, read_options);

    const Module *java_base = module_java_base();
    if (!java_base->object)
        return find_in_module(java_base, name, length);
    const Symbol *package_name = symbol_find(name->text, package_name_length(name));
    const Package *package = package_name ? package_find(loader_boot(), package_name) : NULL;
    if (package && package->module->name)
        return find_in_module(package->module, name, length);
    return find_appended(name, length);
}
