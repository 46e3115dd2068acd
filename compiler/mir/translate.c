// Control flow, and the steps from machine IR to a CodeBuffer. See translator.h.
#include "compiler/mir/backend.h"
#include "compiler/mir/translator.h"
#include "runtime/classes/class.h"

#include <stdlib.h>
#include <string.h>

static bool has_moves(const MachineBlock *from, const MachineBlock *to) {
    for (const EdgeMove *move = from->moves; move; move = move->next)
        if (move->target == to)
            return true;
    return false;
}

// The moves happen all at once, so a source that is one of the target's phis is copied first.
static void translate_moves(Translator *translator, const MachineBlock *from, const MachineBlock *to) {
    VECTOR(MIR_op_t) sources = {0}; // on the C heap, for their alignment
    for (const EdgeMove *move = from->moves; move; move = move->next) {
        if (move->target != to)
            continue;
        MIR_op_t source = variable_use(translator, move->source);
        uint32_t id = move->source.id;
        if (move->source.kind == OPERAND_REGISTER && id != move->result.id &&
            translator->variables[id].is_phi && translator->allocation.registers[id].block == to->order) {
            MIR_op_t copy = op_new_register(translator, move->source.type);
            add_move(translator, move->source.type, copy, source);
            source = copy;
        }
        VECTOR_PUSH(sources, source);
    }
    const MIR_op_t *source = sources.items;
    for (const EdgeMove *move = from->moves; move; move = move->next)
        if (move->target == to)
            add_bit_cast(translator, move->result.type, variable_register(translator, move->result.id),
                         move->source.type, *source++);
    free(sources.items);
}

// libmir removes a jump to the next instruction.
static void follow_edge(Translator *translator, const MachineBlock *from, const MachineBlock *to) {
    translate_moves(translator, from, to);
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translator->labels[to->order]));
}

// Goes to the first successor if the condition holds. The likelier edge is the one that falls through.
static void translate_branch(Translator *translator, const MachineBlock *block, MachineCondition condition,
                             MachineType type, MIR_op_t left, MIR_op_t right) {
    const MachineBlock *taken = block->successors[0], *other = block->successors[1];
    bool is_next = taken->order == block->order + 1;
    if (other->frequency < MACHINE_COLD || (is_next && taken->frequency >= MACHINE_COLD)) {
        condition = machine_negate(condition, type);
        taken = block->successors[1];
        other = block->successors[0];
    }
    bool needs_edge = has_moves(block, taken);
    MIR_label_t edge = needs_edge ? mir.new_label(translator->context) : translator->labels[taken->order];
    add_branch(translator, condition, type, left, right, edge);
    follow_edge(translator, block, other);
    if (needs_edge) {
        translator->output = &translator->traps;
        add_label(translator, edge);
        follow_edge(translator, block, taken);
    }
}

static void translate_switch(Translator *translator, const MachineBlock *block, MIR_op_t value) {
    uint32_t count = block->successor_count;
    AUTO_FREE MIR_op_t *operands = allocate_zeroed(count * sizeof *operands);
    MIR_op_t index =
        add_temporary(translator, MIR_SUBS, value, op_integer(translator, block->last->immediate));
    add_branch(translator, WHEN_ABOVE_EQUAL, MACHINE_INT32, index, op_integer(translator, count - 1),
               translator->labels[block->successors[0]->order]);
    operands[0] = add_conversion(translator, MIR_UEXT32, MACHINE_INT64, index);
    for (uint32_t i = 1; i < count; i++)
        operands[i] = op_label(translator, translator->labels[block->successors[i]->order]);
    add_instruction(translator, MIR_SWITCH, count, operands);
}

static void translate_ending(Translator *translator, const MachineBlock *block) {
    const MachineInstruction *last = block->last;
    MIR_op_t operands[2], result = op_register(translator, translator->result),
                          zero = op_integer(translator, 0);
    for (unsigned i = 0; i < last->operand_count; i++)
        operands[i] = variable_use(translator, last->operands[i]);
    variables_leave_block(translator, block);
    switch (last->opcode) {
    case MACHINE_JUMP: follow_edge(translator, block, block->successors[0]); return;
    case MACHINE_BRANCH:
        translate_branch(translator, block, last->condition, last->operands[0].type, operands[0],
                         operands[1]);
        return;
    case MACHINE_CATCH:
        translate_branch(translator, block, WHEN_EQUAL, MACHINE_INT32,
                         OP_THREAD(translator, MACHINE_INT32, exception), zero);
        return;
    case MACHINE_SWITCH: translate_switch(translator, block, operands[0]); return;
    case MACHINE_DEOPTIMIZE:
        ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translate_trap(translator, last)));
        return;
    case MACHINE_THROW:
        ADD_INSTRUCTION(translator, MIR_MOV, OP_THREAD(translator, MACHINE_REFERENCE, exception),
                        operands[0]);
        break;
    default: break;
    }
    bool has_result = last->opcode == MACHINE_RETURN && last->operand_count;
    add_bit_cast(translator, MACHINE_INT64, result, has_result ? last->operands[0].type : MACHINE_INT64,
                 has_result ? operands[0] : zero);
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translator->exit));
}

static void translate_instruction(Translator *translator, const MachineInstruction *instruction,
                                  const MIR_op_t *words) {
    const Operand *operands = instruction->operands;
    MIR_op_t zero = op_integer(translator, 0);
    switch (instruction->opcode) {
    case MACHINE_PARAMETER: translate_parameter(translator, instruction, words); break;
    case MACHINE_POLL: translate_poll(translator, instruction); break;
    case MACHINE_GUARD: {
        MIR_op_t left = variable_use(translator, operands[0]), right = variable_use(translator, operands[1]);
        add_branch(translator, machine_negate(instruction->condition, operands[0].type), operands[0].type,
                   left, right, translate_trap(translator, instruction));
        break;
    }
    case MACHINE_FENCE:
        translate_helper(translator, instruction, portable_atomic_operation, MACHINE_VOID, zero, 1,
                         (MachineType[]){MACHINE_INT64}, (MIR_op_t[]){op_integer(translator, MACHINE_FENCE)});
        break;
    // libmir moves no load across a store, and the processor keeps the order itself.
    case MACHINE_ORDERING:
        ADD_INSTRUCTION(translator, MIR_MOV, OP_AREA(translator, MACHINE_INT32, scratch), zero);
        break;
    case MACHINE_SPIN_WAIT:
    case MACHINE_KEEP_ALIVE: break;
    default:
        if (machine_opcode_has(instruction->opcode, MACHINE_IS_CALL))
            translate_call(translator, instruction);
        else if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS))
            translate_memory(translator, instruction);
        else
            translate_arithmetic(translator, instruction);
    }
    if (instruction->result.id)
        variable_defined(translator, instruction->result.id);
}

static void translate_block(Translator *translator, const MachineBlock *block, const MIR_op_t *words) {
    translator->output =
        block->frequency < MACHINE_COLD && block->order > 0 ? &translator->cold : &translator->hot;
    add_label(translator, translator->labels[block->order]);
    const IdList *phis = &translator->allocation.blocks[block->order].phis;
    for (uint32_t i = 0; i < phis->count; i++)
        variable_defined(translator, phis->items[i]);
    for (const MachineInstruction *instruction = block->first; instruction != block->last;
         instruction = instruction->next)
        translate_instruction(translator, instruction, words);
    translate_ending(translator, block);
    variables_reset(translator);
}

static void translate_function(Translator *translator) {
    MIR_context_t context = translator->context;
    const MachineFunction *function = translator->function;
    MIR_var_t parameters[2 + ARGUMENT_WORDS] = {{.name = "thread"}, {.name = "stub"},  {.name = "first"},
                                                {.name = "second"}, {.name = "third"}, {.name = "fourth"}};
    MIR_op_t arguments[COUNT_OF(parameters)];
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        parameters[i].type = MIR_T_I64;
    translator->item =
        mir.new_func_arr(context, "method", 1, &(MIR_type_t){MIR_T_I64}, COUNT_OF(parameters), parameters);
    MIR_func_t mir_function = translator->item->u.func;
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        arguments[i] = op_register(translator, mir.reg(context, parameters[i].name, mir_function));
    translator->thread = arguments[0].u.reg;
    translator->base = mir.new_func_reg(context, mir_function, MIR_T_I64, "region");
    translator->area = mir.new_func_reg(context, mir_function, MIR_T_I64, "area");
    translator->result = mir.new_func_reg(context, mir_function, MIR_T_I64, "result");
    translator->site = mir.new_func_reg(context, mir_function, MIR_T_I64, "site");
    translator->exit = mir.new_label(context);
    translator->unlinked_exit = mir.new_label(context);
    translator->deoptimize_exit = mir.new_label(context);
    translator->trap_exit = mir.new_label(context);
    translator->labels = COMPILATION_NEW(translator->compilation, MIR_label_t, function->blocks.count);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        translator->labels[i] = mir.new_label(context);

    translator->output = &translator->hot;
    translate_prologue(translator, arguments[1], arguments + 2);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        translate_block(translator, function->blocks.items[i], arguments + 2);
    translator->output = &translator->hot;
    translate_exits(translator);
    const InstructionList *parts[] = {&translator->hot, &translator->cold, &translator->traps};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (uint32_t i = 0; i < parts[part]->count; i++)
            mir.append_insn(context, translator->item, parts[part]->items[i]);
    mir.finish_func(context);
}

static void print_if_wanted(const Translator *translator) {
    const MachineFunction *function = translator->function;
    AUTO_FREE char *name = PrintMIR ? method_external_name(function->method) : NULL;
    if (!name || !strstr(name, PrintMIR))
        return;
    flockfile(stderr);
    fputs("MIR: ", stderr);
    code_print_name(stderr, function->method, translator->compilation->tier, function->is_loop_entry);
    mir.output_item(translator->context, stderr, translator->item);
    funlockfile(stderr);
}

// The stub is about as long as the built-in back end's code would be, since inlining goes by that size.
static void make_stub(const Translator *translator, size_t instruction_count) {
    enum { BYTES_PER_INSTRUCTION = 5 };
    CodeBuffer *buffer = translator->buffer;
    buffer->function = translator->function;
    buffer->size = sizeof(EntryStub) + BYTES_PER_INSTRUCTION * instruction_count;
    buffer->instructions = compilation_allocate(translator->compilation, buffer->size);
    buffer->frame_size = translator->allocation.spill_size;
    target_write_bridge_jump(buffer);
    ((EntryStub *)buffer->instructions)->function = (PortableFunction)translator->item->u.func->machine_code;
    sites_encode(&translator->allocation, buffer);
}

static void generate_later(UNUSED MIR_context_t context, UNUSED MIR_item_t item) {}

CodeBuffer *mir_generate(MachineFunction *function) {
    Compilation *compilation = function->compilation;
    Translator translator = {.compilation = compilation,
                             .function = function,
                             .buffer = COMPILATION_NEW(compilation, CodeBuffer, 1)};
    variables_analyze(&translator);
    size_t instruction_count = translator.allocation.blocks[function->blocks.count - 1].end / 2;
    MIR_context_t context = translator.context = library_context(instruction_count);
    if (!context)
        compilation_bail_out(compilation, "libmir's code space is full");

    // Nothing bails out from here on, which would leave the context's module open.
    MIR_module_t module = mir.new_module(context, "java");
    translate_function(&translator);
    mir.finish_module(context);
    mir.load_module(context, module);
    mir.link(context, generate_later, NULL);
    restore_addresses(&translator);
    print_if_wanted(&translator);
    mir.gen(context, translator.item);
    make_stub(&translator, instruction_count);
    return translator.buffer;
}
