// java.lang.ClassLoader objects.
#pragma once

#include "runtime/classes/loader.h"

// Calls loadClass, and returns the mirror or null. Not for the boot loader.
Ref class_loader_ask(Thread *thread, const Loader *loader, const Symbol *name);
// Hold the loader's monitor, unless it is parallel capable.
void class_loader_lock(Thread *thread, const Loader *loader);
void class_loader_unlock(Thread *thread, const Loader *loader);
// As in HotSpot's messages: 'app', or 'name' @hash. The caller frees it.
char *class_loader_describe(const Loader *loader);
// The module and loader of a class, and the parent of a loader that is not built in. The caller frees it.
char *class_loader_describe_place(const Class *class);
