// What the files that implement the JNI function table share.
//
// A JNIEnv is the Thread, a jmethodID a Method and a jfieldID a Field. A jobject is the address of a Ref: a
// handle or an argument slot if it is local, a root if it is global or weak.
#pragma once

#include "runtime/jdk/mirror.h"
#include "runtime/native/native.h"

//  name in JNI, C type, BasicType, member of jvalue
#define JNI_PRIMITIVES(X, ...) \
    X(Boolean, jboolean, TYPE_BOOLEAN, z, __VA_ARGS__) \
    X(Byte, jbyte, TYPE_BYTE, b, __VA_ARGS__) \
    X(Char, jchar, TYPE_CHAR, c, __VA_ARGS__) \
    X(Short, jshort, TYPE_SHORT, s, __VA_ARGS__) \
    X(Int, jint, TYPE_INT, i, __VA_ARGS__) \
    X(Long, jlong, TYPE_LONG, j, __VA_ARGS__) \
    X(Float, jfloat, TYPE_FLOAT, f, __VA_ARGS__) \
    X(Double, jdouble, TYPE_DOUBLE, d, __VA_ARGS__)

// clang-format off
#define JNI_CALL_FUNCTIONS(Name, X) \
    X(Call##Name##Method) X(Call##Name##MethodV) X(Call##Name##MethodA) \
    X(CallNonvirtual##Name##Method) X(CallNonvirtual##Name##MethodV) X(CallNonvirtual##Name##MethodA) \
    X(CallStatic##Name##Method) X(CallStatic##Name##MethodV) X(CallStatic##Name##MethodA)
#define JNI_FIELD_FUNCTIONS(Name, X) \
    X(Get##Name##Field) X(Set##Name##Field) X(GetStatic##Name##Field) X(SetStatic##Name##Field)
#define JNI_PRIMITIVE_FUNCTIONS(Name, Type, type, member, X) \
    JNI_CALL_FUNCTIONS(Name, X) JNI_FIELD_FUNCTIONS(Name, X) X(New##Name##Array) \
    X(Get##Name##ArrayElements) X(Release##Name##ArrayElements) X(Get##Name##ArrayRegion) X(Set##Name##ArrayRegion)

// Every member of the table. Member F is implemented by jni_F.
#define JNI_FUNCTIONS(X) \
    JNI_PRIMITIVES(JNI_PRIMITIVE_FUNCTIONS, X) \
    JNI_CALL_FUNCTIONS(Object, X) JNI_CALL_FUNCTIONS(Void, X) JNI_FIELD_FUNCTIONS(Object, X) \
    X(GetVersion) X(GetJavaVM) X(DefineClass) X(FindClass) X(GetSuperclass) X(IsAssignableFrom) X(GetModule) \
    X(FromReflectedMethod) X(FromReflectedField) X(ToReflectedMethod) X(ToReflectedField) \
    X(Throw) X(ThrowNew) X(ExceptionOccurred) X(ExceptionDescribe) X(ExceptionClear) X(ExceptionCheck) \
    X(FatalError) X(PushLocalFrame) X(PopLocalFrame) X(NewLocalRef) X(DeleteLocalRef) X(EnsureLocalCapacity) \
    X(NewGlobalRef) X(DeleteGlobalRef) X(NewWeakGlobalRef) X(DeleteWeakGlobalRef) X(IsSameObject) \
    X(GetObjectRefType) X(AllocObject) X(NewObject) X(NewObjectV) X(NewObjectA) X(GetObjectClass) \
    X(IsInstanceOf) X(IsVirtualThread) X(GetMethodID) X(GetStaticMethodID) X(GetFieldID) X(GetStaticFieldID) \
    X(NewString) X(GetStringLength) X(GetStringChars) X(ReleaseStringChars) X(GetStringRegion) \
    X(NewStringUTF) X(GetStringUTFLength) X(GetStringUTFLengthAsLong) X(GetStringUTFChars) \
    X(ReleaseStringUTFChars) X(GetStringUTFRegion) X(GetStringCritical) X(ReleaseStringCritical) \
    X(GetArrayLength) X(NewObjectArray) X(GetObjectArrayElement) X(SetObjectArrayElement) \
    X(GetPrimitiveArrayCritical) X(ReleasePrimitiveArrayCritical) X(RegisterNatives) X(UnregisterNatives) \
    X(MonitorEnter) X(MonitorExit) X(NewDirectByteBuffer) X(GetDirectBufferAddress) X(GetDirectBufferCapacity)
// clang-format on

#define X(name) __typeof__(*jni_functions.name) jni_##name;
JNI_FUNCTIONS(X)
#undef X

JavaVM *jni_virtual_machine(void);
bool jni_version_is_supported(jint version);

// What GetMethodID and GetStaticMethodID do.
Method *jni_find_method(Thread *thread, Class *class, const char *name, const char *descriptor,
                        bool is_static);

// The local references of one call into native code.
typedef struct JniLocals {
    Ref *base;     // the first handle of the innermost local frame
    Ref *vacant;   // a deleted handle of that frame that can be used again, or NULL
    size_t frames; // how many PushLocalFrame calls are open on this thread
} JniLocals;

extern __thread JniLocals jni_locals __attribute__((tls_model("initial-exec")));

static inline JniLocals jni_locals_begin(const Thread *thread) {
    JniLocals outer = jni_locals;
    jni_locals.base = thread->handle_top;
    jni_locals.vacant = NULL;
    return outer;
}

static inline void jni_locals_end(const JniLocals *outer) {
    jni_locals = *outer;
}

// Surrounds a call into native code. The caller's own scope releases the handles.
#define JNI_CALL_SCOPE(thread) \
    __attribute__((cleanup(jni_locals_end))) UNUSED JniLocals outer_locals = jni_locals_begin(thread)

// A local reference for a JNI function to return.
jobject jni_result(Thread *thread, Ref ref);

static inline Class *jni_class(jclass mirror) {
    return mirror_class(jni_ref(mirror));
}

static inline jclass jni_class_result(Thread *thread, const Class *class) {
    return class ? jni_result(thread, class_mirror(class)) : NULL;
}

static inline Handle jni_exception_set_aside(Thread *thread) {
    if (LIKELY(!thread->exception))
        return NULL;
    Handle earlier = handle_new(thread, thread->exception);
    thread->exception = 0;
    return earlier;
}

static inline void jni_exception_restore(const Handle *earlier) {
    if (UNLIKELY(*earlier) && !current_thread->exception)
        current_thread->exception = **earlier;
}

// NATIVE_ENTRY for a function that may throw or run Java code. Native code often calls these with an
// exception pending, against the rules; that one stays pending unless the function throws another.
#define JNI_THROWING_ENTRY(env) \
    NATIVE_ENTRY(env); \
    __attribute__((cleanup(jni_exception_restore))) UNUSED Handle earlier = jni_exception_set_aside(thread)
