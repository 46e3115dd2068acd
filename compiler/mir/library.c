// Opening libmir, and the memory of its contexts.
//
// A context keeps several hundred bytes for each instruction that it has seen, and cannot forget one
// function. So each thread replaces its context now and then. The code lies in memory of our own, and
// outlives it.
#include "compiler/mir/library.h"

#include "runtime/base/errors.h"
#include "runtime/memory/pages.h"
#include "runtime/memory/region.h"

#undef MAP_FAILED // libmir has its own
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CODE_CAPACITY = 1024 * MEGABYTE,
    CODE_MARGIN =
        64 * MEGABYTE, // for the compilations under way, since libmir ends the process if it runs out
    LARGEST_MAPPING = 16 * MEGABYTE,
    INSTRUCTIONS_PER_CONTEXT = 5000,
    OPTIMIZE_LEVEL = 1, // level 2 gives wrong results, and our own optimiser has already run
};

Library mir;

static char *path;
static __typeof__(_MIR_init) *create_context;
static char *code_memory;
static size_t code_used;

void library_locate(void) {
    AUTO_FREE char *executable = realpath("/proc/self/exe", NULL);
    path = format_text("%s.libmir.so", executable ? executable : "aotc");
    if (access(path, R_OK) != 0)
        fail("--backend=mir: cannot read %s: %m", path);
}

static void *find(void *handle, const char *name) {
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        fail("--backend=mir: %s", dlerror());
    return function;
}

static void open_library(void) {
    void *handle = dlopen(path, RTLD_NOW);
#define X(name) mir.name = find(handle, "MIR_" #name);
    LIBRARY_FUNCTIONS(X)
#undef X
    create_context = find(handle, "_MIR_init");
    code_memory = pages_try_reserve(CODE_CAPACITY);
}

// Refusing the large reservation that each context starts with makes it ask page by page.
static void *map_code(size_t size, UNUSED void *context) {
    return size > LARGEST_MAPPING ? NULL
                                  : code_memory + __atomic_fetch_add(&code_used, size, __ATOMIC_RELAXED);
}

static int keep_code(UNUSED void *address, UNUSED size_t size, UNUSED void *context) {
    return 0;
}

// Other threads run the code on a page while more is written to it.
static int protect_code(void *address, size_t size, MIR_mem_protect_t protection, UNUSED void *context) {
    return mprotect(address, size, PROT_READ | PROT_EXEC | (protection == PROT_WRITE_EXEC ? PROT_WRITE : 0));
}

MIR_context_t library_context(size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static struct MIR_code_alloc code_allocator = {map_code, keep_code, protect_code, NULL};
    static __thread MIR_context_t context;
    static __thread size_t instructions;
    pthread_once(&once, open_library);
    if (!code_memory || __atomic_load_n(&code_used, __ATOMIC_RELAXED) > CODE_CAPACITY - CODE_MARGIN)
        return NULL;
    if (context && instructions > INSTRUCTIONS_PER_CONTEXT) {
        mir.gen_finish(context);
        mir.finish(context);
        context = NULL;
    }
    if (!context) {
        context = create_context(NULL, &code_allocator);
        mir.gen_init(context);
        mir.gen_set_optimize_level(context, OPTIMIZE_LEVEL);
        instructions = 0;
    }
    instructions += size;
    return context;
}

// libmir's own floating constants would be freed with the context.
const void *library_constant(int64_t bits) {
    static __thread int64_t *next, *end;
    if (next == end) {
        next = map_code(PAGE_BYTES, NULL);
        end = next + PAGE_BYTES / sizeof *next;
    }
    *next = bits;
    return next++;
}
