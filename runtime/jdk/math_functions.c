// The builtins for the methods of math_functions.h.
#include "runtime/jdk/math_functions.h"

#include "runtime/native/native.h"

// C gives 1 for a base of 1 whatever the exponent, and for -1 with an infinite one.
double java_power(double base, double exponent) {
    if (exponent == 2) // common enough to spare the library
        return base * base;
    return isnan(exponent) || (isinf(exponent) && fabs(base) == 1) ? NAN : pow(base, exponent);
}

static double argument(const Slot *arguments, size_t number) {
    return slots_get(arguments + 2 * number, TYPE_DOUBLE).d;
}

#define UNARY(function) \
    BUILTIN(math_##function, "java/lang/Math", #function, NULL) { \
        return (Value){.d = function(argument(arguments, 0))}; \
    }

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(exp)
UNARY(log)

BUILTIN(math_pow, "java/lang/Math", "pow", NULL) {
    return (Value){.d = java_power(argument(arguments, 0), argument(arguments, 1))};
}
