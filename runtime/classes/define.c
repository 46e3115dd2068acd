// Deriving a class from its class file (JVMS 5.3.5).
//
// A class is first a draft on the stack, because its size depends on its vtable. It becomes visible to other
// threads last of all, when it is entered in the dictionary.
#include "runtime/base/flags.h"
#include "runtime/base/spans.h"
#include "runtime/classes/internal.h"
#include "runtime/jdk/class_loaders.h"
#include "runtime/jdk/class_traits.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/modules/module.h"
#include "runtime/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FLAG_BOOL(PrintClassLoading, false, "Print each class that is defined; those in an image are not");

// The classes whose supertypes this thread is loading.
typedef struct Derivation {
    const Class *draft;
    const struct Derivation *outer;
} Derivation;

static __thread const Derivation *innermost __attribute__((tls_model("initial-exec")));

static bool is_being_derived(const Loader *loader, const Symbol *name) {
    for (const Derivation *entry = innermost; entry; entry = entry->outer)
        if (entry->draft->loader == loader && entry->draft->name == name)
            return true;
    return false;
}

static Class *load_supertype(Thread *thread, Class *draft, unsigned index, bool is_interface) {
    const Symbol *name = constant_text(draft, index);
    if (!loader_find_loaded(draft->loader, name) && is_being_derived(draft->loader, name)) {
        throw_new(thread, "java/lang/ClassCircularityError", "%s", name->text);
        return NULL;
    }
    Class *super = loader_load(thread, draft->loader, name);
    if (!super || !access_check_supertype(thread, draft, super, is_interface))
        return NULL;
    draft->flags |= super->flags & (CLASS_HAS_FINALIZER | CLASS_CLONEABLE);
    if (is_interface && super->flags & (CLASS_HAS_DEFAULT_METHODS | CLASS_INHERITS_DEFAULT_METHODS))
        draft->flags |= CLASS_INHERITS_DEFAULT_METHODS;
    return super;
}

// `at` is where the index of the superclass is.
static bool load_supertypes(Thread *thread, Class *draft, const uint8_t *at) {
    draft->interface_count = read_u16(at + 2);
    draft->interfaces =
        pool_allocate(draft->loader->arena, POOL_CLASSES, draft->interface_count * sizeof(Class *));
    for (size_t i = 0; i < draft->interface_count; i++) {
        draft->interfaces[i] = load_supertype(thread, draft, read_u16(at + 4 + 2 * i), true);
        if (!draft->interfaces[i])
            return false;
    }
    if (!read_u16(at))
        return true;
    draft->super = load_supertype(thread, draft, read_u16(at), false);
    if (!draft->super)
        return false;
    draft->kind = draft->super->kind;
    draft->reference_strength = draft->super->reference_strength;
    return true;
}

static bool choose_name(Thread *thread, Class *draft, const ClassDefinition *definition) {
    const Symbol *name = constant_text(draft, draft->this_index);
    if (definition->is_hidden) {
        // The address of the class file's copy tells the class from every other that is alive.
        AUTO_FREE char *text = format_text("%s+0x%016x", (definition->name ? definition->name : name)->text,
                                           region_offset(draft->file));
        name = loader_intern(draft->loader, text, strlen(text));
    } else if (definition->name && definition->name != name) {
        throw_new(thread, "java/lang/NoClassDefFoundError", "%s (wrong name: %s)", definition->name->text,
                  name->text);
        return false;
    }
    draft->name = name;
    if (!draft->loader->is_privileged && strncmp(name->text, "java/", strlen("java/")) == 0) {
        AUTO_FREE char *package =
            format_text("%.*s", (int)(strrchr(name->text, '/') - name->text), name->text);
        AUTO_FREE char *loader = class_loader_describe(draft->loader);
        throw_new(thread, "java/lang/SecurityException",
                  "Class loader (instance of): %s tried to load prohibited package name: %s", loader,
                  name_replace(package, '/', '.'));
        return false;
    }
    return true;
}

static bool build_draft(Thread *thread, Class *draft, const ClassDefinition *definition) {
    const uint8_t *at = parse_constants(draft, definition->bytes, definition->length);
    if (!choose_name(thread, draft, definition))
        return false;
    draft->package = package_for_class(draft->loader->host, draft->name);

    Derivation derivation = {draft, innermost};
    innermost = &derivation;
    bool has_supertypes = load_supertypes(thread, draft, at);
    innermost = derivation.outer;
    if (!has_supertypes)
        return false;

    parse_members(draft, at + 4 + 2 * (size_t)draft->interface_count);
    if (draft->loader == loader_boot())
        traits_classify(draft);
    layout_fields(draft);
    return true;
}

static void print_loaded(const Class *class) {
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *loader = class_loader_describe(class->loader);
    printf("[class,load] %s loader: %s\n", name, loader);
    fflush(stdout);
}

// All but the dictionary entry. `is_exclusive` makes it an error if the loader already knows the name.
static Class *derive(Thread *thread, Loader *loader, const ClassDefinition *definition, bool is_exclusive) {
    Class draft = {.loader = loader, .nest_host = definition->nest_host};
    if (definition->is_hidden)
        draft.flags |= CLASS_HIDDEN;
    if (definition->is_privileged || loader->is_privileged)
        draft.flags |= CLASS_PRIVILEGED;
    if (definition->is_privileged || loader->host == loader_boot())
        draft.flags |= CLASS_TRUSTED;
    if (!build_draft(thread, &draft, definition))
        return NULL;
    const Class *existing = is_exclusive ? loader_peek(loader, draft.name) : NULL;
    if (existing) {
        loader_throw_duplicate(thread, loader, existing);
        return NULL;
    }

    HierarchyChanges changes = {0};
    Class *class = dispatch_complete(thread, &draft, &changes);
    if (class) {
        class->resolved[class->this_index] = class;
        if (definition->is_hidden && !class->nest_host)
            class->nest_host = class;
        if (mirror_create(thread, class, definition->protection_domain, definition->class_data))
            hierarchy_add(thread, class, &changes);
        else
            class = NULL;
    }
    free(changes.items);
    if (class && PrintClassLoading)
        print_loaded(class);
    return class;
}

Class *define_boot_class(Thread *thread, const Symbol *name, const uint8_t *bytes, size_t length) {
    SPAN(SPAN_DEFINE, name->text);
    bool may_be_foreign = vm_options.boot_class_path || vm_options_property("jdk.module.patch.0");
    if (may_be_foreign && !format_check(thread, bytes, length, name))
        return NULL;
    Class *class = derive(thread, loader_boot(),
                          &(ClassDefinition){.name = name, .bytes = bytes, .length = length}, false);
    return class ? loader_record(thread, loader_boot(), class, false) : NULL;
}

static Class *define_hidden(Thread *thread, Loader *host, const ClassDefinition *definition) {
    Loader *loader = definition->is_weak && ClassUnloading ? loader_create_private(host) : host;
    Class *class = derive(thread, loader, definition, false);
    if (class)
        loader_keep_alive(loader, class->nest_host);
    if (loader != host)
        loader->is_busy = false;
    return class;
}

Class *loader_define(Thread *thread, Loader *loader, const ClassDefinition *definition) {
    SPAN(SPAN_DEFINE, definition->name ? definition->name->text : "(no name given)");
    if (!definition->is_privileged &&
        !format_check(thread, definition->bytes, definition->length, definition->name))
        return NULL;
    loader = loader->host;
    if (definition->is_hidden)
        return define_hidden(thread, loader, definition);
    class_loader_lock(thread, loader);
    Class *class = derive(thread, loader, definition, true);
    if (class)
        class = loader_record(thread, loader, class, true);
    class_loader_unlock(thread, loader);
    return class;
}
