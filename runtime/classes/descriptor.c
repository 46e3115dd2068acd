// Reading descriptors that are known to be well formed.
#include "runtime/classes/descriptor.h"

#include "runtime/base/errors.h"
#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"

#include <string.h>

static const struct {
    char letter;
    char name[8];
} types[TYPE_LIMIT] = {
    [TYPE_BOOLEAN] = {'Z', "boolean"}, [TYPE_CHAR] = {'C', "char"}, [TYPE_FLOAT] = {'F', "float"},
    [TYPE_DOUBLE] = {'D', "double"},   [TYPE_BYTE] = {'B', "byte"}, [TYPE_SHORT] = {'S', "short"},
    [TYPE_INT] = {'I', "int"},         [TYPE_LONG] = {'J', "long"}, [TYPE_REFERENCE] = {'L', "object"},
    [TYPE_VOID] = {'V', "void"},
};

char type_descriptor_letter(BasicType type) {
    return types[type].letter;
}

const char *type_name(BasicType type) {
    return types[type].name;
}

BasicType descriptor_type(const char *text) {
    switch (*text) {
    case 'Z': return TYPE_BOOLEAN;
    case 'C': return TYPE_CHAR;
    case 'F': return TYPE_FLOAT;
    case 'D': return TYPE_DOUBLE;
    case 'B': return TYPE_BYTE;
    case 'S': return TYPE_SHORT;
    case 'I': return TYPE_INT;
    case 'J': return TYPE_LONG;
    case 'V': return TYPE_VOID;
    default: return TYPE_REFERENCE;
    }
}

const char *descriptor_skip(const char *text) {
    while (*text == '[')
        text++;
    return (*text == 'L' ? strchr(text, ';') : text) + 1;
}

const char *descriptor_return_type(const char *method_descriptor) {
    // A class name may itself hold a parenthesis.
    const char *text = method_descriptor + 1;
    while (*text != ')')
        text = descriptor_skip(text);
    return text + 1;
}

unsigned descriptor_parameter_slots(const char *method_descriptor) {
    unsigned slots = 0;
    for (const char *text = method_descriptor + 1; *text != ')'; text = descriptor_skip(text))
        slots += *text == 'J' || *text == 'D' ? 2 : 1;
    return slots;
}

char *descriptor_external_name(const char *text) {
    size_t dimensions = strspn(text, "[");
    text += dimensions;
    const char *name = *text == 'L' ? text + 1 : type_name(descriptor_type(text));
    size_t length = strcspn(name, ";");
    char *result = allocate_zeroed(length + 2 * dimensions + 1);
    char *end = mempcpy(result, name, length);
    while (dimensions--)
        end = stpcpy(end, "[]");
    return name_replace(result, '/', '.');
}

Class *descriptor_load_class(Thread *thread, Loader *loader, const char *text) {
    BasicType type = descriptor_type(text);
    if (type != TYPE_REFERENCE)
        return class_primitive(type);
    size_t trimmed = *text == 'L';
    const Symbol *name = symbol_acquire(text + trimmed, (size_t)(descriptor_skip(text) - text) - 2 * trimmed);
    Class *class = loader_load(thread, loader, name);
    symbol_release(name);
    return class;
}
