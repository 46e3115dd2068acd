// Dispatch tables, built in time linear in their size.
//
// The vtable extends the superclass's. It has a slot for every virtual method, and for every interface method
// that no class implements, which holds the default method if there is one. One signature may have several
// slots, because a package-private method is not overridden from other packages. Interface tables are then
// read off the vtable, and share whatever has not changed with the superclass's.
#include "runtime/classes/internal.h"
#include "runtime/jdk/exceptions.h"

#include <stdlib.h>
#include <string.h>

// All that is known about one name and descriptor.
typedef struct Signature {
    const Symbol *name, *descriptor;
    Method *selected;    // the nearest method of a class; failing that, the choice among the interfaces'
    int32_t slot;        // where that choice goes
    uint32_t candidates; // one more than the index of the first Candidate
    bool is_conflict;
} Signature;

typedef struct Candidate {
    Method *method;
    uint32_t next;
} Candidate;

typedef struct Builder {
    Class *class; // the draft, until the length of the vtable is known
    VECTOR(Method *) vtable;
    VECTOR(Class *) interfaces; // all of them, the inherited ones first
    size_t inherited_interface_count;
    Signature *signatures;
    size_t signature_mask;
    HierarchyChanges *changes;
} Builder;

static Signature *signature_of(const Builder *builder, const Method *method) {
    uint64_t key = region_offset(method->name) * 31ULL + region_offset(method->descriptor);
    for (size_t position = key * 0x9E3779B97F4A7C15 >> 40;; position++) {
        Signature *entry = &builder->signatures[position & builder->signature_mask];
        if (!entry->name)
            *entry = (Signature){method->name, method->descriptor, .slot = NO_DISPATCH_INDEX};
        if (entry->name == method->name && entry->descriptor == method->descriptor)
            return entry;
    }
}

static bool is_class_method(const Method *method) {
    return method && !class_is_interface(method->holder) && !method_is_stand_in(method);
}

static bool is_open(const Method *method) {
    return method->access_flags & (ACC_PUBLIC | ACC_PROTECTED);
}

static void note_overridden(const Builder *builder, const Method *method) {
    if (!(method->flags & METHOD_OVERRIDDEN))
        VECTOR_PUSH(*builder->changes, method);
}

static void add_interface(Builder *builder, Class *interface) {
    const Class *super = builder->class->super;
    if (class_interface_methods(super, interface))
        return;
    for (size_t i = builder->inherited_interface_count; i < builder->interfaces.count; i++)
        if (builder->interfaces.items[i] == interface)
            return;
    VECTOR_PUSH(builder->interfaces, interface);
}

static void gather_interfaces(Builder *builder) {
    const Class *class = builder->class;
    if (!class->super)
        return;
    FOR_EACH_INTERFACE(inherited, class->super)
    VECTOR_PUSH(builder->interfaces, inherited);
    builder->inherited_interface_count = builder->interfaces.count;
    for (unsigned i = 0; i < class->interface_count; i++) {
        add_interface(builder, class->interfaces[i]);
        FOR_EACH_INTERFACE(indirect, class->interfaces[i])
        add_interface(builder, indirect);
    }
}

static bool adds_interfaces(const Builder *builder) {
    return builder->interfaces.count > builder->inherited_interface_count;
}

// JVMS 5.4.5: a method overrides the slot's first method if it can override any that has held the slot.
static bool can_override_slot(const Class *class, uint32_t slot) {
    for (const Class *super = class->super; super && slot < super->vtable_length; super = super->super) {
        const Method *held = method_from_id(super->vtable[slot]);
        if (is_open(held) || held->holder->package == class->package)
            return true;
    }
    return false;
}

static bool refuse_final(Thread *thread, const Class *class, const Method *overridden) {
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *holder = class_external_name(overridden->holder);
    throw_new(thread, "java/lang/IncompatibleClassChangeError", "class %s overrides final method %s.%s%s",
              name, holder, overridden->name->text, overridden->descriptor->text);
    return false;
}

static bool override_slot(Thread *thread, Builder *builder, uint32_t slot, Method *method) {
    const Method *old = builder->vtable.items[slot];
    bool is_direct = is_open(old) || old->holder->package == builder->class->package;
    if (old->access_flags & ACC_FINAL && is_direct)
        return refuse_final(thread, builder->class, old);
    note_overridden(builder, old);
    builder->vtable.items[slot] = method;
    // The method can be called through this slot only if whatever takes the slot later overrides it too.
    if (is_open(method) || (!is_open(old) && is_direct && old->dispatch_index == (int32_t)slot))
        method->dispatch_index = (int32_t)slot;
    return true;
}

static bool inherit_slots(Thread *thread, Builder *builder) {
    const Class *class = builder->class;
    for (uint32_t slot = 0; class->super && slot < class->super->vtable_length; slot++) {
        Method *inherited = method_from_id(class->super->vtable[slot]);
        VECTOR_PUSH(builder->vtable, inherited);
        Signature *signature = signature_of(builder, inherited);
        Method *known = signature->selected;
        if (known && known->holder == class) {
            if (can_override_slot(class, slot) && !override_slot(thread, builder, slot, known))
                return false;
        } else if (!is_class_method(known) ||
                   (is_class_method(inherited) && class_is_subtype(inherited->holder, known->holder))) {
            signature->selected = inherited;
            signature->slot = (int32_t)slot;
        }
    }
    return true;
}

static void choose_default(Builder *builder, Signature *signature, const Candidate *candidates) {
    VECTOR(Method *) methods = {0};
    for (uint32_t next = signature->candidates; next; next = candidates[next - 1].next)
        VECTOR_PUSH(methods, candidates[next - 1].method);
    signature->selected = method_most_specific(methods.items, methods.count, &signature->is_conflict);
    builder->vtable.items[signature->slot] = signature->selected;
    free(methods.items);
}

static void add_interface_slots(Builder *builder) {
    VECTOR(Candidate) candidates = {0};
    for (size_t i = 0; i < builder->interfaces.count; i++) {
        const Class *interface = builder->interfaces.items[i];
        for (Method *method = interface->methods; method < interface->methods + interface->method_count;
             method++) {
            if (!method_is_virtual(method))
                continue;
            Signature *signature = signature_of(builder, method);
            if (is_class_method(signature->selected))
                continue;
            if (signature->slot == NO_DISPATCH_INDEX) {
                signature->slot = (int32_t)builder->vtable.count;
                VECTOR_PUSH(builder->vtable, method);
            }
            VECTOR_PUSH(candidates, (Candidate){method, signature->candidates});
            signature->candidates = (uint32_t)candidates.count;
        }
    }
    for (size_t i = 0; i < candidates.count; i++)
        if (!candidates.items[i].next)
            choose_default(builder, signature_of(builder, candidates.items[i].method), candidates.items);
    free(candidates.items);
}

static bool plan_vtable(Thread *thread, Builder *builder) {
    const Class *class = builder->class;
    size_t limit = class->method_count + (class->super ? class->super->vtable_length : 0), size = 16;
    for (size_t i = builder->inherited_interface_count; i < builder->interfaces.count; i++)
        limit += builder->interfaces.items[i]->method_count;
    while (size < limit + limit / 2)
        size *= 2;
    builder->signatures = allocate_zeroed(size * sizeof(Signature));
    builder->signature_mask = size - 1;

    Method *end = class->methods + class->method_count;
    for (Method *method = class->methods; method < end; method++)
        if (method_is_virtual(method))
            signature_of(builder, method)->selected = method;
    if (!inherit_slots(thread, builder))
        return false;
    for (Method *method = class->methods; method < end; method++) {
        if (method_is_virtual(method) && method->dispatch_index == NO_DISPATCH_INDEX) {
            method->dispatch_index = (int32_t)builder->vtable.count;
            VECTOR_PUSH(builder->vtable, method);
        }
    }
    if (adds_interfaces(builder))
        add_interface_slots(builder);
    return true;
}

// An interface overrides nothing, but may not redeclare a final method of Object either.
static bool plan_interface(Thread *thread, Builder *builder) {
    const Class *interface = builder->class;
    int32_t next_index = 0;
    for (Method *method = interface->methods; method < interface->methods + interface->method_count;
         method++) {
        if (!method_is_virtual(method))
            continue;
        method->dispatch_index = next_index++;
        const Method *inherited = class_declared_method(interface->super, method->name, method->descriptor);
        if (inherited && method_is_virtual(inherited) && inherited->access_flags & ACC_FINAL)
            return refuse_final(thread, interface, inherited);
    }
    return true;
}

static Method *create_stand_in(Class *class, const Method *model, uint16_t reason) {
    Method *method = method_create_synthetic(class, model->name, model->descriptor, ACC_PUBLIC);
    method->access_flags = ACC_PUBLIC | ACC_ABSTRACT;
    method->flags |= reason;
    return method;
}

static void fill_vtable(const Builder *builder) {
    Class *class = builder->class;
    for (uint32_t slot = 0; slot < class->vtable_length; slot++) {
        Method *method = builder->vtable.items[slot];
        if (class_is_interface(method->holder)) {
            Signature *signature = signature_of(builder, method);
            if (signature->is_conflict) {
                method = signature->selected = create_stand_in(class, method, METHOD_CONFLICT);
                method->dispatch_index = (int32_t)slot;
            }
        }
        class->vtable[slot] = method->id;
    }
}

static uint32_t select_for_interface(const Builder *builder, const Method *method, uint32_t inherited) {
    const Method *selected = signature_of(builder, method)->selected;
    if (selected != method)
        note_overridden(builder, method);
    if (selected->access_flags & ACC_PUBLIC)
        return selected->id;
    if (inherited && method_from_id(inherited)->flags & METHOD_INACCESSIBLE)
        return inherited;
    return create_stand_in(builder->class, method, METHOD_INACCESSIBLE)->id;
}

// Returns the region offset of the method ids.
static uint32_t implement_interface(const Builder *builder, const Class *interface) {
    const Class *class = builder->class;
    const uint32_t *inherited = class_interface_methods(class->super, interface);
    AUTO_FREE uint32_t *ids = reallocate(NULL, (interface->method_count + 1) * sizeof *ids);
    size_t count = 0;
    for (const Method *method = interface->methods; method < interface->methods + interface->method_count;
         method++) {
        if (method_is_virtual(method)) {
            ids[count] = select_for_interface(builder, method, inherited ? inherited[count] : 0);
            count++;
        }
    }
    size_t size = count * sizeof *ids;
    if (!count)
        return region_offset(interface);
    if (inherited && memcmp(inherited, ids, size) == 0)
        return region_offset(inherited);
    return region_offset(memcpy(pool_allocate(class->loader->arena, POOL_CLASSES, size), ids, size));
}

static void build_interface_table(const Builder *builder) {
    Class *class = builder->class;
    size_t count = builder->interfaces.count, size = 1;
    while (size < 2 * count)
        size *= 2;
    AUTO_FREE InterfaceEntry *table = allocate_zeroed(size * sizeof *table);
    bool is_inherited = class->super && !adds_interfaces(builder);
    for (size_t i = 0; i < count; i++) {
        const Class *interface = builder->interfaces.items[i];
        uint32_t methods =
            class_is_interface(class) ? region_offset(interface) : implement_interface(builder, interface);
        is_inherited =
            is_inherited && region_address(methods) == class_interface_methods(class->super, interface);
        size_t position = interface->id;
        while (table[position & (size - 1)].interface)
            position++;
        table[position & (size - 1)] = (InterfaceEntry){region_offset(interface), methods};
    }
    size *= sizeof *table;
    class->interface_mask = (uint32_t)(size - sizeof *table);
    class->interface_table =
        is_inherited
            ? class->super->interface_table
            : region_offset(memcpy(pool_allocate(class->loader->arena, POOL_CLASSES, size), table, size));
}

static Class *allocate_class(const Class *draft, size_t vtable_length) {
    Class *class =
        pool_allocate(draft->loader->arena, POOL_CLASSES, sizeof *class + vtable_length * sizeof(uint32_t));
    *class = *draft;
    class->vtable_length = (uint32_t)vtable_length;
    for (unsigned i = 0; i < class->field_count; i++)
        class->fields[i].holder = class;
    for (unsigned i = 0; i < class->method_count; i++)
        class->methods[i].holder = class;

    class->display_index = 0;
    if (class->super) {
        memcpy(class->display, class->super->display, sizeof class->display);
        bool has_place = !class_is_interface(class) && class->super->display_index < CLASS_DISPLAY_SIZE;
        class->display_index = has_place ? class->super->display_index + 1 : CLASS_DISPLAY_SIZE;
    }
    if (class->display_index < CLASS_DISPLAY_SIZE)
        class->display[class->display_index] = region_offset(class);
    return class;
}

Class *dispatch_complete(Thread *thread, Class *draft, HierarchyChanges *changes) {
    Builder builder = {.class = draft, .changes = changes};
    gather_interfaces(&builder);
    Class *class = NULL;
    if (class_is_interface(draft) ? plan_interface(thread, &builder) : plan_vtable(thread, &builder)) {
        class = builder.class = allocate_class(draft, builder.vtable.count);
        // The boot loader's classes need neither verification nor constraints.
        ids_assign(class, class->loader->host == loader_boot() ? CLASS_LINKED : CLASS_LOADED);
        fill_vtable(&builder);
        build_interface_table(&builder);
    }
    free(builder.vtable.items);
    free(builder.interfaces.items);
    free(builder.signatures);
    return class;
}
