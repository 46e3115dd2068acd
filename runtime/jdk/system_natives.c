// Natives that tell the library about the VM and the time: System, VM, Perf, and features that are absent.
#include "runtime/classes/loader.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/jni_support.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/snapshot/snapshot.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"
#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SYSTEM "java/lang/System"
#define VM "jdk/internal/misc/VM"
#define PERF "jdk/internal/perf/Perf"
#define CDS "jdk/internal/misc/CDS"
#define VECTOR_SUPPORT "jdk/internal/vm/vector/VectorSupport"

enum { NANOSECONDS_PER_SECOND = 1000000000, NANOSECONDS_PER_MILLISECOND = 1000000 };

static JDK_CLASS(system_class, SYSTEM);
static JDK_FIELD(system_in_field, SYSTEM, "in", "Ljava/io/InputStream;");
static JDK_FIELD(system_out_field, SYSTEM, "out", "Ljava/io/PrintStream;");
static JDK_FIELD(system_err_field, SYSTEM, "err", "Ljava/io/PrintStream;");
static JDK_CLASS(platform_loader_class, "jdk/internal/loader/ClassLoaders$PlatformClassLoader");

// All that these would register are builtins.
EMPTY_BUILTIN(system_register, SYSTEM, "registerNatives")
EMPTY_BUILTIN(class_register, "java/lang/Class", "registerNatives")
EMPTY_BUILTIN(loader_register, "java/lang/ClassLoader", "registerNatives")
EMPTY_BUILTIN(unsafe_register, "jdk/internal/misc/Unsafe", "registerNatives")
EMPTY_BUILTIN(scoped_memory_register, "jdk/internal/misc/ScopedMemoryAccess", "registerNatives")
EMPTY_BUILTIN(perf_register, PERF, "registerNatives")
EMPTY_BUILTIN(vm_initialize, VM, "initialize")
EMPTY_BUILTIN(vector_register, VECTOR_SUPPORT, "registerNatives")

// There is no class data archive: images take its place, without the library's help.
EMPTY_BUILTIN(archive_status, CDS, "getCDSConfigStatus")
EMPTY_BUILTIN(archive_seed, CDS, "getRandomSeedForDumping")
EMPTY_BUILTIN(archive_restore, CDS, "initializeFromArchive")
EMPTY_BUILTIN(archive_needs_barrier, CDS, "needsClassInitBarrier0")

// The vector API runs on its Java code, with the smallest shape as the preferred one.
BUILTIN(vector_lane_count, VECTOR_SUPPORT, "getMaxLaneCount", NULL) {
    return int_value(-1);
}

BUILTIN(vector_features, VECTOR_SUPPORT, "getCPUFeatures", NULL) {
    return ref_value(string_from_text(thread, ""));
}

// A slot holds the bits of a value whatever its type.
#define SAME_BITS(function, class_name, name, type) \
    BUILTIN(function, class_name, name, NULL) { \
        return slots_get(arguments, type); \
    }

SAME_BITS(float_to_bits, "java/lang/Float", "floatToRawIntBits", TYPE_FLOAT)
SAME_BITS(float_from_bits, "java/lang/Float", "intBitsToFloat", TYPE_INT)
SAME_BITS(double_to_bits, "java/lang/Double", "doubleToRawLongBits", TYPE_DOUBLE)
SAME_BITS(double_from_bits, "java/lang/Double", "longBitsToDouble", TYPE_LONG)

#define STREAM_SETTER(function, name, field) \
    BUILTIN(function, SYSTEM, name, NULL) { \
        object_set_ref(class_mirror(system_class), field, (Ref)arguments[0]); \
        return VOID_VALUE; \
    }

STREAM_SETTER(system_set_in, "setIn0", system_in_field)
STREAM_SETTER(system_set_out, "setOut0", system_out_field)
STREAM_SETTER(system_set_err, "setErr0", system_err_field)

static int64_t read_clock(clockid_t clock) {
    if (UNLIKELY(snapshot_is_being_built))
        return NANOSECONDS_PER_SECOND;
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

BUILTIN(system_nano_time, SYSTEM, "nanoTime", NULL) {
    return long_value(read_clock(CLOCK_MONOTONIC));
}

JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass ignored) {
    return read_clock(CLOCK_MONOTONIC);
}

BUILTIN(system_current_time, SYSTEM, "currentTimeMillis", NULL) {
    return long_value(read_clock(CLOCK_REALTIME) / NANOSECONDS_PER_MILLISECOND);
}

// Nanoseconds since the given second of the epoch, or -1 if that is 2^32 seconds away or more.
BUILTIN(vm_time_adjustment, VM, "getNanoTimeAdjustment", NULL) {
    int64_t now = read_clock(CLOCK_REALTIME), origin = slots_get_long(arguments);
    int64_t seconds = now / NANOSECONDS_PER_SECOND - origin;
    bool is_in_range = seconds <= UINT32_MAX && seconds >= -(int64_t)UINT32_MAX;
    return long_value(is_in_range ? now - origin * NANOSECONDS_PER_SECOND : -1);
}

static Ref string_list(Thread *thread, const char *const *texts, size_t count) {
    HANDLE_SCOPE(thread);
    Handle list = handle_new(thread, reflection_new_array(thread, jdk_string_class, (int32_t)count));
    for (size_t i = 0; i < count && !thread->exception; i++)
        reflection_store_element(thread, list, (int32_t)i, string_from_text(thread, texts[i]));
    return *list;
}

// Keys and values in turn. A later entry wins.
BUILTIN(vm_properties, "jdk/internal/util/SystemProps$Raw", "vmProperties", NULL) {
    const char *search_path = getenv("LD_LIBRARY_PATH");
    AUTO_FREE char *boot_library_path = format_text("%s/lib", vm_options.java_home);
    AUTO_FREE char *library_path = format_text("%s%s/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib",
                                               search_path ? search_path : "", search_path ? ":" : "");
    const Property defaults[] = {
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", "25"},
        {"java.vm.name", "aotc"},
        {"java.vm.vendor", "aotc"},
        {"java.vm.version", "25"},
        {"java.vm.info", "mixed mode"},
        {"jdk.debug", "release"},
        {"sun.java.launcher", "SUN_STANDARD"},
        {"sun.management.compiler", "aotc"},
        {"java.home", vm_options.java_home},
        {"java.class.path", ""},
        {"sun.boot.library.path", boot_library_path},
        {"java.library.path", library_path},
        {"jdk.boot.class.path.append", vm_options.boot_class_path},
    };
    size_t total = COUNT_OF(defaults) + vm_options.properties.count, count = 0;
    AUTO_FREE const char **texts = allocate_zeroed(2 * total * sizeof(char *));
    for (size_t i = 0; i < total; i++) {
        Property property =
            i < COUNT_OF(defaults) ? defaults[i] : vm_options.properties.items[i - COUNT_OF(defaults)];
        if (property.value) {
            texts[count++] = property.key;
            texts[count++] = property.value;
        }
    }
    return ref_value(string_list(thread, texts, count));
}

static Ref vm_arguments(Thread *thread) {
    return string_list(thread, vm_options.vm_arguments.items, vm_options.vm_arguments.count);
}

BUILTIN(vm_runtime_arguments, VM, "getRuntimeArguments", NULL) {
    return ref_value(vm_arguments(thread));
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
    NATIVE_ENTRY(env);
    return jni_local(thread, vm_arguments(thread));
}

static bool find_user_loader(const Activation *activation, void *result) {
    Ref loader = handle_ref(activation->method->holder->loader->object);
    if (!loader || object_class(loader) == platform_loader_class)
        return true;
    *(Ref *)result = loader;
    return false;
}

BUILTIN(vm_latest_user_loader, VM, "latestUserDefinedLoader0", NULL) {
    Ref loader = 0;
    stack_walk(thread, find_user_loader, &loader);
    return ref_value(loader);
}

BUILTIN(preview_is_enabled, "jdk/internal/misc/PreviewFeatures", "isPreviewEnabled", NULL) {
    return int_value(vm_options.preview_enabled);
}

BUILTIN(temporary_directory, "jdk/internal/vm/VMSupport", "getVMTemporaryDirectory", NULL) {
    return ref_value(string_from_text(thread, "/tmp"));
}

// No agent ever adds to the properties.
BUILTIN(agent_properties, "jdk/internal/vm/VMSupport", "initAgentProperties", NULL) {
    return ref_value((Ref)arguments[0]);
}

// The library itself finds out whether there is a container, from the control groups.
JNIEXPORT jboolean JVM_IsUseContainerSupport(void) {
    return JNI_TRUE;
}

JNIEXPORT jboolean JVM_IsContainerized(void) {
    return JNI_FALSE;
}

// Counters are private to the process. They live in the region, so that an image keeps their addresses valid.

BUILTIN(perf_create_long, PERF, "createLong", NULL) {
    int64_t *counter = arena_allocate(arena_permanent(), sizeof(int64_t));
    *counter = slots_get_long(&arguments[4]);
    return ref_value(direct_buffer_create(thread, counter, sizeof(int64_t)));
}

BUILTIN(perf_create_bytes, PERF, "createByteArray", NULL) {
    Ref initial = (Ref)arguments[4];
    int32_t capacity = (int32_t)arguments[5];
    if (!initial || capacity < 0) {
        throw_new(thread, initial ? "java/lang/IllegalArgumentException" : "java/lang/NullPointerException",
                  NULL);
        return VOID_VALUE;
    }
    void *bytes = arena_allocate(arena_permanent(), capacity);
    memcpy(bytes, ARRAY_DATA(char, initial),
           array_length(initial) < capacity ? array_length(initial) : capacity);
    return ref_value(direct_buffer_create(thread, bytes, capacity));
}

BUILTIN(perf_attach, PERF, "attach0", NULL) {
    throw_new(thread, "java/lang/IllegalArgumentException", "aotc does not share its performance counters");
    return VOID_VALUE;
}

BUILTIN(perf_counter, PERF, "highResCounter", NULL) {
    return long_value(read_clock(CLOCK_MONOTONIC));
}

BUILTIN(perf_frequency, PERF, "highResFrequency", NULL) {
    return long_value(NANOSECONDS_PER_SECOND);
}
