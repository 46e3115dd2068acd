// Choosing the methods that training never ran, but that another run may well: those a few calls away from
// the trained ones. Interpreting a method even once reads its class file and links its instructions, which
// costs more than running its compiled code a hundred times.
#include "cache/builder/builder.h"

#include "runtime/base/flags.h"
#include "runtime/classes/bytecode.h"
#include "runtime/classes/resolve.h"

#include <stdlib.h>

FLAG_INT(ImageCallDepth, 4, 0, 100, "how many calls beyond the trained methods an image's code reaches");

// One bit for each name and descriptor that is called virtually. A collision only adds a method.
enum { SELECTOR_BITS = 22 };

typedef struct Search {
    Builder *builder;
    uint8_t *selectors;
} Search;

static uint32_t selector_of(const Method *method) {
    return (method->name->hash * 0x9E3779B1U + method->descriptor->hash) * 0x9E3779B1U >>
           (32 - SELECTOR_BITS);
}

static void add(Builder *builder, Method *method) {
    if (method && method->code && class_state(method->holder) != CLASS_LOADED)
        builder_add_method(builder, method);
}

static void add_callees(const Search *search, const Method *method) {
    for (uint32_t bci = 0; method->code && bci < method->code_length;
         bci += bytecode_length(method->code, bci)) {
        uint8_t opcode = method->code[bci];
        CallLink link;
        if (opcode >= BYTECODE_GETSTATIC && opcode <= BYTECODE_PUTSTATIC) {
            const Field *field = resolve_field(NULL, method, read_u16(method->code + bci + 1), opcode);
            add(search->builder, field ? field->holder->initializer : NULL);
        } else if (opcode >= BYTECODE_INVOKEVIRTUAL && opcode <= BYTECODE_INVOKEINTERFACE &&
                   resolve_call(NULL, method->holder, read_u16(method->code + bci + 1), opcode, &link)) {
            add(search->builder, link.method);
            add(search->builder, link.method->holder->initializer);
            uint32_t selector = selector_of(link.method);
            if (link.dispatch != DISPATCH_DIRECT)
                search->selectors[selector / 8] |= 1 << selector % 8;
        }
    }
}

// The compiler inlines small methods whether or not they ran, and stops at whatever is not linked in them.
static void add_small_callees(Builder *builder, const Method *method) {
    enum { SMALL = 16 };
    for (uint32_t bci = 0; method->code && bci < method->code_length;
         bci += bytecode_length(method->code, bci)) {
        uint8_t opcode = method->code[bci];
        CallLink link;
        if (opcode >= BYTECODE_INVOKEVIRTUAL && opcode <= BYTECODE_INVOKESTATIC &&
            resolve_call(NULL, method->holder, read_u16(method->code + bci + 1), opcode, &link) &&
            link.dispatch == DISPATCH_DIRECT && link.method->code_length <= SMALL)
            add(builder, link.method);
    }
}

static bool may_have_instances(const Builder *builder, const Class *class) {
    for (unsigned i = 0; i < class->method_count; i++)
        if ((class->methods[i].flags & METHOD_CONSTRUCTOR) && builder_has_method(builder, &class->methods[i]))
            return true;
    return class_is_interface(class);
}

static void add_overrides(const Search *search) {
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++) {
        Class *class = classes.items[i];
        if (class->loader == loader_boot() || !may_have_instances(search->builder, class))
            continue;
        for (Method *method = class->methods; method < class->methods + class->method_count; method++)
            if (search->selectors[selector_of(method) / 8] >> selector_of(method) % 8 & 1)
                add(search->builder, method);
    }
    free(classes.items);
}

void builder_add_likely_methods(Builder *builder) {
    AUTO_FREE uint8_t *selectors = allocate_zeroed((1 << SELECTOR_BITS) / 8);
    Search search = {builder, selectors};
    size_t searched = 0;
    for (int64_t depth = 0; depth < ImageCallDepth; depth++) {
        // The core library's own untrained paths are mostly for errors and rare cases.
        for (size_t end = builder->methods.count; searched < end; searched++) {
            const Method *method = builder->methods.items[searched];
            if (method->holder->loader == loader_boot())
                add_small_callees(builder, method);
            else
                add_callees(&search, method);
        }
        add_overrides(&search);
        builder_link_new_methods(builder);
    }
}
