// The list of pending references, which is linked through their `discovered` fields, and the natives of
// java.lang.ref.
#include "runtime/jdk/references.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/native/native.h"
#include "runtime/threads/control.h"

#define REFERENCE "java/lang/ref/Reference"
#define PHANTOM "java/lang/ref/PhantomReference"
#define SOFT "java/lang/ref/SoftReference"
#define QUEUE "java/lang/ref/ReferenceQueue"
#define FINALIZER "java/lang/ref/Finalizer"

JDK_FIELD(reference_referent_field, REFERENCE, "referent", "Ljava/lang/Object;");
static JDK_FIELD(queue_field, REFERENCE, "queue", "L" QUEUE ";");
static JDK_FIELD(next_field, REFERENCE, "next", "L" REFERENCE ";");
static JDK_FIELD(discovered_field, REFERENCE, "discovered", "L" REFERENCE ";");
static JDK_CLASS(soft_class, SOFT);
static JDK_FIELD(clock_field, SOFT, "clock", "J");
static JDK_FIELD(timestamp_field, SOFT, "timestamp", "J");
static JDK_CLASS(queue_class, QUEUE);
static JDK_FIELD(null_queue_field, QUEUE, "NULL_QUEUE", "L" QUEUE ";");
static JDK_METHOD(register_method, FINALIZER, "register", "(Ljava/lang/Object;)V");

static Root pending_list SAVED;
static bool has_work[SERVICE_COUNT] SAVED; // it has been given some, now or earlier
static Thread *handler_thread;
static int64_t clock_time; // since the process started; in an image it is 0

// Null until boot has made the mirrors.
static Ref mirror_if_any(const Class *class) {
    return class ? handle_ref(class->mirror) : 0;
}

bool reference_is_active(Ref reference) {
    return !object_get_ref(reference, next_field);
}

int64_t reference_idle_time(Ref reference) {
    return clock_time - OBJECT_FIELD(int64_t, reference, timestamp_field);
}

void reference_make_pending(Ref reference) {
    Ref queue = object_get_ref(reference, queue_field);
    if (!queue || queue == object_get_ref(class_mirror(queue_class), null_queue_field))
        return;
    ReferenceStrength strength = object_class(reference)->reference_strength;
    if (strength == REFERENCE_FINAL)
        object_set_ref(reference, next_field, reference);
    if (!pending_list)
        pending_list = root_create(arena_permanent(), 0);
    object_set_ref(reference, discovered_field, *pending_list);
    root_set(pending_list, reference);
    has_work[SERVICE_REFERENCES] = true;
    has_work[SERVICE_FINALIZER] |= strength == REFERENCE_FINAL;
    has_work[SERVICE_CLEANER] |= strength == REFERENCE_PHANTOM;
}

static bool is_any_pending(UNUSED Thread *thread, UNUSED void *context) {
    return handle_ref(pending_list);
}

static void wake_services(void) {
    for (int service = 0; service < SERVICE_COUNT; service++)
        if (has_work[service])
            java_threads_wake_service(service);
    Thread *handler = __atomic_load_n(&handler_thread, __ATOMIC_SEQ_CST);
    if (handler)
        thread_wake(handler);
}

void references_finish_collection(int64_t milliseconds) {
    clock_time = milliseconds;
    if (mirror_if_any(soft_class))
        OBJECT_FIELD(int64_t, class_mirror(soft_class), clock_field) = clock_time;
    if (is_any_pending(NULL, NULL))
        wake_services();
}

bool references_register_finalizer(Thread *thread, Ref object) {
    call_java(thread, register_method, object);
    return !thread->exception;
}

BUILTIN(take_pending, REFERENCE, "getAndClearReferencePendingList", NULL) {
    Ref list = handle_ref(pending_list);
    if (list)
        root_set(pending_list, 0);
    return (Value){.ref = list};
}

// The caller goes on to wait for the handler, which is still dormant if the list came with an image.
BUILTIN(has_pending, REFERENCE, "hasReferencePendingList", NULL) {
    bool is_pending = is_any_pending(thread, NULL);
    if (is_pending)
        wake_services();
    return (Value){.i = is_pending};
}

BUILTIN(await_pending, REFERENCE, "waitForReferencePendingList", NULL) {
    __atomic_store_n(&handler_thread, thread, __ATOMIC_SEQ_CST);
    thread_sleep(thread, is_any_pending, NULL, NULL);
    return VOID_VALUE;
}

BUILTIN(refers_to, REFERENCE, "refersTo0", NULL) {
    return (Value){.i = *reference_referent((Ref)arguments[0]) == (Ref)arguments[1]};
}

BUILTIN(clear, REFERENCE, "clear0", NULL) {
    *reference_referent((Ref)arguments[0]) = 0;
    return VOID_VALUE;
}

BUILTIN(phantom_refers_to, PHANTOM, "refersTo0", NULL) {
    return refers_to(thread, arguments);
}

BUILTIN(phantom_clear, PHANTOM, "clear0", NULL) {
    return clear(thread, arguments);
}

BUILTIN(is_finalization_enabled, FINALIZER, "isFinalizationEnabled", NULL) {
    return (Value){.i = true};
}

// Only a flight recorder would want to know.
BUILTIN(report_finalized, FINALIZER, "reportComplete", NULL) {
    return VOID_VALUE;
}
