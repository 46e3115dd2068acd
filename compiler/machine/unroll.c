// Unrolls small counted loops; see counted_loop.h. The copies of the body share one test, and reach the
// elements of their arrays by displacements from one index.
#include "compiler/machine/builder.h"
#include "compiler/machine/counted_loop.h"

enum { SMALL_BODY = 12, LARGEST_BODY = 24 };

typedef struct Unroller {
    CountedLoop *counted;
    Operand turn; // an INT64 that goes with the counter, from 0
    // What the body's registers are in the copy being made.
    uint32_t originals[LARGEST_BODY + COUNTED_MOST_PHIS];
    Operand copies[LARGEST_BODY + COUNTED_MOST_PHIS];
    unsigned count;
} Unroller;

static Operand copy_of(const Unroller *unroller, Operand operand) {
    for (unsigned i = 0; i < unroller->count && operand.id; i++)
        if (unroller->originals[i] == operand.id)
            return unroller->copies[i];
    return operand;
}

static void set_copy(Unroller *unroller, Operand original, Operand copy) {
    unroller->originals[unroller->count] = original.id;
    unroller->copies[unroller->count++] = copy;
}

// `values` are those of the phis before this copy, and then after it.
static void copy_body(Unroller *unroller, int number, Operand *values) {
    CountedLoop *counted = unroller->counted;
    unroller->count = 0;
    for (unsigned i = 0; i < counted->phi_count; i++)
        set_copy(unroller, counted->phis[i].entry->result, values[i]);
    FOR_EACH_IN_BODY(original, counted) {
        bool is_access = original->opcode == MACHINE_LOAD || original->opcode == MACHINE_STORE;
        const Stream *stream = is_access ? counted_loop_stream(counted, original) : NULL;
        MachineInstruction *copy = machine_copy(counted->function, original);
        for (unsigned i = 0; i < copy->operand_count; i++)
            copy->operands[i] = copy_of(unroller, copy->operands[i]);
        if (stream && copy->immediate < INT32_MAX - 64) {
            copy->space = ADDRESS_RAW;
            copy->operands[0] = stream->start;
            copy->operands[1] = unroller->turn;
            copy->immediate += number * counted->step * (1 << copy->shift);
        }
        set_copy(unroller, original->result, copy->result);
    }
    for (unsigned i = 0; i < counted->phi_count; i++)
        values[i] = copy_of(unroller, counted->phis[i].next);
}

static void unroll(CountedLoop *counted, UNUSED void *context) {
    MachineFunction *function = counted->function;
    int factor = counted->size <= SMALL_BODY ? 4 : 2;
    float frequency = counted->loop->header->frequency;
    if (counted->polls || counted->size > LARGEST_BODY || frequency < counted->preheader->frequency * 12 ||
        frequency < 1)
        return;
    counted_loop_begin(counted);
    MachineBlock *body = machine_block_create(function, frequency / (float)factor);
    MachineBlock *finish = machine_block_create(function, counted->preheader->frequency);
    Operand turns = counted_loop_turns(counted, (unsigned)factor);
    Operand end = machine_unary(function, MACHINE_ZERO_EXTEND, MACHINE_INT64, turns);
    if (counted->step < 0)
        end = machine_unary(function, MACHINE_NEGATE, MACHINE_INT64, end);

    Unroller unroller = {.counted = counted, .turn = machine_phi(function, MACHINE_INT64)};
    Operand phis[COUNTED_MOST_PHIS], values[COUNTED_MOST_PHIS];
    for (unsigned i = 0; i < counted->phi_count; i++) {
        phis[i] = values[i] = machine_phi(function, counted->phis[i].entry->result.type);
        machine_edge_move(function, counted->checks, body, phis[i], counted->phis[i].entry->source);
    }
    function->current = body;
    for (int number = 0; number < factor; number++)
        copy_body(&unroller, number, values);
    Operand next_turn =
        machine_binary(function, MACHINE_ADD, unroller.turn, machine_int64((int64_t)factor * counted->step));
    machine_edge_move(function, counted->checks, body, unroller.turn, machine_int64(0));
    machine_edge_move(function, body, body, unroller.turn, next_turn);
    machine_branch(function, WHEN_NOT_EQUAL, next_turn, end, body, finish);

    // The counter is worked out afresh, so that it is dead in the loop unless the body needs it as a value.
    function->current = finish;
    Operand done = machine_unary(function, MACHINE_MOVE, MACHINE_INT32, next_turn);
    for (unsigned i = 0; i < counted->phi_count; i++) {
        CountedPhi *phi = &counted->phis[i];
        machine_edge_move(function, body, body, phis[i], values[i]);
        phi->final = phi->entry->result.id == counted->counter.id
                         ? machine_binary(function, MACHINE_ADD, done, counted->first)
                         : values[i];
    }
    counted_loop_link(counted, body);
}

void machine_unroll(MachineFunction *function) {
    counted_loops_improve(function, unroll, NULL);
}
