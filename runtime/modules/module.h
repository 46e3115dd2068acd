// Modules and run-time packages, as class loading and access checks need them. Thread safe; never collects.
#pragma once

#include "runtime/classes/symbol.h"

// The run-time package of a class that `loader` defines under `class_name`. Two classes are in the same
// run-time package if they have the same Package.
Package *package_for_class(Loader *loader, const Symbol *class_name);
Module *package_module(const Package *package);

// The java.lang.Module. Null early in boot; mirrors made until then are given theirs when it is defined.
Ref module_object(const Module *module);
const Symbol *module_name(const Module *module);    // NULL if unnamed
const Symbol *module_version(const Module *module); // or NULL

// NULL if the module of `from` reads that of the public class `target`, which exports its package to it.
// Otherwise the message for IllegalAccessError, which the caller frees.
char *module_access_problem(const Class *from, const Class *target);
// As in HotSpot's messages: "a.B is in unnamed module of loader 'app'", or the joint form for two classes.
// The caller frees it. `second` may be NULL.
char *module_describe_classes(const Class *first, const Class *second);

// The class file that the boot loader has under `name`, from the JDK's modules file, a patch or
// -Xbootclasspath/a; or NULL. The bytes stay valid.
const uint8_t *boot_class_find(const Symbol *name, size_t *length);

// In a collection: forgets a dead loader's modules.
void modules_unload(Loader *loader);
