// Loops over arrays, in portable C. They work on 8 or 16 bytes at a time.
#include "compiler/ssa/bulk.h"

#include "runtime/classes/class.h"
#include "runtime/heap/heap.h"

#include <string.h>

static uint64_t word_at(const void *address) {
    uint64_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

void bulk_move_bytes(Ref source, int64_t source_offset, Ref target, int64_t target_offset, int64_t size) {
    memmove(bulk_address(target, target_offset), bulk_address(source, source_offset), (size_t)size);
}

static bool elements_fit(const Ref *elements, int32_t count, const Class *component) {
    for (int32_t i = 0; i < count; i++) {
        Ref element = elements[i];
        if (element && !class_is_subtype(object_class(element), component))
            return false;
    }
    return true;
}

int32_t bulk_copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length) {
    const Class *from = object_class(source);
    const Class *to = object_class(target);
    if (!class_is_array(from) || !class_is_array(to) || from->element_type != to->element_type ||
        !bulk_holds(source, source_index, length) || !bulk_holds(target, target_index, length))
        return BULK_DECLINED;
    unsigned shift = type_size_shift(to->element_type);
    size_t size = (size_t)length << shift;
    int64_t start = array_data_offset(to->element_type);
    char *input = bulk_address(source, start + ((int64_t)source_index << shift));
    char *output = bulk_address(target, start + ((int64_t)target_index << shift));
    if (from == to || class_is_subtype(from, to)) {
        memmove(output, input, size);
    } else {
        // What is checked must be what is stored, even while another thread writes the source.
        Ref checked[256];
        if ((size_t)length > COUNT_OF(checked) ||
            !elements_fit(memcpy(checked, input, size), length, to->component))
            return BULK_DECLINED;
        memcpy(output, checked, size);
    }
    if (to->element_type == TYPE_REFERENCE && size)
        card_mark_range(output, size);
    return 0;
}

int32_t bulk_bytes_equal(Ref first, Ref second) {
    int32_t length = array_length(first);
    return length == array_length(second) &&
           memcmp(ARRAY_DATA(char, first), ARRAY_DATA(char, second), (size_t)length) == 0;
}

int32_t bulk_index_of_byte(Ref bytes, int32_t value, int32_t start, int32_t end) {
    if (start >= end)
        return -1;
    if (start < 0 || end > array_length(bytes))
        return BULK_DECLINED;
    const char *text = ARRAY_DATA(char, bytes);
    const char *found = memchr(text + start, value, (size_t)(end - start));
    return found ? (int32_t)(found - text) : -1;
}

int32_t bulk_count_positives(Ref bytes, int32_t start, int32_t length) {
    if (!bulk_holds(bytes, start, length))
        return BULK_DECLINED;
    const int8_t *text = ARRAY_DATA(int8_t, bytes) + start;
    int32_t count = 0;
    while (count <= length - 16 &&
           !((word_at(text + count) | word_at(text + count + 8)) & 0x8080808080808080))
        count += 16;
    while (count < length && text[count] >= 0)
        count++;
    return count;
}

typedef uint8_t EightBytes __attribute__((vector_size(8), aligned(1)));
typedef uint16_t EightCharacters __attribute__((vector_size(16), aligned(1)));

int32_t bulk_inflate(Ref bytes, int32_t start, Ref characters, int32_t target_start, int32_t length) {
    if (!bulk_holds(bytes, start, length) || !bulk_holds(characters, target_start, length))
        return BULK_DECLINED;
    const uint8_t *input = ARRAY_DATA(uint8_t, bytes) + start;
    uint16_t *output = ARRAY_DATA(uint16_t, characters) + target_start;
    int32_t i = 0;
    for (; i <= length - 8; i += 8)
        *(EightCharacters *)(output + i) =
            __builtin_convertvector(*(const EightBytes *)(input + i), EightCharacters);
    for (; i < length; i++)
        output[i] = input[i];
    return 0;
}

// Stops at the first character above `highest`, which is 127 or 255.
static int32_t narrow(Ref characters, int32_t start, Ref bytes, int32_t target_start, int32_t length,
                      uint16_t highest) {
    if (!bulk_holds(characters, start, length) || !bulk_holds(bytes, target_start, length))
        return BULK_DECLINED;
    const uint16_t *input = ARRAY_DATA(uint16_t, characters) + start;
    uint8_t *output = ARRAY_DATA(uint8_t, bytes) + target_start;
    int32_t i = 0;
    for (; i <= length - 8 &&
           !((word_at(input + i) | word_at(input + i + 4)) & ~(highest * 0x0001000100010001ULL));
         i += 8)
        *(EightBytes *)(output + i) =
            __builtin_convertvector(*(const EightCharacters *)(input + i), EightBytes);
    for (; i < length && input[i] <= highest; i++)
        output[i] = (uint8_t)input[i];
    return i;
}

int32_t bulk_compress(Ref characters, int32_t start, Ref bytes, int32_t target_start, int32_t length) {
    return narrow(characters, start, bytes, target_start, length, UINT8_MAX);
}

int32_t bulk_encode_ascii(Ref characters, int32_t start, Ref bytes, int32_t target_start, int32_t length) {
    return narrow(characters, start, bytes, target_start, length, INT8_MAX);
}
