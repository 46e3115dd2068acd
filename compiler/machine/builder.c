#include "compiler/machine/builder.h"

#include <string.h>

MachineFunction *machine_function_create(Compilation *compilation) {
    MachineFunction *function = COMPILATION_NEW(compilation, MachineFunction, 1);
    function->compilation = compilation;
    function->method = compilation->method;
    function->is_loop_entry = compilation->osr_bci != NO_OSR_BCI;
    function->is_for_image = compilation->for_image;
    function->register_count = 1;
    function->current = machine_block_create(function, 1);
    return function;
}

MachineBlock *machine_block_create(MachineFunction *function, float frequency) {
    MachineBlock *block = COMPILATION_NEW(function->compilation, MachineBlock, 1);
    block->id = function->block_count++;
    block->frequency = frequency;
    LIST_PUSH(function->compilation, function->blocks, block);
    return block;
}

static Operand new_register(MachineFunction *function, MachineType type) {
    if (type == MACHINE_VOID)
        return NO_OPERAND;
    return (Operand){.kind = OPERAND_REGISTER, .type = type, .id = function->register_count++};
}

Operand machine_phi(MachineFunction *function, MachineType type) {
    return new_register(function, type);
}

void machine_edge_move(MachineFunction *function, MachineBlock *from, MachineBlock *to, Operand phi,
                       Operand source) {
    EdgeMove *move = COMPILATION_NEW(function->compilation, EdgeMove, 1);
    *move = (EdgeMove){from->moves, to, phi, source};
    from->moves = move;
}

MachineState *machine_state(MachineFunction *function, const MachineState *caller, Method *method,
                            uint32_t bci, unsigned local_count, unsigned stack_size) {
    MachineState *state = compilation_allocate(function->compilation,
                                               sizeof *state + (local_count + stack_size) * sizeof(Operand));
    state->caller = caller;
    state->method = method;
    state->bci = bci;
    state->local_count = (uint16_t)local_count;
    state->stack_size = (uint16_t)stack_size;
    return state;
}

Operand machine_object(MachineFunction *function, Class *class, uint32_t field_count) {
    MachineObject *object =
        compilation_allocate(function->compilation, sizeof *object + field_count * sizeof(MachineField));
    object->class = class;
    object->field_count = field_count;
    return (Operand){.kind = OPERAND_OBJECT, .type = MACHINE_REFERENCE, .object = object};
}

static MachineInstruction *append(MachineFunction *function, MachineOpcode opcode, MachineType type,
                                  size_t operand_count) {
    MachineInstruction *instruction = machine_instruction_create(function, opcode, operand_count);
    instruction->result = new_register(function, type);
    MachineBlock *block = function->current;
    *(block->last ? &block->last->next : &block->first) = instruction;
    block->last = instruction;
    return instruction;
}

MachineInstruction *machine_copy(MachineFunction *function, const MachineInstruction *original) {
    MachineInstruction *copy =
        append(function, original->opcode, original->result.type, original->operand_count);
    Operand result = copy->result;
    memcpy(copy, original, sizeof *copy + original->operand_count * sizeof(Operand));
    copy->next = NULL;
    copy->result = result;
    return copy;
}

Operand machine_parameter(MachineFunction *function, MachineType type, unsigned number) {
    MachineInstruction *instruction = append(function, MACHINE_PARAMETER, type, 0);
    instruction->immediate = (int32_t)number;
    return instruction->result;
}

Operand machine_unary(MachineFunction *function, MachineOpcode opcode, MachineType type, Operand value) {
    MachineInstruction *instruction = append(function, opcode, type, 1);
    instruction->operands[0] = value;
    return instruction->result;
}

Operand machine_binary(MachineFunction *function, MachineOpcode opcode, Operand left, Operand right) {
    if ((opcode == MACHINE_DIVIDE || opcode == MACHINE_REMAINDER) && !machine_type_is_floating(left.type) &&
        right.kind == OPERAND_CONSTANT && (right.constant > 1 || right.constant < -1))
        return machine_divide_by_constant(function, left, right.constant, opcode == MACHINE_REMAINDER);
    MachineInstruction *instruction =
        append(function, opcode, left.type == MACHINE_REFERENCE ? MACHINE_INT32 : left.type, 2);
    bool swap = left.kind == OPERAND_CONSTANT && machine_opcode_has(opcode, MACHINE_IS_COMMUTATIVE);
    instruction->operands[swap] = left;
    instruction->operands[!swap] = right;
    return instruction->result;
}

// Puts a constant on the right, where instructions can take one.
static MachineInstruction *append_test(MachineFunction *function, MachineOpcode opcode, MachineType type,
                                       MachineCondition condition, Operand left, Operand right) {
    MachineInstruction *instruction = append(function, opcode, type, machine_opcodes[opcode].operand_count);
    bool swap = left.kind == OPERAND_CONSTANT && opcode != MACHINE_COMPARE;
    instruction->condition = swap ? machine_mirror(condition) : condition;
    instruction->operands[swap] = left;
    instruction->operands[!swap] = right;
    return instruction;
}

Operand machine_compare(MachineFunction *function, MachineCondition less, Operand left, Operand right) {
    return append_test(function, MACHINE_COMPARE, MACHINE_INT32, less, left, right)->result;
}

Operand machine_set(MachineFunction *function, MachineCondition condition, Operand left, Operand right) {
    return append_test(function, MACHINE_SET, MACHINE_INT32, condition, left, right)->result;
}

Operand machine_select(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                       Operand if_true, Operand if_false) {
    MachineInstruction *instruction =
        append_test(function, MACHINE_SELECT, if_true.type, condition, left, right);
    instruction->operands[2] = if_true;
    instruction->operands[3] = if_false;
    return instruction->result;
}

void machine_effect(MachineFunction *function, MachineOpcode opcode) {
    append(function, opcode, MACHINE_VOID, 0);
}

// Moves a constant part of an address into the displacement, if it fits.
static void fold_into_displacement(MachineAddress *address, Operand *part, int64_t bytes) {
    int64_t sum = address->displacement + bytes;
    if (part->kind == OPERAND_CONSTANT && sum == (int32_t)sum) {
        address->displacement = (int32_t)sum;
        *part = NO_OPERAND;
    }
}

static MachineInstruction *append_access(MachineFunction *function, MachineOpcode opcode, MachineType type,
                                         BasicType access, MachineAddress address) {
    fold_into_displacement(&address, &address.index, address.index.constant * (1 << address.shift));
    if (address.space == ADDRESS_OBJECT || address.space == ADDRESS_REGION) {
        int64_t base = (uint32_t)address.base.constant;
        fold_into_displacement(&address, &address.base, address.space == ADDRESS_OBJECT ? base * 8 : base);
        if (address.base.kind == OPERAND_NONE)
            address.space = ADDRESS_REGION;
    }
    MachineInstruction *instruction = append(function, opcode, type, machine_opcodes[opcode].operand_count);
    instruction->access = access;
    instruction->space = address.space;
    instruction->shift = address.shift;
    instruction->immediate = address.displacement;
    instruction->operands[0] = address.base;
    instruction->operands[1] = address.index;
    return instruction;
}

Operand machine_address(MachineFunction *function, MachineAddress address) {
    return append_access(function, MACHINE_ADDRESS, MACHINE_INT64, TYPE_LONG, address)->result;
}

Operand machine_load(MachineFunction *function, BasicType type, MachineAddress address) {
    return append_access(function, MACHINE_LOAD, machine_type_of(type), type, address)->result;
}

void machine_store(MachineFunction *function, BasicType type, MachineAddress address, Operand value) {
    append_access(function, MACHINE_STORE, MACHINE_VOID, type, address)->operands[2] = value;
}

Operand machine_load_vector(MachineFunction *function, MachineType type, BasicType access,
                            MachineAddress address) {
    return append_access(function, MACHINE_LOAD_VECTOR, type, access, address)->result;
}

void machine_store_vector(MachineFunction *function, BasicType access, MachineAddress address,
                          Operand value) {
    append_access(function, MACHINE_STORE_VECTOR, MACHINE_VOID, access, address)->operands[2] = value;
}

Operand machine_vector(MachineFunction *function, MachineOpcode opcode, MachineType type, BasicType lane,
                       int32_t immediate, Operand left, Operand right) {
    MachineInstruction *instruction = append(function, opcode, type, machine_opcodes[opcode].operand_count);
    instruction->access = lane;
    instruction->immediate = immediate;
    instruction->operands[0] = left;
    if (instruction->operand_count > 1)
        instruction->operands[1] = right;
    return instruction->result;
}

void machine_check_null(MachineFunction *function, const MachineState *state, uint32_t trap) {
    MachineInstruction *access = function->current->last;
    CHECK(access->opcode == MACHINE_LOAD || access->opcode == MACHINE_STORE);
    access->state = state;
    access->trap = trap;
}

void machine_mark_card(MachineFunction *function, MachineAddress address) {
    append_access(function, MACHINE_MARK_CARD, MACHINE_VOID, TYPE_BYTE, address);
}

Operand machine_update(MachineFunction *function, MachineOpcode opcode, BasicType type,
                       MachineAddress address, Operand value) {
    MachineType result = opcode == MACHINE_ADD_TO_MEMORY ? MACHINE_VOID : machine_type_of(type);
    MachineInstruction *instruction = append_access(function, opcode, result, type, address);
    instruction->operands[2] = value;
    return instruction->result;
}

Operand machine_exchange(MachineFunction *function, MachineOpcode opcode, BasicType type,
                         MachineAddress address, Operand expected, Operand value) {
    MachineType result = opcode == MACHINE_COMPARE_AND_SET ? MACHINE_INT32 : machine_type_of(type);
    MachineInstruction *instruction = append_access(function, opcode, result, type, address);
    instruction->operands[2] = expected;
    instruction->operands[3] = value;
    return instruction->result;
}

void machine_guard(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                   const MachineState *state, uint32_t trap) {
    MachineInstruction *guard = append_test(function, MACHINE_GUARD, MACHINE_VOID, condition, left, right);
    guard->state = state;
    guard->trap = trap;
}

void machine_poll(MachineFunction *function, const MachineState *state) {
    append(function, MACHINE_POLL, MACHINE_VOID, 0)->state = state;
}

Operand machine_call_java(MachineFunction *function, MachineType type, Operand method_id,
                          const Operand *arguments, size_t count, const MachineState *state) {
    MachineInstruction *call = append(function, MACHINE_CALL_JAVA, type, count + 1);
    call->operands[0] = method_id;
    for (size_t i = 0; i < count; i++)
        call->operands[i + 1] = arguments[i];
    call->state = state;
    return call->result;
}

Operand machine_call_runtime(MachineFunction *function, MachineOpcode opcode, MachineType type,
                             unsigned index, const Operand *arguments, size_t count,
                             const MachineState *state) {
    MachineInstruction *call = append(function, opcode, type, count);
    for (size_t i = 0; i < count; i++)
        call->operands[i] = arguments[i];
    call->immediate = (int32_t)index;
    call->state = state;
    return call->result;
}

static MachineBlock **make_successors(MachineFunction *function, size_t count) {
    MachineBlock *block = function->current;
    block->successor_count = (uint32_t)count;
    block->successors = COMPILATION_NEW(function->compilation, MachineBlock *, count);
    return block->successors;
}

static void set_two_successors(MachineFunction *function, MachineBlock *first, MachineBlock *second) {
    MachineBlock **successors = make_successors(function, 2);
    successors[0] = first;
    successors[1] = second;
}

void machine_catch(MachineFunction *function, MachineBlock *returned, MachineBlock *thrown) {
    CHECK(machine_opcode_has(function->current->last->opcode, MACHINE_IS_CALL));
    append(function, MACHINE_CATCH, MACHINE_VOID, 0);
    set_two_successors(function, returned, thrown);
}

void machine_jump(MachineFunction *function, MachineBlock *target) {
    append(function, MACHINE_JUMP, MACHINE_VOID, 0);
    make_successors(function, 1)[0] = target;
}

void machine_branch(MachineFunction *function, MachineCondition condition, Operand left, Operand right,
                    MachineBlock *if_true, MachineBlock *if_false) {
    if (if_true == if_false) {
        machine_jump(function, if_true);
        return;
    }
    append_test(function, MACHINE_BRANCH, MACHINE_VOID, condition, left, right);
    set_two_successors(function, if_true, if_false);
}

void machine_return(MachineFunction *function, Operand value_or_none) {
    bool has_value = value_or_none.kind != OPERAND_NONE;
    MachineInstruction *instruction = append(function, MACHINE_RETURN, MACHINE_VOID, has_value);
    if (has_value)
        instruction->operands[0] = value_or_none;
}

void machine_throw(MachineFunction *function, Operand exception) {
    machine_unary(function, MACHINE_THROW, MACHINE_VOID, exception);
}

void machine_deoptimize(MachineFunction *function, const MachineState *state, uint32_t trap) {
    MachineInstruction *instruction = append(function, MACHINE_DEOPTIMIZE, MACHINE_VOID, 0);
    instruction->state = state;
    instruction->trap = trap;
}

void machine_unreachable(MachineFunction *function) {
    append(function, MACHINE_UNREACHABLE, MACHINE_VOID, 0);
}

typedef struct Cases {
    Operand value;
    const int32_t *keys;
    MachineBlock *const *targets;
    size_t count;
    MachineBlock *otherwise;
} Cases;

enum { TABLE_MINIMUM_CASES = 5, TABLE_ENTRIES_PER_CASE = 8 };

static Cases some_cases(Cases cases, size_t first, size_t count) {
    return (Cases){cases.value, cases.keys + first, cases.targets + first, count, cases.otherwise};
}

// Continues in a new block unless the condition holds.
static void branch_away(MachineFunction *function, MachineCondition condition, Operand value, int32_t key,
                        MachineBlock *target, float remaining_frequency) {
    MachineBlock *rest = machine_block_create(function, remaining_frequency);
    machine_branch(function, condition, value, machine_int32(key), target, rest);
    function->current = rest;
}

static void build_table(MachineFunction *function, Cases cases, size_t span) {
    MachineInstruction *table = append(function, MACHINE_SWITCH, MACHINE_VOID, 1);
    table->operands[0] = cases.value;
    table->immediate = cases.keys[0];
    MachineBlock **successors = make_successors(function, span + 1);
    for (size_t i = 0; i <= span; i++)
        successors[i] = cases.otherwise;
    for (size_t i = 0; i < cases.count; i++)
        successors[1 + (int64_t)cases.keys[i] - cases.keys[0]] = cases.targets[i];
}

static void build_search(MachineFunction *function, Cases cases) {
    float frequency = function->current->frequency;
    if (cases.count < TABLE_MINIMUM_CASES) {
        for (size_t i = 0; i < cases.count; i++) {
            float remaining = frequency - cases.targets[i]->frequency;
            frequency = remaining > frequency / 8 ? remaining : frequency / 8;
            branch_away(function, WHEN_EQUAL, cases.value, cases.keys[i], cases.targets[i], frequency);
        }
        machine_jump(function, cases.otherwise);
        return;
    }
    size_t span = (size_t)((int64_t)cases.keys[cases.count - 1] - cases.keys[0] + 1);
    if (span <= cases.count * TABLE_ENTRIES_PER_CASE) {
        build_table(function, cases, span);
        return;
    }
    size_t half = cases.count / 2;
    MachineBlock *upper = machine_block_create(function, frequency / 2);
    branch_away(function, WHEN_GREATER_EQUAL, cases.value, cases.keys[half], upper, frequency / 2);
    build_search(function, some_cases(cases, 0, half));
    function->current = upper;
    build_search(function, some_cases(cases, half, cases.count - half));
}

// The case that takes most of the runs and is its target's only one, or `cases.count`.
static size_t dominant_case(Cases cases, float frequency) {
    size_t found = cases.count;
    for (size_t i = 0; i < cases.count; i++) {
        if (cases.targets[i]->frequency <= frequency * 0.6F)
            continue;
        if (found != cases.count)
            return cases.count;
        found = i;
    }
    return found;
}

void machine_switch(MachineFunction *function, Operand value, const int32_t *keys,
                    MachineBlock *const *targets, size_t count, MachineBlock *otherwise) {
    Cases cases = {value, keys, targets, count, otherwise};
    float frequency = function->current->frequency;
    size_t dominant = dominant_case(cases, frequency);
    if (dominant < count && count > 1)
        branch_away(function, WHEN_EQUAL, value, keys[dominant], targets[dominant], frequency * 0.4F);
    build_search(function, cases);
}
