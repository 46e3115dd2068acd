// The scan that assigns registers; see allocation.h.
//
// When registers run out, the value whose next use is furthest away loses its own. A loop header first gives
// registers to all that the loop uses. If some of those values turn out not to keep them, and would be
// reloaded on the back edge, the function is scanned again without them.
#include "compiler/machine/allocation.h"

enum { MAXIMUM_SCANS = 3, USES_TO_CONSIDER = 8, LIVE_OUT = UINT32_MAX, FAR_AWAY = 1 << 28 };

typedef struct Scan {
    Allocation *allocation;
    Compilation *compilation;
    VirtualRegister *registers;
    const MachineBlock *block;
    uint32_t position;
    RegisterFile file;
    RegisterSet reserved; // what the current loop's header expects to find filled
    IdList references;    // includes all that are live
    uint32_t *live_in_of; // for each value, a stamp of the block being entered
    uint32_t stamp;
    bool wants_another;
} Scan;

static RegisterSet registers_for(MachineType type) {
    return machine_type_is_floating(type) || type >= MACHINE_VECTOR16 ? target_floating_registers
                                                                      : target_integer_registers;
}

static void occupy(Scan *scan, unsigned physical, uint32_t id) {
    scan->file.values[physical] = id;
    scan->file.occupied |= register_bit(physical);
    scan->registers[id].physical = (uint8_t)physical;
}

static void vacate(Scan *scan, unsigned physical) {
    scan->registers[scan->file.values[physical]].physical = 0;
    scan->file.values[physical] = 0;
    scan->file.occupied &= ~register_bit(physical);
}

static void transfer(Scan *scan, uint32_t id, unsigned to) {
    VirtualRegister *value = &scan->registers[id];
    LIST_PUSH(scan->compilation, scan->allocation->transfers,
              (Transfer){scan->position, id, value->physical, (uint8_t)to});
    if (value->physical)
        vacate(scan, value->physical);
    if (to)
        occupy(scan, to, id);
}

// The first use from `position` on that is not much rarer than the current block, or UINT32_MAX.
static uint32_t next_use(const Scan *scan, const VirtualRegister *value, uint32_t position) {
    uint32_t low = 0, high = value->use_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (value->uses[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint32_t i = low; i < value->use_count; i++)
        if (value->uses[i].frequency * 8 >= scan->block->frequency || i == low + USES_TO_CONSIDER)
            return value->uses[i].position;
    return UINT32_MAX;
}

static uint32_t loop_end(const Scan *scan, const MachineLoop *loop) {
    return scan->allocation->blocks[loop->last->order].end;
}

// How long the value can do without a register. FAR_AWAY and more means that the current loop does not use
// it.
static uint32_t distance_to_use(const Scan *scan, uint32_t id) {
    const VirtualRegister *value = &scan->registers[id];
    uint32_t next = next_use(scan, value, scan->position);
    const MachineLoop *loop = scan->block->loop;
    if (!loop || next < loop_end(scan, loop))
        return next - scan->position;
    uint32_t start = scan->allocation->blocks[loop->header->order].start;
    uint32_t in_next_turn = value->first < start ? next_use(scan, value, start) : UINT32_MAX;
    if (in_next_turn < scan->position)
        return loop_end(scan, loop) - scan->position + in_next_turn - start;
    return next == UINT32_MAX ? next : FAR_AWAY + next;
}

static unsigned furthest_used(const Scan *scan, RegisterSet choices) {
    unsigned best = 0;
    uint64_t best_distance = 0;
    FOR_EACH_REGISTER(physical, choices) {
        uint32_t id = scan->file.values[physical];
        uint64_t distance = distance_to_use(scan, id);
        // A value from outside the loop costs only a load; one from inside costs a store on each turn too.
        if (scan->block->loop && scan->registers[id].block < scan->block->loop->header->order)
            distance *= 3;
        if (distance >= best_distance) {
            best = physical;
            best_distance = distance;
        }
    }
    return best;
}

static unsigned hint_for(const Scan *scan, uint32_t id, RegisterSet choices) {
    const VirtualRegister *value = &scan->registers[id];
    unsigned group = scan->registers[value->leader].preferred;
    if (choices & register_bit(group))
        return group;
    return choices & register_bit(value->preferred) ? value->preferred : 0;
}

static unsigned choose_free(const Scan *scan, uint32_t id, RegisterSet choices) {
    unsigned hint = hint_for(scan, id, choices);
    if (hint)
        return hint;
    return target_cheapest_register(choices & ~scan->reserved ? choices & ~scan->reserved : choices);
}

// One of `choices` for the value, or for a constant if `id` is 0, spilling another value if need be.
static unsigned obtain(Scan *scan, uint32_t id, RegisterSet choices) {
    if (choices & ~scan->file.occupied)
        return choose_free(scan, id, choices & ~scan->file.occupied);
    unsigned physical = furthest_used(scan, choices);
    transfer(scan, scan->file.values[physical], 0);
    return physical;
}

static void note_definition(Scan *scan, uint32_t id) {
    VirtualRegister *value = &scan->registers[id];
    if (value->physical && !scan->registers[value->leader].preferred)
        scan->registers[value->leader].preferred = value->physical;
    if (value->type == MACHINE_REFERENCE)
        LIST_PUSH(scan->compilation, scan->references, id);
}

// Moves the values in `clobbers` that are needed from `needed_at` on to other registers, or to their slots.
static void rescue(Scan *scan, RegisterSet clobbers, uint32_t needed_at) {
    RegisterSet taken = clobbers | scan->file.occupied;
    FOR_EACH_REGISTER(physical, clobbers & scan->file.occupied) {
        uint32_t id = scan->file.values[physical];
        if (scan->registers[id].last_use < needed_at)
            continue;
        RegisterSet choices = registers_for(scan->registers[id].type) & ~taken;
        unsigned refuge = choices ? choose_free(scan, id, choices) : 0;
        transfer(scan, id, refuge);
        taken |= register_bit(refuge);
    }
}

// Whether an operand that could be read from its slot is used again soon enough to deserve a free register.
static bool is_worth_loading(const Scan *scan, const VirtualRegister *value) {
    const BlockAllocation *info = &scan->allocation->blocks[scan->block->order];
    uint32_t next = next_use(scan, value, scan->position + 1);
    return next < info->end && (info->next_call < scan->position || next < info->next_call);
}

// Returns the registers that the operands are in.
static RegisterSet place_operands(Scan *scan, MachineInstruction *instruction, Constraints constraints) {
    RegisterSet used = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        used |= register_bit(scan->registers[instruction->operands[i].id].physical);
    bool is_call = machine_opcode_has(instruction->opcode, MACHINE_IS_CALL);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        Operand *operand = &instruction->operands[i];
        const VirtualRegister *value = &scan->registers[operand->id];
        operand->physical = value->physical;
        if (operand->physical || operand->kind == OPERAND_NONE || is_call)
            continue;
        RegisterSet choices = registers_for(operand->type) & ~used & ~constraints.clobbers;
        if (!(constraints.in_register >> i & 1) &&
            !(operand->id && (choices & ~scan->file.occupied) && is_worth_loading(scan, value)))
            continue;
        operand->physical = (uint8_t)obtain(scan, operand->id, choices);
        used |= register_bit(operand->physical);
        if (operand->id)
            transfer(scan, operand->id, operand->physical);
    }
    return used & ~register_bit(0);
}

static bool dies_here(const Scan *scan, uint32_t id) {
    return scan->registers[id].last_use <= scan->position + 1;
}

// The register is not taken yet, since the value that dies in it may be part of the state.
static unsigned place_result(Scan *scan, const MachineInstruction *instruction, Constraints constraints,
                             RegisterSet operands) {
    uint32_t id = instruction->result.id;
    RegisterSet choices = registers_for(instruction->result.type), shared = 0, best = 0;
    if (machine_opcode_has(instruction->opcode, MACHINE_IS_CALL)) {
        FOR_EACH_REGISTER(physical, scan->file.occupied)
            if (dies_here(scan, scan->file.values[physical]))
                shared |= register_bit(physical);
    } else {
        choices &= ~constraints.clobbers;
        for (unsigned i = 0; i < instruction->operand_count; i++) {
            const Operand *operand = &instruction->operands[i];
            if (!(constraints.may_share >> i & 1) || (operand->id && !dies_here(scan, operand->id)))
                continue;
            shared |= register_bit(operand->physical);
            if (constraints.should_share >> i & 1)
                best |= register_bit(operand->physical);
        }
        choices &= ~operands | shared;
    }
    RegisterSet available = choices & (~scan->file.occupied | shared);
    if (!available)
        return obtain(scan, id, choices);
    unsigned hint = hint_for(scan, id, available);
    if (hint && (!(best & available) || best & register_bit(hint) || scan->registers[id].leader != id))
        return hint;
    return choose_free(scan, id, best & available ? best & available : available);
}

static void take_snapshot(Scan *scan, MachineInstruction *instruction) {
    const StateUses *uses = instruction->state->uses;
    Snapshot *snapshot = instruction->snapshot;
    if (!snapshot)
        snapshot = instruction->snapshot =
            compilation_allocate(scan->compilation, sizeof *snapshot + uses->count);
    for (uint32_t i = 0; i < uses->count; i++)
        snapshot->physical[i] = scan->registers[uses->ids[i]].physical;
    if (!machine_is_safepoint(instruction))
        return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scan->references.count; i++)
        if (scan->registers[scan->references.items[i]].last_use > scan->position)
            scan->references.items[count++] = scan->references.items[i];
    scan->references.count = snapshot->reference_count = count;
    if (!snapshot->references)
        snapshot->references = COMPILATION_NEW(scan->compilation, LiveReference, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = scan->references.items[i];
        snapshot->references[i] = (LiveReference){id, scan->registers[id].physical};
    }
}

static void release_if_dead(Scan *scan, uint32_t id) {
    if (scan->registers[id].physical && dies_here(scan, id))
        vacate(scan, scan->registers[id].physical);
}

static void scan_instruction(Scan *scan, MachineInstruction *instruction) {
    scan->position = instruction->position;
    Constraints constraints = target_constraints(scan->allocation->function, instruction);
    bool is_call = machine_opcode_has(instruction->opcode, MACHINE_IS_CALL);
    if (constraints.clobbers && !is_call)
        rescue(scan, constraints.clobbers, scan->position);
    RegisterSet operands = place_operands(scan, instruction, constraints);
    if (is_call)
        rescue(scan, constraints.clobbers, scan->position + 1);
    uint32_t result = instruction->result.id;
    if (result) {
        bool is_ignored = is_call && dies_here(scan, result);
        instruction->result.physical =
            is_ignored ? 0 : (uint8_t)place_result(scan, instruction, constraints, operands);
    }
    if (instruction->state) {
        take_snapshot(scan, instruction);
        for (uint32_t i = 0; i < instruction->state->uses->count; i++)
            release_if_dead(scan, instruction->state->uses->ids[i]);
    }
    for (unsigned i = 0; i < instruction->operand_count; i++)
        release_if_dead(scan, instruction->operands[i].id);
    if (result && !dies_here(scan, result)) {
        occupy(scan, instruction->result.physical, result);
        note_definition(scan, result);
    }
}

static void set_last_uses(Scan *scan, const IdList *ids, uint32_t position) {
    for (uint32_t i = 0; i < ids->count; i++)
        scan->registers[ids->items[i]].last_use = position;
}

// A use by a state counts as one position later, since the value has to outlast a call.
static void find_last_uses(Scan *scan) {
    const MachineBlock *block = scan->block;
    VirtualRegister *registers = scan->registers;
    set_last_uses(scan, &scan->allocation->blocks[block->order].phis, 0);
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        registers[instruction->result.id].last_use = 0;
        for (unsigned i = 0; i < instruction->operand_count; i++)
            registers[instruction->operands[i].id].last_use = instruction->position;
        if (instruction->state)
            for (uint32_t i = 0; i < instruction->state->uses->count; i++)
                registers[instruction->state->uses->ids[i]].last_use = instruction->position + 1;
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (i == 0 || block->successors[i] != block->successors[i - 1])
            set_last_uses(scan, &scan->allocation->blocks[block->successors[i]->order].live_in, LIVE_OUT);
    for (const EdgeMove *move = block->moves; move; move = move->next)
        registers[move->source.id].last_use = LIVE_OUT;
}

// The most frequent of the predecessors that have been scanned.
static const MachineBlock *main_predecessor(const MachineBlock *block) {
    const MachineBlock *best = NULL;
    float best_frequency = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const MachineBlock *candidate = block->predecessors[i];
        float frequency = machine_edge_frequency(candidate, block);
        if (candidate->order < block->order && (!best || frequency > best_frequency)) {
            best = candidate;
            best_frequency = frequency;
        }
    }
    return best;
}

// At a merge, a value that some predecessor has spilled is not reloaded just to be spilled at the next call.
static bool stays_spilled(const Scan *scan, uint32_t id) {
    const MachineBlock *block = scan->block;
    uint32_t next_call = scan->allocation->blocks[block->order].next_call;
    if (block->predecessor_count == 1 || next_use(scan, &scan->registers[id], scan->position) < next_call)
        return false;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const MachineBlock *other = block->predecessors[i];
        if (other->order < block->order && other->frequency * 16 > block->frequency &&
            !register_file_find(&scan->allocation->blocks[other->order].exit, id))
            return true;
    }
    return false;
}

// At the start of a block: gives the value a register, unless all of them hold something more urgent.
static void offer_register(Scan *scan, uint32_t id) {
    RegisterSet choices = registers_for(scan->registers[id].type);
    if (!(choices & ~scan->file.occupied)) {
        unsigned victim = furthest_used(scan, choices);
        if (distance_to_use(scan, scan->file.values[victim]) <= distance_to_use(scan, id))
            return;
        vacate(scan, victim);
    }
    occupy(scan, choose_free(scan, id, choices & ~scan->file.occupied), id);
}

static void place_phis(Scan *scan, const MachineBlock *predecessor) {
    const RegisterFile *before = &scan->allocation->blocks[predecessor->order].exit;
    for (const EdgeMove *move = predecessor->moves; move; move = move->next) {
        if (move->target != scan->block || move->source.kind != OPERAND_REGISTER)
            continue;
        unsigned physical = register_file_find(before, move->source.id);
        if (physical && !scan->file.values[physical] && !scan->registers[move->result.id].physical)
            occupy(scan, physical, move->result.id);
    }
    const BlockAllocation *info = &scan->allocation->blocks[scan->block->order];
    for (uint32_t i = 0; i < info->phis.count; i++) {
        const VirtualRegister *phi = &scan->registers[info->phis.items[i]];
        if (!phi->physical && next_use(scan, phi, scan->position) <= info->next_call)
            offer_register(scan, info->phis.items[i]);
    }
}

// From here on, `live_in_of` only marks the values that may have a register at the header.
static void prepare_loop(Scan *scan) {
    const BlockAllocation *info = &scan->allocation->blocks[scan->block->order];
    if (info->next_call < loop_end(scan, scan->block->loop))
        scan->stamp++;
    for (uint32_t i = 0; i < info->unwanted.count; i++)
        scan->live_in_of[info->unwanted.items[i]] = 0;
}

static void load_for_loop(Scan *scan) {
    const IdList *live_in = &scan->allocation->blocks[scan->block->order].live_in;
    for (uint32_t i = 0; i < live_in->count; i++) {
        uint32_t id = live_in->items[i];
        if (scan->live_in_of[id] == scan->stamp && !scan->registers[id].physical &&
            distance_to_use(scan, id) < FAR_AWAY)
            offer_register(scan, id);
    }
    FOR_EACH_REGISTER(physical, scan->file.occupied) {
        VirtualRegister *value = &scan->registers[scan->file.values[physical]];
        value->preferred = (uint8_t)physical;
        if (value->block == scan->block->order)
            value->leader = scan->file.values[physical];
    }
}

static void enter_block(Scan *scan) {
    const MachineBlock *block = scan->block;
    const BlockAllocation *info = &scan->allocation->blocks[block->order];
    scan->stamp++;
    for (uint32_t i = 0; i < info->live_in.count; i++) {
        uint32_t id = info->live_in.items[i];
        scan->live_in_of[id] = scan->stamp;
        if (scan->registers[id].type == MACHINE_REFERENCE)
            LIST_PUSH(scan->compilation, scan->references, id);
    }
    if (machine_is_loop_header(block))
        prepare_loop(scan);
    const MachineBlock *predecessor = main_predecessor(block);
    const RegisterFile *before = &scan->allocation->blocks[predecessor->order].exit;
    FOR_EACH_REGISTER(physical, before->occupied) {
        uint32_t id = before->values[physical];
        if (scan->live_in_of[id] == scan->stamp && !stays_spilled(scan, id))
            occupy(scan, physical, id);
    }
    if (info->phis.count)
        place_phis(scan, predecessor);
    if (machine_is_loop_header(block))
        load_for_loop(scan);
    for (uint32_t i = 0; i < info->phis.count; i++)
        note_definition(scan, info->phis.items[i]);
}

static unsigned arrival_register(const Scan *scan, const MachineInstruction *instruction) {
    if (instruction->opcode != MACHINE_PARAMETER)
        return 0;
    return target_parameter_register(scan->allocation->function, (unsigned)instruction->immediate);
}

static void enter_function(Scan *scan) {
    for (const MachineInstruction *parameter = scan->block->first; parameter; parameter = parameter->next) {
        unsigned physical = arrival_register(scan, parameter);
        if (physical) {
            occupy(scan, physical, parameter->result.id);
            note_definition(scan, parameter->result.id);
        }
    }
}

// Finds the values that a frequent back edge would have to reload.
static void review_back_edge(Scan *scan, const MachineBlock *header) {
    BlockAllocation *info = &scan->allocation->blocks[header->order];
    if (machine_edge_frequency(scan->block, header) * 4 < header->frequency)
        return;
    FOR_EACH_REGISTER(physical, info->entry.occupied) {
        uint32_t id = info->entry.values[physical];
        if (scan->registers[id].block != header->order && !scan->registers[id].physical) {
            LIST_PUSH(scan->compilation, info->unwanted, id);
            scan->wants_another = true;
        }
    }
}

static void scan_block(Scan *scan, const MachineBlock *block) {
    BlockAllocation *info = &scan->allocation->blocks[block->order];
    scan->block = block;
    scan->position = info->start;
    scan->references.count = 0;
    if (block->order == 0)
        enter_function(scan);
    else
        enter_block(scan);
    info->entry = scan->file;
    scan->reserved = block->loop ? scan->allocation->blocks[block->loop->header->order].entry.occupied : 0;
    find_last_uses(scan);
    for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
        if (!arrival_register(scan, instruction))
            scan_instruction(scan, instruction);
    info->exit = scan->file;
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (block->successors[i]->order <= block->order)
            review_back_edge(scan, block->successors[i]);
    FOR_EACH_REGISTER(physical, scan->file.occupied)
        vacate(scan, physical);
}

Allocation *machine_allocate_registers(MachineFunction *function) {
    Compilation *compilation = function->compilation;
    Allocation *allocation = COMPILATION_NEW(compilation, Allocation, 1);
    allocation->function = function;
    allocation->registers = COMPILATION_NEW(compilation, VirtualRegister, function->register_count);
    allocation->blocks = COMPILATION_NEW(compilation, BlockAllocation, function->blocks.count);
    allocation_analyze(allocation);
    Scan scan = {.allocation = allocation,
                 .compilation = compilation,
                 .registers = allocation->registers,
                 .live_in_of = COMPILATION_NEW(compilation, uint32_t, function->register_count),
                 .wants_another = true};
    for (int round = 0; round < MAXIMUM_SCANS && scan.wants_another; round++) {
        scan.wants_another = false;
        allocation->transfers.count = 0;
        for (uint32_t i = 0; i < function->blocks.count; i++)
            scan_block(&scan, function->blocks.items[i]);
    }
    allocation_resolve(allocation);
    return allocation;
}
