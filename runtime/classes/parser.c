// Reads a well-formed class file into a draft of its Class. All checking is format.c's, which the JDK's own
// classes skip.
#include "runtime/classes/descriptor.h"
#include "runtime/classes/internal.h"
#include "runtime/jdk/class_traits.h"

#include <string.h>

enum {
    FIELD_MODIFIERS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_VOLATILE |
                      ACC_TRANSIENT | ACC_ENUM | ACC_SYNTHETIC,
    METHOD_MODIFIERS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED |
                       ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
    CLASS_MODIFIERS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_ANNOTATION |
                      ACC_ENUM | ACC_SYNTHETIC,
    INNER_CLASS_MODIFIERS = CLASS_MODIFIERS | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC,
};

// Before Java 6, an interface was abstract without saying so.
static uint16_t class_flags(const Class *draft, unsigned flags) {
    return (uint16_t)(flags & ACC_INTERFACE && draft->major_version < JAVA_6 ? flags | ACC_ABSTRACT : flags);
}

const uint8_t *parse_constants(Class *draft, const uint8_t *bytes, size_t length) {
    Arena *arena = draft->loader->arena;
    const uint8_t *file = memcpy(arena_allocate_cold(arena, length), bytes, length);
    draft->file = file;
    draft->file_length = (uint32_t)length;
    draft->minor_version = read_u16(file + 4);
    draft->major_version = read_u16(file + 6);
    draft->constant_count = read_u16(file + 8);
    uint32_t *offsets = arena_allocate_cold(arena, draft->constant_count * sizeof *offsets);
    draft->constant_offsets = offsets;
    draft->resolved = arena_allocate_cold(arena, draft->constant_count * sizeof(void *));

    const uint8_t *at = file + 10;
    for (unsigned i = 1; i < draft->constant_count; i++) {
        offsets[i] = (uint32_t)(at - file);
        unsigned tag = *at++;
        at += tag == CONSTANT_UTF8 ? 2U + read_u16(at) : constant_size(tag);
        i += tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
    }
    draft->access_flags = class_flags(draft, read_u16(at) & CLASS_MODIFIERS);
    draft->this_index = read_u16(at + 2);
    return at + 4;
}

// What the parser itself wants of a list of attributes.
typedef struct AttributeSummary {
    const uint8_t *end, *code, *annotations;
    uint16_t synthetic; // ACC_SYNTHETIC or 0
} AttributeSummary;

static AttributeSummary summarize(const Class *draft, Attributes attributes) {
    AttributeSummary summary = {.end = attributes + 2};
    for (unsigned count = read_u16(attributes); count; count--) {
        Text name = constant_raw_text(draft, read_u16(summary.end));
        const uint8_t *body = summary.end + 6;
        summary.end = body + read_u32(body - 4);
        if (text_is(name, "Code"))
            summary.code = body;
        else if (text_is(name, "Synthetic"))
            summary.synthetic = ACC_SYNTHETIC;
        else if (draft->flags & CLASS_PRIVILEGED && text_is(name, "RuntimeVisibleAnnotations"))
            summary.annotations = body;
    }
    return summary;
}

static const uint8_t *parse_field(Class *draft, Field *field, const uint8_t *at) {
    AttributeSummary summary = summarize(draft, at + 6);
    field->holder = draft;
    field->access_flags = (read_u16(at) & FIELD_MODIFIERS) | summary.synthetic;
    field->name = constant_utf8(draft, read_u16(at + 2));
    field->descriptor = constant_utf8(draft, read_u16(at + 4));
    field->attributes = at + 6;
    field->type = descriptor_type(field->descriptor->text);
    if (summary.annotations)
        field->flags = traits_of_field_annotations(draft, summary.annotations);
    return summary.end;
}

static void parse_code(Method *method, const uint8_t *at) {
    method->max_stack = read_u16(at);
    method->max_locals = read_u16(at + 2);
    method->code_length = (uint16_t)read_u32(at + 4);
    method->code = at + 8;
    at = method->code + method->code_length;
    method->handler_count = read_u16(at);
    at += 2;
    if (method->handler_count) {
        ExceptionHandler *handlers =
            arena_allocate_cold(method->holder->loader->arena, method->handler_count * sizeof *handlers);
        for (unsigned i = 0; i < method->handler_count; i++, at += 8)
            handlers[i] =
                (ExceptionHandler){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
        method->handlers = handlers;
    }
    method->code_attributes = at;
}

void method_read_descriptor(Method *method, BasicType *types) {
    unsigned count = !method_is_static(method), slots = count;
    if (types && count)
        types[0] = TYPE_REFERENCE;
    const char *text = method->descriptor->text + 1;
    for (; *text != ')'; text = descriptor_skip(text), count++) {
        BasicType type = descriptor_type(text);
        if (types)
            types[count] = type;
        slots += type_is_wide(type) ? 2 : 1;
    }
    method->argument_types = types;
    method->argument_count = (uint8_t)count;
    method->argument_slots = (uint8_t)slots;
    method->return_type = descriptor_type(text + 1);
}

static void note_special_method(Class *draft, Method *method) {
    Text name = symbol_text(method->name);
    bool takes_nothing = text_is(symbol_text(method->descriptor), "()V");
    if (text_is(name, "<init>")) {
        method->flags |= METHOD_CONSTRUCTOR;
    } else if (text_is(name, "<clinit>")) {
        method->flags |= METHOD_CLASS_INITIALIZER;
        method->access_flags = ACC_STATIC | (method->access_flags & ACC_STRICT);
        if (takes_nothing)
            draft->initializer = method;
    } else if (takes_nothing && text_is(name, "finalize") && method_is_virtual(method)) {
        if (method->code_length == 1 || class_is_interface(draft))
            draft->flags &= ~CLASS_HAS_FINALIZER;
        else
            draft->flags |= CLASS_HAS_FINALIZER;
    }
    if (class_is_interface(draft) && !(method->access_flags & (ACC_STATIC | ACC_ABSTRACT)))
        draft->flags |= CLASS_HAS_DEFAULT_METHODS;
}

static const uint8_t *parse_method(Class *draft, Method *method, const uint8_t *at) {
    AttributeSummary summary = summarize(draft, at + 6);
    method->holder = draft;
    method->access_flags = (read_u16(at) & METHOD_MODIFIERS) | summary.synthetic;
    method->name = constant_utf8(draft, read_u16(at + 2));
    method->descriptor = constant_utf8(draft, read_u16(at + 4));
    method->attributes = at + 6;
    method->dispatch_index = NO_DISPATCH_INDEX;
    if (draft->flags & CLASS_HIDDEN)
        method->flags = METHOD_HIDDEN;
    if (summary.annotations)
        method->flags |= traits_of_method_annotations(draft, summary.annotations);
    if (summary.code)
        parse_code(method, summary.code);
    note_special_method(draft, method);
    method_read_descriptor(method, NULL);
    return summary.end;
}

static void fill_argument_types(Class *draft) {
    size_t total = 1;
    for (unsigned i = 0; i < draft->method_count; i++)
        total += draft->methods[i].argument_count;
    BasicType *types = pool_allocate(draft->loader->arena, POOL_METHODS, total);
    for (Method *method = draft->methods; method < draft->methods + draft->method_count; method++) {
        method_read_descriptor(method, types);
        types += method->argument_count;
    }
}

// A member class has its modifiers in the InnerClasses attribute.
static uint16_t source_modifiers(const Class *draft) {
    const uint8_t *table = attribute_find(draft, draft->attributes, "InnerClasses", NULL);
    for (size_t i = 0, count = table ? read_u16(table) : 0; i < count; i++) {
        const uint8_t *entry = table + 2 + 8 * i;
        Text name = constant_raw_class_name(draft, read_u16(entry));
        if (name.length == draft->name->length && memcmp(name.start, draft->name->text, name.length) == 0)
            return class_flags(draft, read_u16(entry + 6) & INNER_CLASS_MODIFIERS);
    }
    return draft->access_flags;
}

static void parse_class_attributes(Class *draft, Attributes attributes) {
    draft->attributes = attributes;
    draft->access_flags |= summarize(draft, attributes).synthetic;
    draft->modifiers = source_modifiers(draft) & ~ACC_SUPER;
    if (attribute_find(draft, attributes, "PermittedSubclasses", NULL))
        draft->flags |= CLASS_SEALED;
    if (draft->access_flags & ACC_FINAL && draft->super &&
        text_is(symbol_text(draft->super->name), "java/lang/Record") &&
        attribute_find(draft, attributes, "Record", NULL))
        draft->flags |= CLASS_RECORD;
}

void parse_members(Class *draft, const uint8_t *at) {
    Arena *arena = draft->loader->arena;
    draft->field_count = read_u16(at);
    draft->fields = pool_allocate(arena, POOL_FIELDS, draft->field_count * sizeof(Field));
    at += 2;
    for (unsigned i = 0; i < draft->field_count; i++)
        at = parse_field(draft, &draft->fields[i], at);

    draft->method_count = read_u16(at);
    draft->methods = pool_allocate(arena, POOL_METHODS, draft->method_count * sizeof(Method));
    at += 2;
    for (unsigned i = 0; i < draft->method_count; i++)
        at = parse_method(draft, &draft->methods[i], at);
    fill_argument_types(draft);

    parse_class_attributes(draft, at);
    for (Field *field = draft->fields; field < draft->fields + draft->field_count; field++)
        if (field->access_flags & ACC_FINAL &&
            (field->access_flags & ACC_STATIC || draft->flags & (CLASS_RECORD | CLASS_HIDDEN)))
            field->flags |= FIELD_TRUSTED_FINAL;
}
