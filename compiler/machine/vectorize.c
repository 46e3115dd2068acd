// Runs simple counted loops several turns at a time, in vector registers.
//
// A counted loop (see counted_loop.h) qualifies if it counts up, and its body consists of array accesses in
// order, arithmetic on what they load, and integer reductions. Before the vector loop, checks rule out
// harmful overlaps between the arrays, and a set-up block spreads the invariants over the lanes. After it,
// the reductions are folded.
#include "compiler/machine/builder.h"
#include "compiler/machine/counted_loop.h"
#include "compiler/machine/target.h"

typedef enum Role {
    ROLE_UNKNOWN, // it has no vector form, which only matters if something needs one

    ROLE_LANES,
    ROLE_PARTIAL, // a reduction's share in each lane, which means nothing until it is folded
} Role;

typedef struct Translation {
    Role role;
    Operand value;
    uint32_t phi;           // of a partial value
    MachineOpcode combiner; // likewise; MOVE until the first operation
} Translation;

typedef struct Vectorizer {
    CountedLoop *counted;
    MachineFunction *function;
    Translation *translations; // for each register
    MachineBlock *setup, *body;
    unsigned lane_count;
    BasicType narrow_lane; // if all arithmetic is done in bytes or shorts; otherwise TYPE_INT
    Operand turn, counters;
} Vectorizer;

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
    function->current = vectorizer->counted->checks;
    return machine_unary(function, MACHINE_MOVE,
                         machine_type_is_wide(scalar.type) ? MACHINE_DOUBLE : MACHINE_FLOAT, scalar);
}

static Operand spread(Vectorizer *vectorizer, Operand scalar) {
    MachineFunction *function = vectorizer->function;
    BasicType lane = lane_of(vectorizer, scalar.type);
    function->current = vectorizer->counted->checks;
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
    bool varies = counted_loop_varies(vectorizer->counted, operand);
    return varies ? vectorizer->translations[operand.id] : (Translation){0};
}

// The counter as a value: consecutive numbers, which go up by the number of lanes in each turn.
static Operand counter_lanes(Vectorizer *vectorizer) {
    MachineFunction *function = vectorizer->function;
    if (vectorizer->counters.kind || vectorizer->narrow_lane != TYPE_INT)
        return vectorizer->counters;
    Operand first = spread(vectorizer, vectorizer->counted->first);
    Operand stride = spread(vectorizer, machine_int32((int32_t)vectorizer->lane_count));
    Operand counters = vectorizer->counters = machine_phi(function, first.type);
    machine_edge_move(function, vectorizer->body, vectorizer->body, counters,
                      lanewise(vectorizer, MACHINE_ADD, TYPE_INT, counters, stride));
    Operand bytes = in_floating_register(vectorizer, machine_int64(0x0706050403020100));
    function->current = vectorizer->setup;
    Operand offsets =
        machine_vector(function, MACHINE_WIDEN, first.type, TYPE_BOOLEAN, TYPE_INT, bytes, NO_OPERAND);
    machine_edge_move(function, vectorizer->setup, vectorizer->body, counters,
                      lanewise(vectorizer, MACHINE_ADD, TYPE_INT, first, offsets));
    function->current = vectorizer->body;
    return counters;
}

static Operand lanes_of(Vectorizer *vectorizer, Operand operand) {
    if (operand.type == MACHINE_REFERENCE)
        return NO_OPERAND;
    if (!counted_loop_varies(vectorizer->counted, operand))
        return spread(vectorizer, operand);
    if (operand.id == vectorizer->counted->counter.id)
        return counter_lanes(vectorizer);
    const Translation *translation = &vectorizer->translations[operand.id];
    return translation->role == ROLE_LANES ? translation->value : NO_OPERAND;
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
    if (counted_loop_varies(vectorizer->counted, shift->operands[1]))
        return NO_OPERAND;
    function->current = vectorizer->counted->checks;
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

static Operand translate_extension(Vectorizer *vectorizer, Operand operand, int bits) {
    BasicType lane = vectorizer->narrow_lane;
    Operand value = lanes_of(vectorizer, operand);
    if (8 << type_size_shift(lane) <= bits)
        return value;
    Operand count = in_floating_register(vectorizer, machine_int64(32 - bits));
    vectorizer->function->current = vectorizer->body;
    return lanewise(vectorizer, MACHINE_SHIFT_RIGHT, lane,
                    lanewise(vectorizer, MACHINE_SHIFT_LEFT, lane, value, count), count);
}

// In narrow lanes only the low bits of each value exist, so the target offers only the operations whose low
// bits depend on nothing else.
static Operand translate_arithmetic(Vectorizer *vectorizer, const MachineInstruction *instruction) {
    MachineOpcode operation = effective_opcode(instruction);
    BasicType lane = lane_of(vectorizer, instruction->result.type);
    const Operand *operands = instruction->operands;
    switch (operation) {
    case MACHINE_EXTEND_BYTE: return translate_extension(vectorizer, operands[0], 8);
    case MACHINE_EXTEND_SHORT: return translate_extension(vectorizer, operands[0], 16);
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

static bool translate_access(Vectorizer *vectorizer, const MachineInstruction *access, Translation *result) {
    MachineFunction *function = vectorizer->function;
    const Stream *stream = counted_loop_stream(vectorizer->counted, access);
    if (!stream)
        return false;
    MachineAddress address = {ADDRESS_RAW, access->shift, access->immediate, stream->start, vectorizer->turn};
    BasicType lane = lane_of(vectorizer, machine_type_of(access->access));
    bool widens = type_size_shift(lane) != access->shift;
    if (access->opcode == MACHINE_LOAD) {
        *result = (Translation){.role = ROLE_LANES,
                                .value = machine_load_vector(function, vector_of(vectorizer, lane),
                                                             widens ? access->access : TYPE_INT, address)};
        return true;
    }
    Operand value = lanes_of(vectorizer, access->operands[2]);
    if (widens)
        value = lanewise(vectorizer, MACHINE_AND, lane, value,
                         spread(vectorizer, machine_int32(access->shift ? 0xFFFF : 0xFF)));
    if (!value.kind)
        return false;
    machine_store_vector(function, widens ? access->access : TYPE_INT, address, value);
    return true;
}

static bool translate_body(Vectorizer *vectorizer) {
    FOR_EACH_IN_BODY(instruction, vectorizer->counted) {
        Translation *result = &vectorizer->translations[instruction->result.id];
        vectorizer->function->current = vectorizer->body;
        if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS)) {
            if (!translate_access(vectorizer, instruction, result))
                return false;
        } else if (!translate_reduction(vectorizer, instruction, result)) {
            Operand value = translate_arithmetic(vectorizer, instruction);
            *result = (Translation){.role = value.kind ? ROLE_LANES : ROLE_UNKNOWN, .value = value};
        }
    }
    for (unsigned i = 0; i < vectorizer->counted->phi_count; i++) {
        const CountedPhi *phi = &vectorizer->counted->phis[i];
        Translation next = translation_of(vectorizer, phi->next);
        if (phi->entry->result.id != vectorizer->counted->counter.id &&
            (next.role != ROLE_PARTIAL || next.phi != phi->entry->result.id || next.combiner == MACHINE_MOVE))
            return false;
    }
    return true;
}

static bool is_element_access(const MachineInstruction *access) {
    return (access->opcode == MACHINE_LOAD || access->opcode == MACHINE_STORE) &&
           access->access != TYPE_REFERENCE && access->space <= ADDRESS_REGION &&
           access->shift == type_size_shift(access->access);
}

// A vector holds as many lanes as fit the widest value. Arithmetic is narrow if all that it reads and writes
// is.
static bool choose_lanes(Vectorizer *vectorizer, bool may_be_narrow) {
    const CountedLoop *counted = vectorizer->counted;
    unsigned access_sizes = 0, value_sizes = 0;
    bool has_floating = false;
    FOR_EACH_IN_BODY(instruction, counted) {
        if (machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS)) {
            if (!is_element_access(instruction))
                return false;
            access_sizes |= 1U << instruction->shift;
        }
        value_sizes |= machine_type_size(instruction->result.type);
        has_floating |= machine_type_is_floating(instruction->result.type);
    }
    for (unsigned i = 0; i < counted->phi_count; i++)
        if (counted->phis[i].entry->result.type > MACHINE_INT64)
            return false;
    bool is_narrow = may_be_narrow && (access_sizes == 1 || access_sizes == 2) && value_sizes == 4 &&
                     !has_floating && counted->phi_count == 1;
    vectorizer->narrow_lane = !is_narrow ? TYPE_INT : access_sizes == 1 ? TYPE_BYTE : TYPE_SHORT;
    vectorizer->lane_count =
        target_vector_bytes(vectorizer->function) / (is_narrow                          ? access_sizes
                                                     : (value_sizes | access_sizes) & 8 ? 8
                                                                                        : 4);
    // With two lanes, 32-bit values would fill only half of the smallest vector.
    return access_sizes && (vectorizer->lane_count > 2 || access_sizes == 8) &&
           counted->loop->header->frequency >= counted->preheader->frequency * (float)vectorizer->lane_count;
}

static void start_reductions(Vectorizer *vectorizer) {
    for (unsigned i = 0; i < vectorizer->counted->phi_count; i++) {
        Operand phi = vectorizer->counted->phis[i].entry->result;
        MachineType type = vector_of(vectorizer, lane_of(vectorizer, phi.type));
        if (phi.id != vectorizer->counted->counter.id)
            vectorizer->translations[phi.id] =
                (Translation){ROLE_PARTIAL, machine_phi(vectorizer->function, type), phi.id, MACHINE_MOVE};
    }
}

// Turns run in a new order only within a vector. That matters if a later access in the body reaches what an
// earlier one reaches a few turns on. Arrays with different sizes of element never overlap.
static void require_no_overlap(Vectorizer *vectorizer, const Stream *earlier, const Stream *later) {
    MachineFunction *function = vectorizer->function;
    const MachineInstruction *first = earlier->access, *second = later->access;
    if ((first->opcode == MACHINE_LOAD && second->opcode == MACHINE_LOAD) || first->shift != second->shift)
        return;
    int64_t offset = (int64_t)second->immediate - first->immediate - 1;
    int64_t reach = ((int64_t)vectorizer->lane_count << first->shift) - 1;
    if (earlier->start.id == later->start.id && (offset < 0 || offset >= reach))
        return;
    Operand distance = machine_binary(function, MACHINE_SUBTRACT, later->start, earlier->start);
    counted_loop_require(vectorizer->counted, WHEN_ABOVE_EQUAL,
                         machine_binary(function, MACHINE_ADD, distance, machine_int64(offset)),
                         machine_int64(reach));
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
static Operand finish_phi(Vectorizer *vectorizer, const CountedPhi *phi, MachineBlock *finish,
                          Operand turns) {
    MachineFunction *function = vectorizer->function;
    Operand initial = phi->entry->source;
    function->current = finish;
    if (phi->entry->result.id == vectorizer->counted->counter.id)
        return machine_same_operand(initial, machine_int32(0))
                   ? turns
                   : machine_binary(function, MACHINE_ADD, initial, turns);
    Translation partial = translation_of(vectorizer, phi->next);
    bool counts_twice = partial.combiner == MACHINE_ADD || partial.combiner == MACHINE_XOR;
    Operand accumulator = vectorizer->translations[phi->entry->result.id].value;
    machine_edge_move(function, vectorizer->setup, vectorizer->body, accumulator,
                      spread(vectorizer, counts_twice ? machine_constant(initial.type, 0) : initial));
    machine_edge_move(function, vectorizer->body, vectorizer->body, accumulator, partial.value);
    function->current = finish;
    return fold(vectorizer, partial, initial);
}

// The vector loop does without the original's poll, if it has one, since the arrays bound its length.
static void link_in(Vectorizer *vectorizer) {
    CountedLoop *counted = vectorizer->counted;
    MachineFunction *function = vectorizer->function;
    MachineBlock *body = vectorizer->body,
                 *finish = machine_block_create(function, counted->preheader->frequency);
    Operand turns = counted_loop_turns(counted, vectorizer->lane_count);
    for (unsigned later = 1; later < counted->stream_count; later++)
        for (unsigned earlier = 0; earlier < later; earlier++)
            require_no_overlap(vectorizer, &counted->streams[earlier], &counted->streams[later]);
    for (unsigned i = 0; i < counted->phi_count; i++)
        counted->phis[i].final = finish_phi(vectorizer, &counted->phis[i], finish, turns);

    function->current = vectorizer->setup;
    machine_edge_move(function, vectorizer->setup, body, vectorizer->turn, machine_int32(0));
    machine_jump(function, body);
    function->current = body;
    Operand next_turn = machine_binary(function, MACHINE_ADD, vectorizer->turn,
                                       machine_int32((int32_t)vectorizer->lane_count));
    machine_edge_move(function, body, body, vectorizer->turn, next_turn);
    machine_branch(function, WHEN_LESS, next_turn, turns, body, finish);
    function->current = finish;
    machine_effect(function, MACHINE_END_VECTORS);
    counted_loop_link(counted, vectorizer->setup);
}

// All loops share one table of translations, which is made for the first that needs it.
static bool try_lanes(CountedLoop *counted, Translation **translations, bool may_be_narrow) {
    MachineFunction *function = counted->function;
    Vectorizer vectorizer = {.counted = counted, .function = function};
    if (!choose_lanes(&vectorizer, may_be_narrow) || (may_be_narrow && vectorizer.narrow_lane == TYPE_INT))
        return false;
    counted_loop_begin(counted);
    if (!*translations)
        *translations = COMPILATION_NEW(function->compilation, Translation, counted->facts->register_count);
    vectorizer.translations = *translations;
    vectorizer.setup = machine_block_create(function, counted->preheader->frequency);
    vectorizer.body = machine_block_create(function, counted->loop->header->frequency);
    vectorizer.turn = machine_phi(function, MACHINE_INT32);
    start_reductions(&vectorizer);
    if (!translate_body(&vectorizer))
        return false;
    link_in(&vectorizer);
    return true;
}

// Narrow lanes are tried first. They fail if some high bits matter.
static void vectorize(CountedLoop *counted, void *translations) {
    if (counted->step > 0 && !try_lanes(counted, translations, true))
        try_lanes(counted, translations, false);
}

void machine_vectorize(MachineFunction *function) {
    counted_loops_improve(function, vectorize, &(Translation *){NULL});
}
