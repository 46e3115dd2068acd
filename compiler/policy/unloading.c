#include "compiler/policy/unloading.h"

#include "compiler/policy/installed.h"
#include "compiler/policy/queue.h"
#include "runtime/classes/loader.h"
#include "runtime/hooks.h"

#include <stdlib.h>

// Both are used only within a collection.
static VECTOR(uintptr_t) living_loaders; // sorted
static bool has_forgotten;

static void visit_busy_loaders(void (*keep)(Loader *loader, void *context), void *context) {
    has_forgotten = false;
    queue_visit_busy_loaders(keep, context);
    installed_visit_running_loaders(keep, context);
}

static int compare_addresses(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static bool is_dead(const Loader *loader) {
    uintptr_t address = (uintptr_t)loader;
    return !loader->is_builtin &&
           !bsearch(&address, living_loaders.items, living_loaders.count, sizeof address, compare_addresses);
}

// Thousands of loaders may die together. All are unlinked before the first is reported, so one pass over the
// compiler's tables serves them all.
static void loader_unloading(UNUSED Loader *reported) {
    if (has_forgotten)
        return;
    has_forgotten = true;
    living_loaders.count = 0;
    for (const Loader *loader = loader_boot(); loader; loader = loader->next)
        VECTOR_PUSH(living_loaders, (uintptr_t)loader);
    qsort(living_loaders.items, living_loaders.count, sizeof *living_loaders.items, compare_addresses);
    queue_unload(is_dead);
    installed_unload(is_dead);
    method_records_unload(is_dead);
}

void unloading_start(void) {
    hooks.visit_busy_loaders = visit_busy_loaders;
    hooks.loader_unloading = loader_unloading;
}
