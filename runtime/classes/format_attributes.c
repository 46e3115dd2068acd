// Format checking of attributes. The contents of annotations and of StackMapTable are left to their readers,
// as JVMS 4.8 allows.
#include "runtime/classes/format_internal.h"

#include <stdlib.h>
#include <string.h>

enum { MAXIMUM_CODE_LENGTH = 65535 };

static void check_nothing(UNUSED Checker *checker, UNUSED MemberFacts *member) {}

static void check_utf8(Checker *checker, UNUSED MemberFacts *member) {
    checker_constant(checker, CONSTANT_UTF8);
}

static void check_class(Checker *checker, UNUSED MemberFacts *member) {
    checker_constant(checker, CONSTANT_CLASS);
}

static void check_classes(Checker *checker, UNUSED MemberFacts *member) {
    for (unsigned count = checker_u16(checker); count; count--)
        checker_constant(checker, CONSTANT_CLASS);
}

// Returns 0 or the index of such a constant.
static unsigned optional_constant(Checker *checker, ConstantTag tag) {
    unsigned index = checker_u16(checker);
    return index ? checker_expect(checker, index, tag) : 0;
}

static void check_constant_value(Checker *checker, MemberFacts *field) {
    Text type = constant_raw_text(&checker->view, field->descriptor);
    ConstantTag expected = CONSTANT_INTEGER;
    switch (type.start[0]) {
    case 'J': expected = CONSTANT_LONG; break;
    case 'F': expected = CONSTANT_FLOAT; break;
    case 'D': expected = CONSTANT_DOUBLE; break;
    case 'L':
    case '[': expected = CONSTANT_STRING; break;
    default: break;
    }
    if (constant_tag(&checker->view, checker_u16(checker)) != expected ||
        (expected == CONSTANT_STRING && !text_is(type, "Ljava/lang/String;")))
        checker_fail(checker, "Inconsistent constant value type");
}

static int compare_variables(const void *first, const void *second) {
    const Variable *one = first, *other = second;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return other->has_descriptor - one->has_descriptor;
}

// A variable has one entry with a descriptor, and at most one with a generic signature.
static void match_variables(Checker *checker) {
    Variable *variables = checker->variables.items;
    size_t count = checker->variables.count;
    qsort(variables, count, sizeof *variables, compare_variables);
    bool has_table = false;
    for (size_t i = 0; i < count; i++)
        has_table |= variables[i].has_descriptor;
    for (size_t i = 0; i < count && has_table; i++) {
        bool is_repeat = i && variables[i].key == variables[i - 1].key;
        if (is_repeat && variables[i].has_descriptor == variables[i - 1].has_descriptor)
            checker_fail(checker, "Duplicated entry in a local variable table");
        if (!is_repeat && !variables[i].has_descriptor)
            checker_fail(checker, "LVTT entry does not match any LVT entry");
    }
}

static void check_code(Checker *checker, MemberFacts *method) {
    if (method->access_flags & (ACC_NATIVE | ACC_ABSTRACT))
        checker_fail(checker, "Code attribute in native or abstract methods");
    const uint8_t *header = checker_take(checker, 8);
    method->max_locals = read_u16(header + 2);
    method->code_length = read_u32(header + 4);
    if (method->argument_slots > method->max_locals)
        checker_fail(checker, "Arguments can't fit into locals");
    if (!method->code_length || method->code_length > MAXIMUM_CODE_LENGTH)
        checker_fail(checker, "Invalid method Code length %u", method->code_length);
    checker_take(checker, method->code_length);
    for (unsigned count = checker_u16(checker); count; count--) {
        const uint8_t *entry = checker_take(checker, 6);
        if (read_u16(entry) >= read_u16(entry + 2) || read_u16(entry + 2) > method->code_length)
            checker_fail(checker, "Illegal exception table range");
        if (read_u16(entry + 4) >= method->code_length)
            checker_fail(checker, "Illegal exception table handler");
        optional_constant(checker, CONSTANT_CLASS);
    }
    checker->variables.count = 0;
    checker_attributes(checker, IN_CODE, method);
    if (checker->variables.count && checker->view.major_version >= JAVA_5)
        match_variables(checker);
}

static void check_line_numbers(Checker *checker, MemberFacts *method) {
    for (unsigned count = checker_u16(checker); count; count--)
        if (read_u16(checker_take(checker, 4)) >= method->code_length)
            checker_fail(checker, "Invalid pc in LineNumberTable");
}

static void check_variables(Checker *checker, const MemberFacts *method, bool has_descriptors) {
    for (unsigned count = checker_u16(checker); count; count--) {
        const uint8_t *entry = checker_take(checker, 10);
        unsigned start = read_u16(entry), type = read_u16(entry + 6), last_slot = read_u16(entry + 8);
        if (start >= method->code_length || start + read_u16(entry + 2) > method->code_length)
            checker_fail(checker, "Invalid range at start_pc %u in a local variable table", start);
        checker_syntax(checker, read_u16(entry + 4), SYNTAX_FIELD_NAME);
        Text text = constant_raw_text(&checker->view, checker_expect(checker, type, CONSTANT_UTF8));
        if (has_descriptors) {
            checker_syntax(checker, type, SYNTAX_FIELD_DESCRIPTOR);
            last_slot += text.start[0] == 'J' || text.start[0] == 'D';
        }
        if (last_slot >= method->max_locals)
            checker_fail(checker, "Invalid index %u in a local variable table", read_u16(entry + 8));
        uint64_t key =
            (uint64_t)read_u32(entry) << 32 | (uint32_t)read_u16(entry + 4) << 16 | read_u16(entry + 8);
        VECTOR_PUSH(checker->variables, (Variable){key, has_descriptors});
    }
}

static void check_local_variables(Checker *checker, MemberFacts *method) {
    check_variables(checker, method, true);
}

static void check_local_variable_types(Checker *checker, MemberFacts *method) {
    check_variables(checker, method, false);
}

// Reflection reports bad names itself, with MalformedParametersException.
static void check_parameters(Checker *checker, UNUSED MemberFacts *method) {
    checker_take(checker, 4 * (size_t)*checker_take(checker, 1));
}

static void check_inner_classes(Checker *checker, UNUSED MemberFacts *member) {
    for (unsigned count = checker_u16(checker); count; count--) {
        unsigned inner = checker_constant(checker, CONSTANT_CLASS);
        unsigned outer = optional_constant(checker, CONSTANT_CLASS);
        if (outer && constant_raw_class_name(&checker->view, outer).start[0] == '[')
            checker_fail(checker, "Outer class is an array class");
        optional_constant(checker, CONSTANT_UTF8);
        if (inner == outer)
            checker_fail(checker, "Class is both outer and inner class");
        checker_class_flags(checker, checker_u16(checker));
    }
}

static void check_enclosing_method(Checker *checker, UNUSED MemberFacts *member) {
    checker_constant(checker, CONSTANT_CLASS);
    optional_constant(checker, CONSTANT_NAME_AND_TYPE);
}

static void check_bootstrap_methods(Checker *checker, UNUSED MemberFacts *member) {
    checker->bootstrap_count = (int)checker_u16(checker);
    for (int i = 0; i < checker->bootstrap_count; i++) {
        checker_constant(checker, CONSTANT_METHOD_HANDLE);
        for (unsigned count = checker_u16(checker); count; count--) {
            unsigned index = checker_u16(checker);
            ConstantTag tag = constant_tag(&checker->view, index);
            if (!(tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) &&
                !(tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC))
                checker_fail(checker, "argument_index %u has bad constant type", index);
        }
    }
}

static void check_record(Checker *checker, MemberFacts *member) {
    for (unsigned count = checker_u16(checker); count; count--) {
        checker_syntax(checker, checker_u16(checker), SYNTAX_FIELD_NAME);
        checker_syntax(checker, checker_u16(checker), SYNTAX_FIELD_DESCRIPTOR);
        checker_attributes(checker, IN_COMPONENT, member);
    }
}

static void check_permitted_subclasses(Checker *checker, MemberFacts *member) {
    if (checker->view.access_flags & ACC_FINAL)
        checker_fail(checker, "PermittedSubclasses attribute in final class");
    check_classes(checker, member);
}

enum { IN_MEMBER = IN_CLASS | IN_FIELD | IN_METHOD, IN_DECLARATION = IN_MEMBER | IN_COMPONENT };

// Name, places, first version, whether it may repeat, and the check of its contents, if any. The commonest
// come first.
#define ATTRIBUTES(X) \
    X(Code, IN_METHOD, JAVA_1, false, check_code) \
    X(LineNumberTable, IN_CODE, JAVA_1, true, check_line_numbers) \
    X(LocalVariableTable, IN_CODE, JAVA_1, true, check_local_variables) \
    X(StackMapTable, IN_CODE, JAVA_6, false, NULL) \
    X(LocalVariableTypeTable, IN_CODE, JAVA_5, true, check_local_variable_types) \
    X(Exceptions, IN_METHOD, JAVA_1, false, check_classes) \
    X(Signature, IN_DECLARATION, JAVA_5, false, check_utf8) \
    X(ConstantValue, IN_FIELD, JAVA_1, false, check_constant_value) \
    X(SourceFile, IN_CLASS, JAVA_1, false, check_utf8) \
    X(InnerClasses, IN_CLASS, JAVA_1, false, check_inner_classes) \
    X(RuntimeVisibleAnnotations, IN_DECLARATION, JAVA_5, false, NULL) \
    X(RuntimeInvisibleAnnotations, IN_DECLARATION, JAVA_5, false, NULL) \
    X(MethodParameters, IN_METHOD, JAVA_1, false, check_parameters) \
    X(NestHost, IN_CLASS, JAVA_11, false, check_class) \
    X(NestMembers, IN_CLASS, JAVA_11, false, check_classes) \
    X(BootstrapMethods, IN_CLASS, JAVA_7, false, check_bootstrap_methods) \
    X(EnclosingMethod, IN_CLASS, JAVA_5, false, check_enclosing_method) \
    X(SourceDebugExtension, IN_CLASS, JAVA_1, false, NULL) \
    X(Deprecated, IN_MEMBER, JAVA_1, true, check_nothing) \
    X(Synthetic, IN_MEMBER, JAVA_1, true, check_nothing) \
    X(Record, IN_CLASS, JAVA_16, false, check_record) \
    X(PermittedSubclasses, IN_CLASS, JAVA_17, false, check_permitted_subclasses) \
    X(AnnotationDefault, IN_METHOD, JAVA_5, false, NULL) \
    X(RuntimeVisibleParameterAnnotations, IN_METHOD, JAVA_5, false, NULL) \
    X(RuntimeInvisibleParameterAnnotations, IN_METHOD, JAVA_5, false, NULL) \
    X(RuntimeVisibleTypeAnnotations, IN_DECLARATION, JAVA_5, false, NULL) \
    X(RuntimeInvisibleTypeAnnotations, IN_DECLARATION, JAVA_5, false, NULL)

typedef enum AttributeKind {
#define X(name, places, version, repeats, check) ATTRIBUTE_##name,
    ATTRIBUTES(X)
#undef X
        ATTRIBUTE_UNKNOWN
} AttributeKind;

static const struct {
    char name[37];
    uint8_t length, places, version;
    bool repeats;
    void (*check)(Checker *checker, MemberFacts *member);
} rules[] = {
#define X(name, places, version, repeats, check) {#name, sizeof #name - 1, places, version, repeats, check},
    ATTRIBUTES(X)
#undef X
};

static AttributeKind attribute_kind(Text name) {
    AttributeKind kind = 0;
    while (kind < ATTRIBUTE_UNKNOWN &&
           (rules[kind].length != name.length || memcmp(rules[kind].name, name.start, name.length) != 0))
        kind++;
    return kind;
}

unsigned attribute_first_version(const char *name) {
    AttributeKind kind = attribute_kind((Text){name, strlen(name)});
    return kind == ATTRIBUTE_UNKNOWN ? JAVA_1 : rules[kind].version;
}

void checker_attributes(Checker *checker, AttributePlace place, MemberFacts *member) {
    uint32_t seen = 0;
    for (unsigned count = checker_u16(checker); count; count--) {
        AttributeKind kind =
            attribute_kind(constant_raw_text(&checker->view, checker_constant(checker, CONSTANT_UTF8)));
        const uint8_t *body = checker_take(checker, read_u32(checker_take(checker, 4)));
        if (kind == ATTRIBUTE_UNKNOWN || !(rules[kind].places & place) ||
            checker->view.major_version < rules[kind].version ||
            (kind == ATTRIBUTE_ConstantValue && !(member->access_flags & ACC_STATIC)))
            continue;
        if (seen & 1U << kind && !rules[kind].repeats)
            checker_fail(checker, "Multiple %s attributes", rules[kind].name);
        seen |= 1U << kind;
        if (!rules[kind].check)
            continue;
        const uint8_t *end = checker->at;
        checker->at = body;
        rules[kind].check(checker, member);
        // Old compilers left padding in InnerClasses.
        if (kind == ATTRIBUTE_InnerClasses && checker->view.major_version < JAVA_5 && checker->at < end)
            checker->at = end;
        if (checker->at != end)
            checker_fail(checker, "%s attribute has wrong length", rules[kind].name);
    }
    if (seen & 1U << ATTRIBUTE_NestHost && seen & 1U << ATTRIBUTE_NestMembers)
        checker_fail(checker, "Conflicting NestHost and NestMembers attributes");
}
