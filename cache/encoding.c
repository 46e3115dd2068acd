#include "cache/encoding.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

// No image is larger: its spaces all lie in the region's first 2 GB.
#define LARGEST_CONTENT ((size_t)1 << 31)

static uint8_t *make_room(Writer *writer, size_t size) {
    if (!writer->items || writer->capacity - writer->count < size) {
        writer->capacity = (writer->count + size) * 2 + 1;
        writer->items = reallocate(writer->items, writer->capacity);
    }
    return writer->items + writer->count;
}

void write_bytes(Writer *writer, const void *bytes, size_t size) {
    if (size)
        memcpy(make_room(writer, size), bytes, size);
    writer->count += size;
}

void write_number(Writer *writer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        VECTOR_PUSH(*writer, (uint8_t)(number | 0x80));
    VECTOR_PUSH(*writer, (uint8_t)number);
}

void write_text(Writer *writer, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    write_number(writer, size);
    write_bytes(writer, text, size);
}

static uint64_t reject(Reader *reader) {
    reader->failed = true;
    reader->next = reader->end;
    return 0;
}

uint64_t read_number(Reader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    return reject(reader);
}

uint64_t read_index(Reader *reader, uint64_t limit) {
    uint64_t index = read_number(reader);
    return index < limit ? index : reject(reader);
}

size_t read_count(Reader *reader) {
    uint64_t count = read_number(reader);
    return count <= (size_t)(reader->end - reader->next) ? count : reject(reader);
}

const char *read_optional_text(Reader *reader) {
    size_t size = read_count(reader);
    const char *text = (const char *)reader->next;
    if (!size)
        return NULL;
    if (text[size - 1] != '\0') {
        reject(reader);
        return NULL;
    }
    reader->next += size;
    return text;
}

const char *read_text(Reader *reader) {
    const char *text = read_optional_text(reader);
    if (!text)
        reject(reader);
    return text ? text : "";
}

uint64_t content_hash(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

void write_compressed(Writer *writer, const void *bytes, size_t size, int level) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    CHECK(context);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t bound = ZSTD_compressBound(size);
    size_t written = ZSTD_compress2(context, make_room(writer, bound), bound, bytes, size);
    if (ZSTD_isError(written))
        fail("cannot compress: %s", ZSTD_getErrorName(written));
    writer->count += written;
    ZSTD_freeCCtx(context);
}

uint8_t *decompress(const void *frame, size_t frame_size, size_t *size) {
    // The values that stand for an error or an unknown size are above the limit too.
    unsigned long long declared = ZSTD_getFrameContentSize(frame, frame_size);
    if (declared > LARGEST_CONTENT)
        return NULL;
    uint8_t *content = allocate_zeroed(declared + 1);
    *size = ZSTD_decompress(content, declared, frame, frame_size);
    if (*size == declared)
        return content;
    free(content);
    return NULL;
}
