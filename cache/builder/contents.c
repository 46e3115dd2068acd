// Choosing the classes and methods of an image.
#include "cache/builder/builder.h"

#include "cache/profile/recorder.h"

#include <stdlib.h>

bool builder_has_method(const Builder *builder, const Method *method) {
    return method->id < builder->is_used.count && builder->is_used.items[method->id];
}

void builder_add_method(Builder *builder, Method *method) {
    while (builder->is_used.count <= method->id)
        VECTOR_PUSH(builder->is_used, false);
    if (builder->is_used.items[method->id])
        return;
    builder->is_used.items[method->id] = true;
    VECTOR_PUSH(builder->methods, method);
}

static Class *define_proxy(Builder *builder, const RecordedClass *recorded, Class *const *classes) {
    size_t count = recorded->proxy_interfaces.count;
    AUTO_FREE Class **interfaces = allocate_zeroed(count * sizeof(Class *));
    for (size_t i = 0; i < count; i++)
        if (!(interfaces[i] = classes[recorded->proxy_interfaces.items[i]]))
            return NULL;
    return snapshot_define_proxy(builder->thread, recorded_loader(recorded->loader), interfaces, count);
}

// NULL for a class that has been removed since, or that the program defined from bytes of its own.
static Class *load(Builder *builder, const RecordedClass *recorded, Class *const *classes) {
    Thread *thread = builder->thread;
    Class *class =
        recorded->proxy_interfaces.count
            ? define_proxy(builder, recorded, classes)
            : loader_try_load(thread, recorded_loader(recorded->loader), symbol_of(recorded->name));
    thread->exception = 0;
    return class;
}

static Method *find_method(const RecordedMethod *recorded, Class *const *classes) {
    const Class *class = classes[recorded->class_index];
    return class && class_state(class) != CLASS_LOADED
               ? class_declared_method(class, symbol_of(recorded->name), symbol_of(recorded->descriptor))
               : NULL;
}

// Training also ran the work that the image has done once and for all. Code for that goes after the rest, so
// that it shares no pages with what runs. Of what booting ran first, the program probably calls the frequent.
static bool only_served_boot(const Recording *recording, size_t index, const Method *method) {
    enum { OFTEN = 16 };
    return (index < recording->boot_method_count && recording->methods.items[index].calls < OFTEN) ||
           (snapshot_replaces_class(method->holder) && !(method->flags & METHOD_FORCE_INLINE));
}

void builder_add_recording(Builder *builder, const Recording *recording, bool is_background) {
    uint64_t *statistics = builder->header.statistics;
    AUTO_FREE Class **classes = allocate_zeroed((recording->classes.count + 1) * sizeof(Class *));
    for (size_t i = 0; i < recording->classes.count; i++) {
        const RecordedClass *recorded = &recording->classes.items[i];
        if (recorded->loader == RECORDED_APPLICATION && (is_background || !builder->holds_application))
            continue;
        if (builder->request->is_core &&
            (recorded->loader != RECORDED_BOOT || recorded->proxy_interfaces.count))
            continue;
        Class *class = classes[i] = load(builder, recorded, classes);
        if (!class && !is_background) {
            statistics[STATISTIC_MISSING_CLASSES]++;
            builder_omit(builder, "class", recorded->name, "it was generated in training, or is gone");
        }
        statistics[STATISTIC_CHANGED_CLASSES] +=
            class && class->file && !recorded->proxy_interfaces.count &&
            content_hash(class->file, class->file_length) != recorded->hash;
    }
    // A class that fails verification stays unlinked, and fails again when the program uses it.
    for (size_t i = 0; i < recording->classes.count; i++) {
        if (classes[i])
            class_link(builder->thread, classes[i]);
        builder->thread->exception = 0;
    }
    builder_initialize_trivial_classes(builder);
    for (int for_boot = 0; for_boot <= 1; for_boot++) {
        for (size_t i = 0; i < recording->methods.count; i++) {
            const RecordedMethod *recorded = &recording->methods.items[i];
            Method *method = find_method(recorded, classes);
            if (!method || only_served_boot(recording, i, method) != for_boot)
                continue;
            builder_add_method(builder, method);
            if (!is_background)
                recorded_method_restore(recorded, method, classes);
        }
    }
}

void builder_prepare_reflection(Builder *builder, const Recording *recording) {
    for (size_t i = 0; i < recording->classes.count; i++) {
        const RecordedClass *recorded = &recording->classes.items[i];
        const Numbers *uses = &recorded->reflective_uses;
        Class *class = loader_find_loaded(recorded_loader(recorded->loader), symbol_of(recorded->name));
        for (size_t use = 0; class && use < uses->count; use++)
            snapshot_prepare_reflective_use(builder->thread, class, uses->items[use]);
    }
}

void builder_add_generated_methods(Builder *builder) {
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++) {
        Class *class = classes.items[i];
        if (!(class->flags & CLASS_HIDDEN) && !snapshot_is_proxy(class))
            continue;
        for (unsigned index = 0; index < class->method_count && class_state(class) != CLASS_LOADED; index++)
            builder_add_method(builder, &class->methods[index]);
    }
    free(classes.items);
}

static bool interfaces_need_no_code(const Class *class) {
    for (unsigned i = 0; i < class->interface_count; i++) {
        const Class *interface = class->interfaces[i];
        if ((interface->initializer && (interface->flags & CLASS_HAS_DEFAULT_METHODS) &&
             class_state(interface) != CLASS_INITIALIZED) ||
            !interfaces_need_no_code(interface))
            return false;
    }
    return true;
}

void builder_initialize_trivial_classes(Builder *builder) {
    // A superclass has a lower id than its subclasses, so it comes first.
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++) {
        Class *class = classes.items[i];
        if (class_state(class) == CLASS_LINKED && !class->initializer &&
            (class_is_interface(class) || !class->super ||
             (class_state(class->super) == CLASS_INITIALIZED && interfaces_need_no_code(class))))
            CHECK(class_initialize(builder->thread, class));
    }
    free(classes.items);
}
