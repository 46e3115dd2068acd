// Verification of old class files by the JDK's libverify, and the functions through which it reads them. It
// has checked every index that it passes. Metadata does not move, so only finding the class needs the RUNNING
// state.
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/native/libraries.h"
#include "runtime/native/native.h"
#include "runtime/options.h"
#include "runtime/verifier/internal.h"

#include <dlfcn.h>
#include <string.h>

typedef jboolean (*VerifyFunction)(JNIEnv *env, jclass class, char *message, jint size, jint major_version);

// What that function returns.
enum { OUTCOME_VALID = 1, OUTCOME_NO_MEMORY, OUTCOME_BAD_FORMAT };

static VerifyFunction open_verifier(Thread *thread) {
    static VerifyFunction opened;
    VerifyFunction function = __atomic_load_n(&opened, __ATOMIC_ACQUIRE);
    if (function)
        return function;
    AUTO_FREE char *path = format_text("%s/lib/libverify.so", vm_options.java_home);
    void *library = library_open(thread, path, true);
    if (!library)
        return NULL;
    function = (VerifyFunction)dlsym(library, "VerifyClassForMajorVersion");
    CHECK(function);
    __atomic_store_n(&opened, function, __ATOMIC_RELEASE);
    return function;
}

bool verify_by_inference(Thread *thread, Class *class) {
    VerifyFunction verify = open_verifier(thread);
    if (!verify)
        return false;
    HANDLE_SCOPE(thread);
    jclass mirror = jni_local(thread, class_mirror(class));
    char message[1024] = "";
    thread_park(thread);
    jboolean outcome = verify((JNIEnv *)thread, mirror, message, sizeof message, class->major_version);
    thread_unpark(thread);
    if (outcome != OUTCOME_VALID && !thread->exception)
        throw_new(thread,
                  outcome == OUTCOME_NO_MEMORY    ? "java/lang/OutOfMemoryError"
                  : outcome == OUTCOME_BAD_FORMAT ? "java/lang/ClassFormatError"
                                                  : "java/lang/VerifyError",
                  "%s", message);
    return !thread->exception;
}

static const Class *class_of(JNIEnv *env, jclass mirror) {
    NATIVE_ENTRY(env);
    return mirror_class(jni_ref(mirror));
}

static const Method *method_of(JNIEnv *env, jclass mirror, jint index) {
    return &class_of(env, mirror)->methods[index];
}

static MemberConstant member_of(JNIEnv *env, jclass mirror, jint index) {
    NATIVE_ENTRY(env);
    return constant_member(mirror_class(jni_ref(mirror)), (unsigned)index);
}

JNIEXPORT jboolean JVM_IsInterface(JNIEnv *env, jclass mirror) {
    return class_is_interface(class_of(env, mirror));
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second) {
    return class_of(env, first)->package == class_of(env, second)->package;
}

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->name->text;
}

// Every name is a symbol, which lasts as long as its class.
JNIEXPORT void JVM_ReleaseUTF(UNUSED const char *text) {}

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->constant_count;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, unsigned char *tags) {
    const Class *class = class_of(env, mirror);
    for (unsigned i = 0; i < class->constant_count; i++)
        tags[i] = (unsigned char)constant_tag(class, i);
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->field_count;
}

JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->method_count;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass mirror, jint index) {
    return class_of(env, mirror)->fields[index].access_flags;
}

#define METHOD_QUERY(Result, function, answer) \
    JNIEXPORT Result function(JNIEnv *env, jclass mirror, jint index) { \
        UNUSED const Method *method = method_of(env, mirror, index); \
        return answer; \
    }

static const uint8_t *thrown_classes(const Method *method) {
    static const uint8_t none[2];
    const uint8_t *list = attribute_find(method->holder, method->attributes, "Exceptions", NULL);
    return list ? list : none;
}

METHOD_QUERY(jint, JVM_GetMethodIxModifiers, method->access_flags)
METHOD_QUERY(jint, JVM_GetMethodIxArgsSize, method->argument_slots)
METHOD_QUERY(jint, JVM_GetMethodIxLocalsCount, method->max_locals)
METHOD_QUERY(jint, JVM_GetMethodIxMaxStack, method->max_stack)
METHOD_QUERY(jint, JVM_GetMethodIxByteCodeLength, method->code_length)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionTableLength, method->handler_count)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionsCount, read_u16(thrown_classes(method)))
METHOD_QUERY(const char *, JVM_GetMethodIxNameUTF, method->name->text)
METHOD_QUERY(const char *, JVM_GetMethodIxSignatureUTF, method->descriptor->text)
METHOD_QUERY(jboolean, JVM_IsConstructorIx, (method->flags & METHOD_CONSTRUCTOR) != 0)
METHOD_QUERY(jboolean, JVM_IsVMGeneratedMethodIx, JNI_FALSE)

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass mirror, jint index, unsigned char *code) {
    const Method *method = method_of(env, mirror, index);
    if (method->code)
        memcpy(code, method->code, method->code_length);
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass mirror, jint index,
                                               unsigned short *classes) {
    const uint8_t *list = thrown_classes(method_of(env, mirror, index));
    for (size_t i = 0; i < read_u16(list); i++)
        classes[i] = read_u16(list + 2 + 2 * i);
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass mirror, jint index, jint position,
                                                  jint entry[4]) {
    const ExceptionHandler *handler = &method_of(env, mirror, index)->handlers[position];
    memcpy(entry, (jint[]){handler->start, handler->end, handler->handler, handler->catch_type},
           4 * sizeof(jint));
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    NATIVE_ENTRY(env);
    const Class *class = mirror_class(jni_ref(mirror));
    return (index == class->this_index ? class->name : constant_text(class, (unsigned)index))->text;
}

JNIEXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPClassNameUTF(env, mirror, member_of(env, mirror, index).owner);
}

JNIEXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPFieldClassNameUTF(env, mirror, index);
}

JNIEXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return member_of(env, mirror, index).name->text;
}

JNIEXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return member_of(env, mirror, index).descriptor->text;
}

JNIEXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPFieldSignatureUTF(env, mirror, index);
}

// These two give -1 unless `holder` itself declares the member.
JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    MemberConstant member = member_of(env, mirror, index);
    const Field *field = class_declared_field(class_of(env, holder), member.name, member.descriptor);
    return field ? field->access_flags : -1;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    MemberConstant member = member_of(env, mirror, index);
    const Method *method = class_declared_method(class_of(env, holder), member.name, member.descriptor);
    return method ? method->access_flags : -1;
}
