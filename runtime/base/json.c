// Writing JSON.
#include "runtime/base/json.h"

#include <stdint.h>

// The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0.
static size_t sequence_length(const uint8_t *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t point = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3F);
    }
    return point >= smallest[length] && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF) ? length : 0;
}

void json_write_string(FILE *output, const char *text) {
    fputc('"', output);
    for (const uint8_t *next = (const uint8_t *)text; *next;) {
        size_t length = *next < 0x80 ? 1 : sequence_length(next);
        if (length == 0)
            fputs("\\ufffd", output);
        else if (*next == '"' || *next == '\\')
            fprintf(output, "\\%c", *next);
        else if (*next < ' ')
            fprintf(output, "\\u%04x", *next);
        else
            fwrite(next, 1, length, output);
        next += length ? length : 1;
    }
    fputc('"', output);
}
