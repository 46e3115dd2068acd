// The frame, control flow and slow paths of a function.
#include "compiler/x86-64/emitter.h"

#include <string.h>

enum {
    // What a frame may take of the reserve below the stack limit without accounting for it.
    UNCHECKED_FRAME_SIZE = 2048,
    MAXIMUM_FRAME_SIZE = 32768,
    LOOP_ALIGNMENT = 16,
};

static const Place stack_limit = {PLACE_MEMORY, THREAD_REGISTER, NO_INDEX, 0, offsetof(Thread, stack_limit)};

static Label label_of(const Emitter *emitter, const MachineBlock *block) {
    return emitter->block_labels[block->order];
}

// Until the assembler has finished, a site holds labels in place of offsets.
void emitter_site(Emitter *emitter, const MachineInstruction *instruction, unsigned distance) {
    Assembler *assembler = emitter->assembler;
    EmittedSite site = {assembler_here(assembler), 0, instruction};
    assembler->labels.items[site.offset - 1].offset += distance;
    if (machine_opcode_has(instruction->opcode, MACHINE_IS_CALL)) {
        const MachineInstruction *next = instruction->next;
        if (next->opcode == MACHINE_MOVE) // the store of the result
            next = next->next;
        if (next->opcode == MACHINE_CATCH)
            site.handler = label_of(emitter, emitter->block->successors[1]);
    }
    LIST_PUSH(assembler->compilation, emitter->buffer->sites, site);
}

void emitter_slow_path(Emitter *emitter, Flags condition, const MachineInstruction *instruction) {
    Label start = assembler_label(emitter->assembler);
    x86_jump(emitter->assembler, condition, start);
    LIST_PUSH(emitter->assembler->compilation, emitter->slow_paths,
              (SlowPath){instruction, start, assembler_here(emitter->assembler)});
}

static void emit_deoptimize(Emitter *emitter, const MachineInstruction *instruction) {
    x86_call_far(emitter->assembler, STUB_DEOPTIMIZE);
    emitter_site(emitter, instruction, 0);
}

static void emit_slow_path(Emitter *emitter, const SlowPath *path) {
    assembler_bind(emitter->assembler, path->start);
    if (path->instruction->opcode == MACHINE_GUARD) {
        emit_deoptimize(emitter, path->instruction);
        return;
    }
    if (path->instruction->opcode == MACHINE_POLL) {
        x86_call_far(emitter->assembler, STUB_RARE + ENTRY_POLL * STUB_RARE_SIZE);
        emitter_site(emitter, path->instruction, 0);
    } else {
        emit_saturation(emitter, path);
    }
    x86_jump(emitter->assembler, ALWAYS, path->back);
}

static void emit_guard(Emitter *emitter, const MachineInstruction *guard) {
    Flags failed = emit_condition(emitter, guard) ^ 1;
    const MachineInstruction *latest = emitter->latest_guard.instruction;
    if (latest && latest->state == guard->state && latest->trap == guard->trap &&
        memcmp(latest->snapshot->physical, guard->snapshot->physical, guard->state->uses->count) == 0) {
        x86_jump(emitter->assembler, failed, emitter->latest_guard.start);
        return;
    }
    emitter_slow_path(emitter, failed, guard);
    emitter->latest_guard = emitter->slow_paths.items[emitter->slow_paths.count - 1];
}

static bool comes_next(const Emitter *emitter, const MachineBlock *block) {
    return block->order == emitter->block->order + 1;
}

static void emit_instructions(Emitter *emitter, const MachineBlock *block);

// Whether a copy of the block is as good as a jump to it: it is a bare return, or a test that can fall
// through from here, as on the way into a rotated loop.
static bool is_worth_copying(const Emitter *emitter, const MachineBlock *block) {
    if (block->first->opcode == MACHINE_RETURN)
        return emitter->block->frequency >= MACHINE_COLD;
    return block->first->opcode == MACHINE_BRANCH &&
           emitter->allocation->function->compilation->tier == TIER_OPTIMIZED &&
           (comes_next(emitter, block->successors[0]) || comes_next(emitter, block->successors[1]));
}

static void emit_jump(Emitter *emitter, const MachineBlock *target, bool may_copy) {
    if (comes_next(emitter, target))
        return;
    if (may_copy && is_worth_copying(emitter, target))
        emit_instructions(emitter, target);
    else
        x86_jump(emitter->assembler, ALWAYS, label_of(emitter, target));
}

static void emit_branch(Emitter *emitter, const MachineInstruction *branch, MachineBlock *const *targets) {
    Flags condition = emit_condition(emitter, branch);
    bool negate = comes_next(emitter, targets[0]) ||
                  (!comes_next(emitter, targets[1]) && targets[1]->frequency > targets[0]->frequency);
    x86_jump(emitter->assembler, condition ^ negate, label_of(emitter, targets[negate]));
    emit_jump(emitter, targets[!negate], false);
}

// The table holds region offsets.
static void emit_switch(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    const MachineBlock *block = emitter->block;
    Label table = assembler_label(assembler);
    x86_load(assembler, 4, RAX, emitter_operand(emitter, instruction, 0));
    if (instruction->immediate)
        x86_arithmetic(assembler, 4, X86_SUB, in_register(RAX), immediate(instruction->immediate));
    x86_arithmetic(assembler, 4, X86_CMP, in_register(RAX), immediate(block->successor_count - 1));
    x86_jump(assembler, IF_ABOVE_EQUAL, label_of(emitter, block->successors[0]));
    x86_load(assembler, 4, RAX, in_array(REGION_REGISTER, RAX, 2, INT32_MAX));
    assembler_patch_offset(assembler, table);
    x86_arithmetic(assembler, 8, X86_ADD, in_register(RAX), in_register(REGION_REGISTER));
    x86_jump_indirect(assembler, in_register(RAX));
    x86_plain(assembler, X86_INT3);
    assembler_bind(assembler, table);
    for (uint32_t i = 1; i < block->successor_count; i++) {
        assembler_data(assembler, 0, 4);
        assembler_patch_offset(assembler, label_of(emitter, block->successors[i]));
    }
}

static void emit_epilogue(Emitter *emitter) {
    if (emitter->buffer->frame_size == 8)
        x86_pop(emitter->assembler, RCX);
    else if (emitter->buffer->frame_size)
        x86_arithmetic(emitter->assembler, 8, X86_ADD, in_register(RSP),
                       immediate(emitter->buffer->frame_size));
}

static void emit_return(Emitter *emitter, const MachineInstruction *instruction) {
    if (instruction->operand_count) {
        MachineType type = instruction->operands[0].type;
        x86_load(emitter->assembler, machine_type_size(type), machine_type_is_floating(type) ? XMM0 : RAX,
                 emitter_operand(emitter, instruction, 0));
    }
    emit_epilogue(emitter);
    x86_plain(emitter->assembler, X86_RET);
}

static void emit_parameter(Emitter *emitter, const MachineInstruction *parameter) {
    Place place = x86_parameter_place(emitter->allocation->function, (unsigned)parameter->immediate);
    if (place.kind == PLACE_MEMORY) {
        place.value += emitter->buffer->frame_size + 8;
        x86_load(emitter->assembler, machine_type_size(parameter->result.type), parameter->result.physical,
                 place);
    }
}

static void emit_control(Emitter *emitter, const MachineBlock *block, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    switch (instruction->opcode) {
    case MACHINE_PARAMETER: emit_parameter(emitter, instruction); break;
    case MACHINE_MOVE_ALL: emit_move_all(emitter, instruction); break;
    case MACHINE_FENCE:
        x86_plain(assembler, X86_LOCK);
        x86_arithmetic(assembler, 4, X86_ADD, in_memory(RSP, -64), immediate(0));
        break;
    case MACHINE_ORDERING:
    case MACHINE_KEEP_ALIVE: break;
    case MACHINE_SPIN_WAIT: x86_plain(assembler, X86_PAUSE); break;
    case MACHINE_GUARD: emit_guard(emitter, instruction); break;
    case MACHINE_POLL:
        x86_arithmetic(assembler, 8, X86_CMP, in_register(RSP), stack_limit);
        emitter_slow_path(emitter, IF_BELOW_EQUAL, instruction);
        break;
    case MACHINE_CALL_JAVA:
    case MACHINE_CALL_LEAF:
    case MACHINE_CALL_RUNTIME:
    case MACHINE_CALL_RARE: emit_call(emitter, instruction); break;
    case MACHINE_CATCH:
    case MACHINE_JUMP: emit_jump(emitter, block->successors[0], true); break;
    case MACHINE_BRANCH: emit_branch(emitter, instruction, block->successors); break;
    case MACHINE_SWITCH: emit_switch(emitter, instruction); break;
    case MACHINE_RETURN: emit_return(emitter, instruction); break;
    case MACHINE_THROW:
        x86_move(assembler, 4, in_memory(THREAD_REGISTER, offsetof(Thread, exception)),
                 emitter_operand(emitter, instruction, 0));
        emit_epilogue(emitter);
        x86_jump_far(assembler, ALWAYS, STUB_THROW);
        break;
    case MACHINE_DEOPTIMIZE: emit_deoptimize(emitter, instruction); break;
    case MACHINE_UNREACHABLE: x86_plain(assembler, X86_INT3); break;
    default: fatal("cannot emit %s", machine_opcodes[instruction->opcode].name);
    }
}

// A constant that has been given a register is put there just before its use.
static void load_constants(Emitter *emitter, const MachineInstruction *instruction) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        Operand operand = instruction->operands[i];
        unsigned physical = operand.physical;
        if (physical && operand.kind != OPERAND_REGISTER) {
            operand.physical = 0;
            x86_load(emitter->assembler, machine_type_size(operand.type), physical,
                     emitter_place(emitter, operand));
        }
    }
}

// Whether the block is the top of a hot innermost loop in the layout.
static bool deserves_alignment(const Emitter *emitter, const MachineBlock *block) {
    const MachineFunction *function = emitter->allocation->function;
    return function->compilation->tier == TIER_OPTIMIZED && block->loop && !block->loop->has_inner_loop &&
           block->frequency >= 4 && block->frequency >= block->loop->entry_frequency * 4 &&
           block->frequency * 2 > block->loop->header->frequency &&
           function->blocks.items[block->order - 1]->loop != block->loop;
}

static void emit_instructions(Emitter *emitter, const MachineBlock *block) {
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        load_constants(emitter, instruction);
        if (!emit_memory_instruction(emitter, instruction) &&
            !emit_floating_instruction(emitter, instruction) &&
            !emit_integer_instruction(emitter, instruction) && !emit_vector_instruction(emitter, instruction))
            emit_control(emitter, block, instruction);
    }
}

static void emit_block(Emitter *emitter, const MachineBlock *block) {
    emitter->block = block;
    if (deserves_alignment(emitter, block))
        assembler_align(emitter->assembler, LOOP_ALIGNMENT);
    assembler_bind(emitter->assembler, label_of(emitter, block));
    emit_instructions(emitter, block);
}

static unsigned outgoing_words(const MachineInstruction *call) {
    if (call->opcode == MACHINE_CALL_RARE)
        return call->operand_count ? call->operand_count - 1U : 0;
    ArgumentCursor cursor;
    for (unsigned i = x86_first_argument(call, &cursor); i < call->operand_count; i++)
        argument_next(&cursor, machine_type_is_floating(call->operands[i].type));
    return cursor.stack;
}

// Sizes the frame, and returns whether the function calls Java code.
static bool plan_frame(const Allocation *allocation, CodeBuffer *buffer) {
    const MachineFunction *function = allocation->function;
    bool calls_java = false;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        for (const MachineInstruction *instruction = function->blocks.items[i]->first; instruction;
             instruction = instruction->next) {
            bool is_call = machine_opcode_has(instruction->opcode, MACHINE_IS_CALL);
            if (!is_call && instruction->opcode != MACHINE_POLL)
                continue;
            unsigned words = is_call ? outgoing_words(instruction) : 0;
            if (buffer->spill_offset < (words ? words : 1) * 8)
                buffer->spill_offset = (words ? words : 1) * 8;
            calls_java |= instruction->opcode == MACHINE_CALL_JAVA;
        }
    }
    buffer->frame_size = buffer->spill_offset + allocation->spill_size;
    if (buffer->frame_size)
        buffer->frame_size |= 8; // with the return address, a multiple of 16
    if (buffer->frame_size > MAXIMUM_FRAME_SIZE)
        compilation_bail_out(function->compilation, "the frame is too large");
    return calls_java;
}

// If the check fails, the arguments and the method id are still in place, so the bridge can serve the request
// or throw, and then make the call afresh. Code that calls no Java method cannot recurse, and needs no check.
static void emit_prologue(Emitter *emitter, bool calls_java) {
    Assembler *assembler = emitter->assembler;
    uint32_t frame_size = emitter->buffer->frame_size;
    bool is_large = frame_size > UNCHECKED_FRAME_SIZE;
    if ((calls_java || is_large) && !emitter->allocation->function->is_loop_entry) {
        if (is_large)
            x86_encode(assembler, 8, X86_LEA, R11, in_memory(RSP, -(int64_t)frame_size));
        x86_arithmetic(assembler, 8, X86_CMP, in_register(is_large ? R11 : RSP), stack_limit);
        x86_jump_far(assembler, IF_BELOW_EQUAL, STUB_BRIDGE);
        emitter->buffer->stack_check_size = assembler->bytes.count;
    }
    if (frame_size == 8)
        x86_push(assembler, in_register(RAX));
    else if (frame_size)
        x86_arithmetic(assembler, 8, X86_SUB, in_register(RSP), immediate(frame_size));
}

void target_emit(const Allocation *allocation, CodeBuffer *buffer) {
    const MachineFunction *function = allocation->function;
    Assembler assembler = {.compilation = function->compilation};
    Emitter emitter = {.assembler = &assembler,
                       .allocation = allocation,
                       .buffer = buffer,
                       .has_level_3 = x86_has_level_3(function),
                       .block_labels = COMPILATION_NEW(function->compilation, Label, function->blocks.count)};
    for (uint32_t i = 0; i < function->blocks.count; i++)
        emitter.block_labels[i] = assembler_label(&assembler);
    emit_prologue(&emitter, plan_frame(allocation, buffer));
    for (uint32_t i = 0; i < function->blocks.count; i++)
        emit_block(&emitter, function->blocks.items[i]);
    for (uint32_t i = 0; i < emitter.slow_paths.count; i++)
        emit_slow_path(&emitter, &emitter.slow_paths.items[i]);
    assembler_finish(&assembler, buffer);
    buffer->alignment = function->compilation->tier == TIER_OPTIMIZED ? LOOP_ALIGNMENT : 1;
    for (EmittedSite *site = buffer->sites.items; site < buffer->sites.items + buffer->sites.count; site++) {
        site->offset = assembler_offset(&assembler, site->offset);
        if (site->handler)
            site->handler = assembler_offset(&assembler, site->handler);
    }
}
