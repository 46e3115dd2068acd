// Turns the scan's decisions into instructions; see allocation.h.
#include "compiler/machine/allocation.h"
#include "compiler/machine/builder.h"

#include <stdlib.h>
#include <string.h>

// The moves of one edge.
typedef struct EdgeFix {
    MachineBlock *from, *to;
    MachineInstruction *moves;
} EdgeFix;

typedef struct Resolver {
    Allocation *allocation;
    Compilation *compilation;
    VirtualRegister *registers;
    LIST(EdgeFix) edges;
    LIST(Operand) pairs;  // of the edge in hand
    uint32_t *live_in_of; // for each value, 1 + the order of the latest block that it was seen to enter
} Resolver;

static Operand located(const Resolver *resolver, uint32_t id, unsigned physical) {
    return (Operand){.kind = OPERAND_REGISTER,
                     .type = resolver->registers[id].type,
                     .physical = (uint8_t)physical,
                     .id = id};
}

static void count_store(Resolver *resolver, uint32_t id, float frequency) {
    resolver->registers[id].is_spilled = true;
    // The constant speaks for the size of the code.
    resolver->registers[id].store_cost += frequency + MACHINE_COLD;
}

static void add_pair(Resolver *resolver, Operand target, Operand source) {
    if (target.physical && target.physical == source.physical)
        return;
    LIST_PUSH(resolver->compilation, resolver->pairs, target);
    LIST_PUSH(resolver->compilation, resolver->pairs, source);
}

static void find_edge_moves(Resolver *resolver, MachineBlock *from, MachineBlock *to) {
    const RegisterFile *before = &resolver->allocation->blocks[from->order].exit;
    const RegisterFile *after = &resolver->allocation->blocks[to->order].entry;
    resolver->pairs.count = 0;
    FOR_EACH_REGISTER(physical, after->occupied) {
        uint32_t id = after->values[physical];
        if (before->values[physical] != id && resolver->live_in_of[id] == to->order + 1)
            add_pair(resolver, located(resolver, id, physical),
                     located(resolver, id, register_file_find(before, id)));
    }
    FOR_EACH_REGISTER(physical, before->occupied) {
        uint32_t id = before->values[physical];
        if (after->values[physical] != id && resolver->live_in_of[id] == to->order + 1 &&
            !register_file_find(after, id)) {
            count_store(resolver, id, machine_edge_frequency(from, to));
            add_pair(resolver, located(resolver, id, 0), located(resolver, id, physical));
        }
    }
    for (const EdgeMove *move = from->moves; move; move = move->next) {
        if (move->target != to)
            continue;
        Operand source = move->source;
        if (source.kind == OPERAND_REGISTER)
            source.physical = (uint8_t)register_file_find(before, source.id);
        unsigned physical = register_file_find(after, move->result.id);
        if (!physical) {
            VirtualRegister *phi = &resolver->registers[move->result.id];
            phi->is_spilled = phi->is_stored_at_definition = true;
        }
        add_pair(resolver, located(resolver, move->result.id, physical), source);
    }
    if (!resolver->pairs.count)
        return;
    MachineInstruction *moves =
        machine_instruction_create(resolver->allocation->function, MACHINE_MOVE_ALL, resolver->pairs.count);
    memcpy(moves->operands, resolver->pairs.items, resolver->pairs.count * sizeof(Operand));
    LIST_PUSH(resolver->compilation, resolver->edges, (EdgeFix){from, to, moves});
}

static void survey_block(Resolver *resolver, MachineBlock *block, uint32_t *next_transfer) {
    const Allocation *allocation = resolver->allocation;
    const BlockAllocation *info = &allocation->blocks[block->order];
    for (; *next_transfer < allocation->transfers.count; ++*next_transfer) {
        const Transfer *transfer = &allocation->transfers.items[*next_transfer];
        if (transfer->position >= info->end)
            break;
        if (!transfer->to)
            count_store(resolver, transfer->id, block->frequency);
    }
    if (block->predecessor_count == 1 && !info->phis.count)
        return;
    for (uint32_t i = 0; i < info->live_in.count; i++)
        resolver->live_in_of[info->live_in.items[i]] = block->order + 1;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        find_edge_moves(resolver, block->predecessors[i], block);
}

static int compare_keys(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return first < second ? -1 : first > second;
}

// Values share a slot if the stretches from their first to their last positions do not overlap.
static void assign_slots(Resolver *resolver) {
    Allocation *allocation = resolver->allocation;
    LIST(uint64_t) events = {0}; // a position, whether the value ends there, and its id
    for (uint32_t id = 1; id < allocation->function->register_count; id++) {
        VirtualRegister *value = &resolver->registers[id];
        if (!value->is_spilled)
            continue;
        if (allocation->function->blocks.items[value->block]->frequency + MACHINE_COLD <= value->store_cost)
            value->is_stored_at_definition = true;
        LIST_PUSH(resolver->compilation, events, (uint64_t)value->first << 33 | id);
        LIST_PUSH(resolver->compilation, events, (uint64_t)value->last << 33 | (uint64_t)1 << 32 | id);
    }
    if (events.count)
        qsort(events.items, events.count, sizeof(uint64_t), compare_keys);
    IdList free_slots[4] = {0}; // of 4, 8, 16 and 32 bytes
    for (uint32_t i = 0; i < events.count; i++) {
        VirtualRegister *value = &resolver->registers[(uint32_t)events.items[i]];
        unsigned size = machine_type_size(value->type);
        IdList *slots = &free_slots[__builtin_ctz(size) - 2];
        if (events.items[i] >> 32 & 1) {
            LIST_PUSH(resolver->compilation, *slots, value->slot);
        } else if (slots->count) {
            value->slot = slots->items[--slots->count];
        } else {
            value->slot = allocation->spill_size;
            allocation->spill_size += align_up(size, 8);
            if (size == 4)
                LIST_PUSH(resolver->compilation, *slots, value->slot + 4);
        }
    }
}

// Returns the link after the new move.
static MachineInstruction **insert_move(Resolver *resolver, MachineInstruction **link, uint32_t id,
                                        unsigned from, unsigned to) {
    MachineInstruction *move = machine_instruction_create(resolver->allocation->function, MACHINE_MOVE, 1);
    move->result = located(resolver, id, to);
    move->operands[0] = located(resolver, id, from);
    move->next = *link;
    *link = move;
    return &move->next;
}

static void insert_transfers(Resolver *resolver, MachineBlock *block, uint32_t *next_transfer) {
    const Allocation *allocation = resolver->allocation;
    const RegisterFile *entry = &allocation->blocks[block->order].entry;
    MachineInstruction **link = &block->first;
    FOR_EACH_REGISTER(physical, entry->occupied) {
        const VirtualRegister *value = &resolver->registers[entry->values[physical]];
        if (value->block == block->order && value->is_stored_at_definition)
            link = insert_move(resolver, link, entry->values[physical], physical, 0);
    }
    while (*link) {
        MachineInstruction *instruction = *link;
        for (; *next_transfer < allocation->transfers.count; ++*next_transfer) {
            const Transfer *transfer = &allocation->transfers.items[*next_transfer];
            if (transfer->position != instruction->position)
                break;
            if (transfer->to || !resolver->registers[transfer->id].is_stored_at_definition)
                link = insert_move(resolver, link, transfer->id, transfer->from, transfer->to);
        }
        link = &instruction->next;
        Operand result = instruction->result;
        if (result.physical && resolver->registers[result.id].is_stored_at_definition)
            link = insert_move(resolver, link, result.id, result.physical, 0);
    }
}

// Drops the stores of values that are in their slots already, and returns whether any move is left.
static bool drop_needless_stores(const Resolver *resolver, MachineInstruction *moves) {
    uint16_t count = 0;
    for (unsigned i = 0; i < moves->operand_count; i += 2) {
        Operand target = moves->operands[i], source = moves->operands[i + 1];
        if (!target.physical && target.id == source.id &&
            resolver->registers[target.id].is_stored_at_definition)
            continue;
        moves->operands[count++] = target;
        moves->operands[count++] = source;
    }
    moves->operand_count = count;
    return count != 0;
}

static void insert_edge_moves(Resolver *resolver, const EdgeFix *edge) {
    MachineFunction *function = resolver->allocation->function;
    MachineBlock *block = edge->from;
    if (block->last->opcode != MACHINE_JUMP) {
        block = function->current =
            machine_block_create(function, machine_edge_frequency(edge->from, edge->to));
        block->predecessor_count = 1;
        block->loop = edge->from->loop == edge->to->loop ? edge->to->loop : NULL;
        machine_jump(function, edge->to);
        for (uint32_t i = 0; i < edge->from->successor_count; i++)
            if (edge->from->successors[i] == edge->to)
                edge->from->successors[i] = block;
    }
    machine_insert_before_ending(block, edge->moves, edge->moves);
}

void allocation_resolve(Allocation *allocation) {
    MachineFunction *function = allocation->function;
    Resolver resolver = {
        .allocation = allocation,
        .compilation = function->compilation,
        .registers = allocation->registers,
        .live_in_of = COMPILATION_NEW(function->compilation, uint32_t, function->register_count),
    };
    uint32_t surveyed = 0, inserted = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++)
        survey_block(&resolver, function->blocks.items[i], &surveyed);
    assign_slots(&resolver);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        insert_transfers(&resolver, function->blocks.items[i], &inserted);
    for (uint32_t i = 0; i < resolver.edges.count; i++)
        if (drop_needless_stores(&resolver, resolver.edges.items[i].moves))
            insert_edge_moves(&resolver, &resolver.edges.items[i]);
}
