// The native half of Jni.java.
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define NATIVE(Type, name, ...) \
    JNIEXPORT Type Java_Jni_##name(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass self, \
                                   ##__VA_ARGS__)
#define STRING "Ljava/lang/String;"
#define ALL "(ZBCSIJFDLjava/lang/Object;)" STRING

static JavaVM *machine;
static jweak weak;

static __attribute__((format(printf, 2, 3))) jstring text(JNIEnv *env, const char *format, ...) {
    char buffer[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    return JNI(NewStringUTF, buffer);
}

static jobjectArray list(JNIEnv *env, const char *class_name, const jobject *elements, jsize count) {
    jobjectArray array = JNI(NewObjectArray, count, JNI(FindClass, class_name), elements[0]);
    for (jsize i = 1; i < count; i++)
        JNI(SetObjectArrayElement, array, i, elements[i]);
    return array;
}

static void call_void(JNIEnv *env, jclass self, const char *name) {
    JNI(CallStaticVoidMethod, self, JNI(GetStaticMethodID, self, name, "()V"));
}

static jfloat halve(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass self, jfloat value) {
    return value / 2;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loader, __attribute__((unused)) void *reserved) {
    JNIEnv *env = NULL;
    machine = loader;
    (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8);
    jclass self = JNI(FindClass, "Jni");
    JNI(SetStaticBooleanField, self, JNI(GetStaticFieldID, self, "loaded", "Z"), JNI_TRUE);
    JNINativeMethod entry = {"registered", "(F)F", halve};
    JNI(RegisterNatives, self, &entry, 1);
    return JNI_VERSION_1_8;
}

NATIVE(jstring, mixed, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d,
       jobject l) {
    call_void(env, self, "collect");
    return JNI(CallStaticObjectMethod, self, JNI(GetStaticMethodID, self, "all", ALL), z, b, c, s, i, j, f, d,
               l);
}

NATIVE(jlong, manyIntegers, jint a, jint b, jint c, jint d, jint e, jint f, jint g, jint h, jint i, jlong j,
       jbyte k, jint l) {
    return j + (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 11 * k + 12 * l);
}

NATIVE(jbyte, narrow, jint value) {
    return (jbyte)value;
}

NATIVE(jboolean, truth, jint value) {
    return (jboolean)value;
}

NATIVE(jint, overloaded__I, jint value) {
    return value + 1;
}

NATIVE(jint, overloaded___3Ljava_lang_String_2, jobjectArray values) {
    return JNI(GetArrayLength, values);
}

NATIVE(jint, with_1underscore_000e9) {
    return 7;
}

NATIVE(void, unregister) {
    JNI(UnregisterNatives, self);
}

#define FOR_EACH_NUMBER(X) \
    X(Boolean, "z", "Z", 1) \
    X(Byte, "b", "B", -2) \
    X(Char, "c", "C", 65533) \
    X(Short, "s", "S", -4) \
    X(Int, "i", "I", -5) \
    X(Long, "j", "J", 1L << 40) \
    X(Float, "f", "F", 0.5F) \
    X(Double, "d", "D", 0.25)

NATIVE(void, increment) {
    jclass type = JNI(GetObjectClass, self);
    jfieldID field = NULL;
#define X(Name, name, descriptor, amount) \
    field = JNI(GetFieldID, type, name, descriptor); \
    JNI(Set##Name##Field, self, field, JNI(Get##Name##Field, self, field) + (amount));
    FOR_EACH_NUMBER(X)
#undef X
    field = JNI(GetFieldID, type, "l", "Ljava/lang/Object;");
    JNI(SetObjectField, self, field, text(env, "was null: %d", !JNI(GetObjectField, self, field)));
}

NATIVE(void, incrementStatics) {
    jfieldID field = NULL;
#define X(Name, name, descriptor, amount) \
    field = JNI(GetStaticFieldID, self, "static" descriptor, descriptor); \
    JNI(SetStatic##Name##Field, self, field, JNI(GetStatic##Name##Field, self, field) + (amount));
    FOR_EACH_NUMBER(X)
#undef X
    JNI(SetStaticObjectField, self, JNI(GetStaticFieldID, self, "staticL", "Ljava/lang/Object;"), self);
}

static jobject call_with_list(JNIEnv *env, jclass self, jmethodID method, ...) {
    va_list arguments;
    va_start(arguments, method);
    jobject result = JNI(CallStaticObjectMethodV, self, method, arguments);
    va_end(arguments);
    return result;
}

NATIVE(jobjectArray, callForms) {
    jmethodID all = JNI(GetStaticMethodID, self, "all", ALL);
    jvalue values[] = {{.z = 1},  {.b = -1}, {.c = 65535}, {.s = -3},  {.i = 4},
                       {.j = -5}, {.f = 6},  {.d = 7},     {.l = self}};
    jobject results[] = {
        JNI(CallStaticObjectMethodA, self, all, values),
        call_with_list(env, self, all, 0, 1, 2, 3, 4, 5L, 6.5, 7.5, NULL),
        text(env, "%d %g", JNI(CallStaticByteMethod, self, JNI(GetStaticMethodID, self, "echo", "(B)B"), -9),
             JNI(CallStaticFloatMethod, self, JNI(GetStaticMethodID, self, "echo", "(F)F"), 1.25F)),
    };
    return list(env, "java/lang/String", results, 3);
}

NATIVE(jobjectArray, dispatch, jobject target) {
    jclass base = JNI(FindClass, "Jni$Base");
    jmethodID who = JNI(GetMethodID, base, "who", "()" STRING);
    jobject results[] = {JNI(CallObjectMethod, target, who),
                         JNI(CallNonvirtualObjectMethod, target, base, who),
                         JNI(CallObjectMethod, target, JNI(GetMethodID, base, "name", "()" STRING))};
    return list(env, "java/lang/String", results, 3);
}

NATIVE(jobject, construct) {
    return JNI(NewObject, self, JNI(GetMethodID, self, "<init>", "(BFJLjava/lang/Object;)V"), -1, 2.5F, 3L,
               self);
}

NATIVE(jobject, allocate, jclass type) {
    return JNI(AllocObject, type);
}

NATIVE(jint, provoke, jint which) {
    jint numbers[2];
    jchar characters[2];
    jstring string = text(env, "ab");
    switch (which) {
    case 0: JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "thrown"); break;
    case 1: JNI(FindClass, "no/Such"); break;
    case 2: JNI(GetMethodID, self, "all", ALL); break;
    case 3: JNI(GetFieldID, self, "i", "J"); break;
    case 4: JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 1, 2, numbers); break;
    case 5: JNI(SetObjectArrayElement, list(env, "java/lang/String", &string, 1), 0, self); break;
    case 6: JNI(GetObjectArrayElement, list(env, "java/lang/String", &string, 1), 1); break;
    case 7: JNI(GetStringRegion, string, 1, 2, characters); break;
    case 8: JNI(NewByteArray, -1); break;
    default:
        // Looking a class up must not lose the exception that is pending.
        call_void(env, self, "fail");
        JNI(FindClass, "java/util/BitSet");
    }
    return which;
}

NATIVE(jthrowable, caught) {
    call_void(env, self, "fail");
    jthrowable exception = JNI(ExceptionCheck) ? JNI(ExceptionOccurred) : NULL;
    JNI(ExceptionClear);
    return exception;
}

NATIVE(jlongArray, arrays, jintArray elements, jdoubleArray region, jbyteArray critical) {
    jint *copy = JNI(GetIntArrayElements, elements, NULL);
    copy[0] = 10;
    JNI(ReleaseIntArrayElements, elements, copy, JNI_COMMIT);
    copy[1] = 20;
    JNI(ReleaseIntArrayElements, elements, copy, JNI_ABORT);

    jdouble pair[2];
    JNI(GetDoubleArrayRegion, region, 0, 2, pair);
    JNI(SetDoubleArrayRegion, region, 2, 2, pair);

    jbyte *bytes = JNI(GetPrimitiveArrayCritical, critical, NULL);
    jint *nested = JNI(GetPrimitiveArrayCritical, elements, NULL);
    bytes[1] = (jbyte)nested[2];
    JNI(ReleasePrimitiveArrayCritical, elements, nested, JNI_ABORT);
    JNI(ReleasePrimitiveArrayCritical, critical, bytes, 0);

    jlongArray result = JNI(NewLongArray, 2);
    JNI(SetLongArrayRegion, result, 1, 1, &(jlong){-1});
    return result;
}

NATIVE(jstring, strings, jstring string) {
    const char *encoded = JNI(GetStringUTFChars, string, NULL);
    const jchar *characters = JNI(GetStringChars, string, NULL);
    jstring from_encoded = JNI(NewStringUTF, encoded),
            from_characters = JNI(NewString, characters, JNI(GetStringLength, string));
    JNI(ReleaseStringUTFChars, string, encoded);
    JNI(ReleaseStringChars, string, characters);
    characters = JNI(GetStringCritical, string, NULL);
    jchar last = characters[5];
    JNI(ReleaseStringCritical, string, characters);
    char part[8] = {0};
    JNI(GetStringUTFRegion, string, 1, 1, part);
    jmethodID equals = JNI(GetMethodID, JNI(GetObjectClass, string), "equals", "(Ljava/lang/Object;)Z");
    return text(env, "%d %d %x %02x%02x %d %d", JNI(GetStringLength, string), JNI(GetStringUTFLength, string),
                last, (unsigned char)part[0], (unsigned char)part[1],
                JNI(CallBooleanMethod, string, equals, from_encoded),
                JNI(CallBooleanMethod, string, equals, from_characters));
}

NATIVE(jstring, references, jobject object) {
    jobject global = JNI(NewGlobalRef, object), walker = JNI(NewLocalRef, object);
    jweak weak_one = JNI(NewWeakGlobalRef, object);
    // More turns than there is room for handles, deleting out of order as a walk along a list does.
    for (int i = 0; i < 10000000; i++) {
        jobject next = JNI(NewLocalRef, walker);
        JNI(DeleteLocalRef, walker);
        walker = next;
    }
    JNI(PushLocalFrame, 4);
    jobject survivor = JNI(PopLocalFrame, JNI(NewLocalRef, global));
    call_void(env, self, "collect");
    jstring result = text(env, "%d %d %d %d %d %d %d", JNI(IsSameObject, survivor, object),
                          JNI(IsSameObject, walker, weak_one), JNI(GetObjectRefType, object),
                          JNI(GetObjectRefType, survivor), JNI(GetObjectRefType, global),
                          JNI(GetObjectRefType, weak_one), JNI(EnsureLocalCapacity, 100));
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, weak_one);
    return result;
}

NATIVE(void, keepWeakly, jobject object) {
    weak = JNI(NewWeakGlobalRef, object);
}

NATIVE(jboolean, isCleared) {
    return JNI(IsSameObject, weak, NULL);
}

NATIVE(jobjectArray, reflect, jobject method, jobject field) {
    jobject results[] = {
        JNI(ToReflectedMethod, JNI(FindClass, "Jni$Base"), JNI(FromReflectedMethod, method), JNI_FALSE),
        JNI(ToReflectedField, self, JNI(FromReflectedField, field), JNI_TRUE)};
    return list(env, "java/lang/Object", results, 2);
}

NATIVE(jboolean, locks, jobject object) {
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID holds = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    JNI(MonitorEnter, object);
    jboolean was_held = JNI(CallStaticBooleanMethod, thread, holds, object);
    JNI(MonitorExit, object);
    return was_held && !JNI(CallStaticBooleanMethod, thread, holds, object);
}

NATIVE(jobject, buffer) {
    static char bytes[] = {5, 6, 7};
    jobject buffer = JNI(NewDirectByteBuffer, bytes, sizeof bytes);
    return JNI(GetDirectBufferAddress, buffer) == bytes ? buffer : NULL;
}

NATIVE(jlong, capacity, jobject buffer) {
    return JNI(GetDirectBufferCapacity, buffer);
}

static void *run_attached(void *result) {
    JNIEnv *env = NULL;
    if ((*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED)
        return NULL;
    (*machine)->AttachCurrentThreadAsDaemon(machine, (void **)&env,
                                            &(JavaVMAttachArgs){JNI_VERSION_1_8, "visitor", NULL});
    jclass self = JNI(FindClass, "Jni");
    *(jobject *)result = JNI(NewGlobalRef, JNI(CallStaticObjectMethod, self,
                                               JNI(GetStaticMethodID, self, "threadName", "()" STRING)));
    (*machine)->DetachCurrentThread(machine);
    return NULL;
}

NATIVE(jstring, attach) {
    pthread_t thread;
    jobject result = NULL;
    pthread_create(&thread, NULL, run_attached, &result);
    pthread_join(thread, NULL);
    return result;
}

NATIVE(jstring, classes, jobject object) {
    jclass derived = JNI(GetObjectClass, object), named = JNI(FindClass, "Jni$Named");
    return text(env, "%d %d %d %d %d %d %d %x", JNI(IsAssignableFrom, derived, named),
                JNI(IsAssignableFrom, named, derived), JNI(IsInstanceOf, object, JNI(GetSuperclass, derived)),
                JNI(IsInstanceOf, NULL, named), !JNI(GetSuperclass, named),
                JNI(IsSameObject, JNI(GetModule, derived), JNI(GetModule, self)),
                JNI(IsVirtualThread, object), JNI(GetVersion));
}
