// Runs simple counted loops several turns at a time, in vector registers.
//
// A loop qualifies if it counts up by one, and its body is a straight line of array accesses at the counter
// plus something invariant, arithmetic on what they load, and integer reductions. The loop itself stays, to
// do the last turns, or all of them if the arrays overlap badly. A vector loop goes in front of it:
//
//     checks: enough turns? no harmful overlap? --no--------------------+
//     set-up: spread invariants over the lanes                          |
//     vector loop                                                       v
//     finish: fold the reductions -------------------------------> resume --> the original loop
//
// The new blocks are built as the body is read, and only linked in once all of it has been understood.
#include "compiler/machine/builder.h"
#include "compiler/machine/loops.h"
#include "compiler/machine/target.h"

enum { MOST_ACCESSES = 8, MOST_PHIS = 6, MOST_INSTRUCTIONS = 80 };

typedef enum Role {
    ROLE_UNKNOWN, // it has no vector form, which only matters if something needs one
    ROLE_INDEX,   // the counter plus an invariant; `value` is what it is in the first turn
    ROLE_LANES,
    ROLE_PARTIAL, // a reduction's share in each lane, which means nothing until it is folded
} Role;

typedef struct Translation {
    Role role;
    Operand value;
    uint32_t phi;           // of a partial value
    MachineOpcode combiner; // likewise; MOVE until the first operation
} Translation;

typedef struct Access {
    const MachineInstruction *original;
    Operand start; // the address in the first turn, without the displacement
} Access;

typedef struct LoopPhi {
    EdgeMove *entry;
    Operand next;
} LoopPhi;

typedef struct Vectorizer {
    MachineFunction *function;
    const LoopFacts *facts;
    Translation *translations; // for each register
    const MachineLoop *loop;
    MachineBlock *preheader, *checks, *setup, *body;
    LoopPhi phis[MOST_PHIS];
    Access accesses[MOST_ACCESSES];
    unsigned phi_count, access_count, lane_count;
    BasicType narrow_lane; // if all arithmetic is done in bytes or shorts; otherwise TYPE_INT
    Operand counter, limit, turn;
} Vectorizer;

#define FOR_EACH_IN_BODY(instruction, vectorizer) \
    for (const MachineInstruction *instruction = first_in_body(vectorizer); instruction->next; \
         instruction = instruction->next)

static const MachineInstruction *first_in_body(const Vectorizer *vectorizer) {
    return vectorizer->loop->last->first;
}

static BasicType lane_of(const Vectorizer *vectorizer, MachineType type) {
    switch (type) {
    case MACHINE_INT64: return TYPE_LONG;
    case MACHINE_FLOAT: return TYPE_FLOAT;
    case MACHINE_DOUBLE: return TYPE_DOUBLE;
    default: return vectorizer->narrow_lane;
    }
}

static MachineType vector_of(const Vectorizer *vectorizer, BasicType lane) {
    return vectorizer->lane_count << type_size_shift(lane) == 32 ? MACHINE_VECTOR32 : MACHINE_VECTOR16;
}

// NO_OPERAND if an operand is missing, or the processor lacks the operation.
static Operand lanewise(Vectorizer *vectorizer, MachineOpcode operation, BasicType lane, Operand left,
                        Operand right) {
    if (!left.kind || !right.kind || !target_has_lane_operation(operation, lane))
        return NO_OPERAND;
    return machine_vector(vectorizer->function, MACHINE_LANEWISE, left.type, lane, operation, left, right);
}

// The bits of a scalar in a floating register. This is done before any vector is in use.
static Operand in_floating_register(Vectorizer *vectorizer, Operand scalar) {
    MachineFunction *function = vectorizer->function;
    function->current = vectorizer->checks;
    return machine_unary(function, MACHINE_MOVE,
                         machine_type_is_wide(scalar.type) ? MACHINE_DOUBLE : MACHINE_FLOAT, scalar);
}

static Operand spread(Vectorizer *vectorizer, Operand scalar) {
    MachineFunction *function = vectorizer->function;
    BasicType lane = lane_of(vectorizer, scalar.type);
    function->current = vectorizer->checks;
    if (type_size_shift(lane) < 2) {
        Operand low =
            machine_binary(function, MACHINE_AND, scalar, machine_int32(lane == TYPE_BYTE ? 0xFF : 0xFFFF));
        scalar = machine_binary(function, MACHINE_MULTIPLY, low,
                                machine_int32(lane == TYPE_BYTE ? 0x1010101 : 0x10001));
    }
    Operand bits = in_floating_register(vectorizer, scalar);
    function->current = vectorizer->setup;
    Operand vector =
        machine_vector(function, MACHINE_SPREAD, vector_of(vectorizer, lane), lane, 0, bits, NO_OPERAND);
    function->current = vectorizer->body;
    return vector;
}

static Translation translation_of(const Vectorizer *vectorizer, Operand operand) {
    bool varies = !loop_is_invariant(vectorizer->facts, vectorizer->loop, operand);
    return varies ? vectorizer->translations[operand.id] : (Translation){0};
}

static Operand lanes_of(Vectorizer *vectorizer, Operand operand) {
    if (operand.type == MACHINE_REFERENCE)
        return NO_OPERAND;
    if (loop_is_invariant(vectorizer->facts, vectorizer->loop, operand))
        return spread(vectorizer, operand);
    const Translation *translation = &vectorizer->translations[operand.id];
    return translation->role == ROLE_LANES ? translation->value : NO_OPERAND;
}

static bool translate_index(Vectorizer *vectorizer, const MachineInstruction *sum, Translation *result) {
    if (sum->opcode != MACHINE_ADD && sum->opcode != MACHINE_SUBTRACT)
        return false;
    bool swap = sum->opcode == MACHINE_ADD && translation_of(vectorizer, sum->operands[1]).role == ROLE_INDEX;
    Translation index = translation_of(vectorizer, sum->operands[swap]);
    if (index.role != ROLE_INDEX ||
        !loop_is_invariant(vectorizer->facts, vectorizer->loop, sum->operands[!swap]))
        return false;
    vectorizer->function->current = vectorizer->checks;
    *result = (Translation){
        .role = ROLE_INDEX,
        .value = machine_binary(vectorizer->function, sum->opcode, index.value, sum->operands[!swap])};
    return true;
}

// A selection of the lesser or greater of the two values that it compares is a MINIMUM or MAXIMUM.
static MachineOpcode effective_opcode(const MachineInstruction *instruction) {
    const Operand *operands = instruction->operands;
    MachineCondition condition = instruction->condition;
    if (instruction->opcode != MACHINE_SELECT || machine_type_is_floating(operands[0].type) ||
        condition < WHEN_LESS || condition > WHEN_LESS_EQUAL)
        return instruction->opcode;
    bool takes_less = condition == WHEN_LESS || condition == WHEN_LESS_EQUAL;
    for (int swap = 0; swap <= 1; swap++)
        if (machine_same_operand(operands[2], operands[swap]) &&
            machine_same_operand(operands[3], operands[!swap]))
            return takes_less != swap ? MACHINE_MINIMUM : MACHINE_MAXIMUM;
    return MACHINE_SELECT;
}

static bool translate_reduction(Vectorizer *vectorizer, const MachineInstruction *step, Translation *result) {
    MachineOpcode operation = effective_opcode(step);
    MachineOpcode combiner = operation == MACHINE_SUBTRACT ? MACHINE_ADD : operation;
    if (combiner != MACHINE_ADD && !(combiner >= MACHINE_AND && combiner <= MACHINE_XOR) &&
        combiner != MACHINE_MINIMUM && combiner != MACHINE_MAXIMUM)
        return false;
    bool swap = operation == combiner && translation_of(vectorizer, step->operands[1]).role == ROLE_PARTIAL;
    Translation partial = translation_of(vectorizer, step->operands[swap]);
    if (partial.role != ROLE_PARTIAL || (partial.combiner != MACHINE_MOVE && partial.combiner != combiner))
        return false;
    Operand value = lanewise(vectorizer, operation, lane_of(vectorizer, step->result.type), partial.value,
                             lanes_of(vectorizer, step->operands[!swap]));
    *result = (Translation){value.kind ? ROLE_PARTIAL : ROLE_UNKNOWN, value, partial.phi, combiner};
    return true;
}

// SET and SELECT, through a mask of the lanes in which "equal" or "greater" holds.
static Operand translate_choice(Vectorizer *vectorizer, const MachineInstruction *choice) {
    const Operand *operands = choice->operands;
    MachineCondition condition = choice->condition;
    BasicType lane = lane_of(vectorizer, operands[0].type);
    if (condition > WHEN_LESS_EQUAL || machine_type_is_floating(operands[0].type) ||
        choice->result.type != operands[0].type)
        return NO_OPERAND;
    bool swap = condition == WHEN_LESS || condition == WHEN_GREATER_EQUAL, negate = condition & 1;
    Operand left = lanes_of(vectorizer, operands[swap]);
    Operand mask = lanewise(vectorizer, condition <= WHEN_NOT_EQUAL ? LANES_EQUAL : LANES_GREATER, lane, left,
                            lanes_of(vectorizer, operands[!swap]));
    bool is_set = choice->opcode == MACHINE_SET;
    Operand inside = lanes_of(vectorizer, is_set ? machine_int32(!negate) : operands[2 + negate]);
    Operand outside = lanes_of(vectorizer, is_set ? machine_int32(negate) : operands[3 - negate]);
    Operand difference = lanewise(vectorizer, MACHINE_XOR, lane, inside, outside);
    return lanewise(vectorizer, MACHINE_XOR, lane, lanewise(vectorizer, MACHINE_AND, lane, difference, mask),
                    outside);
}

static Operand translate_shift(Vectorizer *vectorizer, const MachineInstruction *shift, BasicType lane) {
    MachineFunction *function = vectorizer->function;
    if (!loop_is_invariant(vectorizer->facts, vectorizer->loop, shift->operands[1]))
        return NO_OPERAND;
    function->current = vectorizer->checks;
    Operand count =
        machine_binary(function, MACHINE_AND, shift->operands[1], machine_int32(lane == TYPE_LONG ? 63 : 31));
    count =
        in_floating_register(vectorizer, machine_unary(function, MACHINE_ZERO_EXTEND, MACHINE_INT64, count));
    function->current = vectorizer->body;
    return lanewise(vectorizer, shift->opcode, lane, lanes_of(vectorizer, shift->operands[0]), count);
}

static Operand translate_conversion(Vectorizer *vectorizer, const MachineInstruction *conversion,
                                    BasicType to) {
    BasicType from = lane_of(vectorizer, conversion->operands[0].type);
    Operand value = lanes_of(vectorizer, conversion->operands[0]);
    bool is_possible = from == TYPE_INT || (from == TYPE_FLOAT && to == TYPE_DOUBLE);
    if (!value.kind || !is_possible || from == to)
        return NO_OPERAND;
    return machine_vector(vectorizer->function, MACHINE_WIDEN, vector_of(vectorizer, to), from,
                          conversion->opcode == MACHINE_ZERO_EXTEND ? TYPE_VOID : to, value, NO_OPERAND);
}

static Operand translate_sign(Vectorizer *vectorizer, const MachineInstruction *instruction, BasicType lane) {
    MachineType type = instruction->result.type;
    Operand value = lanes_of(vectorizer, instruction->operands[0]);
    bool negates = instruction->opcode == MACHINE_NEGATE;
    if (machine_type_is_floating(type)) {
        int64_t sign = type == MACHINE_DOUBLE ? INT64_MIN : INT32_MIN;
        return lanewise(vectorizer, negates ? MACHINE_XOR : MACHINE_AND, lane, value,
                        spread(vectorizer, machine_constant(type, negates ? sign : ~sign)));
    }
    Operand negative =
        lanewise(vectorizer, MACHINE_SUBTRACT, lane, spread(vectorizer, machine_constant(type, 0)), value);
    return negates ? negative : lanewise(vectorizer, MACHINE_MAXIMUM, lane, negative, value);
}

// In narrow lanes only the low bits of each value exist, so the target offers only the operations whose low
// bits depend on nothing else.
static Operand translate_arithmetic(Vectorizer *vectorizer, const MachineInstruction *instruction) {
    MachineOpcode operation = effective_opcode(instruction);
    BasicType lane = lane_of(vectorizer, instruction->result.type);
    const Operand *operands = instruction->operands;
    switch (operation) {
    case MACHINE_EXTEND_BYTE: return lane == TYPE_BYTE ? lanes_of(vectorizer, operands[0]) : NO_OPERAND;
    case MACHINE_EXTEND_SHORT: return lane != TYPE_INT ? lanes_of(vectorizer, operands[0]) : NO_OPERAND;
    case MACHINE_CONVERT:
    case MACHINE_ZERO_EXTEND: return translate_conversion(vectorizer, instruction, lane);
    case MACHINE_SET:
    case MACHINE_SELECT: return translate_choice(vectorizer, instruction);
    case MACHINE_SHIFT_LEFT:
    case MACHINE_SHIFT_RIGHT:
    case MACHINE_SHIFT_RIGHT_UNSIGNED: return translate_shift(vectorizer, instruction, lane);
    case MACHINE_NEGATE:
    case MACHINE_ABSOLUTE: return translate_sign(vectorizer, instruction, lane);
    default:
        if (operation < MACHINE_ADD || operation > MACHINE_SQUARE_ROOT)
            return NO_OPERAND;
        Operand left = lanes_of(vectorizer, operands[0]);
        return lanewise(vectorizer, operation, lane, left,
                        operation == MACHINE_SQUARE_ROOT ? left : lanes_of(vectorizer, operands[1]));
    }
}

static Operand start_address(Vectorizer *vectorizer, const MachineInstruction *access, Operand first_index) {
    for (unsigned i = 0; i < vectorizer->access_count; i++) {
        const MachineInstruction *other = vectorizer->accesses[i].original;
        if (machine_same_operand(other->operands[0], access->operands[0]) &&
            machine_same_operand(other->operands[1], access->operands[1]) && other->shift == access->shift &&
            other->space == access->space)
            return vectorizer->accesses[i].start;
    }
    vectorizer->function->current = vectorizer->checks;
    return machine_address(vectorizer->function, (MachineAddress){access->space, access->shift, 0,
                                                                  access->operands[0], first_index});
}

static bool translate_access(Vectorizer *vectorizer, const MachineInstruction *access, Translation *result) {
    MachineFunction *function = vectorizer->function;
    Translation index = translation_of(vectorizer, access->operands[1]);
    if (index.role != ROLE_INDEX || vectorizer->access_count == MOST_ACCESSES ||
        !loop_is_invariant(vectorizer->facts, vectorizer->loop, access->operands[0]))
        return false;
    Operand start = start_address(vectorizer, access, index.value);
    vectorizer->accesses[vectorizer->access_count++] = (Access){access, start};
    function->current = vectorizer->body;
    MachineAddress address = {ADDRESS_RAW, access->shift, access->immediate, start, vectorizer->turn};
    BasicType lane = lane_of(vectorizer, machine_type_of(access->access));
    bool widens = type_size_shift(lane) != access->shift;
    if (access->opcode == MACHINE_LOAD) {
        *result = (Translation){.role = ROLE_LANES,
                                .value = machine_load_vector(function, vector_of(vectorizer, lane),
                                                             widens ? access->access : TYPE_INT, address)};
        return true;
    }
    Operand value = lanes_of(vectorizer, access->operands[2]);
    if (widens || !value.kind)
        return false;
    machine_store_vector(function, address, value);
    return true;
}

static bool translate_body(Vectorizer *vectorizer) {
    FOR_EACH_IN_BODY(instruction, vectorizer) {
        Translation *result = &vectorizer->translations[instruction->result.id];
        vectorizer->function->current = vectorizer->body;
        if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS)) {
            if (!translate_access(vectorizer, instruction, result))
                return false;
        } else if (!translate_index(vectorizer, instruction, result) &&
                   !translate_reduction(vectorizer, instruction, result)) {
            Operand value = translate_arithmetic(vectorizer, instruction);
            *result = (Translation){.role = value.kind ? ROLE_LANES : ROLE_UNKNOWN, .value = value};
        }
    }
    for (unsigned i = 0; i < vectorizer->phi_count; i++) {
        const LoopPhi *phi = &vectorizer->phis[i];
        Translation next = translation_of(vectorizer, phi->next);
        if (phi->entry->result.id != vectorizer->counter.id &&
            (next.role != ROLE_PARTIAL || next.phi != phi->entry->result.id || next.combiner == MACHINE_MOVE))
            return false;
    }
    return true;
}

// The header may only poll, and test `counter < limit` or `counter <= limit`. The vector loop does without
// the poll, since arrays bound its length.
static bool find_counter(Vectorizer *vectorizer) {
    const MachineLoop *loop = vectorizer->loop;
    const MachineInstruction *test = loop->header->first;
    if (test->opcode == MACHINE_POLL)
        test = test->next;
    if (test->opcode != MACHINE_BRANCH || test->operands[0].type != MACHINE_INT32)
        return false;
    MachineCondition continues = test->condition ^ (loop->header->successors[0] != loop->last);
    bool swap = continues == WHEN_GREATER || continues == WHEN_GREATER_EQUAL;
    vectorizer->counter = test->operands[swap];
    vectorizer->limit = test->operands[!swap];
    if (continues < WHEN_LESS || continues > WHEN_LESS_EQUAL ||
        !loop_is_invariant(vectorizer->facts, loop, vectorizer->limit))
        return false;
    for (const EdgeMove *move = loop->last->moves; move; move = move->next)
        if (move->result.id == vectorizer->counter.id)
            FOR_EACH_IN_BODY(step, vectorizer)
                if (step->result.id == move->source.id && step->opcode == MACHINE_ADD)
                    return step->operands[0].id == move->result.id &&
                           machine_same_operand(step->operands[1], machine_int32(1));
    return false;
}

static bool find_phis(Vectorizer *vectorizer) {
    for (EdgeMove *entry = vectorizer->preheader->moves; entry; entry = entry->next) {
        bool is_integer = entry->result.type == MACHINE_INT32 || entry->result.type == MACHINE_INT64;
        if (vectorizer->phi_count == MOST_PHIS || !is_integer)
            return false;
        for (const EdgeMove *back = vectorizer->loop->last->moves; back; back = back->next)
            if (back->result.id == entry->result.id)
                vectorizer->phis[vectorizer->phi_count++] = (LoopPhi){entry, back->source};
    }
    return true;
}

// A vector holds as many lanes as fit the widest value. Arithmetic is narrow if everything is stored narrow.
static bool choose_lanes(Vectorizer *vectorizer) {
    unsigned count = 0, access_sizes = 0, value_sizes = 0, bytes = target_vector_bytes(vectorizer->function);
    FOR_EACH_IN_BODY(instruction, vectorizer) {
        bool is_access = instruction->opcode == MACHINE_LOAD || instruction->opcode == MACHINE_STORE;
        if (++count > MOST_INSTRUCTIONS || instruction->state ||
            (is_access ? instruction->access == TYPE_REFERENCE || instruction->space > ADDRESS_REGION ||
                             instruction->shift != type_size_shift(instruction->access)
                       : machine_opcodes[instruction->opcode].flags & MACHINE_HAS_ADDRESS ||
                             !machine_opcode_has(instruction->opcode, MACHINE_IS_PURE)))
            return false;
        access_sizes |= is_access ? 1U << instruction->shift : 0;
        if (instruction->result.kind)
            value_sizes |= machine_type_size(instruction->result.type);
        value_sizes |= machine_type_is_floating(instruction->result.type); // marks that it cannot be narrow
    }
    bool is_narrow =
        (access_sizes == 1 || access_sizes == 2) && value_sizes == 4 && vectorizer->phi_count == 1;
    vectorizer->narrow_lane = !is_narrow ? TYPE_INT : access_sizes == 1 ? TYPE_BYTE : TYPE_SHORT;
    vectorizer->lane_count = bytes / (is_narrow ? access_sizes : (value_sizes | access_sizes) & 8 ? 8 : 4);
    // With two lanes, 32-bit values would fill only half of the smallest vector.
    return access_sizes && (vectorizer->lane_count > 2 || access_sizes == 8) &&
           vectorizer->loop->header->frequency >=
               vectorizer->preheader->frequency * (float)vectorizer->lane_count;
}

static void start_phis(Vectorizer *vectorizer) {
    for (unsigned i = 0; i < vectorizer->phi_count; i++) {
        const EdgeMove *entry = vectorizer->phis[i].entry;
        Translation *translation = &vectorizer->translations[entry->result.id];
        MachineType type = vector_of(vectorizer, lane_of(vectorizer, entry->result.type));
        if (entry->result.id == vectorizer->counter.id)
            *translation = (Translation){.role = ROLE_INDEX, .value = entry->source};
        else
            *translation = (Translation){ROLE_PARTIAL, machine_phi(vectorizer->function, type),
                                         entry->result.id, MACHINE_MOVE};
    }
}

// Goes on in a new block if the condition holds.
static void require(Vectorizer *vectorizer, MachineCondition condition, Operand left, Operand right,
                    MachineBlock *refused) {
    MachineBlock *next = machine_block_create(vectorizer->function, vectorizer->preheader->frequency);
    machine_branch(vectorizer->function, condition, left, right, next, refused);
    vectorizer->function->current = next;
}

// Turns run in a new order only within a vector. That matters if a later access in the body reaches what an
// earlier one reaches a few turns on. Arrays with different sizes of element never overlap.
static void require_no_overlap(Vectorizer *vectorizer, const Access *earlier, const Access *later,
                               MachineBlock *refused) {
    const MachineInstruction *first = earlier->original, *second = later->original;
    if ((first->opcode == MACHINE_LOAD && second->opcode == MACHINE_LOAD) || first->shift != second->shift)
        return;
    int64_t offset = (int64_t)second->immediate - first->immediate - 1;
    int64_t reach = ((int64_t)vectorizer->lane_count << first->shift) - 1;
    if (earlier->start.id == later->start.id && (offset < 0 || offset >= reach))
        return;
    Operand distance = machine_binary(vectorizer->function, MACHINE_SUBTRACT, later->start, earlier->start);
    require(vectorizer, WHEN_ABOVE_EQUAL,
            machine_binary(vectorizer->function, MACHINE_ADD, distance, machine_int64(offset)),
            machine_int64(reach), refused);
}

static Operand fold(Vectorizer *vectorizer, Translation partial, Operand initial) {
    MachineFunction *function = vectorizer->function;
    BasicType lane = lane_of(vectorizer, initial.type);
    Operand vector = partial.value;
    for (unsigned lanes = vectorizer->lane_count / 2; lanes; lanes /= 2) {
        Operand upper = machine_vector(function, MACHINE_LANES_DOWN, MACHINE_VECTOR16, lane,
                                       (int32_t)(lanes << type_size_shift(lane)), vector, NO_OPERAND);
        vector = lanewise(vectorizer, partial.combiner, lane, upper, vector);
    }
    return machine_binary(function, partial.combiner,
                          machine_unary(function, MACHINE_MOVE, initial.type, vector), initial);
}

// Gives the phi its value after the vector loop, in `finish`.
static Operand finish_phi(Vectorizer *vectorizer, const LoopPhi *phi, MachineBlock *finish, Operand turns) {
    MachineFunction *function = vectorizer->function;
    Operand initial = phi->entry->source;
    function->current = finish;
    if (phi->entry->result.id == vectorizer->counter.id)
        return machine_binary(function, MACHINE_ADD, initial, turns);
    Translation partial = translation_of(vectorizer, phi->next);
    bool counts_twice = partial.combiner == MACHINE_ADD || partial.combiner == MACHINE_XOR;
    Operand accumulator = vectorizer->translations[phi->entry->result.id].value;
    machine_edge_move(function, vectorizer->setup, vectorizer->body, accumulator,
                      spread(vectorizer, counts_twice ? machine_constant(initial.type, 0) : initial));
    machine_edge_move(function, vectorizer->body, vectorizer->body, accumulator, partial.value);
    function->current = finish;
    return fold(vectorizer, partial, initial);
}

// Ends the checks, and returns the number of turns for the vector loop.
static Operand finish_checks(Vectorizer *vectorizer, MachineBlock *refused) {
    MachineFunction *function = vectorizer->function;
    function->current = vectorizer->checks;
    Operand first = vectorizer->translations[vectorizer->counter.id].value;
    require(vectorizer, WHEN_LESS, first, vectorizer->limit, refused);
    Operand turns = machine_binary(function, MACHINE_AND,
                                   machine_binary(function, MACHINE_SUBTRACT, vectorizer->limit, first),
                                   machine_int32(-(int32_t)vectorizer->lane_count));
    require(vectorizer, WHEN_GREATER, turns, machine_int32(0), refused);
    for (unsigned later = 1; later < vectorizer->access_count; later++)
        for (unsigned earlier = 0; earlier < later; earlier++)
            require_no_overlap(vectorizer, &vectorizer->accesses[earlier], &vectorizer->accesses[later],
                               refused);
    machine_jump(function, vectorizer->setup);
    return turns;
}

static void link_in(Vectorizer *vectorizer) {
    MachineFunction *function = vectorizer->function;
    MachineBlock *preheader = vectorizer->preheader, *body = vectorizer->body;
    MachineBlock *refused = machine_block_create(function, preheader->frequency / 4);
    MachineBlock *finish = machine_block_create(function, preheader->frequency);
    MachineBlock *resume = machine_block_create(function, preheader->frequency);
    function->current = body;
    Operand next_turn = machine_binary(function, MACHINE_ADD, vectorizer->turn,
                                       machine_int32((int32_t)vectorizer->lane_count));
    for (unsigned i = 0; i < vectorizer->phi_count; i++) {
        EdgeMove *entry = vectorizer->phis[i].entry;
        Operand merged = machine_phi(function, entry->result.type);
        machine_edge_move(function, refused, resume, merged, entry->source);
        machine_edge_move(function, finish, resume, merged,
                          finish_phi(vectorizer, &vectorizer->phis[i], finish, next_turn));
        entry->source = merged;
    }
    machine_effect(function, MACHINE_END_VECTORS);
    machine_jump(function, resume);
    Operand turns = finish_checks(vectorizer, refused);
    function->current = refused;
    machine_jump(function, resume);
    function->current = vectorizer->setup;
    machine_edge_move(function, vectorizer->setup, body, vectorizer->turn, machine_int32(0));
    machine_jump(function, body);
    function->current = body;
    machine_edge_move(function, body, body, vectorizer->turn, next_turn);
    machine_branch(function, WHEN_LESS, next_turn, turns, body, finish);
    function->current = resume;
    machine_jump(function, vectorizer->loop->header);
    resume->moves = preheader->moves;
    preheader->moves = NULL;
    preheader->successors[0] = vectorizer->checks;
}

static bool vectorize(Vectorizer *vectorizer) {
    MachineFunction *function = vectorizer->function;
    const MachineLoop *loop = vectorizer->loop;
    vectorizer->preheader = loop_preheader(loop);
    if (!vectorizer->preheader || loop->last->order != loop->header->order + 1 ||
        loop->last->last->opcode != MACHINE_JUMP || loop->header->moves || !find_counter(vectorizer) ||
        !find_phis(vectorizer) || !choose_lanes(vectorizer))
        return false;
    vectorizer->checks = machine_block_create(function, vectorizer->preheader->frequency);
    vectorizer->setup = machine_block_create(function, vectorizer->preheader->frequency);
    vectorizer->body = machine_block_create(function, loop->header->frequency);
    vectorizer->turn = machine_phi(function, MACHINE_INT32);
    start_phis(vectorizer);
    if (translate_body(vectorizer))
        link_in(vectorizer);
    return true;
}

bool machine_vectorize(MachineFunction *function) {
    LoopFacts facts;
    if (!loop_gather_facts(function, &facts))
        return false;
    Translation *translations = COMPILATION_NEW(function->compilation, Translation, function->register_count);
    bool has_new_blocks = false;
    for (uint32_t i = 0; i < facts.innermost.count; i++)
        has_new_blocks |= vectorize(&(Vectorizer){.function = function,
                                                  .facts = &facts,
                                                  .translations = translations,
                                                  .loop = facts.innermost.items[i]});
    return has_new_blocks;
}
