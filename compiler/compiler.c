// Ties the compiler to the runtime's hooks.
#include "compiler/compiler.h"

#include "compiler/mir/backend.h"
#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "compiler/policy/policy.h"
#include "compiler/policy/sampler.h"
#include "compiler/policy/unloading.h"
#include "compiler/support/helpers.h"
#include "runtime/hooks.h"

static void before_exit(UNUSED Thread *thread, UNUSED int status) {
    code_before_exit();
}

void compiler_start(CompilerMode mode) {
    const void **table = helpers_create_table();
    code_start(table, policy_trapped);
    if (UseMIR)
        mir_start();
    thread_runtime_table = table;
    log_start();
    installed_start();
    unloading_start();
    if (!hooks.before_exit) // a training run has its own
        hooks.before_exit = before_exit;
    if (mode == COMPILER_IMAGE)
        return;
    policy_start(mode);
    sampler_start();
}

void compiler_discard_image_code(void) {
    installed_discard_image_code();
}
