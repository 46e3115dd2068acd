// The counters and profile updates of tiers 2 and 3.
#include "compiler/lowering/context.h"

#include "compiler/profile/method_profile.h"

enum { STRESS_TRAP_PERIOD = 1021 }; // a prime, so that a loop does not always trap at the same guard

static MachineAddress cell_address(const uint32_t *cell) {
    return machine_in_region(NO_OPERAND, (int32_t)region_offset(cell));
}

static void increment(Lowering *lowering, const uint32_t *cell) {
    machine_update(lowering->function, MACHINE_ADD_TO_MEMORY, TYPE_INT, cell_address(cell), machine_int32(1));
}

// Goes on in a slow path when the count has reached `*limit`.
static MachineBlock *count_to_limit(Lowering *lowering, const uint32_t *counter, const uint32_t *limit) {
    MachineFunction *function = lowering->function;
    Operand count = machine_load(function, TYPE_INT, cell_address(counter));
    count = machine_binary(function, MACHINE_ADD, count, machine_int32(1));
    machine_store(function, TYPE_INT, cell_address(counter), count);
    return slow_path_if(lowering, (Condition){WHEN_ABOVE_EQUAL, count,
                                              machine_load(function, TYPE_INT, cell_address(limit))});
}

// Tier 2 has a counter of its own, so that it does not make a profile look mature.
static MachineBlock *count_event(Lowering *lowering, const MethodProfile *profile, bool is_loop) {
    if (lowering->compilation->tier == TIER_COUNTED)
        return count_to_limit(lowering, &profile->unprofiled, &profile->unprofiled_limit);
    return is_loop ? count_to_limit(lowering, &profile->loops, &profile->loop_limit)
                   : count_to_limit(lowering, &profile->calls, &profile->call_limit);
}

static void count_call(Lowering *lowering, const Node *node) {
    const MethodProfile *profile = profile_if_any(node->method);
    MachineBlock *join = count_event(lowering, profile, false);
    call_helper(lowering, node, MACHINE_CALL_RARE, HELPER_CALLS_COUNTED,
                (Operand[]){machine_int32((int32_t)node->method->id)}, 1);
    rejoin(lowering, join);
}

// The helper may deoptimise the frame, so the call has a full state.
static void count_loop(Lowering *lowering, const Node *node) {
    const MethodProfile *profile = profile_if_any(node->method);
    MachineBlock *join = count_event(lowering, profile, true);
    Operand arguments[] = {machine_int32((int32_t)node->method->id),
                           machine_int32((int32_t)node->state->bci)};
    machine_call_runtime(lowering->function, MACHINE_CALL_RARE, MACHINE_VOID, HELPER_LOOPS_COUNTED, arguments,
                         COUNT_OF(arguments), lowered_state(lowering, node->state));
    rejoin(lowering, join);
}

void lower_counter(Lowering *lowering, const Node *node) {
    switch (node->op) {
    case OP_COUNT_CALL: count_call(lowering, node); break;
    case OP_COUNT_LOOP: count_loop(lowering, node); break;
    case OP_COUNT: increment(lowering, region_address((uint32_t)node->offset)); break;
    default:
        machine_call_runtime(lowering->function, MACHINE_CALL_LEAF, MACHINE_VOID, HELPER_PROFILE_TYPE,
                             (Operand[]){lowered_input(lowering, node, 0), machine_int32(node->offset)}, 2,
                             NULL);
        break;
    }
}

void lower_stress_trap(Lowering *lowering, FrameState *state) {
    static uint32_t *shared_cells;
    if (!DeoptimizeALot || lowering->compilation->for_image)
        return;
    uint32_t *cells = __atomic_load_n(&shared_cells, __ATOMIC_ACQUIRE);
    if (!cells) {
        cells = space_extend(SPACE_JIT_DATA, 2 * sizeof *cells, sizeof *cells);
        if (!cells)
            return;
        cells[1] = STRESS_TRAP_PERIOD;
        __atomic_store_n(&shared_cells, cells, __ATOMIC_RELEASE);
    }
    MachineBlock *join = count_to_limit(lowering, &cells[0], &cells[1]);
    machine_store(lowering->function, TYPE_INT, cell_address(&cells[0]), machine_int32(0));
    machine_deoptimize(lowering->function, lowered_state(lowering, state), TRAP_STRESS);
    lowering->function->current = join;
}
