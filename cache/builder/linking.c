// Linking instructions ahead of time, so that compiled code need not stop to do it.
//
// Whatever fails here is forgotten: it may succeed in a run, after a module has been opened for instance, and
// if not then its error must have that run's stack trace.
#include "cache/builder/builder.h"

#include "runtime/base/flags.h"
#include "runtime/classes/bytecode.h"
#include "runtime/classes/constants.h"
#include "runtime/jdk/invoke.h"

#include <stdlib.h>
#include <string.h>

FLAG_INT(ImageReach, 1, 0, 8,
         "how many steps beyond the trained classes an image's classes and call sites are linked");

// Unless the builder is still widening its reach, only classes that the image holds already are resolved.
static bool may_resolve(const Builder *builder, const Class *from, unsigned index) {
    // A hidden class was generated from classes that are loaded, and no loader knows its own name.
    if (builder->loads_classes || (from->flags & CLASS_HIDDEN))
        return true;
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

static bool may_resolve_member(const Builder *builder, const Class *from, unsigned index) {
    return may_resolve(builder, from, constant_member(from, index).owner);
}

static void link_constant(const Builder *builder, Class *class, unsigned index) {
    Thread *thread = builder->thread;
    ConstantTag tag = constant_tag(class, index);
    if (builder->request->is_core && tag != CONSTANT_CLASS && tag != CONSTANT_STRING)
        return;
    switch (tag) {
    case CONSTANT_CLASS:
        if (may_resolve(builder, class, index))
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

static void link_site(Builder *builder, DynamicCall site) {
    CallLink link;
    if (snapshot_can_link(builder->thread, site.method->holder, read_u16(site.method->code + site.bci + 1)) &&
        invoke_resolve_dynamic(builder->thread, site.method, site.bci, &link)) {
        builder->header.statistics[STATISTIC_LINKED_SITES]++;
        builder_add_method(builder, link.method);
    } else {
        VECTOR_PUSH(builder->unlinked_sites, site);
    }
    builder->thread->exception = 0;
    site.method->holder->failures = NULL;
}

void builder_retry_sites(Builder *builder) {
    size_t count = builder->unlinked_sites.count;
    AUTO_FREE DynamicCall *sites = builder->unlinked_sites.items;
    memset(&builder->unlinked_sites, 0, sizeof builder->unlinked_sites);
    for (size_t i = 0; i < count; i++)
        link_site(builder, sites[i]);
    for (size_t i = 0; i < builder->unlinked_sites.count; i++) {
        AUTO_FREE char *name = method_external_name(builder->unlinked_sites.items[i].method);
        builder_omit(builder, "call site in", name, "linking it fails, or would run the application's code");
    }
    builder->header.statistics[STATISTIC_UNLINKED_SITES] = builder->unlinked_sites.count;
}

static void link_instruction(Builder *builder, Method *method, uint32_t bci) {
    Thread *thread = builder->thread;
    Class *class = method->holder;
    const uint8_t *operands = method->code + bci + 1;
    uint8_t opcode = method->code[bci];
    CallLink link;
    // Linking a method handle or a call site runs Java code, which a core image must not; there it only
    // peeks.
    Thread *java_thread = builder->request->is_core ? NULL : thread;
    switch (opcode) {
    case BYTECODE_LDC: link_constant(builder, class, operands[0]); break;
    case BYTECODE_LDC_W:
    case BYTECODE_LDC2_W:
    case BYTECODE_NEW:
    case BYTECODE_CHECKCAST:
    case BYTECODE_INSTANCEOF:
    case BYTECODE_MULTIANEWARRAY: link_constant(builder, class, read_u16(operands)); break;
    case BYTECODE_ANEWARRAY: {
        unsigned index = read_u16(operands);
        Class *component = may_resolve(builder, class, index) ? resolve_class(thread, class, index) : NULL;
        if (component)
            class_array_of(thread, component);
        break;
    }
    case BYTECODE_GETSTATIC ... BYTECODE_PUTFIELD:
        if (may_resolve_member(builder, class, read_u16(operands)))
            resolve_field(thread, method, read_u16(operands), opcode);
        break;
    case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEINTERFACE:
        if (may_resolve_member(builder, class, read_u16(operands)) &&
            resolve_class(thread, class, constant_member(class, read_u16(operands)).owner))
            resolve_call(java_thread, class, read_u16(operands), opcode, &link);
        break;
    case BYTECODE_INVOKEDYNAMIC:
        if (java_thread)
            link_site(builder, (DynamicCall){method, bci});
        break;
    default: break;
    }
    thread->exception = 0;
}

static void link_method(Builder *builder, Method *method) {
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

// Verifying a class loads others.
static void verify_loaded_classes(Builder *builder) {
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++) {
        class_link(builder->thread, classes.items[i]);
        builder->thread->exception = 0;
    }
    free(classes.items);
    builder_initialize_trivial_classes(builder);
}

// Linking generates classes, whose methods need linking in turn.
void builder_link_new_methods(Builder *builder) {
    builder_add_generated_methods(builder);
    for (; builder->linked_count < builder->methods.count; builder_add_generated_methods(builder))
        while (builder->linked_count < builder->methods.count)
            link_method(builder, builder->methods.items[builder->linked_count++]);
    verify_loaded_classes(builder);
}

// A run seldom follows its training exactly, and loading one class or spinning one lambda costs as much as
// thousands of calls. The core library is left out: most of it is never used, and the base image has the
// rest.
static void link_untrained_methods(Builder *builder, const ClassList *classes, size_t first) {
    for (size_t i = first; i < classes->count; i++) {
        Class *class = classes->items[i];
        if (class->loader == loader_boot() || class_state(class) == CLASS_LOADED)
            continue;
        for (unsigned index = 0; index < class->method_count; index++)
            if (!builder_has_method(builder, &class->methods[index]))
                link_method(builder, &class->methods[index]);
    }
}

void builder_link(Builder *builder) {
    ClassList classes = snapshot_classes();
    builder->loads_classes = ImageReach > 0;
    builder_link_new_methods(builder);
    size_t first = 0;
    for (int64_t step = 0; step < ImageReach; step++) {
        link_untrained_methods(builder, &classes, first);
        builder_link_new_methods(builder);
        first = classes.count;
        free(classes.items);
        classes = snapshot_classes();
    }
    free(classes.items);
    builder_add_likely_methods(builder);
}
