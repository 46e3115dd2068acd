// Facts about innermost loops, and the hoisting of array addresses out of them.
#include "compiler/machine/loops.h"

#include "compiler/machine/builder.h"

// Each hoisted address wants a register for the whole loop.
enum { MOST_HOISTED = 5 };

bool loop_gather_facts(const MachineFunction *function, LoopFacts *facts) {
    *facts = (LoopFacts){.register_count = function->register_count};
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const MachineBlock *block = function->blocks.items[i];
        if (machine_is_loop_header(block) && !block->loop->has_inner_loop)
            LIST_PUSH(function->compilation, facts->innermost, block->loop);
    }
    if (!facts->innermost.count)
        return false;
    facts->defined_in = COMPILATION_NEW(function->compilation, const MachineLoop *, function->register_count);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const MachineBlock *block = function->blocks.items[i];
        for (const MachineInstruction *instruction = block->first; instruction && block->loop;
             instruction = instruction->next)
            facts->defined_in[instruction->result.id] = block->loop;
        for (const EdgeMove *move = block->moves; move; move = move->next)
            facts->defined_in[move->result.id] = move->target->loop;
    }
    return true;
}

MachineBlock *loop_preheader(const MachineLoop *loop) {
    const MachineBlock *header = loop->header;
    MachineBlock *before = header->predecessors[0];
    for (uint32_t i = 1; i < header->predecessor_count; i++)
        if (header->predecessors[i]->loop != loop)
            return NULL;
    return !loop->has_side_entrance && before->last->opcode == MACHINE_JUMP ? before : NULL;
}

static bool can_collect(const MachineFunction *function, const MachineLoop *loop) {
    for (uint32_t i = loop->header->order; i <= loop->last->order; i++)
        for (const MachineInstruction *instruction = function->blocks.items[i]->first; instruction;
             instruction = instruction->next)
            if (machine_is_safepoint(instruction))
                return true;
    return false;
}

typedef struct Hoister {
    MachineFunction *function;
    Operand arrays[MOST_HOISTED], addresses[MOST_HOISTED];
    unsigned count;
} Hoister;

static void hoist_address(Hoister *hoister, MachineInstruction *access) {
    unsigned index = 0;
    while (index < hoister->count && !machine_same_operand(hoister->arrays[index], access->operands[0]))
        index++;
    if (index == MOST_HOISTED)
        return;
    if (index == hoister->count) {
        hoister->arrays[hoister->count++] = access->operands[0];
        hoister->addresses[index] =
            machine_address(hoister->function, machine_in_object(access->operands[0], 0));
    }
    access->space = ADDRESS_RAW;
    access->operands[0] = hoister->addresses[index];
}

static void hoist_from_loop(MachineFunction *function, const LoopFacts *facts, const MachineLoop *loop,
                            MachineBlock *preheader) {
    // The addresses are built in a block of their own, and then spliced in before the preheader's jump.
    MachineBlock addresses = {0};
    Hoister hoister = {.function = function};
    function->current = &addresses;
    for (uint32_t i = loop->header->order; i <= loop->last->order; i++) {
        const MachineBlock *block = function->blocks.items[i];
        if (block->frequency < loop->header->frequency / 4)
            continue;
        for (MachineInstruction *access = block->first; access; access = access->next)
            if ((access->opcode == MACHINE_LOAD || access->opcode == MACHINE_STORE) &&
                access->space == ADDRESS_OBJECT && access->operands[1].kind != OPERAND_NONE &&
                loop_is_invariant(facts, loop, access->operands[0]))
                hoist_address(&hoister, access);
    }
    function->current = NULL;
    if (addresses.first)
        machine_insert_before_ending(preheader, addresses.first, addresses.last);
}

void machine_hoist_addresses(MachineFunction *function) {
    LoopFacts facts;
    if (!loop_gather_facts(function, &facts))
        return;
    for (uint32_t i = 0; i < facts.innermost.count; i++) {
        const MachineLoop *loop = facts.innermost.items[i];
        MachineBlock *preheader = loop_preheader(loop);
        if (preheader && loop->header->frequency >= preheader->frequency * 3 && !can_collect(function, loop))
            hoist_from_loop(function, &facts, loop, preheader);
    }
}
