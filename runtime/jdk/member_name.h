// MemberName objects: what method handles hold to name a field or a method.
#pragma once

#include "runtime/classes/class.h"

// The kinds of method handle in JVMS 4.4.8.
typedef enum ReferenceKind {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

// MemberName.flags for a method, but for the reference kind. Stack frames carry the same bits.
int32_t member_name_method_flags(const Method *method);

// The linker that the polymorphic method `declared` is for this descriptor, or NULL if it needs an adapter.
Method *linker_for(const Method *declared, const char *descriptor);
