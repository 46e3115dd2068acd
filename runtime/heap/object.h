// The layout of objects, and access to their fields.
//
//     0: class    the region offset of the Class
//     4: status   the lock and identity hash; see threads/monitor.h
//     8: fields, or an array's length; elements follow at 12, or at 16 when they are 8 bytes wide
//
// A class's static fields follow the instance fields of its java.lang.Class object, the mirror.
//
// Every store of a reference into an object dirties a card: for an instance the card of its header, for an
// array the card of the element.
#pragma once

#include "runtime/memory/region.h"

typedef struct Object {
    uint32_t class_offset;
    uint32_t status;
} Object;

enum { REF_SHIFT = 3, OBJECT_HEADER_SIZE = 8, ARRAY_LENGTH_OFFSET = 8, CARD_DIRTY = 1 };
enum { ARRAY_MAXIMUM_LENGTH = INT32_MAX - 2 };

static inline Object *object_at(Ref ref) {
    return (Object *)(region_base + ((size_t)ref << REF_SHIFT));
}

static inline Ref object_ref(const void *object) {
    return (Ref)((size_t)((const char *)object - region_base) >> REF_SHIFT);
}

static inline Class *object_class(Ref ref) {
    return region_address(object_at(ref)->class_offset);
}

// Whether the object came from an image, so that it never moves and code may embed its Ref.
static inline bool object_is_in_image(Ref ref) {
    return ((size_t)ref << REF_SHIFT) < REGION_HEAP;
}

// A field as an lvalue. Store references with object_set_ref.
#define OBJECT_FIELD(Type, ref, offset) (*(Type *)((char *)object_at(ref) + (offset)))

static inline void card_mark(const void *address) {
    region_base[REGION_CARDS + ((size_t)((const char *)address - region_base) >> CARD_SHIFT)] = CARD_DIRTY;
}

static inline Ref object_get_ref(Ref object, size_t offset) {
    return OBJECT_FIELD(Ref, object, offset);
}

static inline void object_set_ref(Ref object, size_t offset, Ref value) {
    OBJECT_FIELD(Ref, object, offset) = value;
    card_mark(object_at(object));
}

static inline int32_t array_length(Ref array) {
    return OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET);
}

static inline unsigned array_data_offset(BasicType element) {
    return type_is_wide(element) ? 16 : 12;
}

// The elements as a C array.
#define ARRAY_DATA(Type, ref) ((Type *)((char *)object_at(ref) + (sizeof(Type) == 8 ? 16 : 12)))

static inline void array_set_ref(Ref array, int32_t index, Ref value) {
    Ref *element = ARRAY_DATA(Ref, array) + index;
    *element = value;
    card_mark(element);
}

// A value of any type at an address, extended or narrowed as getfield and putfield do. No card is marked.
static inline Value value_load(const void *address, BasicType type) {
    switch (type) {
    case TYPE_BOOLEAN: return (Value){.j = *(const uint8_t *)address};
    case TYPE_BYTE: return (Value){.j = *(const int8_t *)address};
    case TYPE_CHAR: return (Value){.j = *(const uint16_t *)address};
    case TYPE_SHORT: return (Value){.j = *(const int16_t *)address};
    case TYPE_LONG:
    case TYPE_DOUBLE: return (Value){.j = *(const int64_t *)address};
    default: return (Value){.j = *(const uint32_t *)address};
    }
}

static inline void value_store(void *address, BasicType type, Value value) {
    switch (type) {
    case TYPE_BOOLEAN: *(uint8_t *)address = value.i & 1; break;
    case TYPE_BYTE: *(uint8_t *)address = (uint8_t)value.i; break;
    case TYPE_CHAR:
    case TYPE_SHORT: *(uint16_t *)address = (uint16_t)value.i; break;
    case TYPE_LONG:
    case TYPE_DOUBLE: *(int64_t *)address = value.j; break;
    default: *(int32_t *)address = value.i; break;
    }
}
