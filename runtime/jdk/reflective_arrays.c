// The natives of java.lang.reflect.Array.
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/native/native.h"

#include <string.h>

#define ARRAY "java/lang/reflect/Array"

enum { MAXIMUM_DIMENSIONS = 255 };

static Value refuse(Thread *thread, const char *reason) {
    throw_new(thread, "java/lang/IllegalArgumentException", reason ? "%s" : NULL, reason);
    return VOID_VALUE;
}

// The class of the array, or NULL after throwing.
static const Class *check_array(Thread *thread, Ref array, bool must_be_primitive) {
    if (!array)
        throw_null_pointer(thread);
    else if (!class_is_array(object_class(array)))
        refuse(thread, "Argument is not an array");
    else if (must_be_primitive && object_class(array)->kind != CLASS_KIND_PRIMITIVE_ARRAY)
        refuse(thread, "Argument is not an array of primitive type");
    else
        return object_class(array);
    return NULL;
}

// The address and type of the element that the first two arguments name, or NULL after throwing.
static void *find_element(Thread *thread, const Slot *arguments, bool must_be_primitive, BasicType *type) {
    Ref array = (Ref)arguments[0];
    const Class *class = check_array(thread, array, must_be_primitive);
    if (!class)
        return NULL;
    if ((uint32_t)arguments[1] >= (uint32_t)array_length(array)) {
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException", NULL);
        return NULL;
    }
    *type = class->kind == CLASS_KIND_PRIMITIVE_ARRAY ? class->element_type : TYPE_REFERENCE;
    return &OBJECT_FIELD(char, array, array_data_offset(*type) + (arguments[1] << type_size_shift(*type)));
}

static Value store_widened(Thread *thread, void *element, BasicType element_type, Value value,
                           BasicType type) {
    if (!value_widen(&value, type, element_type))
        return refuse(thread, "argument type mismatch");
    value_store(element, element_type, value);
    return VOID_VALUE;
}

BUILTIN(array_get_length, ARRAY, "getLength", NULL) {
    return int_value(check_array(thread, (Ref)arguments[0], false) ? array_length((Ref)arguments[0]) : 0);
}

BUILTIN(array_get, ARRAY, "get", NULL) {
    BasicType type;
    const void *element = find_element(thread, arguments, false, &type);
    return ref_value(element ? box_create(thread, type, value_load(element, type)) : 0);
}

BUILTIN(array_set, ARRAY, "set", NULL) {
    BasicType type;
    void *element = find_element(thread, arguments, false, &type);
    if (!element)
        return VOID_VALUE;
    Ref array = (Ref)arguments[0], object = (Ref)arguments[2];
    if (type != TYPE_REFERENCE) {
        Value value;
        BasicType boxed_type = box_open(object, &value);
        return object ? store_widened(thread, element, type, value, boxed_type) : refuse(thread, NULL);
    }
    if (object && !reflection_is_instance(object, object_class(array)->component))
        return refuse(thread, "array element type mismatch");
    array_set_ref(array, (int32_t)arguments[1], object);
    return VOID_VALUE;
}

static Value get_primitive(Thread *thread, const Slot *arguments, BasicType wanted) {
    BasicType type;
    const void *element = find_element(thread, arguments, true, &type);
    if (!element)
        return VOID_VALUE;
    Value value = value_load(element, type);
    return value_widen(&value, type, wanted) ? value : refuse(thread, "argument type mismatch");
}

static Value set_primitive(Thread *thread, const Slot *arguments, BasicType given) {
    BasicType type;
    void *element = find_element(thread, arguments, true, &type);
    return element ? store_widened(thread, element, type, slots_get(&arguments[2], given), given)
                   : VOID_VALUE;
}

#define TYPED_ACCESS(name, Name, type) \
    BUILTIN(array_get_##name, ARRAY, "get" Name, NULL) { \
        return get_primitive(thread, arguments, type); \
    } \
    BUILTIN(array_set_##name, ARRAY, "set" Name, NULL) { \
        return set_primitive(thread, arguments, type); \
    }

TYPED_ACCESS(boolean, "Boolean", TYPE_BOOLEAN)
TYPED_ACCESS(byte, "Byte", TYPE_BYTE)
TYPED_ACCESS(char, "Char", TYPE_CHAR)
TYPED_ACCESS(short, "Short", TYPE_SHORT)
TYPED_ACCESS(int, "Int", TYPE_INT)
TYPED_ACCESS(long, "Long", TYPE_LONG)
TYPED_ACCESS(float, "Float", TYPE_FLOAT)
TYPED_ACCESS(double, "Double", TYPE_DOUBLE)

static Value new_array(Thread *thread, Ref mirror, int32_t dimensions, const int32_t *lengths) {
    if (!mirror) {
        throw_null_pointer(thread);
        return VOID_VALUE;
    }
    for (int32_t i = 0; i < dimensions; i++) {
        if (lengths[i] < 0) {
            throw_new(thread, "java/lang/NegativeArraySizeException", "%d", lengths[i]);
            return VOID_VALUE;
        }
    }
    Class *class = mirror_class(mirror);
    if (class == class_primitive(TYPE_VOID) ||
        (class_is_array(class) && strspn(class->name->text, "[") + dimensions > MAXIMUM_DIMENSIONS))
        return refuse(thread, NULL);
    if (dimensions == 1)
        return ref_value(reflection_new_array(thread, class, lengths[0]));
    for (int32_t i = 0; i < dimensions && class; i++)
        class = class_array_of(thread, class);
    return ref_value(class ? heap_new_multi_array(thread, class, dimensions, lengths) : 0);
}

BUILTIN(array_new, ARRAY, "newArray", NULL) {
    int32_t length = (int32_t)arguments[1];
    return new_array(thread, (Ref)arguments[0], 1, &length);
}

BUILTIN(array_new_multiple, ARRAY, "multiNewArray", NULL) {
    Ref list = (Ref)arguments[1];
    if (!check_array(thread, list, true))
        return VOID_VALUE;
    int32_t lengths[MAXIMUM_DIMENSIONS], dimensions = array_length(list);
    if (dimensions < 1 || dimensions > MAXIMUM_DIMENSIONS)
        return refuse(thread, "Wrong number of dimensions");
    memcpy(lengths, ARRAY_DATA(int32_t, list), dimensions * sizeof(int32_t));
    return new_array(thread, (Ref)arguments[0], dimensions, lengths);
}
