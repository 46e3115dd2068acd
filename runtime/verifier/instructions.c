// The type rules of the instructions (JVMS 4.10.1.9), but for those that name a field or method.
#include "runtime/classes/bytecode.h"
#include "runtime/classes/descriptor.h"
#include "runtime/verifier/internal.h"

// The instructions that only pop and push primitives and arrays of them, as descriptors: the top operand
// first, then the result after a parenthesis.
// clang-format off
#define FOUR_TYPES(operation, i, l, f, d) \
    [BYTECODE_I##operation] = i, [BYTECODE_L##operation] = l, [BYTECODE_F##operation] = f, [BYTECODE_D##operation] = d
#define ARITHMETIC(operation) FOUR_TYPES(operation, "II)I", "JJ)J", "FF)F", "DD)D")
#define BITWISE(operation, wide) [BYTECODE_I##operation] = "II)I", [BYTECODE_L##operation] = wide
static const char effects[BYTECODE_COUNT][8] = {
    [BYTECODE_NOP] = ")",
    [BYTECODE_ICONST_M1 ... BYTECODE_ICONST_5] = ")I", [BYTECODE_BIPUSH ... BYTECODE_SIPUSH] = ")I",
    [BYTECODE_LCONST_0 ... BYTECODE_LCONST_1] = ")J", [BYTECODE_FCONST_0 ... BYTECODE_FCONST_2] = ")F",
    [BYTECODE_DCONST_0 ... BYTECODE_DCONST_1] = ")D",
    FOUR_TYPES(ALOAD, "I[I)I", "I[J)J", "I[F)F", "I[D)D"), [BYTECODE_CALOAD] = "I[C)I", [BYTECODE_SALOAD] = "I[S)I",
    FOUR_TYPES(ASTORE, "II[I)", "JI[J)", "FI[F)", "DI[D)"), [BYTECODE_CASTORE] = "II[C)", [BYTECODE_SASTORE] = "II[S)",
    ARITHMETIC(ADD), ARITHMETIC(SUB), ARITHMETIC(MUL), ARITHMETIC(DIV), ARITHMETIC(REM),
    FOUR_TYPES(NEG, "I)I", "J)J", "F)F", "D)D"),
    BITWISE(SHL, "IJ)J"), BITWISE(SHR, "IJ)J"), BITWISE(USHR, "IJ)J"),
    BITWISE(AND, "JJ)J"), BITWISE(OR, "JJ)J"), BITWISE(XOR, "JJ)J"),
    [BYTECODE_I2L] = "I)J", [BYTECODE_I2F] = "I)F", [BYTECODE_I2D] = "I)D",
    [BYTECODE_L2I] = "J)I", [BYTECODE_L2F] = "J)F", [BYTECODE_L2D] = "J)D",
    [BYTECODE_F2I] = "F)I", [BYTECODE_F2L] = "F)J", [BYTECODE_F2D] = "F)D",
    [BYTECODE_D2I] = "D)I", [BYTECODE_D2L] = "D)J", [BYTECODE_D2F] = "D)F",
    [BYTECODE_I2B ... BYTECODE_I2S] = "I)I", [BYTECODE_LCMP] = "JJ)I",
    [BYTECODE_FCMPL ... BYTECODE_FCMPG] = "FF)I", [BYTECODE_DCMPL ... BYTECODE_DCMPG] = "DD)I",
};
// clang-format on

// In the order of the typed loads, stores and returns.
static const Kind typed_kinds[] = {KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_OBJECT};
enum { SHORT_FORMS = 4 };

static void apply_effect(Verifier *verifier, const char *effect) {
    while (*effect != ')')
        verifier_pop(verifier, type_read_descriptor(&effect));
    if (*++effect)
        verifier_push(verifier, type_read_descriptor(&effect));
}

static Type pop_int(Verifier *verifier) {
    return verifier_pop(verifier, type_of_kind(KIND_INT));
}

static Type get_local(Verifier *verifier, unsigned index, Kind kind) {
    if (index >= verifier->method->max_locals)
        verifier_fail(verifier, "Illegal local variable number");
    Type type = index < verifier->local_count ? verifier->locals[index] : type_of_kind(KIND_TOP);
    if (kind == KIND_OBJECT ? !type_is_reference(type) : !type_is(type, kind))
        verifier_fail_types(verifier, "Bad local variable type", type,
                            kind == KIND_OBJECT ? verifier->object : type_of_kind(kind));
    return type;
}

static void load_local(Verifier *verifier, unsigned index, Kind kind) {
    verifier_push(verifier, get_local(verifier, index, kind));
}

static void store_local(Verifier *verifier, unsigned index, Kind kind) {
    Type type =
        kind == KIND_OBJECT ? verifier_pop_reference(verifier) : verifier_pop(verifier, type_of_kind(kind));
    unsigned last = index + type_takes_two_slots(type);
    if (last >= verifier->method->max_locals)
        verifier_fail(verifier, "Local index out of range");
    while (verifier->local_count <= last)
        verifier->locals[verifier->local_count++] = type_of_kind(KIND_TOP);
    if (index && type_takes_two_slots(verifier->locals[index - 1]))
        verifier->locals[index - 1] = type_of_kind(KIND_TOP);
    verifier->locals[last] = type_of_kind(KIND_TOP);
    verifier->locals[index] = type;
    verifier->locals_version++;
}

// The instructions that `wide` can modify.
static void access_local(Verifier *verifier, unsigned opcode, unsigned index) {
    if (opcode >= BYTECODE_ILOAD && opcode <= BYTECODE_ALOAD)
        load_local(verifier, index, typed_kinds[opcode - BYTECODE_ILOAD]);
    else if (opcode >= BYTECODE_ISTORE && opcode <= BYTECODE_ASTORE)
        store_local(verifier, index, typed_kinds[opcode - BYTECODE_ISTORE]);
    else if (opcode == BYTECODE_IINC)
        get_local(verifier, index, KIND_INT);
    else
        verifier_fail(verifier, "Bad wide instruction");
}

// Checks that the top `count` slots, and the `under` slots below them, are whole values. Returns the lowest.
static Type *whole_values(Verifier *verifier, unsigned count, unsigned under) {
    if (verifier->stack_size < count + under)
        verifier_fail(verifier, "Operand stack underflow");
    Type *slots = verifier->stack + verifier->stack_size - count - under;
    for (unsigned i = 0; i < count + under; i++)
        if (type_is(slots[i], KIND_TOP) || (type_is(slots[i], KIND_HIGH_HALF) && (i == 0 || i == under)))
            verifier_fail(verifier, "Bad type on operand stack");
    return slots;
}

static void duplicate(Verifier *verifier, unsigned count, unsigned under) {
    Type *slots = whole_values(verifier, count, under);
    if (verifier->stack_size + count > verifier->method->max_stack)
        verifier_fail(verifier, "Operand stack overflow");
    for (unsigned i = count + under; i--;)
        slots[i + count] = slots[i];
    for (unsigned i = 0; i < count; i++)
        slots[i] = slots[count + under + i];
    verifier->stack_size += count;
}

static void swap(Verifier *verifier) {
    Type *slots = whole_values(verifier, 1, 1);
    Type lower = slots[0];
    slots[0] = slots[1];
    slots[1] = lower;
}

static void load_constant(Verifier *verifier, unsigned index, bool is_wide) {
    const Class *class = verifier->class;
    Type type = type_of_kind(KIND_TOP);
    switch (constant_tag(class, index)) {
    case CONSTANT_INTEGER: type.kind = KIND_INT; break;
    case CONSTANT_FLOAT: type.kind = KIND_FLOAT; break;
    case CONSTANT_LONG: type.kind = KIND_LONG; break;
    case CONSTANT_DOUBLE: type.kind = KIND_DOUBLE; break;
    case CONSTANT_STRING: type = verifier->string; break;
    case CONSTANT_CLASS: type = type_of_name(symbol_of("java/lang/Class")); break;
    case CONSTANT_METHOD_HANDLE: type = type_of_name(symbol_of("java/lang/invoke/MethodHandle")); break;
    case CONSTANT_METHOD_TYPE: type = type_of_name(symbol_of("java/lang/invoke/MethodType")); break;
    case CONSTANT_DYNAMIC: {
        const char *descriptor = constant_member(class, index).descriptor->text;
        type = type_read_descriptor(&descriptor);
        break;
    }
    default: break;
    }
    if (type_is(type, KIND_TOP) || type_takes_two_slots(type) != is_wide)
        verifier_fail(verifier, "Illegal type at constant pool entry");
    verifier_push(verifier, type);
}

static void pop_byte_array(Verifier *verifier) {
    Type array = verifier_pop_slot(verifier), bytes = {.kind = KIND_BYTE, .dimensions = 1};
    if (!type_is(array, KIND_NULL) &&
        (array.dimensions != 1 || (array.kind != KIND_BYTE && array.kind != KIND_BOOLEAN)))
        verifier_fail_types(verifier, "Bad type on operand stack", array, bytes);
}

// Returns the type of an element.
static Type pop_reference_array(Verifier *verifier) {
    Type objects = verifier->object;
    objects.dimensions = 1;
    Type array = verifier_pop(verifier, objects);
    return array.dimensions ? type_component(array) : array;
}

static void jump(Verifier *verifier, int32_t offset) {
    const MapFrame *frame = stack_map_frame(verifier, verifier->bci + (uint32_t)offset);
    if (!frame)
        verifier_fail(verifier, "Expecting a stackmap frame at branch target");
    stack_map_match(verifier, frame, verifier->stack, verifier->stack_size);
    for (uint32_t i = 0; offset < 0 && i < verifier->local_count + verifier->stack_size; i++)
        if (type_is(i < verifier->stack_size ? verifier->stack[i]
                                             : verifier->locals[i - verifier->stack_size],
                    KIND_UNINITIALIZED))
            verifier_fail(verifier, "Uninitialized object exists on backward branch");
}

static void verify_branch(Verifier *verifier, const uint8_t *instruction) {
    unsigned opcode = instruction[0];
    for (int i = 0; i < bytecode_info[opcode].pops; i++) {
        if (opcode <= BYTECODE_IF_ICMPLE)
            pop_int(verifier);
        else
            verifier_pop_reference(verifier);
    }
    jump(verifier, (int16_t)read_u16(instruction + 1));
}

static void verify_switch(Verifier *verifier, const uint8_t *instruction) {
    const uint8_t *operands = bytecode_switch_operands(verifier->method->code, verifier->bci);
    const uint8_t *end = instruction + bytecode_length(verifier->method->code, verifier->bci);
    bool has_keys = instruction[0] == BYTECODE_LOOKUPSWITCH;
    for (const uint8_t *padding = instruction + 1; padding < operands; padding++)
        if (*padding && verifier->class->major_version < JAVA_7)
            verifier_fail(verifier, "Nonzero padding byte in lookupswitch or tableswitch");
    pop_int(verifier);
    jump(verifier, (int32_t)read_u32(operands));
    for (const uint8_t *target = operands + 12; target < end; target += has_keys ? 8 : 4) {
        if (has_keys && target + 4 < end && (int32_t)read_u32(target - 4) >= (int32_t)read_u32(target + 4))
            verifier_fail(verifier, "Bad lookupswitch instruction");
        jump(verifier, (int32_t)read_u32(target));
    }
}

static void verify_return(Verifier *verifier, unsigned opcode) {
    const Method *method = verifier->method;
    if (opcode == BYTECODE_RETURN) {
        if (method->return_type != TYPE_VOID)
            verifier_fail(verifier, "Method expects a return value");
        if (method->flags & METHOD_CONSTRUCTOR && verifier->is_this_uninitialized)
            verifier_fail(verifier, "Constructor must call super() or this() before return");
        return;
    }
    Type value = opcode == BYTECODE_ARETURN
                     ? verifier_pop_reference(verifier)
                     : verifier_pop(verifier, type_of_kind(typed_kinds[opcode - BYTECODE_IRETURN]));
    if (method->return_type == TYPE_VOID)
        verifier_fail(verifier, "Method does not expect a return value");
    const char *descriptor = descriptor_return_type(method->descriptor->text);
    Type expected = type_read_descriptor(&descriptor);
    if (!type_is_assignable(verifier, value, expected))
        verifier_fail_types(verifier, "Bad return type", value, expected);
}

static void verify_new(Verifier *verifier, unsigned index) {
    if (type_of_constant(verifier, index).dimensions)
        verifier_fail(verifier, "Illegal new instruction");
    Type created = {.place = verifier->bci, .kind = KIND_UNINITIALIZED};
    // An object from an earlier turn must not be initialised along with this one.
    for (uint32_t i = 0; i < verifier->stack_size; i++)
        if (verifier->stack[i].bits == created.bits)
            verifier_fail(verifier, "Illegal new instruction");
    verifier_replace(verifier, created, type_of_kind(KIND_TOP));
    verifier_push(verifier, created);
}

static void verify_new_array(Verifier *verifier, const uint8_t *instruction) {
    Type array;
    unsigned lengths = 1;
    if (instruction[0] == BYTECODE_NEWARRAY) {
        if (instruction[1] < TYPE_BOOLEAN || instruction[1] > TYPE_LONG)
            verifier_fail(verifier, "Illegal primitive array type");
        const char *name = class_primitive_array(instruction[1])->name->text;
        array = type_read_descriptor(&name);
    } else if (instruction[0] == BYTECODE_ANEWARRAY) {
        array = type_of_constant(verifier, read_u16(instruction + 1));
        if (array.dimensions++ == MAXIMUM_DIMENSIONS)
            verifier_fail(verifier, "Illegal anewarray instruction, array has more than 255 dimensions");
    } else {
        array = type_of_constant(verifier, read_u16(instruction + 1));
        lengths = instruction[3];
        if (!lengths || lengths > array.dimensions)
            verifier_fail(verifier, "Illegal dimension in multianewarray instruction");
    }
    while (lengths--)
        pop_int(verifier);
    verifier_push(verifier, array);
}

static void verify_array_access(Verifier *verifier, unsigned opcode) {
    if (opcode == BYTECODE_BASTORE)
        pop_int(verifier);
    else if (opcode == BYTECODE_AASTORE)
        verifier_pop(verifier, verifier->object);
    pop_int(verifier);
    Type element = type_of_kind(KIND_INT);
    if (opcode == BYTECODE_BALOAD || opcode == BYTECODE_BASTORE)
        pop_byte_array(verifier);
    else
        element = pop_reference_array(verifier);
    if (bytecode_info[opcode].pushes)
        verifier_push(verifier, element);
}

static void verify_array_length(Verifier *verifier) {
    Type array = verifier_pop_slot(verifier);
    if (!array.dimensions && array.kind != KIND_NULL)
        verifier_fail(verifier, "Bad type on operand stack in arraylength");
    verifier_push(verifier, type_of_kind(KIND_INT));
}

static void verify_type_test(Verifier *verifier, const uint8_t *instruction) {
    Type target = type_of_constant(verifier, read_u16(instruction + 1));
    verifier_pop(verifier, verifier->object);
    verifier_push(verifier, instruction[0] == BYTECODE_CHECKCAST ? target : type_of_kind(KIND_INT));
}

bool verify_instruction(Verifier *verifier) {
    const uint8_t *instruction = verifier->method->code + verifier->bci;
    unsigned opcode = instruction[0];
    switch (opcode) {
    case BYTECODE_ACONST_NULL: verifier_push(verifier, type_of_kind(KIND_NULL)); break;
    case BYTECODE_LDC: load_constant(verifier, instruction[1], false); break;
    case BYTECODE_LDC_W:
    case BYTECODE_LDC2_W:
        load_constant(verifier, read_u16(instruction + 1), opcode == BYTECODE_LDC2_W);
        break;
    case BYTECODE_ILOAD ... BYTECODE_ALOAD:
    case BYTECODE_ISTORE ... BYTECODE_ASTORE:
    case BYTECODE_IINC: access_local(verifier, opcode, instruction[1]); break;
    case BYTECODE_WIDE: access_local(verifier, instruction[1], read_u16(instruction + 2)); break;
    case BYTECODE_ILOAD_0 ... BYTECODE_ALOAD_3:
        opcode -= BYTECODE_ILOAD_0;
        load_local(verifier, opcode % SHORT_FORMS, typed_kinds[opcode / SHORT_FORMS]);
        break;
    case BYTECODE_ISTORE_0 ... BYTECODE_ASTORE_3:
        opcode -= BYTECODE_ISTORE_0;
        store_local(verifier, opcode % SHORT_FORMS, typed_kinds[opcode / SHORT_FORMS]);
        break;
    case BYTECODE_AALOAD:
    case BYTECODE_BALOAD:
    case BYTECODE_AASTORE:
    case BYTECODE_BASTORE: verify_array_access(verifier, opcode); break;
    case BYTECODE_POP:
    case BYTECODE_POP2:
        verifier->stack_size =
            (uint32_t)(whole_values(verifier, 1 + opcode - BYTECODE_POP, 0) - verifier->stack);
        break;
    case BYTECODE_DUP ... BYTECODE_DUP_X2: duplicate(verifier, 1, opcode - BYTECODE_DUP); break;
    case BYTECODE_DUP2 ... BYTECODE_DUP2_X2: duplicate(verifier, 2, opcode - BYTECODE_DUP2); break;
    case BYTECODE_SWAP: swap(verifier); break;
    case BYTECODE_IFEQ ... BYTECODE_IF_ACMPNE:
    case BYTECODE_IFNULL:
    case BYTECODE_IFNONNULL: verify_branch(verifier, instruction); break;
    case BYTECODE_GOTO: verify_branch(verifier, instruction); return false;
    case BYTECODE_GOTO_W: jump(verifier, (int32_t)read_u32(instruction + 1)); return false;
    case BYTECODE_TABLESWITCH:
    case BYTECODE_LOOKUPSWITCH: verify_switch(verifier, instruction); return false;
    case BYTECODE_IRETURN ... BYTECODE_RETURN: verify_return(verifier, opcode); return false;
    case BYTECODE_ATHROW: verifier_pop(verifier, verifier->throwable); return false;
    case BYTECODE_GETSTATIC ... BYTECODE_PUTFIELD: verify_field_access(verifier, instruction); break;
    case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEDYNAMIC: verify_invocation(verifier, instruction); break;
    case BYTECODE_NEW: verify_new(verifier, read_u16(instruction + 1)); break;
    case BYTECODE_NEWARRAY:
    case BYTECODE_ANEWARRAY:
    case BYTECODE_MULTIANEWARRAY: verify_new_array(verifier, instruction); break;
    case BYTECODE_ARRAYLENGTH: verify_array_length(verifier); break;
    case BYTECODE_CHECKCAST:
    case BYTECODE_INSTANCEOF: verify_type_test(verifier, instruction); break;
    case BYTECODE_MONITORENTER:
    case BYTECODE_MONITOREXIT: verifier_pop_reference(verifier); break;
    case BYTECODE_JSR:
    case BYTECODE_JSR_W:
    case BYTECODE_RET: verifier_fail(verifier, "Bad instruction");
    default: apply_effect(verifier, effects[opcode]);
    }
    return true;
}

void verifier_replace(Verifier *verifier, Type old, Type new) {
    for (uint32_t i = 0; i < verifier->stack_size; i++)
        if (verifier->stack[i].bits == old.bits)
            verifier->stack[i] = new;
    for (uint32_t i = 0; i < verifier->local_count; i++) {
        if (verifier->locals[i].bits == old.bits) {
            verifier->locals[i] = new;
            verifier->locals_version++;
        }
    }
}
