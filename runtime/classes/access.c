// Access control (JVMS 5.4.4): classes, members, nests and sealed supertypes.
#include "runtime/classes/internal.h"
#include "runtime/classes/resolve.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/modules/module.h"

#include <string.h>

static const char illegal_access[] = "java/lang/IllegalAccessError";
static const char incompatible_change[] = "java/lang/IncompatibleClassChangeError";

// Whether an attribute of `owner` that lists classes has the name of `class`.
static bool is_listed(const Class *owner, const char *attribute, const Class *class) {
    const uint8_t *list = attribute_find(owner, owner->attributes, attribute, NULL);
    for (size_t i = 0, count = list ? read_u16(list) : 0; i < count; i++) {
        Text name = constant_raw_class_name(owner, read_u16(list + 2 + 2 * i));
        if (name.length == class->name->length && memcmp(name.start, class->name->text, name.length) == 0)
            return true;
    }
    return false;
}

// NULL if it cannot be known now: when peeking, or with a VirtualMachineError pending.
static Class *find_nest_host(Thread *thread, Class *class) {
    Class *host = __atomic_load_n(&class->nest_host, __ATOMIC_ACQUIRE);
    if (host)
        return host;
    const uint8_t *attribute = attribute_find(class, class->attributes, "NestHost", NULL);
    if (!attribute)
        return class;
    host = resolve_class(thread, class, read_u16(attribute));
    if (!host) {
        if (!thread || exception_is(thread, "java/lang/VirtualMachineError"))
            return NULL;
        thread->exception = 0;
    }
    if (!host || host->package != class->package || !is_listed(host, "NestMembers", class))
        host = class;
    __atomic_store_n(&class->nest_host, host, __ATOMIC_RELEASE);
    return host;
}

Class *class_nest_host(Thread *thread, Class *class) {
    Class *host = find_nest_host(thread, class);
    if (host || !thread)
        return host;
    thread->exception = 0;
    return class;
}

static bool may_use_member(Thread *thread, Class *from, const Class *owner, Class *holder, unsigned flags) {
    if (flags & ACC_PUBLIC || from == holder)
        return true;
    if (from->package != holder->package)
        return flags & ACC_PROTECTED && class_is_subtype(from, holder) &&
               (flags & ACC_STATIC || class_is_subtype(from, owner) || class_is_subtype(owner, from));
    if (!(flags & ACC_PRIVATE))
        return true;
    const Class *host = find_nest_host(thread, from);
    return host && host == find_nest_host(thread, holder);
}

static const char *access_word(unsigned flags) {
    return flags & ACC_PROTECTED ? "protected " : flags & ACC_PRIVATE ? "private " : "";
}

bool access_check_field(Thread *thread, Class *from, const Class *owner, const Field *field) {
    if (may_use_member(thread, from, owner, field->holder, field->access_flags))
        return true;
    if (thread && !thread->exception) {
        AUTO_FREE char *user = class_external_name(from);
        AUTO_FREE char *holder = class_external_name(field->holder);
        AUTO_FREE char *places = module_describe_classes(from, field->holder);
        throw_new(thread, illegal_access, "class %s tried to access %sfield %s.%s (%s)", user,
                  access_word(field->access_flags), holder, field->name->text, places);
    }
    return false;
}

bool access_check_method(Thread *thread, Class *from, const Class *owner, const Method *method) {
    if (may_use_member(thread, from, owner, method->holder, method->access_flags) ||
        (class_is_array(owner) && text_is(symbol_text(method->name), "clone")))
        return true;
    if (thread && !thread->exception) {
        AUTO_FREE char *user = class_external_name(from);
        AUTO_FREE char *name = method_external_name(method);
        AUTO_FREE char *places = module_describe_classes(from, method->holder);
        throw_new(thread, illegal_access, "class %s tried to access %s%smethod '%s' (%s)", user,
                  method->access_flags & ACC_ABSTRACT ? "abstract " : "", access_word(method->access_flags),
                  name, places);
    }
    return false;
}

bool access_check_class(Thread *thread, const Class *from, const Class *target) {
    while (target->component)
        target = target->component;
    if (target->package == from->package || target->kind == CLASS_KIND_PRIMITIVE)
        return true;
    if (target->access_flags & ACC_PUBLIC) {
        AUTO_FREE char *problem = module_access_problem(from, target);
        if (problem && thread)
            throw_new(thread, illegal_access, "%s", problem);
        return !problem;
    }
    if (thread) {
        AUTO_FREE char *name = class_external_name(target);
        AUTO_FREE char *user = class_external_name(from);
        AUTO_FREE char *places = module_describe_classes(target, from);
        throw_new(thread, illegal_access, "failed to access class %s from class %s (%s)", name, user, places);
    }
    return false;
}

static char *sealing_problem(const Class *class, const Class *super, const char *name,
                             const char *super_name) {
    if (package_module(class->package) != package_module(super->package))
        return format_text("Failed same module check: subclass %s is not in the module of sealed class %s",
                           name, super_name);
    if (!(class->access_flags & ACC_PUBLIC) && class->package != super->package)
        return format_text(
            "Failed same package check: non-public subclass %s is not in the package of sealed class %s",
            name, super_name);
    return format_text("Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
                       name, super_name);
}

static bool is_permitted(const Class *class, const Class *super) {
    return !(super->flags & CLASS_SEALED) ||
           (package_module(class->package) == package_module(super->package) &&
            (class->access_flags & ACC_PUBLIC || class->package == super->package) &&
            is_listed(super, "PermittedSubclasses", class));
}

static void refuse_supertype(Thread *thread, const Class *draft, const Class *super, bool is_interface) {
    AUTO_FREE char *name = class_external_name(draft);
    AUTO_FREE char *super_name = class_external_name(super);
    AUTO_FREE char *detail = NULL;
    if (is_interface && !class_is_interface(super)) {
        detail = module_describe_classes(super, NULL);
        throw_new(thread, incompatible_change,
                  "class %s can not implement %s, because it is not an interface (%s)", name, super_name,
                  detail);
    } else if (!is_interface && class_is_interface(super)) {
        throw_new(thread, incompatible_change, "class %s has interface %s as super class", name, super_name);
    } else if (super->access_flags & ACC_FINAL) {
        throw_new(thread, incompatible_change, "class %s cannot inherit from final class %s", name,
                  super_name);
    } else if (!is_permitted(draft, super)) {
        detail = sealing_problem(draft, super, name, super_name);
        throw_new(thread, incompatible_change, "%s", detail);
    } else if (super->access_flags & ACC_PUBLIC) {
        detail = module_access_problem(draft, super);
        throw_new(thread, illegal_access, "%s check failed: %s",
                  is_interface ? "superinterface" : "superclass access", detail);
    } else {
        detail = module_describe_classes(draft, super);
        throw_new(thread, illegal_access, "class %s cannot access its %s %s (%s)", name,
                  is_interface                         ? "superinterface"
                  : super->access_flags & ACC_ABSTRACT ? "abstract superclass"
                                                       : "superclass",
                  super_name, detail);
    }
}

bool access_check_supertype(Thread *thread, const Class *draft, const Class *super, bool is_interface) {
    if (is_interface == class_is_interface(super) && !(super->access_flags & ACC_FINAL) &&
        is_permitted(draft, super) && access_check_class(NULL, draft, super))
        return true;
    refuse_supertype(thread, draft, super, is_interface);
    return false;
}
