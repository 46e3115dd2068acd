// JNI's local, global and weak references.
#include "runtime/native/jni_internal.h"

#include <stdlib.h>

__thread JniLocals jni_locals;
__thread unsigned jni_critical_depth;

// For each open PushLocalFrame, the base of the frame around it. jni_locals.frames is the real count, since a
// native method may return with frames open.
static __thread VECTOR(Ref *) outer_bases;

void native_thread_ended(UNUSED Thread *thread) {
    free(outer_bases.items);
    outer_bases.items = NULL;
    outer_bases.capacity = 0;
    jni_locals = (JniLocals){0};
}

jobject jni_result(Thread *thread, Ref ref) {
    Ref *vacant = jni_locals.vacant;
    if (!vacant || !ref)
        return jni_local(thread, ref);
    jni_locals.vacant = NULL;
    *vacant = ref;
    return (jobject)vacant;
}

static bool is_handle(const Thread *thread, const Ref *address) {
    return address >= thread->handle_base && address < thread->handle_top;
}

jobject jni_NewLocalRef(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    return jni_result(thread, jni_ref(object));
}

// Loops that delete what they make stay in bounded space: deleted handles at the top are popped, and the
// latest one below the top is used again.
void jni_DeleteLocalRef(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    Ref *handle = (Ref *)object;
    if (!is_handle(thread, handle))
        return;
    *handle = 0;
    if (handle < jni_locals.base)
        return;
    while (thread->handle_top > jni_locals.base && !thread->handle_top[-1])
        thread->handle_top--;
    if (handle < thread->handle_top)
        jni_locals.vacant = handle;
    else if (jni_locals.vacant >= thread->handle_top)
        jni_locals.vacant = NULL;
}

jint jni_EnsureLocalCapacity(JNIEnv *env, jint capacity) {
    const Thread *thread = (Thread *)env;
    return capacity >= 0 && capacity <= thread->handle_limit - thread->handle_top ? JNI_OK : JNI_ERR;
}

jint jni_PushLocalFrame(JNIEnv *env, jint capacity) {
    if (jni_EnsureLocalCapacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    outer_bases.count = jni_locals.frames++;
    VECTOR_PUSH(outer_bases, jni_locals.base);
    jni_locals_begin((Thread *)env);
    return JNI_OK;
}

jobject jni_PopLocalFrame(JNIEnv *env, jobject result) {
    NATIVE_ENTRY(env);
    if (!jni_locals.frames)
        return result;
    Ref kept = jni_ref(result);
    thread->handle_top = jni_locals.base;
    jni_locals.base = outer_bases.items[--jni_locals.frames];
    jni_locals.vacant = NULL;
    return jni_result(thread, kept);
}

jobject jni_NewGlobalRef(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    return jni_ref(object) ? (jobject)root_create(arena_permanent(), jni_ref(object)) : NULL;
}

jweak jni_NewWeakGlobalRef(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    return jni_ref(object) ? (jweak)root_create_weak(jni_ref(object)) : NULL;
}

void jni_DeleteGlobalRef(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    if (object && root_is_root((Ref *)object))
        root_release((Root)object);
}

void jni_DeleteWeakGlobalRef(JNIEnv *env, jweak object) {
    jni_DeleteGlobalRef(env, object);
}

jboolean jni_IsSameObject(JNIEnv *env, jobject first, jobject second) {
    NATIVE_ENTRY(env);
    return jni_ref(first) == jni_ref(second);
}

jobjectRefType jni_GetObjectRefType(JNIEnv *env, jobject object) {
    NATIVE_ENTRY(env);
    const Ref *address = (Ref *)object;
    if (is_handle(thread, address) ||
        ((Slot *)object >= thread->java_base && (Slot *)object < thread->java_top))
        return JNILocalRefType;
    if (!address || !root_is_root(address))
        return JNIInvalidRefType;
    return root_is_weak(address) ? JNIWeakGlobalRefType : JNIGlobalRefType;
}
