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

// The thread behind a java.lang.Thread, or NULL if it has no OS thread. Stable inside a safepoint.
Thread *java_thread_of(Ref object);
// An array of each live java.lang.Thread that is not virtual, with or without an OS thread.
Ref java_threads_list(Thread *thread);

// Of the threads that java_threads_list would hold.
typedef struct JavaThreadCounts {
    int64_t started;
    int32_t live, peak;
} JavaThreadCounts;

JavaThreadCounts java_threads_counts(void);
void java_threads_reset_peak(void);

// Thread.start0.
void java_thread_start(Thread *thread, Ref object);
// Prints every Java thread and its stack on standard output.
void java_threads_print(Thread *thread);

typedef enum ServiceThread {
    SERVICE_REFERENCES,
    SERVICE_FINALIZER,
    SERVICE_CLEANER,
    SERVICE_COUNT
} ServiceThread;

// Gives a service thread its OS thread, if it has none yet. Never collects.
void java_threads_wake_service(ServiceThread service);
// For the image builder: no service thread is woken in this process.
void java_threads_hold_services(void);

// The values of a Thread's status field, which are sets of JVMTI's state bits.
typedef enum JavaThreadStatus {
    JAVA_THREAD_TERMINATED = 0x2,
    JAVA_THREAD_RUNNABLE = 0x5,
    JAVA_THREAD_SLEEPING = 0xE1,
    JAVA_THREAD_WAITING = 0x191,
    JAVA_THREAD_WAITING_TIMED = 0x1A1,
    JAVA_THREAD_PARKED = 0x291,
    JAVA_THREAD_PARKED_TIMED = 0x2A1,
    JAVA_THREAD_BLOCKED = 0x401,
} JavaThreadStatus;

// These never collect, and accept a thread that has no java.lang.Thread. The first returns the old status.
JavaThreadStatus java_thread_set_status(Thread *thread, JavaThreadStatus status);
bool java_thread_is_interrupted(const Thread *thread);
void java_thread_clear_interrupt(Thread *thread);
