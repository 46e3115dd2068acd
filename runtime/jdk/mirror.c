// java.lang.Class objects. No constructor runs: the VM fills in their fields.
#include "runtime/jdk/mirror.h"

#include "runtime/classes/internal.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/modules/module.h"

#include <string.h>

JDK_INJECTED_FIELD(mirror_class_field, "java/lang/Class");
static JDK_FIELD(loader_field, "java/lang/Class", "classLoader", "Ljava/lang/ClassLoader;");
static JDK_FIELD(module_field, "java/lang/Class", "module", "Ljava/lang/Module;");
static JDK_FIELD(component_field, "java/lang/Class", "componentType", "Ljava/lang/Class;");
static JDK_FIELD(modifiers_field, "java/lang/Class", "modifiers", "C");
static JDK_FIELD(primitive_field, "java/lang/Class", "primitive", "Z");
static JDK_FIELD(domain_field, "java/lang/Class", "protectionDomain", "Ljava/security/ProtectionDomain;");
static JDK_FIELD(class_data_field, "java/lang/Class", "classData", "Ljava/lang/Object;");

static bool has_started SAVED;

void mirror_update_module(Class *class) {
    object_set_ref(class_mirror(class), module_field, module_object(package_module(class->package)));
}

static bool set_constant_values(Thread *thread, const Class *class) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
        const uint8_t *attribute = field->access_flags & ACC_STATIC
                                       ? attribute_find(class, field->attributes, "ConstantValue", NULL)
                                       : NULL;
        if (!attribute)
            continue;
        if (field->type != TYPE_REFERENCE) {
            value_store(&OBJECT_FIELD(char, class_mirror(class), field->offset), field->type,
                        constant_number(class, read_u16(attribute)));
            continue;
        }
        Ref string = string_intern_constant(thread, class, read_u16(attribute));
        if (!string)
            return false;
        object_set_ref(class_mirror(class), field->offset, string);
    }
    return true;
}

bool mirror_reset_statics(Thread *thread, Class *class) {
    memset(&OBJECT_FIELD(char, class_mirror(class), jdk_class_class->instance_size), 0, class->static_size);
    return set_constant_values(thread, class);
}

static bool allocate_mirror(Thread *thread, Class *class, Handle protection_domain, Handle class_data) {
    Ref mirror = heap_allocate(thread, jdk_class_class, jdk_class_class->instance_size + class->static_size);
    if (!mirror)
        return false;
    OBJECT_FIELD(uint32_t, mirror, mirror_class_field) = region_offset(class);
    OBJECT_FIELD(uint16_t, mirror, modifiers_field) = class->modifiers;
    OBJECT_FIELD(bool, mirror, primitive_field) = class->kind == CLASS_KIND_PRIMITIVE;
    object_set_ref(mirror, loader_field, *class->loader->object);
    object_set_ref(mirror, domain_field, handle_ref(protection_domain));
    object_set_ref(mirror, class_data_field, handle_ref(class_data));
    if (class->component)
        object_set_ref(mirror, component_field, class_mirror(class->component));
    class->mirror = root_create(class->loader->arena, mirror);
    mirror_update_module(class);
    return set_constant_values(thread, class);
}

bool mirror_create(Thread *thread, Class *class, Handle protection_domain, Handle class_data) {
    if (!has_started)
        return true;
    layout_place_statics(class, jdk_class_class->instance_size);
    return allocate_mirror(thread, class, protection_domain, class_data);
}

static void create_early_mirror(Thread *thread, Class *class) {
    if (!class || class->mirror)
        return;
    create_early_mirror(thread, class->component);
    if (!allocate_mirror(thread, class, NULL, NULL))
        fail("the heap is too small to start");
}

void mirrors_start(Thread *thread) {
    has_started = true;
    for (Class *class = loader_boot()->classes; class; class = class->next_in_loader)
        create_early_mirror(thread, class);
}
