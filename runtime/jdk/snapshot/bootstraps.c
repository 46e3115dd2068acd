// What the JDK may generate ahead of time: the call sites of its own bootstrap methods, and proxy classes.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/resolve.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

#include <string.h>

enum { DEEPEST_NESTING = 8 };

typedef struct Bootstrap {
    const char *class_name;
    const char *name; // NULL for all of the class's
} Bootstrap;

static const Bootstrap pure_bootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", NULL},
    {"java/lang/invoke/StringConcatFactory", NULL},
    {"java/lang/runtime/ObjectMethods", NULL},
    {"java/lang/runtime/SwitchBootstraps", NULL},
    {"java/lang/invoke/MethodHandles", "classData"},
    {"java/lang/invoke/MethodHandles", "classDataAt"},
    {"java/lang/invoke/ConstantBootstraps", "primitiveClass"},
};

static const Bootstrap invoking_bootstrap = {"java/lang/invoke/ConstantBootstraps", "invoke"};

// With which javac describes the enum constants among a switch's labels.
static const Bootstrap pure_factories[] = {
    {"java/lang/constant/ClassDesc", "of"},
    {"java/lang/Enum$EnumDesc", "of"},
};

static bool handle_is_among(const Class *class, unsigned index, const Bootstrap *table, size_t count) {
    if (constant_tag(class, index) != CONSTANT_METHOD_HANDLE)
        return false;
    MemberConstant member = constant_member(class, read_u16(constant_data(class, index) + 1));
    const char *owner = constant_text(class, member.owner)->text;
    for (size_t i = 0; i < count; i++)
        if (strcmp(owner, table[i].class_name) == 0 &&
            (!table[i].name || strcmp(member.name->text, table[i].name) == 0))
            return true;
    return false;
}

// Making a lambda's class initialises each of its interfaces that has default methods.
static bool implementing_runs_code(const Class *interface) {
    if (interface->initializer && (interface->flags & CLASS_HAS_DEFAULT_METHODS) &&
        class_state(interface) != CLASS_INITIALIZED)
        return true;
    for (unsigned i = 0; i < interface->interface_count; i++)
        if (implementing_runs_code(interface->interfaces[i]))
            return true;
    return false;
}

static bool is_safe_interface(Thread *thread, const Class *interface) {
    thread->exception = 0;
    return interface && !implementing_runs_code(interface);
}

static bool can_link(Thread *thread, Class *class, unsigned index, int depth) {
    MemberConstant site = constant_member(class, index);
    const uint8_t *entry = constant_bootstrap_method(class, site.owner);
    unsigned bootstrap = read_u16(entry), count = read_u16(entry + 2);
    const uint8_t *arguments = entry + 4;
    bool is_pure = handle_is_among(class, bootstrap, pure_bootstraps, COUNT_OF(pure_bootstraps)) ||
                   (count > 0 && handle_is_among(class, bootstrap, &invoking_bootstrap, 1) &&
                    handle_is_among(class, read_u16(arguments), pure_factories, COUNT_OF(pure_factories)));
    if (!is_pure || depth > DEEPEST_NESTING)
        return false;

    bool is_lambda = constant_tag(class, index) == CONSTANT_INVOKE_DYNAMIC &&
                     handle_is_among(class, bootstrap, pure_bootstraps, 1);
    if (is_lambda &&
        !is_safe_interface(thread, descriptor_load_class(thread, class->loader,
                                                         descriptor_return_type(site.descriptor->text))))
        return false;
    for (size_t i = 0; i < count; i++) {
        unsigned argument = read_u16(arguments + 2 * i);
        ConstantTag tag = constant_tag(class, argument);
        if (tag == CONSTANT_DYNAMIC && !can_link(thread, class, argument, depth + 1))
            return false;
        if (tag == CONSTANT_CLASS && is_lambda &&
            !is_safe_interface(thread, resolve_class(thread, class, argument)))
            return false;
    }
    return true;
}

bool snapshot_can_link(Thread *thread, Class *class, unsigned index) {
    return can_link(thread, class, index, 0);
}

Class *snapshot_define_proxy(Thread *thread, Loader *loader, Class *const *interfaces, size_t count) {
    Method *define = named_method(named_class(thread, "java/lang/reflect/Proxy"), "getProxyClass",
                                  "(Ljava/lang/ClassLoader;[Ljava/lang/Class;)Ljava/lang/Class;");
    Ref mirrors = heap_new_array(thread, class_array_of(thread, jdk_class_class), (int32_t)count);
    snapshot_check(thread, "define a proxy class");
    for (size_t i = 0; i < count; i++)
        array_set_ref(mirrors, (int32_t)i, class_mirror(interfaces[i]));
    Ref mirror = call_java(thread, define, *loader->object, mirrors).ref;
    thread->exception = 0;
    return mirror ? mirror_class(mirror) : NULL;
}
