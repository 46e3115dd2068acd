// Conditional branches and switches, and the profiles that tier 3 records and tier 4 acts on.
#include "compiler/frontend/builder.h"

#include "runtime/base/flags.h"

FLAG_INT(PruningCount, 20, 1, INT32_MAX,
         "Runs of a branch after which tier 4 leaves out a side that none took");
// Image code serves inputs that training never saw, and is dear to lose.
FLAG_INT(ImagePruningCount, 5000, 1, INT32_MAX, "The same for image code");

// The site that the code is to update, or NULL.
static const ProfileSite *recording_site(const Builder *builder, SiteKind kind) {
    const Scope *scope = builder->scope;
    return builder->compilation->tier == TIER_PROFILED ? profile_site(scope->recording, scope->bci, kind)
                                                       : NULL;
}

void build_count(Builder *builder, SiteKind kind, uint32_t cell) {
    const ProfileSite *site = recording_site(builder, kind);
    if (site)
        build_at_offset(builder, OP_COUNT, TYPE_VOID, region_offset(site_cells(site) + cell), NULL);
}

TypeProfile build_type_profile(Builder *builder, Node *object) {
    const ProfileSite *site = recording_site(builder, SITE_TYPES);
    if (site)
        build_at_offset(builder, OP_PROFILE_TYPE, TYPE_VOID, site->cells, object);
    return site_read_types(profile_site(builder->scope->profile, builder->scope->bci, SITE_TYPES));
}

// Copies the counts of the current instruction's site, and returns their sum. That sum also tells how often
// the current block runs, better than the product of the probabilities that lead to it.
static float read_counts(Builder *builder, SiteKind kind, float *counts, uint32_t count) {
    const Scope *scope = builder->scope;
    const ProfileSite *site = profile_site(scope->profile, scope->bci, kind);
    float total = 0;
    for (uint32_t i = 0; site && i < count; i++)
        total += counts[i] = (float)site_cells(site)[i];
    if (total > 0)
        builder->cursor.block->frequency = scope->frequency * total / ((float)scope->profile->calls + 1);
    return total;
}

static bool may_prune(const Builder *builder, float total) {
    return total >= (float)(builder->compilation->for_image ? ImagePruningCount : PruningCount) &&
           may_speculate(builder, TRAP_UNREACHED);
}

// A state in which the branch goes the way that the comparison describes. The branch consumes its operands,
// so any that do the same will serve, and constants keep nothing alive.
static FrameState *state_for_direction(Builder *builder, Comparison comparison) {
    const Scope *scope = builder->scope;
    FrameState *state = state_copy(builder->graph, state_before(builder));
    if (comparison.left->type == TYPE_REFERENCE && comparison.relation == IF_NOT_EQUAL)
        return state;
    int left = -1;
    while (!relation_holds(left, comparison.relation, 0))
        left++;
    for (uint32_t i = scope->top; i < scope->top_before; i++)
        state->values[i] = constant_new(builder->graph, comparison.left->type, i == scope->top ? left : 0);
    return state;
}

static Comparison pop_comparison(Builder *builder, Bytecode opcode) {
    _Static_assert(BYTECODE_IFLE - BYTECODE_IFEQ == IF_LESS_EQUAL,
                   "relations are in the order of the bytecodes");
    Node *top = pop(builder);
    if (opcode >= BYTECODE_IFNULL)
        return comparing(top, opcode - BYTECODE_IFNULL, constant_null(builder->graph));
    if (opcode <= BYTECODE_IFLE)
        return comparing(top, opcode - BYTECODE_IFEQ, constant_int(builder->graph, 0));
    return comparing(pop(builder), (opcode - BYTECODE_IF_ICMPEQ) % 6, top);
}

void build_conditional(Builder *builder, Bytecode opcode) {
    _Static_assert(BRANCH_TAKEN == 0 && BRANCH_NOT_TAKEN == 1, "cells are in the order of the successors");
    ShapeBlock **targets = builder->scope->block->successors.items;
    Comparison taken = pop_comparison(builder, opcode);
    float counts[BRANCH_CELLS] = {0};
    float total = read_counts(builder, SITE_BRANCH, counts, BRANCH_CELLS);
    Comparison simplified = taken;
    if ((counts[0] == 0 || counts[1] == 0) && may_prune(builder, total) &&
        comparison_simplify(&builder->cursor, &simplified) == TRUTH_UNKNOWN) {
        bool is_taken = counts[BRANCH_TAKEN] > 0;
        Comparison expected = is_taken ? taken : comparison_negate(taken);
        build_guard(builder, expected, TRAP_UNREACHED,
                    state_for_direction(builder, comparison_negate(expected)));
        build_goto(builder, targets[!is_taken]);
        return;
    }
    Block *successors[2];
    build_branch(builder, taken, total > 0 ? (counts[BRANCH_TAKEN] + 0.5F) / (total + 1) : -1, successors);
    for (uint32_t i = 0; i < 2; i++) {
        builder_continue(builder, successors[i]);
        build_count(builder, SITE_BRANCH, i);
        build_goto(builder, targets[i]);
    }
}

// Cases that share a successor of the SWITCH node.
typedef struct Arm {
    uint32_t cell; // of the first of them: 0 for the default, and a case's index plus one
    uint32_t size;
    float count;
    bool is_pruned;
} Arm;

typedef struct Switch {
    Node *value;
    SwitchTable *table;
    Arm *arms; // the default's first
    uint32_t arm_count;
    float total;
} Switch;

static void group_cases(Builder *builder, Switch *cases) {
    Compilation *compilation = builder->compilation;
    const Scope *scope = builder->scope;
    uint32_t cell_count = switch_case_count(scope->method->code, scope->bci) + 1;
    float *counts = COMPILATION_NEW(compilation, float, cell_count);
    cases->total = read_counts(builder, SITE_SWITCH, counts, cell_count);
    bool prunes = may_prune(builder, cases->total);
    bool is_recording = recording_site(builder, SITE_SWITCH);
    cases->arms = COMPILATION_NEW(compilation, Arm, cell_count);
    SwitchTable *table = cases->table = COMPILATION_NEW(compilation, SwitchTable, 1);
    table->keys = COMPILATION_NEW(compilation, int32_t, cell_count);
    table->targets = COMPILATION_NEW(compilation, uint32_t, cell_count);
    // An arm's number plus one for each block of the shape, and last for all that is pruned.
    uint32_t *arm_of_target = COMPILATION_NEW(compilation, uint32_t, scope->shape->blocks.count + 1);
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        bool is_pruned = prunes && counts[cell] == 0;
        uint32_t *known = &arm_of_target[is_pruned ? scope->shape->blocks.count
                                                   : scope->block->successors.items[cell]->index];
        if (!*known || is_recording) {
            cases->arms[cases->arm_count] = (Arm){.cell = cell, .is_pruned = is_pruned};
            *known = ++cases->arm_count;
        }
        cases->arms[*known - 1].count += counts[cell];
        cases->arms[*known - 1].size++;
        if (*known > 1) {
            table->keys[table->count] = switch_case_key(scope->method->code, scope->bci, cell - 1);
            table->targets[table->count++] = *known - 1;
        }
    }
}

static void build_arm(Builder *builder, const Arm *arm) {
    build_count(builder, SITE_SWITCH, arm->cell);
    if (arm->is_pruned)
        build_deoptimize(builder, TRAP_UNREACHED);
    else
        build_goto(builder, builder->scope->block->successors.items[arm->cell]);
}

// Tests first for a key that most runs have, since that is cheaper than a jump through a table.
static void build_likely_case(Builder *builder, Switch *cases) {
    const SwitchTable *table = cases->table;
    for (uint32_t i = 0; i < table->count; i++) {
        Arm *arm = &cases->arms[table->targets[i]];
        if (arm->size > 1 || arm->count <= 0.6F * cases->total)
            continue;
        Comparison is_key = comparing(cases->value, IF_EQUAL, constant_int(builder->graph, table->keys[i]));
        Block *otherwise = build_if(builder, is_key, arm->count / cases->total);
        build_goto(builder, builder->scope->block->successors.items[arm->cell]);
        builder_continue(builder, otherwise);
        cases->total -= arm->count;
        arm->count = 0;
        arm->size = 0;
        return;
    }
}

void build_switch(Builder *builder) {
    const Scope *scope = builder->scope;
    Switch cases = {.value = pop(builder)};
    if (node_is_constant(cases.value)) {
        uint32_t cell = switch_case_count(scope->method->code, scope->bci);
        while (cell && switch_case_key(scope->method->code, scope->bci, cell - 1) != cases.value->bits)
            cell--;
        build_arm(builder, &(Arm){.cell = cell});
        return;
    }
    group_cases(builder, &cases);
    build_likely_case(builder, &cases);
    if (cases.arm_count == 1 || builder_is_dead(builder)) {
        build_arm(builder, cases.arms);
        return;
    }
    Block *block = builder->cursor.block;
    Node *node = NODE(builder->graph, OP_SWITCH, TYPE_VOID, cases.value);
    node->switch_table = cases.table;
    build_terminator(builder, node);
    for (const Arm *arm = cases.arms; arm < cases.arms + cases.arm_count; arm++) {
        float weight = (arm->count + 0.5F / (float)cases.arm_count) / (cases.total + 0.5F);
        builder_continue(builder,
                         block_new_successor(builder->graph, block, arm->is_pruned ? WEIGHT_RARE : weight));
        if (arm->size)
            build_arm(builder, arm);
        else
            build_terminator(builder, node_new(builder->graph, OP_UNREACHABLE, TYPE_VOID, 0, NULL));
    }
}
