// Native libraries.
//
// Those of the boot loader are known by small numbers, which stay valid in an image. An image keeps their
// paths and the set-up calls that they have had; the next process opens a library when one of its functions
// is first wanted, and repeats that set-up.
#pragma once

#include "runtime/base/types.h"

// Numbers run from LIBRARY_JAVA, which is always there, to library_count().
enum { LIBRARY_JAVA = 1, LIBRARY_LIMIT = 48 };

unsigned library_count(void);
bool library_is_open(unsigned library);
// Gives a number to a library of the boot loader that has been opened and has had its JNI_OnLoad, or with
// NULL, that is to have both on first use.
unsigned library_register(const char *path, void *opened);
// The library that is registered with this path, or 0.
unsigned library_with_path(const char *path);
// The address of a symbol, or NULL. Opens the library if need be.
void *library_find(Thread *thread, unsigned library, const char *symbol);
// `method` is about to have its first call. Sets up what else it relies on, and notes the call if it is one
// to repeat after an image.
void library_prepare_call(Thread *thread, unsigned library, Method *method);

// dlopen, throwing UnsatisfiedLinkError on failure if `must_throw` is set.
void *library_open(Thread *thread, const char *path, bool must_throw);
// Calls JNI_OnLoad if there is one, and returns the JNI version that the library asks for.
int32_t library_run_on_load(Thread *thread, void *opened);
// Calls JNI_OnUnload if there is one, then dlclose.
void library_close(Thread *thread, void *opened);
