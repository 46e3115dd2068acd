// The instructions that work on constants, locals, the operand stack and numbers.
#include "compiler/frontend/builder.h"

#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/jdk/intrinsics.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/members.h"

#include <string.h>

static Node *build_object_constant(Builder *builder, unsigned index) {
    Graph *graph = builder->graph;
    Class *holder = builder->scope->method->holder;
    ConstantTag tag = constant_tag(holder, index);
    Root root = invoke_resolve_constant(NULL, holder, index);
    if (root) {
        BasicType type = tag == CONSTANT_DYNAMIC
                             ? descriptor_type(constant_member(holder, index).descriptor->text)
                             : TYPE_REFERENCE;
        if (type == TYPE_REFERENCE)
            return constant_of_root(graph, root);
        const Field *boxed = box_value_field(object_class(*root));
        return constant_of_value(graph, type,
                                 value_load((char *)object_at(*root) + boxed->offset, boxed->type));
    }
    if (tag != CONSTANT_STRING || (builder->is_optimizing && may_speculate(builder, TRAP_UNRESOLVED))) {
        build_deoptimize(builder, TRAP_UNRESOLVED);
        return NULL;
    }
    Node *string = BUILD_ROUTINE(builder, ROUTINE_RESOLVE_STRING, TYPE_REFERENCE,
                                 constant_class(graph, holder), constant_int(graph, index));
    string->stamp = stamp_of_exact_class(jdk_string_class);
    return string;
}

static Node *build_pool_constant(Builder *builder, unsigned index) {
    static const BasicType types[] = {TYPE_INT, TYPE_FLOAT, TYPE_LONG, TYPE_DOUBLE};
    const Class *holder = builder->scope->method->holder;
    ConstantTag tag = constant_tag(holder, index);
    if (tag > CONSTANT_DOUBLE)
        return build_object_constant(builder, index);
    return constant_of_value(builder->graph, types[tag - CONSTANT_INTEGER], constant_number(holder, index));
}

static Node *build_constant(Builder *builder, const uint8_t *instruction) {
    Graph *graph = builder->graph;
    int opcode = instruction[0];
    switch (opcode) {
    case BYTECODE_ACONST_NULL: return constant_null(graph);
    case BYTECODE_ICONST_M1 ... BYTECODE_ICONST_5: return constant_int(graph, opcode - BYTECODE_ICONST_0);
    case BYTECODE_LCONST_0 ... BYTECODE_LCONST_1: return constant_long(graph, opcode - BYTECODE_LCONST_0);
    case BYTECODE_FCONST_0 ... BYTECODE_FCONST_2:
        return constant_of_value(graph, TYPE_FLOAT, (Value){.f = (float)(opcode - BYTECODE_FCONST_0)});
    case BYTECODE_DCONST_0 ... BYTECODE_DCONST_1:
        return constant_of_value(graph, TYPE_DOUBLE, (Value){.d = opcode - BYTECODE_DCONST_0});
    case BYTECODE_BIPUSH: return constant_int(graph, (int8_t)instruction[1]);
    case BYTECODE_SIPUSH: return constant_int(graph, (int16_t)read_u16(instruction + 1));
    case BYTECODE_LDC: return build_pool_constant(builder, instruction[1]);
    default: return build_pool_constant(builder, read_u16(instruction + 1));
    }
}

static void build_local_access(Builder *builder, const uint8_t *instruction) {
    LocalAccess access = local_access(instruction);
    Node **local = &builder->scope->values[access.slot];
    if (!access.reads && !access.writes)
        compilation_bail_out(builder->compilation, "it has subroutines");
    if (access.reads && (!*local || (*local)->type != access.type))
        compilation_bail_out(builder->compilation, "it reads a variable as the wrong type");
    if (access.reads && access.writes) {
        int increment =
            instruction[0] == BYTECODE_WIDE ? (int16_t)read_u16(instruction + 4) : (int8_t)instruction[2];
        *local = emit_immediate(&builder->cursor, OP_ADD, *local, increment);
    } else if (access.reads) {
        push(builder, *local);
    } else {
        *local = pop(builder);
        if (type_is_wide(access.type))
            local[1] = NULL;
    }
}

// Copies the top `count` slots to below the `skipped` slots under them.
static void duplicate(Scope *scope, size_t count, size_t skipped) {
    Node **bottom = scope->values + scope->top - count - skipped;
    memmove((void *)(bottom + count), (void *)bottom, (count + skipped) * sizeof(Node *));
    memcpy((void *)bottom, (void *)(bottom + count + skipped), count * sizeof(Node *));
    scope->top += count;
}

static Node *build_binary(Builder *builder, Opcode op) {
    Node *right = pop(builder);
    Node *left = pop(builder);
    if (op == OP_REMAINDER && type_is_floating(left->type))
        return BUILD_LEAF(builder,
                          left->type == TYPE_FLOAT ? ROUTINE_FLOAT_REMAINDER : ROUTINE_DOUBLE_REMAINDER,
                          left->type, left, right);
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && type_is_integer(left->type))
        build_throw(builder, build_check(builder, is_not_zero(builder, right), TRAP_DIVISION),
                    ROUTINE_THROW_DIVISION_BY_ZERO, NULL, NULL);
    return emit_binary(&builder->cursor, op, left, right);
}

static Node *build_arithmetic(Builder *builder, Bytecode opcode) {
    static const Opcode for_all_types[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER};
    static const Opcode for_integers[] = {OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_UNSIGNED_SHIFT_RIGHT,
                                          OP_AND,        OP_OR,          OP_XOR};
    static const BasicType converted[] = {TYPE_LONG,   TYPE_FLOAT, TYPE_DOUBLE, TYPE_INT,    TYPE_FLOAT,
                                          TYPE_DOUBLE, TYPE_INT,   TYPE_LONG,   TYPE_DOUBLE, TYPE_INT,
                                          TYPE_LONG,   TYPE_FLOAT, TYPE_BYTE,   TYPE_CHAR,   TYPE_SHORT};
    Cursor *cursor = &builder->cursor;
    if (opcode <= BYTECODE_DREM)
        return build_binary(builder, for_all_types[(opcode - BYTECODE_IADD) / 4]);
    if (opcode >= BYTECODE_ISHL && opcode <= BYTECODE_LXOR)
        return build_binary(builder, for_integers[(opcode - BYTECODE_ISHL) / 2]);
    Node *value = pop(builder);
    if (opcode <= BYTECODE_DNEG)
        return emit_unary(cursor, OP_NEGATE, value->type, value);
    if (opcode <= BYTECODE_D2F)
        return emit_unary(cursor, OP_CONVERT, converted[opcode - BYTECODE_I2L], value);
    if (opcode <= BYTECODE_I2S)
        return emit_narrow(cursor, converted[opcode - BYTECODE_I2L], value);
    Node *left = pop(builder);
    Node *compare = NODE(builder->graph, OP_COMPARE, TYPE_INT, left, value);
    compare->flags = opcode == BYTECODE_FCMPG || opcode == BYTECODE_DCMPG ? NODE_TRUE_IF_UNORDERED : 0;
    return emit(cursor, compare);
}

void build_instruction(Builder *builder) {
    Scope *scope = builder->scope;
    const uint8_t *instruction = scope->method->code + scope->bci;
    Bytecode opcode = instruction[0];
    switch (opcode) {
    case BYTECODE_NOP: break;
    case BYTECODE_ACONST_NULL ... BYTECODE_LDC2_W: push(builder, build_constant(builder, instruction)); break;
    case BYTECODE_ILOAD ... BYTECODE_ALOAD_3:
    case BYTECODE_ISTORE ... BYTECODE_ASTORE_3:
    case BYTECODE_IINC:
    case BYTECODE_RET:
    case BYTECODE_WIDE: build_local_access(builder, instruction); break;
    case BYTECODE_POP: scope->top -= 1; break;
    case BYTECODE_POP2: scope->top -= 2; break;
    case BYTECODE_DUP ... BYTECODE_DUP2_X2:
        duplicate(scope, (opcode - BYTECODE_DUP) / 3 + 1, (opcode - BYTECODE_DUP) % 3);
        break;
    case BYTECODE_SWAP:
        duplicate(scope, 1, 1);
        scope->top--;
        break;
    case BYTECODE_IADD ... BYTECODE_LXOR:
    case BYTECODE_I2L ... BYTECODE_DCMPG: push(builder, build_arithmetic(builder, opcode)); break;
    case BYTECODE_IFEQ ... BYTECODE_IF_ACMPNE:
    case BYTECODE_IFNULL:
    case BYTECODE_IFNONNULL: build_conditional(builder, opcode); break;
    case BYTECODE_GOTO:
    case BYTECODE_GOTO_W: build_goto(builder, scope->block->successors.items[0]); break;
    case BYTECODE_TABLESWITCH:
    case BYTECODE_LOOKUPSWITCH: build_switch(builder); break;
    case BYTECODE_IRETURN ... BYTECODE_ARETURN: build_return(builder, pop(builder)); break;
    case BYTECODE_RETURN: build_return(builder, NULL); break;
    case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEDYNAMIC: build_invoke(builder, opcode); break;
    default: build_object_instruction(builder, opcode); break;
    }
}
