// The JNI function table, and its functions for classes, objects, exceptions and monitors.
#include "runtime/classes/loader.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/jni_support.h"
#include "runtime/jdk/native_libraries.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/binding.h"
#include "runtime/native/jni_internal.h"
#include "runtime/threads/monitor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct JNINativeInterface_ jni_functions = {
#define X(name) .name = jni_##name,
    JNI_FUNCTIONS(X)
#undef X
};

jclass jni_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length) {
    JNI_THROWING_ENTRY(env);
    ClassDefinition definition = {.name = name ? symbol_of(name) : NULL,
                                  .bytes = (const uint8_t *)bytes,
                                  .length = length < 0 ? 0 : length};
    return jni_class_result(thread, loader_define(thread, loader_of(jni_ref(loader)), &definition));
}

jclass jni_FindClass(JNIEnv *env, const char *name) {
    JNI_THROWING_ENTRY(env);
    if (!name || strlen(name) > UINT16_MAX) {
        throw_new(thread, "java/lang/NoClassDefFoundError",
                  name ? "Class name is too long" : "No class name given");
        return NULL;
    }
    Loader *loader = native_libraries_context_loader(thread);
    Class *class = loader ? loader_load(thread, loader, symbol_of(name)) : NULL;
    return class && class_initialize(thread, class) ? jni_class_result(thread, class) : NULL;
}

jclass jni_GetSuperclass(JNIEnv *env, jclass mirror) {
    NATIVE_ENTRY(env);
    return jni_class_result(thread, reflection_superclass(jni_class(mirror)));
}

jboolean jni_IsAssignableFrom(JNIEnv *env, jclass from, jclass to) {
    NATIVE_ENTRY(env);
    return reflection_is_assignable(jni_class(from), jni_class(to));
}

jobject jni_GetModule(JNIEnv *env, jclass mirror) {
    JNI_THROWING_ENTRY(env);
    if (!jni_ref(mirror)) {
        throw_new(thread, "java/lang/NullPointerException", "class is null");
        return NULL;
    }
    if (object_class(jni_ref(mirror))->kind != CLASS_KIND_MIRROR) {
        throw_new(thread, "java/lang/IllegalArgumentException", "Invalid class");
        return NULL;
    }
    return jni_result(thread, jni_support_module_of(jni_ref(mirror)));
}

jobject jni_AllocObject(JNIEnv *env, jclass mirror) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, reflection_allocate(thread, jni_class(mirror)));
}

jclass jni_GetObjectClass(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    return jni_class_result(thread, object_class(jni_ref(object)));
}

jboolean jni_IsInstanceOf(JNIEnv *env, jobject object, jclass mirror) {
    NATIVE_ENTRY(env);
    return !jni_ref(object) || reflection_is_instance(jni_ref(object), jni_class(mirror));
}

jboolean jni_IsVirtualThread(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    return jni_support_is_virtual_thread(jni_ref(object));
}

jint jni_Throw(JNIEnv *env, jthrowable exception) {
    NATIVE_ENTRY(env);
    thread->exception = jni_ref(exception);
    return JNI_OK;
}

jint jni_ThrowNew(JNIEnv *env, jclass mirror, const char *message) {
    JNI_THROWING_ENTRY(env);
    HANDLE_SCOPE(thread);
    Method *constructor = jni_find_method(thread, jni_class(mirror), "<init>",
                                          message ? "(Ljava/lang/String;)V" : "()V", false);
    Ref text = constructor && message ? string_from_text(thread, message) : 0;
    Ref exception = thread->exception ? 0 : call_java_constructor(thread, constructor, text);
    if (thread->exception)
        return JNI_ERR;
    thread->exception = exception;
    return JNI_OK;
}

jthrowable jni_ExceptionOccurred(JNIEnv *env) {
    NATIVE_ENTRY(env);
    return jni_result(thread, thread->exception);
}

// The collector may change which reference is pending, but never whether one is.
jboolean jni_ExceptionCheck(JNIEnv *env) {
    return __atomic_load_n(&((Thread *)env)->exception, __ATOMIC_RELAXED) != 0;
}

void jni_ExceptionClear(JNIEnv *env) {
    NATIVE_ENTRY(env);
    thread->exception = 0;
}

void jni_ExceptionDescribe(JNIEnv *env) {
    NATIVE_ENTRY(env);
    if (thread->exception)
        jni_support_describe_exception(thread);
}

void jni_FatalError(JNIEnv *env, const char *message) {
    NATIVE_ENTRY(env);
    fatal("FATAL ERROR in native method: %s", message);
}

jint jni_MonitorEnter(JNIEnv *env, jobject object) {
    JNI_THROWING_ENTRY(env);
    if (!jni_ref(object)) {
        throw_null_pointer(thread);
        return JNI_ERR;
    }
    monitor_enter_pinned(thread, jni_ref(object));
    return JNI_OK;
}

jint jni_MonitorExit(JNIEnv *env, jobject object) {
    JNI_THROWING_ENTRY(env);
    if (!jni_ref(object))
        throw_null_pointer(thread);
    else if (!monitor_exit(thread, jni_ref(object)))
        throw_illegal_monitor_state(thread);
    return thread->exception ? JNI_ERR : JNI_OK;
}

jint jni_RegisterNatives(JNIEnv *env, jclass mirror, const JNINativeMethod *entries, jint count) {
    JNI_THROWING_ENTRY(env);
    Class *class = jni_class(mirror);
    for (const JNINativeMethod *entry = entries; entry < entries + count; entry++) {
        Method *method = class_find_method(class, symbol_of(entry->name), symbol_of(entry->signature));
        if (!method || !(method->access_flags & ACC_NATIVE)) {
            AUTO_FREE char *class_name = class_external_name(class);
            throw_new(thread, "java/lang/NoSuchMethodError", "Method %s.%s%s %s", class_name, entry->name,
                      entry->signature, method ? "is not declared as native" : "not found");
            return JNI_ERR;
        }
        native_set_function(method, entry->fnPtr);
    }
    return JNI_OK;
}

jint jni_UnregisterNatives(JNIEnv *env, jclass mirror) {
    NATIVE_ENTRY(env);
    Class *class = jni_class(mirror);
    for (Method *method = class->methods; method < class->methods + class->method_count; method++)
        if (method->access_flags & ACC_NATIVE)
            native_set_function(method, NULL);
    return JNI_OK;
}

jobject jni_NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, direct_buffer_create(thread, address, capacity));
}

void *jni_GetDirectBufferAddress(JNIEnv *env, jobject buffer) {
    NATIVE_ENTRY(env);
    return direct_buffer_address(jni_ref(buffer));
}

jlong jni_GetDirectBufferCapacity(JNIEnv *env, jobject buffer) {
    NATIVE_ENTRY(env);
    return direct_buffer_capacity(jni_ref(buffer));
}
