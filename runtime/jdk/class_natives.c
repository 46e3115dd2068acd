// The natives of java.lang.Class that describe a class as a whole, and its relations to other classes.
#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/resolve.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#define CLASS "java/lang/Class"
#define REFLECTION "jdk/internal/reflect/Reflection"

static JDK_FIELD(class_name_field, CLASS, "name", "Ljava/lang/String;");

static Class *class_argument(Slot slot) {
    return mirror_class((Ref)slot);
}

static Value mirror_value(const Class *class) {
    return ref_value(class ? class_mirror(class) : 0);
}

static const uint8_t *class_attribute(const Class *class, const char *name) {
    return class->attributes ? attribute_find(class, class->attributes, name, NULL) : NULL;
}

BUILTIN(object_get_class, "java/lang/Object", "getClass", NULL) {
    return mirror_value(object_class((Ref)arguments[0]));
}

BUILTIN(class_get_primitive, CLASS, "getPrimitiveClass", NULL) {
    AUTO_FREE char *name = string_to_text((Ref)arguments[0]);
    for (unsigned type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        if (type != TYPE_REFERENCE && strcmp(name, type_name(type)) == 0)
            return mirror_value(class_primitive(type));
    throw_new(thread, "java/lang/ClassNotFoundException", "%s", name);
    return VOID_VALUE;
}

BUILTIN(class_is_instance, CLASS, "isInstance", NULL) {
    return int_value(reflection_is_instance((Ref)arguments[1], class_argument(arguments[0])));
}

BUILTIN(class_is_assignable_from, CLASS, "isAssignableFrom", NULL) {
    if ((Ref)arguments[1])
        return int_value(
            reflection_is_assignable(class_argument(arguments[1]), class_argument(arguments[0])));
    throw_null_pointer(thread);
    return VOID_VALUE;
}

BUILTIN(class_init_name, CLASS, "initClassName", NULL) {
    const Class *class = class_argument(arguments[0]);
    AUTO_FREE char *text = class_external_name(class);
    Ref name = string_from_text(thread, text);
    name = name ? string_intern(thread, name) : 0;
    object_set_ref(class_mirror(class), class_name_field, name);
    return ref_value(name);
}

BUILTIN(class_get_superclass, CLASS, "getSuperclass", NULL) {
    return mirror_value(reflection_superclass(class_argument(arguments[0])));
}

static Value mirror_list(Thread *thread, Class *const *classes, size_t count) {
    Ref list = thread->exception ? 0 : reflection_new_array(thread, jdk_class_class, (int32_t)count);
    for (size_t i = 0; list && i < count; i++)
        array_set_ref(list, (int32_t)i, class_mirror(classes[i]));
    return ref_value(list);
}

BUILTIN(class_get_interfaces, CLASS, "getInterfaces0", NULL) {
    const Class *class = class_argument(arguments[0]);
    return mirror_list(thread, class->interfaces, class->interface_count);
}

BUILTIN(class_is_hidden, CLASS, "isHidden", NULL) {
    const Class *class = class_argument(arguments[0]);
    return int_value(class->file && class->flags & CLASS_HIDDEN);
}

BUILTIN(class_is_record, CLASS, "isRecord0", NULL) {
    return int_value((class_argument(arguments[0])->flags & CLASS_RECORD) != 0);
}

BUILTIN(class_generic_signature, CLASS, "getGenericSignature0", NULL) {
    const Class *class = class_argument(arguments[0]);
    return ref_value(reflection_signature(thread, class, class->attributes));
}

BUILTIN(class_file_version, CLASS, "getClassFileVersion0", NULL) {
    const Class *class = class_argument(arguments[0]);
    return int_value(class->file ? (int32_t)((uint32_t) class->minor_version << 16 | class->major_version)
                                 : JVM_CLASSFILE_MAJOR_VERSION);
}

static Value access_flags_of(const Class *class) {
    if (class->kind == CLASS_KIND_PRIMITIVE)
        return int_value(ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT);
    return int_value(class->file ? class->access_flags : 0);
}

BUILTIN(class_raw_access_flags, CLASS, "getClassAccessFlagsRaw0", NULL) {
    return access_flags_of(class_argument(arguments[0]));
}

BUILTIN(reflection_access_flags, REFLECTION, "getClassAccessFlags", NULL) {
    return access_flags_of(class_argument(arguments[0]));
}

// An entry of the InnerClasses attribute, as constant indexes. `outer` and `simple_name` may be 0.
typedef struct InnerClass {
    unsigned inner, outer, simple_name;
} InnerClass;

static InnerClass inner_class_at(const uint8_t *table, size_t index) {
    const uint8_t *entry = table + 2 + index * 8;
    return (InnerClass){read_u16(entry), read_u16(entry + 2), read_u16(entry + 4)};
}

// The entry that `class` has for `inner`; all zeros if there is none.
static InnerClass find_inner_class(const Class *class, const Class *inner) {
    const uint8_t *table = class_attribute(class, "InnerClasses");
    for (size_t i = 0; table && i < read_u16(table); i++)
        if (constant_text(class, inner_class_at(table, i).inner) == inner->name)
            return inner_class_at(table, i);
    return (InnerClass){0};
}

static bool check_outer_class_agrees(Thread *thread, const Class *outer, const Class *inner, bool is_member) {
    InnerClass entry = find_inner_class(outer, inner);
    if (is_member ? entry.outer && constant_text(outer, entry.outer) == outer->name
                  : entry.inner && !entry.outer)
        return true;
    AUTO_FREE char *outer_name = class_external_name(outer);
    AUTO_FREE char *inner_name = class_external_name(inner);
    throw_new(thread, "java/lang/IncompatibleClassChangeError",
              "%s and %s disagree on InnerClasses attribute", outer_name, inner_name);
    return false;
}

BUILTIN(class_declaring_class, CLASS, "getDeclaringClass0", NULL) {
    Class *class = class_argument(arguments[0]);
    unsigned index = find_inner_class(class, class).outer;
    const Class *outer = index ? resolve_class(thread, class, index) : NULL;
    return mirror_value(outer && check_outer_class_agrees(thread, outer, class, true) ? outer : NULL);
}

BUILTIN(class_simple_binary_name, CLASS, "getSimpleBinaryName0", NULL) {
    const Class *class = class_argument(arguments[0]);
    unsigned index = find_inner_class(class, class).simple_name;
    return ref_value(index ? string_intern_symbol(thread, constant_utf8(class, index)) : 0);
}

BUILTIN(class_declared_classes, CLASS, "getDeclaredClasses0", NULL) {
    Class *class = class_argument(arguments[0]);
    const uint8_t *table = class_attribute(class, "InnerClasses");
    size_t limit = table ? read_u16(table) : 0, count = 0;
    AUTO_FREE Class **members = allocate_zeroed(limit * sizeof(Class *));
    for (size_t i = 0; i < limit && !thread->exception; i++) {
        InnerClass entry = inner_class_at(table, i);
        if (entry.outer && constant_text(class, entry.outer) == class->name)
            members[count++] = resolve_class(thread, class, entry.inner);
    }
    return mirror_list(thread, members, count);
}

// The class, and the name and descriptor of the method if there is one.
BUILTIN(class_enclosing_method, CLASS, "getEnclosingMethod0", NULL) {
    Class *class = class_argument(arguments[0]);
    const uint8_t *body = class_attribute(class, "EnclosingMethod");
    const Class *outer = body ? resolve_class(thread, class, read_u16(body)) : NULL;
    if (!outer)
        return ref_value(0);
    Handle result = handle_new(thread, reflection_new_array(thread, jdk_object_class, 3));
    unsigned method = read_u16(body + 2);
    reflection_store_element(thread, result, 0, class_mirror(outer));
    for (size_t i = 0; method && i < 2 && !thread->exception; i++) {
        const Symbol *text = constant_utf8(class, read_u16(constant_data(class, method) + 2 * i));
        reflection_store_element(thread, result, (int32_t)i + 1, string_intern_symbol(thread, text));
    }
    return ref_value(*result);
}

BUILTIN(class_get_nest_host, CLASS, "getNestHost0", NULL) {
    return mirror_value(class_nest_host(thread, class_argument(arguments[0])));
}

BUILTIN(reflection_are_nest_mates, REFLECTION, "areNestMates", NULL) {
    const Class *host = class_nest_host(thread, class_argument(arguments[0]));
    return int_value(host == class_nest_host(thread, class_argument(arguments[1])));
}

// The classes of a NestMembers or PermittedSubclasses attribute, less those that cannot be loaded. With a
// `nest_host`, that comes first, and classes of other nests are left out.
static Value listed_classes(Thread *thread, Class *class, const uint8_t *list, Class *nest_host) {
    size_t limit = list ? read_u16(list) : 0, count = 0;
    AUTO_FREE Class **found = allocate_zeroed((limit + 1) * sizeof(Class *));
    if (nest_host)
        found[count++] = nest_host;
    for (size_t i = 1; i <= limit; i++) {
        Class *listed = resolve_class(thread, class, read_u16(list + 2 * i));
        if (!listed && exception_is(thread, "java/lang/VirtualMachineError"))
            break;
        thread->exception = 0;
        if (listed && listed->file && (!nest_host || class_nest_host(thread, listed) == nest_host))
            found[count++] = listed;
    }
    return mirror_list(thread, found, count);
}

BUILTIN(class_nest_members, CLASS, "getNestMembers0", NULL) {
    Class *host = class_nest_host(thread, class_argument(arguments[0]));
    return listed_classes(thread, host, class_attribute(host, "NestMembers"), host);
}

BUILTIN(class_permitted_subclasses, CLASS, "getPermittedSubclasses0", NULL) {
    enum { FIRST_SEALED_VERSION = 61 };
    Class *class = class_argument(arguments[0]);
    const uint8_t *list =
        class->major_version >= FIRST_SEALED_VERSION ? class_attribute(class, "PermittedSubclasses") : NULL;
    return list ? listed_classes(thread, class, list, NULL) : ref_value(0);
}
