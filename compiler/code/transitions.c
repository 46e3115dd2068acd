// Calls between the interpreter and mapped code, which turn Slots into registers and back.
#include "compiler/code/frames.h"
#include "compiler/code/spaces.h"
#include "runtime/classes/class.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/interpreter.h"

_Static_assert((int)ENTRY_COUNT <= CODE_RUNTIME_ENTRIES,
               "the back end's part of the runtime table is too small");

// Those of an Arguments before the stack arguments, and the one that may be pushed to align the stack.
enum { FIXED_WORDS = sizeof(Arguments) / sizeof(Value) + 1 };

static bool is_floating(BasicType type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static Value enter(Thread *thread, const Method *method, const void *code, const Value *arguments,
                   size_t stack_count) {
    Frame *record = (Frame *)thread->java_top;
    *record = (Frame){.caller = thread->frame, .kind = FRAME_MAPPED};
    thread->frame = record;
    thread->java_top += FRAME_SLOTS;
    EnterFunction stub = (EnterFunction)region_address(STUB_ENTER);
    CallResult result = stub(thread, arguments, stack_count, code, method->id, region_base);
    thread->frame = record->caller;
    thread->java_top = (Slot *)record;
    return is_floating(method->return_type) ? (Value){.d = result.floating} : (Value){.j = result.integer};
}

static Value call_compiled(Thread *thread, Method *method) {
    Value words[FIXED_WORDS + method->argument_count];
    // A thread may be allowed beyond its limit, in a @ReservedStackAccess method. The code's own check would
    // then fail, and lead back here.
    bool is_beyond_limit = (uintptr_t)words < thread->stack_overflow_limit;
    if (UNLIKELY(is_beyond_limit) && !thread_check_stack(thread, (uintptr_t)words)) {
        thread->java_top -= method->argument_slots;
        return (Value){0};
    }
    const char *entry = __atomic_load_n(method_entry(method), __ATOMIC_ACQUIRE);
    if (UNLIKELY(is_beyond_limit) && entry != method_interpreter_entry())
        entry += code_find(entry)->stack_check_size;
    ArgumentCursor cursor = {0};
    const Slot *slot = thread->java_top -= method->argument_slots;
    for (unsigned i = 0; i < method->argument_count; i++) {
        BasicType type = method->argument_types[i];
        words[argument_next(&cursor, is_floating(type))] = slots_get(slot, type);
        slot += 1 + type_is_wide(type);
    }
    return enter(thread, method, entry, words, cursor.stack);
}

static Value enter_loop(Thread *thread, Method *method, const void *code, Slot *locals) {
    Value words[FIXED_WORDS] = {{.j = (int64_t)locals}};
    return enter(thread, method, code, words, 0);
}

static Value bridge(Thread *thread, uint32_t method_id, const Value *words) {
    Method *method = method_from_id(method_id);
    ArgumentCursor cursor = {0};
    Slot *slot = thread->java_top;
    for (unsigned i = 0; i < method->argument_count; i++) {
        BasicType type = method->argument_types[i];
        slot = slots_put(slot, type, words[argument_next(&cursor, is_floating(type))]);
    }
    thread->java_top = slot;
    return interpreter_call(thread, method);
}

void code_start(const void **runtime_table, TrapHandler on_trap) {
    runtime_table[ENTRY_BRIDGE] = bridge;
    runtime_table[ENTRY_UNWIND] = mapped_unwind;
    runtime_table[ENTRY_DEOPTIMIZE] = mapped_deoptimize;
    runtime_table[ENTRY_POLL] = thread_poll;
    code_trap_handler = on_trap;
    code_prepare_perf_map();
    hooks.call_compiled = call_compiled;
    hooks.enter_loop = enter_loop;
    hooks.walk_mapped = mapped_walk;
    hooks.visit_mapped_references = mapped_visit_references;
    hooks.handle_fault = target_handle_fault;
}
