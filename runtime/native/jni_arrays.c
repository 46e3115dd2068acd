// JNI's access to arrays and strings. Objects move, so all but the critical functions for arrays copy.
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/jni_internal.h"

#include <stdlib.h>
#include <string.h>

static void report_copy(jboolean *is_copy, bool answer) {
    if (is_copy)
        *is_copy = answer;
}

static char *elements_of(Ref array) {
    return &OBJECT_FIELD(char, array, array_data_offset(object_class(array)->element_type));
}

static size_t size_of_elements(Ref array, jsize count) {
    return (size_t)count << type_size_shift(object_class(array)->element_type);
}

jsize jni_GetArrayLength(JNIEnv *env, jarray array) {
    NATIVE_ENTRY(env);
    return array_length(jni_ref(array));
}

jobjectArray jni_NewObjectArray(JNIEnv *env, jsize length, jclass element_class, jobject initial) {
    JNI_THROWING_ENTRY(env);
    Class *component = jni_class(element_class);
    Ref array = class_initialize(thread, component) ? reflection_new_array(thread, component, length) : 0;
    for (jsize i = 0; array && initial && i < length; i++)
        array_set_ref(array, i, jni_ref(initial));
    return jni_result(thread, array);
}

static bool check_index(Thread *thread, Ref array, jsize index) {
    if ((uint32_t)index < (uint32_t)array_length(array))
        return true;
    throw_index_out_of_bounds(thread, index, array_length(array));
    return false;
}

jobject jni_GetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index) {
    JNI_THROWING_ENTRY(env);
    if (!check_index(thread, jni_ref(array), index))
        return NULL;
    return jni_result(thread, ARRAY_DATA(Ref, jni_ref(array))[index]);
}

void jni_SetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index, jobject element) {
    JNI_THROWING_ENTRY(env);
    if (!check_index(thread, jni_ref(array), index))
        return;
    const Class *component = object_class(jni_ref(array))->component;
    if (!jni_ref(element) || reflection_is_instance(jni_ref(element), component)) {
        array_set_ref(jni_ref(array), index, jni_ref(element));
        return;
    }
    AUTO_FREE char *actual = class_external_name(object_class(jni_ref(element)));
    AUTO_FREE char *expected = class_external_name(component);
    throw_new(thread, "java/lang/ArrayStoreException", "type mismatch: can not store %s to %s[%d]", actual,
              expected, index);
}

static jarray new_array(JNIEnv *env, BasicType type, jsize length) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, heap_new_array(thread, class_primitive_array(type), length));
}

static void *copy_elements(JNIEnv *env, jarray array, jboolean *is_copy) {
    NATIVE_ENTRY(env);
    size_t size = size_of_elements(jni_ref(array), array_length(jni_ref(array)));
    report_copy(is_copy, true);
    return memcpy(reallocate(NULL, size), elements_of(jni_ref(array)), size);
}

static void release_elements(JNIEnv *env, jarray array, void *copy, jint mode) {
    NATIVE_ENTRY(env);
    if (mode != JNI_ABORT)
        memcpy(elements_of(jni_ref(array)), copy,
               size_of_elements(jni_ref(array), array_length(jni_ref(array))));
    if (mode != JNI_COMMIT)
        free(copy);
}

// Copies a region out to `output`, or in from `input`.
static void copy_region(JNIEnv *env, jarray handle, jsize start, jsize count, void *output,
                        const void *input) {
    JNI_THROWING_ENTRY(env);
    Ref array = jni_ref(handle);
    if (count < 0)
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException", "Length %d is negative", count);
    else if (start < 0 || start > array_length(array) - count)
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
                  "Array region %d..%ld out of bounds for length %d", start, (long)start + count,
                  array_length(array));
    else if (output)
        memcpy(output, elements_of(array) + size_of_elements(array, start), size_of_elements(array, count));
    else if (input)
        memcpy(elements_of(array) + size_of_elements(array, start), input, size_of_elements(array, count));
}

// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type
#define DEFINE_TYPED(Name, Type, type, ...) \
    Type##Array jni_New##Name##Array(JNIEnv *env, jsize length) { \
        return new_array(env, type, length); \
    } \
    Type *jni_Get##Name##ArrayElements(JNIEnv *env, Type##Array array, jboolean *is_copy) { \
        return copy_elements(env, array, is_copy); \
    } \
    void jni_Release##Name##ArrayElements(JNIEnv *env, Type##Array array, Type *copy, jint mode) { \
        release_elements(env, array, copy, mode); \
    } \
    void jni_Get##Name##ArrayRegion(JNIEnv *env, Type##Array array, jsize start, jsize count, \
                                    Type *output) { \
        copy_region(env, array, start, count, output, NULL); \
    } \
    void jni_Set##Name##ArrayRegion(JNIEnv *env, Type##Array array, jsize start, jsize count, \
                                    const Type *input) { \
        copy_region(env, array, start, count, NULL, input); \
    }
// NOLINTEND(bugprone-macro-parentheses)

JNI_PRIMITIVES(DEFINE_TYPED, )

void *jni_GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy) {
    NATIVE_ENTRY(env);
    jni_critical_depth++;
    report_copy(is_copy, false);
    return elements_of(jni_ref(array));
}

void jni_ReleasePrimitiveArrayCritical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements,
                                       UNUSED jint mode) {
    NATIVE_ENTRY(env);
    if (jni_critical_depth)
        jni_critical_depth--;
}

jstring jni_NewString(JNIEnv *env, const jchar *characters, jsize length) {
    JNI_THROWING_ENTRY(env);
    return jni_result(thread, string_from_utf16(thread, characters, length));
}

jstring jni_NewStringUTF(JNIEnv *env, const char *text) {
    JNI_THROWING_ENTRY(env);
    return text ? jni_result(thread, string_from_text(thread, text)) : NULL;
}

jsize jni_GetStringLength(JNIEnv *env, jstring string) {
    NATIVE_ENTRY(env);
    return string_length(jni_ref(string));
}

jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring string) {
    NATIVE_ENTRY(env);
    return (jlong)string_utf8_length(jni_ref(string), 0, string_length(jni_ref(string)));
}

jsize jni_GetStringUTFLength(JNIEnv *env, jstring string) {
    jlong length = jni_GetStringUTFLengthAsLong(env, string);
    return length < INT32_MAX ? (jsize)length : INT32_MAX - 1;
}

static bool check_string_region(Thread *thread, Ref string, jsize start, jsize count) {
    if (start >= 0 && count >= 0 && start <= string_length(string) - count)
        return true;
    throw_new(thread, "java/lang/StringIndexOutOfBoundsException", NULL);
    return false;
}

void jni_GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *output) {
    JNI_THROWING_ENTRY(env);
    if (check_string_region(thread, jni_ref(string), start, count))
        for (jsize i = 0; i < count; i++)
            output[i] = string_char_at(jni_ref(string), start + i);
}

void jni_GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *output) {
    JNI_THROWING_ENTRY(env);
    if (check_string_region(thread, jni_ref(string), start, count) && output)
        string_write_utf8(jni_ref(string), start, count, output);
}

const jchar *jni_GetStringChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    jsize length = jni_GetStringLength(env, string);
    jchar *characters = allocate_zeroed(((size_t)length + 1) * sizeof(jchar));
    jni_GetStringRegion(env, string, 0, length, characters);
    report_copy(is_copy, true);
    return characters;
}

void jni_ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *characters) {
    free((void *)characters);
}

const jchar *jni_GetStringCritical(JNIEnv *env, jstring string, jboolean *is_copy) {
    return jni_GetStringChars(env, string, is_copy);
}

void jni_ReleaseStringCritical(JNIEnv *env, jstring string, const jchar *characters) {
    jni_ReleaseStringChars(env, string, characters);
}

const char *jni_GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    NATIVE_ENTRY(env);
    report_copy(is_copy, true);
    return jni_ref(string) ? string_to_text(jni_ref(string)) : NULL;
}

void jni_ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) {
    free((void *)text);
}
