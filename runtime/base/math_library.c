// The few functions of libm that aotc calls, which open that library on first use. Linking to it would cost
// every start 0.1 ms, and its static archive cannot be linked into a dynamic executable. These definitions
// are not exported, so native libraries get libm's own.
#include "runtime/base/errors.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <math.h>

static void *find_function(void **cache, const char *name) {
    void *function = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (LIKELY(function))
        return function;
    void *library = dlopen(LIBM_SO, RTLD_LAZY);
    function = library ? dlsym(library, name) : NULL;
    if (!function)
        fail("cannot load %s: %s", name, dlerror());
    __atomic_store_n(cache, function, __ATOMIC_RELEASE);
    return function;
}

#define FORWARD(Type, name, parameters, ...) \
    __attribute__((visibility("hidden"))) Type name parameters { \
        static void *cache; \
        return ((__typeof__(&(name)))find_function(&cache, #name))(__VA_ARGS__); \
    }

FORWARD(double, fmod, (double x, double y), x, y)
FORWARD(float, fmodf, (float x, float y), x, y)
FORWARD(double, fma, (double x, double y, double z), x, y, z)
FORWARD(float, fmaf, (float x, float y, float z), x, y, z)
FORWARD(double, sin, (double x), x)
FORWARD(double, cos, (double x), x)
FORWARD(double, tan, (double x), x)
FORWARD(double, exp, (double x), x)
FORWARD(double, pow, (double x, double y), x, y)
FORWARD(double, log, (double x), x)
