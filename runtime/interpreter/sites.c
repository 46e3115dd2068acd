// Preparing a method for the interpreter, and linking its instructions. See sites.h.
#include "runtime/interpreter/sites.h"

#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/interpreter/observer.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/intrinsics.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/reflection.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>

static bool has_site(uint8_t opcode) {
    return (opcode >= BYTECODE_GETSTATIC && opcode <= BYTECODE_NEW) || opcode == BYTECODE_ANEWARRAY ||
           opcode == BYTECODE_CHECKCAST || opcode == BYTECODE_INSTANCEOF;
}

static uint32_t next_bci(const uint8_t *code, uint32_t bci) {
    uint32_t length = (uint32_t)bytecode_info[code[bci]].length;
    return bci + (length ? length : bytecode_length(code, bci));
}

static void copy_code(const Method *method, MethodState *state) {
    Shortcut shortcut = shortcut_for(method);
    size_t site_count = shortcut != NULL;
    for (uint32_t bci = 0; bci < method->code_length; bci = next_bci(method->code, bci))
        site_count += has_site(method->code[bci]);

    Site *sites = allocate_zeroed(site_count * sizeof(Site) + method->code_length);
    uint8_t *code = memcpy(sites + site_count, method->code, method->code_length);
    uint16_t number = shortcut != NULL;
    for (uint32_t bci = 0; bci < method->code_length; bci = next_bci(method->code, bci)) {
        if (has_site(code[bci])) {
            memcpy(code + bci + 1, &number, sizeof number);
            sites[number++].length = (uint8_t)bytecode_info[code[bci]].length;
        } else if (code[bci] == BYTECODE_IRETURN && method->return_type != TYPE_INT) {
            code[bci] = BYTECODE_IRETURN_NARROW;
        }
    }
    if (shortcut) {
        CHECK(!has_site(code[0]));
        sites[0].shortcut = shortcut;
        code[0] = BYTECODE_SHORTCUT;
    }
    state->sites = sites;
    __atomic_store_n(&state->code, code, __ATOMIC_RELEASE);
}

MethodState *sites_prepare(const Method *method) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    MethodState *state = method_state(method);
    if (!__atomic_load_n(&state->code, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&lock);
        if (!state->code)
            copy_code(method, state);
        pthread_mutex_unlock(&lock);
    }
    return state;
}

// What linking an instruction gives: its quick opcode, and the class that must be initialised first, if any.
typedef struct Linked {
    uint8_t opcode;
    Class *initialize;
} Linked;

static const Linked FAILED = {BYTECODE_NOP, NULL};

static Linked link_field(Thread *thread, const Method *method, uint8_t opcode, unsigned index, Site *site) {
    const Field *field = resolve_field(thread, method, index, opcode);
    if (!field)
        return FAILED;
    site->root = field->holder->mirror;
    site->index = (int32_t)field->offset;
    site->type = field->type;
    site->is_volatile = field->access_flags & ACC_VOLATILE;
    bool is_reference = field->type == TYPE_REFERENCE;
    bool is_word = field->type == TYPE_INT || field->type == TYPE_FLOAT;
    switch (opcode) {
    case BYTECODE_GETSTATIC:
        return (Linked){is_reference ? BYTECODE_GET_STATIC_REFERENCE : BYTECODE_GET_STATIC, field->holder};
    case BYTECODE_PUTSTATIC: return (Linked){BYTECODE_PUT_STATIC, field->holder};
    case BYTECODE_GETFIELD:
        if (is_reference || is_word)
            return (Linked){is_word ? BYTECODE_GET_WORD : BYTECODE_GET_REFERENCE, NULL};
        return (Linked){type_is_wide(field->type) ? BYTECODE_GET_WIDE : BYTECODE_GET_NARROW, NULL};
    default:
        if (!site->is_volatile && (is_reference || is_word))
            return (Linked){is_word ? BYTECODE_PUT_WORD : BYTECODE_PUT_REFERENCE, NULL};
        return (Linked){BYTECODE_PUT_ANY, NULL};
    }
}

static Linked link_call(Thread *thread, Method *method, uint32_t bci, unsigned index, Site *site) {
    uint8_t opcode = method->code[bci];
    CallLink link = {0};
    if (!(opcode == BYTECODE_INVOKEDYNAMIC ? invoke_resolve_dynamic(thread, method, bci, &link)
                                           : resolve_call(thread, method->holder, index, opcode, &link)))
        return FAILED;
    site->method = link.method;
    site->argument_slots = link.method->argument_slots - (link.appendix != NULL);
    if (link.appendix) {
        site->root = link.appendix;
        return (Linked){opcode == BYTECODE_INVOKEDYNAMIC ? BYTECODE_CALL_APPENDIX : BYTECODE_CALL_HANDLE,
                        NULL};
    }
    site->named_class = link.named_class;
    site->index = link.dispatch == DISPATCH_DIRECT ? NO_DISPATCH_INDEX : link.index;
    if (link.method->intrinsic == INTRINSIC_SQUARE_ROOT)
        return (Linked){BYTECODE_SQUARE_ROOT, NULL};
    if (link.method->intrinsic == INTRINSIC_FUSED_MULTIPLY_ADD)
        return (Linked){link.method->return_type == TYPE_FLOAT ? BYTECODE_FUSED_FLOAT : BYTECODE_FUSED_DOUBLE,
                        NULL};
    if (opcode == BYTECODE_INVOKESTATIC || opcode == BYTECODE_INVOKEDYNAMIC)
        return (Linked){BYTECODE_CALL_STATIC, link.method->holder};
    if (link.dispatch == DISPATCH_INTERFACE)
        return (Linked){BYTECODE_CALL_INTERFACE, NULL};
    if (opcode == BYTECODE_INVOKEINTERFACE)
        return (Linked){BYTECODE_CALL_CHECKED, NULL};
    return (Linked){link.dispatch == DISPATCH_VIRTUAL ? BYTECODE_CALL_VIRTUAL : BYTECODE_CALL_DIRECT, NULL};
}

static Linked link_class(Thread *thread, const Method *method, uint8_t opcode, unsigned index, Site *site) {
    Class *class = resolve_class(thread, method->holder, index);
    if (class && opcode == BYTECODE_ANEWARRAY)
        class = class_array_of(thread, class);
    if (!class)
        return FAILED;
    site->class = class;
    switch (opcode) {
    case BYTECODE_ANEWARRAY: return (Linked){BYTECODE_ANEWARRAY_LINKED, NULL};
    case BYTECODE_CHECKCAST: return (Linked){BYTECODE_CHECKCAST_LINKED, NULL};
    case BYTECODE_INSTANCEOF: return (Linked){BYTECODE_INSTANCEOF_LINKED, NULL};
    default: break;
    }
    if (class->access_flags & (ACC_ABSTRACT | ACC_INTERFACE)) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread, "java/lang/InstantiationError", "%s", name);
        return FAILED;
    }
    return (Linked){BYTECODE_NEW_LINKED, class};
}

uint8_t site_link(Thread *thread, Method *method, uint32_t bci) {
    MethodState *state = method_state_if_any(method);
    Site *site = site_at(state->sites, state->code + bci);
    uint8_t opcode = method->code[bci];
    unsigned index = read_u16(method->code + bci + 1);
    Linked linked;
    if (opcode <= BYTECODE_PUTFIELD)
        linked = link_field(thread, method, opcode, index, site);
    else if (opcode <= BYTECODE_INVOKEDYNAMIC)
        linked = link_call(thread, method, bci, index, site);
    else
        linked = link_class(thread, method, opcode, index, site);
    if (linked.opcode == BYTECODE_NOP || (linked.initialize && !class_initialize(thread, linked.initialize)))
        return BYTECODE_NOP;
    if (!linked.initialize || (class_state(linked.initialize) == CLASS_INITIALIZED && !interpreter_observer))
        __atomic_store_n(&state->code[bci], linked.opcode, __ATOMIC_RELEASE);
    return linked.opcode;
}

Slot *site_push_constant(Thread *thread, Method *method, uint32_t bci) {
    const uint8_t *pc = method->code + bci;
    unsigned index = *pc == BYTECODE_LDC ? pc[1] : read_u16(pc + 1);
    Class *class = method->holder;
    ConstantTag tag = constant_tag(class, index);
    if (tag <= CONSTANT_DOUBLE)
        return slots_put(thread->java_top, tag >= CONSTANT_LONG ? TYPE_LONG : TYPE_INT,
                         constant_number(class, index));

    Root root = invoke_resolve_constant(thread, class, index);
    if (!root)
        return NULL;
    Value value = {.ref = *root};
    BasicType type = TYPE_REFERENCE;
    if (tag == CONSTANT_STRING) {
        __atomic_store_n(&method_state_if_any(method)->code[bci],
                         *pc == BYTECODE_LDC ? BYTECODE_LDC_STRING : BYTECODE_LDC_W_STRING, __ATOMIC_RELEASE);
    } else if (tag == CONSTANT_DYNAMIC &&
               descriptor_type(constant_member(class, index).descriptor->text) != TYPE_REFERENCE) {
        type = box_open(*root, &value);
    }
    return slots_put(thread->java_top, type, value);
}
