// What binding native methods needs to know about the JDK: its Java side of library loading, and the habits
// of its own libraries.
#pragma once

#include "runtime/base/types.h"

// Looks a symbol up in the libraries of the loader of `method`, checking that its module has native access.
void *native_libraries_find(Thread *thread, const Method *method, const char *symbol);
// The loader that JNI's FindClass uses on this thread now.
Loader *native_libraries_context_loader(Thread *thread);

// Whether the native method fills in its library's static variables, so that each process must call it.
bool native_libraries_is_set_up_call(const Method *method);
// Whether the library at `path` is the one for networks, whose set-up probes the system's protocols and so
// waits until a native needs it; and whether `method`, of the library at `path`, is such a native in another
// library.
bool native_libraries_is_network(const char *path);
bool native_libraries_needs_network(const char *path, const Method *method);
// Tells libjava the locale and the encoding of file names, as reading the platform's properties does in boot.
void native_libraries_restore_encoding(Thread *thread, void *libjava);
