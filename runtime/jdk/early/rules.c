// What an initialiser may do while it runs early. An instruction that is about to throw is let through:
// making the exception takes a stack trace, which is refused.
#include "runtime/jdk/early/transaction.h"

#include "runtime/classes/bytecode.h"
#include "runtime/classes/constants.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/snapshot/snapshot.h"

// Names the method too, since that is what a reader can look up.
static bool refuse_field(const char *action, const Field *field, const Frame *frame) {
    return transaction_refuse("%s %s.%s in %s.%s", action, field->holder->name->text, field->name->text,
                              frame->method->holder->name->text, frame->method->name->text);
}

static bool refuse_in(const char *action, const Method *method) {
    return transaction_refuse("%s in %s.%s", action, method->holder->name->text, method->name->text);
}

// For a field of an object, or a static, that is older than the running initialiser.
static bool allow_old_read(const Field *field, Ref holder, const Frame *frame) {
    Value value = value_load(&OBJECT_FIELD(char, holder, field->offset), field->type);
    bool is_settled = (field->access_flags & ACC_FINAL) || exemption_is_settled(field) ||
                      ((field->flags & FIELD_STABLE) && value.j);
    if (!(is_settled && snapshot_may_fold(field)) && !exemption_is_cache(field) &&
        !exemption_is_shared_secret(field))
        return refuse_field("reads", field, frame);
    if (field->type == TYPE_REFERENCE && exemption_holds_frozen_array(field))
        transaction_freeze(value.ref);
    return true;
}

static bool allow_static(Thread *thread, const Frame *frame, const Field *field, bool is_write) {
    Class *holder = field->holder;
    if (holder == transaction_class())
        return true;
    if (!transaction_require(thread, holder))
        return false;
    if (is_write) {
        if (!exemption_is_shared_secret(field) || object_get_ref(class_mirror(holder), field->offset))
            return refuse_field("writes", field, frame);
        transaction_log_cache(holder->mirror, field->offset);
        return true;
    }
    // Had the program touched the subclass first, its initialiser would not have run yet.
    if (holder->initializer && transaction_is_below_running(holder))
        return refuse_field("reads its subclass's", field, frame);
    return allow_old_read(field, class_mirror(holder), frame);
}

static bool allow_field(Thread *thread, const Frame *frame, const uint8_t *pc) {
    const Field *field = resolve_field(thread, frame->method, read_u16(pc + 1), *pc);
    if (!field)
        return false;
    if (*pc == BYTECODE_GETSTATIC || *pc == BYTECODE_PUTSTATIC)
        return allow_static(thread, frame, field, *pc == BYTECODE_PUTSTATIC);
    Ref object = (Ref)thread->java_top[*pc == BYTECODE_GETFIELD ? -1 : -2 - type_is_wide(field->type)];
    if (!object || transaction_owns(object))
        return true;
    if (*pc == BYTECODE_GETFIELD)
        return allow_old_read(field, object, frame);
    return exemption_is_cache(field) || refuse_field("writes", field, frame);
}

static bool allow_array_load(const Thread *thread, const Frame *frame, uint8_t opcode) {
    Ref array = (Ref)thread->java_top[-2];
    uint32_t index = (uint32_t)thread->java_top[-1];
    if (!array || transaction_owns(array) || index >= (uint32_t)array_length(array))
        return true;
    if (!transaction_may_read(array))
        return refuse_in("reads an array that may change", frame->method);
    if (opcode == BYTECODE_AALOAD && class_is_array(object_class(array)->component))
        transaction_freeze(ARRAY_DATA(Ref, array)[index]);
    return true;
}

static bool allow_instance(Thread *thread, Class *class) {
    if (class && ((class->flags & CLASS_HAS_FINALIZER) || snapshot_refuses_instances(class)))
        return transaction_refuse("makes a %s", class->name->text);
    return class && transaction_require(thread, class);
}

// A bootstrap method may do anything, so only the builder decides which to run.
static bool allow_constant(Thread *thread, const Frame *frame, unsigned index) {
    Class *class = frame->method->holder;
    ConstantTag tag = constant_tag(class, index);
    return tag <= CONSTANT_DOUBLE ||
           invoke_resolve_constant(tag == CONSTANT_DYNAMIC ? NULL : thread, class, index) ||
           refuse_in("needs a constant that is not linked", frame->method);
}

bool rules_allow_instruction(Thread *thread, const Frame *frame, uint32_t bci, bool *allocates) {
    Class *class = frame->method->holder;
    const uint8_t *pc = frame->method->code + bci;
    CallLink link;
    switch (*pc) {
    case BYTECODE_LDC: return allow_constant(thread, frame, pc[1]);
    case BYTECODE_LDC_W:
    case BYTECODE_LDC2_W: return allow_constant(thread, frame, read_u16(pc + 1));
    case BYTECODE_IALOAD ... BYTECODE_SALOAD: return allow_array_load(thread, frame, *pc);
    case BYTECODE_IASTORE ... BYTECODE_SASTORE:
    case BYTECODE_MONITORENTER:
        return transaction_owns((Ref)thread->java_top[-bytecode_info[*pc].pops]) ||
               refuse_in("writes or locks an object that is not its own", frame->method);
    case BYTECODE_GETSTATIC ... BYTECODE_PUTFIELD: return allow_field(thread, frame, pc);
    case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEINTERFACE:
        return resolve_call(thread, class, read_u16(pc + 1), *pc, &link) &&
               (*pc != BYTECODE_INVOKESTATIC || transaction_require(thread, link.method->holder));
    case BYTECODE_INVOKEDYNAMIC:
        return invoke_resolve_dynamic(NULL, frame->method, bci, &link) ||
               refuse_in("needs a call site that is not linked", frame->method);
    case BYTECODE_NEW:
        *allocates = true;
        return allow_instance(thread, resolve_class(thread, class, read_u16(pc + 1)));
    case BYTECODE_NEWARRAY: *allocates = true; return true;
    case BYTECODE_ANEWARRAY:
    case BYTECODE_MULTIANEWARRAY: *allocates = true; return resolve_class(thread, class, read_u16(pc + 1));
    case BYTECODE_CHECKCAST:
    case BYTECODE_INSTANCEOF:
        return !(Ref)thread->java_top[-1] || resolve_class(thread, class, read_u16(pc + 1));
    default: return true;
    }
}

bool rules_allow_native(Thread *thread, const Method *method, bool *allocates) {
    const Slot *arguments = thread->frame->locals;
    bool is_allowed = true;
    switch (exemption_for_native(method)) {
    case NATIVE_REFUSED:
        return transaction_refuse("calls %s.%s", method->holder->name->text, method->name->text);
    case NATIVE_PURE: break;
    case NATIVE_ALLOCATES: *allocates = true; break;
    case NATIVE_CLONES: is_allowed = *allocates = transaction_may_read((Ref)arguments[0]); break;
    case NATIVE_COPIES_ARRAY:
        is_allowed = arguments[4] == 0 ||
                     (transaction_may_read((Ref)arguments[0]) && transaction_owns((Ref)arguments[2]));
        break;
    case NATIVE_READS_ARGUMENT: is_allowed = transaction_may_read((Ref)arguments[1]); break;
    case NATIVE_WRITES_ARGUMENT: is_allowed = transaction_owns((Ref)arguments[1]); break;
    case NATIVE_INITIALIZES:
        return (Ref)arguments[1] && transaction_require(thread, mirror_class((Ref)arguments[1]));
    case NATIVE_INSTANTIATES:
        *allocates = true;
        return (Ref)arguments[1] && allow_instance(thread, mirror_class((Ref)arguments[1]));
    }
    const Method *caller = thread->frame->caller->method;
    return is_allowed ||
           transaction_refuse("passes an object that is not its own to %s in %s.%s", method->name->text,
                              caller->holder->name->text, caller->name->text);
}
