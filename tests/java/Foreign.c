// The native half of Foreign.java.
#include <pthread.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct Mixed {
    double real;
    long whole;
} Mixed;

typedef struct Large {
    long parts[4];
} Large;

EXPORT double weigh(signed char a, short b, int c, long d, int e, int f, int g, float h, double i, double j,
                    double k, double l, double m, double n, double o, float p) {
    return (double)(a + 2 * b + 3 * c + 4 * d + 5L * e + 6L * f + 7L * g) + 8 * h + 9 * i + j + k + l + m +
           n + 15 * o + 16 * p;
}

EXPORT Mixed swap(Mixed value) {
    return (Mixed){(double)value.whole, (long)value.real};
}

EXPORT Large reverse(Large value) {
    return (Large){{value.parts[3], value.parts[2], value.parts[1], value.parts[0]}};
}

EXPORT double call_with_structure(Mixed (*function)(Mixed, float)) {
    Mixed result = function((Mixed){1.5, 2}, 4);
    return result.real * 1000 + (double)result.whole;
}

static void *run(void *function) {
    ((void (*)(int))function)(-3);
    return NULL;
}

EXPORT void call_on_new_thread(void (*function)(int)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, function);
    pthread_join(thread, NULL);
}
