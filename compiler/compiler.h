// The compiler, as the image builder and the command line see it.
#pragma once

#include "runtime/base/types.h"

typedef enum Tier {
    TIER_INTERPRETER,
    TIER_QUICK,     // no counters, no speculation
    TIER_COUNTED,   // call and loop counters
    TIER_PROFILED,  // branch and receiver profiles too
    TIER_OPTIMIZED, // speculates on the profile
} Tier;

typedef enum CompilerMode {
    COMPILER_JIT,
    COMPILER_TRAINING, // the JIT, tuned to leave a profile for every method that is warm
    COMPILER_IMAGE,    // nothing is compiled or installed except through compiler_compile_for_image
} CompilerMode;

// Fills in the runtime's hooks. Call it after an image, if any, is mapped and before thread_run_main. It
// starts no thread and maps nothing. With -Xint it is not called.
void compiler_start(CompilerMode mode);

// For -Xint on an image: sends every method back to the interpreter.
void compiler_discard_image_code(void);

typedef struct ImageMethod {
    Method *method;
    Tier tier; // TIER_QUICK, or TIER_OPTIMIZED for a method whose profile has been filled in
} ImageMethod;

// Compiles the methods into SPACE_IMAGE_CODE, in this order, with their tables and dependencies in saved
// memory, and points their entry slots at the code. Call it after heap_move_to_image, and run no Java code
// afterwards. A method that cannot be compiled is left out. Returns how many were compiled.
//
// `may_fold` says whether the value that a final or @Stable field has now is the one that every run will see.
size_t compiler_compile_for_image(Thread *thread, const ImageMethod *methods, size_t count,
                                  bool (*may_fold)(const Field *field));
