#include "compiler/support/helpers.h"

#include "compiler/policy/policy.h"
#include "compiler/profile/method_profile.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/monitor.h"

enum { TABLE_SIZE = HELPER_FIRST_ROUTINE + ROUTINE_COUNT };
_Static_assert(TABLE_SIZE <= (int)CODE_RUNTIME_LIMIT, "the back end can call every entry");

static Ref new_object(Thread *thread, uint32_t class) {
    return heap_new_object(thread, region_address(class));
}

static Ref new_array(Thread *thread, uint32_t class, int32_t length) {
    return heap_new_array(thread, region_address(class), length);
}

static void initialize(Thread *thread, uint32_t class) {
    class_initialize_slow(thread, region_address(class));
}

static int32_t unlock(Thread *thread, Ref object) {
    return monitor_exit(thread, object);
}

static int32_t is_subtype(UNUSED Thread *thread, uint32_t class, uint32_t target) {
    return class_is_subtype(region_address(class), region_address(target));
}

static void profile_type(Ref object, uint32_t cells_offset) {
    TypeCells *cells = region_address(cells_offset);
    if (!object)
        cells->nulls++;
    else if (cells->rows[0].class_offset == object_at(object)->class_offset)
        cells->rows[0].count++;
    else
        type_cells_add(cells, object_class(object), 1);
}

static void calls_counted(Thread *thread, uint32_t method) {
    policy_calls_counted(thread, method_from_id(method));
}

static void loops_counted(Thread *thread, uint32_t method, uint32_t bci) {
    policy_loops_counted(thread, method_from_id(method), bci);
}

const void **helpers_create_table(void) {
    static const void *table[TABLE_SIZE];
#define X(name, function) table[HELPER_##name] = (const void *)(function);
    HELPERS(X)
#undef X
    for (Routine routine = 0; routine < ROUTINE_COUNT; routine++)
        table[helper_of_routine(routine)] = routine_address(routine);
    return table;
}
