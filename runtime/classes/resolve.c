// Resolution. A constant's entry in Class.resolved holds the Class, Field or Method once it has passed the
// checks that depend on the constant alone. Those that depend on the instruction are cheap, and made at each
// request. Only a failure to resolve a class needs remembering, since the rest follows from the classes.
#include "runtime/classes/resolve.h"

#include "runtime/classes/bytecode.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/internal.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/invoke.h"

static const char incompatible_change[] = "java/lang/IncompatibleClassChangeError";

static void *cached(const Class *from, unsigned index) {
    return __atomic_load_n(&from->resolved[index], __ATOMIC_ACQUIRE);
}

static void *cache(const Class *from, unsigned index, void *result) {
    if (result)
        __atomic_store_n(&from->resolved[index], result, __ATOMIC_RELEASE);
    return result;
}

Class *resolve_class(Thread *thread, Class *from, unsigned index) {
    Class *class = cached(from, index);
    if (LIKELY(class) || resolve_repeat_failure(thread, from, index))
        return class;
    const Symbol *name = constant_text(from, index);
    class = thread ? loader_load(thread, from->loader, name) : loader_peek(from->loader, name);
    if (class && access_check_class(thread, from, class))
        return resolve_repeat_failure(thread, from, index) ? NULL : cache(from, index, class);
    if (!thread)
        return NULL;
    // Another thread may have succeeded meanwhile, and all must agree.
    class = cached(from, index);
    if (class)
        thread->exception = 0;
    else
        resolve_remember_failure(thread, from, index);
    return class;
}

static Class *resolve_owner(Thread *thread, Class *from, unsigned index) {
    return resolve_class(thread, from, read_u16(constant_data(from, index)));
}

static Field *look_up_field(Thread *thread, Class *from, const Class *owner, const Symbol *name,
                            const Symbol *descriptor) {
    Field *field = class_find_field(owner, name, descriptor);
    if (field)
        return !from || (access_check_field(thread, from, owner, field) &&
                         constraints_add_field(thread, from, field))
                   ? field
                   : NULL;
    if (thread) {
        AUTO_FREE char *owner_name = class_external_name(owner);
        AUTO_FREE char *type = descriptor_external_name(descriptor->text);
        throw_new(thread, "java/lang/NoSuchFieldError", "Class %s does not have member field '%s %s'",
                  owner_name, type, name->text);
    }
    return NULL;
}

static void refuse_field_kind(Thread *thread, const Class *owner, const Field *field) {
    AUTO_FREE char *owner_name = class_external_name(owner);
    throw_new(thread, incompatible_change, "Expected %s field %s.%s",
              field->access_flags & ACC_STATIC ? "non-static" : "static", owner_name, field->name->text);
}

static bool check_final_store(Thread *thread, const Method *from, const Field *field) {
    bool is_static = field->access_flags & ACC_STATIC;
    const Class *class = from->holder;
    // Before Java 9, any method of the class could assign it.
    if (field->holder == class && (class->major_version < JAVA_9 ||
                                   from->flags & (is_static ? METHOD_CLASS_INITIALIZER : METHOD_CONSTRUCTOR)))
        return true;
    if (!thread)
        return false;
    AUTO_FREE char *holder = class_external_name(field->holder);
    AUTO_FREE char *user = class_external_name(class);
    const char *kind = is_static ? "static" : "non-static";
    if (field->holder != class)
        throw_new(thread, "java/lang/IllegalAccessError",
                  "Update to %s final field %s.%s attempted from a different class (%s) than the field's "
                  "declaring class",
                  kind, holder, field->name->text, user);
    else
        throw_new(thread, "java/lang/IllegalAccessError",
                  "Update to %s final field %s.%s attempted from a different method (%s) than the "
                  "initializer method %s ",
                  kind, holder, field->name->text, from->name->text, is_static ? "<clinit>" : "<init>");
    return false;
}

Field *resolve_field(Thread *thread, const Method *from, unsigned index, uint8_t opcode) {
    Class *class = from->holder;
    Field *field = cached(class, index);
    if (!field) {
        const Class *owner = resolve_owner(thread, class, index);
        if (!owner)
            return NULL;
        MemberConstant member = constant_member(class, index);
        field = cache(class, index, look_up_field(thread, class, owner, member.name, member.descriptor));
        if (!field)
            return NULL;
    }
    bool wants_static = opcode == BYTECODE_GETSTATIC || opcode == BYTECODE_PUTSTATIC;
    if (wants_static != ((field->access_flags & ACC_STATIC) != 0)) {
        if (thread)
            refuse_field_kind(thread, resolve_owner(thread, class, index), field);
        return NULL;
    }
    bool is_store = opcode == BYTECODE_PUTSTATIC || opcode == BYTECODE_PUTFIELD;
    return is_store && field->access_flags & ACC_FINAL && !check_final_store(thread, from, field) ? NULL
                                                                                                  : field;
}

Field *resolve_named_field(Thread *thread, Class *from, Class *owner, const Symbol *name,
                           const Symbol *descriptor, bool is_static) {
    Field *field = look_up_field(thread, from, owner, name, descriptor);
    if (!field || is_static == ((field->access_flags & ACC_STATIC) != 0))
        return field;
    if (thread)
        refuse_field_kind(thread, owner, field);
    return NULL;
}

// Throws an error whose message has a method's name between two pieces of text. Returns false.
static bool refuse_method(Thread *thread, const char *error, const char *before, const Class *owner,
                          const Symbol *name, const Symbol *descriptor, const char *after) {
    if (thread) {
        AUTO_FREE char *text = method_signature_text(owner, name, descriptor);
        throw_new(thread, error, "%s'%s'%s", before, text, after);
    }
    return false;
}

static bool check_owner_kind(Thread *thread, const Class *owner, uint8_t opcode) {
    bool is_interface = class_is_interface(owner);
    if (opcode != (is_interface ? BYTECODE_INVOKEVIRTUAL : BYTECODE_INVOKEINTERFACE))
        return true;
    if (thread) {
        AUTO_FREE char *name = class_external_name(owner);
        throw_new(thread, incompatible_change, "Found %s %s, but %s was expected",
                  is_interface ? "interface" : "class", name, is_interface ? "class" : "interface");
    }
    return false;
}

static Method *find_polymorphic(const Class *owner, const Symbol *name) {
    for (unsigned i = 0; owner->flags & CLASS_HAS_POLYMORPHIC_METHODS && i < owner->method_count; i++)
        if (owner->methods[i].name == name && owner->methods[i].flags & METHOD_POLYMORPHIC)
            return &owner->methods[i];
    return NULL;
}

static Method *look_up_method(Thread *thread, Class *from, const Class *owner, const Symbol *name,
                              const Symbol *descriptor) {
    Method *method = class_find_method(owner, name, descriptor);
    if (method && method->flags & METHOD_CONSTRUCTOR && method->holder != owner) {
        if (thread) {
            AUTO_FREE char *owner_name = class_external_name(owner);
            AUTO_FREE char *text = method_signature_text(NULL, name, descriptor);
            throw_new(thread, "java/lang/NoSuchMethodError", "%s: method '%s' not found", owner_name, text);
        }
        return NULL;
    }
    if (!method) {
        refuse_method(thread, "java/lang/NoSuchMethodError", "", owner, name, descriptor, "");
        return NULL;
    }
    return !from || (access_check_method(thread, from, owner, method) &&
                     constraints_add_method(thread, from, method))
               ? method
               : NULL;
}

// The slot that a class has for a method that it only inherits from an interface.
static int32_t interface_method_slot(const Class *owner, const Method *method) {
    for (int32_t slot = (int32_t)owner->vtable_length; slot--;) {
        const Method *held = method_from_id(owner->vtable[slot]);
        if (held->name == method->name && held->descriptor == method->descriptor)
            return slot;
    }
    return NO_DISPATCH_INDEX;
}

static bool link_special(Thread *thread, const Class *from, CallLink *link) {
    Method *method = link->method;
    if (method->flags & METHOD_CONSTRUCTOR)
        return true;
    const Class *start = link->named_class;
    if (from && from != start && !class_is_interface(start) && class_is_subtype(from, start) &&
        from->super != start) {
        start = from->super;
        method = class_find_method(start, method->name, method->descriptor);
        if (method_is_static(method))
            return refuse_method(thread, incompatible_change, "Expected instance not static method ",
                                 link->named_class, method->name, method->descriptor, "");
    }
    bool is_conflict = false;
    if (method->holder != start && class_is_interface(method->holder))
        class_find_interface_method(start, method->name, method->descriptor, &is_conflict);
    if (is_conflict)
        return refuse_method(thread, incompatible_change, "Conflicting default methods: ", start,
                             method->name, method->descriptor, "");
    if (method->access_flags & ACC_ABSTRACT)
        return refuse_method(thread, "java/lang/AbstractMethodError", "", link->named_class, method->name,
                             method->descriptor, "");
    link->method = method;
    return true;
}

static bool check_method_kind(Thread *thread, const Class *owner, const Method *method, uint8_t opcode) {
    if (method_is_static(method) == (opcode == BYTECODE_INVOKESTATIC))
        return true;
    const char *problem = opcode == BYTECODE_INVOKESTATIC      ? "Expected static method "
                          : opcode == BYTECODE_INVOKEINTERFACE ? "Expected instance not static method "
                                                               : "Expecting non-static method ";
    return refuse_method(thread, incompatible_change, problem, owner, method->name, method->descriptor, "");
}

static bool link_call(Thread *thread, const Class *from, Class *owner, Method *method, uint8_t opcode,
                      CallLink *link) {
    if (!check_method_kind(thread, owner, method, opcode))
        return false;
    *link = (CallLink){
        .method = method, .named_class = owner, .index = NO_DISPATCH_INDEX, .dispatch = DISPATCH_DIRECT};
    if (opcode == BYTECODE_INVOKESPECIAL)
        return link_special(thread, from, link);
    if (!method_is_virtual(method) || method->access_flags & ACC_FINAL)
        return true;

    if (!class_is_interface(method->holder)) {
        if (owner->access_flags & ACC_FINAL && !(method->access_flags & ACC_ABSTRACT))
            return true;
        link->dispatch = DISPATCH_VIRTUAL;
        link->index = method->dispatch_index;
    } else if (class_is_interface(owner)) {
        link->dispatch = DISPATCH_INTERFACE;
        link->index = method->dispatch_index;
    } else {
        link->dispatch = DISPATCH_VIRTUAL;
        link->index = interface_method_slot(owner, method);
    }
    return true;
}

bool resolve_call(Thread *thread, Class *from, unsigned index, uint8_t opcode, CallLink *link) {
    Class *owner = resolve_owner(thread, from, index);
    if (!owner || !check_owner_kind(thread, owner, opcode))
        return false;
    if (UNLIKELY(owner->flags & CLASS_HAS_POLYMORPHIC_METHODS)) {
        Method *declared = find_polymorphic(owner, constant_member(from, index).name);
        if (declared)
            return access_check_method(thread, from, owner, declared) &&
                   check_method_kind(thread, owner, declared, opcode) &&
                   invoke_resolve_polymorphic(thread, from, index, declared, link);
    }
    Method *method = cached(from, index);
    if (!method) {
        MemberConstant member = constant_member(from, index);
        if (class_is_interface(owner) != (constant_tag(from, index) == CONSTANT_INTERFACE_METHOD))
            return refuse_method(thread, incompatible_change, "Method ", owner, member.name,
                                 member.descriptor,
                                 class_is_interface(owner) ? " must be InterfaceMethodref constant"
                                                           : " must be Methodref constant");
        method = cache(from, index, look_up_method(thread, from, owner, member.name, member.descriptor));
    }
    return method && link_call(thread, from, owner, method, opcode, link);
}

bool resolve_named_call(Thread *thread, Class *from, Class *owner, const Symbol *name,
                        const Symbol *descriptor, uint8_t opcode, CallLink *link) {
    if (!check_owner_kind(thread, owner, opcode))
        return false;
    Method *method = find_polymorphic(owner, name);
    if (!method)
        method = look_up_method(thread, from, owner, name, descriptor);
    return method && link_call(thread, from, owner, method, opcode, link);
}
