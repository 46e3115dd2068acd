// The natives of java.lang.Module and BootLoader, through which the class library builds the module graph.
#include "runtime/jdk/modules.h"

#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/class_loaders.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/jni_support.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/graph.h"
#include "runtime/modules/jimage.h"
#include "runtime/native/native.h"

#include <stdlib.h>
#include <string.h>

// The region offset of a named module's Module.
static JDK_INJECTED_FIELD(module_data_field, "java/lang/Module");
static JDK_FIELD(module_name_field, "java/lang/Module", "name", "Ljava/lang/String;");
static JDK_FIELD(module_loader_field, "java/lang/Module", "loader", "Ljava/lang/ClassLoader;");
static JDK_FIELD(unnamed_module_field, "java/lang/ClassLoader", "unnamedModule", "Ljava/lang/Module;");

Ref class_loader_unnamed_module(Ref class_loader) {
    return object_get_ref(class_loader, unnamed_module_field);
}

static Module *module_of(jobject module) {
    Ref object = jni_ref(module);
    uint32_t offset = OBJECT_FIELD(uint32_t, object, module_data_field);
    if (offset)
        return region_address(offset);
    return module_unnamed(loader_of(object_get_ref(object, module_loader_field)));
}

static const Symbol *optional_symbol(jstring string) {
    return string ? string_to_symbol(jni_ref(string)) : NULL;
}

static const Symbol *package_symbol(Ref name) {
    AUTO_FREE char *text = name_replace(string_to_text(name), '.', '/');
    return symbol_of(text);
}

// Only the boot and platform loaders may have the package `java` and those below it.
static bool check_package_names(Thread *thread, const Loader *loader, Ref names) {
    if (loader->is_privileged)
        return true;
    for (int32_t i = 0; names && i < array_length(names); i++) {
        AUTO_FREE char *name = string_to_text(ARRAY_DATA(Ref, names)[i]);
        if (strcmp(name, "java") != 0 && strncmp(name, "java.", strlen("java.")) != 0)
            continue;
        AUTO_FREE char *loader_name = class_loader_describe(loader);
        throw_new(thread, "java/lang/IllegalArgumentException",
                  "Class loader (instance of): %s tried to define prohibited package name: %s", loader_name,
                  name);
        return false;
    }
    return true;
}

static void update_early_mirrors(void) {
    for (Class *class = loader_boot()->classes; class; class = class->next_in_loader)
        mirror_update_module(class);
    for (int type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        if (type != TYPE_REFERENCE)
            mirror_update_module(class_primitive((BasicType)type));
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject object, jboolean is_open, jstring version,
                                jstring location, jobjectArray packages) {
    NATIVE_ENTRY(env);
    Loader *loader = loader_of(object_get_ref(jni_ref(object), module_loader_field));
    Ref names = jni_ref(packages);
    if (!check_package_names(thread, loader, names))
        return;
    ModuleDefinition definition = {
        .loader = loader,
        .object = jni_ref(object),
        .name = string_to_symbol(object_get_ref(jni_ref(object), module_name_field)),
        .version = optional_symbol(version),
        .location = optional_symbol(location),
        .is_open = is_open,
    };
    for (int32_t i = 0; names && i < array_length(names); i++)
        VECTOR_PUSH(definition.packages, package_symbol(ARRAY_DATA(Ref, names)[i]));

    AUTO_FREE char *problem = NULL;
    Module *module = module_define(&definition, &problem);
    free(definition.packages.items);
    if (!module) {
        throw_new(thread, "java/lang/IllegalStateException", "%s", problem);
        return;
    }
    OBJECT_FIELD(uint32_t, jni_ref(object), module_data_field) = region_offset(module);
    if (module == module_java_base())
        update_early_mirrors();
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    module_unnamed(loader_boot())->object = root_create(loader_boot()->arena, jni_ref(object));
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject target) {
    NATIVE_ENTRY(env);
    Module *module = module_of(from);
    if (module->name)
        module_add_read(module, target ? module_of(target) : NULL);
}

// The package to export; NULL if the module exports everything anyway, or after throwing.
static Package *exportable_package(Thread *thread, jobject from, jstring name) {
    const Module *module = module_of(from);
    if (!module->name || module->is_open)
        return NULL;
    const Symbol *symbol = package_symbol(jni_ref(name));
    Package *package = package_find(module->loader, symbol);
    if (package && package->module == module)
        return package;
    throw_new(thread, "java/lang/IllegalArgumentException", "Package %s not found in from_module %s",
              symbol->text, module->name->text);
    return NULL;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject target) {
    NATIVE_ENTRY(env);
    Package *package = exportable_package(thread, from, name);
    if (package)
        package_add_export(package, target ? module_of(target) : NULL);
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
    JVM_AddModuleExports(env, from, name, NULL);
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
    NATIVE_ENTRY(env);
    Package *package = exportable_package(thread, from, name);
    if (package)
        package->is_exported_to_all = true;
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name) {
    NATIVE_ENTRY(env);
    const Package *package = package_find(loader_boot(), string_to_symbol(jni_ref(name)));
    const Symbol *location = package ? package_location(package) : NULL;
    return location ? jni_local(thread, string_from_text(thread, location->text)) : NULL;
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
    NATIVE_ENTRY(env);
    size_t count = 0;
    AUTO_FREE const Package **packages = packages_with_location(loader_boot(), &count);
    Class *array_class = class_array_of(thread, jdk_string_class);
    jobject names =
        array_class ? jni_local(thread, heap_new_array(thread, array_class, (int32_t)count)) : NULL;
    for (size_t i = 0; names && i < count; i++) {
        Ref name = string_from_text(thread, packages[i]->name->text);
        if (!name)
            return NULL;
        array_set_ref(jni_ref(names), (int32_t)i, name);
    }
    return names;
}

// Shares the VM's mapping with the library's own reader, which would otherwise open three native libraries to
// make one.
BUILTIN(get_native_map, "jdk/internal/jimage/NativeImageBuffer", "getNativeMap", NULL) {
    AUTO_FREE char *path = string_to_text((Ref)arguments[0]);
    size_t size = 0;
    const void *mapping = jimage_mapping(path, &size);
    return ref_value(mapping ? direct_buffer_create(thread, (void *)mapping, (int64_t)size) : 0);
}
