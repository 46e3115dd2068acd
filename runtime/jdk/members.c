// Boot without an image: loads the classes that the VM names, and fills in the variables of members.h.
#include "runtime/jdk/members.h"

#include "runtime/classes/internal.h"
#include "runtime/jdk/class_traits.h"
#include "runtime/jdk/mirror.h"

#include <string.h>

JDK_CLASS(jdk_object_class, "java/lang/Object");
JDK_CLASS(jdk_class_class, "java/lang/Class");
JDK_CLASS(jdk_string_class, "java/lang/String");
JDK_CLASS(jdk_throwable_class, "java/lang/Throwable");

static bool is_bootstrapping;

void members_inject_fields(const Class *class, uint32_t (*place)(void *layout), void *layout) {
    if (!is_bootstrapping)
        return;
    TABLE_FOR_EACH(JdkMember, member, aotc_members) {
        if (member->kind == MEMBER_INJECTED_FIELD && strcmp(member->class_name, class->name->text) == 0)
            *(uint32_t *)member->variable = place(layout);
    }
}

static Class *load(Thread *thread, const char *name) {
    Class *class = loader_try_load(thread, loader_boot(), symbol_of(name));
    if (!class)
        fail("the JDK has no class %s; aotc needs JDK 25", name);
    return class;
}

static void resolve_member(const JdkMember *member, Class *class) {
    if (member->kind == MEMBER_CLASS)
        *(Class **)member->variable = class;
    if (!member->name)
        return;
    const Symbol *name = symbol_of(member->name), *descriptor = symbol_of(member->descriptor);
    const Field *field = member->kind == MEMBER_FIELD ? class_find_field(class, name, descriptor) : NULL;
    Method *method = member->kind == MEMBER_METHOD ? class_find_method(class, name, descriptor) : NULL;
    if (field)
        *(uint32_t *)member->variable = field->offset;
    else if (method)
        *(Method **)member->variable = method;
    else
        fail("the JDK has no member %s.%s %s; aotc needs JDK 25", member->class_name, member->name,
             member->descriptor);
}

static void load_member_classes(Thread *thread) {
    TABLE_FOR_EACH(JdkMember, member, aotc_members) {
        load(thread, member->class_name);
    }
}

void loaders_bootstrap(Thread *thread) {
    is_bootstrapping = true;
    loader_create(0, true, true);
    jdk_object_class = load(thread, "java/lang/Object");
    jdk_class_class = load(thread, "java/lang/Class");
    primitives_create(thread);
    load_member_classes(thread);
    is_bootstrapping = false;

    for (Class *class = loader_boot()->classes; class; class = class->next_in_loader)
        layout_place_statics(class, jdk_class_class->instance_size);
    TABLE_FOR_EACH(JdkMember, member, aotc_members) {
        resolve_member(member, load(thread, member->class_name));
    }
    mirrors_start(thread);
}
