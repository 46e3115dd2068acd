// Making and reading java.lang.String objects.
#include "runtime/jdk/strings.h"

#include "runtime/heap/heap.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/string_content.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>

static JDK_FIELD(value_field, "java/lang/String", "value", "[B");
static JDK_FIELD(coder_field, "java/lang/String", "coder", "B");

enum { REPLACEMENT_CHARACTER = 0xFFFD };

StringContent string_content(Ref string) {
    Ref value = object_get_ref(string, value_field);
    return (StringContent){ARRAY_DATA(uint8_t, value), (size_t)array_length(value),
                           OBJECT_FIELD(uint8_t, string, coder_field)};
}

Ref string_from_content(Thread *thread, StringContent content) {
    HANDLE_SCOPE(thread);
    int32_t size = content.size > INT32_MAX ? INT32_MAX : (int32_t)content.size; // too large either way
    Handle value = handle_new(thread, heap_new_array(thread, class_primitive_array(TYPE_BYTE), size));
    Ref string = *value ? heap_new_object(thread, jdk_string_class) : 0;
    if (!string)
        return 0;
    memcpy(ARRAY_DATA(uint8_t, *value), content.bytes, content.size);
    object_set_ref(string, value_field, *value);
    OBJECT_FIELD(uint8_t, string, coder_field) = content.is_wide;
    return string;
}

// Narrows the characters to bytes, in place, if all of them fit.
static StringContent compact(uint16_t *characters, size_t length) {
    uint8_t *bytes = (uint8_t *)characters;
    for (size_t i = 0; i < length; i++)
        if (characters[i] > UINT8_MAX)
            return (StringContent){bytes, length * 2, true};
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)characters[i];
    return (StringContent){bytes, length, false};
}

// Decodes the code point at *position, and moves past it.
static uint32_t decode(const uint8_t *bytes, size_t length, size_t *position) {
    uint8_t first = bytes[(*position)++];
    if (first < 0x80)
        return first;
    if (first < 0xC0 || first >= 0xF8)
        return REPLACEMENT_CHARACTER;
    unsigned following = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
    uint32_t code_point = first & (0x3F >> following);
    for (; following > 0; following--) {
        if (*position == length || (bytes[*position] & 0xC0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code_point = code_point << 6 | (bytes[(*position)++] & 0x3F);
    }
    return code_point <= 0x10FFFF ? code_point : REPLACEMENT_CHARACTER;
}

StringContent string_content_from_utf8(const char *text, size_t length, void **storage) {
    const uint8_t *bytes = (const uint8_t *)text;
    uint8_t seen = 0;
    for (size_t i = 0; i < length; i++)
        seen |= bytes[i];
    if (seen < 0x80)
        return (StringContent){bytes, length, false};

    uint16_t *characters = *storage = reallocate(NULL, length * sizeof *characters);
    size_t count = 0;
    for (size_t position = 0; position < length;) {
        uint32_t code_point = decode(bytes, length, &position);
        if (code_point > 0xFFFF) {
            characters[count++] = (uint16_t)(0xD800 + ((code_point - 0x10000) >> 10));
            code_point = 0xDC00 + (code_point & 0x3FF);
        }
        characters[count++] = (uint16_t)code_point;
    }
    return compact(characters, count);
}

Ref string_from_utf8(Thread *thread, const char *text, size_t length) {
    AUTO_FREE void *storage = NULL;
    return string_from_content(thread, string_content_from_utf8(text, length, &storage));
}

Ref string_from_text(Thread *thread, const char *text) {
    return string_from_utf8(thread, text, strlen(text));
}

Ref string_from_utf16(Thread *thread, const uint16_t *characters, size_t length) {
    AUTO_FREE uint16_t *copy = reallocate(NULL, length * sizeof *copy);
    memcpy(copy, characters, length * sizeof *copy);
    return string_from_content(thread, compact(copy, length));
}

static uint16_t character_at(StringContent content, int32_t index) {
    return content.is_wide ? ((const uint16_t *)content.bytes)[index] : content.bytes[index];
}

int32_t string_length(Ref string) {
    StringContent content = string_content(string);
    return (int32_t)(content.size >> content.is_wide);
}

uint16_t string_char_at(Ref string, int32_t index) {
    return character_at(string_content(string), index);
}

// Modified UTF-8 gives NUL two bytes.
static unsigned encoded_size(uint16_t character) {
    return character != 0 && character < 0x80 ? 1 : character < 0x800 ? 2 : 3;
}

size_t string_utf8_length(Ref string, int32_t start, int32_t count) {
    StringContent content = string_content(string);
    size_t size = 0;
    for (int32_t i = start; i < start + count; i++)
        size += encoded_size(character_at(content, i));
    return size;
}

void string_write_utf8(Ref string, int32_t start, int32_t count, char *output) {
    static const uint8_t first_byte_marks[] = {0x00, 0xC0, 0xE0};
    StringContent content = string_content(string);
    for (int32_t i = start; i < start + count; i++) {
        uint16_t character = character_at(content, i);
        unsigned following = encoded_size(character) - 1;
        *output++ = (char)(first_byte_marks[following] | character >> (6 * following));
        while (following-- > 0)
            *output++ = (char)(0x80 | ((character >> (6 * following)) & 0x3F));
    }
    *output = '\0';
}

char *string_to_text(Ref string) {
    int32_t length = string_length(string);
    char *text = reallocate(NULL, string_utf8_length(string, 0, length) + 1);
    string_write_utf8(string, 0, length, text);
    return text;
}

const Symbol *string_to_symbol(Ref string) {
    AUTO_FREE char *text = string_to_text(string);
    return symbol_of(text);
}
