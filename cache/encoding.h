// The encoding that profiles and image headers share. A number is unsigned LEB128. A text is its length plus
// one, its bytes and a NUL, so that a reader can use it in place; a lone 0 stands for no text.
#pragma once

#include "runtime/base/errors.h"

// A zeroed one is empty; release it with free(writer.items).
typedef VECTOR(uint8_t) Writer;

void write_bytes(Writer *writer, const void *bytes, size_t size);
void write_number(Writer *writer, uint64_t number);
void write_text(Writer *writer, const char *text); // may be NULL

// Reading past the end or meeting a malformed item sets `failed`, and from then on gives zeros and empty
// texts. So a decoder checks once, when it is done.
typedef struct Reader {
    const uint8_t *next, *end;
    bool failed;
} Reader;

uint64_t read_number(Reader *reader);
// A number that must be below `limit`.
uint64_t read_index(Reader *reader, uint64_t limit);
// How many items follow. Each takes a byte at least, which bounds what a damaged file makes us allocate.
size_t read_count(Reader *reader);
const char *read_text(Reader *reader); // never NULL
const char *read_optional_text(Reader *reader);

// The 64-bit hash by which the formats identify content.
uint64_t content_hash(const void *bytes, size_t size);

// Appends one Zstandard frame that carries its size and a checksum.
void write_compressed(Writer *writer, const void *bytes, size_t size, int level);
// The content of such a frame, which the caller frees, or NULL if it is damaged.
uint8_t *decompress(const void *frame, size_t frame_size, size_t *size);
