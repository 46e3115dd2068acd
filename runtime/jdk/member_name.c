// The natives of MethodHandleNatives, which fill in MemberName objects.
//
// A resolved MemberName's hidden index is a field's offset, or a method's dispatch index, which is negative
// if the method needs no dispatch. A method also gets a ResolvedMethodName, which holds its id and keeps its
// class loaded.
#include "runtime/jdk/member_name.h"

#include "runtime/classes/bytecode.h"
#include "runtime/classes/descriptor.h"
#include "runtime/heap/heap.h"
#include "runtime/hooks.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <stdio.h>
#include <stdlib.h>

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define MEMBER_NAME "java/lang/invoke/MemberName"
#define RESOLVED_METHOD "java/lang/invoke/ResolvedMethodName"

JDK_FIELD(member_name_class_field, MEMBER_NAME, "clazz", "Ljava/lang/Class;");
JDK_FIELD(member_name_method_field, MEMBER_NAME, "method", "L" RESOLVED_METHOD ";");
JDK_INJECTED_FIELD(member_name_index_field, MEMBER_NAME);
JDK_INJECTED_FIELD(resolved_method_id_field, RESOLVED_METHOD);
JDK_FIELD(call_site_target_field, "java/lang/invoke/CallSite", "target", "Ljava/lang/invoke/MethodHandle;");
static JDK_FIELD(name_field, MEMBER_NAME, "name", "Ljava/lang/String;");
static JDK_FIELD(type_field, MEMBER_NAME, "type", "Ljava/lang/Object;");
static JDK_FIELD(flags_field, MEMBER_NAME, "flags", "I");
static JDK_CLASS(resolved_method_class, RESOLVED_METHOD);
static JDK_FIELD(resolved_holder_field, RESOLVED_METHOD, "vmholder", "Ljava/lang/Class;");
static JDK_FIELD(return_type_field, "java/lang/invoke/MethodType", "rtype", "Ljava/lang/Class;");
static JDK_FIELD(parameter_types_field, "java/lang/invoke/MethodType", "ptypes", "[Ljava/lang/Class;");
static JDK_CLASS(reflect_field_class, "java/lang/reflect/Field");

enum {
    MEMBER_IS_METHOD = 0x10000,
    MEMBER_IS_CONSTRUCTOR = 0x20000,
    MEMBER_IS_FIELD = 0x40000,
    MEMBER_CALLER_SENSITIVE = 0x100000,
    MEMBER_TRUSTED_FINAL = 0x200000,
    MEMBER_HIDDEN = 0x400000,
    MEMBER_KIND_SHIFT = 24,
    LOOKUP_UNCONDITIONAL = 0x20,
    LOOKUP_TRUSTED = -1,
};

static int32_t member_flags(Ref member) {
    return OBJECT_FIELD(int32_t, member, flags_field);
}

static int32_t member_index(Ref member) {
    return OBJECT_FIELD(int32_t, member, member_name_index_field);
}

Method *resolved_method_target(Ref resolved_method) {
    return method_from_id(OBJECT_FIELD(uint32_t, resolved_method, resolved_method_id_field));
}

Method *member_name_method(Ref member) {
    return resolved_method_target(object_get_ref(member, member_name_method_field));
}

Ref resolved_method_create(Thread *thread, Method *method) {
    Ref resolved = heap_new_object(thread, resolved_method_class);
    if (resolved) {
        OBJECT_FIELD(uint32_t, resolved, resolved_method_id_field) = method->id;
        object_set_ref(resolved, resolved_holder_field, class_mirror(method->holder));
    }
    return resolved;
}

int32_t member_name_method_flags(const Method *method) {
    return method->access_flags |
           (method->flags & METHOD_CONSTRUCTOR ? MEMBER_IS_CONSTRUCTOR : MEMBER_IS_METHOD) |
           (method->flags & METHOD_CALLER_SENSITIVE ? MEMBER_CALLER_SENSITIVE : 0) |
           (method->flags & METHOD_HIDDEN ? MEMBER_HIDDEN : 0);
}

static void set_member(Ref member, const Class *class, int32_t flags, ReferenceKind kind, int32_t index) {
    object_set_ref(member, member_name_class_field, class_mirror(class));
    OBJECT_FIELD(int32_t, member, flags_field) = flags | (int32_t)kind << MEMBER_KIND_SHIFT;
    OBJECT_FIELD(int32_t, member, member_name_index_field) = index;
}

static bool set_method(Thread *thread, const Ref *member, const CallLink *link) {
    Ref resolved = resolved_method_create(thread, link->method);
    if (!resolved)
        return false;
    object_set_ref(*member, member_name_method_field, resolved);
    const Class *class = link->method->holder;
    ReferenceKind kind = method_is_static(link->method) ? REF_INVOKE_STATIC : REF_INVOKE_SPECIAL;
    if (link->dispatch == DISPATCH_INTERFACE) {
        kind = REF_INVOKE_INTERFACE;
    } else if (link->dispatch == DISPATCH_VIRTUAL) {
        kind = REF_INVOKE_VIRTUAL;
        if (class_is_interface(class)) // the index only holds in the class that inherited the method
            class = link->named_class;
    }
    set_member(*member, class, member_name_method_flags(link->method), kind,
               link->dispatch == DISPATCH_DIRECT ? NO_DISPATCH_INDEX : link->index);
    return true;
}

static void set_field(Ref member, const Field *field, bool is_setter) {
    ReferenceKind kind = field->access_flags & ACC_STATIC ? REF_GET_STATIC : REF_GET_FIELD;
    int32_t flags = field->access_flags | MEMBER_IS_FIELD |
                    (field->flags & FIELD_TRUSTED_FINAL ? MEMBER_TRUSTED_FINAL : 0);
    set_member(member, field->holder, flags, kind + (is_setter ? REF_PUT_FIELD - REF_GET_FIELD : 0),
               (int32_t)field->offset);
}

BUILTIN(register_natives, NATIVES, "registerNatives", NULL) {
    return VOID_VALUE; // all of them are builtins
}

// From a reflect.Field, Method or Constructor. The library takes a member that is left blank as polymorphic.
BUILTIN(init, NATIVES, "init", NULL) {
    Ref reflected = (Ref)arguments[1];
    if (object_class(reflected) == reflect_field_class) {
        set_field((Ref)arguments[0], reflection_field_of(reflected), false);
        return VOID_VALUE;
    }
    Method *method = reflection_method_of(reflected);
    Class *class = method->holder;
    if ((method->flags & METHOD_POLYMORPHIC) || !class_link(thread, class))
        return VOID_VALUE;
    CallLink link = {.method = method, .named_class = class, .index = method->dispatch_index};
    if (link.index >= 0 && !((method->access_flags | class->access_flags) & ACC_FINAL))
        link.dispatch = class_is_interface(class) ? DISPATCH_INTERFACE : DISPATCH_VIRTUAL;
    set_method(thread, slot_handle(arguments), &link);
    return VOID_VALUE;
}

static void write_descriptor(FILE *stream, Ref mirror) {
    const Class *class = mirror_class(mirror);
    if (class->kind == CLASS_KIND_PRIMITIVE)
        fputc(type_descriptor_letter(class->element_type), stream);
    else
        fprintf(stream, class_is_array(class) ? "%s" : "L%s;", class->name->text);
}

// Of a String, a Class or a MethodType.
static const Symbol *descriptor_of(Ref type) {
    if (object_class(type) == jdk_string_class)
        return string_to_symbol(type);
    AUTO_FREE char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    CHECK(stream);
    if (object_class(type) != jdk_class_class) {
        Ref parameters = object_get_ref(type, parameter_types_field);
        fputc('(', stream);
        for (int32_t i = 0; i < array_length(parameters); i++)
            write_descriptor(stream, ARRAY_DATA(Ref, parameters)[i]);
        fputc(')', stream);
        type = object_get_ref(type, return_type_field);
    }
    write_descriptor(stream, type);
    fclose(stream);
    return symbol_intern(text, length);
}

static uint8_t opcode_for(ReferenceKind kind) {
    switch (kind) {
    case REF_INVOKE_VIRTUAL: return BYTECODE_INVOKEVIRTUAL;
    case REF_INVOKE_STATIC: return BYTECODE_INVOKESTATIC;
    case REF_INVOKE_INTERFACE: return BYTECODE_INVOKEINTERFACE;
    default: return BYTECODE_INVOKESPECIAL;
    }
}

static bool resolve_member(Thread *thread, const Ref *member, Class *caller) {
    Class *owner = mirror_class(object_get_ref(*member, member_name_class_field));
    const Symbol *name = string_to_symbol(object_get_ref(*member, name_field));
    const Symbol *descriptor = descriptor_of(object_get_ref(*member, type_field));
    ReferenceKind kind = (member_flags(*member) >> MEMBER_KIND_SHIFT) & 0xF;
    if (class_is_array(owner))
        owner = jdk_object_class;
    if (owner->kind == CLASS_KIND_PRIMITIVE || !class_link(thread, owner))
        return false;
    if (member_flags(*member) & MEMBER_IS_FIELD) {
        // The library checks staticness and access itself, and has its own messages for them.
        const Field *field = class_find_field(owner, name, descriptor);
        if (field)
            set_field(*member, field, kind >= REF_PUT_FIELD);
        return field;
    }
    CallLink link = {0};
    if (!resolve_named_call(thread, caller, owner, name, descriptor, opcode_for(kind), &link))
        return false;
    if (link.method->flags & METHOD_POLYMORPHIC)
        link = (CallLink){.method = linker_for(link.method, descriptor->text)};
    return link.method && set_method(thread, member, &link);
}

BUILTIN(resolve, NATIVES, "resolve", NULL) {
    Handle member = slot_handle(arguments);
    Ref caller = (Ref)arguments[1];
    int32_t mode = (int32_t)arguments[2];
    bool is_speculative = arguments[3];
    bool is_checked = caller && (mode == LOOKUP_TRUSTED || !(mode & LOOKUP_UNCONDITIONAL));
    if (object_get_ref(*member, member_name_method_field) ||
        resolve_member(thread, member, is_checked ? mirror_class(caller) : NULL))
        return (Value){.ref = *member};
    if (is_speculative && exception_is(thread, "java/lang/LinkageError"))
        thread->exception = 0;
    if (!is_speculative && !thread->exception) {
        AUTO_FREE char *name = string_to_text(object_get_ref(*member, name_field));
        bool is_field = member_flags(*member) & MEMBER_IS_FIELD;
        throw_new(thread, is_field ? "java/lang/NoSuchFieldError" : "java/lang/NoSuchMethodError", "%s",
                  name);
    }
    return VOID_VALUE;
}

static void set_if_missing(Thread *thread, const Ref *member, uint32_t field, const Symbol *text) {
    if (!thread->exception && !object_get_ref(*member, field)) {
        Ref string = string_intern_symbol(thread, text);
        object_set_ref(*member, field, string);
    }
}

// The library gives each field its name and type as it makes the MemberName, so only methods can lack them.
BUILTIN(expand, NATIVES, "expand", NULL) {
    Handle member = slot_handle(arguments);
    if (object_get_ref(*member, member_name_method_field)) {
        const Method *method = member_name_method(*member);
        set_if_missing(thread, member, name_field, method->name);
        set_if_missing(thread, member, type_field, method->descriptor);
    }
    return VOID_VALUE;
}

BUILTIN(object_field_offset, NATIVES, "objectFieldOffset", NULL) {
    return (Value){.j = member_index((Ref)arguments[0])};
}

BUILTIN(static_field_offset, NATIVES, "staticFieldOffset", NULL) {
    return object_field_offset(thread, arguments);
}

BUILTIN(static_field_base, NATIVES, "staticFieldBase", NULL) {
    return (Value){.ref = object_get_ref((Ref)arguments[0], member_name_class_field)};
}

// For the library's assertions: the index, and the field's class or the method's MemberName.
BUILTIN(get_member_information, NATIVES, "getMemberVMInfo", NULL) {
    Value index = {.j = member_index((Ref)arguments[0])};
    Handle box = handle_new(thread, box_create(thread, TYPE_LONG, index));
    Class *array_class = *box ? class_array_of(thread, jdk_object_class) : NULL;
    Ref pair = array_class ? heap_new_array(thread, array_class, 2) : 0;
    if (pair) {
        Ref member = (Ref)arguments[0];
        array_set_ref(pair, 0, *box);
        array_set_ref(pair, 1,
                      member_flags(member) & MEMBER_IS_FIELD ? object_get_ref(member, member_name_class_field)
                                                             : member);
    }
    return (Value){.ref = pair};
}

// Also for assertions: the list of constants to compare, which is empty.
BUILTIN(get_named_constant, NATIVES, "getNamedCon", NULL) {
    return VOID_VALUE;
}

BUILTIN(set_target_normal, NATIVES, "setCallSiteTargetNormal", NULL) {
    object_set_ref((Ref)arguments[0], call_site_target_field, (Ref)arguments[1]);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (hooks.call_site_changed)
        hooks.call_site_changed(thread, slot_handle(arguments));
    return VOID_VALUE;
}

BUILTIN(set_target_volatile, NATIVES, "setCallSiteTargetVolatile", NULL) {
    return set_target_normal(thread, arguments);
}
