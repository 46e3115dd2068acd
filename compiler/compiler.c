// Ties the compiler to the runtime's hooks.
#include "compiler/compiler.h"

#include "compiler/mir/backend.h"
#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "compiler/policy/policy.h"
#include "compiler/policy/queue.h"
#include "compiler/policy/sampler.h"
#include "compiler/support/helpers.h"
#include "runtime/hooks.h"

static void visit_busy_loaders(void (*keep)(Loader *loader, void *context), void *context) {
    queue_visit_busy_loaders(keep, context);
    installed_visit_running_loaders(keep, context);
}

static void loader_unloading(Loader *loader) {
    queue_unload(loader);
    installed_unload(loader);
    method_records_unload(loader);
}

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
    hooks.visit_busy_loaders = visit_busy_loaders;
    hooks.loader_unloading = loader_unloading;
    if (!hooks.before_exit)
        hooks.before_exit = before_exit;
    if (mode == COMPILER_IMAGE)
        return;
    policy_start(mode);
    sampler_start();
}

void compiler_discard_image_code(void) {
    installed_discard_image_code();
}
