// Questions about loaded classes: subtypes, the look-up and selection of members, and names for messages.
#include "runtime/classes/descriptor.h"
#include "runtime/classes/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool class_is_subtype_slow(const Class *class, const Class *target) {
    if (class_is_interface(target))
        return class == target || class_interface_methods(class, target);
    if (class_is_array(target))
        return class_is_array(class) && class_is_subtype(class->component, target->component);
    while (class && class != target)
        class = class->super;
    return class != NULL;
}

Class *class_next_interface(const Class *class, uint32_t *position) {
    while (*position <= class->interface_mask) {
        const InterfaceEntry *entry = region_address(class->interface_table + *position);
        *position += sizeof *entry;
        if (entry->interface)
            return region_address(entry->interface);
    }
    return NULL;
}

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (unsigned i = 0; i < class->field_count; i++)
        if (class->fields[i].name == name && class->fields[i].descriptor == descriptor)
            return &class->fields[i];
    return NULL;
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (unsigned i = 0; i < class->method_count; i++)
        if (class->methods[i].name == name && class->methods[i].descriptor == descriptor)
            return &class->methods[i];
    return NULL;
}

Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Field *field = NULL;
    for (; class && !field; class = class->super) {
        field = class_declared_field(class, name, descriptor);
        for (unsigned i = 0; i < class->interface_count && !field; i++)
            field = class_find_field(class->interfaces[i], name, descriptor);
    }
    return field;
}

static bool is_maximally_specific(const Method *method, Method *const *candidates, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (candidates[i] != method && class_is_subtype(candidates[i]->holder, method->holder))
            return false;
    return true;
}

Method *method_most_specific(Method *const *candidates, size_t count, bool *is_conflict) {
    Method *best = NULL;
    *is_conflict = false;
    for (size_t i = 0; i < count; i++) {
        if (!is_maximally_specific(candidates[i], candidates, count))
            continue;
        if (!best || best->access_flags & ACC_ABSTRACT)
            best = candidates[i];
        else if (!(candidates[i]->access_flags & ACC_ABSTRACT))
            *is_conflict = true;
    }
    return best;
}

Method *class_find_interface_method(const Class *class, const Symbol *name, const Symbol *descriptor,
                                    bool *is_conflict) {
    VECTOR(Method *) candidates = {0};
    FOR_EACH_INTERFACE(interface, class) {
        Method *method = class_declared_method(interface, name, descriptor);
        if (method && method_is_virtual(method))
            VECTOR_PUSH(candidates, method);
    }
    Method *best = method_most_specific(candidates.items, candidates.count, is_conflict);
    free(candidates.items);
    return best;
}

Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (const Class *owner = class; owner; owner = owner->super) {
        Method *method = class_declared_method(owner, name, descriptor);
        // An interface sees only the public methods of Object.
        if (method && (owner == class || !class_is_interface(class) ||
                       (method->access_flags & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return method;
    }
    bool is_conflict;
    return class_find_interface_method(class, name, descriptor, &is_conflict);
}

Method *class_select_method(const Class *class, Method *method) {
    if (class_is_interface(method->holder)) {
        const uint32_t *ids = class_interface_methods(class, method->holder);
        if (!ids)
            return NULL;
        return method->dispatch_index < 0 ? method : method_from_id(ids[method->dispatch_index]);
    }
    return method->dispatch_index < 0 ? method : method_from_id(class->vtable[method->dispatch_index]);
}

char *class_external_name(const Class *class) {
    char *name = name_replace(format_text("%s", class->name->text), '/', '.');
    while (class->component)
        class = class->component;
    if (class->flags & CLASS_HIDDEN)
        *strrchr(name, '+') = '/';
    return name;
}

const char *class_kind_word(const Class *class) {
    return class_is_interface(class)            ? "interface"
           : class->access_flags & ACC_ABSTRACT ? "abstract class"
                                                : "class";
}

char *method_signature_text(const Class *holder, const Symbol *name, const Symbol *descriptor) {
    AUTO_FREE char *result = descriptor_external_name(descriptor_return_type(descriptor->text));
    AUTO_FREE char *owner = holder ? class_external_name(holder) : NULL;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    CHECK(stream);
    fprintf(stream, "%s %s%s%s(", result, owner ? owner : "", owner ? "." : "", name->text);
    for (const char *at = descriptor->text + 1; *at != ')'; at = descriptor_skip(at)) {
        AUTO_FREE char *parameter = descriptor_external_name(at);
        fprintf(stream, "%s%s", at == descriptor->text + 1 ? "" : ", ", parameter);
    }
    fputc(')', stream);
    fclose(stream);
    return text;
}

char *method_external_name(const Method *method) {
    return method_signature_text(method->holder, method->name, method->descriptor);
}
