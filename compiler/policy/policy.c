#include "compiler/policy/policy.h"

#include "compiler/policy/callees.h"
#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "compiler/policy/queue.h"
#include "runtime/base/flags.h"
#include "runtime/base/spans.h"
#include "runtime/classes/bytecode.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/method_state.h"

#define THRESHOLD(name, initial, help) FLAG_INT(name, initial, 0, INT32_MAX, help)

FLAG_INT(TieredStopAtLevel, 4, 0, 4, "The highest tier to compile at");
FLAG_BOOL(UseInterpreter, true,
          "Interpret a method until it is warm; otherwise compile it before its first call");
THRESHOLD(Tier3InvocationThreshold, 200, "Calls after which a method leaves the interpreter");
THRESHOLD(Tier3MinInvocationThreshold, 100, "Calls that Tier3CompileThreshold needs");
THRESHOLD(Tier3CompileThreshold, 2000, "Calls and loop turns after which a method leaves the interpreter");
THRESHOLD(Tier3BackEdgeThreshold, 60000, "Turns after which a running loop leaves the interpreter");
THRESHOLD(Tier4InvocationThreshold, 5000, "Profiled calls after which a method is optimised");
THRESHOLD(Tier4MinInvocationThreshold, 600, "Profiled calls that Tier4CompileThreshold needs");
THRESHOLD(Tier4CompileThreshold, 15000, "Profiled calls and loop turns after which a method is optimised");
THRESHOLD(Tier4BackEdgeThreshold, 40000, "Profiled turns after which a running loop is optimised");
THRESHOLD(Tier3DelayOn, 5, "Tasks for each optimising thread above which tier 2 stands in for tier 3");
THRESHOLD(Tier3DelayOff, 2, "Tasks for each optimising thread at which tier 2 gives way to tier 3");
THRESHOLD(TrapsBeforeRetirement, 4, "Traps that a method's compiled code may take before it is replaced");
THRESHOLD(ImageTrapsBeforeRetirement, 64, "The same for image code");
THRESHOLD(PerMethodRecompilationCutoff, 400, "Retirements after which a method is no longer optimised");
THRESHOLD(ImageCodeSamples, 4,
          "Samples in a method's optimised image code after which it is profiled and compiled again");

enum {
    CHECK_INTERVAL = 512,     // calls or turns between two looks at a method, at most
    LOOP_SEARCH_INTERVAL = 7, // interpreted turns between two looks for a header that has code
    TRIVIAL_SIZE = 16,        // bytes of bytecode
    LONG_LOOP_TURNS = 2000,   // for each call; below that, the next call will enter better code soon enough
    LONG_RUN_SAMPLES = 100,
    MOST_PATIENCE = 16,
    // Training profiles early, so that little of a short run is lost, and optimises late.
    TRAINING_CALLS = 20,
    TRAINING_TURNS = 1000,
    TRAINING_DELAY = 20,
};

static bool is_training;

static uint32_t interval_for(int64_t threshold) {
    return threshold / 4 >= CHECK_INTERVAL ? CHECK_INTERVAL : (uint32_t)threshold / 4 + 1;
}

// Stays at the maximum rather than wrap around.
static uint32_t limit_after(uint32_t count, uint32_t interval) {
    return count + interval < count ? UINT32_MAX : count + interval;
}

bool policy_optimizes(void) {
    return TieredStopAtLevel == TIER_OPTIMIZED;
}

static bool is_final_tier(Tier tier) {
    return tier == TIER_QUICK || tier == TIER_OPTIMIZED;
}

// Whether the method is short and has nothing to profile or inline.
static bool is_trivial(const Method *method) {
    if (method->code_length > TRIVIAL_SIZE || method->access_flags & ACC_SYNCHRONIZED)
        return false;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
        uint8_t opcode = method->code[bci];
        bool is_branch = opcode >= BYTECODE_IFEQ && opcode <= BYTECODE_LOOKUPSWITCH;
        if (is_branch || opcode == BYTECODE_AASTORE ||
            (opcode >= BYTECODE_INVOKEVIRTUAL && opcode != BYTECODE_ARRAYLENGTH))
            return false;
    }
    return true;
}

// The tier that follows a profile.
static Tier final_tier(const MethodRecord *record, bool is_loop) {
    bool is_refused = record->refused_tiers[is_loop] & 1 << TIER_OPTIMIZED;
    return is_refused || record->retirements > PerMethodRecompilationCutoff ? TIER_QUICK : TIER_OPTIMIZED;
}

static Tier first_tier(const MethodRecord *record, bool is_loop) {
    if (TieredStopAtLevel == TIER_QUICK || is_trivial(record->method))
        return TIER_QUICK;
    if (!policy_optimizes())
        return (Tier)TieredStopAtLevel;
    if (final_tier(record, is_loop) == TIER_QUICK)
        return TIER_QUICK;
    return !is_loop && !is_training && queue_optimizing_load() > Tier3DelayOn ? TIER_COUNTED : TIER_PROFILED;
}

static void request(Thread *thread, MethodRecord *record, Tier tier, int32_t osr_bci) {
    if (!(record->refused_tiers[osr_bci != NO_OSR_BCI] & 1 << tier) && installed_may_have_room())
        queue_request(thread, record, tier, osr_bci,
                      !BackgroundCompilation || (is_training && tier != TIER_OPTIMIZED));
}

static void consider_interpreted(Thread *thread, MethodRecord *record, const MethodState *state) {
    int64_t calls = state->calls, loops = state->loops;
    bool is_warm = calls >= Tier3InvocationThreshold || loops >= Tier3BackEdgeThreshold ||
                   (calls >= Tier3MinInvocationThreshold && calls + loops >= Tier3CompileThreshold);
    if (is_warm && !installed_entry(record->method))
        request(thread, record, first_tier(record, false), NO_OSR_BCI);
}

static void method_is_hot(Thread *thread, Method *method) {
    MethodState *state = method_state(method);
    state->call_limit = limit_after(state->calls, interval_for(Tier3InvocationThreshold));
    consider_interpreted(thread, method_record(method), state);
}

static const void *loop_is_hot(Thread *thread, Method *method, uint32_t bci) {
    MethodState *state = method_state(method);
    MethodRecord *record = method_record(method);
    consider_interpreted(thread, record, state);
    if (!installed_loop(record, bci) &&
        state->loops - record->interpreted_loops_before >= Tier3BackEdgeThreshold)
        request(thread, record, first_tier(record, true), (int32_t)bci);
    // Nothing may collect between this and the entry, or the code could be invalidated unnoticed.
    const CompiledCode *code = installed_loop(record, bci);
    state->loop_limit = limit_after(
        state->loops, record->loop_codes.count ? LOOP_SEARCH_INTERVAL : interval_for(Tier3BackEdgeThreshold));
    return code ? code_entry(code) : NULL;
}

// A count of the present round of profiling, in the terms of the thresholds. The first rounds after a
// retirement are short, as most of the profile is there already; later ones grow, as do all while the queue
// is long.
static int64_t progress(const MethodRecord *record, uint32_t count, uint32_t before) {
    int64_t quarters = record->retirements ? record->retirements : 4;
    quarters += quarters * queue_optimizing_load() / 3;
    return (int64_t)(count - before) * 4 / quarters;
}

static bool is_profiled_enough(const MethodRecord *record) {
    int64_t calls = progress(record, record->profile->calls, record->calls_before);
    int64_t loops = progress(record, record->profile->loops, record->loops_before);
    return calls >= Tier4InvocationThreshold ||
           (calls >= Tier4MinInvocationThreshold && calls + loops >= Tier4CompileThreshold) ||
           (calls > 0 && installed_has_optimized_loop(record));
}

static void consider_compiled(Thread *thread, MethodRecord *record) {
    const CompiledCode *code = installed_entry(record->method);
    if (!code || code_is_in_image(code) || !policy_optimizes() || queue_has(record, false))
        return;
    if (code->tier == TIER_COUNTED && queue_optimizing_load() <= Tier3DelayOff)
        request(thread, record, TIER_PROFILED, NO_OSR_BCI);
    if (code->tier != TIER_PROFILED || !is_profiled_enough(record))
        return;
    // A method that was profiled for the sake of its callers keeps the image's code, if that is optimised.
    if (!record->is_sampled_hot && installed_standby_tier(record) == TIER_OPTIMIZED &&
        installed_return_to_image(record))
        return;
    if (callees_are_awaited(record))
        return;
    installed_return_to_image(record);
    request(thread, record, final_tier(record, false), NO_OSR_BCI);
}

void policy_calls_counted(Thread *thread, Method *method) {
    MethodRecord *record = method_record(method);
    MethodProfile *profile = record->profile;
    profile->call_limit = limit_after(profile->calls, interval_for(Tier4InvocationThreshold));
    profile->unprofiled_limit = limit_after(profile->unprofiled, CHECK_INTERVAL);
    consider_compiled(thread, record);
}

static void leave_loop(Thread *thread, const Method *method) {
    code_deoptimize_caller(thread);
    method_state(method)->loop_limit = 0;
}

void policy_loops_counted(Thread *thread, Method *method, uint32_t bci) {
    MethodRecord *record = method_record(method);
    MethodProfile *profile = record->profile;
    profile->loop_limit = limit_after(profile->loops, interval_for(Tier4BackEdgeThreshold));
    profile->unprofiled_limit = limit_after(profile->unprofiled, CHECK_INTERVAL);
    const CompiledCode *caller = code_of_caller(thread);
    if (!caller || !policy_optimizes())
        return;
    consider_compiled(thread, record);
    if (caller->tier == TIER_COUNTED) {
        if (caller->state != CODE_LIVE)
            leave_loop(thread, method);
        return;
    }
    const CompiledCode *loop = installed_loop(record, bci);
    if (loop && is_final_tier(loop->tier)) {
        leave_loop(thread, method);
        return;
    }
    bool is_long =
        (profile->loops - record->loops_before) / LONG_LOOP_TURNS >= profile->calls - record->calls_before;
    if (is_long && progress(record, profile->loops, record->loops_before) >= Tier4BackEdgeThreshold &&
        !queue_has(record, true) && !callees_are_awaited(record))
        request(thread, record, final_tier(record, true), (int32_t)bci);
}

void policy_image_code_sampled(Thread *thread, CompiledCode *code) {
    MethodRecord *record = method_record(code->method);
    if (installed_entry(code->method) != code) {
        // The code has been replaced, so the frame is probably in a long loop.
        if (code_of_caller(thread) == code)
            code_deoptimize_caller(thread);
        return;
    }
    // Quick code has more to gain, and a run that has been long is likely to go on.
    static uint64_t sample_count;
    record->samples += 1 << ((code->tier != TIER_OPTIMIZED) + (++sample_count > LONG_RUN_SAMPLES));
    if (record->samples < ImageCodeSamples || is_trivial(code->method) || queue_has(record, false))
        return;
    record->samples = 0;
    record->is_sampled_hot = true;
    if (record->profile && is_profiled_enough(record))
        request(thread, record, final_tier(record, false), NO_OSR_BCI);
    else if (!installed_resume_profiling(record))
        request(thread, record, TIER_PROFILED, NO_OSR_BCI);
}

// A trap costs microseconds and a compilation milliseconds, so code survives its first few.
void policy_trapped(UNUSED Thread *thread, CompiledCode *code, Method *method, uint32_t bci,
                    uint32_t reason) {
    if (reason == TRAP_STRESS)
        return;
    SPAN(SPAN_DEOPTIMIZE, method->name->text);
    traps_record(method, bci, reason, 1);
    log_trap(code, method, bci, reason);
    if (code->state != CODE_LIVE)
        return;
    MethodRecord *record = method_record(code->method);
    if (code->is_loop_entry)
        method_state(code->method)->loop_limit = 0;
    int64_t limit = code_is_in_image(code) ? ImageTrapsBeforeRetirement : TrapsBeforeRetirement;
    unsigned patience = record->retirements / 4U; // doubles the limit, so that a storm dies down
    if (++record->recent_traps >= limit << (patience < MOST_PATIENCE ? patience : MOST_PATIENCE))
        installed_retire(code, trap_reason_name(reason));
}

static void lower_to(int64_t *flag, int64_t value) {
    if (*flag > value)
        *flag = value;
}

void policy_start(CompilerMode mode) {
    if (TieredStopAtLevel == TIER_INTERPRETER)
        return;
    if (!UseInterpreter) {
        Tier3InvocationThreshold = 1;
        BackgroundCompilation = false;
    }
    is_training = mode == COMPILER_TRAINING;
    if (is_training) {
        lower_to(&Tier3InvocationThreshold, TRAINING_CALLS);
        lower_to(&Tier3BackEdgeThreshold, TRAINING_TURNS);
        Tier4InvocationThreshold *= TRAINING_DELAY;
        Tier4CompileThreshold *= TRAINING_DELAY;
        Tier4BackEdgeThreshold *= TRAINING_DELAY;
    }
    lower_to(&ProfileMaturityCount, Tier4InvocationThreshold);
    method_first_call_limit = (uint32_t)Tier3InvocationThreshold;
    method_first_loop_limit = interval_for(Tier3BackEdgeThreshold);
    hooks.method_is_hot = method_is_hot;
    hooks.loop_is_hot = loop_is_hot;
}
