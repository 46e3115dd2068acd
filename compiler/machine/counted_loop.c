#include "compiler/machine/counted_loop.h"

#include "compiler/machine/builder.h"

enum { MOST_INSTRUCTIONS = 80 };

static const MachineInstruction *definition_in_body(const CountedLoop *counted, Operand operand) {
    FOR_EACH_IN_BODY(instruction, counted)
        if (operand.id && instruction->result.id == operand.id)
            return instruction;
    return NULL;
}

static bool is_plain(CountedLoop *counted) {
    FOR_EACH_IN_BODY(instruction, counted)
        if (++counted->size > MOST_INSTRUCTIONS || instruction->state ||
            !machine_opcode_has(instruction->opcode, MACHINE_IS_PURE | MACHINE_HAS_ADDRESS))
            return false;
    return true;
}

static bool find_phis(CountedLoop *counted) {
    for (EdgeMove *entry = counted->preheader->moves; entry; entry = entry->next) {
        if (counted->phi_count == COUNTED_MOST_PHIS)
            return false;
        for (const EdgeMove *back = counted->loop->last->moves; back; back = back->next)
            if (back->result.id == entry->result.id)
                counted->phis[counted->phi_count++] = (CountedPhi){.entry = entry, .next = back->source};
    }
    return true;
}

// Whether the limit itself gets a turn does not matter, since the original loop does the last turns.
static bool find_counter(CountedLoop *counted) {
    const MachineBlock *header = counted->loop->header;
    counted->polls = header->first->opcode == MACHINE_POLL;
    const MachineInstruction *test = counted->polls ? header->first->next : header->first;
    if (test->opcode != MACHINE_BRANCH || test->operands[0].type != MACHINE_INT32)
        return false;
    bool swap = !counted_loop_varies(counted, test->operands[0]);
    MachineCondition continues = test->condition ^ (header->successors[0] != counted->loop->last);
    counted->counter = test->operands[swap];
    counted->limit = test->operands[!swap];
    counted->step = (continues == WHEN_LESS || continues == WHEN_LESS_EQUAL) != swap ? 1 : -1;
    if (continues < WHEN_LESS || continues > WHEN_LESS_EQUAL || counted_loop_varies(counted, counted->limit))
        return false;
    for (const CountedPhi *phi = counted->phis; phi < counted->phis + counted->phi_count; phi++) {
        if (phi->entry->result.id != counted->counter.id)
            continue;
        const MachineInstruction *step = definition_in_body(counted, phi->next);
        counted->first = phi->entry->source;
        return step && step->opcode == MACHINE_ADD && step->operands[0].id == counted->counter.id &&
               machine_same_operand(step->operands[1], machine_int32(counted->step));
    }
    return false;
}

void counted_loops_improve(MachineFunction *function, void (*improve)(CountedLoop *counted, void *context),
                           void *context) {
    LoopFacts facts;
    if (!loop_gather_facts(function, &facts))
        return;
    uint32_t block_count = function->block_count;
    for (uint32_t i = 0; i < facts.innermost.count; i++) {
        const MachineLoop *loop = facts.innermost.items[i];
        if (loop->last->order != loop->header->order + 1 || loop->last->last->opcode != MACHINE_JUMP ||
            loop->header->moves)
            continue;
        CountedLoop counted = {
            .function = function, .facts = &facts, .loop = loop, .preheader = loop_preheader(loop)};
        if (counted.preheader && is_plain(&counted) && find_phis(&counted) && find_counter(&counted))
            improve(&counted, context);
    }
    if (function->block_count != block_count)
        machine_order_blocks(function);
}

void counted_loop_begin(CountedLoop *counted) {
    counted->stream_count = 0;
    counted->first_check = counted->checks =
        machine_block_create(counted->function, counted->preheader->frequency);
    counted->refused = machine_block_create(counted->function, counted->preheader->frequency / 4);
}

// What an index is in the first turn, or NO_OPERAND unless it is the counter plus invariants.
static Operand first_index(CountedLoop *counted, Operand index) {
    if (index.id == counted->counter.id)
        return counted->first;
    const MachineInstruction *sum = definition_in_body(counted, index);
    if (!sum || (sum->opcode != MACHINE_ADD && sum->opcode != MACHINE_SUBTRACT))
        return NO_OPERAND;
    bool swap = sum->opcode == MACHINE_ADD && counted_loop_varies(counted, sum->operands[1]);
    if (counted_loop_varies(counted, sum->operands[!swap]))
        return NO_OPERAND;
    Operand rest = first_index(counted, sum->operands[swap]);
    return rest.kind ? machine_binary(counted->function, sum->opcode, rest, sum->operands[!swap]) : rest;
}

static Operand start_address(CountedLoop *counted, const MachineInstruction *access) {
    for (const Stream *other = counted->streams; other < counted->streams + counted->stream_count; other++)
        if (machine_same_operand(other->access->operands[0], access->operands[0]) &&
            machine_same_operand(other->access->operands[1], access->operands[1]) &&
            other->access->shift == access->shift && other->access->space == access->space)
            return other->start;
    MachineFunction *function = counted->function;
    MachineBlock *current = function->current;
    function->current = counted->checks;
    Operand start = first_index(counted, access->operands[1]);
    if (start.kind)
        start = machine_address(
            function, (MachineAddress){access->space, access->shift, 0, access->operands[0], start});
    function->current = current;
    return start;
}

const Stream *counted_loop_stream(CountedLoop *counted, const MachineInstruction *access) {
    for (const Stream *known = counted->streams; known < counted->streams + counted->stream_count; known++)
        if (known->access == access)
            return known;
    if (counted->stream_count == COUNTED_MOST_STREAMS || counted_loop_varies(counted, access->operands[0]))
        return NULL;
    Operand start = start_address(counted, access);
    if (!start.kind)
        return NULL;
    counted->streams[counted->stream_count] = (Stream){access, start};
    return &counted->streams[counted->stream_count++];
}

void counted_loop_require(CountedLoop *counted, MachineCondition condition, Operand left, Operand right) {
    MachineFunction *function = counted->function;
    MachineBlock *next = machine_block_create(function, counted->preheader->frequency);
    function->current = counted->checks;
    machine_branch(function, condition, left, right, next, counted->refused);
    function->current = counted->checks = next;
}

Operand counted_loop_turns(CountedLoop *counted, unsigned factor) {
    MachineFunction *function = counted->function;
    Operand low = counted->step > 0 ? counted->first : counted->limit;
    Operand high = counted->step > 0 ? counted->limit : counted->first;
    function->current = counted->checks;
    if (!machine_same_operand(low, machine_int32(0))) {
        counted_loop_require(counted, WHEN_LESS, low, high);
        high = machine_binary(function, MACHINE_SUBTRACT, high, low);
    }
    Operand turns = machine_binary(function, MACHINE_AND, high, machine_int32(-(int32_t)factor));
    counted_loop_require(counted, WHEN_GREATER, turns, machine_int32(0));
    return turns;
}

void counted_loop_link(CountedLoop *counted, MachineBlock *start) {
    MachineFunction *function = counted->function;
    MachineBlock *preheader = counted->preheader, *finish = function->current;
    MachineBlock *resume = machine_block_create(function, preheader->frequency);
    for (CountedPhi *phi = counted->phis; phi < counted->phis + counted->phi_count; phi++) {
        Operand merged = machine_phi(function, phi->entry->result.type);
        machine_edge_move(function, counted->refused, resume, merged, phi->entry->source);
        machine_edge_move(function, finish, resume, merged, phi->final);
        phi->entry->source = merged;
    }
    machine_jump(function, resume);
    function->current = counted->refused;
    machine_jump(function, resume);
    function->current = counted->checks;
    machine_jump(function, start);
    function->current = resume;
    machine_jump(function, counted->loop->header);
    resume->moves = preheader->moves;
    preheader->moves = NULL;
    preheader->successors[0] = counted->first_check;
    // The original is left with too few turns for any further pass to bother.
    counted->loop->header->frequency = preheader->frequency * 2;
    counted->loop->last->frequency = preheader->frequency * 1.5F;
}
