// The natives of Thread, of waiting and of parking.
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"
#include "runtime/threads/control.h"
#include "runtime/threads/monitor_waiting.h"

#include <stdlib.h>
#include <sys/prctl.h>

#define THREAD "java/lang/Thread"
#define OBJECT "java/lang/Object"
#define UNSAFE "jdk/internal/misc/Unsafe"

static JDK_FIELD(bindings_field, THREAD, "scopedValueBindings", "Ljava/lang/Object;");

enum { FIRST_THREAD_ID = 4 }; // the library gives the main thread 3

// Java code keeps the address of this counter, so it lives in the region.
static int64_t *next_thread_id SAVED;

// Binding builtins needs no help, priorities are left to the system, and frames need no preparing.
BUILTIN(register_natives, THREAD, "registerNatives", NULL) {
    return VOID_VALUE;
}

BUILTIN(set_priority, THREAD, "setPriority0", NULL) {
    return VOID_VALUE;
}

BUILTIN(clear_interrupt_event, THREAD, "clearInterruptEvent", NULL) {
    return VOID_VALUE;
}

BUILTIN(ensure_materialized, THREAD, "ensureMaterializedForStackWalk", NULL) {
    return VOID_VALUE;
}

BUILTIN(get_current, THREAD, "currentThread", NULL) {
    return (Value){.ref = thread->current};
}

BUILTIN(get_carrier, THREAD, "currentCarrierThread", NULL) {
    return (Value){.ref = thread->carrier};
}

BUILTIN(set_current, THREAD, "setCurrentThread", NULL) {
    thread->current = (Ref)arguments[1];
    return VOID_VALUE;
}

BUILTIN(get_cache, THREAD, "scopedValueCache", NULL) {
    return (Value){.ref = thread->scoped_value_cache};
}

BUILTIN(set_cache, THREAD, "setScopedValueCache", NULL) {
    thread->scoped_value_cache = (Ref)arguments[0];
    return VOID_VALUE;
}

// The library asks this of a VM that has dropped the thread's bindings, which this one never does.
BUILTIN(find_bindings, THREAD, "findScopedValueBindings", NULL) {
    return (Value){.ref = object_get_ref(thread->current, bindings_field)};
}

BUILTIN(get_id_counter, THREAD, "getNextThreadIdOffset", NULL) {
    if (!next_thread_id) {
        next_thread_id = arena_allocate(arena_permanent(), sizeof *next_thread_id);
        *next_thread_id = FIRST_THREAD_ID;
    }
    return (Value){.j = (intptr_t)next_thread_id};
}

BUILTIN(start, THREAD, "start0", NULL) {
    java_thread_start(thread, (Ref)arguments[0]);
    return VOID_VALUE;
}

BUILTIN(yield, THREAD, "yield0", NULL) {
    thread_yield(thread);
    return VOID_VALUE;
}

// The main thread's name is the process's, which stays.
BUILTIN(set_name, THREAD, "setNativeName", NULL) {
    if ((Ref)arguments[0] == thread->carrier && thread_id(thread) != 1 && !thread->control->is_fiber) {
        AUTO_FREE char *name = string_to_text((Ref)arguments[1]);
        prctl(PR_SET_NAME, name);
    }
    return VOID_VALUE;
}

BUILTIN(holds_lock, THREAD, "holdsLock", NULL) {
    if (!(Ref)arguments[0]) {
        throw_null_pointer(thread);
        return VOID_VALUE;
    }
    return (Value){.i = monitor_is_held(thread, (Ref)arguments[0])};
}

BUILTIN(get_threads, THREAD, "getThreads", NULL) {
    return (Value){.ref = java_threads_list(thread)};
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass unused) {
    NATIVE_ENTRY(env);
    return jni_local(thread, java_threads_list(thread));
}

static void give_permit(Ref object) {
    Thread *target = object ? java_thread_of(object) : NULL;
    if (target) {
        __atomic_store_n(&target->control->has_permit, true, __ATOMIC_RELEASE);
        thread_wake(target);
    }
}

BUILTIN(interrupt, THREAD, "interrupt0", NULL) {
    give_permit((Ref)arguments[0]);
    return VOID_VALUE;
}

BUILTIN(unpark, UNSAFE, "unpark", NULL) {
    give_permit((Ref)arguments[1]);
    return VOID_VALUE;
}

static bool may_stop_parking(Thread *thread, UNUSED void *context) {
    return __atomic_exchange_n(&thread->control->has_permit, false, __ATOMIC_SEQ_CST) ||
           java_thread_is_interrupted(thread);
}

// The time is in milliseconds since the epoch if it is absolute, and otherwise in nanoseconds, with 0 for
// ever.
BUILTIN(park, UNSAFE, "park", NULL) {
    bool is_absolute = (int32_t)arguments[1];
    int64_t time = slots_get_long(arguments + 2);
    if (may_stop_parking(thread, NULL) || time < 0 || (is_absolute && !time))
        return VOID_VALUE;
    Deadline deadline = {{time / 1000, time % 1000 * 1000000}, .is_wall_clock = true};
    if (time && !is_absolute)
        deadline = deadline_after(0, time);
    JavaThreadStatus previous =
        java_thread_set_status(thread, time ? JAVA_THREAD_PARKED_TIMED : JAVA_THREAD_PARKED);
    thread_sleep(thread, may_stop_parking, NULL, time ? &deadline : NULL);
    java_thread_set_status(thread, previous);
    return VOID_VALUE;
}

static bool throw_if_interrupted(Thread *thread, const char *message) {
    if (!java_thread_is_interrupted(thread))
        return false;
    java_thread_clear_interrupt(thread);
    throw_new(thread, "java/lang/InterruptedException", message ? "%s" : NULL, message);
    return true;
}

static bool is_interrupted(Thread *thread, UNUSED void *context) {
    return java_thread_is_interrupted(thread);
}

BUILTIN(sleep_nanoseconds, THREAD, "sleepNanos0", NULL) {
    int64_t time = slots_get_long(arguments);
    if (time > 0) {
        Deadline deadline = deadline_after(0, time);
        JavaThreadStatus previous = java_thread_set_status(thread, JAVA_THREAD_SLEEPING);
        thread_sleep(thread, is_interrupted, NULL, &deadline);
        java_thread_set_status(thread, previous);
    } else {
        yield(thread, arguments);
    }
    throw_if_interrupted(thread, "sleep interrupted");
    return VOID_VALUE;
}

static bool require_lock(Thread *thread, Ref object) {
    if (monitor_is_held(thread, object))
        return true;
    throw_new(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
    return false;
}

// A thread that is both notified and interrupted returns normally, so that no notification is lost.
BUILTIN(object_wait, OBJECT, "wait0", NULL) {
    if (!require_lock(thread, (Ref)arguments[0]) || throw_if_interrupted(thread, NULL))
        return VOID_VALUE;
    int64_t milliseconds = slots_get_long(arguments + 1);
    Deadline deadline = deadline_after(milliseconds / 1000, milliseconds % 1000 * 1000000);
    if (!monitor_wait(thread, (Ref)arguments[0], milliseconds ? &deadline : NULL))
        throw_if_interrupted(thread, NULL);
    return VOID_VALUE;
}

BUILTIN(object_notify, OBJECT, "notify", NULL) {
    if (require_lock(thread, (Ref)arguments[0]))
        monitor_notify(thread, (Ref)arguments[0], false);
    return VOID_VALUE;
}

BUILTIN(object_notify_all, OBJECT, "notifyAll", NULL) {
    if (require_lock(thread, (Ref)arguments[0]))
        monitor_notify(thread, (Ref)arguments[0], true);
    return VOID_VALUE;
}

// Without continuations, the library starts a virtual thread like any other, and the VM makes it a fiber.
BUILTIN(are_continuations_supported, "jdk/internal/vm/ContinuationSupport", "isSupported0", NULL) {
    return (Value){.i = false};
}

BUILTIN(register_continuation_natives, "jdk/internal/vm/Continuation", "registerNatives", NULL) {
    return VOID_VALUE;
}

BUILTIN(register_virtual_thread_natives, "java/lang/VirtualThread", "registerNatives", NULL) {
    return VOID_VALUE;
}

// The locks of libzip. Its callers are PARKED.
JNIEXPORT void *JVM_RawMonitorCreate(void) {
    pthread_mutex_t *mutex = allocate_zeroed(sizeof *mutex);
    pthread_mutex_init(mutex, NULL);
    return mutex;
}

JNIEXPORT void JVM_RawMonitorDestroy(void *mutex) {
    pthread_mutex_destroy(mutex);
    free(mutex);
}

JNIEXPORT jint JVM_RawMonitorEnter(void *mutex) {
    return pthread_mutex_lock(mutex);
}

JNIEXPORT void JVM_RawMonitorExit(void *mutex) {
    pthread_mutex_unlock(mutex);
}
