// Boxes of primitive values, and the conversions that reflection applies to them.
#include "runtime/heap/heap.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"

#define BOXES(X) \
    X(BOOLEAN, boolean, "Boolean", "Z") \
    X(CHAR, char, "Character", "C") \
    X(FLOAT, float, "Float", "F") \
    X(DOUBLE, double, "Double", "D") \
    X(BYTE, byte, "Byte", "B") \
    X(SHORT, short, "Short", "S") \
    X(INT, int, "Integer", "I") \
    X(LONG, long, "Long", "J")

#define X(TYPE, name, class_name, descriptor) \
    static JDK_CLASS(name##_box_class, "java/lang/" class_name); \
    static JDK_FIELD(name##_box_field, "java/lang/" class_name, "value", descriptor);
BOXES(X)
#undef X

typedef struct BoxLayout {
    Class *class;
    uint32_t offset;
} BoxLayout;

static BoxLayout box_layout(BasicType type) {
    switch (type) {
#define X(TYPE, name, class_name, descriptor) \
    case TYPE_##TYPE: return (BoxLayout){name##_box_class, name##_box_field};
        BOXES(X)
#undef X
    default: return (BoxLayout){0};
    }
}

Ref box_create(Thread *thread, BasicType type, Value value) {
    BoxLayout layout = box_layout(type);
    if (!layout.class)
        return type == TYPE_REFERENCE ? value.ref : 0;
    Ref box = class_initialize(thread, layout.class) ? heap_new_object(thread, layout.class) : 0;
    if (box)
        value_store(&OBJECT_FIELD(char, box, layout.offset), type, value);
    return box;
}

BasicType box_open(Ref box, Value *value) {
    for (unsigned type = TYPE_BOOLEAN; box && type <= TYPE_LONG; type++) {
        BoxLayout layout = box_layout(type);
        if (object_class(box) == layout.class) {
            *value = value_load(&OBJECT_FIELD(char, box, layout.offset), type);
            return type;
        }
    }
    *value = (Value){.j = box};
    return TYPE_REFERENCE;
}

bool value_widen(Value *value, BasicType from, BasicType to) {
    // A type widens to those of a higher rank, except that nothing widens to char.
    static const uint8_t ranks[TYPE_LIMIT] = {
        [TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,  [TYPE_INT] = 3,
        [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6};
    if (from == to)
        return true;
    if (!ranks[from] || ranks[from] >= ranks[to] || to == TYPE_CHAR)
        return false;
    int64_t whole = from == TYPE_LONG ? value->j : value->i;
    if (to == TYPE_DOUBLE)
        value->d = from == TYPE_FLOAT ? (double)value->f : (double)whole;
    else if (to == TYPE_FLOAT)
        value->f = (float)whole;
    else
        value->j = whole;
    return true;
}
