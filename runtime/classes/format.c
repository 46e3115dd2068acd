// Format checking (JVMS 4.8): one pass over untrusted bytes that allocates no metadata. What passes can be
// read by the parser, and by everyone who reads constants and attributes later, without further checks.
#include "runtime/classes/format_internal.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREVIEW_MINOR_VERSION = 65535, MAXIMUM_ARGUMENT_SLOTS = 255 };
enum {
    HANDLE_GET_FIELD = 1,
    HANDLE_PUT_STATIC = 4,
    HANDLE_VIRTUAL,
    HANDLE_STATIC,
    HANDLE_SPECIAL,
    HANDLE_NEW,
    HANDLE_INTERFACE
};

static const char format_error[] = "java/lang/ClassFormatError";

#define TEXT_ARGUMENTS(text) (int)(text).length, (text).start

static _Noreturn void stop(Checker *checker, const char *error, char *message) {
    checker->error = error;
    checker->message = message;
    longjmp(checker->failure, 1);
}

void checker_fail(Checker *checker, const char *format, ...) {
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    stop(checker, format_error, format_text("%s in class file %.*s", problem, TEXT_ARGUMENTS(checker->name)));
}

void checker_truncated(Checker *checker) {
    stop(checker, format_error, format_text("Truncated class file"));
}

static Text utf8(const Checker *checker, unsigned index) {
    return constant_raw_text(&checker->view, index);
}

void checker_syntax(Checker *checker, unsigned index, Syntax syntax) {
    checker_expect(checker, index, CONSTANT_UTF8);
    if (checker->passed[index] & syntax)
        return;
    Text text = utf8(checker, index);
    const char *kind = NULL;
    switch (syntax) {
    case SYNTAX_CLASS_NAME: kind = name_is_class_name(text) ? NULL : "class name"; break;
    case SYNTAX_FIELD_NAME: kind = name_is_field_name(text) ? NULL : "field name"; break;
    case SYNTAX_METHOD_NAME: kind = name_is_method_name(text) ? NULL : "method name"; break;
    case SYNTAX_FIELD_DESCRIPTOR: kind = name_is_field_descriptor(text) ? NULL : "field signature"; break;
    case SYNTAX_METHOD_DESCRIPTOR:
        kind = name_measure_method_descriptor(text) >= 0 ? NULL : "method signature";
        break;
    }
    if (kind)
        checker_fail(checker, "Illegal %s \"%.*s\"", kind, TEXT_ARGUMENTS(text));
    checker->passed[index] |= syntax;
}

static void check_version(Checker *checker) {
    unsigned minor = checker->view.minor_version = (uint16_t)checker_u16(checker);
    unsigned major = checker->view.major_version = (uint16_t)checker_u16(checker);
    Text name = checker->name;
    char *problem = NULL;
    if (major < JAVA_1)
        problem = format_text("%.*s (class file version %u.%u) was compiled with an invalid major version",
                              TEXT_ARGUMENTS(name), major, minor);
    else if (major > JAVA_25)
        problem = format_text(
            "%.*s has been compiled by a more recent version of the Java Runtime (class file version "
            "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
            TEXT_ARGUMENTS(name), major, minor, JAVA_25);
    else if (major < JAVA_12 || minor == 0)
        return;
    else if (minor != PREVIEW_MINOR_VERSION)
        problem =
            format_text("%.*s (class file version %u.%u) was compiled with an invalid non-zero minor version",
                        TEXT_ARGUMENTS(name), major, minor);
    else if (major != JAVA_25)
        problem = format_text(
            "%.*s (class file version %u.%u) was compiled with preview features that are unsupported. "
            "This version of the Java Runtime only recognizes preview features for class file version %u.%u",
            TEXT_ARGUMENTS(name), major, minor, JAVA_25, minor);
    else if (!vm_options.preview_enabled)
        problem = format_text(
            "Preview features are not enabled for %.*s (class file version %u.%u). Try running with "
            "'--enable-preview'",
            TEXT_ARGUMENTS(name), major, minor);
    if (problem)
        stop(checker, "java/lang/UnsupportedClassVersionError", problem);
}

// Returns whether there are constants that only a module descriptor may have.
static bool read_constants(Checker *checker) {
    Class *view = &checker->view;
    unsigned count = view->constant_count = (uint16_t)checker_u16(checker);
    if (!count)
        checker_fail(checker, "Illegal constant pool size %u", count);
    uint32_t *offsets = allocate_zeroed(count * (sizeof *offsets + 1));
    view->constant_offsets = offsets;
    checker->passed = (uint8_t *)(offsets + count);
    bool has_module_constants = false;
    for (unsigned i = 1; i < count; i++) {
        offsets[i] = (uint32_t)(checker->at - view->file);
        unsigned tag = *checker_take(checker, 1), size = constant_size(tag);
        if ((tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE) && view->major_version >= JAVA_9) {
            has_module_constants = true;
            size = 2;
        }
        if (!size)
            checker_fail(checker, "Unknown constant tag %u", tag);
        if (tag >= CONSTANT_METHOD_HANDLE &&
            view->major_version < (tag == CONSTANT_DYNAMIC ? JAVA_11 : JAVA_7))
            checker_fail(checker, "Class file version does not support constant tag %u", tag);
        const uint8_t *data = checker_take(checker, size);
        if (tag == CONSTANT_UTF8) {
            Text text = {(const char *)checker_take(checker, read_u16(data)), read_u16(data)};
            if (!text_is_modified_utf8(text, view->major_version < JAVA_1_4))
                checker_fail(checker, "Illegal UTF8 string in constant pool");
        } else if (size == 8 && ++i == count) {
            checker_fail(checker, "Invalid constant pool entry %u", i - 1);
        }
    }
    return has_module_constants;
}

static void check_method_signature(Checker *checker, unsigned name, unsigned descriptor) {
    checker_syntax(checker, name, SYNTAX_METHOD_NAME);
    checker_syntax(checker, descriptor, SYNTAX_METHOD_DESCRIPTOR);
    Text name_text = utf8(checker, name), text = utf8(checker, descriptor);
    if (name_text.start[0] != '<')
        return;
    bool takes_nothing = text_is(name_text, "<clinit>") && checker->view.major_version >= JAVA_7;
    if (takes_nothing ? !text_is(text, "()V") : text.start[text.length - 1] != 'V')
        checker_fail(checker, "Method \"%.*s\" has illegal signature \"%.*s\"", TEXT_ARGUMENTS(name_text),
                     TEXT_ARGUMENTS(text));
}

// Checks the NameAndType of a member or dynamic constant, and returns the name.
static Text check_reference(Checker *checker, unsigned index, bool is_method) {
    unsigned pair =
        checker_expect(checker, read_u16(constant_data(&checker->view, index) + 2), CONSTANT_NAME_AND_TYPE);
    const uint8_t *data = constant_data(&checker->view, pair);
    if (is_method) {
        check_method_signature(checker, read_u16(data), read_u16(data + 2));
    } else {
        checker_syntax(checker, read_u16(data), SYNTAX_FIELD_NAME);
        checker_syntax(checker, read_u16(data + 2), SYNTAX_FIELD_DESCRIPTOR);
    }
    return utf8(checker, read_u16(data));
}

static void check_method_handle(Checker *checker, unsigned index) {
    const uint8_t *data = constant_data(&checker->view, index);
    unsigned kind = data[0], target = read_u16(data + 1);
    if (kind < HANDLE_GET_FIELD || kind > HANDLE_INTERFACE)
        checker_fail(checker, "Bad method handle kind at constant pool index %u", index);
    if (kind <= HANDLE_PUT_STATIC) {
        checker_expect(checker, target, CONSTANT_FIELD);
        return;
    }
    bool is_interface =
        kind == HANDLE_INTERFACE ||
        ((kind == HANDLE_STATIC || kind == HANDLE_SPECIAL) && checker->view.major_version >= JAVA_8 &&
         constant_tag(&checker->view, target) == CONSTANT_INTERFACE_METHOD);
    checker_expect(checker, target, is_interface ? CONSTANT_INTERFACE_METHOD : CONSTANT_METHOD);
    if (text_is(check_reference(checker, target, true), "<init>") != (kind == HANDLE_NEW))
        checker_fail(checker, "Bad %s name at constant pool index %u",
                     kind == HANDLE_NEW ? "constructor" : "method", index);
}

static void check_name_and_type(Checker *checker, unsigned name, unsigned descriptor) {
    Text text = utf8(checker, checker_expect(checker, descriptor, CONSTANT_UTF8));
    bool is_method = text.length && text.start[0] == '(';
    checker_syntax(checker, name, is_method ? SYNTAX_METHOD_NAME : SYNTAX_FIELD_NAME);
    checker_syntax(checker, descriptor, is_method ? SYNTAX_METHOD_DESCRIPTOR : SYNTAX_FIELD_DESCRIPTOR);
}

static void check_constant(Checker *checker, unsigned index) {
    ConstantTag tag = constant_tag(&checker->view, index);
    if (tag < CONSTANT_CLASS)
        return;
    const uint8_t *data = constant_data(&checker->view, index);
    unsigned first = read_u16(data);
    switch (tag) {
    case CONSTANT_CLASS: checker_syntax(checker, first, SYNTAX_CLASS_NAME); break;
    case CONSTANT_STRING: checker_expect(checker, first, CONSTANT_UTF8); break;
    case CONSTANT_METHOD_TYPE: checker_syntax(checker, first, SYNTAX_METHOD_DESCRIPTOR); break;
    case CONSTANT_NAME_AND_TYPE: check_name_and_type(checker, first, read_u16(data + 2)); break;
    case CONSTANT_METHOD_HANDLE: check_method_handle(checker, index); break;
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        check_reference(checker, index, tag == CONSTANT_INVOKE_DYNAMIC);
        if ((int)first > checker->largest_bootstrap_index)
            checker->largest_bootstrap_index = (int)first;
        break;
    default:
        checker_expect(checker, first, CONSTANT_CLASS);
        if (text_is(check_reference(checker, index, tag != CONSTANT_FIELD), "<clinit>") &&
            tag == CONSTANT_METHOD)
            checker_fail(checker, "Bad method name at constant pool index %u", index);
    }
}

void checker_class_flags(Checker *checker, unsigned flags) {
    unsigned version = checker->view.major_version;
    if (flags & ACC_MODULE && version >= JAVA_9)
        stop(checker, "java/lang/NoClassDefFoundError",
             format_text("%.*s is not a class because access_flag ACC_MODULE is set",
                         TEXT_ARGUMENTS(checker->name)));
    bool is_interface = flags & ACC_INTERFACE;
    bool is_abstract = flags & ACC_ABSTRACT || (is_interface && version < JAVA_6);
    unsigned forbidden = version < JAVA_5 ? 0 : is_interface ? ACC_SUPER | ACC_ENUM : ACC_ANNOTATION;
    if (flags & forbidden || (is_abstract ? flags & ACC_FINAL : is_interface))
        stop(
            checker, format_error,
            format_text("Illegal class modifiers in class %.*s: 0x%X", TEXT_ARGUMENTS(checker->name), flags));
}

static bool has_one_visibility(unsigned flags) {
    unsigned visibility = flags & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED);
    return !(visibility & (visibility - 1));
}

static bool is_legal_field(const Class *class, unsigned flags) {
    if (!class_is_interface(class))
        return has_one_visibility(flags) && !(flags & ACC_FINAL && flags & ACC_VOLATILE);
    unsigned required = ACC_PUBLIC | ACC_STATIC | ACC_FINAL;
    unsigned forbidden = ACC_PRIVATE | ACC_PROTECTED | ACC_VOLATILE | ACC_TRANSIENT |
                         (class->major_version >= JAVA_5 ? ACC_ENUM : 0);
    return (flags & (required | forbidden)) == required;
}

static bool is_legal_method(const Class *class, unsigned flags, bool is_constructor) {
    unsigned version = class->major_version;
    unsigned strict = version < JAVA_17 ? ACC_STRICT : 0;
    unsigned forbidden = 0, not_with_abstract = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC;
    if (version >= JAVA_5)
        not_with_abstract |= ACC_SYNCHRONIZED | strict;
    if (class_is_interface(class)) {
        if (version < JAVA_8)
            return flags & ACC_PUBLIC && flags & ACC_ABSTRACT &&
                   !(flags & (version >= JAVA_5 ? not_with_abstract | ACC_PROTECTED
                                                : ACC_STATIC | ACC_FINAL | ACC_NATIVE));
        if (!(flags & (ACC_PUBLIC | ACC_PRIVATE)))
            return false;
        forbidden = ACC_NATIVE | ACC_PROTECTED | ACC_FINAL | ACC_SYNCHRONIZED;
    } else if (is_constructor) {
        forbidden = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                    (version >= JAVA_5 ? ACC_BRIDGE : 0);
    }
    return has_one_visibility(flags) && !(flags & forbidden) &&
           !(flags & ACC_ABSTRACT && flags & not_with_abstract);
}

static void check_field(Checker *checker, unsigned flags, unsigned name, unsigned descriptor) {
    if (!is_legal_field(&checker->view, flags))
        stop(
            checker, format_error,
            format_text("Illegal field modifiers in class %.*s: 0x%X", TEXT_ARGUMENTS(checker->name), flags));
    checker_syntax(checker, name, SYNTAX_FIELD_NAME);
    checker_syntax(checker, descriptor, SYNTAX_FIELD_DESCRIPTOR);
    checker_attributes(checker, IN_FIELD, &(MemberFacts){.access_flags = flags, .descriptor = descriptor});
}

static void check_method(Checker *checker, unsigned flags, unsigned name, unsigned descriptor) {
    check_method_signature(checker, name, descriptor);
    Text text = utf8(checker, name);
    bool is_constructor = text_is(text, "<init>");
    if (text_is(text, "<clinit>")) {
        if (checker->view.major_version >= JAVA_7 && !(flags & ACC_STATIC))
            checker_fail(checker, "Method <clinit> is not static");
        flags = ACC_STATIC;
    } else if (!is_legal_method(&checker->view, flags, is_constructor)) {
        stop(checker, format_error,
             format_text("Method %.*s in class %.*s has illegal modifiers: 0x%X", TEXT_ARGUMENTS(text),
                         TEXT_ARGUMENTS(checker->name), flags));
    }
    if (is_constructor && class_is_interface(&checker->view))
        checker_fail(checker, "Interface cannot have a method named <init>");
    MemberFacts method = {.access_flags = flags, .descriptor = descriptor};
    method.argument_slots =
        (unsigned)name_measure_method_descriptor(utf8(checker, descriptor)) + !(flags & ACC_STATIC);
    if (method.argument_slots > MAXIMUM_ARGUMENT_SLOTS)
        checker_fail(checker, "Too many arguments in method signature");
    checker_attributes(checker, IN_METHOD, &method);
    if (!method.code_length && !(flags & (ACC_NATIVE | ACC_ABSTRACT)))
        checker_fail(checker, "Absent Code attribute in method that is not native or abstract");
}

static bool is_same_text(const Checker *checker, unsigned first, unsigned second) {
    Text one = utf8(checker, first), other = utf8(checker, second);
    return one.length == other.length && memcmp(one.start, other.start, one.length) == 0;
}

// Empties the set of keys, with room for `count`, and returns its mask.
static size_t start_set(Checker *checker, unsigned count) {
    size_t size = 4;
    while (size < 2 * (size_t)count)
        size *= 2;
    free(checker->keys);
    checker->keys = allocate_zeroed(size * sizeof *checker->keys);
    return size - 1;
}

// Adds a pair of Utf8 constants, which count by their text. Returns false if it was there.
static bool add_to_set(Checker *checker, size_t mask, unsigned name, unsigned descriptor) {
    Text one = utf8(checker, name), other = utf8(checker, descriptor);
    uint32_t hash = symbol_hash(one.start, one.length) * 31 + symbol_hash(other.start, other.length);
    for (size_t position = hash;; position++) {
        uint64_t *key = &checker->keys[position & mask];
        if (!*key) {
            *key = (uint64_t)hash << 32 | name << 16 | descriptor;
            return true;
        }
        if (*key >> 32 == hash && is_same_text(checker, name, (uint16_t)(*key >> 16)) &&
            is_same_text(checker, descriptor, (uint16_t)*key))
            return false;
    }
}

static void check_members(Checker *checker, const char *kind,
                          void (*check)(Checker *checker, unsigned flags, unsigned name,
                                        unsigned descriptor)) {
    unsigned count = checker_u16(checker);
    size_t mask = start_set(checker, count);
    while (count--) {
        const uint8_t *header = checker_take(checker, 6);
        unsigned name = read_u16(header + 2), descriptor = read_u16(header + 4);
        check(checker, read_u16(header), name, descriptor);
        if (!add_to_set(checker, mask, name, descriptor))
            checker_fail(checker, "Duplicate %s name \"%.*s\" with signature \"%.*s\"", kind,
                         TEXT_ARGUMENTS(utf8(checker, name)), TEXT_ARGUMENTS(utf8(checker, descriptor)));
    }
}

// Returns the index of the name of a Class constant that must not be an array.
static unsigned check_plain_class(Checker *checker, unsigned index, const char *role) {
    if (constant_tag(&checker->view, index) != CONSTANT_CLASS)
        checker_fail(checker, "Invalid %s index %u", role, index);
    unsigned name = read_u16(constant_data(&checker->view, index));
    if (utf8(checker, name).start[0] == '[')
        checker_fail(checker, "Bad %s name", role);
    return name;
}

static void check_supertypes(Checker *checker) {
    unsigned super = checker_u16(checker);
    if (super || !text_is(checker->name, "java/lang/Object")) {
        Text name = utf8(checker, check_plain_class(checker, super, "superclass"));
        if (class_is_interface(&checker->view) && !text_is(name, "java/lang/Object"))
            checker_fail(checker, "Interfaces must have java.lang.Object as superclass");
    }
    unsigned count = checker_u16(checker);
    if (!super && (count || class_is_interface(&checker->view)))
        checker_fail(checker, "java.lang.Object cannot implement an interface");
    size_t mask = start_set(checker, count);
    while (count--) {
        unsigned name = check_plain_class(checker, checker_u16(checker), "interface");
        if (!add_to_set(checker, mask, name, name))
            checker_fail(checker, "Duplicate interface name \"%.*s\"", TEXT_ARGUMENTS(utf8(checker, name)));
    }
}

static void check_file(Checker *checker) {
    uint32_t magic = read_u32(checker_take(checker, 8));
    if (magic != 0xCAFEBABE)
        checker_fail(checker, "Incompatible magic value %u", magic);
    checker->at -= 4;
    check_version(checker);
    bool has_module_constants = read_constants(checker);
    for (unsigned i = 1; i < checker->view.constant_count && !has_module_constants; i++)
        check_constant(checker, i);
    checker->view.access_flags = (uint16_t)checker_u16(checker);
    checker_class_flags(checker, checker->view.access_flags);
    if (has_module_constants)
        checker_fail(checker, "Unknown constant tag %u", CONSTANT_MODULE);
    checker->name = utf8(checker, check_plain_class(checker, checker_u16(checker), "class"));
    check_supertypes(checker);
    check_members(checker, "field", check_field);
    check_members(checker, "method", check_method);
    checker_attributes(checker, IN_CLASS, &(MemberFacts){0});
    if (checker->largest_bootstrap_index >= checker->bootstrap_count)
        checker_fail(checker, "Missing BootstrapMethods attribute or entry");
    if (checker->at != checker->end)
        stop(checker, format_error,
             format_text("Extra bytes at the end of class file %.*s", TEXT_ARGUMENTS(checker->name)));
}

static bool __attribute__((noinline)) passes(Checker *checker) {
    if (setjmp(checker->failure))
        return false;
    check_file(checker);
    return true;
}

bool format_check(Thread *thread, const uint8_t *bytes, size_t length, const Symbol *name) {
    static const char unknown[] = "<Unknown>";
    AUTO_FREE Checker *checker = allocate_zeroed(sizeof *checker);
    checker->view.file = checker->at = bytes;
    checker->end = bytes + length;
    checker->name = name ? symbol_text(name) : (Text){unknown, strlen(unknown)};
    checker->largest_bootstrap_index = -1;
    bool passed = passes(checker);
    if (!passed)
        throw_new(thread, checker->error, "%s", checker->message);
    free(checker->message);
    free(checker->keys);
    free(checker->variables.items);
    free((void *)checker->view.constant_offsets);
    return passed;
}
