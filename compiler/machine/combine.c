// Instruction selection by merging: an instruction whose result has one use, later in the same block, may
// become part of that use. A load only moves past instructions that neither write memory nor can collect.
#include "compiler/machine/passes.h"

#include <string.h>

typedef struct Combiner {
    MachineFunction *function;
    uint32_t *use_counts;
    MachineInstruction **definitions;
    // Instructions are numbered as they are met. These are the numbers that start the block, and the stretch
    // of it in which memory has not changed.
    uint32_t block_start, memory_start;
} Combiner;

// The instruction that computes `operand` for this one use, if it has `opcode` and comes from `start` on.
static MachineInstruction *only_for(const Combiner *combiner, Operand operand, MachineOpcode opcode,
                                    uint32_t start) {
    if (operand.kind != OPERAND_REGISTER || combiner->use_counts[operand.id] != 1)
        return NULL;
    MachineInstruction *source = combiner->definitions[operand.id];
    bool fits = source && source->opcode == opcode && source->position >= start;
    return fits && !source->state && !source->loaded_operand ? source : NULL;
}

static void absorb(Combiner *combiner, const MachineInstruction *source) {
    combiner->use_counts[source->result.id] = 0;
}

static bool is_constant(Operand operand, int64_t value) {
    return operand.kind == OPERAND_CONSTANT && operand.constant == value;
}

// (a & b) == 0, and a comparison of a comparison's result with 0.
static void merge_into_test(Combiner *combiner, MachineInstruction *test) {
    if (test->condition > WHEN_NOT_EQUAL || !is_constant(test->operands[1], 0))
        return;
    bool is_equal = test->condition == WHEN_EQUAL;
    MachineInstruction *source = only_for(combiner, test->operands[0], MACHINE_AND, combiner->block_start);
    if (source)
        test->condition = is_equal ? WHEN_NO_BITS : WHEN_ANY_BITS;
    else if ((source = only_for(combiner, test->operands[0], MACHINE_SET, combiner->block_start)))
        test->condition =
            is_equal ? machine_negate(source->condition, source->operands[0].type) : source->condition;
    else
        return;
    memcpy(test->operands, source->operands, 2 * sizeof(Operand));
    absorb(combiner, source);
}

// A load that is only masked or extended does that itself. It stays where it is, and takes over the result.
static void merge_into_load(Combiner *combiner, MachineInstruction *user) {
    MachineInstruction *load = combiner->definitions[user->operands[0].id];
    if (!load || load->opcode != MACHINE_LOAD || load->result.type != MACHINE_INT32 ||
        load->position < combiner->block_start || combiner->use_counts[load->result.id] != 1)
        return;
    if (user->opcode == MACHINE_CONVERT) {
        if (load->access != TYPE_INT || user->result.type != MACHINE_INT64)
            return;
    } else if (load->access == TYPE_BYTE && is_constant(user->operands[1], UINT8_MAX)) {
        load->access = TYPE_BOOLEAN;
    } else if (load->access == TYPE_SHORT && is_constant(user->operands[1], UINT16_MAX)) {
        load->access = TYPE_CHAR;
    } else {
        return;
    }
    absorb(combiner, load);
    Operand unused = load->result;
    load->result = user->result;
    user->result = unused;
    combiner->definitions[load->result.id] = load;
}

// a + (b << c) and (a + b) + c, for a constant c, are addresses in all but name.
static void merge_into_sum(Combiner *combiner, MachineInstruction *sum) {
    for (int index = 0; index < 2 && !machine_type_is_floating(sum->result.type); index++) {
        Operand other = sum->operands[!index];
        bool is_scaled = other.kind == OPERAND_REGISTER;
        const MachineInstruction *inner =
            only_for(combiner, sum->operands[index], is_scaled ? MACHINE_SHIFT_LEFT : MACHINE_ADD,
                     combiner->block_start);
        if (!inner || inner->operands[0].kind != OPERAND_REGISTER)
            continue;
        Operand constant = is_scaled ? inner->operands[1] : other;
        if (constant.kind != OPERAND_CONSTANT ||
            (is_scaled ? (uint64_t)constant.constant > 3
                       : constant.constant != (int32_t)constant.constant ||
                             inner->operands[1].kind != OPERAND_REGISTER))
            continue;
        sum->opcode = MACHINE_ADDRESS;
        sum->space = ADDRESS_RAW;
        sum->access = TYPE_INT;
        sum->shift = is_scaled ? (uint8_t)constant.constant : 0;
        sum->immediate = is_scaled ? 0 : (int32_t)constant.constant;
        sum->operands[0] = is_scaled ? other : inner->operands[1];
        sum->operands[1] = inner->operands[0];
        absorb(combiner, inner);
        return;
    }
}

// A narrow store does not care about the high bits of its value.
static void skip_narrowing(Combiner *combiner, MachineInstruction *store) {
    MachineOpcode narrowing = type_size_shift(store->access) ? MACHINE_EXTEND_SHORT : MACHINE_EXTEND_BYTE;
    const MachineInstruction *source =
        only_for(combiner, store->operands[2], narrowing, combiner->block_start);
    if (source) {
        store->operands[2] = source->operands[0];
        absorb(combiner, source);
    }
}

// store(a, load(a) + b)
static void merge_into_store(Combiner *combiner, MachineInstruction *store) {
    if (store->state || (store->access != TYPE_INT && store->access != TYPE_LONG))
        return;
    const MachineInstruction *sum = combiner->definitions[store->operands[2].id];
    if (!sum || sum->opcode != MACHINE_ADD || combiner->use_counts[sum->result.id] != 1 ||
        sum->position < combiner->memory_start || !sum->loaded_operand)
        return;
    if (sum->access == store->access && sum->space == store->space && sum->shift == store->shift &&
        sum->immediate == store->immediate && machine_same_operand(sum->operands[2], store->operands[0]) &&
        machine_same_operand(sum->operands[3], store->operands[1])) {
        store->opcode = MACHINE_ADD_TO_MEMORY;
        store->operands[2] = sum->operands[2 - sum->loaded_operand];
        absorb(combiner, sum);
    }
}

// A narrow value can be compared where it is with a constant that has the same meaning at that width.
static bool compares_narrow(const MachineInstruction *test, BasicType access) {
    Operand other = test->operands[1];
    bool is_signed = access == TYPE_BYTE || access == TYPE_SHORT;
    bool needs_sign = test->condition >= WHEN_LESS && test->condition < WHEN_BELOW;
    return other.kind == OPERAND_CONSTANT && other.constant >= 0 && other.constant <= INT8_MAX &&
           (is_signed || !needs_sign) && (type_size_shift(access) == 0 || test->condition < WHEN_NO_BITS);
}

static bool can_load_operand(const MachineInstruction *user, unsigned index, BasicType access) {
    bool is_narrow = type_size_shift(access) < 2;
    bool is_floating = machine_type_is_floating(user->operands[index].type);
    switch (user->opcode) {
    case MACHINE_BRANCH:
    case MACHINE_GUARD:
    case MACHINE_SET: return !is_floating && (!is_narrow || (index == 0 && compares_narrow(user, access)));
    case MACHINE_ADD:
    case MACHINE_MULTIPLY:
    case MACHINE_AND:
    case MACHINE_OR:
    case MACHINE_XOR:
        return !is_narrow && (user->opcode == MACHINE_ADD || user->operands[!index].kind == OPERAND_REGISTER);
    case MACHINE_SUBTRACT: return !is_narrow && index == 1;
    case MACHINE_DIVIDE: return is_floating && index == 1;
    default: return false;
    }
}

// Returns the instruction that replaces `user`.
static MachineInstruction *merge_load(Combiner *combiner, MachineInstruction *user) {
    for (unsigned index = 2; index-- > 0;) {
        const MachineInstruction *load =
            only_for(combiner, user->operands[index], MACHINE_LOAD, combiner->memory_start);
        if (!load || load->result.type != machine_type_of(load->access) ||
            !can_load_operand(user, index, load->access))
            continue;
        MachineInstruction *merged = machine_instruction_create(combiner->function, user->opcode, 4);
        memcpy(merged, user, sizeof *user + 2 * sizeof(Operand));
        memcpy(&merged->operands[2], load->operands, 2 * sizeof(Operand));
        merged->operand_count = 4;
        merged->operands[index] = (Operand){.type = load->result.type};
        merged->loaded_operand = (uint8_t)(index + 1);
        merged->space = load->space;
        merged->shift = load->shift;
        merged->access = load->access;
        merged->immediate = load->immediate;
        absorb(combiner, load);
        return merged;
    }
    return user;
}

static uint32_t combine_block(Combiner *combiner, MachineBlock *block, uint32_t position) {
    combiner->block_start = combiner->memory_start = position;
    for (MachineInstruction **link = &block->first; *link; link = &(*link)->next) {
        MachineInstruction *instruction = *link;
        if (machine_has_condition(instruction))
            merge_into_test(combiner, instruction);
        else if (instruction->opcode == MACHINE_STORE && type_size_shift(instruction->access) < 2)
            skip_narrowing(combiner, instruction);
        else if (instruction->opcode == MACHINE_STORE)
            merge_into_store(combiner, instruction);
        else if (instruction->opcode == MACHINE_AND || instruction->opcode == MACHINE_CONVERT)
            merge_into_load(combiner, instruction);
        else if (instruction->opcode == MACHINE_ADD)
            merge_into_sum(combiner, instruction);
        if (instruction->operand_count == 2 && !machine_opcode_has(instruction->opcode, MACHINE_HAS_ADDRESS))
            *link = instruction = merge_load(combiner, instruction);
        instruction->position = position++;
        if (instruction->result.id)
            combiner->definitions[instruction->result.id] = instruction;
        if (!machine_opcode_has(instruction->opcode, MACHINE_IS_PURE) && instruction->opcode != MACHINE_GUARD)
            combiner->memory_start = position;
        block->last = instruction;
    }
    return position;
}

void machine_combine(MachineFunction *function, uint32_t *use_counts) {
    Combiner combiner = {
        .function = function,
        .use_counts = use_counts,
        .definitions = COMPILATION_NEW(function->compilation, MachineInstruction *, function->register_count),
    };
    uint32_t position = 1;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        position = combine_block(&combiner, function->blocks.items[i], position);
        machine_sweep_block(function->blocks.items[i], use_counts);
    }
}
