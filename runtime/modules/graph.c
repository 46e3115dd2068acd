// Each loader's modules and packages. One lock, which is never held across a safepoint, guards them all.
#include "runtime/modules/graph.h"

#include "runtime/classes/loader.h"
#include "runtime/jdk/modules.h"

#include <pthread.h>
#include <string.h>

typedef struct LoaderModules {
    Module unnamed;     // the head of the list of the loader's modules
    Package **packages; // open addressed, by name
    uint32_t package_count, package_capacity;
    bool is_referenced; // a ModuleSet of another loader may hold one of these modules
} LoaderModules;

enum { FIRST_PACKAGE_CAPACITY = 8, FIRST_SET_CAPACITY = 4 };

static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;
static Module *java_base SAVED;

static void unlock_graph(UNUSED const int *status) {
    pthread_mutex_unlock(&graph_lock);
}

#define LOCK_GRAPH() \
    __attribute__((cleanup(unlock_graph))) UNUSED int locked = pthread_mutex_lock(&graph_lock)

static Module *create_module(LoaderModules *modules, const Symbol *name) {
    Loader *loader = modules->unnamed.loader;
    Module *module = arena_allocate(loader->arena, sizeof *module);
    *module = (Module){.name = name, .loader = loader, .next = modules->unnamed.next};
    modules->unnamed.next = module;
    return module;
}

static LoaderModules *modules_of(Loader *loader) {
    if (loader->modules)
        return loader->modules;
    LoaderModules *modules = arena_allocate(loader->arena, sizeof *modules);
    modules->unnamed.loader = loader;
    modules->package_capacity = FIRST_PACKAGE_CAPACITY;
    modules->packages = arena_allocate(loader->arena, FIRST_PACKAGE_CAPACITY * sizeof(Package *));
    if (loader == loader_boot())
        java_base = create_module(modules, symbol_of("java.base"));
    loader->modules = modules;
    return modules;
}

static Package **package_slot(const LoaderModules *modules, const Symbol *name) {
    for (uint32_t index = name->hash;; index++) {
        Package **slot = &modules->packages[index & (modules->package_capacity - 1)];
        if (!*slot || (*slot)->name == name)
            return slot;
    }
}

static void grow_packages(LoaderModules *modules) {
    Package **old_packages = modules->packages;
    uint32_t old_capacity = modules->package_capacity;
    modules->package_capacity *= 4;
    modules->packages =
        arena_allocate(modules->unnamed.loader->arena, modules->package_capacity * sizeof(Package *));
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old_packages[i])
            *package_slot(modules, old_packages[i]->name) = old_packages[i];
}

// The package of that name in the loader of `owner`, which gets it if it is new.
static Package *intern_package(Module *owner, const Symbol *name) {
    LoaderModules *modules = owner->loader->modules;
    Package *package = *package_slot(modules, name);
    if (package)
        return package;
    if (++modules->package_count > modules->package_capacity / 4 * 3)
        grow_packages(modules);
    package = arena_allocate(owner->loader->arena, sizeof *package);
    *package = (Package){.name = name, .module = owner};
    *package_slot(modules, name) = package;
    return package;
}

size_t package_name_length(const Symbol *class_name) {
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return slash ? (size_t)(slash - class_name->text) : 0;
}

Package *package_for_class(Loader *loader, const Symbol *class_name) {
    const Symbol *name = symbol_intern(class_name->text, package_name_length(class_name));
    LOCK_GRAPH();
    LoaderModules *modules = modules_of(loader);
    bool is_early = loader == loader_boot() && !java_base->object;
    Package *package = intern_package(is_early ? java_base : &modules->unnamed, name);
    if (!package->has_classes) // spares a page of the image
        package->has_classes = true;
    return package;
}

Package *package_find(Loader *loader, const Symbol *name) {
    LOCK_GRAPH();
    return *package_slot(modules_of(loader), name);
}

const Symbol *package_location(const Package *package) {
    if (!package->has_classes)
        return NULL;
    return package->module->name ? package->module->location : package->boot_path_entry;
}

const Package **packages_with_location(Loader *loader, size_t *count) {
    LOCK_GRAPH();
    const LoaderModules *modules = modules_of(loader);
    const Package **found = allocate_zeroed(modules->package_count * sizeof(Package *));
    *count = 0;
    for (uint32_t i = 0; i < modules->package_capacity; i++)
        if (modules->packages[i] && package_location(modules->packages[i]))
            found[(*count)++] = modules->packages[i];
    return found;
}

Module *package_module(const Package *package) {
    return package->module;
}

Module *module_unnamed(Loader *loader) {
    LOCK_GRAPH();
    return &modules_of(loader)->unnamed;
}

Module *module_java_base(void) {
    LOCK_GRAPH();
    modules_of(loader_boot());
    return java_base;
}

Ref module_object(const Module *module) {
    if (module->object)
        return *module->object;
    return module->loader == loader_boot() ? 0 : class_loader_unnamed_module(*module->loader->object);
}

const Symbol *module_name(const Module *module) {
    return module->name;
}

const Symbol *module_version(const Module *module) {
    return module->version;
}

static char *find_conflict(const LoaderModules *modules, const ModuleDefinition *definition) {
    const char *name = definition->name->text;
    for (const Module *other = modules->unnamed.next; other; other = other->next)
        if (other->name == definition->name)
            return format_text("Module %s is already defined", name);
    for (size_t i = 0; i < definition->packages.count; i++) {
        const Package *package = *package_slot(modules, definition->packages.items[i]);
        if (package && package->module->name)
            return format_text(
                "Package %s for module %s is already in another module, %s, defined to the class loader",
                package->name->text, name, package->module->name->text);
        if (package)
            return format_text(
                "Package %s for module %s is already in the unnamed module defined to the class loader",
                package->name->text, name);
    }
    return NULL;
}

Module *module_define(const ModuleDefinition *definition, char **problem) {
    LOCK_GRAPH();
    LoaderModules *modules = modules_of(definition->loader);
    Module *module = java_base;
    if (definition->name != java_base->name || java_base->object) {
        *problem = find_conflict(modules, definition);
        if (*problem)
            return NULL;
        module = create_module(modules, definition->name);
    }
    module->version = definition->version;
    module->location = definition->location;
    module->is_open = definition->is_open;
    module->object = root_create(definition->loader->arena, definition->object);
    for (size_t i = 0; i < definition->packages.count; i++)
        intern_package(module, definition->packages.items[i]);
    return module;
}

static bool set_contains(const ModuleSet *set, const Module *module) {
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == module)
            return true;
    return false;
}

static void set_add(ModuleSet *set, const Loader *owner, const Module *module) {
    if (set_contains(set, module))
        return;
    if (set->count == set->capacity) {
        set->capacity = set->capacity ? set->capacity * 2 : FIRST_SET_CAPACITY;
        const Module **items = arena_allocate_cold(owner->arena, set->capacity * sizeof(Module *));
        for (uint32_t i = 0; i < set->count; i++)
            items[i] = set->items[i];
        set->items = items;
    }
    set->items[set->count++] = module;
    if (module->loader != owner)
        module->loader->modules->is_referenced = true;
}

static void set_remove_loader(ModuleSet *set, const Loader *loader) {
    for (uint32_t i = set->count; i-- > 0;)
        if (set->items[i]->loader == loader)
            set->items[i] = set->items[--set->count];
}

void module_add_read(Module *module, const Module *target) {
    LOCK_GRAPH();
    if (target)
        set_add(&module->reads, module->loader, target);
    else
        module->reads_all_unnamed = true;
}

void package_add_export(Package *package, const Module *target) {
    LOCK_GRAPH();
    if (target)
        set_add(&package->exports, package->module->loader, target);
    else
        package->is_exported_to_unnamed = true;
}

bool module_reads(const Module *module, const Module *target) {
    if (!module->name || module == target || target == java_base)
        return true;
    LOCK_GRAPH();
    return (module->reads_all_unnamed && !target->name) || set_contains(&module->reads, target);
}

bool package_is_exported(const Package *package, const Module *target) {
    const Module *module = package->module;
    if (package->is_exported_to_all || module == target || !module->name || module->is_open)
        return true;
    LOCK_GRAPH();
    return (package->is_exported_to_unnamed && !target->name) || set_contains(&package->exports, target);
}

void modules_unload(Loader *loader) {
    if (!loader->modules || !loader->modules->is_referenced)
        return;
    for (const Loader *other = loader_boot(); other; other = other->next) {
        LoaderModules *modules = other->modules;
        if (!modules)
            continue;
        for (Module *module = modules->unnamed.next; module; module = module->next)
            set_remove_loader(&module->reads, loader);
        for (uint32_t i = 0; i < modules->package_capacity; i++)
            if (modules->packages[i])
                set_remove_loader(&modules->packages[i]->exports, loader);
    }
}
