// Calls, and the moves that have to happen all at once.
#include "compiler/x86-64/emitter.h"

typedef struct Move {
    Place target, source;
    unsigned width;
} Move;

// Targets are registers and stack slots, which never overlap in part.
static bool same_place(Place left, Place right) {
    return left.kind == right.kind && left.base == right.base && left.value == right.value;
}

static bool is_read(const Move *moves, unsigned count, unsigned index) {
    for (unsigned i = 0; i < count; i++)
        if (i != index && same_place(moves[i].source, moves[index].target))
            return true;
    return false;
}

// A register in which to keep one value of a cycle. Moves between two slots need rax for themselves.
static unsigned cycle_scratch(const Move *moves, unsigned count, bool is_rax_taken) {
    for (unsigned i = 0; i < count; i++)
        if (moves[i].target.kind == PLACE_MEMORY && moves[i].source.kind != PLACE_REGISTER)
            return XMM15;
    return is_rax_taken || moves[0].source.base >= XMM0 || moves[0].width > 8 ? XMM15 : RAX;
}

static void emit_moves(Assembler *assembler, Move *moves, unsigned count, bool is_rax_taken) {
    while (count) {
        unsigned before = count;
        for (unsigned i = count; i-- > 0;) {
            bool is_idle = same_place(moves[i].target, moves[i].source);
            if (!is_idle && is_read(moves, count, i))
                continue;
            if (moves[i].target.kind == PLACE_REGISTER)
                x86_load(assembler, moves[i].width, moves[i].target.base, moves[i].source);
            else if (!is_idle)
                x86_move(assembler, moves[i].width, moves[i].target, moves[i].source);
            moves[i] = moves[--count];
        }
        if (count == before) {
            unsigned scratch = cycle_scratch(moves, count, is_rax_taken);
            x86_load(assembler, moves[0].width, scratch, moves[0].source);
            moves[0].source = in_register(scratch);
        }
    }
}

void emit_move_all(Emitter *emitter, const MachineInstruction *instruction) {
    unsigned count = instruction->operand_count / 2;
    Move *moves = COMPILATION_NEW(emitter->assembler->compilation, Move, count);
    for (size_t i = 0; i < count; i++) {
        const Operand *pair = &instruction->operands[2 * i];
        moves[i] = (Move){emitter_place(emitter, pair[0]), emitter_place(emitter, pair[1]),
                          machine_type_size(pair[0].type)};
    }
    emit_moves(emitter->assembler, moves, count, false);
}

static void pass_arguments(Emitter *emitter, const MachineInstruction *call) {
    Move moves[INTEGER_ARGUMENT_REGISTERS + FLOATING_ARGUMENT_REGISTERS + 1];
    unsigned count = 0;
    ArgumentCursor cursor;
    for (unsigned i = x86_first_argument(call, &cursor); i < call->operand_count; i++) {
        Operand argument = call->operands[i];
        Move move = {x86_argument_place(argument_next(&cursor, machine_type_is_floating(argument.type))),
                     emitter_place(emitter, argument), machine_type_size(argument.type)};
        if (move.target.kind == PLACE_REGISTER)
            moves[count++] = move;
        else
            x86_move(emitter->assembler, move.width, move.target, move.source);
    }
    bool is_indirect = call->opcode == MACHINE_CALL_JAVA && call->operands[0].kind != OPERAND_CONSTANT;
    if (is_indirect)
        moves[count++] = (Move){in_register(RAX), emitter_place(emitter, call->operands[0]), 4};
    emit_moves(emitter->assembler, moves, count, is_indirect);
}

// No allocated register may change, so the first argument goes in rax and the others on the stack.
static void pass_rare_arguments(Emitter *emitter, const MachineInstruction *call) {
    for (unsigned i = call->operand_count; i-- > 0;)
        x86_move(emitter->assembler, machine_type_size(call->operands[i].type),
                 i ? in_memory(RSP, (int64_t)(i - 1) * 8) : in_register(RAX),
                 emitter_place(emitter, call->operands[i]));
}

static void call_java(Assembler *assembler, Operand method_id) {
    if (method_id.kind != OPERAND_CONSTANT) {
        x86_call_indirect(assembler, in_array(REGION_REGISTER, RAX, 3, REGION_METHOD_ENTRIES));
        return;
    }
    x86_load(assembler, 4, RAX, immediate(method_id.constant));
    x86_call_indirect(assembler, in_memory(REGION_REGISTER, REGION_METHOD_ENTRIES + method_id.constant * 8));
}

void emit_call(Emitter *emitter, const MachineInstruction *call) {
    Assembler *assembler = emitter->assembler;
    if (call->opcode == MACHINE_CALL_RARE)
        pass_rare_arguments(emitter, call);
    else
        pass_arguments(emitter, call);
    switch (call->opcode) {
    case MACHINE_CALL_JAVA: call_java(assembler, call->operands[0]); break;
    case MACHINE_CALL_LEAF:
        x86_load(assembler, 8, RAX, in_memory(THREAD_REGISTER, offsetof(Thread, runtime_table)));
        x86_call_indirect(assembler, in_memory(RAX, (int64_t)call->immediate * 8));
        break;
    case MACHINE_CALL_RUNTIME:
        x86_load(assembler, 4, RAX, immediate(call->immediate));
        x86_call_far(assembler, STUB_RUNTIME);
        break;
    default: x86_call_far(assembler, STUB_RARE + (uint32_t)call->immediate * STUB_RARE_SIZE); break;
    }
    if (call->state)
        emitter_site(emitter, call, 0);
    if (call->result.physical)
        x86_load(assembler, machine_type_size(call->result.type), call->result.physical,
                 in_register(machine_type_is_floating(call->result.type) ? XMM0 : RAX));
}
