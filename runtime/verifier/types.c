// Verification types and their assignability (JVMS 4.10.1.2).
#include "runtime/verifier/internal.h"

#include <string.h>

static const char *name_of(Type type) {
    return region_address(type.place);
}

static Type class_type(const char *name, size_t length) {
    return (Type){.place = region_offset(name), .length = (uint16_t)length, .kind = KIND_OBJECT};
}

Type type_of_name(const Symbol *name) {
    return class_type(name->text, name->length);
}

Type type_of_constant(Verifier *verifier, unsigned index) {
    if (constant_tag(verifier->class, index) != CONSTANT_CLASS)
        verifier_fail(verifier, "Illegal type at constant pool entry");
    // Only this constant names a hidden class.
    if (index == verifier->class->this_index)
        return verifier->self;
    Text name = constant_raw_class_name(verifier->class, index);
    return name.start[0] == '[' ? type_read_descriptor(&name.start) : class_type(name.start, name.length);
}

static Type widen(Type type) {
    return !type.dimensions && type.kind >= KIND_BOOLEAN ? type_of_kind(KIND_INT) : type;
}

Type type_read_descriptor(const char **text) {
    const char *at = *text;
    Type type = {0};
    uint8_t dimensions = 0;
    for (; *at == '['; at++)
        dimensions++;
    switch (*at) {
    case 'I': type.kind = KIND_INT; break;
    case 'F': type.kind = KIND_FLOAT; break;
    case 'D': type.kind = KIND_DOUBLE; break;
    case 'J': type.kind = KIND_LONG; break;
    case 'Z': type.kind = KIND_BOOLEAN; break;
    case 'B': type.kind = KIND_BYTE; break;
    case 'C': type.kind = KIND_CHAR; break;
    case 'S': type.kind = KIND_SHORT; break;
    default:
        type = class_type(at + 1, (size_t)((const char *)rawmemchr(at, ';') - at) - 1);
        at += type.length + 1;
    }
    type.dimensions = dimensions;
    *text = at + 1;
    return widen(type);
}

Type type_component(Type array) {
    array.dimensions--;
    return widen(array);
}

static bool is_same_name(Type first, Type second) {
    return first.length == second.length && memcmp(name_of(first), name_of(second), first.length) == 0;
}

bool type_equals(Type first, Type second) {
    return first.bits == second.bits ||
           (first.kind == KIND_OBJECT && second.kind == KIND_OBJECT &&
            first.dimensions == second.dimensions && is_same_name(first, second));
}

bool type_has_name(Type type, const Symbol *name) {
    return type_equals(type, type_of_name(name));
}

// The class of the type's name, whatever its dimensions.
static const Class *load(Verifier *verifier, Type type) {
    if (is_same_name(type, verifier->self))
        return verifier->class;
    const Symbol *name = symbol_acquire(name_of(type), type.length);
    const Class *class = loader_load(verifier->thread, verifier->class->loader, name);
    symbol_release(name);
    if (!class)
        verifier_abandon(verifier);
    return class;
}

bool type_is_assignable(Verifier *verifier, Type from, Type to) {
    if (type_is(to, KIND_TOP) || type_equals(from, to))
        return true;
    if (type_is(from, KIND_NULL))
        return type_is_initialized_reference(to);
    if (to.kind != KIND_OBJECT || from.dimensions < to.dimensions)
        return false;
    bool is_from_array = from.dimensions > to.dimensions;
    if (!is_from_array && from.kind != KIND_OBJECT)
        return false;
    if (is_same_name(to, verifier->object))
        return true;
    const Class *target = load(verifier, to);
    if (is_from_array)
        return class_is_interface(target) && class_is_subtype(class_primitive_array(TYPE_INT), target);
    // Interfaces are checked when they are called.
    return class_is_interface(target) || class_is_subtype(load(verifier, from), target);
}

char *type_describe(Type type) {
    static const char *const words[] = {
        [KIND_TOP] = "top",
        [KIND_INT] = "integer",
        [KIND_FLOAT] = "float",
        [KIND_DOUBLE] = "double",
        [KIND_LONG] = "long",
        [KIND_NULL] = "null",
        [KIND_UNINITIALIZED_THIS] = "uninitializedThis",
        [KIND_HIGH_HALF] = "half of a long or double",
    };
    static const char letters[] = {
        [KIND_INT] = 'I',     [KIND_FLOAT] = 'F', [KIND_DOUBLE] = 'D', [KIND_LONG] = 'J',
        [KIND_BOOLEAN] = 'Z', [KIND_BYTE] = 'B',  [KIND_CHAR] = 'C',   [KIND_SHORT] = 'S'};
    char brackets[MAXIMUM_DIMENSIONS + 1] = {0};
    memset(brackets, '[', type.dimensions);
    if (type.kind == KIND_OBJECT)
        return format_text(type.dimensions ? "'%sL%.*s;'" : "'%s%.*s'", brackets, type.length, name_of(type));
    if (type.dimensions)
        return format_text("'%s%c'", brackets, letters[type.kind]);
    return type.kind == KIND_UNINITIALIZED ? format_text("uninitialized %u", type.place)
                                           : format_text("%s", words[type.kind]);
}
