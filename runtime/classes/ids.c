// The ids of classes and methods, and their rows in the region's dense tables. Unloading frees them for
// reuse.
#include "runtime/classes/internal.h"
#include "runtime/interpreter/method_state.h"

// Free ids are not saved: an image merely has a few unused rows.
typedef VECTOR(uint32_t) FreeIds;
static FreeIds free_class_ids, free_method_ids;

typedef struct SyntheticMethod {
    Method method;
    struct SyntheticMethod *next;
} SyntheticMethod;

// Never returns row 0.
static uint32_t add_row(Space space, size_t size) {
    char *row = space_extend(space, size, size);
    if (!row)
        fail("too many classes or methods are loaded");
    uint32_t id = (uint32_t)((size_t)(row - space_start(space)) / size);
    return id ? id : add_row(space, size);
}

static void assign_method_id(Method *method) {
    if (free_method_ids.count) {
        method->id = free_method_ids.items[--free_method_ids.count];
    } else {
        method->id = add_row(SPACE_METHOD_ENTRIES, sizeof(void *));
        CHECK(add_row(SPACE_METHOD_TABLE, sizeof(uint32_t)) == method->id);
    }
    ((uint32_t *)region_address(REGION_METHOD_TABLE))[method->id] = region_offset(method);
    *method_entry(method) = method_interpreter_entry();
}

static void release_method_id(const Method *method) {
    method_state_release(method);
    ((uint32_t *)region_address(REGION_METHOD_TABLE))[method->id] = 0;
    *method_entry(method) = method_interpreter_entry();
    VECTOR_PUSH(free_method_ids, method->id);
}

void ids_assign(Class *class, ClassState state) {
    pthread_mutex_lock(&classes_lock);
    class->id = free_class_ids.count ? free_class_ids.items[--free_class_ids.count]
                                     : add_row(SPACE_CLASS_STATES, sizeof(ClassState));
    *class_state_address(class) = state;
    for (unsigned i = 0; i < class->method_count; i++)
        assign_method_id(&class->methods[i]);
    pthread_mutex_unlock(&classes_lock);
}

void ids_release(const Loader *loader) {
    for (const Class *class = loader->classes; class; class = class->next_in_loader) {
        VECTOR_PUSH(free_class_ids, class->id);
        for (unsigned i = 0; i < class->method_count; i++)
            release_method_id(&class->methods[i]);
    }
    for (const SyntheticMethod *entry = loader->synthetic_methods; entry; entry = entry->next)
        release_method_id(&entry->method);
}

Method *method_create_synthetic(Class *holder, const Symbol *name, const Symbol *descriptor,
                                uint16_t access_flags) {
    Loader *loader = holder->loader;
    SyntheticMethod *entry = pool_allocate(loader->arena, POOL_METHODS, sizeof *entry);
    Method *method = &entry->method;
    *method = (Method){.holder = holder,
                       .name = name,
                       .descriptor = descriptor,
                       .dispatch_index = NO_DISPATCH_INDEX,
                       .access_flags = access_flags | ACC_NATIVE};
    method_read_descriptor(method, NULL);
    method_read_descriptor(method, pool_allocate(loader->arena, POOL_METHODS, method->argument_count + 1));
    pthread_mutex_lock(&classes_lock);
    assign_method_id(method);
    entry->next = loader->synthetic_methods;
    loader->synthetic_methods = entry;
    pthread_mutex_unlock(&classes_lock);
    return method;
}
