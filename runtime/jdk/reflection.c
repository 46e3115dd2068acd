// The objects of java.lang.reflect that stand for members. They are filled in without running a constructor,
// and `slot` is the member's index in its class.
#include "runtime/jdk/reflection.h"

#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/resolve.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <string.h>

#define CLASS_TYPE "Ljava/lang/Class;"
#define STRING_TYPE "Ljava/lang/String;"
#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define FIELD "java/lang/reflect/Field"
#define PARAMETER "java/lang/reflect/Parameter"
#define COMPONENT "java/lang/reflect/RecordComponent"

// Methods, constructors and fields each declare these for themselves.
#define DECLARE_MEMBER(kind, class_name) \
    static JDK_CLASS(kind##_class, class_name); \
    static JDK_FIELD(kind##_holder_field, class_name, "clazz", CLASS_TYPE); \
    static JDK_FIELD(kind##_slot_field, class_name, "slot", "I"); \
    static JDK_FIELD(kind##_modifiers_field, class_name, "modifiers", "I"); \
    static JDK_FIELD(kind##_signature_field, class_name, "signature", STRING_TYPE); \
    static JDK_FIELD(kind##_annotations_field, class_name, "annotations", "[B")
#define DECLARE_EXECUTABLE(kind, class_name) \
    DECLARE_MEMBER(kind, class_name); \
    static JDK_FIELD(kind##_parameters_field, class_name, "parameterTypes", "[" CLASS_TYPE); \
    static JDK_FIELD(kind##_exceptions_field, class_name, "exceptionTypes", "[" CLASS_TYPE); \
    static JDK_FIELD(kind##_parameter_annotations_field, class_name, "parameterAnnotations", "[B")
#define MEMBER_LAYOUT(kind) \
    ((MemberLayout){kind##_class, kind##_holder_field, kind##_slot_field, kind##_modifiers_field, \
                    kind##_signature_field, kind##_annotations_field})

typedef struct MemberLayout {
    Class *class;
    uint32_t holder, slot, modifiers, signature, annotations;
} MemberLayout;

DECLARE_EXECUTABLE(method, METHOD);
static JDK_FIELD(method_name_field, METHOD, "name", STRING_TYPE);
static JDK_FIELD(method_result_field, METHOD, "returnType", CLASS_TYPE);
static JDK_FIELD(method_default_field, METHOD, "annotationDefault", "[B");
DECLARE_EXECUTABLE(constructor, CONSTRUCTOR);
DECLARE_MEMBER(field, FIELD);
static JDK_FIELD(field_name_field, FIELD, "name", STRING_TYPE);
static JDK_FIELD(field_type_field, FIELD, "type", CLASS_TYPE);
static JDK_FIELD(field_trusted_field, FIELD, "trustedFinal", "Z");

static JDK_CLASS(parameter_class, PARAMETER);
static JDK_FIELD(parameter_name_field, PARAMETER, "name", STRING_TYPE);
static JDK_FIELD(parameter_modifiers_field, PARAMETER, "modifiers", "I");
static JDK_FIELD(parameter_executable_field, PARAMETER, "executable", "Ljava/lang/reflect/Executable;");
static JDK_FIELD(parameter_index_field, PARAMETER, "index", "I");

static JDK_CLASS(component_class, COMPONENT);
static JDK_FIELD(component_holder_field, COMPONENT, "clazz", CLASS_TYPE);
static JDK_FIELD(component_name_field, COMPONENT, "name", STRING_TYPE);
static JDK_FIELD(component_type_field, COMPONENT, "type", CLASS_TYPE);
static JDK_FIELD(component_accessor_field, COMPONENT, "accessor", "L" METHOD ";");
static JDK_FIELD(component_signature_field, COMPONENT, "signature", STRING_TYPE);
static JDK_FIELD(component_annotations_field, COMPONENT, "annotations", "[B");
static JDK_FIELD(component_type_annotations_field, COMPONENT, "typeAnnotations", "[B");

enum {
    SHARED_MODIFIERS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC,
    METHOD_MODIFIERS = SHARED_MODIFIERS | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE |
                       ACC_ABSTRACT | ACC_STRICT,
    FIELD_MODIFIERS = SHARED_MODIFIERS | ACC_VOLATILE | ACC_TRANSIENT | ACC_ENUM,
};

Method *reflection_method_of(Ref executable) {
    MemberLayout layout =
        object_class(executable) == method_class ? MEMBER_LAYOUT(method) : MEMBER_LAYOUT(constructor);
    return mirror_class(object_get_ref(executable, layout.holder))->methods +
           OBJECT_FIELD(int32_t, executable, layout.slot);
}

Field *reflection_field_of(Ref field) {
    return mirror_class(object_get_ref(field, field_holder_field))->fields +
           OBJECT_FIELD(int32_t, field, field_slot_field);
}

Ref reflection_allocate(Thread *thread, Class *class) {
    bool is_abstract = !class->instance_size || class->access_flags & (ACC_ABSTRACT | ACC_INTERFACE);
    if (!is_abstract && class->kind != CLASS_KIND_MIRROR)
        return class_initialize(thread, class) ? heap_new_object(thread, class) : 0;
    AUTO_FREE char *name = class_external_name(class);
    throw_new(thread, is_abstract ? "java/lang/InstantiationException" : "java/lang/IllegalAccessException",
              "%s", name);
    return 0;
}

Ref reflection_new_array(Thread *thread, Class *component, int32_t length) {
    Class *array_class = component->kind == CLASS_KIND_PRIMITIVE
                             ? class_primitive_array(component->element_type)
                             : class_array_of(thread, component);
    return array_class ? heap_new_array(thread, array_class, length) : 0;
}

bool reflection_store_element(Thread *thread, Handle array, int32_t index, Ref element) {
    if (!thread->exception)
        array_set_ref(*array, index, element);
    return !thread->exception;
}

// The same for a field. A chain of these stops at the first exception.
static bool store(Thread *thread, Handle object, uint32_t offset, Ref value) {
    if (!thread->exception)
        object_set_ref(*object, offset, value);
    return !thread->exception;
}

Ref reflection_attribute_bytes(Thread *thread, const Class *class, Attributes attributes, const char *name) {
    uint32_t length = 0;
    const uint8_t *body = attributes ? attribute_find(class, attributes, name, &length) : NULL;
    Ref bytes = body ? heap_new_array(thread, class_primitive_array(TYPE_BYTE), (int32_t)length) : 0;
    if (bytes)
        memcpy(ARRAY_DATA(uint8_t, bytes), body, length);
    return bytes;
}

Ref reflection_signature(Thread *thread, const Class *class, Attributes attributes) {
    const uint8_t *body = attributes ? attribute_find(class, attributes, "Signature", NULL) : NULL;
    if (!body || constant_tag(class, read_u16(body)) != CONSTANT_UTF8)
        return 0;
    const Symbol *signature = constant_utf8(class, read_u16(body));
    return string_from_utf8(thread, signature->text, signature->length);
}

static Ref annotations_of(Thread *thread, const Class *class, Attributes attributes) {
    return reflection_attribute_bytes(thread, class, attributes, "RuntimeVisibleAnnotations");
}

static Ref type_annotations_of(Thread *thread, const Class *class, Attributes attributes) {
    return reflection_attribute_bytes(thread, class, attributes, "RuntimeVisibleTypeAnnotations");
}

static Ref type_mirror(Thread *thread, const Class *from, const char *descriptor) {
    const Class *class = descriptor_load_class(thread, from->loader, descriptor);
    return class ? class_mirror(class) : 0;
}

static Ref parameter_types(Thread *thread, const Method *method) {
    HANDLE_SCOPE(thread);
    int32_t count = method->argument_count - !method_is_static(method);
    Handle types = handle_new(thread, reflection_new_array(thread, jdk_class_class, count));
    const char *next = method->descriptor->text + 1;
    for (int32_t i = 0; i < count && !thread->exception; i++, next = descriptor_skip(next))
        reflection_store_element(thread, types, i, type_mirror(thread, method->holder, next));
    return *types;
}

static Ref exception_types(Thread *thread, const Method *method) {
    HANDLE_SCOPE(thread);
    const uint8_t *list = attribute_find(method->holder, method->attributes, "Exceptions", NULL);
    int32_t count = list ? read_u16(list) : 0;
    Handle types = handle_new(thread, reflection_new_array(thread, jdk_class_class, count));
    for (int32_t i = 0; i < count && !thread->exception; i++) {
        list += 2;
        const Class *class = resolve_class(thread, method->holder, read_u16(list));
        if (class)
            array_set_ref(*types, i, class_mirror(class));
    }
    return *types;
}

// Returns NULL if it throws.
static Handle new_member(Thread *thread, MemberLayout layout, const Class *holder, Attributes attributes,
                         ptrdiff_t slot, int32_t modifiers) {
    Handle member = handle_new(thread, reflection_allocate(thread, layout.class));
    if (!store(thread, member, layout.holder, class_mirror(holder)))
        return NULL;
    OBJECT_FIELD(int32_t, *member, layout.slot) = (int32_t)slot;
    OBJECT_FIELD(int32_t, *member, layout.modifiers) = modifiers;
    bool is_filled =
        store(thread, member, layout.signature, reflection_signature(thread, holder, attributes)) &&
        store(thread, member, layout.annotations, annotations_of(thread, holder, attributes));
    return is_filled ? member : NULL;
}

Ref reflection_new_executable(Thread *thread, Method *method) {
    HANDLE_SCOPE(thread);
    const Class *holder = method->holder;
    bool is_method = !(method->flags & METHOD_CONSTRUCTOR);
    Handle result =
        new_member(thread, is_method ? MEMBER_LAYOUT(method) : MEMBER_LAYOUT(constructor), holder,
                   method->attributes, method - holder->methods, method->access_flags & METHOD_MODIFIERS);
    bool is_filled =
        result &&
        store(thread, result, is_method ? method_parameters_field : constructor_parameters_field,
              parameter_types(thread, method)) &&
        store(thread, result, is_method ? method_exceptions_field : constructor_exceptions_field,
              exception_types(thread, method)) &&
        store(thread, result,
              is_method ? method_parameter_annotations_field : constructor_parameter_annotations_field,
              reflection_attribute_bytes(thread, holder, method->attributes,
                                         "RuntimeVisibleParameterAnnotations"));
    if (is_filled && is_method)
        is_filled =
            store(thread, result, method_name_field, string_intern_symbol(thread, method->name)) &&
            store(thread, result, method_result_field,
                  type_mirror(thread, holder, descriptor_return_type(method->descriptor->text))) &&
            store(thread, result, method_default_field,
                  reflection_attribute_bytes(thread, holder, method->attributes, "AnnotationDefault"));
    return is_filled ? *result : 0;
}

Ref reflection_new_field(Thread *thread, Field *field) {
    HANDLE_SCOPE(thread);
    const Class *holder = field->holder;
    Handle result = new_member(thread, MEMBER_LAYOUT(field), holder, field->attributes,
                               field - holder->fields, field->access_flags & FIELD_MODIFIERS);
    if (!result || !store(thread, result, field_name_field, string_intern_symbol(thread, field->name)) ||
        !store(thread, result, field_type_field, type_mirror(thread, holder, field->descriptor->text)))
        return 0;
    OBJECT_FIELD(uint8_t, *result, field_trusted_field) = (field->flags & FIELD_TRUSTED_FINAL) != 0;
    return *result;
}

// Declared members are listed in the order of the class file. The arguments are the class, and whether to
// list only public members.

static bool is_listed(uint16_t access_flags, const Slot *arguments) {
    return !arguments[1] || access_flags & ACC_PUBLIC;
}

BUILTIN(class_declared_fields, "java/lang/Class", "getDeclaredFields0", NULL) {
    Class *class = mirror_class((Ref)arguments[0]);
    if (class->file && !class_link(thread, class))
        return VOID_VALUE;
    int32_t count = 0;
    for (unsigned i = 0; i < class->field_count; i++)
        count += is_listed(class->fields[i].access_flags, arguments);
    Handle list = handle_new(thread, reflection_new_array(thread, field_class, count));
    count = 0;
    for (unsigned i = 0; i < class->field_count && !thread->exception; i++)
        if (is_listed(class->fields[i].access_flags, arguments))
            reflection_store_element(thread, list, count++, reflection_new_field(thread, &class->fields[i]));
    return ref_value(*list);
}

// `kind` is METHOD_CONSTRUCTOR or 0.
static Value declared_executables(Thread *thread, const Slot *arguments, uint16_t kind) {
    Class *class = mirror_class((Ref)arguments[0]);
    if (class->file && !class_link(thread, class))
        return VOID_VALUE;
    AUTO_FREE Method **listed = allocate_zeroed(class->method_count * sizeof(Method *));
    int32_t count = 0;
    for (unsigned i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        if ((method->flags & (METHOD_CONSTRUCTOR | METHOD_CLASS_INITIALIZER)) == kind &&
            is_listed(method->access_flags, arguments))
            listed[count++] = method;
    }
    Handle list =
        handle_new(thread, reflection_new_array(thread, kind ? constructor_class : method_class, count));
    for (int32_t i = 0; i < count && !thread->exception; i++)
        reflection_store_element(thread, list, i, reflection_new_executable(thread, listed[i]));
    return ref_value(*list);
}

BUILTIN(class_declared_methods, "java/lang/Class", "getDeclaredMethods0", NULL) {
    return declared_executables(thread, arguments, 0);
}

BUILTIN(class_declared_constructors, "java/lang/Class", "getDeclaredConstructors0", NULL) {
    return declared_executables(thread, arguments, METHOD_CONSTRUCTOR);
}

// `entry` is a record_component_info: name, descriptor and attributes.
static Ref new_record_component(Thread *thread, const Class *class, const uint8_t *entry) {
    HANDLE_SCOPE(thread);
    const Symbol *name = constant_utf8(class, read_u16(entry)),
                 *type = constant_utf8(class, read_u16(entry + 2));
    Attributes attributes = entry + 4;
    AUTO_FREE char *accessor_descriptor = format_text("()%s", type->text);
    Method *accessor = class_declared_method(class, name, symbol_of(accessor_descriptor));
    Handle result = handle_new(thread, reflection_allocate(thread, component_class));
    bool is_filled =
        store(thread, result, component_holder_field, class_mirror(class)) &&
        store(thread, result, component_name_field, string_intern_symbol(thread, name)) &&
        store(thread, result, component_type_field, type_mirror(thread, class, type->text)) &&
        store(thread, result, component_accessor_field,
              accessor ? reflection_new_executable(thread, accessor) : 0) &&
        store(thread, result, component_signature_field, reflection_signature(thread, class, attributes)) &&
        store(thread, result, component_annotations_field, annotations_of(thread, class, attributes)) &&
        store(thread, result, component_type_annotations_field,
              type_annotations_of(thread, class, attributes));
    return is_filled ? *result : 0;
}

static const uint8_t *skip_attributes(Attributes attributes) {
    const uint8_t *next = attributes + 2;
    for (unsigned count = read_u16(attributes); count > 0; count--)
        next += 6 + (size_t)read_u32(next + 2);
    return next;
}

BUILTIN(class_record_components, "java/lang/Class", "getRecordComponents0", NULL) {
    const Class *class = mirror_class((Ref)arguments[0]);
    const uint8_t *record =
        class->flags & CLASS_RECORD ? attribute_find(class, class->attributes, "Record", NULL) : NULL;
    if (!record)
        return ref_value(0);
    Handle list = handle_new(thread, reflection_new_array(thread, component_class, read_u16(record)));
    const uint8_t *entry = record + 2;
    for (int32_t i = 0; i < read_u16(record) && !thread->exception; i++, entry = skip_attributes(entry + 4))
        reflection_store_element(thread, list, i, new_record_component(thread, class, entry));
    return ref_value(*list);
}

// `entry` is from the MethodParameters attribute: a name, or 0, and flags.
static Ref new_parameter(Thread *thread, Handle executable, int32_t index, const uint8_t *entry) {
    HANDLE_SCOPE(thread);
    const Class *class = reflection_method_of(*executable)->holder;
    unsigned name = read_u16(entry);
    if (name && constant_tag(class, name) != CONSTANT_UTF8) {
        throw_new(thread, "java/lang/IllegalArgumentException",
                  name < class->constant_count ? "Wrong type at constant pool index"
                                               : "Constant pool index out of bounds");
        return 0;
    }
    Handle result = handle_new(thread, reflection_allocate(thread, parameter_class));
    if (!store(thread, result, parameter_executable_field, *executable) ||
        !store(thread, result, parameter_name_field,
               name ? string_intern_symbol(thread, constant_utf8(class, name)) : 0))
        return 0;
    OBJECT_FIELD(int32_t, *result, parameter_modifiers_field) = read_u16(entry + 2);
    OBJECT_FIELD(int32_t, *result, parameter_index_field) = index;
    return *result;
}

BUILTIN(executable_parameters, "java/lang/reflect/Executable", "getParameters0", NULL) {
    const Method *method = reflection_method_of((Ref)arguments[0]);
    const uint8_t *body = attribute_find(method->holder, method->attributes, "MethodParameters", NULL);
    if (!body)
        return ref_value(0);
    Handle list = handle_new(thread, reflection_new_array(thread, parameter_class, body[0]));
    const uint8_t *entry = body + 1;
    for (int32_t i = 0; i < body[0] && !thread->exception; i++, entry += 4)
        reflection_store_element(thread, list, i, new_parameter(thread, slot_handle(arguments), i, entry));
    return ref_value(*list);
}

BUILTIN(executable_type_annotations, "java/lang/reflect/Executable", "getTypeAnnotationBytes0", NULL) {
    const Method *method = reflection_method_of((Ref)arguments[0]);
    return ref_value(type_annotations_of(thread, method->holder, method->attributes));
}

BUILTIN(field_type_annotations, FIELD, "getTypeAnnotationBytes0", NULL) {
    const Field *field = reflection_field_of((Ref)arguments[0]);
    return ref_value(type_annotations_of(thread, field->holder, field->attributes));
}

BUILTIN(class_annotations, "java/lang/Class", "getRawAnnotations", NULL) {
    const Class *class = mirror_class((Ref)arguments[0]);
    return ref_value(annotations_of(thread, class, class->attributes));
}

BUILTIN(class_type_annotations, "java/lang/Class", "getRawTypeAnnotations", NULL) {
    const Class *class = mirror_class((Ref)arguments[0]);
    return ref_value(type_annotations_of(thread, class, class->attributes));
}
