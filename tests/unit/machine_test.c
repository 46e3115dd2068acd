// Random machine IR must give the same result, and leave the same memory, compiled as evaluated. The programs
// have more live values than there are registers, and every call that may collect moves all references.
#include "compiler/code/code.h"
#include "compiler/machine/builder.h"
#include "runtime/base/flags.h"
#include "runtime/classes/class.h"
#include "runtime/hooks.h"
#include "tests/unit/machine_evaluator.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 1500, MOST_VARIABLES = 60, TYPE_COUNT = 5, MEMORY_BYTES = 256, MOST_CASES = 7 };
enum { HELPER_MIX = CODE_RUNTIME_ENTRIES, HELPER_NEW, HELPER_IDENTIFY, HELPER_MAY_THROW, HELPER_LIMIT };

typedef struct Variables {
    Operand values[MOST_VARIABLES]; // the types take turns
} Variables;

typedef struct Generator {
    uint64_t seed;
    MachineFunction *function;
    Variables variables;
    uint64_t assignable; // a bit for each variable
    unsigned variable_count, call_rarity;
    Operand raw_memory;
} Generator;

static Method method = {.id = 1, .return_type = TYPE_LONG};
static uint8_t *memory;
// A reference is an identity plus the number of collections so far. The evaluator has none.
static uint32_t collections;

static void move_reference(Ref *slot, UNUSED void *context) {
    ++*slot;
}

static void collect(Thread *thread) {
    if (thread->frame && thread->frame->kind == FRAME_MAPPED) {
        hooks.visit_mapped_references(thread, thread->frame, move_reference, NULL);
        collections++;
    }
}

static double mix(int64_t first, double number, int32_t second, int64_t third) {
    return (double)(first * 3 + second - third) + number;
}

static Ref new_reference(Thread *thread, uint32_t first, int64_t second, uint32_t third) {
    collect(thread);
    return (uint16_t)(first + second * 3 - third) + 1 + collections;
}

static uint32_t identify(Thread *thread, Ref reference) {
    uint32_t identity = reference - collections;
    collect(thread);
    return identity;
}

static uint32_t may_throw(Thread *thread, uint32_t value) {
    collect(thread);
    thread->exception = value & 1;
    return value * 7;
}

static int64_t evaluate_call(const MachineInstruction *call, const int64_t *values) {
    switch (call->immediate) {
    case HELPER_MIX:
        return (Value){.d = mix(values[0], (Value){.j = values[1]}.d, (int32_t)values[2], values[3])}.j;
    case HELPER_NEW:
        return new_reference(current_thread, (uint32_t)values[0], values[1], (uint32_t)values[2]);
    case HELPER_IDENTIFY: return identify(current_thread, (Ref)values[0]);
    default: return may_throw(current_thread, (uint32_t)values[0]);
    }
}

static unsigned below(Generator *generator, unsigned limit) {
    generator->seed = generator->seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(generator->seed >> 33) % limit;
}

#define PICK(generator, ...) \
    ((int64_t[]){__VA_ARGS__}[below(generator, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))])

static Operand random_constant(Generator *generator, MachineType type) {
    static const double numbers[] = {0, -0.0, 1.5, -2.5, 3e9, -1e19, INFINITY, NAN};
    double number = numbers[below(generator, COUNT_OF(numbers))];
    if (machine_type_is_floating(type))
        return machine_constant(type, type == MACHINE_FLOAT ? (Value){.f = (float)number}.i
                                                            : (Value){.d = number}.j);
    return machine_constant(type, PICK(generator, 0, 1, -1, 2, 3, 5, 7, -8, 9, 100, 255, 65535, -1000003,
                                       INT32_MIN, INT32_MAX, UINT32_MAX, INT64_MIN, 0x123456789ABCDEF));
}

static unsigned random_variable(Generator *generator, MachineType type) {
    return below(generator, generator->variable_count / TYPE_COUNT) * TYPE_COUNT + type - MACHINE_INT32;
}

static Operand variable(Generator *generator, MachineType type) {
    return generator->variables.values[random_variable(generator, type)];
}

static void assign(Generator *generator, Operand value) {
    unsigned index = random_variable(generator, value.type);
    if (generator->assignable >> index & 1)
        generator->variables.values[index] = value;
}

static MachineAddress random_address(Generator *generator) {
    MachineFunction *function = generator->function;
    int32_t offset = (int32_t)region_offset(memory), displacement = (int32_t)below(generator, 8) * 8;
    Operand small =
        machine_binary(function, MACHINE_AND, variable(generator, MACHINE_INT32), machine_int32(8));
    MachineAddress addresses[] = {
        machine_in_region(NO_OPERAND, offset + displacement),
        machine_in_region(small, offset + displacement),
        machine_in_object(machine_binary(function, MACHINE_ADD, small, machine_int32(offset / 8)),
                          displacement),
        machine_in_object(machine_int32(offset / 8), displacement),
        {.space = ADDRESS_RAW, .base = generator->raw_memory, .displacement = displacement}};
    MachineAddress address = addresses[below(generator, COUNT_OF(addresses))];
    return below(generator, 2) ? address : machine_indexed(address, small, below(generator, 4));
}

static BasicType random_access(Generator *generator, MachineType type) {
    if (type == MACHINE_INT32)
        return PICK(generator, TYPE_INT, TYPE_INT, TYPE_BOOLEAN, TYPE_BYTE, TYPE_CHAR, TYPE_SHORT);
    return type == MACHINE_INT64 ? TYPE_LONG : type == MACHINE_FLOAT ? TYPE_FLOAT : TYPE_DOUBLE;
}

static Operand operand(Generator *generator, MachineType type);

// A value with one use, of the kinds that instruction selection merges.
static Operand temporary(Generator *generator, MachineType type) {
    MachineFunction *function = generator->function;
    Operand value = operand(generator, type);
    switch (below(generator, 4)) {
    case 0:
        return machine_binary(function, MACHINE_SHIFT_LEFT, value,
                              machine_int32((int32_t)below(generator, 5)));
    case 1: return machine_binary(function, MACHINE_ADD, value, operand(generator, type));
    case 2:
        return machine_binary(function, MACHINE_AND, value,
                              machine_constant(type, PICK(generator, 255, 65535)));
    default:
        if (type == MACHINE_INT64)
            return machine_unary(function, MACHINE_CONVERT, type, operand(generator, MACHINE_INT32));
        return machine_unary(function, PICK(generator, MACHINE_EXTEND_BYTE, MACHINE_EXTEND_SHORT), type,
                             value);
    }
}

static Operand operand(Generator *generator, MachineType type) {
    unsigned choice = type == MACHINE_REFERENCE ? 3 : below(generator, 7);
    if (choice == 2 && !machine_type_is_floating(type))
        return temporary(generator, type);
    if (choice == 0)
        return random_constant(generator, type);
    if (choice == 1)
        return machine_load(generator->function, random_access(generator, type), random_address(generator));
    return variable(generator, type);
}

static MachineType random_number_type(Generator *generator) {
    return PICK(generator, MACHINE_INT32, MACHINE_INT32, MACHINE_INT64, MACHINE_FLOAT, MACHINE_DOUBLE);
}

typedef struct Test {
    MachineCondition condition;
    Operand left, right;
} Test;

static Test random_test(Generator *generator) {
    MachineType type = random_number_type(generator);
    Test test = {below(generator, machine_type_is_floating(type) ? WHEN_NO_BITS : WHEN_ANY_BITS + 1),
                 operand(generator, type), operand(generator, type)};
    if (below(generator, 4))
        return test;
    Operand value = machine_type_is_floating(type) || below(generator, 2)
                        ? machine_set(generator->function, test.condition, test.left, test.right)
                        : machine_binary(generator->function, MACHINE_AND, test.left, test.right);
    return (Test){below(generator, 2), value, machine_constant(value.type, 0)};
}

// Which NaN comes out of an operation is not specified.
static Operand without_nan(Generator *generator, Operand value) {
    if (!machine_type_is_floating(value.type))
        return value;
    return machine_select(generator->function, WHEN_EQUAL, value, value, value,
                          machine_constant(value.type, 99));
}

static Operand integer_operation(Generator *generator, MachineType type) {
    MachineFunction *function = generator->function;
    MachineOpcode opcode = MACHINE_ADD + below(generator, MACHINE_EXTEND_SHORT - MACHINE_ADD + 1);
    Operand left = operand(generator, type), right = operand(generator, type);
    bool needs_wide = opcode == MACHINE_MULTIPLY_HIGH || opcode == MACHINE_MULTIPLY_HIGH_UNSIGNED;
    if ((opcode >= MACHINE_SQUARE_ROOT && opcode <= MACHINE_ROUND_EVEN) ||
        (type == MACHINE_INT64 ? opcode >= MACHINE_EXTEND_BYTE : needs_wide))
        opcode = PICK(generator, MACHINE_ADD, MACHINE_SUBTRACT, MACHINE_XOR);
    if (opcode >= MACHINE_COUNT_ONES && opcode <= MACHINE_TRAILING_ZEROS)
        return machine_unary(function, opcode, MACHINE_INT32, left);
    if (machine_opcodes[opcode].operand_count == 1)
        return machine_unary(function, opcode, type, left);
    if (opcode >= MACHINE_SHIFT_LEFT && opcode <= MACHINE_ROTATE_RIGHT)
        right = operand(generator, MACHINE_INT32);
    if (opcode >= MACHINE_DIVIDE && opcode <= MACHINE_REMAINDER_UNSIGNED && !right.constant)
        right = machine_binary(function, MACHINE_OR, right, machine_constant(type, 1));
    return machine_binary(function, opcode, left, right);
}

static Operand arithmetic(Generator *generator, MachineType type) {
    if (!machine_type_is_floating(type))
        return integer_operation(generator, type);
    MachineOpcode opcode = below(generator, 2)
                               ? MACHINE_ADD + below(generator, 4)
                               : MACHINE_MINIMUM + below(generator, MACHINE_ROUND_EVEN - MACHINE_MINIMUM + 1);
    Operand left = operand(generator, type);
    if (machine_opcodes[opcode].operand_count == 1)
        return without_nan(generator, machine_unary(generator->function, opcode, type, left));
    return without_nan(generator,
                       machine_binary(generator->function, opcode, left, operand(generator, type)));
}

static Operand conversion(Generator *generator, MachineType type) {
    MachineType from = random_number_type(generator);
    MachineOpcode opcode = below(generator, 3) && from != type ? MACHINE_CONVERT : MACHINE_MOVE;
    if (from == MACHINE_INT32 && type == MACHINE_INT64 && opcode == MACHINE_MOVE)
        opcode = MACHINE_ZERO_EXTEND;
    else if (opcode == MACHINE_MOVE && machine_type_is_floating(from) && machine_type_is_floating(type))
        from = type;
    return without_nan(generator, machine_unary(generator->function, opcode, type, operand(generator, from)));
}

static Operand comparison(Generator *generator, MachineType type) {
    Test test = random_test(generator);
    if (below(generator, 3) == 0)
        return machine_compare(generator->function, PICK(generator, WHEN_LESS, WHEN_BELOW), test.left,
                               test.right);
    if (below(generator, 2))
        return machine_set(generator->function, test.condition, test.left, test.right);
    Operand if_true = operand(generator, type);
    return machine_select(generator->function, test.condition, test.left, test.right, if_true,
                          operand(generator, type));
}

static void memory_statement(Generator *generator, MachineType type) {
    MachineFunction *function = generator->function;
    MachineAddress address = random_address(generator);
    Operand value = operand(generator, type);
    BasicType whole = type == MACHINE_INT32 ? TYPE_INT : TYPE_LONG;
    MachineOpcode opcode = MACHINE_ADD_TO_MEMORY + below(generator, 10);
    if (machine_type_is_floating(type) || opcode > MACHINE_COMPARE_AND_SET) {
        machine_store(function, random_access(generator, type), address, value);
    } else if (opcode == MACHINE_MARK_CARD) {
        Operand sum = machine_binary(function, MACHINE_ADD, machine_load(function, whole, address), value);
        machine_store(function, whole, address, sum);
    } else if (opcode >= MACHINE_COMPARE_AND_EXCHANGE) {
        Operand expected =
            below(generator, 2) ? machine_load(function, whole, address) : operand(generator, type);
        assign(generator, machine_exchange(function, opcode, whole, address, expected, value));
    } else {
        Operand old = machine_update(function, opcode, whole, address, value);
        if (old.kind != OPERAND_NONE)
            assign(generator, old);
    }
}

static Operand call(Generator *generator, MachineType type, unsigned helper, const Operand *arguments,
                    size_t count) {
    MachineState *state = machine_state(generator->function, NULL, &method, 0, 2, 0);
    state->values[0] = variable(generator, MACHINE_REFERENCE);
    state->values[1] = variable(generator, random_number_type(generator));
    MachineOpcode opcode =
        below(generator, generator->call_rarity) ? MACHINE_CALL_RARE : MACHINE_CALL_RUNTIME;
    return machine_call_runtime(generator->function, opcode, type, helper, arguments, count, state);
}

static Operand call_new(Generator *generator) {
    Operand arguments[] = {operand(generator, MACHINE_INT32), operand(generator, MACHINE_INT64),
                           operand(generator, MACHINE_INT32)};
    return call(generator, MACHINE_REFERENCE, HELPER_NEW, arguments, COUNT_OF(arguments));
}

static Operand call_statement(Generator *generator) {
    if (below(generator, 2))
        return call_new(generator);
    if (below(generator, generator->call_rarity + 1))
        return call(generator, MACHINE_INT32, HELPER_IDENTIFY,
                    (Operand[]){variable(generator, MACHINE_REFERENCE)}, 1);
    Operand arguments[] = {operand(generator, MACHINE_INT64), operand(generator, MACHINE_DOUBLE),
                           operand(generator, MACHINE_INT32), operand(generator, MACHINE_INT64)};
    return without_nan(generator, machine_call_runtime(generator->function, MACHINE_CALL_LEAF, MACHINE_DOUBLE,
                                                       HELPER_MIX, arguments, COUNT_OF(arguments), NULL));
}

static void statements(Generator *generator, int depth);

static MachineBlock *random_block(Generator *generator) {
    static const float factors[] = {1, 0.5F, 0.5F, 0.05F, 0};
    return machine_block_create(generator->function, generator->function->current->frequency *
                                                         factors[below(generator, COUNT_OF(factors))]);
}

// Fills the arms, which the current block leads to, and merges them. If `first_is_edge`, the first arm is the
// merge.
static void merge_arms(Generator *generator, MachineBlock **arms, unsigned count, bool first_is_edge,
                       int depth) {
    MachineFunction *function = generator->function;
    MachineBlock *merge =
        first_is_edge ? arms[0] : machine_block_create(function, function->current->frequency);
    MachineBlock *ends[MOST_CASES + 1] = {function->current};
    Variables before = generator->variables, after[MOST_CASES + 1] = {before};
    for (unsigned i = first_is_edge; i < count; i++) {
        function->current = arms[i];
        generator->variables = before;
        machine_store(function, TYPE_INT, machine_in_thread(offsetof(Thread, exception)), machine_int32(0));
        statements(generator, depth - 1);
        after[i] = generator->variables;
        ends[i] = function->current;
        machine_jump(function, merge);
    }
    for (unsigned index = 0; index < generator->variable_count; index++) {
        bool differs = false;
        for (unsigned i = 0; i < count; i++)
            differs |= after[i].values[index].id != before.values[index].id ||
                       after[i].values[index].constant != before.values[index].constant;
        if (!differs)
            continue;
        Operand phi = generator->variables.values[index] = machine_phi(function, before.values[index].type);
        for (unsigned i = 0; i < count; i++)
            machine_edge_move(function, ends[i], merge, phi, after[i].values[index]);
    }
    function->current = merge;
}

static void branching(Generator *generator, int depth) {
    MachineFunction *function = generator->function;
    MachineBlock *arms[MOST_CASES + 1];
    unsigned kind = below(generator, 5), count = kind == 0 ? 2 + below(generator, MOST_CASES) : 2;
    for (unsigned i = 0; i < count; i++)
        arms[i] = random_block(generator);
    if (kind == 0) {
        int32_t keys[MOST_CASES], step = (int32_t)PICK(generator, 1, 2, 1000);
        for (unsigned i = 0; i < count - 1; i++)
            keys[i] = ((int32_t)i - 2) * step;
        Operand value =
            machine_binary(function, MACHINE_REMAINDER, operand(generator, MACHINE_INT32), machine_int32(6));
        machine_switch(function, machine_binary(function, MACHINE_MULTIPLY, value, machine_int32(step)), keys,
                       arms + 1, count - 1, arms[0]);
    } else if (kind == 1) {
        call(generator, MACHINE_INT32, HELPER_MAY_THROW, (Operand[]){operand(generator, MACHINE_INT32)}, 1);
        machine_catch(function, arms[0], arms[1]);
    } else {
        Test test = random_test(generator);
        machine_branch(function, test.condition, test.left, test.right, arms[0], arms[1]);
    }
    merge_arms(generator, arms, count, kind != 0 && below(generator, 2), depth);
}

// Leaves the current block for `target`, whose phis are the assignable variables and the counter.
static void pass_loop_values(Generator *generator, MachineBlock *target, const Variables *phis,
                             Operand counter_phi, Operand counter) {
    MachineFunction *function = generator->function;
    for (unsigned i = 0; i < generator->variable_count; i++)
        if (generator->assignable >> i & 1)
            machine_edge_move(function, function->current, target, phis->values[i],
                              generator->variables.values[i]);
    machine_edge_move(function, function->current, target, counter_phi, counter);
}

// A loop of two halves. It is irreducible if it can also be entered at the second.
static void loop(Generator *generator, int depth) {
    MachineFunction *function = generator->function;
    uint64_t outer = generator->assignable;
    generator->assignable &= generator->seed >> 3;
    MachineBlock *halves[2], *exit = machine_block_create(function, function->current->frequency);
    Variables phis[2] = {generator->variables, generator->variables};
    Operand counters[2];
    bool is_irreducible = below(generator, 4) == 0;
    for (int half = 0; half < 2; half++) {
        halves[half] = machine_block_create(function, function->current->frequency * 8);
        counters[half] = machine_phi(function, MACHINE_INT32);
        for (unsigned i = 0; i < generator->variable_count; i++)
            if (generator->assignable >> i & 1)
                phis[half].values[i] = machine_phi(function, phis[half].values[i].type);
        if (half == 0 || is_irreducible)
            pass_loop_values(generator, halves[half], &phis[half], counters[half], machine_int32(0));
    }
    Test test = random_test(generator);
    machine_branch(function, test.condition, test.left, test.right, halves[0], halves[is_irreducible]);
    for (int half = 0; half < 2; half++) {
        function->current = halves[half];
        generator->variables = phis[half];
        statements(generator, depth - 1);
        Operand next = machine_binary(function, MACHINE_ADD, counters[half], machine_int32(1));
        pass_loop_values(generator, halves[!half], &phis[!half], counters[!half], next);
        if (half == 0)
            machine_jump(function, halves[1]);
        else
            machine_branch(function, WHEN_LESS, next, machine_int32(5), halves[0], exit);
    }
    function->current = exit;
    generator->assignable = outer;
}

static void statements(Generator *generator, int depth) {
    for (unsigned count = below(generator, 8); count; count--) {
        MachineType type = random_number_type(generator);
        switch (below(generator, depth > 0 ? 12 : 9)) {
        case 0: assign(generator, conversion(generator, type)); break;
        case 1:
            assign(generator, comparison(generator, below(generator, 4) ? type : MACHINE_REFERENCE));
            break;
        case 2: memory_statement(generator, type); break;
        case 3: assign(generator, call_statement(generator)); break;
        case 4: assign(generator, operand(generator, below(generator, 4) ? type : MACHINE_REFERENCE)); break;
        case 9: loop(generator, depth); break;
        case 10:
        case 11: branching(generator, depth); break;
        default: assign(generator, arithmetic(generator, type)); break;
        }
    }
}

static MachineFunction *generate(Compilation *compilation, uint64_t seed) {
    MachineFunction *function = machine_function_create(compilation);
    Generator generator = {.seed = seed, .function = function, .assignable = UINT64_MAX};
    generator.variable_count = (1 + below(&generator, MOST_VARIABLES / TYPE_COUNT)) * TYPE_COUNT;
    generator.call_rarity = (unsigned)PICK(&generator, 1, 3, 1000);
    generator.raw_memory = machine_parameter(function, MACHINE_INT64, 0);
    Operand *values = generator.variables.values;
    for (unsigned i = 0; i < generator.variable_count; i++) {
        MachineType type = MACHINE_INT32 + i % TYPE_COUNT;
        values[i] =
            type == MACHINE_REFERENCE
                ? machine_call_runtime(function, MACHINE_CALL_RARE, type, HELPER_NEW,
                                       (Operand[]){values[i - 4], values[i - 3], machine_int32(1)}, 3,
                                       machine_state(function, NULL, &method, 0, 0, 0))
                : machine_load(function, random_access(&generator, type),
                               machine_in_region(NO_OPERAND, (int32_t)(region_offset(memory) + i * 4)));
    }
    statements(&generator, 3);
    statements(&generator, 3);
    Operand hash = machine_int64(0);
    for (unsigned i = 0; i < generator.variable_count; i += 1 + below(&generator, 2)) {
        Operand value = values[i];
        if (value.type == MACHINE_REFERENCE)
            value = call(&generator, MACHINE_INT32, HELPER_IDENTIFY, &value, 1);
        hash = machine_binary(function, MACHINE_ADD,
                              machine_binary(function, MACHINE_MULTIPLY, hash, machine_int64(31)),
                              machine_unary(function, MACHINE_MOVE, MACHINE_INT64, value));
    }
    machine_return(function, hash);
    return function;
}

static void reset_world(uint64_t seed) {
    Generator generator = {.seed = ~seed};
    for (int i = 0; i < MEMORY_BYTES; i++)
        memory[i] = (uint8_t)(below(&generator, 3) ? below(&generator, 256) : 0);
    collections = 0;
}

static bool program_agrees(Thread *thread, uint64_t seed) {
    Compilation compilation = {
        .thread = thread, .method = &method, .tier = seed & 1 ? TIER_OPTIMIZED : TIER_QUICK};
    MachineFunction *function = generate(&compilation, seed);
    uint8_t expected_memory[MEMORY_BYTES];
    reset_world(seed);
    int64_t expected = machine_evaluate(thread, function, (int64_t)memory, evaluate_call);
    memcpy(expected_memory, memory, MEMORY_BYTES);

    flags_set(seed & 2 ? "+UseX86Level3" : "-UseX86Level3");
    CompiledCode *code = code_install(code_generate(function), compilation.tier);
    compilation_release(&compilation);
    reset_world(seed);
    int64_t actual = hooks.enter_loop(thread, &method, code_entry(code), (Slot *)memory).j;
    code_retire(code);
    code_sweep(thread);
    CU_ASSERT(code->state == CODE_FREED);
    return actual == expected && memcmp(expected_memory, memory, MEMORY_BYTES) == 0;
}

UNIT_VM_TEST(random_programs_run_as_evaluated) {
    static const void *table[HELPER_LIMIT] = {[HELPER_MIX] = mix,
                                              [HELPER_NEW] = new_reference,
                                              [HELPER_IDENTIFY] = identify,
                                              [HELPER_MAY_THROW] = may_throw};
    code_start(table, NULL);
    thread->runtime_table = table;
    memory = space_extend(SPACE_JIT_DATA, MEMORY_BYTES, 64);
    flags_set("+VerifyMachineIR");
    flags_set("JitCodeKilobytes=512"); // so the programs only fit if dead code is reused
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        if (!program_agrees(thread, seed)) {
            fprintf(stderr, "the program of seed %lu differs\n", seed);
            CU_FAIL("compiled code differs from the evaluator");
            return;
        }
    }
}

UNIT_VM_TEST(division_by_constants_is_exact) {
    static const int64_t samples[] = {
        2,         3,         7,         10,        641,           1 << 20,      1000003,
        INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, 1000000000000, INT64_MAX / 3};
    for (size_t i = 0; i < COUNT_OF(samples) * 8; i++) {
        MachineType type = i & 1 ? MACHINE_INT64 : MACHINE_INT32;
        int64_t divisor = machine_constant(type, i & 2 ? -samples[i / 8] : samples[i / 8]).constant;
        if (divisor >= -1 && divisor <= 1)
            continue;
        Compilation compilation = {.method = &method};
        MachineFunction *function = machine_function_create(&compilation);
        machine_return(function,
                       machine_binary(function, i & 4 ? MACHINE_REMAINDER : MACHINE_DIVIDE,
                                      machine_parameter(function, type, 0), machine_constant(type, divisor)));
        for (size_t j = 0; j < COUNT_OF(samples) * 6; j++) {
            int64_t near = samples[j / 6] + (int64_t)(j % 3) - 1;
            int64_t dividend = machine_constant(type, j & 1 ? -near : near).constant;
            int64_t actual = machine_evaluate(thread, function, dividend, NULL);
            CU_ASSERT_EQUAL(machine_constant(type, actual).constant,
                            i & 4 ? dividend % divisor : dividend / divisor);
        }
        compilation_release(&compilation);
    }
}
