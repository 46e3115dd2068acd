// What the scan needs to know beforehand. Liveness is found for one register at a time, by walking back from
// its uses to its definition, so the work is proportional to the sizes of the live sets.
#include "compiler/machine/allocation.h"

enum { MAXIMUM_LIVE_IN_TOTAL = 1 << 23 };

// A block other than its own in which a register is used.
typedef struct DistantUse {
    struct DistantUse *next;
    uint32_t block;
} DistantUse;

typedef struct Analysis {
    Allocation *allocation;
    Compilation *compilation;
    DistantUse **distant_uses; // for each register
} Analysis;

static void define(Allocation *allocation, Operand result, uint32_t block, uint32_t position) {
    VirtualRegister *value = &allocation->registers[result.id];
    value->type = result.type;
    value->leader = result.id;
    value->block = block;
    value->first = value->last = position;
}

static void count_uses(Allocation *allocation, const Operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            allocation->registers[operands[i].id].use_count++;
}

static void number_instructions(Allocation *allocation) {
    const MachineFunction *function = allocation->function;
    uint32_t position = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const MachineBlock *block = function->blocks.items[i];
        BlockAllocation *info = &allocation->blocks[i];
        info->start = position;
        info->next_call = UINT32_MAX;
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            instruction->position = position += 2;
            count_uses(allocation, instruction->operands, instruction->operand_count);
            if (instruction->result.id)
                define(allocation, instruction->result, i,
                       instruction->opcode == MACHINE_PARAMETER ? 0 : position);
            if (info->next_call == UINT32_MAX && allocation_is_full_call(instruction))
                info->next_call = position;
        }
        info->end = position += 2;
    }
}

static void find_phis(Allocation *allocation) {
    const MachineFunction *function = allocation->function;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        for (const EdgeMove *move = function->blocks.items[i]->moves; move; move = move->next) {
            count_uses(allocation, &move->source, 1);
            if (allocation->registers[move->result.id].leader)
                continue;
            BlockAllocation *target = &allocation->blocks[move->target->order];
            define(allocation, move->result, move->target->order, target->start);
            LIST_PUSH(function->compilation, target->phis, move->result.id);
        }
    }
}

static void make_room_for_uses(Allocation *allocation) {
    VirtualRegister *registers = allocation->registers;
    size_t total = 0;
    for (uint32_t id = 1; id < allocation->function->register_count; id++)
        total += registers[id].use_count;
    Use *uses = COMPILATION_NEW(allocation->function->compilation, Use, total);
    for (uint32_t id = 1; id < allocation->function->register_count; id++) {
        registers[id].uses = uses;
        uses += registers[id].use_count;
        registers[id].use_count = 0;
    }
}

static void keep_alive(Analysis *analysis, uint32_t id, uint32_t block, uint32_t position) {
    VirtualRegister *value = &analysis->allocation->registers[id];
    value->last = position;
    DistantUse **uses = &analysis->distant_uses[id];
    if (value->block != block && (!*uses || (*uses)->block != block)) {
        DistantUse *use = COMPILATION_NEW(analysis->compilation, DistantUse, 1);
        *use = (DistantUse){*uses, block};
        *uses = use;
    }
}

static void record_use(Analysis *analysis, Operand operand, const MachineBlock *block, uint32_t position) {
    if (operand.kind != OPERAND_REGISTER)
        return;
    VirtualRegister *value = &analysis->allocation->registers[operand.id];
    value->uses[value->use_count++] = (Use){position, block->frequency};
    keep_alive(analysis, operand.id, block->order, position);
}

// A value that is first used by the next call after its definition is best computed where that call wants it.
static void hint_arguments(Allocation *allocation, const MachineInstruction *call, uint32_t previous_call) {
    uint8_t registers[UINT8_MAX + 2];
    target_argument_registers(call, registers);
    for (unsigned i = 0; i < call->operand_count; i++) {
        VirtualRegister *value = &allocation->registers[call->operands[i].id];
        if (call->operands[i].kind == OPERAND_REGISTER && !value->preferred && value->first >= previous_call)
            value->preferred = registers[i];
    }
}

static void record_uses(Analysis *analysis, const MachineBlock *block, uint32_t *previous_call) {
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        for (unsigned i = 0; i < instruction->operand_count; i++)
            record_use(analysis, instruction->operands[i], block, instruction->position);
        if (instruction->state)
            for (uint32_t i = 0; i < instruction->state->uses->count; i++)
                keep_alive(analysis, instruction->state->uses->ids[i], block->order,
                           instruction->position + 1);
        if (allocation_is_full_call(instruction) && block->frequency >= MACHINE_COLD) {
            hint_arguments(analysis->allocation, instruction, *previous_call);
            *previous_call = instruction->position;
        }
    }
    for (const EdgeMove *move = block->moves; move; move = move->next)
        record_use(analysis, move->source, block, analysis->allocation->blocks[block->order].end - 1);
}

static void find_live_in_sets(Analysis *analysis) {
    Allocation *allocation = analysis->allocation;
    const MachineFunction *function = allocation->function;
    uint32_t *seen_for = COMPILATION_NEW(analysis->compilation, uint32_t, function->blocks.count);
    uint32_t *pending = COMPILATION_NEW(analysis->compilation, uint32_t, function->blocks.count);
    size_t total = 0;
    for (uint32_t id = 1; id < function->register_count; id++) {
        VirtualRegister *value = &allocation->registers[id];
        uint32_t count = 0;
        for (const DistantUse *use = analysis->distant_uses[id]; use; use = use->next) {
            seen_for[use->block] = id;
            pending[count++] = use->block;
        }
        for (; count; total++) {
            const MachineBlock *block = function->blocks.items[pending[--count]];
            if (block->order == 0 || !value->leader)
                fatal("machine register %u is used where it is not defined", id);
            LIST_PUSH(analysis->compilation, allocation->blocks[block->order].live_in, id);
            for (uint32_t i = 0; i < block->predecessor_count; i++) {
                uint32_t before = block->predecessors[i]->order;
                if (value->last < allocation->blocks[before].end)
                    value->last = allocation->blocks[before].end;
                if (before != value->block && seen_for[before] != id) {
                    seen_for[before] = id;
                    pending[count++] = before;
                }
            }
        }
        if (total > MAXIMUM_LIVE_IN_TOTAL)
            compilation_bail_out(analysis->compilation, "too many live values");
    }
}

static void follow_likeliest_successor(Allocation *allocation, const MachineBlock *block) {
    const MachineBlock *likeliest = NULL;
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (!likeliest ||
            machine_edge_frequency(block, block->successors[i]) > machine_edge_frequency(block, likeliest))
            likeliest = block->successors[i];
    BlockAllocation *info = &allocation->blocks[block->order];
    if (info->next_call == UINT32_MAX && likeliest && likeliest->order > block->order)
        info->next_call = allocation->blocks[likeliest->order].next_call;
}

// The inputs of a phi join its group, so that they try for one register. The blocks are taken from last
// to first, so that a whole chain of merges in a loop leads to the phi of its header.
static void group_phi_inputs(Allocation *allocation, const MachineBlock *block) {
    for (const EdgeMove *move = block->moves; move; move = move->next) {
        VirtualRegister *source = &allocation->registers[move->source.id];
        const MachineBlock *home = allocation->function->blocks.items[source->block];
        bool leads_loop =
            machine_is_loop_header(home) && source->first == allocation->blocks[home->order].start;
        if (move->source.kind == OPERAND_REGISTER && source->leader == move->source.id && !leads_loop)
            source->leader = allocation->registers[move->result.id].leader;
    }
}

void allocation_analyze(Allocation *allocation) {
    const MachineFunction *function = allocation->function;
    Analysis analysis = {allocation, function->compilation,
                         COMPILATION_NEW(function->compilation, DistantUse *, function->register_count)};
    number_instructions(allocation);
    find_phis(allocation);
    make_room_for_uses(allocation);
    uint32_t previous_call = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++)
        record_uses(&analysis, function->blocks.items[i], &previous_call);
    find_live_in_sets(&analysis);
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        follow_likeliest_successor(allocation, function->blocks.items[i]);
        group_phi_inputs(allocation, function->blocks.items[i]);
    }
}
