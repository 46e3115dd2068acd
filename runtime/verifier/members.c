// The type rules of the instructions that name a field or method.
#include "runtime/classes/bytecode.h"
#include "runtime/verifier/internal.h"

enum { MAXIMUM_PARAMETERS = 255 };

typedef struct Reference {
    Text name;
    const char *descriptor; // in the class file, so without a NUL
} Reference;

static Reference read_reference(const Verifier *verifier, unsigned index) {
    const Class *class = verifier->class;
    const uint8_t *pair = constant_data(class, read_u16(constant_data(class, index) + 2));
    return (Reference){constant_raw_text(class, read_u16(pair)),
                       constant_raw_text(class, read_u16(pair + 2)).start};
}

static Type owner_of(Verifier *verifier, unsigned index) {
    return type_of_constant(verifier, read_u16(constant_data(verifier->class, index)));
}

static const Class *superclass_named(const Verifier *verifier, Type type) {
    const Class *super = verifier->class->super;
    while (super && !type_has_name(type, super->name))
        super = super->super;
    return super;
}

// JVMS 4.10.1.8: a protected member of a superclass in another package is only for receivers of this class.
static void check_protected(Verifier *verifier, unsigned index, Type owner, Type receiver) {
    const Class *class = verifier->class;
    const Class *super = receiver.bits == verifier->self.bits ? NULL : superclass_named(verifier, owner);
    if (!super)
        return;
    MemberConstant member = constant_member(class, index);
    const Field *field = NULL;
    const Method *method = NULL;
    if (constant_tag(class, index) == CONSTANT_FIELD)
        field = class_find_field(super, member.name, member.descriptor);
    else
        method = class_find_method(super, member.name, member.descriptor);
    if (!(field ? field->access_flags & ACC_PROTECTED : method && method->access_flags & ACC_PROTECTED) ||
        (field ? field->holder : method->holder)->package == class->package)
        return;
    if (receiver.dimensions && !super->super && text_is(symbol_text(member.name), "clone"))
        return;
    if (type_equals(receiver, verifier->object) || !type_is_assignable(verifier, receiver, verifier->self))
        verifier_fail_types(verifier, "Bad access to protected data", receiver, verifier->self);
}

// A constructor may set its class's own fields before it calls another.
static bool is_early_store(const Verifier *verifier, unsigned index, Type owner) {
    if (!verifier->stack_size ||
        !type_is(verifier->stack[verifier->stack_size - 1], KIND_UNINITIALIZED_THIS) ||
        !type_equals(owner, verifier->self))
        return false;
    MemberConstant member = constant_member(verifier->class, index);
    return class_declared_field(verifier->class, member.name, member.descriptor);
}

void verify_field_access(Verifier *verifier, const uint8_t *instruction) {
    unsigned opcode = instruction[0], index = read_u16(instruction + 1);
    if (constant_tag(verifier->class, index) != CONSTANT_FIELD)
        verifier_fail(verifier, "Illegal type at constant pool entry");
    Type owner = owner_of(verifier, index);
    if (owner.dimensions)
        verifier_fail(verifier, "Expecting reference to class");
    const char *descriptor = read_reference(verifier, index).descriptor;
    Type type = type_read_descriptor(&descriptor);
    bool is_store = opcode == BYTECODE_PUTSTATIC || opcode == BYTECODE_PUTFIELD;
    if (is_store)
        verifier_pop(verifier, type);
    if (opcode == BYTECODE_PUTFIELD && is_early_store(verifier, index, owner))
        verifier_pop_slot(verifier);
    else if (opcode >= BYTECODE_GETFIELD)
        check_protected(verifier, index, owner, verifier_pop(verifier, owner));
    if (!is_store)
        verifier_push(verifier, type);
}

static void verify_construction(Verifier *verifier, unsigned index, Type owner) {
    Type object = verifier_pop_reference(verifier), initialized = verifier->self;
    if (type_is(object, KIND_UNINITIALIZED)) {
        initialized = type_of_constant(verifier, read_u16(verifier->method->code + object.place + 1));
        if (!type_equals(owner, initialized))
            verifier_fail_types(verifier, "Call to wrong <init> method", initialized, owner);
        check_protected(verifier, index, owner, initialized);
    } else if (!type_is(object, KIND_UNINITIALIZED_THIS)) {
        verifier_fail(verifier, "Bad operand type when invoking <init>");
    } else if (!type_equals(owner, verifier->self) && !type_has_name(owner, verifier->class->super->name)) {
        verifier_fail_types(verifier, "Bad <init> method call", owner, verifier->self);
    }
    // A handler may find the object in either state, so it must use it in neither.
    verifier_replace(verifier, object, initialized);
    verify_handlers(verifier);
    if (object.kind == KIND_UNINITIALIZED_THIS)
        verifier->is_this_uninitialized = false;
}

static void check_special_owner(Verifier *verifier, unsigned index, Type owner) {
    const Class *class = verifier->class;
    if (type_equals(owner, verifier->self) || type_has_name(owner, class->super->name))
        return;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (type_has_name(owner, class->interfaces[i]->name))
            return;
    if (!type_is_assignable(verifier, verifier->self, owner))
        verifier_fail(verifier,
                      "Bad invokespecial instruction: current class isn't assignable to reference class.");
    if (constant_tag(class, index) == CONSTANT_INTERFACE_METHOD)
        verifier_fail(
            verifier,
            "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.");
}

static bool may_invoke(const Class *class, unsigned opcode, ConstantTag tag) {
    switch (opcode) {
    case BYTECODE_INVOKEVIRTUAL: return tag == CONSTANT_METHOD;
    case BYTECODE_INVOKEINTERFACE: return tag == CONSTANT_INTERFACE_METHOD;
    case BYTECODE_INVOKEDYNAMIC: return tag == CONSTANT_INVOKE_DYNAMIC;
    default:
        return tag == CONSTANT_METHOD || (tag == CONSTANT_INTERFACE_METHOD && class->major_version >= JAVA_8);
    }
}

// Returns where the return type is.
static const char *pop_arguments(Verifier *verifier, const uint8_t *instruction, const char *descriptor) {
    Type parameters[MAXIMUM_PARAMETERS];
    unsigned opcode = instruction[0], count = 0;
    unsigned slots = opcode != BYTECODE_INVOKESTATIC && opcode != BYTECODE_INVOKEDYNAMIC;
    for (descriptor++; *descriptor != ')'; count++) {
        Type type = type_read_descriptor(&descriptor);
        slots += 1 + type_takes_two_slots(type);
        if (slots > MAXIMUM_PARAMETERS)
            verifier_fail(verifier, "Too many arguments in method signature");
        parameters[count] = type;
    }
    if (opcode == BYTECODE_INVOKEINTERFACE && (instruction[3] != slots || instruction[4]))
        verifier_fail(verifier, "Inconsistent args count operand in invokeinterface");
    if (opcode == BYTECODE_INVOKEDYNAMIC && read_u16(instruction + 3))
        verifier_fail(verifier, "Third and fourth operand bytes of invokedynamic must be zero");
    while (count--)
        verifier_pop(verifier, parameters[count]);
    return descriptor + 1;
}

static void pop_receiver(Verifier *verifier, unsigned opcode, unsigned index, bool is_constructor) {
    Type owner = owner_of(verifier, index);
    if (is_constructor) {
        verify_construction(verifier, index, owner);
    } else if (opcode == BYTECODE_INVOKESPECIAL) {
        check_special_owner(verifier, index, owner);
        verifier_pop(verifier, verifier->self);
    } else {
        Type receiver = verifier_pop(verifier, owner);
        if (opcode == BYTECODE_INVOKEVIRTUAL)
            check_protected(verifier, index, owner, receiver);
    }
}

void verify_invocation(Verifier *verifier, const uint8_t *instruction) {
    unsigned opcode = instruction[0], index = read_u16(instruction + 1);
    if (!may_invoke(verifier->class, opcode, constant_tag(verifier->class, index)))
        verifier_fail(verifier, "Illegal type at constant pool entry");
    Reference reference = read_reference(verifier, index);
    bool is_constructor = reference.name.start[0] == '<';
    if (is_constructor && (opcode != BYTECODE_INVOKESPECIAL || !text_is(reference.name, "<init>")))
        verifier_fail(verifier, "Illegal call to internal method");
    const char *result = pop_arguments(verifier, instruction, reference.descriptor);
    if (opcode != BYTECODE_INVOKESTATIC && opcode != BYTECODE_INVOKEDYNAMIC)
        pop_receiver(verifier, opcode, index, is_constructor);
    if (*result != 'V')
        verifier_push(verifier, type_read_descriptor(&result));
}
