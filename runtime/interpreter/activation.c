// The general way into a method, and the ways into the interpreter from compiled code.
#include "runtime/interpreter/activation.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/invoke.h"
#include "runtime/native/native.h"

#include <string.h>

void frame_lock(Thread *thread, Frame *frame) {
    Ref object =
        method_is_static(frame->method) ? class_mirror(frame->method->holder) : (Ref)frame->locals[0];
    frame->lock = slot_of_ref(object);
    monitor_enter(thread, object);
}

bool frame_unlock(Thread *thread, Frame *frame) {
    Ref object = (Ref)frame->lock;
    frame->lock = 0;
    if (monitor_exit(thread, object))
        return true;
    throw_illegal_monitor_state(thread);
    return false;
}

static Value call_native(Thread *thread, Method *method, Slot *arguments) {
    Frame *frame = (Frame *)thread->java_top;
    *frame = (Frame){.caller = thread->frame, .kind = FRAME_NATIVE, .method = method, .locals = arguments};
    thread->frame = frame;
    thread->java_top = frame_operands(frame);
    if (method->access_flags & ACC_SYNCHRONIZED)
        frame_lock(thread, frame);
    Value result = native_call(thread, method, arguments);
    if (frame->lock)
        frame_unlock(thread, frame);
    thread->frame = frame->caller;
    return result;
}

// Until a method has a frame, nothing else may keep its class loaded: a linker has dropped the MemberName.
#define KEEP_LOADED(thread, method) \
    HANDLE_SCOPE(thread); \
    handle_new(thread, class_mirror((method)->holder))

static bool is_compiled(const Method *method) {
    return *method_entry(method) != method_interpreter_entry();
}

static Frame *push_interpreted(Thread *thread, Method *method, MethodState *state, Slot *arguments) {
    Slot *end = arguments + method->max_locals + FRAME_SLOTS + method->max_stack;
    if (end > thread->java_limit && !thread_check_java_stack(thread, end)) {
        thread->java_top = arguments;
        return NULL;
    }
    for (Slot *local = thread->java_top; local < arguments + method->max_locals; local++)
        *local = 0;
    Frame *frame = frame_push(thread, method, state, arguments);
    if (method->access_flags & ACC_SYNCHRONIZED)
        frame_lock(thread, frame);
    thread_poll(thread);
    return frame;
}

Frame *activation_begin(Thread *thread, Method *method, Value *result) {
    Slot *arguments = thread->java_top - method->argument_slots;
    *result = (Value){0};
    while (method->linker != LINKER_NONE && method->linker != LINKER_NATIVE) {
        method = invoke_follow_linker(thread, method, arguments);
        thread->java_top = arguments + (method ? method->argument_slots : 0);
        if (!method)
            return NULL;
    }
    if (method->code && !is_compiled(method)) {
        MethodState *state = sites_prepare(method);
        if (interpreter_counts() && ++state->calls >= state->call_limit) {
            KEEP_LOADED(thread, method);
            hooks.method_is_hot(thread, method);
        }
        if (!is_compiled(method))
            return push_interpreted(thread, method, state, arguments);
    }
    if (method->code || is_compiled(method))
        *result = hooks.call_compiled(thread, method);
    else if (!(method->access_flags & ACC_ABSTRACT))
        *result = call_native(thread, method, arguments);
    else
        throw_abstract_method(thread, method, object_class((Ref)arguments[0]));
    thread->java_top = arguments;
    return NULL;
}

// Polls too. If there is no room, it throws and pops the method's arguments.
static bool has_native_stack(Thread *thread, const Method *method) {
    uintptr_t stack_pointer = (uintptr_t)__builtin_frame_address(0);
    if (LIKELY(stack_pointer >= __atomic_load_n(&thread->stack_limit, __ATOMIC_RELAXED)))
        return true;
    KEEP_LOADED(thread, method);
    if (thread_check_stack(thread, stack_pointer))
        return true;
    thread->java_top -= method->argument_slots;
    return false;
}

Value interpreter_call(Thread *thread, Method *method) {
    Value result = {0};
    const Frame *boundary = thread->frame;
    if (has_native_stack(thread, method) && activation_begin(thread, method, &result))
        return interpreter_run(thread, boundary);
    return result;
}

Value interpreter_call_uncompiled(Thread *thread, Method *method) {
    const Frame *boundary = thread->frame;
    if (has_native_stack(thread, method) &&
        push_interpreted(thread, method, sites_prepare(method), thread->java_top - method->argument_slots))
        return interpreter_run(thread, boundary);
    return (Value){0};
}

Value interpreter_resume(Thread *thread, const ResumedFrame *frames, size_t count, ResumeMode mode) {
    const Frame *boundary = thread->frame;
    for (const ResumedFrame *resumed = frames; resumed < frames + count; resumed++) {
        Method *method = resumed->method;
        Slot *locals = memcpy(thread->java_top, resumed->locals, method->max_locals * sizeof(Slot));
        Frame *frame = frame_push(thread, method, sites_prepare(method), locals);
        frame->pc += resumed->bci;
        frame->lock = resumed->lock ? slot_of_ref(resumed->lock) : 0;
        memcpy(thread->java_top, resumed->stack, resumed->stack_size * sizeof(Slot));
        thread->java_top += resumed->stack_size;
    }
    if (frames->is_from_loop)
        boundary->caller->pc = NULL;
    Frame *innermost = thread->frame;
    if (mode == RESUME_AFTER && !thread->exception)
        innermost->pc += bytecode_length(innermost->method->code, frame_bci(innermost));
    return interpreter_run(thread, boundary);
}
