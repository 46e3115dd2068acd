// The natives of jdk.internal.reflect.ConstantPool, through which the library parses annotations. Each takes
// the object itself, the mirror of the class, and an index.
#include "runtime/classes/constants.h"
#include "runtime/classes/resolve.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#define POOL "jdk/internal/reflect/ConstantPool"
#define TAG(name) (1U << CONSTANT_##name)
#define METHOD_TAGS (TAG(METHOD) | TAG(INTERFACE_METHOD))
#define MEMBER_TAGS (TAG(FIELD) | METHOD_TAGS)

static JDK_CLASS(pool_class, POOL);
static JDK_FIELD(pool_owner_field, POOL, "constantPoolOop", "Ljava/lang/Object;");

typedef struct Constant {
    Class *class; // NULL if there is no such constant, and an exception is pending
    unsigned index;
} Constant;

// `tags` has a bit for each tag that is acceptable.
static Constant find_constant(Thread *thread, const Slot *arguments, unsigned tags) {
    Constant constant = {mirror_class((Ref)arguments[1]), (uint32_t)arguments[2]};
    bool is_in_range = constant.index > 0 && constant.index < constant.class->constant_count;
    if (is_in_range && tags >> constant_tag(constant.class, constant.index) & 1)
        return constant;
    throw_new(thread, "java/lang/IllegalArgumentException",
              is_in_range ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
    return (Constant){0};
}

BUILTIN(class_constant_pool, "java/lang/Class", "getConstantPool", NULL) {
    Ref pool = mirror_class((Ref)arguments[0])->file ? reflection_allocate(thread, pool_class) : 0;
    if (pool)
        object_set_ref(pool, pool_owner_field, (Ref)arguments[0]);
    return ref_value(pool);
}

BUILTIN(pool_size, POOL, "getSize0", NULL) {
    return int_value(mirror_class((Ref)arguments[1])->constant_count);
}

BUILTIN(pool_tag, POOL, "getTagAt0", NULL) {
    Constant constant = find_constant(thread, arguments, ~0U);
    return int_value(constant.class ? (int32_t)constant_tag(constant.class, constant.index) : 0);
}

#define NUMBER_ACCESS(function, name, tag) \
    BUILTIN(function, POOL, name, NULL) { \
        Constant constant = find_constant(thread, arguments, TAG(tag)); \
        return constant.class ? constant_number(constant.class, constant.index) : VOID_VALUE; \
    }

NUMBER_ACCESS(pool_int, "getIntAt0", INTEGER)
NUMBER_ACCESS(pool_long, "getLongAt0", LONG)
NUMBER_ACCESS(pool_float, "getFloatAt0", FLOAT)
NUMBER_ACCESS(pool_double, "getDoubleAt0", DOUBLE)

BUILTIN(pool_string, POOL, "getStringAt0", NULL) {
    Constant constant = find_constant(thread, arguments, TAG(STRING));
    return ref_value(
        constant.class ? string_intern_symbol(thread, constant_text(constant.class, constant.index)) : 0);
}

BUILTIN(pool_utf8, POOL, "getUTF8At0", NULL) {
    Constant constant = find_constant(thread, arguments, TAG(UTF8));
    const Symbol *text = constant.class ? constant_utf8(constant.class, constant.index) : NULL;
    return ref_value(text ? string_from_utf8(thread, text->text, text->length) : 0);
}

static Value class_at(Thread *thread, const Slot *arguments, bool may_load) {
    Constant constant = find_constant(thread, arguments, TAG(CLASS));
    const Class *class =
        constant.class ? resolve_class(may_load ? thread : NULL, constant.class, constant.index) : NULL;
    return ref_value(class ? class_mirror(class) : 0);
}

static Value member_at(Thread *thread, const Slot *arguments, unsigned tags, bool may_load) {
    Constant constant = find_constant(thread, arguments, tags);
    if (!constant.class)
        return VOID_VALUE;
    MemberConstant member = constant_member(constant.class, constant.index);
    const Class *owner = resolve_class(may_load ? thread : NULL, constant.class, member.owner);
    if (!owner)
        return ref_value(0);
    Field *field = class_find_field(owner, member.name, member.descriptor);
    Method *method = class_find_method(owner, member.name, member.descriptor);
    if (field || method)
        return ref_value(field ? reflection_new_field(thread, field)
                               : reflection_new_executable(thread, method));
    throw_new(thread, "java/lang/RuntimeException", "Unable to look up %s in target class",
              tags == TAG(FIELD) ? "field" : "method");
    return VOID_VALUE;
}

BUILTIN(pool_class_at, POOL, "getClassAt0", NULL) {
    return class_at(thread, arguments, true);
}

BUILTIN(pool_loaded_class_at, POOL, "getClassAtIfLoaded0", NULL) {
    return class_at(thread, arguments, false);
}

BUILTIN(pool_method_at, POOL, "getMethodAt0", NULL) {
    return member_at(thread, arguments, METHOD_TAGS, true);
}

BUILTIN(pool_loaded_method_at, POOL, "getMethodAtIfLoaded0", NULL) {
    return member_at(thread, arguments, METHOD_TAGS, false);
}

BUILTIN(pool_field_at, POOL, "getFieldAt0", NULL) {
    return member_at(thread, arguments, TAG(FIELD), true);
}

BUILTIN(pool_loaded_field_at, POOL, "getFieldAtIfLoaded0", NULL) {
    return member_at(thread, arguments, TAG(FIELD), false);
}

// One of the two indexes of which the constant consists.
static unsigned constant_part(Constant constant, size_t part) {
    return constant.class ? read_u16(constant_data(constant.class, constant.index) + 2 * part) : 0;
}

BUILTIN(pool_class_index, POOL, "getClassRefIndexAt0", NULL) {
    return int_value((int32_t)constant_part(find_constant(thread, arguments, MEMBER_TAGS), 0));
}

BUILTIN(pool_name_and_type_index, POOL, "getNameAndTypeRefIndexAt0", NULL) {
    return int_value(
        (int32_t)constant_part(find_constant(thread, arguments, MEMBER_TAGS | TAG(INVOKE_DYNAMIC)), 1));
}

static Value string_list(Thread *thread, const Symbol *const *texts, int32_t count) {
    Handle list = handle_new(thread, reflection_new_array(thread, jdk_string_class, count));
    for (int32_t i = 0; i < count && !thread->exception; i++)
        reflection_store_element(thread, list, i, string_intern_symbol(thread, texts[i]));
    return ref_value(*list);
}

BUILTIN(pool_member_names, POOL, "getMemberRefInfoAt0", NULL) {
    Constant constant = find_constant(thread, arguments, MEMBER_TAGS);
    if (!constant.class)
        return VOID_VALUE;
    MemberConstant member = constant_member(constant.class, constant.index);
    const Symbol *texts[] = {constant_text(constant.class, member.owner), member.name, member.descriptor};
    return string_list(thread, texts, COUNT_OF(texts));
}

BUILTIN(pool_name_and_type, POOL, "getNameAndTypeRefInfoAt0", NULL) {
    Constant constant = find_constant(thread, arguments, TAG(NAME_AND_TYPE));
    if (!constant.class)
        return VOID_VALUE;
    const Symbol *texts[] = {constant_utf8(constant.class, constant_part(constant, 0)),
                             constant_utf8(constant.class, constant_part(constant, 1))};
    return string_list(thread, texts, COUNT_OF(texts));
}
