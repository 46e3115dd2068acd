// The natives of jdk.internal.misc.Unsafe, but for parking.
//
// A place is an object and a byte offset in it, or null and an address. A static field's object is the
// mirror.
#include "runtime/jdk/unsafe.h"

#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <stdlib.h>
#include <string.h>

#define UNSAFE "jdk/internal/misc/Unsafe"
#define CONSTANTS "jdk/internal/misc/UnsafeConstants"

static JDK_CLASS(constants_class, CONSTANTS);
static JDK_FIELD(address_size_field, CONSTANTS, "ADDRESS_SIZE0", "I");
static JDK_FIELD(page_size_field, CONSTANTS, "PAGE_SIZE", "I");
static JDK_FIELD(unaligned_access_field, CONSTANTS, "UNALIGNED_ACCESS", "Z");

// The two that stay zero say that the machine is little-endian, and that cache lines cannot be written back.
void unsafe_constants_set(void) {
    Ref statics = class_mirror(constants_class);
    OBJECT_FIELD(int32_t, statics, address_size_field) = sizeof(void *);
    OBJECT_FIELD(int32_t, statics, page_size_field) = PAGE_BYTES;
    OBJECT_FIELD(uint8_t, statics, unaligned_access_field) = true;
}

// The slots of an access: the Unsafe itself, a place, and then the operands.
enum { PLACE = 1, PLACE_SLOTS = 3, OPERANDS = PLACE + PLACE_SLOTS };

static void *address_of(const Slot *place) {
    Ref object = (Ref)place[0];
    return (void *)((object ? (intptr_t)object_at(object) : 0) + slots_get_long(place + 1));
}

static void mark_stored(const Slot *place, BasicType type) {
    if (type == TYPE_REFERENCE && (Ref)place[0])
        object_mark_stored((Ref)place[0], address_of(place));
}

// `Bits` is the integer type that a value of `type` is moved as.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ORDERED_ACCESS(name, Name, Bits, type, order) \
    BUILTIN(unsafe_get_##name, UNSAFE, "get" Name, NULL) { \
        Bits bits = __atomic_load_n((Bits *)address_of(&arguments[PLACE]), order); \
        return long_value(type == TYPE_BOOLEAN ? bits != 0 : (int64_t)bits); \
    } \
    BUILTIN(unsafe_put_##name, UNSAFE, "put" Name, NULL) { \
        __atomic_store_n((Bits *)address_of(&arguments[PLACE]), \
                         (Bits)slots_get(&arguments[OPERANDS], type).j, order); \
        mark_stored(&arguments[PLACE], type); \
        return VOID_VALUE; \
    }

#define EXCHANGE(name, Name, Bits, type) \
    static bool exchange_##name(const Slot *arguments, Bits *found) { \
        *found = (Bits)slots_get(&arguments[OPERANDS], type).j; \
        Bits replacement = (Bits)slots_get(&arguments[OPERANDS + 1 + type_is_wide(type)], type).j; \
        if (!__atomic_compare_exchange_n((Bits *)address_of(&arguments[PLACE]), found, replacement, false, \
                                         __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) \
            return false; \
        mark_stored(&arguments[PLACE], type); \
        return true; \
    } \
    BUILTIN(unsafe_compare_and_set_##name, UNSAFE, "compareAndSet" Name, NULL) { \
        Bits found; \
        return int_value(exchange_##name(arguments, &found)); \
    } \
    BUILTIN(unsafe_compare_and_exchange_##name, UNSAFE, "compareAndExchange" Name, NULL) { \
        Bits found; \
        exchange_##name(arguments, &found); \
        return long_value(found); \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define ACCESS(name, Name, Bits, type) \
    ORDERED_ACCESS(name, Name, Bits, type, __ATOMIC_RELAXED) \
    ORDERED_ACCESS(name##_volatile, Name "Volatile", Bits, type, __ATOMIC_SEQ_CST)

ACCESS(boolean, "Boolean", uint8_t, TYPE_BOOLEAN)
ACCESS(byte, "Byte", int8_t, TYPE_BYTE)
ACCESS(char, "Char", uint16_t, TYPE_CHAR)
ACCESS(short, "Short", int16_t, TYPE_SHORT)
ACCESS(int, "Int", uint32_t, TYPE_INT)
ACCESS(long, "Long", int64_t, TYPE_LONG)
ACCESS(float, "Float", uint32_t, TYPE_FLOAT)
ACCESS(double, "Double", int64_t, TYPE_DOUBLE)
ACCESS(reference, "Reference", Ref, TYPE_REFERENCE)
EXCHANGE(int, "Int", uint32_t, TYPE_INT)
EXCHANGE(long, "Long", int64_t, TYPE_LONG)
EXCHANGE(reference, "Reference", Ref, TYPE_REFERENCE)

BUILTIN(unsafe_full_fence, UNSAFE, "fullFence", NULL) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return VOID_VALUE;
}

BUILTIN(unsafe_allocate_memory, UNSAFE, "allocateMemory0", NULL) {
    return long_value((int64_t)malloc(slots_get_long(&arguments[1])));
}

BUILTIN(unsafe_reallocate_memory, UNSAFE, "reallocateMemory0", NULL) {
    return long_value((int64_t)realloc((void *)slots_get_long(&arguments[1]), slots_get_long(&arguments[3])));
}

BUILTIN(unsafe_free_memory, UNSAFE, "freeMemory0", NULL) {
    free((void *)slots_get_long(&arguments[1]));
    return VOID_VALUE;
}

BUILTIN(unsafe_set_memory, UNSAFE, "setMemory0", NULL) {
    memset(address_of(&arguments[PLACE]), (uint8_t)arguments[OPERANDS + 2],
           slots_get_long(&arguments[OPERANDS]));
    return VOID_VALUE;
}

BUILTIN(unsafe_copy_memory, UNSAFE, "copyMemory0", NULL) {
    memmove(address_of(&arguments[OPERANDS]), address_of(&arguments[PLACE]),
            slots_get_long(&arguments[OPERANDS + PLACE_SLOTS]));
    return VOID_VALUE;
}

BUILTIN(unsafe_copy_swap_memory, UNSAFE, "copySwapMemory0", NULL) {
    size_t size = slots_get_long(&arguments[OPERANDS + PLACE_SLOTS]);
    size_t element_size = slots_get_long(&arguments[OPERANDS + PLACE_SLOTS + 2]);
    uint8_t *target = memmove(address_of(&arguments[OPERANDS]), address_of(&arguments[PLACE]), size);
    for (uint8_t *element = target; element < target + size; element += element_size) {
        for (uint8_t *low = element, *high = element + element_size - 1; low < high; low++, high--) {
            uint8_t byte = *low;
            *low = *high;
            *high = byte;
        }
    }
    return VOID_VALUE;
}

// The field behind a reflect.Field, or NULL after throwing if it is of the other kind.
static const Field *field_of_kind(Thread *thread, Slot reflected, bool is_static) {
    const Field *field = reflection_field_of((Ref)reflected);
    if (!!(field->access_flags & ACC_STATIC) == is_static)
        return field;
    throw_new(thread, "java/lang/IllegalArgumentException", NULL);
    return NULL;
}

BUILTIN(unsafe_object_field_offset, UNSAFE, "objectFieldOffset0", NULL) {
    const Field *field = field_of_kind(thread, arguments[1], false);
    return long_value(field ? field->offset : 0);
}

BUILTIN(unsafe_static_field_offset, UNSAFE, "staticFieldOffset0", NULL) {
    const Field *field = field_of_kind(thread, arguments[1], true);
    return long_value(field ? field->offset : 0);
}

BUILTIN(unsafe_static_field_base, UNSAFE, "staticFieldBase0", NULL) {
    const Field *field = field_of_kind(thread, arguments[1], true);
    return ref_value(field ? class_mirror(field->holder) : 0);
}

BUILTIN(unsafe_named_field_offset, UNSAFE, "objectFieldOffset1", NULL) {
    const Class *class = mirror_class((Ref)arguments[1]);
    const Symbol *name = string_to_symbol((Ref)arguments[2]);
    for (unsigned i = 0; i < class->field_count; i++)
        if (class->fields[i].name == name)
            return long_value(class->fields[i].offset);
    throw_new(thread, "java/lang/InternalError", "%s", name->text);
    return VOID_VALUE;
}

static BasicType array_element_type(Thread *thread, Slot mirror) {
    const Class *class = mirror_class((Ref)mirror);
    if (!class_is_array(class))
        throw_new(thread, "java/lang/IllegalArgumentException", "not an array class");
    return class->kind == CLASS_KIND_PRIMITIVE_ARRAY ? class->element_type : TYPE_REFERENCE;
}

BUILTIN(unsafe_array_base_offset, UNSAFE, "arrayBaseOffset0", NULL) {
    return int_value((int32_t)array_data_offset(array_element_type(thread, arguments[1])));
}

BUILTIN(unsafe_array_index_scale, UNSAFE, "arrayIndexScale0", NULL) {
    return int_value(1 << type_size_shift(array_element_type(thread, arguments[1])));
}

BUILTIN(unsafe_should_be_initialized, UNSAFE, "shouldBeInitialized0", NULL) {
    const Class *class = mirror_class((Ref)arguments[1]);
    return int_value(class->file && class_state(class) != CLASS_INITIALIZED);
}

BUILTIN(unsafe_ensure_initialized, UNSAFE, "ensureClassInitialized0", NULL) {
    class_initialize(thread, mirror_class((Ref)arguments[1]));
    return VOID_VALUE;
}

BUILTIN(unsafe_allocate_instance, UNSAFE, "allocateInstance", NULL) {
    if ((Ref)arguments[1])
        return ref_value(reflection_allocate(thread, mirror_class((Ref)arguments[1])));
    throw_null_pointer(thread);
    return VOID_VALUE;
}

BUILTIN(unsafe_throw, UNSAFE, "throwException", NULL) {
    thread->exception = (Ref)arguments[1];
    if (!thread->exception)
        throw_null_pointer(thread);
    return VOID_VALUE;
}

BUILTIN(unsafe_define_class, UNSAFE, "defineClass0", NULL) {
    Ref array = (Ref)arguments[2];
    int32_t start = (int32_t)arguments[3], length = (int32_t)arguments[4];
    if (start < 0 || start > array_length(array) - length) {
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException", NULL);
        return VOID_VALUE;
    }
    AUTO_FREE uint8_t *bytes = memcpy(allocate_zeroed(length), ARRAY_DATA(uint8_t, array) + start, length);
    AUTO_FREE char *name = (Ref)arguments[1] ? string_to_text((Ref)arguments[1]) : NULL;
    ClassDefinition definition = {.name = name ? symbol_of(name_replace(name, '.', '/')) : NULL,
                                  .bytes = bytes,
                                  .length = length,
                                  .protection_domain = slot_handle(&arguments[6])};
    const Class *class = loader_define(thread, loader_of((Ref)arguments[5]), &definition);
    return ref_value(class ? class_mirror(class) : 0);
}

BUILTIN(unsafe_load_average, UNSAFE, "getLoadAverage0", NULL) {
    return int_value(getloadavg(ARRAY_DATA(double, (Ref)arguments[1]), (int32_t)arguments[2]));
}
