// Java code that looks at its callers: Reflection.getCallerClass and StackWalker.
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/backtrace.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/member_name.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <stdlib.h>
#include <string.h>

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"

static JDK_CLASS(reflect_method_class, "java/lang/reflect/Method");
static JDK_CLASS(method_accessor_class, "jdk/internal/reflect/MethodAccessorImpl");
static JDK_CLASS(stack_walker_class, "java/lang/StackWalker");
static JDK_METHOD(consume_frames, WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;");
static JDK_FIELD(frame_member_field, "java/lang/ClassFrameInfo", "classOrMemberName", "Ljava/lang/Object;");
static JDK_FIELD(frame_flags_field, "java/lang/ClassFrameInfo", "flags", "I");
static JDK_FIELD(frame_name_field, "java/lang/StackFrameInfo", "name", "Ljava/lang/String;");
static JDK_FIELD(frame_type_field, "java/lang/StackFrameInfo", "type", "Ljava/lang/Object;");
static JDK_FIELD(frame_bci_field, "java/lang/StackFrameInfo", "bci", "I");
static JDK_FIELD(frame_element_field, "java/lang/StackFrameInfo", "ste", "Ljava/lang/StackTraceElement;");

enum { MODE_CLASS_ONLY = 0x2, MODE_SHOW_HIDDEN = 0x20, FRAME_MEMBER_FLAGS = 0xFFFFFF };

// Frames that only pass a call on.
static bool is_call_machinery(const Method *method) {
    return (method->flags & METHOD_LAMBDA_FORM) || class_is_subtype(method->holder, method_accessor_class) ||
           (method->holder == reflect_method_class && strcmp(method->name->text, "invoke") == 0);
}

typedef struct CallerSearch {
    int to_skip;
    const Class *found;
} CallerSearch;

static bool find_caller(const Activation *activation, void *context) {
    CallerSearch *search = context;
    if (search->to_skip-- > 0 || is_call_machinery(activation->method))
        return true;
    search->found = activation->method->holder;
    return false;
}

static Ref caller_mirror(Thread *thread) {
    CallerSearch search = {.to_skip = 2}; // getCallerClass itself, and the method that asks
    stack_walk(thread, find_caller, &search);
    return search.found ? class_mirror(search.found) : 0;
}

BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", NULL) {
    return (Value){.ref = caller_mirror(thread)};
}

// A walk lasts as long as the call that began it, so the frames that it has copied cannot change. Its address
// is the library's "anchor".
typedef struct Walk {
    int32_t mode;
    bool is_past_walker;
    size_t next;
    Activations frames;
} Walk;

static bool copy_frame(const Activation *activation, void *context) {
    Walk *walk = context;
    const Class *class = activation->method->holder;
    walk->is_past_walker |= class != stack_walker_class && !class_is_subtype(class, consume_frames->holder);
    if (walk->is_past_walker &&
        ((walk->mode & MODE_SHOW_HIDDEN) || !(activation->method->flags & METHOD_HIDDEN)))
        VECTOR_PUSH(walk->frames, *activation);
    return true;
}

// Fills the library's ClassFrameInfo objects from `start` to `end`, and returns how many.
static int32_t fill_frames(Thread *thread, Walk *walk, jobjectArray buffer, int32_t start, int32_t end) {
    int32_t index = start;
    for (; index < end && walk->next < walk->frames.count; index++) {
        Activation activation = walk->frames.items[walk->next++];
        bool is_class_only = walk->mode & MODE_CLASS_ONLY;
        Ref member = is_class_only ? class_mirror(activation.method->holder)
                                   : resolved_method_create(thread, activation.method);
        if (!member)
            break;
        Ref frame = ARRAY_DATA(Ref, jni_ref(buffer))[index];
        int32_t *flags = &OBJECT_FIELD(int32_t, frame, frame_flags_field);
        *flags = (*flags & ~FRAME_MEMBER_FLAGS) | member_name_method_flags(activation.method);
        object_set_ref(frame, frame_member_field, member);
        if (!is_class_only) {
            OBJECT_FIELD(uint32_t, frame, frame_bci_field) = activation.bci;
            object_set_ref(frame, frame_name_field, 0);
            object_set_ref(frame, frame_type_field, 0);
            object_set_ref(frame, frame_element_field, 0);
        }
    }
    return index - start;
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jint mode, jint skipped,
                                    UNUSED jobject scope, UNUSED jobject continuation, jint buffer_size,
                                    jint start, jobjectArray buffer) {
    NATIVE_ENTRY(env);
    Walk walk = {.mode = mode, .next = skipped};
    stack_walk(thread, copy_frame, &walk);
    int32_t count = fill_frames(thread, &walk, buffer, start, buffer_size);
    Ref result = 0;
    if (!thread->exception)
        result = call_java(thread, consume_frames, jni_ref(walker), (int64_t)(intptr_t)&walk, skipped, count,
                           start, start + count)
                     .ref;
    free(walk.frames.items);
    return jni_local(thread, result);
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, UNUSED jint mode, Walk *anchor,
                                 UNUSED jint last_count, jint buffer_size, jint start, jobjectArray buffer) {
    NATIVE_ENTRY(env);
    return fill_frames(thread, anchor, buffer, start, buffer_size);
}

// Frame states already keep every argument of the frames that a walk can see.
JNIEXPORT void JVM_EnsureMaterializedForStackWalk_func(void) {}

static Activation frame_activation(Ref frame) {
    return (Activation){resolved_method_target(object_get_ref(frame, frame_member_field)),
                        OBJECT_FIELD(uint32_t, frame, frame_bci_field)};
}

JNIEXPORT void JVM_ExpandStackFrameInfo(JNIEnv *env, jobject frame) {
    NATIVE_ENTRY(env);
    const Method *method = frame_activation(jni_ref(frame)).method;
    Ref name = string_intern_symbol(thread, method->name);
    object_set_ref(jni_ref(frame), frame_name_field, name);
    if (name && !object_get_ref(jni_ref(frame), frame_type_field)) {
        Ref type = string_intern_symbol(thread, method->descriptor);
        object_set_ref(jni_ref(frame), frame_type_field, type);
    }
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame) {
    NATIVE_ENTRY(env);
    backtrace_fill_element(thread, (Handle)element, frame_activation(jni_ref(frame)));
}
