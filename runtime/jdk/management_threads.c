// The thread bean of java.lang.management.
//
// Frames keep no record of the locks that they hold. So the locks that a ThreadInfo lists are those that some
// other thread is waiting for, which is enough to explain a deadlock.
#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/backtrace.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/management.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"
#include "runtime/native/native.h"
#include "runtime/threads/control.h"
#include "runtime/threads/monitor_waiting.h"

#include <stdlib.h>
#include <time.h>

#define THREADS "sun/management/ThreadImpl"
#define THREAD "java/lang/Thread"
#define THREAD_INFO "java/lang/management/ThreadInfo"
#define SNAPSHOT "jdk/internal/vm/ThreadSnapshot"
#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

static JDK_CLASS(thread_class, THREAD);
static JDK_FIELD(thread_id_field, THREAD, "tid", "J");
static JDK_FIELD(thread_blocker_field, THREAD, "parkBlocker", "Ljava/lang/Object;");
static JDK_FIELD(thread_holder_field, THREAD, "holder", "L" THREAD "$FieldHolder;");
static JDK_FIELD(holder_daemon_field, THREAD "$FieldHolder", "daemon", "Z");
static JDK_FIELD(holder_status_field, THREAD "$FieldHolder", "threadStatus", "I");
static JDK_FIELD(thread_name_field, THREAD, "name", "Ljava/lang/String;");
static JDK_CLASS(snapshot_class, SNAPSHOT);
static JDK_FIELD(snapshot_name_field, SNAPSHOT, "name", "Ljava/lang/String;");
static JDK_FIELD(snapshot_status_field, SNAPSHOT, "threadStatus", "I");
static JDK_FIELD(snapshot_stack_field, SNAPSHOT, "stackTrace", "[Ljava/lang/StackTraceElement;");
static JDK_CLASS(synchronizer_class, SYNCHRONIZER);
static JDK_FIELD(synchronizer_owner_field, SYNCHRONIZER, "exclusiveOwnerThread", "L" THREAD ";");

enum { UNKNOWN = -1, NANOSECONDS_PER_SECOND = 1000000000 };

// One live thread at the moment of a survey.
typedef struct Sighting {
    Handle object;
    Handle lock, owner; // what it waits for and the thread that has it; they may hold null
    JavaThreadStatus status;
    int64_t processor_time, user_time;
    Activations stack;
} Sighting;

typedef struct Survey {
    Thread *thread;
    size_t depth;
    VECTOR(Sighting) sightings;
} Survey;

static int64_t processor_time(pthread_t os_thread, bool is_user_only) {
    enum { CLOCK_KIND_MASK = 3, CLOCK_KIND_USER = 1 }; // the low bits of a processor clock's id in Linux
    clockid_t clock;
    struct timespec time;
    if (pthread_getcpuclockid(os_thread, &clock) != 0 ||
        clock_gettime(is_user_only ? (clock & ~CLOCK_KIND_MASK) | CLOCK_KIND_USER : clock, &time) != 0)
        return UNKNOWN;
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

static bool is_parked(JavaThreadStatus status) {
    return status == JAVA_THREAD_PARKED || status == JAVA_THREAD_PARKED_TIMED;
}

static void sight(Survey *survey, Ref object) {
    Thread *target = java_thread_of(object);
    Sighting sighting = {
        .status = OBJECT_FIELD(int32_t, object_get_ref(object, thread_holder_field), holder_status_field)};
    if (sighting.status == JAVA_THREAD_TERMINATED)
        return;
    Ref lock = 0, owner = 0;
    if (is_parked(sighting.status)) {
        lock = object_get_ref(object, thread_blocker_field);
        owner = reflection_is_instance(lock, synchronizer_class)
                    ? object_get_ref(lock, synchronizer_owner_field)
                    : 0;
    } else if (target && sighting.status != JAVA_THREAD_RUNNABLE) {
        lock = monitor_awaited_object(target);
        const Thread *holder = lock ? monitor_owner(lock) : NULL;
        owner = holder && holder != target ? holder->carrier : 0;
    }
    sighting.object = handle_new(survey->thread, object);
    sighting.lock = handle_new(survey->thread, lock);
    sighting.owner = handle_new(survey->thread, owner);
    if (target && target->control->os_thread) {
        sighting.processor_time = processor_time(target->control->os_thread, false);
        sighting.user_time = processor_time(target->control->os_thread, true);
        if (survey->depth)
            sighting.stack = backtrace_capture(survey->thread, target, survey->depth);
    }
    VECTOR_PUSH(survey->sightings, sighting);
}

static Survey survey_take(Thread *thread, size_t depth) {
    Survey survey = {.thread = thread, .depth = depth};
    Handle list = handle_new(thread, java_threads_list(thread));
    safepoint_begin(thread);
    for (int32_t i = 0; *list && i < array_length(*list); i++)
        sight(&survey, ARRAY_DATA(Ref, *list)[i]);
    safepoint_end(thread);
    return survey;
}

#define FOR_EACH_SIGHTING(sighting, survey) \
    for (const Sighting *sighting = (survey)->sightings.items; \
         (sighting) < (survey)->sightings.items + (survey)->sightings.count; (sighting)++)

static void survey_release(Survey *survey) {
    FOR_EACH_SIGHTING(sighting, survey) {
        free(sighting->stack.items);
    }
    free(survey->sightings.items);
}

// Declares `survey`. A negative depth asks for whole stacks.
#define SURVEY(depth) \
    __attribute__((cleanup(survey_release))) Survey survey = survey_take(thread, (size_t)(depth))

static const Sighting *find_by_id(const Survey *survey, int64_t id) {
    FOR_EACH_SIGHTING(sighting, survey) {
        if (OBJECT_FIELD(int64_t, *sighting->object, thread_id_field) == id)
            return sighting;
    }
    return NULL;
}

typedef VECTOR(Handle) Handles;

// Frees the list.
static Ref array_of(Thread *thread, Class *component, Handles list) {
    Ref array = thread->exception ? 0 : reflection_new_array(thread, component, (int32_t)list.count);
    for (size_t i = 0; array && i < list.count; i++)
        array_set_ref(array, (int32_t)i, *list.items[i]);
    free(list.items);
    return array;
}

static Ref contended_locks(Thread *thread, const Survey *survey, const Sighting *owner,
                           bool of_synchronizers) {
    Handles locks = {0};
    FOR_EACH_SIGHTING(waiter, survey) {
        bool is_new = *waiter->owner == *owner->object && is_parked(waiter->status) == of_synchronizers;
        for (size_t i = 0; i < locks.count; i++)
            is_new &= *locks.items[i] != *waiter->lock;
        if (is_new)
            VECTOR_PUSH(locks, waiter->lock);
    }
    return array_of(thread, jdk_object_class, locks);
}

static Ref new_thread_info(Thread *thread, const Survey *survey, const Sighting *sighting, bool with_monitors,
                           bool with_synchronizers) {
    HANDLE_SCOPE(thread);
    Method *constructor =
        management_method(thread, THREAD_INFO, "<init>",
                          "(L" THREAD ";ILjava/lang/Object;L" THREAD ";JJJJ[Ljava/lang/StackTraceElement;"
                          "[Ljava/lang/Object;[I[Ljava/lang/Object;)V");
    Handle stack = handle_new(thread, constructor ? backtrace_to_elements(thread, &sighting->stack) : 0);
    Handle monitors =
        handle_new(thread, with_monitors ? contended_locks(thread, survey, sighting, false) : 0);
    Handle synchronizers =
        handle_new(thread, with_synchronizers ? contended_locks(thread, survey, sighting, true) : 0);
    Ref depths = *monitors && !thread->exception
                     ? heap_new_array(thread, class_primitive_array(TYPE_INT), array_length(*monitors))
                     : 0;
    if (thread->exception)
        return 0;
    for (int32_t i = 0; depths && i < array_length(depths); i++)
        ARRAY_DATA(int32_t, depths)[i] = UNKNOWN;
    // How often and how long a thread has blocked or waited is not counted.
    const int64_t count = 0, time = UNKNOWN;
    return call_java_constructor(thread, constructor, *sighting->object, sighting->status, *sighting->lock,
                                 *sighting->owner, count, time, count, time, *stack, *monitors, depths,
                                 *synchronizers);
}

// Describes the threads that `ids` names, or all if it holds null.
static void fill_thread_infos(Thread *thread, const Survey *survey, Handle ids, Handle infos,
                              bool with_monitors, bool with_synchronizers) {
    for (int32_t i = 0; !thread->exception && i < array_length(*infos); i++) {
        const Sighting *sighting =
            *ids ? find_by_id(survey, ARRAY_DATA(int64_t, *ids)[i]) : &survey->sightings.items[i];
        if (sighting)
            reflection_store_element(
                thread, infos, i,
                new_thread_info(thread, survey, sighting, with_monitors, with_synchronizers));
    }
}

BUILTIN(get_thread_info, THREADS, "getThreadInfo1", NULL) {
    SURVEY((int32_t)arguments[1]);
    fill_thread_infos(thread, &survey, slot_handle(&arguments[0]), slot_handle(&arguments[2]), false, false);
    return VOID_VALUE;
}

BUILTIN(dump_threads, THREADS, "dumpThreads0", NULL) {
    Class *info_class = loader_load(thread, loader_boot(), symbol_of(THREAD_INFO));
    if (!info_class)
        return VOID_VALUE;
    SURVEY((int32_t)arguments[3]);
    Handle ids = slot_handle(&arguments[0]);
    Handle infos =
        handle_new(thread, reflection_new_array(thread, info_class,
                                                *ids ? array_length(*ids) : (int32_t)survey.sightings.count));
    fill_thread_infos(thread, &survey, ids, infos, arguments[1], arguments[2]);
    return ref_value(*infos);
}

// The thread that has to move before `waiter` can, or NULL.
static const Sighting *obstacle_of(const Survey *survey, const Sighting *waiter, bool with_synchronizers) {
    bool is_held_up =
        waiter->status == JAVA_THREAD_BLOCKED || (with_synchronizers && is_parked(waiter->status));
    return is_held_up && *waiter->owner
               ? find_by_id(survey, OBJECT_FIELD(int64_t, *waiter->owner, thread_id_field))
               : NULL;
}

static Value find_deadlocked(Thread *thread, bool with_synchronizers) {
    SURVEY(0);
    Handles found = {0};
    FOR_EACH_SIGHTING(start, &survey) {
        const Sighting *next = obstacle_of(&survey, start, with_synchronizers);
        for (size_t steps = 0; next && next != start && steps < survey.sightings.count; steps++)
            next = obstacle_of(&survey, next, with_synchronizers);
        if (next == start)
            VECTOR_PUSH(found, start->object);
    }
    return ref_value(found.count ? array_of(thread, thread_class, found) : 0);
}

BUILTIN(find_monitor_deadlocks, THREADS, "findMonitorDeadlockedThreads0", NULL) {
    return find_deadlocked(thread, false);
}

BUILTIN(find_all_deadlocks, THREADS, "findDeadlockedThreads0", NULL) {
    return find_deadlocked(thread, true);
}

static int64_t time_in(const Survey *survey, int64_t id, bool is_user_only) {
    const Sighting *sighting = find_by_id(survey, id);
    return !sighting ? UNKNOWN : is_user_only ? sighting->user_time : sighting->processor_time;
}

// An id of 0 means the current thread.
static Value one_time(Thread *thread, int64_t id, bool is_user_only) {
    if (id == 0)
        return long_value(processor_time(pthread_self(), is_user_only));
    SURVEY(0);
    return long_value(time_in(&survey, id, is_user_only));
}

static Value many_times(Thread *thread, const Slot *arguments, bool is_user_only) {
    SURVEY(0);
    Ref ids = (Ref)arguments[0], times = (Ref)arguments[1];
    for (int32_t i = 0; i < array_length(ids); i++)
        ARRAY_DATA(int64_t, times)[i] = time_in(&survey, ARRAY_DATA(int64_t, ids)[i], is_user_only);
    return VOID_VALUE;
}

BUILTIN(get_processor_time, THREADS, "getThreadTotalCpuTime0", NULL) {
    return one_time(thread, slots_get_long(arguments), false);
}

BUILTIN(get_user_time, THREADS, "getThreadUserCpuTime0", NULL) {
    return one_time(thread, slots_get_long(arguments), true);
}

BUILTIN(get_processor_times, THREADS, "getThreadTotalCpuTime1", NULL) {
    return many_times(thread, arguments, false);
}

BUILTIN(get_user_times, THREADS, "getThreadUserCpuTime1", NULL) {
    return many_times(thread, arguments, true);
}

// The kernel always keeps these times; the library remembers whether it has been told to hide them.
BUILTIN(is_timing_enabled, VM_MANAGEMENT, "isThreadCpuTimeEnabled", NULL) {
    return int_value(true);
}

EMPTY_BUILTIN(set_timing_enabled, THREADS, "setThreadCpuTimeEnabled0")
EMPTY_BUILTIN(is_contention_monitored, VM_MANAGEMENT, "isThreadContentionMonitoringEnabled")
EMPTY_BUILTIN(is_allocation_monitored, VM_MANAGEMENT, "isThreadAllocatedMemoryEnabled")

BUILTIN(live_thread_count, VM_MANAGEMENT, "getLiveThreadCount", NULL) {
    return int_value(java_threads_counts().live);
}

BUILTIN(peak_thread_count, VM_MANAGEMENT, "getPeakThreadCount", NULL) {
    return int_value(java_threads_counts().peak);
}

BUILTIN(started_thread_count, VM_MANAGEMENT, "getTotalThreadCount", NULL) {
    return long_value(java_threads_counts().started);
}

BUILTIN(reset_peak_thread_count, THREADS, "resetPeakThreadCount0", NULL) {
    java_threads_reset_peak();
    return VOID_VALUE;
}

BUILTIN(daemon_thread_count, VM_MANAGEMENT, "getDaemonThreadCount", NULL) {
    Ref list = java_threads_list(thread);
    int32_t count = 0;
    for (int32_t i = 0; list && i < array_length(list); i++)
        count += OBJECT_FIELD(uint8_t, object_get_ref(ARRAY_DATA(Ref, list)[i], thread_holder_field),
                              holder_daemon_field);
    return int_value(count);
}

// For thread dumps in a file. A thread that is not listed, as a virtual one is not, is left out of those.
BUILTIN(create_snapshot, SNAPSHOT, "create", NULL) {
    SURVEY(-1);
    const Sighting *sighting = find_by_id(&survey, OBJECT_FIELD(int64_t, (Ref)arguments[0], thread_id_field));
    Handle stack = handle_new(thread, sighting ? backtrace_to_elements(thread, &sighting->stack) : 0);
    Ref snapshot = *stack ? reflection_allocate(thread, snapshot_class) : 0;
    if (snapshot) {
        object_set_ref(snapshot, snapshot_name_field, object_get_ref(*sighting->object, thread_name_field));
        object_set_ref(snapshot, snapshot_stack_field, *stack);
        OBJECT_FIELD(int32_t, snapshot, snapshot_status_field) = sighting->status;
    }
    return ref_value(snapshot);
}
