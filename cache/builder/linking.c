// Linking instructions ahead of time, so that compiled code need not stop to do it.
//
// Whatever fails here is forgotten: it may succeed in a run, after a module has been opened for instance, and
// if not then its error must have that run's stack trace.
#include "cache/builder/builder.h"

#include "runtime/classes/bytecode.h"
#include "runtime/classes/constants.h"
#include "runtime/jdk/invoke.h"

#include <string.h>

// Whether the image holds the class already, so that resolving its name brings in nothing new.
static bool is_in_image(const Class *from, unsigned index) {
    if (from->flags & CLASS_HIDDEN)
        return true; // it was generated from classes that are loaded, and no loader knows its own name
    const Symbol *name = constant_text(from, index);
    if (name->text[0] == '[') {
        const char *element = name->text + strspn(name->text, "[");
        if (*element != 'L')
            return true;
        name = symbol_intern(element + 1, strlen(element) - 2);
    }
    return loader_find_loaded(from->loader, name) || loader_find_loaded(loader_boot(), name) ||
           (from->loader != loader_boot() && loader_find_loaded(snapshot_platform_loader(), name));
}

static bool owner_is_in_image(const Class *from, unsigned index) {
    return is_in_image(from, constant_member(from, index).owner);
}

static void link_constant(Thread *thread, Class *class, unsigned index) {
    switch (constant_tag(class, index)) {
    case CONSTANT_CLASS:
        if (is_in_image(class, index))
            resolve_class(thread, class, index);
        break;
    case CONSTANT_DYNAMIC:
        if (snapshot_can_link(thread, class, index))
            invoke_resolve_constant(thread, class, index);
        break;
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
    case CONSTANT_METHOD_HANDLE: invoke_resolve_constant(thread, class, index); break;
    default: break;
    }
}

static void link_instruction(Builder *builder, Method *method, uint32_t bci) {
    Thread *thread = builder->thread;
    Class *class = method->holder;
    const uint8_t *operands = method->code + bci + 1;
    uint8_t opcode = method->code[bci];
    CallLink link;
    switch (opcode) {
    case BYTECODE_LDC: link_constant(thread, class, operands[0]); break;
    case BYTECODE_LDC_W:
    case BYTECODE_LDC2_W:
    case BYTECODE_NEW:
    case BYTECODE_CHECKCAST:
    case BYTECODE_INSTANCEOF:
    case BYTECODE_MULTIANEWARRAY: link_constant(thread, class, read_u16(operands)); break;
    case BYTECODE_ANEWARRAY: {
        unsigned index = read_u16(operands);
        Class *component = is_in_image(class, index) ? resolve_class(thread, class, index) : NULL;
        if (component)
            class_array_of(thread, component);
        break;
    }
    case BYTECODE_GETSTATIC ... BYTECODE_PUTFIELD:
        if (owner_is_in_image(class, read_u16(operands)))
            resolve_field(thread, method, read_u16(operands), opcode);
        break;
    case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEINTERFACE:
        if (owner_is_in_image(class, read_u16(operands)))
            resolve_call(thread, class, read_u16(operands), opcode, &link);
        break;
    case BYTECODE_INVOKEDYNAMIC: {
        bool is_linked = snapshot_can_link(thread, class, read_u16(operands)) &&
                         invoke_resolve_dynamic(thread, method, bci, &link);
        builder->header.statistics[is_linked ? STATISTIC_LINKED_SITES : STATISTIC_UNLINKED_SITES]++;
        if (is_linked)
            builder_add_method(builder, link.method);
        break;
    }
    default: break;
    }
    thread->exception = 0;
}

void builder_link_method(Builder *builder, Method *method) {
    if (!method->code)
        return;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci))
        link_instruction(builder, method, bci);
    for (unsigned i = 0; i < method->handler_count; i++) {
        if (method->handlers[i].catch_type)
            resolve_class(builder->thread, method->holder, method->handlers[i].catch_type);
        builder->thread->exception = 0;
    }
    method->holder->failures = NULL;
}
