// The vocabulary that every layer shares: references, Java values, and the names of the main structures.
//
// Conventions for all of the runtime:
// - A function that takes a Thread may collect garbage, and so move objects, unless its comment says
//   "never collects". A function that takes none never does. Keep a Ref across such a call in a Handle.
// - A function that can throw leaves the exception in thread->exception and returns NULL, 0 or false.
// - State that an image keeps lives in the region or in a SAVED variable. It never points outside the region.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Class Class;
typedef struct Field Field;
typedef struct Frame Frame;
typedef struct Loader Loader;
typedef struct Method Method;
typedef struct Module Module;
typedef struct Package Package;
typedef struct Symbol Symbol;
typedef struct Thread Thread;

// An object's distance from the region's base in units of 8 bytes. 0 is null.
typedef uint32_t Ref;

// The address of a Ref that the collector updates. A JNI jobject is one, with NULL for null.
typedef Ref *Handle;

typedef void (*RefVisitor)(Ref *slot, void *context);

// The primitive types have the numbers that the newarray instruction gives them.
typedef enum __attribute__((packed)) BasicType {
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_REFERENCE,
    TYPE_VOID,
    TYPE_LIMIT
} BasicType;

// Types narrower than int are held in `i`, extended as the JVM extends them.
typedef union Value {
    int64_t j;
    int32_t i;
    float f;
    double d;
    Ref ref;
} Value;

static inline bool type_is_wide(BasicType type) {
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

// The logarithm of the size of a field or array element.
static inline unsigned type_size_shift(BasicType type) {
    return type == TYPE_REFERENCE ? 2 : type & 3;
}

// Marks a global that an image saves and restores byte for byte. An image only serves the executable that
// built it, so the layout always agrees.
#define SAVED __attribute__((section("aotc_saved")))

// Adds a constant to the table `name`, which the linker gathers from all files.
#define TABLE_ENTRY(name) __attribute__((section(#name), used, aligned(8)))
#define TABLE_FOR_EACH(Type, entry, name) \
    extern const Type __start_##name[], __stop_##name[]; \
    for (const Type *entry = __start_##name; entry < __stop_##name; entry++)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))

static inline size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline uint16_t read_u16(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t read_u32(const uint8_t *bytes) {
    return (uint32_t)read_u16(bytes) << 16 | read_u16(bytes + 2);
}
