// Stack traces.
//
// Most exceptions are never printed, so Throwable.backtrace is only an int[]: a word of flags, then a method
// id and a bci for each frame. If some frame's class could be unloaded, it is an Object[] of that array and
// the mirrors that keep the ids valid.
#include "runtime/jdk/backtrace.h"

#include "runtime/base/flags.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/module.h"
#include "runtime/native/native.h"

#include <stdlib.h>
#include <string.h>

FLAG_INT(MaxJavaStackTraceDepth, 1024, 0, 1 << 30, "the most frames in a stack trace; 0 means all");

#define ELEMENT "java/lang/StackTraceElement"
#define STRING "Ljava/lang/String;"

static JDK_FIELD(backtrace_field, "java/lang/Throwable", "backtrace", "Ljava/lang/Object;");
static JDK_FIELD(depth_field, "java/lang/Throwable", "depth", "I");
static JDK_FIELD(loader_name_field, "java/lang/ClassLoader", "name", STRING);
static JDK_CLASS(element_class, ELEMENT);
static JDK_FIELD(element_mirror_field, ELEMENT, "declaringClassObject", "Ljava/lang/Class;");
static JDK_FIELD(element_loader_field, ELEMENT, "classLoaderName", STRING);
static JDK_FIELD(element_module_field, ELEMENT, "moduleName", STRING);
static JDK_FIELD(element_version_field, ELEMENT, "moduleVersion", STRING);
static JDK_FIELD(element_class_field, ELEMENT, "declaringClass", STRING);
static JDK_FIELD(element_method_field, ELEMENT, "methodName", STRING);
static JDK_FIELD(element_file_field, ELEMENT, "fileName", STRING);
static JDK_FIELD(element_line_field, ELEMENT, "lineNumber", "I");

enum { BACKTRACE_ORIGIN_HIDDEN = 1, NATIVE_LINE_NUMBER = -2 };

typedef struct Capture {
    Thread *thread; // gets a handle to each mirror that must be kept
    size_t limit;
    const Class *throwable; // while its own frames are being skipped
    bool is_origin_hidden;
    Activations frames;
} Capture;

// The frames that make a throwable are not part of its trace.
static bool is_making(const Method *method, const Class *throwable) {
    return ((method->flags & METHOD_CONSTRUCTOR) || strcmp(method->name->text, "fillInStackTrace") == 0) &&
           class_is_subtype(throwable, method->holder);
}

static bool capture_frame(const Activation *activation, void *context) {
    Capture *capture = context;
    const Method *method = activation->method;
    if (capture->throwable && is_making(method, capture->throwable))
        return true;
    capture->throwable = NULL;
    if (method->flags & METHOD_HIDDEN) {
        capture->is_origin_hidden |= capture->frames.count == 0;
        return true;
    }
    const Loader *loader = method->holder->loader;
    Activations *frames = &capture->frames;
    bool is_kept = frames->count > 0 && frames->items[frames->count - 1].method->holder->loader == loader;
    if (!is_kept && loader->arena != arena_permanent())
        handle_new(capture->thread, class_mirror(method->holder));
    VECTOR_PUSH(*frames, *activation);
    return frames->count != capture->limit;
}

Activations backtrace_capture(Thread *thread, Thread *target, size_t limit) {
    Capture capture = {.thread = thread, .limit = limit};
    stack_walk(target, capture_frame, &capture);
    return capture.frames;
}

static Ref make_backtrace(Thread *thread, const Capture *capture, const Ref *mirrors) {
    int32_t mirror_count = (int32_t)(thread->handle_top - mirrors);
    Ref words =
        heap_new_array(thread, class_primitive_array(TYPE_INT), (int32_t)(1 + 2 * capture->frames.count));
    if (!words)
        return 0;
    uint32_t *word = ARRAY_DATA(uint32_t, words);
    *word++ = capture->is_origin_hidden ? BACKTRACE_ORIGIN_HIDDEN : 0;
    for (size_t i = 0; i < capture->frames.count; i++) {
        *word++ = capture->frames.items[i].method->id;
        *word++ = capture->frames.items[i].bci;
    }
    if (mirror_count == 0)
        return words;

    Handle held_words = handle_new(thread, words);
    Class *array_class = class_array_of(thread, jdk_object_class);
    Ref holder = array_class ? heap_new_array(thread, array_class, 1 + mirror_count) : 0;
    for (int32_t i = 0; holder && i <= mirror_count; i++)
        array_set_ref(holder, i, i == 0 ? *held_words : mirrors[i - 1]);
    return holder;
}

void backtrace_fill(Thread *thread, Handle throwable) {
    HANDLE_SCOPE(thread);
    const Ref *mirrors = thread->handle_top;
    Capture capture = {
        .thread = thread, .limit = MaxJavaStackTraceDepth, .throwable = object_class(*throwable)};
    stack_walk(thread, capture_frame, &capture);
    Ref backtrace = make_backtrace(thread, &capture, mirrors);
    thread->exception = 0;
    object_set_ref(*throwable, backtrace_field, backtrace);
    OBJECT_FIELD(int32_t, *throwable, depth_field) = backtrace ? (int32_t)capture.frames.count : 0;
    free(capture.frames.items);
}

static const uint32_t *backtrace_words(Ref backtrace) {
    bool has_mirrors = object_class(backtrace)->kind == CLASS_KIND_REFERENCE_ARRAY;
    return ARRAY_DATA(uint32_t, has_mirrors ? ARRAY_DATA(Ref, backtrace)[0] : backtrace);
}

static Activation backtrace_frame(Ref backtrace, size_t index) {
    const uint32_t *frame = backtrace_words(backtrace) + 1 + 2 * index;
    return (Activation){method_from_id(frame[0]), frame[1]};
}

bool backtrace_origin(Ref throwable, Activation *origin) {
    Ref backtrace = object_get_ref(throwable, backtrace_field);
    if (!backtrace || OBJECT_FIELD(int32_t, throwable, depth_field) == 0 ||
        (*backtrace_words(backtrace) & BACKTRACE_ORIGIN_HIDDEN))
        return false;
    *origin = backtrace_frame(backtrace, 0);
    return true;
}

static bool set_text(Thread *thread, const Ref *element, uint32_t field, const Symbol *text) {
    Ref string = text ? string_intern_symbol(thread, text) : 0;
    object_set_ref(*element, field, string);
    return string || !text;
}

bool backtrace_fill_element(Thread *thread, Handle element, Activation activation) {
    const Method *method = activation.method;
    const Class *class = method->holder;
    const Module *module = package_module(class->package);
    const uint8_t *source_file = attribute_find(class, class->attributes, "SourceFile", NULL);
    Ref loader = *class->loader->object;
    object_set_ref(*element, element_mirror_field, class_mirror(class));
    object_set_ref(*element, element_loader_field, loader ? object_get_ref(loader, loader_name_field) : 0);
    OBJECT_FIELD(int32_t, *element, element_line_field) =
        method->access_flags & ACC_NATIVE ? NATIVE_LINE_NUMBER : method_line_number(method, activation.bci);
    AUTO_FREE char *class_name = class_external_name(class);
    return set_text(thread, element, element_class_field, symbol_of(class_name)) &&
           set_text(thread, element, element_method_field, method->name) &&
           set_text(thread, element, element_module_field, module_name(module)) &&
           set_text(thread, element, element_version_field, module_version(module)) &&
           set_text(thread, element, element_file_field,
                    source_file ? constant_utf8(class, read_u16(source_file)) : NULL);
}

Ref backtrace_to_elements(Thread *thread, const Activations *activations) {
    HANDLE_SCOPE(thread);
    Class *array_class =
        class_initialize(thread, element_class) ? class_array_of(thread, element_class) : NULL;
    if (!array_class)
        return 0;
    Handle array = handle_new(thread, heap_new_array(thread, array_class, (int32_t)activations->count));
    Handle element = handle_new(thread, 0);
    for (size_t i = 0; *array && i < activations->count; i++) {
        *element = heap_new_object(thread, element_class);
        if (!*element || !backtrace_fill_element(thread, element, activations->items[i]))
            return 0;
        array_set_ref(*array, (int32_t)i, *element);
    }
    return *array;
}

BUILTIN(fill_in_stack_trace, "java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;") {
    backtrace_fill(thread, slot_handle(arguments));
    return (Value){.ref = (Ref)arguments[0]};
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject backtrace,
                                              jint depth) {
    NATIVE_ENTRY(env);
    Handle element = handle_new(thread, 0);
    for (int32_t i = 0; i < depth; i++) {
        *element = ARRAY_DATA(Ref, jni_ref(elements))[i];
        if (!backtrace_fill_element(thread, element, backtrace_frame(jni_ref(backtrace), i)))
            return;
    }
}

// The trace of a java.lang.Thread, or null if it is not running.
static Ref trace_of(Thread *thread, const Ref *java_thread) {
    HANDLE_SCOPE(thread);
    safepoint_begin(thread);
    Thread *target = *java_thread ? java_thread_of(*java_thread) : NULL;
    Activations frames =
        target ? backtrace_capture(thread, target, MaxJavaStackTraceDepth) : (Activations){0};
    safepoint_end(thread);
    Ref elements = target ? backtrace_to_elements(thread, &frames) : 0;
    free(frames.items);
    return elements;
}

BUILTIN(get_stack_trace, "java/lang/Thread", "getStackTrace0", NULL) {
    return ref_value(trace_of(thread, slot_handle(arguments)));
}

BUILTIN(dump_threads, "java/lang/Thread", "dumpThreads", NULL) {
    Class *trace_class = class_array_of(thread, element_class);
    Class *array_class = trace_class ? class_array_of(thread, trace_class) : NULL;
    int32_t count = array_length((Ref)arguments[0]);
    Handle traces = handle_new(thread, array_class ? heap_new_array(thread, array_class, count) : 0);
    Handle java_thread = handle_new(thread, 0);
    for (int32_t i = 0; !thread->exception && i < count; i++) {
        *java_thread = ARRAY_DATA(Ref, (Ref)arguments[0])[i];
        Ref trace = trace_of(thread, java_thread);
        // A service thread that has no OS thread yet is alive all the same.
        if (!trace && !thread->exception)
            trace = backtrace_to_elements(thread, &(Activations){0});
        array_set_ref(*traces, i, trace);
    }
    return ref_value(*traces);
}
