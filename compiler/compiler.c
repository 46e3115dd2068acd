#include "compiler/compiler.h"

void compiler_start(UNUSED CompilerMode mode) {}

void compiler_discard_image_code(void) {}

size_t compiler_compile_for_image(UNUSED Thread *thread, UNUSED const ImageMethod *methods,
                                  UNUSED size_t count, UNUSED bool (*may_fold)(const Field *field)) {
    return 0;
}
