// The StackMapTable attribute (JVMS 4.7.4), and checking the current frame against its entries.
#include "runtime/classes/bytecode.h"
#include "runtime/verifier/internal.h"

// Where each range of frame types starts.
enum {
    SAME_WITH_ITEM = 64,
    RESERVED = 128,
    SAME_WITH_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, // those just below chop locals, and those above append
    FULL = 255,
};

typedef struct Reader {
    Verifier *verifier;
    const uint8_t *at, *end;
} Reader;

static unsigned read_byte(Reader *reader) {
    if (reader->at == reader->end)
        verifier_fail_format(reader->verifier,
                             "StackMapTable format error: access beyond the end of attribute");
    return *reader->at++;
}

static unsigned read_short(Reader *reader) {
    unsigned high = read_byte(reader);
    return high << 8 | read_byte(reader);
}

static Type read_type(Reader *reader) {
    Verifier *verifier = reader->verifier;
    unsigned tag = read_byte(reader);
    if (tag > KIND_UNINITIALIZED)
        verifier_fail_format(verifier, "StackMapTable format error: bad verification type");
    if (tag < KIND_OBJECT)
        return type_of_kind((Kind)tag);
    unsigned operand = read_short(reader);
    if (tag == KIND_OBJECT) {
        if (constant_tag(verifier->class, operand) != CONSTANT_CLASS)
            verifier_fail_format(verifier, "StackMapTable format error: bad class index");
        return type_of_constant(verifier, operand);
    }
    if (operand >= verifier->method->code_length || !(verifier->marks.items[operand] & MARK_INSTRUCTION) ||
        verifier->method->code[operand] != BYTECODE_NEW)
        verifier_fail_format(verifier, "StackMapTable format error: bad offset for Uninitialized");
    return (Type){.place = operand, .kind = KIND_UNINITIALIZED};
}

// Adds a value to the pool, and returns the slots that it takes.
static uint32_t add_type(Verifier *verifier, Type type, Kind upper_half) {
    VECTOR_PUSH(verifier->pool, type);
    if (!type_takes_two_slots(type))
        return 1;
    VECTOR_PUSH(verifier->pool, type_of_kind(upper_half));
    return 2;
}

static uint32_t read_types(Reader *reader, unsigned count, Kind upper_half) {
    uint32_t slots = 0;
    while (count--)
        slots += add_type(reader->verifier, read_type(reader), upper_half);
    return slots;
}

static MapFrame entry_frame(Verifier *verifier) {
    const Method *method = verifier->method;
    MapFrame frame = {.is_this_uninitialized = method->flags & METHOD_CONSTRUCTOR};
    if (!method_is_static(method))
        frame.local_count += add_type(
            verifier, frame.is_this_uninitialized ? type_of_kind(KIND_UNINITIALIZED_THIS) : verifier->self,
            KIND_TOP);
    for (const char *text = method->descriptor->text + 1; *text != ')';)
        frame.local_count += add_type(verifier, type_read_descriptor(&text), KIND_TOP);
    return frame;
}

static void chop_locals(Verifier *verifier, MapFrame *frame, unsigned count) {
    const Type *locals = verifier->pool.items + frame->locals;
    while (count--) {
        if (!frame->local_count)
            verifier_fail_format(verifier, "StackMapTable format error: bad chop");
        frame->local_count -=
            frame->local_count > 1 && type_takes_two_slots(locals[frame->local_count - 2]) ? 2 : 1;
    }
}

static void append_locals(Reader *reader, MapFrame *frame, unsigned count) {
    Verifier *verifier = reader->verifier;
    if (frame->locals + frame->local_count != verifier->pool.count) {
        uint32_t old = frame->locals;
        frame->locals = (uint32_t)verifier->pool.count;
        for (uint32_t i = 0; i < frame->local_count; i++) {
            Type type = verifier->pool.items[old + i];
            VECTOR_PUSH(verifier->pool, type);
        }
    }
    frame->local_count += read_types(reader, count, KIND_TOP);
}

static bool has_uninitialized_this(const Verifier *verifier, uint32_t start, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (type_is(verifier->pool.items[start + i], KIND_UNINITIALIZED_THIS))
            return true;
    return false;
}

// Turns the previous frame into the next, and returns the offset delta.
static unsigned read_frame(Reader *reader, MapFrame *frame) {
    Verifier *verifier = reader->verifier;
    unsigned tag = read_byte(reader), stack_items = 0;
    if (tag >= RESERVED && tag < SAME_WITH_ITEM_EXTENDED)
        verifier_fail_format(verifier, "StackMapTable format error: reserved frame type");
    unsigned delta = tag < RESERVED ? tag % SAME_WITH_ITEM : read_short(reader);
    if (tag == FULL) {
        frame->locals = (uint32_t)verifier->pool.count;
        frame->local_count = read_types(reader, read_short(reader), KIND_TOP);
        stack_items = read_short(reader);
    } else if (tag > SAME_EXTENDED) {
        append_locals(reader, frame, tag - SAME_EXTENDED);
    } else if (tag > SAME_WITH_ITEM_EXTENDED) {
        chop_locals(verifier, frame, SAME_EXTENDED - tag);
    } else {
        stack_items = tag >= SAME_WITH_ITEM;
    }
    frame->stack = (uint32_t)verifier->pool.count;
    frame->stack_size = read_types(reader, stack_items, KIND_HIGH_HALF);
    if (frame->local_count > verifier->method->max_locals || frame->stack_size > verifier->method->max_stack)
        verifier_fail_format(verifier, "StackMapTable format error: bad type array size");
    if (tag > SAME_WITH_ITEM_EXTENDED && tag != SAME_EXTENDED)
        frame->is_this_uninitialized = has_uninitialized_this(verifier, frame->locals, frame->local_count);
    frame->is_this_uninitialized |= has_uninitialized_this(verifier, frame->stack, frame->stack_size);
    return delta;
}

void stack_map_read(Verifier *verifier) {
    const Method *method = verifier->method;
    verifier->pool.count = verifier->frames.count = 0;
    MapFrame frame = entry_frame(verifier);
    stack_map_enter(verifier, &frame);

    uint32_t length = 0;
    const uint8_t *table = attribute_find(verifier->class, method->code_attributes, "StackMapTable", &length);
    if (!length)
        return;
    Reader reader = {verifier, table, table + length};
    uint32_t bci = UINT32_MAX;
    for (unsigned count = read_short(&reader); count; count--) {
        bci += read_frame(&reader, &frame) + 1;
        if (bci >= method->code_length || !verifier->marks.items[bci])
            verifier_fail(verifier, "StackMapTable error: bad offset");
        VECTOR_PUSH(verifier->frames, frame);
        verifier->marks.items[bci] |= (uint32_t)verifier->frames.count << MARK_FRAME_SHIFT;
    }
    if (reader.at != reader.end)
        verifier_fail_format(verifier, "StackMapTable format error: wrong attribute size");
}

const MapFrame *stack_map_frame(const Verifier *verifier, uint32_t bci) {
    uint32_t number =
        bci < verifier->method->code_length ? verifier->marks.items[bci] >> MARK_FRAME_SHIFT : 0;
    return number ? &verifier->frames.items[number - 1] : NULL;
}

void stack_map_enter(Verifier *verifier, const MapFrame *frame) {
    for (uint32_t i = 0; i < frame->local_count; i++)
        verifier->locals[i] = verifier->pool.items[frame->locals + i];
    for (uint32_t i = 0; i < frame->stack_size; i++)
        verifier->stack[i] = verifier->pool.items[frame->stack + i];
    verifier->local_count = frame->local_count;
    verifier->stack_size = frame->stack_size;
    verifier->is_this_uninitialized = frame->is_this_uninitialized;
    verifier->locals_version++;
}

static void match_type(Verifier *verifier, Type actual, Type expected) {
    if (actual.bits != expected.bits && !type_is_assignable(verifier, actual, expected))
        verifier_fail_types(verifier, "Inconsistent stackmap frames", actual, expected);
}

void stack_map_match(Verifier *verifier, const MapFrame *frame, const Type *stack, uint32_t stack_size) {
    if (stack_size != frame->stack_size)
        verifier_fail(verifier, "Inconsistent stackmap frames: the stack sizes differ");
    const Type *pool = verifier->pool.items;
    for (uint32_t i = 0; i < frame->local_count; i++)
        match_type(verifier, i < verifier->local_count ? verifier->locals[i] : type_of_kind(KIND_TOP),
                   pool[frame->locals + i]);
    for (uint32_t i = 0; i < stack_size; i++)
        match_type(verifier, stack[i], pool[frame->stack + i]);
    if (verifier->is_this_uninitialized && !frame->is_this_uninitialized)
        verifier_fail(verifier, "Inconsistent stackmap frames: `this` is not initialized");
}
