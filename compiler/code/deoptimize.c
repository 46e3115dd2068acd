// Deoptimisation: turning the innermost mapped frame into interpreter frames.
//
// All values are first read out of the frame, references into handles, before anything can collect. The frame
// then no longer counts, though its bytes stay on the native stack until the interpreter has finished the
// method. Next the objects that the code had optimised away are allocated, and last the slots are written.
#include "compiler/code/frames.h"
#include "compiler/frontend/shape.h"
#include "runtime/classes/class.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/threads/monitor.h"

#include <string.h>

TrapHandler code_trap_handler;

// VOID if it is dead.
typedef struct Recovered {
    MachineType type;
    Value value;
    Handle handle; // of a reference
} Recovered;

typedef struct RecoveredField {
    uint32_t offset;
    BasicType type;
    Recovered value;
} RecoveredField;

typedef struct RecoveredObject {
    Handle handle;
    Class *class;
    Method *box_factory;
    uint32_t length, lock_count, field_count;
    RecoveredField *fields;
} RecoveredObject;

typedef struct RecoveredScope {
    Activation activation;
    uint32_t local_count, stack_size;
    Recovered lock, *values;
} RecoveredScope;

typedef struct Recovery {
    Thread *thread;
    Compilation memory;
    MappedFrame frame;
    const uint8_t *next;
    LIST(RecoveredObject) objects;
    LIST(RecoveredScope) scopes; // the innermost first
} Recovery;

static uint32_t read_number(Recovery *recovery) {
    return (uint32_t)site_read(&recovery->next);
}

static Recovered recover(Recovery *recovery, MachineType type, const void *address) {
    Recovered recovered = {.type = type};
    memcpy(&recovered.value, address, machine_type_is_wide(type) ? 8 : 4);
    if (type == MACHINE_REFERENCE)
        recovered.handle = handle_new(recovery->thread, recovered.value.ref);
    return recovered;
}

static uint32_t read_values(Recovery *recovery, Recovered *values);

static void read_object(Recovery *recovery) {
    RecoveredObject object = {.handle = handle_new(recovery->thread, 0)};
    object.class = region_address(read_number(recovery));
    uint32_t factory = read_number(recovery);
    object.box_factory = factory ? method_from_id(factory) : NULL;
    object.length = read_number(recovery);
    object.lock_count = read_number(recovery);
    object.field_count = read_number(recovery);
    object.fields = COMPILATION_NEW(&recovery->memory, RecoveredField, object.field_count);
    LIST_PUSH(&recovery->memory, recovery->objects, object);
    for (uint32_t i = 0; i < object.field_count; i++) {
        object.fields[i].offset = read_number(recovery);
        object.fields[i].type = read_number(recovery);
        read_values(recovery, &object.fields[i].value);
    }
}

// Reads one value or a run of dead ones, and returns how many that was.
static uint32_t read_values(Recovery *recovery, Recovered *values) {
    uint32_t tag = read_number(recovery);
    MachineType type = tag & ((1 << VALUE_TYPE_BITS) - 1);
    uint64_t number = site_read(&recovery->next);
    switch ((ValueKind)(tag >> VALUE_TYPE_BITS)) {
    case VALUE_DEAD: return (uint32_t)number;
    case VALUE_REGISTER: *values = recover(recovery, type, &recovery->frame.registers->values[number]); break;
    case VALUE_SLOT:
        *values = recover(recovery, type, (Ref *)mapped_frame_bottom(&recovery->frame) + number);
        break;
    case VALUE_CONSTANT: *values = recover(recovery, type, &(uint64_t){number >> 1 ^ -(number & 1)}); break;
    case VALUE_ROOT: *values = recover(recovery, type, region_address((uint32_t)number)); break;
    case VALUE_OBJECT:
        if (number == recovery->objects.count)
            read_object(recovery);
        *values = (Recovered){.type = type, .handle = recovery->objects.items[number].handle};
        break;
    }
    return 1;
}

static void read_scopes(Recovery *recovery) {
    for (uint32_t offset = recovery->frame.site.scope; offset;) {
        RecoveredScope scope = {0};
        offset = site_read_scope(recovery->frame.code, offset, &scope.activation);
        scope.local_count = read_number(recovery);
        scope.stack_size = read_number(recovery);
        read_values(recovery, &scope.lock);
        uint32_t count = scope.local_count + scope.stack_size;
        scope.values = COMPILATION_NEW(&recovery->memory, Recovered, count + 2);
        for (uint32_t i = 0; i < count;)
            i += read_values(recovery, &scope.values[i]);
        LIST_PUSH(&recovery->memory, recovery->scopes, scope);
    }
}

static void push_call_result(Recovery *recovery) {
    MachineType type = recovery->frame.site.result_type;
    if (recovery->frame.site.continuation != CONTINUE_AFTER || type == MACHINE_VOID ||
        recovery->thread->exception)
        return;
    RecoveredScope *scope = &recovery->scopes.items[0];
    const Value *result =
        &recovery->frame.registers->values[machine_type_is_floating(type) ? FIRST_FLOATING : 0];
    scope->values[scope->local_count + scope->stack_size] = recover(recovery, type, result);
    scope->stack_size += 1 + machine_type_is_wide(type);
}

static Value current_value(const Recovered *recovered) {
    return recovered->handle ? (Value){.j = *recovered->handle} : recovered->value;
}

static Ref allocate(Thread *thread, const RecoveredObject *object) {
    if (object->box_factory)
        return call_java_values(thread, object->box_factory, &object->fields[0].value.value).ref;
    if (class_is_array(object->class))
        return heap_new_array(thread, object->class, (int32_t)object->length);
    return heap_new_object(thread, object->class);
}

static bool make_objects(Recovery *recovery) {
    Thread *thread = recovery->thread;
    RecoveredObject *first = recovery->objects.items;
    for (uint32_t i = 0; i < recovery->objects.count; i++) {
        *first[i].handle = allocate(thread, &first[i]);
        if (thread->exception)
            return false;
    }
    for (uint32_t i = 0; i < recovery->objects.count; i++) {
        const RecoveredObject *object = &first[i];
        for (uint32_t j = 0; j < object->field_count && !object->box_factory; j++) {
            const RecoveredField *field = &object->fields[j];
            char *address = (char *)object_at(*object->handle) + field->offset;
            value_store(address, field->type, current_value(&field->value));
            if (field->type == TYPE_REFERENCE)
                object_mark_stored(*object->handle, address);
        }
        for (uint32_t j = 0; j < object->lock_count; j++)
            monitor_enter(thread, *object->handle);
    }
    return true;
}

static void write_slots(Slot *slots, const Recovered *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (values[i].type == MACHINE_VOID)
            continue;
        BasicType type = values[i].handle                       ? TYPE_REFERENCE
                         : machine_type_is_wide(values[i].type) ? TYPE_LONG
                                                                : TYPE_INT;
        slots_put(&slots[i], type, current_value(&values[i]));
    }
}

static size_t slots_needed(const RecoveredScope *scope) {
    return scope->activation.method->max_locals + scope->stack_size;
}

// The slots are on the native stack, so that all else can be released before the method goes on.
static Value resume(Recovery *recovery, Ref *handle_top) {
    size_t count = recovery->scopes.count, slot_count = 1;
    for (size_t i = 0; i < count; i++)
        slot_count += slots_needed(&recovery->scopes.items[i]);
    ResumedFrame frames[count];
    Slot slots[slot_count];
    Slot *next = memset(slots, 0, sizeof slots);
    for (size_t i = 0; i < count; i++) {
        const RecoveredScope *scope = &recovery->scopes.items[count - 1 - i];
        Slot *stack = next + scope->activation.method->max_locals;
        write_slots(next, scope->values, scope->local_count);
        write_slots(stack, scope->values + scope->local_count, scope->stack_size);
        frames[i] = (ResumedFrame){scope->activation.method,
                                   scope->activation.bci,
                                   scope->stack_size,
                                   next,
                                   stack,
                                   handle_ref(scope->lock.handle),
                                   i == 0 && recovery->frame.code->is_loop_entry};
        next += slots_needed(scope);
    }
    compilation_release(&recovery->memory);
    recovery->thread->handle_top = handle_top;
    return interpreter_resume(recovery->thread, frames, count,
                              recovery->frame.site.continuation == CONTINUE_AFTER ? RESUME_AFTER : RESUME_AT);
}

static void release(Thread *thread, const Recovered *object) {
    if (handle_ref(object->handle))
        monitor_exit(thread, *object->handle);
}

// Frames do not record what monitorenter has locked. But a synchronized block has a handler for everything,
// which may store the exception, and then unlocks a local.
static void release_blocks(Thread *thread, const RecoveredScope *scope, bool is_after) {
    const Method *method = scope->activation.method;
    uint32_t bci = scope->activation.bci;
    bci += is_after && method->code[bci] == BYTECODE_MONITORENTER;
    for (unsigned i = 0; i < method->handler_count; i++) {
        const ExceptionHandler *handler = &method->handlers[i];
        if (handler->catch_type || bci < handler->start || bci >= handler->end)
            continue;
        uint32_t next = handler->handler;
        if (local_access(&method->code[next]).writes)
            next += bytecode_length(method->code, next);
        LocalAccess load = local_access(&method->code[next]);
        if (load.reads && load.slot < scope->local_count &&
            method->code[next + bytecode_length(method->code, next)] == BYTECODE_MONITOREXIT)
            release(thread, &scope->values[load.slot]);
    }
}

// Without its objects the frame cannot run at all, not even its handlers. It only gives up its locks.
static Value abandon(Recovery *recovery, Ref *handle_top) {
    for (uint32_t i = 0; i < recovery->scopes.count; i++) {
        release_blocks(recovery->thread, &recovery->scopes.items[i],
                       i == 0 && recovery->frame.site.continuation == CONTINUE_AFTER);
        release(recovery->thread, &recovery->scopes.items[i].lock);
    }
    compilation_release(&recovery->memory);
    recovery->thread->handle_top = handle_top;
    return (Value){0};
}

Value mapped_deoptimize(Thread *thread) {
    Recovery recovery = {.thread = thread};
    Frame *record = thread->frame;
    Ref *handle_top = thread->handle_top;
    CHECK(mapped_frame_first(record, &recovery.frame));
    recovery.next = recovery.frame.site.rest;
    uint32_t trap = read_number(&recovery); // or the mask of registers
    if (!recovery.frame.site.is_trap)
        for (uint32_t slots = read_number(&recovery); slots; slots--)
            read_number(&recovery);
    read_scopes(&recovery);
    push_call_result(&recovery);
    record->mapped[MAPPED_RETURN_SLOT] = mapped_frame_return_slot(&recovery.frame);
    record->mapped[MAPPED_REGISTERS] = NULL;

    // With the frame gone, only these keep its classes loaded.
    for (uint32_t i = 0; i < recovery.scopes.count; i++)
        handle_new(thread, class_mirror(recovery.scopes.items[i].activation.method->holder));
    for (uint32_t i = 0; i < recovery.objects.count; i++)
        handle_new(thread, class_mirror(recovery.objects.items[i].class));
    Handle exception = handle_new(thread, thread->exception);
    thread->exception = 0;
    Activation innermost = recovery.scopes.items[0].activation;
    if (recovery.frame.site.is_trap)
        code_trap_handler(thread, recovery.frame.code, innermost.method, innermost.bci, trap);
    if (!make_objects(&recovery))
        return abandon(&recovery, handle_top);
    thread->exception = *exception;
    return resume(&recovery, handle_top);
}
