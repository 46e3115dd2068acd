// Frames, calls, polls and traps: all that the collector, the stack walker and deoptimisation can see.
#include "compiler/mir/translator.h"
#include "runtime/threads/thread.h"

static const MachineType six_words[2 + ARGUMENT_WORDS] = {MACHINE_INT64, MACHINE_INT64, MACHINE_INT64,
                                                          MACHINE_INT64, MACHINE_INT64, MACHINE_INT64};

static MIR_op_t in_homes(const Translator *translator, uint32_t offset) {
    return op_memory(translator, MACHINE_INT64, translator->area,
                     (int64_t)offsetof(FrameArea, homes) + offset);
}

static MIR_op_t area_address(Translator *translator, size_t offset) {
    return add_temporary(translator, MIR_ADD, op_register(translator, translator->area),
                         op_integer(translator, (int64_t)offset));
}

static void link_record(Translator *translator) {
    _Static_assert(offsetof(FrameArea, record) == 0, "the area's address is the record's");
    ADD_INSTRUCTION(translator, MIR_MOV, OP_AREA(translator, MACHINE_INT64, record.caller),
                    OP_THREAD(translator, MACHINE_INT64, frame));
    ADD_INSTRUCTION(translator, MIR_MOV, OP_AREA(translator, MACHINE_INT64, record.kind),
                    op_integer(translator, FRAME_MAPPED));
    ADD_INSTRUCTION(translator, MIR_MOV,
                    OP_AREA(translator, MACHINE_INT64, record.mapped[MAPPED_RETURN_SLOT]),
                    area_address(translator, offsetof(FrameArea, return_address)));
    // Any return address below the end of the stubs ends a run of frames.
    ADD_INSTRUCTION(translator, MIR_MOV, in_homes(translator, translator->allocation.spill_size),
                    op_register(translator, translator->base));
    ADD_INSTRUCTION(translator, MIR_MOV, OP_THREAD(translator, MACHINE_INT64, frame),
                    op_register(translator, translator->area));
}

static void unlink_record(Translator *translator) {
    ADD_INSTRUCTION(translator, MIR_MOV, OP_THREAD(translator, MACHINE_INT64, frame),
                    OP_AREA(translator, MACHINE_INT64, record.caller));
}

// Enters the instruction in the tables, and returns its offset in the EntryStub.
static MIR_op_t add_site(Translator *translator, const MachineInstruction *instruction) {
    Compilation *compilation = translator->compilation;
    const IdList *outliving = &translator->outliving[instruction->position / 2];
    Snapshot *snapshot =
        compilation_allocate(compilation, sizeof *snapshot + instruction->state->uses->count);
    snapshot->references = COMPILATION_NEW(compilation, LiveReference, outliving->count);
    for (uint32_t i = 0; i < outliving->count; i++)
        if (translator->allocation.registers[outliving->items[i]].type == MACHINE_REFERENCE)
            snapshot->references[snapshot->reference_count++].id = outliving->items[i];
    ((MachineInstruction *)instruction)->snapshot = snapshot;
    uint32_t offset = offsetof(EntryStub, sites) + translator->buffer->sites.count;
    LIST_PUSH(compilation, translator->buffer->sites,
              (EmittedSite){.offset = offset, .instruction = instruction});
    return op_integer(translator, offset);
}

static void name_site(Translator *translator, MIR_op_t offset) {
    ADD_INSTRUCTION(translator, MIR_MOV, OP_AREA(translator, MACHINE_INT64, return_address),
                    add_temporary(translator, MIR_ADD, OP_AREA(translator, MACHINE_INT64, stub), offset));
}

static void leave_on_exception(Translator *translator, MIR_label_t target) {
    ADD_INSTRUCTION(translator, MIR_BTS, op_label(translator, target),
                    OP_THREAD(translator, MACHINE_INT32, exception));
}

static MIR_reg_t java_top(Translator *translator) {
    return add_conversion(translator, MIR_MOV, MACHINE_INT64, OP_THREAD(translator, MACHINE_INT64, java_top))
        .u.reg;
}

static void check_stack(Translator *translator, const MIR_op_t *words) {
    Method *method = translator->function->method;
    MIR_label_t slow = mir.new_label(translator->context);
    ADD_INSTRUCTION(translator, MIR_UBLT, op_label(translator, slow),
                    op_register(translator, translator->area),
                    OP_THREAD(translator, MACHINE_INT64, stack_limit));
    translator->output = &translator->cold;
    add_label(translator, slow);
    MIR_op_t result = op_register(translator, translator->result);
    add_call(translator, op_pointer(translator, portable_check_stack), MACHINE_INT64, result,
             COUNT_OF(six_words), six_words,
             (MIR_op_t[]){op_register(translator, translator->thread), op_pointer(translator, method),
                          words[0], words[1], words[2], words[3]});
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translator->unlinked_exit));
    translator->output = &translator->hot;
}

void translate_prologue(Translator *translator, MIR_op_t stub, const MIR_op_t *words) {
    size_t size = sizeof(FrameArea) + translator->allocation.spill_size + sizeof(void *);
    ADD_INSTRUCTION(translator, MIR_ALLOCA, op_register(translator, translator->area),
                    op_integer(translator, (int64_t)size));
    ADD_INSTRUCTION(translator, MIR_MOV, op_register(translator, translator->base),
                    op_pointer(translator, region_base));
    if (!translator->function->is_loop_entry)
        check_stack(translator, words);
    ADD_INSTRUCTION(translator, MIR_MOV, OP_AREA(translator, MACHINE_INT64, stub), stub);
    if (translator->is_always_linked)
        link_record(translator);
}

void translate_parameter(Translator *translator, const MachineInstruction *instruction,
                         const MIR_op_t *words) {
    MachineType type = instruction->result.type;
    MIR_op_t result = variable_register(translator, instruction->result.id);
    unsigned number = (unsigned)instruction->immediate;
    if (argument_is_in_word(number, type))
        add_move(translator, type, result, words[number]);
    else
        add_move(translator, type, result,
                 op_memory(translator, type, java_top(translator), number * (int64_t)sizeof(Value)));
}

void translate_exits(Translator *translator) {
    MIR_op_t result = op_register(translator, translator->result);
    add_label(translator, translator->exit);
    if (translator->is_always_linked)
        unlink_record(translator);
    add_label(translator, translator->unlinked_exit);
    ADD_INSTRUCTION(translator, MIR_RET, result);

    add_label(translator, translator->trap_exit);
    name_site(translator, op_register(translator, translator->site));
    if (!translator->is_always_linked)
        link_record(translator);
    ADD_INSTRUCTION(translator, MIR_MOV, result, op_integer(translator, 0));
    add_label(translator, translator->deoptimize_exit);
    add_call(translator, op_pointer(translator, portable_deoptimize), MACHINE_INT64, result, 2, six_words,
             (MIR_op_t[]){op_register(translator, translator->thread), result});
    unlink_record(translator);
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translator->unlinked_exit));
}

MIR_label_t translate_trap(Translator *translator, const MachineInstruction *instruction) {
    InstructionList *output = translator->output;
    MIR_label_t label = mir.new_label(translator->context);
    translator->output = &translator->traps;
    add_label(translator, label);
    variables_save(translator, instruction->state->uses->ids, instruction->state->uses->count);
    ADD_INSTRUCTION(translator, MIR_MOV, op_register(translator, translator->site),
                    add_site(translator, instruction));
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, translator->trap_exit));
    translator->output = output;
    return label;
}

// A call during which the frame may be walked. Its result is left in translator->result.
static void call_at_safepoint(Translator *translator, const MachineInstruction *instruction,
                              MIR_op_t function, size_t count, const MachineType *types,
                              const MIR_op_t *arguments) {
    variables_before_call(translator, instruction);
    name_site(translator, add_site(translator, instruction));
    if (!translator->is_always_linked)
        link_record(translator);
    add_call(translator, function, MACHINE_INT64, op_register(translator, translator->result), count, types,
             arguments);
    if (instruction->state->continuation != CONTINUE_NEVER)
        ADD_INSTRUCTION(translator, MIR_BEQS, op_label(translator, translator->deoptimize_exit),
                        OP_AREA(translator, MACHINE_INT32, return_address),
                        op_integer(translator, (int32_t)(intptr_t)region_address(STUB_DEOPTIMIZE_LAZILY)));
    if (!translator->is_always_linked)
        unlink_record(translator);
}

void translate_helper(Translator *translator, const MachineInstruction *instruction, const void *function,
                      MachineType result_type, MIR_op_t result, size_t count, const MachineType *types,
                      const MIR_op_t *arguments) {
    variables_before_call(translator, instruction);
    add_call(translator, op_pointer(translator, function), result_type, result, count, types, arguments);
    variables_after_call(translator, instruction);
}

void translate_poll(Translator *translator, const MachineInstruction *instruction) {
    InstructionList *output = translator->output;
    MIR_label_t slow = mir.new_label(translator->context), done = mir.new_label(translator->context);
    ADD_INSTRUCTION(translator, MIR_BEQ, op_label(translator, slow),
                    OP_THREAD(translator, MACHINE_INT64, stack_limit), op_integer(translator, -1));
    add_label(translator, done);
    translator->output = &translator->traps;
    add_label(translator, slow);
    call_at_safepoint(translator, instruction, op_pointer(translator, thread_poll_slow), 1, six_words,
                      (MIR_op_t[]){op_register(translator, translator->thread)});
    variables_restore(translator, instruction);
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, done));
    translator->output = output;
}

// Sets *first to what the function takes after the thread: its stub, or the method's id.
static MIR_op_t find_function(Translator *translator, Operand method_id, MIR_op_t *first) {
    MIR_op_t id = variable_use(translator, method_id), slot;
    if (id.mode == MIR_OP_INT) {
        slot = op_memory(translator, MACHINE_INT64, translator->base,
                         REGION_METHOD_ENTRIES + id.u.i * (int64_t)sizeof(void *));
    } else {
        id = add_conversion(translator, MIR_UEXT32, MACHINE_INT64, id);
        slot = mir.new_mem_op(translator->context, MIR_T_I64, REGION_METHOD_ENTRIES, translator->base,
                              id.u.reg, sizeof(void *));
    }
    MIR_label_t other = mir.new_label(translator->context), found = mir.new_label(translator->context);
    *first = add_conversion(translator, MIR_MOV, MACHINE_INT64, slot);
    ADD_INSTRUCTION(translator, MIR_UBLTS, op_label(translator, other),
                    add_temporary(translator, MIR_SUB, *first, op_register(translator, translator->base)),
                    op_integer(translator, REGION_JIT_CODE));
    MIR_op_t function =
        add_conversion(translator, MIR_MOV, MACHINE_INT64,
                       op_memory(translator, MACHINE_INT64, first->u.reg, offsetof(EntryStub, function)));
    add_label(translator, found);

    InstructionList *output = translator->output;
    translator->output = &translator->traps;
    add_label(translator, other);
    ADD_INSTRUCTION(translator, MIR_MOV, *first, id);
    ADD_INSTRUCTION(translator, MIR_MOV, function, op_pointer(translator, portable_call_other));
    ADD_INSTRUCTION(translator, MIR_JMP, op_label(translator, found));
    translator->output = output;
    return function;
}

static void call_java_method(Translator *translator, const MachineInstruction *instruction) {
    MIR_op_t arguments[COUNT_OF(six_words)] = {op_register(translator, translator->thread)};
    size_t count = 2;
    MIR_reg_t top = 0;
    for (unsigned number = 0; number + 1 < instruction->operand_count; number++) {
        Operand operand = instruction->operands[number + 1];
        MIR_op_t value = variable_use(translator, operand);
        if (argument_is_in_word(number, operand.type)) {
            while (count < 2 + number)
                arguments[count++] = op_integer(translator, 0);
            arguments[count++] = value;
        } else {
            top = top ? top : java_top(translator);
            add_move(translator, operand.type,
                     op_memory(translator, operand.type, top, number * (int64_t)sizeof(Value)), value);
        }
    }
    MIR_op_t function = find_function(translator, instruction->operands[0], &arguments[1]);
    call_at_safepoint(translator, instruction, function, count, six_words, arguments);
}

// Returns the register that holds the result.
static MIR_op_t call_runtime(Translator *translator, const MachineInstruction *instruction) {
    enum { MOST_ARGUMENTS = 16 };
    MIR_op_t arguments[MOST_ARGUMENTS] = {op_register(translator, translator->thread)};
    MachineType types[MOST_ARGUMENTS] = {MACHINE_INT64}, type = instruction->result.type;
    size_t count = instruction->opcode != MACHINE_CALL_LEAF;
    for (unsigned i = 0; i < instruction->operand_count; i++, count++) {
        types[count] = instruction->operands[i].type;
        arguments[count] = variable_use(translator, instruction->operands[i]);
    }
    const void *function = thread_runtime_table[instruction->immediate];
    if (instruction->state) {
        call_at_safepoint(translator, instruction, op_pointer(translator, function), count, types, arguments);
        return op_register(translator, translator->result);
    }
    MIR_op_t result = op_new_register(translator, type);
    translate_helper(translator, instruction, function, type, result, count, types, arguments);
    return result;
}

void translate_call(Translator *translator, const MachineInstruction *instruction) {
    MIR_op_t result = op_register(translator, translator->result);
    if (instruction->opcode == MACHINE_CALL_JAVA)
        call_java_method(translator, instruction);
    else
        result = call_runtime(translator, instruction);
    if (instruction->state) {
        variables_after_call(translator, instruction);
        if (instruction->next->opcode != MACHINE_CATCH)
            leave_on_exception(translator, translator->exit);
    }
    MachineType type = instruction->result.type;
    if (instruction->result.id)
        add_bit_cast(translator, type, variable_register(translator, instruction->result.id),
                     !instruction->state && machine_type_is_floating(type) ? type : MACHINE_INT64, result);
}
