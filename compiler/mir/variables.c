// Where each value is: in its register, in its home, or both. See translator.h.
#include "compiler/mir/translator.h"

// libmir ends the process if it fails, and the tables limit a frame's size.
enum { MAXIMUM_INSTRUCTIONS = 40000, MAXIMUM_SAVES = 200000, MAXIMUM_FRAME_SIZE = 32 * 1024 };

// A set of registers that can be cleared and listed in time proportional to its size.
typedef struct LiveSet {
    uint32_t *members, *places;
    uint32_t count;
} LiveSet;

static bool set_has(const LiveSet *set, uint32_t id) {
    return set->places[id] < set->count && set->members[set->places[id]] == id;
}

static void set_add(LiveSet *set, uint32_t id) {
    if (!set_has(set, id)) {
        set->places[id] = set->count;
        set->members[set->count++] = id;
    }
}

static void set_add_operand(LiveSet *set, Operand operand) {
    if (operand.kind == OPERAND_REGISTER)
        set_add(set, operand.id);
}

static void set_remove(LiveSet *set, uint32_t id) {
    if (set_has(set, id)) {
        uint32_t last = set->members[--set->count];
        set->members[set->places[id]] = last;
        set->places[last] = set->places[id];
    }
}

static bool makes_call(const MachineInstruction *instruction) {
    MachineOpcode opcode = instruction->opcode;
    return machine_opcode_has(opcode, MACHINE_IS_CALL) || opcode == MACHINE_POLL ||
           (opcode >= MACHINE_ATOMIC_ADD && opcode <= MACHINE_FENCE) || arithmetic_needs_call(instruction);
}

static void give_home(Translator *translator, uint32_t id) {
    Allocation *allocation = &translator->allocation;
    if (!allocation->registers[id].slot) {
        allocation->registers[id].slot = allocation->spill_size;
        allocation->spill_size += sizeof(Value);
    }
}

static void note_call(Translator *translator, const MachineBlock *block, const MachineInstruction *call,
                      const LiveSet *live) {
    IdList *outliving = &translator->outliving[call->position / 2];
    outliving->items = COMPILATION_NEW(translator->compilation, uint32_t, live->count);
    // A value that many slow paths would each have to save is better stored once, for the code's size.
    float frequency =
        call->opcode == MACHINE_POLL || block->frequency < MACHINE_COLD ? MACHINE_COLD : block->frequency;
    for (uint32_t i = 0; i < live->count; i++) {
        outliving->items[outliving->count++] = live->members[i];
        translator->variables[live->members[i]].call_frequency += frequency;
        give_home(translator, live->members[i]);
    }
    translator->is_always_linked |= call->state && frequency >= 0.5F;
}

// Returns how many values its calls and traps save in all.
static size_t analyze_block(Translator *translator, const MachineBlock *block, LiveSet *live,
                            MachineInstruction **order) {
    size_t count = 0, saves = 0;
    live->count = 0;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const IdList *live_in = &translator->allocation.blocks[block->successors[i]->order].live_in;
        for (uint32_t j = 0; j < live_in->count; j++)
            set_add(live, live_in->items[j]);
    }
    for (const EdgeMove *move = block->moves; move; move = move->next)
        set_add_operand(live, move->source);
    for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
        order[count++] = instruction;
    while (count > 0) {
        const MachineInstruction *instruction = order[--count];
        set_remove(live, instruction->result.id);
        for (uint32_t i = 0; instruction->state && i < instruction->state->uses->count; i++, saves++) {
            uint32_t id = instruction->state->uses->ids[i];
            set_add(live, id);
            give_home(translator, id);
            translator->variables[id].call_frequency += MACHINE_COLD;
        }
        if (makes_call(instruction)) {
            note_call(translator, block, instruction, live);
            saves += live->count;
        }
        for (unsigned i = 0; i < instruction->operand_count; i++)
            set_add_operand(live, instruction->operands[i]);
    }
    return saves;
}

static void choose_policy(Translator *translator, uint32_t id) {
    const VirtualRegister *value = &translator->allocation.registers[id];
    Variable *variable = &translator->variables[id];
    float use_frequency = 0, frequency = translator->function->blocks.items[value->block]->frequency;
    for (uint32_t i = 0; i < value->use_count; i++)
        use_frequency += value->uses[i].frequency;
    // Stores are cheap, and the code for saving is most of what libmir has to compile.
    enum { STORES_FOR_A_SAVE = 100 };
    variable->is_always_home = value->slot && frequency <= variable->call_frequency * STORES_FOR_A_SAVE;
    variable->is_stale = variable->stays_home =
        variable->is_always_home && use_frequency <= 4 * variable->call_frequency;
}

void variables_analyze(Translator *translator) {
    Compilation *compilation = translator->compilation;
    const MachineFunction *function = translator->function;
    uint32_t register_count = function->register_count;
    translator->allocation =
        (Allocation){.function = translator->function,
                     .registers = COMPILATION_NEW(compilation, VirtualRegister, register_count),
                     .blocks = COMPILATION_NEW(compilation, BlockAllocation, function->blocks.count),
                     .spill_size = sizeof(Value)};
    allocation_analyze(&translator->allocation);
    uint32_t instruction_count = translator->allocation.blocks[function->blocks.count - 1].end / 2;
    if (instruction_count > MAXIMUM_INSTRUCTIONS)
        compilation_bail_out(compilation, "too large for libmir");
    translator->variables = COMPILATION_NEW(compilation, Variable, register_count);
    translator->outliving = COMPILATION_NEW(compilation, IdList, instruction_count);
    MachineInstruction **order = COMPILATION_NEW(compilation, MachineInstruction *, instruction_count);
    LiveSet live = {COMPILATION_NEW(compilation, uint32_t, register_count),
                    COMPILATION_NEW(compilation, uint32_t, register_count), 0};
    size_t saves = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        saves += analyze_block(translator, function->blocks.items[i], &live, order);
        if (saves > MAXIMUM_SAVES || translator->allocation.spill_size > MAXIMUM_FRAME_SIZE)
            compilation_bail_out(compilation, "too many live values for libmir");
    }
    for (uint32_t i = 0; i < function->blocks.count; i++)
        for (const EdgeMove *move = function->blocks.items[i]->moves; move; move = move->next)
            translator->variables[move->result.id].is_phi = true;
    for (uint32_t id = 1; id < register_count; id++)
        choose_policy(translator, id);
}

static MachineType type_of(const Translator *translator, uint32_t id) {
    return translator->allocation.registers[id].type;
}

static MIR_op_t home(const Translator *translator, uint32_t id) {
    return op_memory(translator, type_of(translator, id), translator->area,
                     (int64_t)offsetof(FrameArea, homes) + translator->allocation.registers[id].slot);
}

MIR_op_t variable_register(Translator *translator, uint32_t id) {
    Variable *variable = &translator->variables[id];
    if (!variable->reg)
        variable->reg = op_new_register(translator, type_of(translator, id)).u.reg;
    return op_register(translator, variable->reg);
}

static void set_stale(Translator *translator, uint32_t id, bool is_stale) {
    Variable *variable = &translator->variables[id];
    if (variable->is_stale == is_stale)
        return;
    variable->is_stale = is_stale;
    if (is_stale != variable->stays_home)
        LIST_PUSH(translator->compilation, translator->touched, id);
}

static void load(Translator *translator, uint32_t id) {
    add_move(translator, type_of(translator, id), variable_register(translator, id), home(translator, id));
}

static void store(Translator *translator, uint32_t id) {
    add_move(translator, type_of(translator, id), home(translator, id), variable_register(translator, id));
}

static void refresh(Translator *translator, uint32_t id) {
    Variable *variable = &translator->variables[id];
    if (!variable->is_stale)
        return;
    // A new register each time leaves libmir free to put it anywhere. The edges into a phi must agree on one.
    if (variable->stays_home && !variable->is_phi)
        variable->reg = 0;
    load(translator, id);
    set_stale(translator, id, false);
}

MIR_op_t variable_use(Translator *translator, Operand operand) {
    if (operand.kind == OPERAND_REGISTER) {
        refresh(translator, operand.id);
        return variable_register(translator, operand.id);
    }
    if (operand.kind == OPERAND_ROOT)
        return add_conversion(translator, MIR_MOV, operand.type,
                              op_memory(translator, operand.type, translator->base, operand.constant));
    if (!machine_type_is_floating(operand.type))
        return op_integer(translator, operand.constant);
    MIR_op_t address = add_conversion(translator, MIR_MOV, MACHINE_INT64,
                                      op_pointer(translator, library_constant(operand.constant)));
    MIR_op_t value = op_new_register(translator, operand.type);
    add_move(translator, operand.type, value, op_memory(translator, operand.type, address.u.reg, 0));
    return value;
}

void variable_defined(Translator *translator, uint32_t id) {
    set_stale(translator, id, false);
    if (translator->variables[id].is_always_home)
        store(translator, id);
}

void variables_save(Translator *translator, const uint32_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!translator->variables[ids[i]].is_stale && !translator->variables[ids[i]].is_always_home)
            store(translator, ids[i]);
}

void variables_before_call(Translator *translator, const MachineInstruction *instruction) {
    const IdList *outliving = &translator->outliving[instruction->position / 2];
    variables_save(translator, outliving->items, outliving->count);
}

void variables_after_call(Translator *translator, const MachineInstruction *instruction) {
    const IdList *outliving = &translator->outliving[instruction->position / 2];
    for (uint32_t i = 0; i < outliving->count; i++)
        set_stale(translator, outliving->items[i], true);
}

void variables_restore(Translator *translator, const MachineInstruction *instruction) {
    const IdList *outliving = &translator->outliving[instruction->position / 2];
    for (uint32_t i = 0; i < outliving->count; i++)
        if (!translator->variables[outliving->items[i]].is_stale)
            load(translator, outliving->items[i]);
}

void variables_leave_block(Translator *translator, const MachineBlock *block) {
    for (uint32_t i = 0; i < block->successor_count && translator->touched.count; i++) {
        const IdList *live_in = &translator->allocation.blocks[block->successors[i]->order].live_in;
        for (uint32_t j = 0; j < live_in->count; j++)
            if (!translator->variables[live_in->items[j]].stays_home)
                refresh(translator, live_in->items[j]);
    }
    for (const EdgeMove *move = block->moves; move; move = move->next)
        if (move->source.kind == OPERAND_REGISTER)
            refresh(translator, move->source.id);
}

void variables_reset(Translator *translator) {
    for (uint32_t i = 0; i < translator->touched.count; i++) {
        Variable *variable = &translator->variables[translator->touched.items[i]];
        variable->is_stale = variable->stays_home;
    }
    translator->touched.count = 0;
}
