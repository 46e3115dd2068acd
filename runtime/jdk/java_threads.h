// java.lang.Thread objects.
//
// The threads that only serve references (Reference Handler, Finalizer, Common-Cleaner) look started to Java
// code, but get an OS thread only when a collection first leaves work for them. So they cost start-up
// nothing, and an image can hold them.
#pragma once

#include "runtime/base/types.h"

// Boot without an image: makes the system and main thread groups and the main thread's object.
bool java_thread_create_main(Thread *thread);
// Boot from an image: binds the saved main thread object to this OS thread.
void java_thread_rebind_main(Thread *thread);

// JNI's AttachCurrentThread, which returns PARKED, and DetachCurrentThread. `group` may be NULL.
Thread *java_thread_attach(const char *name, Handle group, bool is_daemon);
void java_thread_detach(Thread *thread);

// Reports the pending exception as uncaught, if there is one, then ends the thread as far as Java can see.
void java_thread_finish(Thread *thread);
// Waits until no thread but the caller keeps the VM alive.
void java_threads_await_last(Thread *thread);
