// The classes that have no class file: arrays and primitive types.
#include "runtime/classes/descriptor.h"
#include "runtime/classes/internal.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

#include <stdlib.h>
#include <string.h>

static Class *primitives[TYPE_LIMIT] SAVED;
// What all arrays have in common: the superclass, the interfaces and the tables for them.
static Class *array_model SAVED;

Class *class_primitive(BasicType type) {
    return primitives[type];
}

Class *class_primitive_array(BasicType element) {
    return primitives[element]->array_class;
}

// Holding classes_lock.
static void add_to_loader(Class *class) {
    class->next_in_loader = class->loader->classes;
    __atomic_store_n(&class->loader->classes, class, __ATOMIC_RELEASE);
}

static const Symbol *array_name(const Class *component) {
    AUTO_FREE char *name =
        component->kind == CLASS_KIND_PRIMITIVE
            ? format_text("[%c", type_descriptor_letter(component->element_type))
            : format_text(class_is_array(component) ? "[%s" : "[L%s;", component->name->text);
    return loader_intern(component->loader, name, strlen(name));
}

// Arrays are covariant, so the display is Object and then the arrays of the component's display.
static void fill_display(Class *array) {
    const Class *component = array->component;
    array->display_index = component->kind == CLASS_KIND_PRIMITIVE         ? 1
                           : component->display_index < CLASS_DISPLAY_SIZE ? component->display_index + 1
                                                                           : CLASS_DISPLAY_SIZE;
    memset(array->display + 1, 0, sizeof array->display - sizeof *array->display);
    for (unsigned i = 1; i < array->display_index && component->display[i - 1]; i++)
        array->display[i] = region_offset(((Class *)region_address(component->display[i - 1]))->array_class);
    if (array->display_index < CLASS_DISPLAY_SIZE)
        array->display[array->display_index] = region_offset(array);
}

static Class *create_array(Class *component) {
    size_t size = sizeof(Class) + array_model->vtable_length * sizeof(uint32_t);
    Class *array = memcpy(pool_allocate(component->loader->arena, POOL_CLASSES, size), array_model, size);
    bool is_primitive = component->kind == CLASS_KIND_PRIMITIVE;
    array->name = array_name(component);
    array->loader = component->loader;
    array->package = component->package;
    array->component = component;
    array->kind = is_primitive ? CLASS_KIND_PRIMITIVE_ARRAY : CLASS_KIND_REFERENCE_ARRAY;
    array->element_type = is_primitive ? component->element_type : TYPE_REFERENCE;
    array->access_flags = (component->access_flags & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT;
    array->modifiers =
        (component->modifiers & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)) | ACC_FINAL | ACC_ABSTRACT;
    fill_display(array);
    ids_assign(array, CLASS_INITIALIZED);
    return array;
}

Class *class_array_of(Thread *thread, Class *component) {
    Class *array = __atomic_load_n(&component->array_class, __ATOMIC_ACQUIRE);
    if (LIKELY(array) || !thread)
        return array;
    if (component == primitives[TYPE_VOID] || strspn(component->name->text, "[") >= MAXIMUM_DIMENSIONS) {
        throw_new(thread, "java/lang/IllegalArgumentException", NULL);
        return NULL;
    }
    for (unsigned i = 0; i < component->display_index && component->display[i]; i++)
        if (!class_array_of(thread, region_address(component->display[i])))
            return NULL;
    array = create_array(component);
    if (!mirror_create(thread, array, NULL, NULL))
        return NULL;

    pthread_mutex_lock(&classes_lock);
    if (!component->array_class) {
        add_to_loader(array);
        __atomic_store_n(&component->array_class, array, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&classes_lock);
    return component->array_class;
}

static void create_array_model(Thread *thread) {
    Class draft = {
        .super = jdk_object_class, .loader = loader_boot(), .interface_count = 2, .flags = CLASS_CLONEABLE};
    draft.interfaces = pool_allocate(draft.loader->arena, POOL_CLASSES, 2 * sizeof(Class *));
    draft.interfaces[0] = loader_load(thread, draft.loader, symbol_of("java/lang/Cloneable"));
    draft.interfaces[1] = loader_load(thread, draft.loader, symbol_of("java/io/Serializable"));
    HierarchyChanges changes = {0};
    array_model = dispatch_complete(thread, &draft, &changes);
    free(changes.items);
    // Arrays implement these, without a common superclass that does.
    for (unsigned i = 0; i < draft.interface_count; i++)
        draft.interfaces[i]->implementor = draft.interfaces[i];
}

void primitives_create(Thread *thread) {
    create_array_model(thread);
    for (unsigned type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++) {
        if (type == TYPE_REFERENCE)
            continue;
        Class *class = primitives[type] = pool_allocate(arena_permanent(), POOL_CLASSES, sizeof *class);
        *class = (Class){.name = symbol_of(type_name(type)),
                         .loader = loader_boot(),
                         .package = jdk_object_class->package,
                         .access_flags = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT,
                         .modifiers = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT,
                         .kind = CLASS_KIND_PRIMITIVE,
                         .element_type = type,
                         .display_index = CLASS_DISPLAY_SIZE,
                         .interface_table = jdk_object_class->interface_table};
        ids_assign(class, CLASS_INITIALIZED);
        add_to_loader(class);
        if (type != TYPE_VOID)
            class_array_of(thread, class);
    }
}
