// The module graph, as the class library builds it. Thread safe; never collects.
//
// The library keeps its own copy of the graph and checks its callers; this one only answers what linking
// asks. Package names have slashes. Everything lives in the arena of the loader that defines it.
#pragma once

#include "runtime/base/errors.h"
#include "runtime/memory/roots.h"
#include "runtime/modules/module.h"

typedef struct ModuleSet {
    const Module **items;
    uint32_t count, capacity;
} ModuleSet;

struct Module {
    const Symbol *name, *version, *location; // each may be NULL
    Loader *loader;
    Module *next; // of the same loader
    Root object;  // NULL until it is defined, and for the unnamed module of any loader but the boot loader
    ModuleSet reads;
    bool is_open;
    bool reads_all_unnamed;
};

struct Package {
    const Symbol *name;
    Module *module;
    const Symbol *boot_path_entry; // for a package from -Xbootclasspath/a
    ModuleSet exports;
    bool is_exported_to_all, is_exported_to_unnamed;
    bool has_classes;
};

typedef struct ModuleDefinition {
    Loader *loader;
    Ref object;
    const Symbol *name, *version, *location;
    VECTOR(const Symbol *) packages;
    bool is_open;
} ModuleDefinition;

// NULL if the loader already has that module or one of its packages; the caller then frees `*problem`.
Module *module_define(const ModuleDefinition *definition, char **problem);
Module *module_unnamed(Loader *loader);
// It exists from the start, and owns every package of the boot loader until the library defines it.
Module *module_java_base(void);

// A NULL `target` stands for all unnamed modules.
void module_add_read(Module *module, const Module *target);
void package_add_export(Package *package, const Module *target);
bool module_reads(const Module *module, const Module *target);
bool package_is_exported(const Package *package, const Module *target);

// NULL if the loader has no such package.
Package *package_find(Loader *loader, const Symbol *name);
// The length of the package's part of a class name.
size_t package_name_length(const Symbol *class_name);
// Where the package's classes were found. NULL if there are none yet, or if they are made at run time, as
// those of proxies are.
const Symbol *package_location(const Package *package);
// The loader's packages that have a location. The caller frees the array.
const Package **packages_with_location(Loader *loader, size_t *count);
