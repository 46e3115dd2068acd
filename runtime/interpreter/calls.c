// Calling Java methods from C.
#include "runtime/classes/class.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/threads/control.h"

#include <stdarg.h>

// Pushes the method's arguments from number `first` on.
static void push_list(Thread *thread, const Method *method, unsigned first, va_list list) {
    for (unsigned i = first; i < method->argument_count; i++) {
        Value value;
        switch (method->argument_types[i]) {
        case TYPE_LONG: value.j = va_arg(list, int64_t); break;
        case TYPE_DOUBLE: value.d = va_arg(list, double); break;
        case TYPE_FLOAT: value.f = (float)va_arg(list, double); break;
        default: value.i = va_arg(list, int32_t); break;
        }
        thread->java_top = slots_put(thread->java_top, method->argument_types[i], value);
    }
}

static Value abandon(Thread *thread, const Method *method) {
    thread->java_top -= method->argument_slots;
    return (Value){0};
}

// The C code that calls may have thread-local state, so a fiber must come back on the same OS thread.
static Value call_pinned(Thread *thread, Method *method) {
    thread_pin(thread);
    Value result = interpreter_call(thread, method);
    thread_unpin(thread);
    return result;
}

static Value call_pushed(Thread *thread, Method *method) {
    if (method_is_static(method) && !class_initialize(thread, method->holder))
        return abandon(thread, method);
    Value result = call_pinned(thread, method);
    return thread->exception ? (Value){0} : result;
}

Value call_java(Thread *thread, Method *method, ...) {
    va_list list;
    va_start(list, method);
    push_list(thread, method, 0, list);
    va_end(list);
    return call_pushed(thread, method);
}

Value call_java_values(Thread *thread, Method *method, const Value *arguments) {
    for (unsigned i = 0; i < method->argument_count; i++)
        thread->java_top = slots_put(thread->java_top, method->argument_types[i], arguments[i]);
    return call_pushed(thread, method);
}

Value call_java_virtual(Thread *thread, Method *method, ...) {
    const Slot *receiver = thread->java_top;
    va_list list;
    va_start(list, method);
    push_list(thread, method, 0, list);
    va_end(list);
    if (!(Ref)*receiver) {
        throw_null_pointer(thread);
        return abandon(thread, method);
    }
    const Class *class = object_class((Ref)*receiver);
    Method *selected = class_select_method(class, method);
    if (!selected) {
        throw_not_implemented(thread, class, method->holder);
        return abandon(thread, method);
    }
    return call_pushed(thread, selected);
}

Ref call_java_constructor(Thread *thread, Method *constructor, ...) {
    // The first slot keeps the new object, and the second is the receiver.
    Slot *slots = thread->java_top;
    slots[0] = slots[1] = 0;
    thread->java_top += 2;
    va_list list;
    va_start(list, constructor);
    push_list(thread, constructor, 1, list);
    va_end(list);
    Class *class = constructor->holder;
    Ref object = class_initialize(thread, class) ? heap_new_object(thread, class) : 0;
    if (object) {
        slots[0] = slots[1] = slot_of_ref(object);
        call_pinned(thread, constructor);
    }
    thread->java_top = slots;
    return thread->exception ? 0 : (Ref)slots[0];
}
