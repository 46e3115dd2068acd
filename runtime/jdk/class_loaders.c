// java.lang.ClassLoader objects. The VM does not call addClass, whose list only serves to keep classes alive:
// the roots of their mirrors do that.
#include "runtime/jdk/class_loaders.h"

#include "runtime/base/spans.h"
#include "runtime/classes/internal.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/module.h"
#include "runtime/threads/monitor.h"

static JDK_INJECTED_FIELD(loader_field, "java/lang/ClassLoader");
static JDK_FIELD(description_field, "java/lang/ClassLoader", "nameAndId", "Ljava/lang/String;");
static JDK_FIELD(parent_field, "java/lang/ClassLoader", "parent", "Ljava/lang/ClassLoader;");
static JDK_FIELD(lock_map_field, "java/lang/ClassLoader", "parallelLockMap",
                 "Ljava/util/concurrent/ConcurrentHashMap;");
static JDK_METHOD(load_class_method, "java/lang/ClassLoader", "loadClass",
                  "(Ljava/lang/String;)Ljava/lang/Class;");
static JDK_CLASS(platform_loader_class, "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
static JDK_CLASS(application_loader_class, "jdk/internal/loader/ClassLoaders$AppClassLoader");

Loader *loader_of_if_any(Ref class_loader) {
    if (!class_loader)
        return loader_boot();
    uint32_t offset = __atomic_load_n(&OBJECT_FIELD(uint32_t, class_loader, loader_field), __ATOMIC_ACQUIRE);
    return offset ? region_address(offset) : NULL;
}

Loader *loader_of(Ref class_loader) {
    Loader *loader = loader_of_if_any(class_loader);
    if (LIKELY(loader))
        return loader;
    pthread_mutex_lock(&classes_lock);
    loader = loader_of_if_any(class_loader);
    if (!loader) {
        const Class *class = object_class(class_loader);
        bool is_platform = class == platform_loader_class;
        loader = loader_create(class_loader, is_platform || class == application_loader_class, is_platform);
        __atomic_store_n(&OBJECT_FIELD(uint32_t, class_loader, loader_field), region_offset(loader),
                         __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&classes_lock);
    return loader;
}

static bool needs_lock(const Loader *loader) {
    return !loader->is_builtin && !object_get_ref(*loader->object, lock_map_field);
}

void class_loader_lock(Thread *thread, const Loader *loader) {
    if (needs_lock(loader))
        monitor_enter_pinned(thread, *loader->object);
}

void class_loader_unlock(Thread *thread, const Loader *loader) {
    if (needs_lock(loader))
        monitor_exit(thread, *loader->object);
}

static Ref call_load_class(Thread *thread, const Loader *loader, const Symbol *name) {
    SPAN(SPAN_SEARCH, name->text);
    AUTO_FREE char *text = name_replace(format_text("%s", name->text), '/', '.');
    Ref string = string_from_utf8(thread, text, name->length);
    if (!string)
        return 0;
    Ref mirror = call_java_virtual(thread, load_class_method, *loader->object, string).ref;
    return thread->exception ? 0 : mirror;
}

Ref class_loader_ask(Thread *thread, const Loader *loader, const Symbol *name) {
    class_loader_lock(thread, loader);
    // The thread that held the lock may have loaded it.
    const Class *class = loader_find_loaded(loader, name);
    Ref mirror = class ? class_mirror(class) : call_load_class(thread, loader, name);
    class_loader_unlock(thread, loader);
    return mirror;
}

char *class_loader_describe(const Loader *loader) {
    if (!*loader->object)
        return format_text("'bootstrap'");
    Ref description = object_get_ref(*loader->object, description_field);
    return description ? string_to_text(description) : class_external_name(object_class(*loader->object));
}

char *class_loader_describe_place(const Class *class) {
    AUTO_FREE char *place = module_describe_classes(class, NULL);
    if (class->loader->host->is_builtin)
        return format_text("%s", place);
    AUTO_FREE char *parent =
        class_loader_describe(loader_of(object_get_ref(*class->loader->object, parent_field)));
    return format_text("%s, parent loader %s", place, parent);
}
