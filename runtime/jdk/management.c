// The runtime, class loading and memory beans of java.lang.management.
//
// libmanagement reaches HotSpot through a private table of functions. Here the natives that would use the
// table are builtins, and the library serves only those that ask the operating system.
#include "runtime/jdk/management.h"

#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/statistics.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MEMORY "sun/management/MemoryImpl"
#define POOL "sun/management/MemoryPoolImpl"
#define MANAGER "sun/management/MemoryManagerImpl"
#define COLLECTOR "sun/management/GarbageCollectorImpl"
#define EXTENDED_COLLECTOR "com/sun/management/internal/GarbageCollectorExtImpl"
#define COLLECTION_RECORDS "com/sun/management/internal/GcInfoBuilder"
#define FLAG "com/sun/management/internal/Flag"
#define POOL_BEAN "java/lang/management/MemoryPoolMXBean"
#define MANAGER_BEAN "java/lang/management/MemoryManagerMXBean"
#define YOUNG_COLLECTOR "aotc Young"

enum { UNKNOWN = -1, MILLISECONDS_PER_SECOND = 1000, NANOSECONDS_PER_MILLISECOND = 1000000 };

Method *management_method(Thread *thread, const char *class_name, const char *name, const char *descriptor) {
    const Class *class = loader_load(thread, loader_boot(), symbol_of(class_name));
    Method *method = class ? class_declared_method(class, symbol_of(name), symbol_of(descriptor)) : NULL;
    CHECK(method || !class);
    return method;
}

static uint32_t field_offset(const Class *class, const char *name, const char *descriptor) {
    const Field *field = class_find_field(class, symbol_of(name), symbol_of(descriptor));
    CHECK(field);
    return field->offset;
}

enum { INTERFACE_SIZE = 64, VERSION_ENTRY = 2, INTERFACE_VERSION = 0x20040000 };

static jlong interface_version(void) {
    return INTERFACE_VERSION;
}

static jlong refuse_entry(JNIEnv *env) {
    NATIVE_ENTRY(env);
    throw_new(thread, "java/lang/UnsupportedOperationException",
              "aotc does not have this part of HotSpot's management interface");
    return 0;
}

// The library asks the table for its version when it is loaded. Each other entry takes a JNIEnv first.
JNIEXPORT void *JVM_GetManagement(UNUSED jint version) {
    static void *entries[INTERFACE_SIZE];
    for (size_t i = 0; i < INTERFACE_SIZE; i++)
        entries[i] = i == VERSION_ENTRY ? (void *)interface_version : (void *)refuse_entry;
    return entries;
}

BUILTIN(management_version, VM_MANAGEMENT, "getVersion0", NULL) {
    return ref_value(string_from_text(thread, "4.0"));
}

BUILTIN(management_features, VM_MANAGEMENT, "initOptionalSupportFields", NULL) {
    static const char supported[][32] = {"currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport",
                                         "objectMonitorUsageSupport", "synchronizerUsageSupport"};
    const Class *class = thread->frame->method->holder;
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        OBJECT_FIELD(uint8_t, class_mirror(class), field_offset(class, supported[i], "Z")) = true;
    return VOID_VALUE;
}

static int64_t clock_milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MILLISECONDS_PER_SECOND + now.tv_nsec / NANOSECONDS_PER_MILLISECOND;
}

// The kernel knows when the process began, which spares every start a look at the clock.
static int64_t uptime(void) {
    enum { START_TIME_AFTER_NAME = 20 };
    char line[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    const char *field = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    if (file)
        fclose(file);
    for (int i = 0; field && i < START_TIME_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return UNKNOWN;
    return clock_milliseconds(CLOCK_BOOTTIME) -
           strtoll(field, NULL, 10) * MILLISECONDS_PER_SECOND / sysconf(_SC_CLK_TCK);
}

BUILTIN(management_uptime, VM_MANAGEMENT, "getUptime0", NULL) {
    return long_value(uptime());
}

BUILTIN(management_start_time, VM_MANAGEMENT, "getStartupTime", NULL) {
    return long_value(clock_milliseconds(CLOCK_REALTIME) - uptime());
}

BUILTIN(management_process_id, VM_MANAGEMENT, "getProcessId", NULL) {
    return int_value(getpid());
}

// A class that has been unloaded counts as never loaded.
BUILTIN(management_class_count, VM_MANAGEMENT, "getTotalClassCount", NULL) {
    int64_t count = 0;
    for (const Loader *loader = loader_boot(); loader; loader = loader->next)
        for (const Class *class = loader->classes; class; class = class->next_in_loader)
            count += class->file != NULL;
    return long_value(count);
}

EMPTY_BUILTIN(management_unloaded_count, VM_MANAGEMENT, "getUnloadedClassCount")
EMPTY_BUILTIN(management_verbose_classes, VM_MANAGEMENT, "getVerboseClass")
EMPTY_BUILTIN(management_verbose_collections, VM_MANAGEMENT, "getVerboseGC")
EMPTY_BUILTIN(set_verbose_classes, "sun/management/ClassLoadingImpl", "setVerboseClass")
EMPTY_BUILTIN(set_verbose_collections, MEMORY, "setVerboseGC")

// HotSpot's flags are not aotc's, so asking for any of them finds none.
EMPTY_BUILTIN(flag_count, FLAG, "getInternalFlagCount")
EMPTY_BUILTIN(flag_values, FLAG, "getFlags")

static Value memory_usage(Thread *thread, size_t used, size_t committed, int64_t maximum) {
    Method *constructor = management_method(thread, "java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");
    return ref_value(
        constructor ? call_java_constructor(thread, constructor, (int64_t)UNKNOWN, used, committed, maximum)
                    : 0);
}

// The highest use that anybody has asked about.
static size_t peak_bytes;

static Value heap_usage(Thread *thread, bool is_peak) {
    HeapStatistics heap = heap_statistics();
    peak_bytes = heap.used > peak_bytes ? heap.used : peak_bytes;
    size_t used = is_peak ? peak_bytes : heap.used;
    size_t committed = heap.committed > used ? heap.committed : used;
    return memory_usage(thread, used, committed,
                        (int64_t)(committed > heap_maximum_bytes() ? committed : heap_maximum_bytes()));
}

BUILTIN(memory_get_usage, MEMORY, "getMemoryUsage0", NULL) {
    if (arguments[1])
        return heap_usage(thread, false);
    size_t used = 0;
    for (unsigned space = 0; space < SPACE_COUNT; space++)
        used += space_used(space);
    return memory_usage(thread, used, used, UNKNOWN);
}

BUILTIN(pool_usage, POOL, "getUsage0", NULL) {
    return heap_usage(thread, false);
}

BUILTIN(pool_peak_usage, POOL, "getPeakUsage0", NULL) {
    return heap_usage(thread, true);
}

BUILTIN(pool_reset_peak, POOL, "resetPeakUsage0", NULL) {
    peak_bytes = 0;
    return VOID_VALUE;
}

EMPTY_BUILTIN(pool_collection_usage, POOL, "getCollectionUsage0")

// An array of `interface` with one object for each name. A pool's constructor also takes that it is part of
// the heap, and that it has no thresholds.
static Value bean_list(Thread *thread, const char *interface, Method *constructor, const char *const *names,
                       int32_t count) {
    Class *component = constructor ? loader_load(thread, loader_boot(), symbol_of(interface)) : NULL;
    Handle list = handle_new(thread, component ? reflection_new_array(thread, component, count) : 0);
    for (int32_t i = 0; i < count && !thread->exception; i++) {
        Ref name = string_from_text(thread, names[i]);
        if (name)
            reflection_store_element(
                thread, list, i,
                call_java_constructor(thread, constructor, name, true, (int64_t)UNKNOWN, (int64_t)UNKNOWN));
    }
    return ref_value(*list);
}

BUILTIN(memory_pools, MEMORY, "getMemoryPools0", NULL) {
    const char *names[] = {"aotc Heap"};
    return bean_list(thread, POOL_BEAN, management_method(thread, POOL, "<init>", "(Ljava/lang/String;ZJJ)V"),
                     names, COUNT_OF(names));
}

BUILTIN(memory_managers, MEMORY, "getMemoryManagers0", NULL) {
    const char *names[] = {YOUNG_COLLECTOR, "aotc Full"};
    // Programs cast to the interface of jdk.management, if that module is there.
    bool is_extended = loader_try_load(thread, loader_boot(), symbol_of(EXTENDED_COLLECTOR));
    Method *constructor = thread->exception
                              ? NULL
                              : management_method(thread, is_extended ? EXTENDED_COLLECTOR : COLLECTOR,
                                                  "<init>", "(Ljava/lang/String;)V");
    return bean_list(thread, MANAGER_BEAN, constructor, names, COUNT_OF(names));
}

// No record is kept of single collections.
EMPTY_BUILTIN(collector_notifications, EXTENDED_COLLECTOR, "setNotificationEnabled")
EMPTY_BUILTIN(collection_attribute_count, COLLECTION_RECORDS, "getNumGcExtAttributes")
EMPTY_BUILTIN(collection_attributes, COLLECTION_RECORDS, "fillGcAttributeInfo")
EMPTY_BUILTIN(last_collection, COLLECTION_RECORDS, "getLastGcInfo0")

// Each collector manages the one pool. The library keeps the lists that the two natives above have made.

BUILTIN(pool_managers, POOL, "getMemoryManagers0", NULL) {
    Method *method = management_method(thread, MEMORY, "getMemoryManagers", "()[L" MANAGER_BEAN ";");
    return method ? call_java(thread, method) : VOID_VALUE;
}

BUILTIN(manager_pools, MANAGER, "getMemoryPools0", NULL) {
    Method *method = management_method(thread, MEMORY, "getMemoryPools", "()[L" POOL_BEAN ";");
    return method ? call_java(thread, method) : VOID_VALUE;
}

static bool is_young_collector(Ref bean) {
    Ref name = object_get_ref(bean, field_offset(object_class(bean), "name", "Ljava/lang/String;"));
    return string_to_symbol(name) == symbol_of(YOUNG_COLLECTOR);
}

BUILTIN(collector_count, COLLECTOR, "getCollectionCount", NULL) {
    HeapStatistics heap = heap_statistics();
    return long_value(
        (int64_t)(is_young_collector((Ref)arguments[0]) ? heap.young_collections : heap.full_collections));
}

BUILTIN(collector_time, COLLECTOR, "getCollectionTime", NULL) {
    HeapStatistics heap = heap_statistics();
    uint64_t nanoseconds =
        is_young_collector((Ref)arguments[0]) ? heap.young_nanoseconds : heap.full_nanoseconds;
    return long_value((int64_t)(nanoseconds / NANOSECONDS_PER_MILLISECOND));
}
