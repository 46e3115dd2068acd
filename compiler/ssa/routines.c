// The table of routines, and those that only adapt a function of the runtime to compiled code.
#include "compiler/ssa/routines.h"

#include "compiler/ssa/bulk.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/math_functions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread.h"

#include <math.h>
#include <string.h>
#include <time.h>

static void reject_length(Thread *thread, int32_t length) {
    heap_new_array(thread, class_primitive_array(TYPE_INT), length);
}

static void reject_element(Thread *thread, Ref value) {
    throw_array_store(thread, object_class(value));
}

static void reject_cast(Thread *thread, Ref object, uint32_t target) {
    throw_class_cast(thread, object_class(object), region_address(target));
}

static void reject_receiver(Thread *thread, Ref receiver, uint32_t interface) {
    throw_not_implemented(thread, object_class(receiver), region_address(interface));
}

static Ref resolve_string(Thread *thread, uint32_t class, uint32_t index) {
    return handle_ref(invoke_resolve_constant(thread, region_address(class), index));
}

static Ref new_array(Thread *thread, uint32_t class, int32_t length) {
    return heap_new_array(thread, region_address(class), length);
}

static Ref new_multi_array(Thread *thread, uint32_t class, Ref lengths) {
    int32_t copy[UINT8_MAX];
    int dimensions = array_length(lengths);
    memcpy(copy, ARRAY_DATA(int32_t, lengths), (size_t)dimensions * sizeof *copy);
    return heap_new_multi_array(thread, region_address(class), dimensions, copy);
}

static Ref new_instance(Thread *thread, uint32_t class) {
    return class_initialize(thread, region_address(class)) ? heap_new_object(thread, region_address(class))
                                                           : 0;
}

static Ref clone_object(Thread *thread, Ref original) {
    HANDLE_SCOPE(thread);
    return heap_clone(thread, handle_new(thread, original));
}

static int32_t identity_hash(Ref object) {
    return object_identity_hash(current_thread, object);
}

// The id of the method that linkToVirtual or linkToInterface calls, or 0 if the receiver lacks the interface.
static uint32_t select_member(Ref receiver, Ref member) {
    Method *method = member_name_method(member);
    if (OBJECT_FIELD(int32_t, member, member_name_index_field) >= 0)
        method = class_select_method(object_class(receiver), method);
    return method ? method->id : 0;
}

static int64_t nano_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

const void *routine_address(Routine routine) {
    switch (routine) {
#define X(name, function, effect) \
    case ROUTINE_##name: return (const void *)(function);
        ROUTINES(X) // NOLINT(bugprone-branch-clone): one function can serve with two effects
#undef X
    default: return NULL;
    }
}

static const struct {
    char name[28];
    RoutineEffect effect;
} routines[] = {
#define X(name, function, effect) {#name, EFFECT_##effect},
    ROUTINES(X)
#undef X
};

const char *routine_name(Routine routine) {
    return routines[routine].name;
}

RoutineEffect routine_effect(Routine routine) {
    return routines[routine].effect;
}
