// The natives of Object, System and Runtime that concern the heap.
#include "runtime/base/flags.h"
#include "runtime/classes/class.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/statistics.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/memory/machine.h"
#include "runtime/native/native.h"
#include "runtime/threads/monitor.h"

#define RUNTIME "java/lang/Runtime"

FLAG_BOOL(DisableExplicitGC, false, "Make System.gc() do nothing");

static Value identity_hash(Thread *thread, Ref object) {
    return (Value){.i = object ? object_identity_hash(thread, object) : 0};
}

BUILTIN(object_hash, "java/lang/Object", "hashCode", NULL) {
    return identity_hash(thread, (Ref)arguments[0]);
}

BUILTIN(system_hash, "java/lang/System", "identityHashCode", NULL) {
    return identity_hash(thread, (Ref)arguments[0]);
}

BUILTIN(object_clone, "java/lang/Object", "clone", NULL) {
    const Class *class = object_class((Ref)arguments[0]);
    if (class_is_array(class) || (class->flags & CLASS_CLONEABLE && class->kind != CLASS_KIND_REFERENCE))
        return (Value){.ref = heap_clone(thread, slot_handle(arguments))};
    AUTO_FREE char *name = class_external_name(class);
    throw_new(thread, "java/lang/CloneNotSupportedException", "%s", name);
    return VOID_VALUE;
}

BUILTIN(copy_array, "java/lang/System", "arraycopy", NULL) {
    array_copy(thread, (Ref)arguments[0], (int32_t)arguments[1], (Ref)arguments[2], (int32_t)arguments[3],
               (int32_t)arguments[4]);
    return VOID_VALUE;
}

JNIEXPORT jint JVM_ActiveProcessorCount(void) {
    return machine_processor_count();
}

BUILTIN(available_processors, RUNTIME, "availableProcessors", NULL) {
    return (Value){.i = machine_processor_count()};
}

BUILTIN(maximum_memory, RUNTIME, "maxMemory", NULL) {
    return (Value){.j = (int64_t)heap_maximum_bytes()};
}

BUILTIN(total_memory, RUNTIME, "totalMemory", NULL) {
    return (Value){.j = (int64_t)heap_statistics().committed};
}

BUILTIN(free_memory, RUNTIME, "freeMemory", NULL) {
    HeapStatistics statistics = heap_statistics();
    return (Value){.j = (int64_t)(statistics.committed - statistics.used)};
}

BUILTIN(collect, RUNTIME, "gc", NULL) {
    if (!DisableExplicitGC)
        heap_collect(thread);
    return VOID_VALUE;
}

// For RMI, which collects now and then to find its unreferenced remote objects.
JNIEXPORT jlong JVM_MaxObjectInspectionAge(void) {
    return heap_statistics().milliseconds_since_full;
}
