// Starting and ending Java threads. A live Thread's `eetop` holds the id of its thread, or DORMANT.
#include "runtime/jdk/java_threads.h"

#include "runtime/base/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/signals.h"
#include "runtime/jdk/strings.h"
#include "runtime/threads/fiber.h"
#include "runtime/threads/monitor_waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define THREAD "java/lang/Thread"
#define HOLDER "java/lang/Thread$FieldHolder"
#define GROUP "java/lang/ThreadGroup"

static JDK_CLASS(thread_class, THREAD);
static JDK_FIELD(link_field, THREAD, "eetop", "J");
static JDK_FIELD(id_field, THREAD, "tid", "J");
static JDK_FIELD(name_field, THREAD, "name", "Ljava/lang/String;");
static JDK_FIELD(interrupted_field, THREAD, "interrupted", "Z");
static JDK_FIELD(holder_field, THREAD, "holder", "L" HOLDER ";");
static JDK_FIELD(stack_size_field, HOLDER, "stackSize", "J");
static JDK_FIELD(daemon_field, HOLDER, "daemon", "Z");
static JDK_FIELD(status_field, HOLDER, "threadStatus", "I");
static JDK_METHOD(thread_constructor, THREAD, "<init>", "(L" GROUP ";Ljava/lang/String;)V");
static JDK_METHOD(run_method, THREAD, "run", "()V");
static JDK_METHOD(exit_method, THREAD, "exit", "()V");
static JDK_METHOD(dispatch_uncaught_method, THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
static JDK_METHOD(system_group_constructor, GROUP, "<init>", "()V");
static JDK_METHOD(group_constructor, GROUP, "<init>", "(L" GROUP ";Ljava/lang/String;)V");

FLAG_BOOL(VMContinuations, true, "Let virtual threads share OS threads");

enum { DORMANT = -1 };

typedef struct Service {
    const char *class_name, *name;
    JavaThreadStatus idle_status;
} Service;

static const Service services[SERVICE_COUNT] = {
    [SERVICE_REFERENCES] = {"java/lang/ref/Reference$ReferenceHandler", "Reference Handler",
                            JAVA_THREAD_RUNNABLE},
    [SERVICE_FINALIZER] = {"java/lang/ref/Finalizer$FinalizerThread", "Finalizer", JAVA_THREAD_WAITING},
    [SERVICE_CLEANER] = {"jdk/internal/misc/InnocuousThread", "Common-Cleaner", JAVA_THREAD_WAITING_TIMED},
};

static Root main_thread SAVED;
static Root main_group SAVED;
static Root service_threads[SERVICE_COUNT] SAVED;
static bool are_services_held;

static pthread_mutex_t keepers_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t keeper_ended = PTHREAD_COND_INITIALIZER;
static int keeper_count;              // the threads that keep the VM alive
static JavaThreadCounts counts SAVED; // under the same lock

static int64_t *link_of(Ref object) {
    return &OBJECT_FIELD(int64_t, object, link_field);
}

static Ref holder_of(Ref object) {
    return object ? object_get_ref(object, holder_field) : 0;
}

static JavaThreadStatus set_status(Ref object, JavaThreadStatus status) {
    Ref holder = holder_of(object);
    if (!holder)
        return JAVA_THREAD_RUNNABLE;
    JavaThreadStatus previous = OBJECT_FIELD(JavaThreadStatus, holder, status_field);
    __atomic_store_n(&OBJECT_FIELD(JavaThreadStatus, holder, status_field), status, __ATOMIC_RELEASE);
    return previous;
}

JavaThreadStatus java_thread_set_status(Thread *thread, JavaThreadStatus status) {
    return set_status(thread->carrier, status);
}

bool java_thread_is_interrupted(const Thread *thread) {
    return thread->carrier &&
           __atomic_load_n(&OBJECT_FIELD(bool, thread->carrier, interrupted_field), __ATOMIC_SEQ_CST);
}

void java_thread_clear_interrupt(Thread *thread) {
    __atomic_store_n(&OBJECT_FIELD(bool, thread->carrier, interrupted_field), false, __ATOMIC_SEQ_CST);
}

Thread *java_thread_of(Ref object) {
    int64_t link = __atomic_load_n(link_of(object), __ATOMIC_SEQ_CST);
    return link > 0 ? thread_with_id((uint32_t)link) : NULL;
}

static void set_keeps_vm_alive(Thread *thread, bool keeps) {
    if (thread->control->keeps_vm_alive == keeps)
        return;
    thread->control->keeps_vm_alive = keeps;
    pthread_mutex_lock(&keepers_lock);
    keeper_count += keeps ? 1 : -1;
    pthread_cond_broadcast(&keeper_ended);
    pthread_mutex_unlock(&keepers_lock);
}

void java_threads_await_last(Thread *thread) {
    thread_park(thread);
    pthread_mutex_lock(&keepers_lock);
    while (keeper_count > thread->control->keeps_vm_alive)
        pthread_cond_wait(&keeper_ended, &keepers_lock);
    pthread_mutex_unlock(&keepers_lock);
    thread_unpark(thread);
}

static bool is_virtual(Ref object) {
    return strcmp(object_class(object)->name->text, "java/lang/ThreadBuilders$BoundVirtualThread") == 0;
}

static void count_live(Ref object, int change) {
    if (is_virtual(object))
        return;
    pthread_mutex_lock(&keepers_lock);
    counts.started += change > 0;
    counts.live += change;
    counts.peak = counts.live > counts.peak ? counts.live : counts.peak;
    pthread_mutex_unlock(&keepers_lock);
}

JavaThreadCounts java_threads_counts(void) {
    pthread_mutex_lock(&keepers_lock);
    JavaThreadCounts result = counts;
    pthread_mutex_unlock(&keepers_lock);
    return result;
}

void java_threads_reset_peak(void) {
    pthread_mutex_lock(&keepers_lock);
    counts.peak = counts.live;
    pthread_mutex_unlock(&keepers_lock);
}

static void bind_object(Thread *thread, Ref object) {
    thread->current = thread->carrier = object;
    __atomic_store_n(link_of(object), thread_id(thread), __ATOMIC_SEQ_CST);
}

static void mark_started(Thread *thread) {
    java_thread_set_status(thread, JAVA_THREAD_RUNNABLE);
    set_keeps_vm_alive(thread, !OBJECT_FIELD(bool, holder_of(thread->carrier), daemon_field));
}

// The constructor recognises a thread that already runs by finding itself to be the current one.
static bool create_own_object(Thread *thread, const char *name, Handle group, bool is_daemon) {
    Ref object = class_initialize(thread, thread_class) ? heap_new_object(thread, thread_class) : 0;
    if (!object)
        return false;
    bind_object(thread, object);
    AUTO_FREE char *made_up_name = name ? NULL : format_text("Thread-attached-%u", thread_id(thread));
    Ref name_string = string_from_text(thread, name ? name : made_up_name);
    if (name_string)
        call_java(thread, thread_constructor, thread->carrier, *group, name_string);
    if (thread->exception)
        return false;
    OBJECT_FIELD(bool, holder_of(thread->carrier), daemon_field) = is_daemon;
    mark_started(thread);
    count_live(thread->carrier, 1);
    return true;
}

bool java_thread_create_main(Thread *thread) {
    HANDLE_SCOPE(thread);
    Handle system_group = handle_new(thread, call_java_constructor(thread, system_group_constructor));
    Ref name = *system_group ? string_from_text(thread, "main") : 0;
    Ref group = name ? call_java_constructor(thread, group_constructor, *system_group, name) : 0;
    if (!group)
        return false;
    main_group = root_create(arena_permanent(), group);
    if (!create_own_object(thread, "main", main_group, false))
        return false;
    main_thread = root_create(arena_permanent(), thread->carrier);
    signals_install();
    return true;
}

// The main thread has the same id in every process, so its object needs no change.
void java_thread_rebind_main(Thread *thread) {
    thread->current = thread->carrier = *main_thread;
    CHECK(java_thread_of(*main_thread) == thread);
    set_keeps_vm_alive(thread, true);
    signals_install();
}

Thread *java_thread_attach(const char *name, Handle group, bool is_daemon) {
    Thread *thread = thread_create(0);
    if (!thread)
        return NULL;
    thread_adopt(thread);
    thread_unpark(thread);
    if (!create_own_object(thread, name, handle_ref(group) ? group : main_group, is_daemon)) {
        thread_destroy(thread);
        return NULL;
    }
    thread_park(thread);
    return thread;
}

void java_thread_detach(Thread *thread) {
    if (thread->state == THREAD_PARKED)
        thread_unpark(thread);
    java_thread_finish(thread);
    thread_destroy(thread);
}

static void report_uncaught(Thread *thread) {
    Ref exception = thread->exception;
    thread->exception = 0;
    call_java(thread, dispatch_uncaught_method, thread->carrier, exception);
    if (!thread->exception)
        return;
    AUTO_FREE char *class_name = class_external_name(object_class(thread->exception));
    AUTO_FREE char *name = string_to_text(object_get_ref(thread->carrier, name_field));
    fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n", class_name,
            name);
    thread->exception = 0;
}

void java_thread_finish(Thread *thread) {
    if (thread->exception)
        report_uncaught(thread);
    call_java(thread, exit_method, thread->carrier);
    thread->exception = 0;
    monitors_abandon(thread);
    count_live(thread->carrier, -1);
    monitor_enter(thread, thread->carrier);
    java_thread_set_status(thread, JAVA_THREAD_TERMINATED);
    __atomic_store_n(link_of(thread->carrier), 0, __ATOMIC_SEQ_CST);
    monitor_notify(thread, thread->carrier, true);
    monitor_exit(thread, thread->carrier);
    set_keeps_vm_alive(thread, false);
}

static void run_java_thread(Thread *thread, UNUSED void *argument) {
    call_java_virtual(thread, run_method, thread->carrier);
    java_thread_finish(thread);
}

// Leaves the object as it was if the system has no thread to give. Never collects.
static bool launch(Ref object) {
    int64_t stack_size = OBJECT_FIELD(int64_t, holder_of(object), stack_size_field);
    bool is_fiber = VMContinuations && is_virtual(object);
    Thread *thread =
        is_fiber ? thread_create_fiber() : thread_create(stack_size > 0 ? (size_t)stack_size : 0);
    if (!thread)
        return false;
    int64_t link = *link_of(object);
    JavaThreadStatus status = set_status(object, JAVA_THREAD_RUNNABLE);
    bind_object(thread, object);
    mark_started(thread);
    AUTO_FREE char *name = string_to_text(object_get_ref(object, name_field));
    if (is_fiber ? fiber_launch(thread, run_java_thread, NULL)
                 : thread_launch(thread, name, run_java_thread, NULL))
        return true;
    set_keeps_vm_alive(thread, false);
    set_status(object, status);
    *link_of(object) = link;
    thread_destroy(thread);
    return false;
}

static bool start_dormant(Ref object) {
    for (int i = 0; i < SERVICE_COUNT; i++) {
        if (service_threads[i] || strcmp(object_class(object)->name->text, services[i].class_name) != 0)
            continue;
        AUTO_FREE char *name = string_to_text(object_get_ref(object, name_field));
        if (strcmp(name, services[i].name) != 0)
            continue;
        *link_of(object) = DORMANT;
        set_status(object, services[i].idle_status);
        service_threads[i] = root_create(arena_permanent(), object);
        return true;
    }
    return false;
}

void java_thread_start(Thread *thread, Ref object) {
    if (start_dormant(object) || launch(object))
        count_live(object, 1);
    else
        throw_new(
            thread, "java/lang/OutOfMemoryError",
            "unable to create native thread: possibly out of memory or process/resource limits reached");
}

static Ref dormant_service(ServiceThread service) {
    Ref object = handle_ref(service_threads[service]);
    return object && *link_of(object) == DORMANT ? object : 0;
}

// A service that cannot be launched stays dormant, and is tried again with the next references.
void java_threads_wake_service(ServiceThread service) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!are_services_held && dormant_service(service))
        launch(dormant_service(service));
    pthread_mutex_unlock(&lock);
}

void java_threads_hold_services(void) {
    are_services_held = true;
}

typedef struct ObjectVisit {
    void (*visit)(Ref object, void *context);
    void *context;
} ObjectVisit;

static void visit_carrier(Thread *thread, void *context) {
    const ObjectVisit *object_visit = context;
    Ref object = thread->carrier;
    if (holder_of(object) && *link_of(object) && !is_virtual(object))
        object_visit->visit(object, object_visit->context);
}

static void for_each_object(void (*visit)(Ref object, void *context), void *context) {
    threads_for_each(visit_carrier, &(ObjectVisit){visit, context});
    for (int i = 0; i < SERVICE_COUNT; i++)
        if (dormant_service(i))
            visit(dormant_service(i), context);
}

static void add_handle(Ref object, void *context) {
    handle_new(context, object);
}

Ref java_threads_list(Thread *thread) {
    HANDLE_SCOPE(thread);
    Handle objects = thread->handle_top;
    for_each_object(add_handle, thread);
    int32_t count = (int32_t)(thread->handle_top - objects);
    Class *array_class = class_array_of(thread, thread_class);
    Ref array = array_class ? heap_new_array(thread, array_class, count) : 0;
    for (int32_t i = 0; array && i < count; i++)
        array_set_ref(array, i, objects[i]);
    return array;
}

static bool print_activation(const Activation *activation, UNUSED void *context) {
    const Method *method = activation->method;
    if (method->flags & METHOD_HIDDEN)
        return true;
    AUTO_FREE char *class_name = class_external_name(method->holder);
    printf("\tat %s.%s", class_name, method->name->text);
    int line = method->code ? method_line_number(method, activation->bci) : -1;
    if (line >= 0)
        printf("(line %d)\n", line);
    else
        puts(method->code ? "(Unknown Source)" : "(Native Method)");
    return true;
}

static const char *status_text(JavaThreadStatus status) {
    switch (status) {
    case JAVA_THREAD_SLEEPING: return "TIMED_WAITING (sleeping)";
    case JAVA_THREAD_WAITING: return "WAITING (on object monitor)";
    case JAVA_THREAD_WAITING_TIMED: return "TIMED_WAITING (on object monitor)";
    case JAVA_THREAD_PARKED: return "WAITING (parking)";
    case JAVA_THREAD_PARKED_TIMED: return "TIMED_WAITING (parking)";
    case JAVA_THREAD_BLOCKED: return "BLOCKED (on object monitor)";
    default: return "RUNNABLE";
    }
}

static void print_thread(Ref object, UNUSED void *context) {
    Ref holder = holder_of(object);
    Ref name_string = object_get_ref(object, name_field);
    AUTO_FREE char *name = name_string ? string_to_text(name_string) : NULL;
    printf("\n\"%s\" #%" PRId64 "%s\n   java.lang.Thread.State: %s\n", name ? name : "",
           OBJECT_FIELD(int64_t, object, id_field), OBJECT_FIELD(bool, holder, daemon_field) ? " daemon" : "",
           status_text(OBJECT_FIELD(JavaThreadStatus, holder, status_field)));
    Thread *thread = java_thread_of(object);
    if (thread)
        stack_walk(thread, print_activation, NULL);
}

void java_threads_print(Thread *thread) {
    safepoint_begin(thread);
    puts("Full thread dump aotc:");
    for_each_object(print_thread, NULL);
    putchar('\n');
    fflush(stdout);
    safepoint_end(thread);
}
