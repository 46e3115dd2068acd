// Loader constraints (JVMS 5.3.4).
//
// The loaders that must agree on a name are joined in a ring, with one member in each loader's arena. The
// class that they agree on is whichever any of them has in its dictionary. Most constraints need no record:
// the built-in loaders always agree, so do all loaders on java.*, and two that have the class are just
// compared.
#include "runtime/classes/descriptor.h"
#include "runtime/classes/dictionary.h"
#include "runtime/classes/internal.h"
#include "runtime/jdk/class_loaders.h"
#include "runtime/jdk/exceptions.h"

#include <string.h>

typedef struct Member {
    Loader *loader;
    struct Member *next, *previous;
} Member;

Class *constraints_demand(const Loader *loader, const Symbol *name) {
    Class *class = dictionary_find(&loader->dictionary, name);
    const Member *first = class ? NULL : dictionary_find(&loader->constraints, name);
    for (const Member *member = first ? first->next : NULL; member != first && !class; member = member->next)
        class = dictionary_find(&member->loader->dictionary, name);
    return class;
}

static Member *member_of(Loader *loader, const Symbol *name) {
    Member *member = dictionary_find(&loader->constraints, name);
    if (!member) {
        member = arena_allocate_cold(loader->arena, sizeof *member);
        *member = (Member){loader, member, member};
        dictionary_add(&loader->constraints, loader->arena, name, member);
    }
    return member;
}

static void join(Member *first, Member *second) {
    for (const Member *member = first->next; member != first; member = member->next)
        if (member == second)
            return;
    Member *after_first = first->next, *before_second = second->previous;
    first->next = second;
    second->previous = first;
    before_second->next = after_first;
    after_first->previous = before_second;
}

static bool constrain_name(Loader *first, Loader *second, Text text) {
    const Symbol *name = symbol_find(text.start, text.length);
    if (name) {
        const Class *one = loader_peek(first, name), *other = loader_peek(second, name);
        if (one && other)
            return one == other;
    }
    // Each of the two holds the name.
    loader_intern(first, text.start, text.length);
    name = loader_intern(second, text.start, text.length);
    pthread_mutex_lock(&classes_lock);
    const Class *one = constraints_demand(first, name), *other = constraints_demand(second, name);
    bool agree = !one || !other || one == other;
    if (agree)
        join(member_of(first, name), member_of(second, name));
    pthread_mutex_unlock(&classes_lock);
    return agree;
}

// Returns the external name of a class in the descriptor on which the loaders disagree, or NULL.
static char *constrain(Loader *first, Loader *second, const Symbol *descriptor) {
    first = first->host;
    second = second->host;
    if (first == second || (first->is_builtin && second->is_builtin))
        return NULL;
    for (const char *at = descriptor->text; *at; at++) {
        if (*at != 'L')
            continue;
        Text name = {at + 1, strcspn(at + 1, ";")};
        if (strncmp(name.start, "java/", strlen("java/")) != 0 && !constrain_name(first, second, name))
            return descriptor_external_name(at);
        at += name.length + 1;
    }
    return NULL;
}

static void leave_ring(void *value) {
    Member *member = value;
    member->previous->next = member->next;
    member->next->previous = member->previous;
}

void constraints_remove(const Loader *loader) {
    dictionary_for_each(loader->constraints, leave_ring);
}

// The words that a message has for one side of a violation.
typedef struct Party {
    char *name, *loader, *place;
} Party;

static Party party_describe(const Class *class) {
    return (Party){class_external_name(class), class_loader_describe(class->loader),
                   class_loader_describe_place(class)};
}

static void party_free(Party *party) {
    free_variable(&party->name);
    free_variable(&party->loader);
    free_variable(&party->place);
}

#define PARTY(variable, class) __attribute__((cleanup(party_free))) Party variable = party_describe(class)

bool constraints_add_field(Thread *thread, const Class *from, const Field *field) {
    AUTO_FREE char *type = constrain(from->loader, field->holder->loader, field->descriptor);
    if (type && thread) {
        PARTY(user, from);
        PARTY(owner, field->holder);
        throw_new(
            thread, "java/lang/LinkageError",
            "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of the "
            "current class, %s, and the class loader %s for the field's defining %s, %s, have different "
            "Class objects for type %s (%s; %s)",
            field->name->text, type, user.loader, user.name, owner.loader, class_kind_word(field->holder),
            owner.name, type, user.place, owner.place);
    }
    return !type;
}

bool constraints_add_method(Thread *thread, const Class *from, const Method *method) {
    AUTO_FREE char *type = constrain(from->loader, method->holder->loader, method->descriptor);
    if (type && thread) {
        PARTY(user, from);
        PARTY(owner, method->holder);
        AUTO_FREE char *name = method_external_name(method);
        throw_new(
            thread, "java/lang/LinkageError",
            "loader constraint violation: when resolving %smethod '%s' the class loader %s of the current "
            "class, %s, and the class loader %s for the method's defining class, %s, have different Class "
            "objects for the type %s used in the signature (%s; %s)",
            class_is_interface(method->holder) ? "interface " : "", name, user.loader, from->name->text,
            owner.loader, method->holder->name->text, name_replace(type, '.', '/'), user.place, owner.place);
    }
    return !type;
}

static bool add_override(Thread *thread, const Class *class, const Method *selected,
                         const Method *overridden) {
    AUTO_FREE char *type =
        constrain(selected->holder->loader, overridden->holder->loader, selected->descriptor);
    if (!type)
        return true;
    PARTY(lower, selected->holder);
    PARTY(upper, overridden->holder);
    AUTO_FREE char *class_name = class_external_name(class);
    AUTO_FREE char *name =
        method_external_name(class_is_interface(overridden->holder) ? overridden : selected);
    if (class_is_interface(overridden->holder))
        throw_new(
            thread, "java/lang/LinkageError",
            "loader constraint violation in interface itable initialization for class %s: when selecting "
            "method '%s' the class loader %s for super interface %s, and the class loader %s of the selected "
            "method's %s, %s have different Class objects for the type %s used in the signature (%s; %s)",
            class_name, name, upper.loader, upper.name, lower.loader, class_kind_word(selected->holder),
            lower.name, type, upper.place, lower.place);
    else
        throw_new(
            thread, "java/lang/LinkageError",
            "loader constraint violation for class %s: when selecting overriding method '%s' the class "
            "loader %s of the selected method's type %s, and the class loader %s for its super type %s have "
            "different Class objects for the type %s used in the signature (%s; %s)",
            class_name, name, lower.loader, lower.name, upper.loader, upper.name, type, lower.place,
            upper.place);
    return false;
}

static bool add_implementations(Thread *thread, const Class *class, const Class *interface) {
    const uint32_t *ids = class_interface_methods(class, interface);
    if (ids == class_interface_methods(class->super, interface))
        return true;
    for (const Method *method = interface->methods; method < interface->methods + interface->method_count;
         method++)
        if (method_is_virtual(method) &&
            !add_override(thread, class, method_from_id(ids[method->dispatch_index]), method))
            return false;
    return true;
}

bool constraints_add_overrides(Thread *thread, const Class *class) {
    if (class_is_interface(class))
        return true;
    const Class *super = class->super;
    for (uint32_t slot = 0; slot < super->vtable_length; slot++)
        if (class->vtable[slot] != super->vtable[slot] &&
            !add_override(thread, class, method_from_id(class->vtable[slot]),
                          method_from_id(super->vtable[slot])))
            return false;
    FOR_EACH_INTERFACE(interface, class) {
        if (!add_implementations(thread, class, interface))
            return false;
    }
    return true;
}
