// Reading a constant pool without linking anything. The indexes must be valid and of the right kind.
#pragma once

#include "runtime/classes/class.h"

// What follows the constant's tag in the class file.
static inline const uint8_t *constant_data(const Class *class, unsigned index) {
    return class->file + class->constant_offsets[index] + 1;
}

// 0 for an index that is unusable or out of range.
static inline ConstantTag constant_tag(const Class *class, unsigned index) {
    return index < class->constant_count && class->constant_offsets[index] ? constant_data(class, index)[-1]
                                                                           : 0;
}

const Symbol *constant_utf8(const Class *class, unsigned index);
// The text that a Class, String or MethodType constant refers to.
const Symbol *constant_text(const Class *class, unsigned index);
// An Integer, Float, Long or Double.
Value constant_number(const Class *class, unsigned index);

// A field, method, Dynamic or InvokeDynamic constant.
typedef struct MemberConstant {
    const Symbol *name, *descriptor;
    uint16_t owner; // the index of the Class constant, or of the bootstrap method
} MemberConstant;

MemberConstant constant_member(const Class *class, unsigned index);
// The entry of the BootstrapMethods attribute: method handle index, argument count, argument indexes.
const uint8_t *constant_bootstrap_method(const Class *class, unsigned bootstrap_index);
