// Calls between libmir code and everything else.
#include "compiler/mir/convention.h"

#include "compiler/code/frames.h"
#include "compiler/mir/backend.h"
#include "compiler/mir/library.h"
#include "runtime/classes/class.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/interpreter.h"

static Value (*call_mapped)(Thread *thread, Method *method);

// Turns the arguments of a call into slots on the Java stack, where some of them already lie.
static void push_arguments(Thread *thread, const Method *method, const int64_t *words) {
    const Value *values = (const Value *)thread->java_top;
    Slot *slot = thread->java_top += method->argument_slots;
    for (unsigned i = method->argument_count; i-- > 0;) {
        BasicType type = method->argument_types[i];
        slot -= 1 + type_is_wide(type);
        slots_put(slot, type, argument_is_in_word(i, machine_type_of(type)) ? (Value){words[i]} : values[i]);
    }
}

// The reverse, which leaves every argument as a Value.
static const Value *pop_arguments(Thread *thread, const Method *method) {
    const Slot *slot = thread->java_top -= method->argument_slots;
    Value *values = (Value *)thread->java_top;
    for (unsigned i = 0; i < method->argument_count; i++) {
        BasicType type = method->argument_types[i];
        values[i] = slots_get(slot, type);
        slot += 1 + type_is_wide(type);
    }
    return values;
}

int64_t portable_call_other(Thread *thread, uint64_t method_id, int64_t first, int64_t second, int64_t third,
                            int64_t fourth) {
    Method *method = method_from_id((uint32_t)method_id);
    push_arguments(thread, method, (int64_t[]){first, second, third, fourth});
    return interpreter_call(thread, method).j;
}

// The interpreter runs the call, since its frame is smaller and it can use the stack's reserve.
int64_t portable_check_stack(Thread *thread, Method *method, int64_t first, int64_t second, int64_t third,
                             int64_t fourth) {
    push_arguments(thread, method, (int64_t[]){first, second, third, fourth});
    return interpreter_call_uncompiled(thread, method).j;
}

int64_t portable_deoptimize(Thread *thread, int64_t result) {
    SavedRegisters registers;
    registers.values[0].j = registers.values[FIRST_FLOATING].j = result;
    thread->frame->mapped[MAPPED_REGISTERS] = &registers;
    return mapped_deoptimize(thread).j;
}

static Value call_compiled(Thread *thread, Method *method) {
    const EntryStub *stub = __atomic_load_n(method_entry(method), __ATOMIC_ACQUIRE);
    if (region_offset(stub) < REGION_JIT_CODE)
        return call_mapped(thread, method);
    const Value *values = pop_arguments(thread, method);
    return (Value){stub->function(thread, stub, values[0].j, values[1].j, values[2].j, values[3].j)};
}

static Value enter_loop(Thread *thread, UNUSED Method *method, const void *code, Slot *locals) {
    const EntryStub *stub = code;
    return (Value){stub->function(thread, stub, (int64_t)locals, 0, 0, 0)};
}

void mir_start(void) {
    library_locate();
    call_mapped = hooks.call_compiled;
    hooks.call_compiled = call_compiled;
    hooks.enter_loop = enter_loop;
}
