// The syntax of names and descriptors.
#include "runtime/classes/names.h"

#include <string.h>

enum { ENDS_NAME = 1, ANGLE_BRACKET = 2 };

static const uint8_t character_kinds[256] = {
    ['.'] = ENDS_NAME, [';'] = ENDS_NAME,     ['['] = ENDS_NAME,
    ['/'] = ENDS_NAME, ['<'] = ANGLE_BRACKET, ['>'] = ANGLE_BRACKET,
};

// Whether none of eight bytes is zero or above 127.
static bool is_plain_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - 0x0101010101010101)) & 0x8080808080808080);
}

bool text_is_modified_utf8(Text text, bool allow_overlong) {
    const uint8_t *at = (const uint8_t *)text.start, *end = at + text.length;
    while (end - at >= 8 && is_plain_word(at))
        at += 8;
    if (end - at < 8 && text.length >= 8 && is_plain_word(end - 8))
        return true;
    while (at < end) {
        unsigned first = *at++;
        if (first && first < 0x80)
            continue;
        if (first < 0xC0 || first >= 0xF0)
            return false;
        bool is_long = first >= 0xE0;
        unsigned value = first & (is_long ? 0x0F : 0x1F);
        for (int i = 0; i <= is_long; i++) {
            if (at == end || (*at & 0xC0) != 0x80)
                return false;
            value = value << 6 | (*at++ & 0x3F);
        }
        if (!allow_overlong && (is_long ? value < 0x800 : value && value < 0x80))
            return false;
    }
    return true;
}

static const char *skip_until(const char *at, const char *end, unsigned kinds) {
    while (at < end && !(character_kinds[(uint8_t)*at] & kinds))
        at++;
    return at;
}

static bool is_free_of(Text name, unsigned kinds) {
    return name.length && skip_until(name.start, name.start + name.length, kinds) == name.start + name.length;
}

bool name_is_field_name(Text name) {
    return is_free_of(name, ENDS_NAME);
}

bool name_is_method_name(Text name) {
    return is_free_of(name, ENDS_NAME | ANGLE_BRACKET) || text_is(name, "<init>") ||
           text_is(name, "<clinit>");
}

// The skip functions return where their subject ends, or NULL if there is none.
static const char *skip_class_name(const char *at, const char *end) {
    for (;; at++) {
        const char *part = at;
        at = skip_until(at, end, ENDS_NAME);
        if (at == part)
            return NULL;
        if (at == end || *at != '/')
            return at;
    }
}

static const char *skip_field_descriptor(const char *start, const char *end) {
    const char *at = start;
    while (at < end && *at == '[')
        at++;
    if (at == end || at - start > MAXIMUM_DIMENSIONS)
        return NULL;
    switch (*at) {
    case 'B':
    case 'C':
    case 'D':
    case 'F':
    case 'I':
    case 'J':
    case 'S':
    case 'Z': return at + 1;
    case 'L': at = skip_class_name(at + 1, end); return at && at < end && *at == ';' ? at + 1 : NULL;
    default: return NULL;
    }
}

bool name_is_field_descriptor(Text descriptor) {
    const char *end = descriptor.start + descriptor.length;
    return skip_field_descriptor(descriptor.start, end) == end;
}

bool name_is_class_name(Text name) {
    if (name.length && *name.start == '[')
        return name_is_field_descriptor(name);
    return skip_class_name(name.start, name.start + name.length) == name.start + name.length;
}

int name_measure_method_descriptor(Text descriptor) {
    const char *at = descriptor.start, *end = at + descriptor.length;
    if (at == end || *at++ != '(')
        return -1;
    int slots = 0;
    while (at && at < end && *at != ')') {
        slots += *at == 'J' || *at == 'D' ? 2 : 1;
        at = skip_field_descriptor(at, end);
    }
    if (!at || at == end)
        return -1;
    Text result = {at + 1, (size_t)(end - at) - 1};
    return text_is(result, "V") || name_is_field_descriptor(result) ? slots : -1;
}

char *name_replace(char *name, char from, char to) {
    for (char *at = name; *at; at++)
        if (*at == from)
            *at = to;
    return name;
}
