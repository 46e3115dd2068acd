// Verification by type checking (JVMS 4.10.1): one pass over each method, which compares the types that it
// computes with the StackMapTable wherever control flow joins. Class files from before Java 6 have no such
// table, and go to the JDK's libverify, as do those of Java 6 that fail here.
#include "runtime/verifier/verifier.h"

#include "runtime/base/flags.h"
#include "runtime/classes/bytecode.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/verifier/internal.h"

#include <stdlib.h>
#include <string.h>

FLAG_BOOL(BytecodeVerificationRemote, true, "Verify the classes of loaders other than the boot loader");

// Makes a vector hold `size` zeroed items.
#define VECTOR_RESET(vector, size) \
    do { \
        (vector).count = (size); \
        if ((vector).capacity <= (vector).count) { \
            (vector).capacity = 2 * (vector).count + 8; \
            (vector).items = reallocate((vector).items, (vector).capacity * sizeof *(vector).items); \
        } \
        memset((vector).items, 0, (vector).count * sizeof *(vector).items); \
    } while (0)

void verifier_abandon(Verifier *verifier) {
    longjmp(verifier->failure, 1);
}

// `reason` is freed, and may be NULL.
static _Noreturn void fail_with(Verifier *verifier, const char *problem, char *reason) {
    const Method *method = verifier->method;
    unsigned opcode = verifier->bci < method->code_length ? method->code[verifier->bci] : BYTECODE_COUNT;
    throw_new(verifier->thread, "java/lang/VerifyError",
              "%s\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n%s", problem,
              verifier->class->name->text, method->name->text, method->descriptor->text, verifier->bci,
              opcode < BYTECODE_COUNT ? bytecode_info[opcode].mnemonic : "<illegal>", reason ? reason : "");
    free(reason);
    verifier_abandon(verifier);
}

void verifier_fail(Verifier *verifier, const char *problem) {
    fail_with(verifier, problem, NULL);
}

static char *describe_mismatch(Type actual, Type expected) {
    AUTO_FREE char *from = type_describe(actual);
    AUTO_FREE char *to = type_describe(expected);
    return format_text("  Reason:\n    Type %s is not assignable to %s\n", from, to);
}

void verifier_fail_types(Verifier *verifier, const char *problem, Type actual, Type expected) {
    fail_with(verifier, problem, describe_mismatch(actual, expected));
}

void verifier_fail_format(Verifier *verifier, const char *problem) {
    throw_new(verifier->thread, "java/lang/ClassFormatError", "%s in method %s.%s%s", problem,
              verifier->class->name->text, verifier->method->name->text, verifier->method->descriptor->text);
    verifier_abandon(verifier);
}

// 0 if no well-formed instruction starts there.
static uint32_t checked_length(const Method *method, uint32_t bci) {
    const uint8_t *code = method->code, *end = code + method->code_length;
    if (code[bci] >= BYTECODE_COUNT)
        return 0;
    if (code[bci] == BYTECODE_TABLESWITCH || code[bci] == BYTECODE_LOOKUPSWITCH) {
        const uint8_t *operands = bytecode_switch_operands(code, bci);
        bool is_table = code[bci] == BYTECODE_TABLESWITCH;
        if (end - operands < (is_table ? 12 : 8))
            return 0;
        int64_t count = (int32_t)read_u32(operands + 4);
        if (is_table)
            count = (int32_t)read_u32(operands + 8) - count + 1;
        if (count < is_table || count > method->code_length)
            return 0;
    }
    // The exception table follows the code, so the byte after a final `wide` can be read.
    uint32_t length = bytecode_length(code, bci);
    return length <= method->code_length - bci ? length : 0;
}

static void mark_instructions(Verifier *verifier) {
    const Method *method = verifier->method;
    VECTOR_RESET(verifier->marks, method->code_length + 1U);
    for (verifier->bci = 0; verifier->bci < method->code_length;) {
        uint32_t length = checked_length(method, verifier->bci);
        if (!length)
            verifier_fail(verifier, "Bad instruction");
        verifier->marks.items[verifier->bci] = MARK_INSTRUCTION;
        verifier->bci += length;
    }
    verifier->marks.items[method->code_length] = MARK_INSTRUCTION;
    verifier->bci = 0;
}

static Type catch_type(Verifier *verifier, const ExceptionHandler *handler) {
    return handler->catch_type ? type_of_constant(verifier, handler->catch_type) : verifier->throwable;
}

static void check_handler_table(Verifier *verifier) {
    const Method *method = verifier->method;
    const uint32_t *marks = verifier->marks.items;
    VECTOR_RESET(verifier->handler_versions, method->handler_count);
    for (unsigned i = 0; i < method->handler_count; i++) {
        const ExceptionHandler *handler = &method->handlers[i];
        if (!marks[handler->start] || !marks[handler->end] || !marks[handler->handler])
            verifier_fail_format(verifier, "Illegal exception table entry");
        Type caught = catch_type(verifier, handler);
        if (!type_is_assignable(verifier, caught, verifier->throwable))
            verifier_fail_types(verifier, "Catch type is not a subclass of Throwable in exception handler",
                                caught, verifier->throwable);
    }
}

static void check_variable_table(Verifier *verifier) {
    const uint8_t *table =
        attribute_find(verifier->class, verifier->method->code_attributes, "LocalVariableTable", NULL);
    for (size_t i = 0, count = table ? read_u16(table) : 0; i < count; i++) {
        unsigned start = read_u16(table + 2 + 10 * i), length = read_u16(table + 4 + 10 * i);
        if (!verifier->marks.items[start] || !verifier->marks.items[start + length])
            verifier_fail_format(verifier, "Illegal local variable table entry");
    }
}

void verify_handlers(Verifier *verifier) {
    for (unsigned i = 0; i < verifier->method->handler_count; i++) {
        const ExceptionHandler *handler = &verifier->method->handlers[i];
        uint32_t *version = &verifier->handler_versions.items[i];
        if (verifier->bci < handler->start || verifier->bci >= handler->end ||
            *version == verifier->locals_version)
            continue;
        *version = verifier->locals_version;
        const MapFrame *frame = stack_map_frame(verifier, handler->handler);
        if (!frame)
            verifier_fail(verifier, "Expecting a stackmap frame at branch target");
        Type caught = catch_type(verifier, handler);
        stack_map_match(verifier, frame, &caught, 1);
    }
}

static void verify_method(Verifier *verifier, const Method *method) {
    verifier->method = method;
    VECTOR_RESET(verifier->slots, (size_t)method->max_locals + method->max_stack);
    verifier->locals = verifier->slots.items;
    verifier->stack = verifier->locals + method->max_locals;
    mark_instructions(verifier);
    check_handler_table(verifier);
    check_variable_table(verifier);
    stack_map_read(verifier);

    bool is_reached = true;
    for (; verifier->bci < method->code_length;
         verifier->bci += bytecode_length(method->code, verifier->bci)) {
        const MapFrame *frame = stack_map_frame(verifier, verifier->bci);
        if (frame) {
            if (is_reached)
                stack_map_match(verifier, frame, verifier->stack, verifier->stack_size);
            stack_map_enter(verifier, frame);
        } else if (!is_reached) {
            verifier_fail(verifier, "Expecting a stack map frame");
        }
        if (method->handler_count)
            verify_handlers(verifier);
        is_reached = verify_instruction(verifier);
    }
    if (is_reached)
        verifier_fail(verifier, "Control flow falls through code end");
}

static bool __attribute__((noinline)) verify_methods(Verifier *verifier) {
    if (setjmp(verifier->failure))
        return false;
    for (unsigned i = 0; i < verifier->class->method_count; i++)
        if (verifier->class->methods[i].code)
            verify_method(verifier, &verifier->class->methods[i]);
    return true;
}

static bool verify_by_type_checking(Thread *thread, Class *class) {
    Verifier verifier = {.thread = thread,
                         .class = class,
                         .self = type_of_name(class->name),
                         .object = type_of_name(jdk_object_class->name),
                         .string = type_of_name(jdk_string_class->name),
                         .throwable = type_of_name(jdk_throwable_class->name)};
    bool is_valid = verify_methods(&verifier);
    free(verifier.marks.items);
    free(verifier.frames.items);
    free(verifier.pool.items);
    free(verifier.handler_versions.items);
    free(verifier.slots.items);
    return is_valid;
}

bool verifier_verify(Thread *thread, Class *class) {
    if (class->flags & CLASS_TRUSTED || !BytecodeVerificationRemote)
        return true;
    if (class->major_version >= JAVA_6) {
        if (verify_by_type_checking(thread, class))
            return true;
        if (class->major_version > JAVA_6 || !(exception_is(thread, "java/lang/VerifyError") ||
                                               exception_is(thread, "java/lang/ClassFormatError")))
            return false;
        thread->exception = 0;
    }
    return verify_by_inference(thread, class);
}
