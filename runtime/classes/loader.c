// Loaders, and finding classes through them.
//
// No thread waits here for another's loading. Two that race to load a boot class both build it, and the one
// that reaches the dictionary first wins; other loaders keep order with their own locks.
#include "runtime/base/flags.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/dictionary.h"
#include "runtime/classes/internal.h"
#include "runtime/hooks.h"
#include "runtime/jdk/class_loaders.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/modules/module.h"

#include <string.h>

enum { HELD_SYMBOLS_PER_BLOCK = 29 };

typedef struct HeldSymbols {
    struct HeldSymbols *next;
    uint32_t count;
    uint32_t offsets[HELD_SYMBOLS_PER_BLOCK];
} HeldSymbols;

FLAG_BOOL(ClassUnloading, true, "Free the classes that can no longer be reached");

pthread_mutex_t classes_lock = PTHREAD_MUTEX_INITIALIZER;
static Loader *boot_loader SAVED;

Loader *loader_boot(void) {
    return boot_loader;
}

Loader *loader_create(Ref object, bool is_builtin, bool is_privileged) {
    Arena *arena = is_builtin ? arena_permanent() : arena_create();
    Loader *loader = arena_allocate(arena, sizeof *loader);
    *loader = (Loader){.arena = arena,
                       .object = root_create(arena, object),
                       .is_builtin = is_builtin,
                       .is_privileged = is_privileged,
                       .host = loader};
    if (boot_loader) {
        loader->next = boot_loader->next;
        __atomic_store_n(&boot_loader->next, loader, __ATOMIC_RELEASE);
    } else {
        boot_loader = loader;
    }
    return loader;
}

Loader *loader_create_private(Loader *host) {
    pthread_mutex_lock(&classes_lock);
    Loader *loader = loader_create(*host->object, false, host->is_privileged);
    loader->host = host;
    loader->is_busy = true;
    pthread_mutex_unlock(&classes_lock);
    return loader;
}

void loader_keep_alive(const Loader *loader, const Class *class) {
    if (class->loader != loader && !class->loader->is_builtin)
        root_create(loader->arena, class_mirror(class));
}

const Symbol *loader_intern(Loader *loader, const char *text, size_t length) {
    if (loader->is_builtin)
        return symbol_intern(text, length);
    const Symbol *symbol = symbol_acquire(text, length);
    if (!__atomic_load_n(&symbol->holders, __ATOMIC_RELAXED))
        return symbol;
    pthread_mutex_lock(&classes_lock);
    if (!loader->symbols || loader->symbols->count == HELD_SYMBOLS_PER_BLOCK) {
        HeldSymbols *block = arena_allocate_cold(loader->arena, sizeof *block);
        block->next = loader->symbols;
        loader->symbols = block;
    }
    loader->symbols->offsets[loader->symbols->count++] = region_offset(symbol);
    pthread_mutex_unlock(&classes_lock);
    return symbol;
}

static void unlink_dead(Loader *loader) {
    if (hooks.loader_unloading)
        hooks.loader_unloading(loader);
    for (Class *class = loader->classes; class; class = class->next_in_loader)
        hierarchy_remove(class);
    constraints_remove(loader);
    modules_unload(loader);
}

static void release_dead(Loader *loader) {
    ids_release(loader);
    for (const HeldSymbols *block = loader->symbols; block; block = block->next)
        for (uint32_t i = 0; i < block->count; i++)
            symbol_release(region_address(block->offsets[i]));
    arena_release(loader->arena);
}

void loaders_unload(bool (*is_dead)(const Loader *loader)) {
    Loader *dead = NULL;
    for (Loader **link = &boot_loader->next; *link;) {
        Loader *loader = *link;
        if (loader->is_builtin || !is_dead(loader)) {
            link = &loader->next;
            continue;
        }
        *link = loader->next;
        loader->next = dead;
        dead = loader;
    }
    for (Loader *loader = dead; loader; loader = loader->next)
        unlink_dead(loader);
    while (dead) {
        Loader *loader = dead;
        dead = loader->next;
        release_dead(loader);
    }
    symbols_sweep();
}

// The built-in loaders send every class of the boot loader's modules to it, so they need not be asked.
static Class *delegated_class(const Loader *loader, const Symbol *name) {
    Class *class = loader->is_builtin ? dictionary_find(&boot_loader->dictionary, name) : NULL;
    return class && module_name(package_module(class->package)) ? class : NULL;
}

static Class *find_array(const Loader *loader, const Symbol *name,
                         Class *(*find)(const Loader *loader, const Symbol *name)) {
    if (!name_is_field_descriptor(symbol_text(name)))
        return NULL;
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    Class *class = class_primitive(descriptor_type(element));
    if (!class) {
        const Symbol *element_name = symbol_find(element + 1, name->length - dimensions - 2);
        class = element_name ? find(loader, element_name) : NULL;
    }
    while (class && dimensions--)
        class = class_array_of(NULL, class);
    return class;
}

Class *loader_find_loaded(const Loader *loader, const Symbol *name) {
    loader = loader->host;
    Class *class = dictionary_find(&loader->dictionary, name);
    return class || name->text[0] != '[' ? class : find_array(loader, name, loader_find_loaded);
}

Class *loader_peek(const Loader *loader, const Symbol *name) {
    loader = loader->host;
    Class *class = dictionary_find(&loader->dictionary, name);
    if (class)
        return class;
    return name->text[0] == '[' ? find_array(loader, name, loader_peek) : delegated_class(loader, name);
}

void loader_throw_duplicate(Thread *thread, const Loader *loader, const Class *existing) {
    AUTO_FREE char *loader_name = class_loader_describe(loader);
    AUTO_FREE char *name = class_external_name(existing);
    AUTO_FREE char *place = class_loader_describe_place(existing);
    throw_new(thread, "java/lang/LinkageError", "loader %s attempted duplicate %s definition for %s. (%s)",
              loader_name, class_kind_word(existing), name, place);
}

static void throw_constraint_violation(Thread *thread, const Loader *loader, const Class *class,
                                       const Class *demanded) {
    AUTO_FREE char *loader_name = class_loader_describe(loader);
    AUTO_FREE char *other_loader = class_loader_describe(demanded->loader);
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *place = class_loader_describe_place(demanded);
    throw_new(
        thread, "java/lang/LinkageError",
        "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
        "previously loaded by %s. (%s)",
        loader_name, class_kind_word(class), name, class_kind_word(demanded), other_loader, place);
}

Class *loader_record(Thread *thread, Loader *loader, Class *class, bool is_definition) {
    pthread_mutex_lock(&classes_lock);
    Class *existing = dictionary_find(&loader->dictionary, class->name);
    Class *demanded = existing ? NULL : constraints_demand(loader, class->name);
    bool is_violation = demanded && demanded != class;
    if (!existing && !is_violation) {
        loader_keep_alive(loader, class);
        dictionary_add(&loader->dictionary, loader->arena, class->name, class);
    }
    pthread_mutex_unlock(&classes_lock);

    if (is_violation) {
        throw_constraint_violation(thread, loader, class, demanded);
        return NULL;
    }
    if (existing && existing != class && (is_definition || loader != boot_loader)) {
        loader_throw_duplicate(thread, loader, existing);
        return NULL;
    }
    return existing ? existing : class;
}

static Class *load_array(Thread *thread, Loader *loader, const Symbol *name) {
    if (!name_is_field_descriptor(symbol_text(name)))
        return NULL;
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    Class *class = class_primitive(descriptor_type(element));
    if (!class) {
        const Symbol *element_name = symbol_acquire(element + 1, name->length - dimensions - 2);
        class = loader_try_load(thread, loader, element_name);
        symbol_release(element_name);
    }
    while (class && dimensions--)
        class = class_array_of(thread, class);
    return class;
}

static Class *load_from_boot(Thread *thread, const Symbol *name) {
    size_t length = 0;
    const uint8_t *bytes = boot_class_find(name, &length);
    return bytes ? define_boot_class(thread, name, bytes, length) : NULL;
}

Class *loader_try_load(Thread *thread, Loader *loader, const Symbol *name) {
    loader = loader->host;
    Class *class = dictionary_find(&loader->dictionary, name);
    if (class)
        return class;
    if (name->text[0] == '[')
        return load_array(thread, loader, name);
    if (loader == boot_loader)
        return load_from_boot(thread, name);

    if (loader->is_builtin && strncmp(name->text, "java/", strlen("java/")) == 0)
        class = loader_try_load(thread, boot_loader, name);
    else
        class = delegated_class(loader, name);
    if (class)
        return dictionary_find(&loader->constraints, name) ? loader_record(thread, loader, class, false)
                                                           : class;
    if (thread->exception)
        return NULL;

    HANDLE_SCOPE(thread);
    Handle mirror = handle_new(thread, class_loader_ask(thread, loader, name));
    class = *mirror ? mirror_class(*mirror) : NULL;
    return class && class->name == name ? loader_record(thread, loader, class, false) : NULL;
}

Class *loader_load(Thread *thread, Loader *loader, const Symbol *name) {
    Class *class = loader_try_load(thread, loader, name);
    if (class)
        return class;
    if (!thread->exception)
        throw_new(thread, "java/lang/NoClassDefFoundError", "%s", name->text);
    else if (exception_is(thread, "java/lang/ClassNotFoundException"))
        throw_caused(thread, "java/lang/NoClassDefFoundError", "%s", name->text);
    return NULL;
}
