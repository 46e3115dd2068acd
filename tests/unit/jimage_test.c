#include "runtime/modules/jimage.h"
#include "runtime/options.h"
#include "tests/unit/unit.h"

#include <string.h>

static bool has_class(const char *module, const char *name) {
    vm_options.java_home = AOTC_JDK;
    size_t length = 0;
    const uint8_t *bytes = jimage_find(module, name, "class", &length);
    return bytes && read_u32(bytes) == 0xCAFEBABE && memmem(bytes, length, name, strlen(name));
}

UNIT_TEST(classes_are_found_in_their_own_module_only) {
    CU_ASSERT(has_class("java.base", "java/lang/Object"));
    CU_ASSERT(has_class("java.base", "module-info"));
    CU_ASSERT(has_class("java.sql", "java/sql/Date"));
    CU_ASSERT_FALSE(has_class("java.base", "java/sql/Date"));
}

// The hash is perfect only for the paths that exist: nearly any other leads to some resource.
UNIT_TEST(an_absent_path_is_not_taken_for_another) {
    enum { ATTEMPTS = 1000 };
    vm_options.java_home = AOTC_JDK;
    for (int i = 0; i < ATTEMPTS; i++) {
        AUTO_FREE char *name = format_text("java/lang/Object%d", i);
        size_t length = 0;
        CU_ASSERT_PTR_NULL(jimage_find("java.base", name, "class", &length));
    }
}
