// One compilation: what is asked for, the memory it works in, and what the result takes for granted.
//
// The compiling thread is RUNNING and polls now and then, so objects move. Object constants are held in that
// thread's handles: open a HANDLE_SCOPE before ssa_build, and keep it until the code is installed.
#pragma once

#include "compiler/compiler.h"
#include "runtime/threads/thread.h"

#include <setjmp.h>

// A growing array in a compilation's memory. A zeroed one is empty.
#define LIST(Type) \
    struct { \
        Type *items; \
        uint32_t count, capacity; \
    }
#define LIST_PUSH(compilation, list, ...) \
    do { \
        if ((list).count == (list).capacity) \
            (list).items = compilation_grow(compilation, (list).items, &(list).capacity, \
                                            sizeof(__typeof__(*(list).items))); \
        (list).items[(list).count++] = (__VA_ARGS__); \
    } while (0)

// `count` zeroed elements that live as long as the compilation.
#define COMPILATION_NEW(compilation, Type, count) \
    ((Type *)compilation_allocate(compilation, sizeof(Type) * (count)))

typedef enum AssumptionKind {
    ASSUME_NOT_OVERRIDDEN,   // `method` lacks METHOD_OVERRIDDEN
    ASSUME_NO_SUBCLASS,      // `class` has no first_subclass
    ASSUME_CALL_SITE_TARGET, // the target of `call_site` is `target`
    ASSUME_NO_SCOPE_CLOSES,  // a @Scoped method is part of the code: see hooks.scope_closing
    ASSUME_CLASS_ALIVE,      // the code names `class`, whose loader can be unloaded
} AssumptionKind;

typedef struct Assumption {
    AssumptionKind kind;
    Method *method;
    Class *class;
    Handle call_site, target;
} Assumption;

enum { NO_OSR_BCI = -1 };

typedef struct Compilation {
    // The request. The rest starts as zeros.
    Thread *thread;
    Method *method;
    Tier tier;
    int32_t osr_bci; // the loop header at which the code is entered, or NO_OSR_BCI
    bool for_image;
    bool (*may_fold)(const Field *field); // for an image; see compiler_compile_for_image

    jmp_buf bail_out;            // set with setjmp before ssa_build
    const char *bail_out_reason; // a string constant

    // They held when they were made. The installer checks them again.
    LIST(Assumption) assumptions;
    uint32_t bytecode_size;    // of the method and all that was inlined
    LIST(Method *) unprofiled; // what tier 4 calls or inlines often, without a mature profile

    char *free, *limit;
    struct MemoryChunk *chunks;
} Compilation;

void *compilation_allocate_slow(Compilation *compilation, size_t size) __attribute__((returns_nonnull));

// Zeroed memory, aligned to 8 bytes.
static inline void *compilation_allocate(Compilation *compilation, size_t size) {
    size = align_up(size, 8);
    if (UNLIKELY(size >= (size_t)(compilation->limit - compilation->free)))
        return compilation_allocate_slow(compilation, size);
    compilation->free += size;
    return compilation->free - size;
}

// For LIST_PUSH.
void *compilation_grow(Compilation *compilation, const void *items, uint32_t *capacity, size_t item_size);
// Frees all of the compilation's memory.
void compilation_release(Compilation *compilation);

// Gives up on the method, through longjmp.
_Noreturn void compilation_bail_out(Compilation *compilation, const char *reason);

// Records an assumption, unless it is there already.
void compilation_assume(Compilation *compilation, Assumption assumption);
// Records ASSUME_CLASS_ALIVE if the class needs it.
void compilation_use_class(Compilation *compilation, Class *class);
