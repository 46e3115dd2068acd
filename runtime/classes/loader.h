// Class loaders, and finding and defining classes through them.
//
// A loader is alive while its java.lang.ClassLoader is. The collector keeps that object alive for any
// reachable instance or mirror of the loader's classes, and for any activation of their methods.
//
// A hidden class that is not strongly linked can die before its loader does. So it gets a private Loader,
// which owns its memory and leaves every question of names to its `host`.
#pragma once

#include "runtime/classes/class.h"

struct Loader {
    Arena *arena; // arena_permanent() for the boot, platform and application loaders
    Root object;  // in `arena`; holds null for the boot loader
    Loader *next;
    Class *classes;                // those it defined, hidden and array classes too, newest first
    struct Dictionary *dictionary; // name to class, for the classes it defined or initiated
    struct LoaderModules *modules; // private to modules/
    bool is_marked;                // private to the collector
    bool is_builtin;               // the boot, platform or application loader
    bool is_privileged;            // the boot or platform loader
    struct Dictionary *constraints;
    struct HeldSymbols *symbols;
    struct SyntheticMethod *synthetic_methods;
    Loader *host; // the loader itself, unless it is private to a hidden class
    bool is_busy; // private, and its class is still being defined
};

extern bool ClassUnloading;

// Whether the collector must keep the loader even if it finds no reference to it.
static inline bool loader_is_pinned(const Loader *loader) {
    if (!ClassUnloading)
        return true;
    return loader->host == loader ? loader->is_builtin || object_is_in_image(*loader->object)
                                  : loader->is_busy;
}

// Without an image, creates the boot loader, loads every class that jdk/members.h tables name, resolves those
// tables and makes the first mirrors. Runs no Java code.
void loaders_bootstrap(Thread *thread);

Loader *loader_boot(void); // the head of the list of all loaders
// The Loader of a java.lang.ClassLoader, made on first use; the boot loader for null.
Loader *loader_of(Ref class_loader);
// NULL if it has none yet. Takes no lock, so the collector may call it.
Loader *loader_of_if_any(Ref class_loader);
// In a collection: unlinks the dead loaders, calls hooks.loader_unloading for each, and only then releases
// all that they own, since they may refer to one another. It does not ask about a loader of the permanent
// arena.
void loaders_unload(bool (*is_dead)(const Loader *loader));
// Keeps the class from being unloaded before the loader is.
void loader_keep_alive(const Loader *loader, const Class *class);
// Interns a symbol that lasts at least as long as the loader.
const Symbol *loader_intern(Loader *loader, const char *text, size_t length);

// A class that the loader has already defined or initiated, or NULL. Takes no lock.
Class *loader_find_loaded(const Loader *loader, const Symbol *name);
// The same, and also the boot loader's classes that a built-in loader is certain to delegate, which it does
// not record. This is what resolution would find without loading.
Class *loader_peek(const Loader *loader, const Symbol *name);
// Loads a class or array class as resolution does. Throws NoClassDefFoundError if there is none.
Class *loader_load(Thread *thread, Loader *loader, const Symbol *name);
// The same, but lets the loader's ClassNotFoundException through. When the boot loader has no such class, it
// returns NULL with nothing pending.
Class *loader_try_load(Thread *thread, Loader *loader, const Symbol *name);

typedef struct ClassDefinition {
    const Symbol *name;   // NULL to accept the class file's own
    const uint8_t *bytes; // outside the heap; copied
    size_t length;
    Handle protection_domain, class_data; // or NULL
    Class *nest_host;                     // for a hidden nestmate
    bool is_hidden;
    bool is_weak;       // hidden, and alive only while it is reachable: the caller must hold the mirror
    bool is_privileged; // honour the JDK's annotations whatever the loader
} ClassDefinition;

Class *loader_define(Thread *thread, Loader *loader, const ClassDefinition *definition);
