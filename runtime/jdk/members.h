// How the VM names the JDK's classes and their private members.
//
// A file in this folder declares what it needs, and gets a SAVED variable for each. All are resolved, and so
// checked, by loaders_bootstrap before any Java code runs; an image brings them resolved. The classes must be
// in java.base. They are loaded then, but not linked or initialised. Write `static` first to keep the
// variable private to its file.
#pragma once

#include "runtime/classes/class.h"

typedef enum MemberKind { MEMBER_CLASS, MEMBER_FIELD, MEMBER_INJECTED_FIELD, MEMBER_METHOD } MemberKind;

typedef struct JdkMember {
    const char *class_name, *name, *descriptor;
    void *variable;
    MemberKind kind;
} JdkMember;

#define JDK_MEMBER(Type, variable, kind, class_name, name, descriptor) \
    Type variable SAVED; \
    static const JdkMember member_##variable TABLE_ENTRY(aotc_members) = {class_name, name, descriptor, \
                                                                          &variable, kind}

#define JDK_CLASS(variable, class_name) JDK_MEMBER(Class *, variable, MEMBER_CLASS, class_name, NULL, NULL)
// The variable is the field's offset, which for a static field is in the class's mirror.
#define JDK_FIELD(variable, class_name, name, descriptor) \
    JDK_MEMBER(uint32_t, variable, MEMBER_FIELD, class_name, name, descriptor)
// Adds a hidden 32-bit field, not a reference, to the class's instances. The variable is its offset.
#define JDK_INJECTED_FIELD(variable, class_name) \
    JDK_MEMBER(uint32_t, variable, MEMBER_INJECTED_FIELD, class_name, NULL, NULL)
#define JDK_METHOD(variable, class_name, name, descriptor) \
    JDK_MEMBER(Method *, variable, MEMBER_METHOD, class_name, name, descriptor)

extern Class *jdk_object_class, *jdk_class_class, *jdk_string_class, *jdk_throwable_class;
