// Reading a constant pool, and the attributes that index it. A Utf8 constant is interned on first use.
#include "runtime/classes/internal.h"

#include <string.h>

unsigned constant_size(unsigned tag) {
    static const uint8_t sizes[] = {
        [CONSTANT_UTF8] = 2,           [CONSTANT_INTEGER] = 4,
        [CONSTANT_FLOAT] = 4,          [CONSTANT_LONG] = 8,
        [CONSTANT_DOUBLE] = 8,         [CONSTANT_CLASS] = 2,
        [CONSTANT_STRING] = 2,         [CONSTANT_FIELD] = 4,
        [CONSTANT_METHOD] = 4,         [CONSTANT_INTERFACE_METHOD] = 4,
        [CONSTANT_NAME_AND_TYPE] = 4,  [CONSTANT_METHOD_HANDLE] = 3,
        [CONSTANT_METHOD_TYPE] = 2,    [CONSTANT_DYNAMIC] = 4,
        [CONSTANT_INVOKE_DYNAMIC] = 4,
    };
    return tag < COUNT_OF(sizes) ? sizes[tag] : 0;
}

const Symbol *constant_utf8(const Class *class, unsigned index) {
    const Symbol *symbol = __atomic_load_n(&class->resolved[index], __ATOMIC_ACQUIRE);
    if (!symbol) {
        Text text = constant_raw_text(class, index);
        symbol = loader_intern(class->loader, text.start, text.length);
        __atomic_store_n(&class->resolved[index], (void *)symbol, __ATOMIC_RELEASE);
    }
    return symbol;
}

const Symbol *constant_text(const Class *class, unsigned index) {
    return constant_utf8(class, read_u16(constant_data(class, index)));
}

Value constant_number(const Class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    uint64_t bits = read_u32(data);
    if (data[-1] == CONSTANT_LONG || data[-1] == CONSTANT_DOUBLE)
        bits = bits << 32 | read_u32(data + 4);
    return (Value){.j = (int64_t)bits};
}

MemberConstant constant_member(const Class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    const uint8_t *pair = constant_data(class, read_u16(data + 2));
    return (MemberConstant){constant_utf8(class, read_u16(pair)), constant_utf8(class, read_u16(pair + 2)),
                            read_u16(data)};
}

const uint8_t *constant_bootstrap_method(const Class *class, unsigned bootstrap_index) {
    const uint8_t *entry = attribute_find(class, class->attributes, "BootstrapMethods", NULL) + 2;
    while (bootstrap_index--)
        entry += 4 + 2 * read_u16(entry + 2);
    return entry;
}

// The next attribute of that name among the `*remaining` that start at `*at`.
static const uint8_t *next_attribute(const Class *class, const uint8_t **at, unsigned *remaining,
                                     const char *name) {
    size_t name_length = strlen(name);
    while (*remaining) {
        Text text = constant_raw_text(class, read_u16(*at));
        const uint8_t *body = *at + 6;
        *at = body + read_u32(body - 4);
        --*remaining;
        if (text.length == name_length && memcmp(text.start, name, name_length) == 0)
            return body;
    }
    return NULL;
}

const uint8_t *attribute_find(const Class *class, Attributes attributes, const char *name, uint32_t *length) {
    if (!attributes)
        return NULL;
    unsigned remaining = read_u16(attributes);
    const uint8_t *at = attributes + 2;
    const uint8_t *body = next_attribute(class, &at, &remaining, name);
    // An attribute that is younger than the class file has no meaning in it, and was not checked.
    if (!body || class->major_version < attribute_first_version(name))
        return NULL;
    if (length)
        *length = read_u32(body - 4);
    return body;
}

int method_line_number(const Method *method, uint32_t bci) {
    if (!method->code_attributes)
        return -1;
    unsigned remaining = read_u16(method->code_attributes), best_start = 0;
    const uint8_t *at = method->code_attributes + 2;
    int line = -1;
    for (const uint8_t *table;
         (table = next_attribute(method->holder, &at, &remaining, "LineNumberTable"));) {
        for (const uint8_t *entry = table + 2; entry < at; entry += 4) {
            unsigned start = read_u16(entry);
            if (start == bci)
                return read_u16(entry + 2);
            if (start < bci && start >= best_start) {
                best_start = start;
                line = read_u16(entry + 2);
            }
        }
    }
    return line;
}
