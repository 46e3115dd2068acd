// JNI's access to methods and fields. The many typed functions are thin covers for a few general ones.
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/reflection.h"
#include "runtime/native/jni_internal.h"

#include <stdarg.h>

Method *jni_find_method(Thread *thread, Class *class, const char *name, const char *descriptor,
                        bool is_static) {
    if (!class_initialize(thread, class))
        return NULL;
    Method *method = (name[0] == '<' ? class_declared_method : class_find_method)(class, symbol_of(name),
                                                                                  symbol_of(descriptor));
    if (method && method_is_static(method) == is_static)
        return method;
    throw_new(thread, "java/lang/NoSuchMethodError", "%sL%s;.%s%s", is_static ? "static " : "",
              class->name->text, name, descriptor);
    return NULL;
}

jmethodID jni_GetMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor) {
    JNI_THROWING_ENTRY(env);
    return (jmethodID)jni_find_method(thread, jni_class(mirror), name ? name : "<init>", descriptor, false);
}

jmethodID jni_GetStaticMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor) {
    JNI_THROWING_ENTRY(env);
    return (jmethodID)jni_find_method(thread, jni_class(mirror), name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static) {
    JNI_THROWING_ENTRY(env);
    Class *class = jni_class(mirror);
    if (!class_initialize(thread, class))
        return NULL;
    // A field of the other kind does not hide one further up.
    for (const Class *from = class; from; from = from->super) {
        Field *field = class_find_field(from, symbol_of(name), symbol_of(descriptor));
        if (field && !!(field->access_flags & ACC_STATIC) == is_static)
            return (jfieldID)field;
    }
    AUTO_FREE char *class_name = class_external_name(class);
    if (is_static)
        throw_new(thread, "java/lang/NoSuchFieldError", "%s", name);
    else
        throw_new(thread, "java/lang/NoSuchFieldError", "%s.%s %s", class_name, name, descriptor);
    return NULL;
}

jfieldID jni_GetFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor) {
    return find_field(env, mirror, name, descriptor, false);
}

jfieldID jni_GetStaticFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor) {
    return find_field(env, mirror, name, descriptor, true);
}

jmethodID jni_FromReflectedMethod(JNIEnv *env, jobject executable) {
    JNI_THROWING_ENTRY(env);
    Method *method = reflection_method_of(jni_ref(executable));
    return class_initialize(thread, method->holder) ? (jmethodID)method : NULL;
}

jfieldID jni_FromReflectedField(JNIEnv *env, jobject reflected) {
    JNI_THROWING_ENTRY(env);
    Field *field = reflection_field_of(jni_ref(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : NULL;
}

jobject jni_ToReflectedMethod(JNIEnv *env, UNUSED jclass mirror, jmethodID method,
                              UNUSED jboolean is_static) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, reflection_new_executable(thread, (Method *)method));
}

jobject jni_ToReflectedField(JNIEnv *env, UNUSED jclass mirror, jfieldID field, UNUSED jboolean is_static) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, reflection_new_field(thread, (Field *)field));
}

// Both unions keep every member at their start, so only booleans and references need more than a load.
static Value value_from_jni(jvalue value, BasicType type) {
    if (type == TYPE_REFERENCE)
        return ref_value(jni_ref(value.l));
    return type == TYPE_BOOLEAN ? int_value(value.z != 0) : value_load(&value, type);
}

static jvalue value_to_jni(Thread *thread, Value value, BasicType type) {
    return type == TYPE_REFERENCE ? (jvalue){.l = jni_result(thread, value.ref)} : (jvalue){.j = value.j};
}

typedef enum CallKind { CALL_VIRTUAL, CALL_EXACT, CALL_CONSTRUCT } CallKind;

// `target` is the receiver, or the class to instantiate; a static call ignores it.
static jvalue call_with_array(JNIEnv *env, CallKind kind, jobject target, jmethodID id,
                              const jvalue *arguments) {
    JNI_THROWING_ENTRY(env);
    Method *method = (Method *)id;
    Value values[method->argument_count + 1];
    unsigned count = 0;
    if (kind == CALL_CONSTRUCT) {
        target = jni_result(thread, reflection_allocate(thread, jni_class(target)));
        if (!target)
            return (jvalue){.j = 0};
    }
    if (!method_is_static(method)) {
        method = reflection_select(thread, method, jni_ref(target), kind == CALL_VIRTUAL);
        if (!method)
            return (jvalue){.j = 0};
        values[count++] = ref_value(jni_ref(target));
    }
    for (; count < method->argument_count; count++)
        values[count] = value_from_jni(*arguments++, method->argument_types[count]);
    Value result = call_java_values(thread, method, values);
    if (thread->exception)
        return (jvalue){.j = 0};
    return kind == CALL_CONSTRUCT ? (jvalue){.l = target} : value_to_jni(thread, result, method->return_type);
}

static jvalue call_with_list(JNIEnv *env, CallKind kind, jobject target, jmethodID id, va_list list) {
    const Method *method = (Method *)id;
    jvalue arguments[method->argument_count + 1], *next = arguments;
    for (unsigned i = !method_is_static(method); i < method->argument_count; i++, next++) {
        switch (method->argument_types[i]) {
        case TYPE_REFERENCE: next->l = va_arg(list, jobject); break;
        case TYPE_LONG: next->j = va_arg(list, jlong); break;
        case TYPE_FLOAT: next->f = (jfloat)va_arg(list, double); break;
        case TYPE_DOUBLE: next->d = va_arg(list, double); break;
        default: next->i = va_arg(list, jint); break;
        }
    }
    return call_with_array(env, kind, target, id, arguments);
}

// Defines the three forms of one function. `finish` is the statement that hands back `result`, and the rest
// are the parameters between the environment and the method.
#define DEFINE_CALL(function, Type, finish, kind, ...) \
    Type jni_##function##A(JNIEnv *env, __VA_ARGS__, jmethodID method, const jvalue *arguments) { \
        UNUSED jvalue result = call_with_array(env, kind, target, method, arguments); \
        finish; \
    } \
    Type jni_##function##V(JNIEnv *env, __VA_ARGS__, jmethodID method, va_list list) { \
        UNUSED jvalue result = call_with_list(env, kind, target, method, list); \
        finish; \
    } \
    Type jni_##function(JNIEnv *env, __VA_ARGS__, jmethodID method, ...) { \
        va_list list; \
        va_start(list, method); \
        UNUSED jvalue result = call_with_list(env, kind, target, method, list); \
        va_end(list); \
        finish; \
    }

#define DEFINE_CALLS(Name, Type, finish) \
    DEFINE_CALL(Call##Name##Method, Type, finish, CALL_VIRTUAL, jobject target) \
    DEFINE_CALL(CallNonvirtual##Name##Method, Type, finish, CALL_EXACT, jobject target, \
                UNUSED jclass mirror) \
    DEFINE_CALL(CallStatic##Name##Method, Type, finish, CALL_EXACT, jclass target)

static Ref field_holder(jobject object, const Field *field) {
    return field->access_flags & ACC_STATIC ? class_mirror(field->holder) : jni_ref(object);
}

static jvalue get_field(JNIEnv *env, jobject object, jfieldID id) {
    NATIVE_ENTRY(env);
    const Field *field = (Field *)id;
    Value value = value_load(&OBJECT_FIELD(char, field_holder(object, field), field->offset), field->type);
    return value_to_jni(thread, value, field->type);
}

static void set_field(JNIEnv *env, jobject object, jfieldID id, jvalue value) {
    NATIVE_ENTRY(env);
    const Field *field = (Field *)id;
    Ref holder = field_holder(object, field);
    if (field->type == TYPE_REFERENCE)
        object_set_ref(holder, field->offset, jni_ref(value.l));
    else
        value_store(&OBJECT_FIELD(char, holder, field->offset), field->type, (Value){.j = value.j});
    if (field->access_flags & ACC_VOLATILE)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define DEFINE_FIELD_ACCESS(Name, Type, member) \
    Type jni_Get##Name##Field(JNIEnv *env, jobject object, jfieldID field) { \
        return get_field(env, object, field).member; \
    } \
    void jni_Set##Name##Field(JNIEnv *env, jobject object, jfieldID field, Type value) { \
        set_field(env, object, field, (jvalue){.member = value}); \
    }

#define DEFINE_TYPED(Name, Type, type, member, ...) \
    DEFINE_CALLS(Name, Type, return result.member) \
    DEFINE_FIELD_ACCESS(Name, Type, member) \
    DEFINE_FIELD_ACCESS(Static##Name, Type, member)

JNI_PRIMITIVES(DEFINE_TYPED, )
DEFINE_TYPED(Object, jobject, TYPE_REFERENCE, l, )
DEFINE_CALLS(Void, void, return )
DEFINE_CALL(NewObject, jobject, return result.l, CALL_CONSTRUCT, jclass target)
