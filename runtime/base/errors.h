// Ways to end the process with a message, and allocation that cannot fail.
#pragma once

#include "runtime/base/types.h"

// For a mistake of the user's: prints "aotc: <message>" and exits with status 1.
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

// For a fault in aotc: prints the message and the current Java stack, and aborts.
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

// An invariant that is checked in every build.
#define CHECK(condition) (LIKELY(condition) ? (void)0 : fatal("%s:%d: %s", __FILE__, __LINE__, #condition))

// C heap memory, released with free(). These end the process when there is none left.
void *allocate_zeroed(size_t size) __attribute__((malloc, returns_nonnull));
void *reallocate(void *memory, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

// Frees a pointer variable when it goes out of scope.
#define AUTO_FREE __attribute__((cleanup(free_variable)))
void free_variable(void *variable);

// A growing array on the C heap. A zeroed one is empty; release it with free(vector.items).
#define VECTOR(Type) \
    struct { \
        Type *items; \
        size_t count, capacity; \
    }
#define VECTOR_PUSH(vector, ...) \
    do { \
        if ((vector).count == (vector).capacity) { \
            (vector).capacity = (vector).capacity * 2 + 8; \
            (vector).items = \
                reallocate((vector).items, (vector).capacity * sizeof(__typeof__(*(vector).items))); \
        } \
        (vector).items[(vector).count++] = (__VA_ARGS__); \
    } while (0)
