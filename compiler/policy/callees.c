#include "compiler/policy/callees.h"

#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "compiler/policy/queue.h"

enum {
    LARGEST_INLINED = 325,   // bytes of bytecode
    HOLD_MICROSECONDS = 400, // the first time; it grows
    HOLD_LIMIT = 6,
};

// Returns whether the callee's profile is worth waiting for.
static bool start_profiling(Thread *thread, const Method *callee) {
    const CompiledCode *code = installed_entry(callee);
    if (!code || callee->flags & METHOD_LAMBDA_FORM)
        return false;
    bool may_be_inlined = callee->code_length <= LARGEST_INLINED;
    MethodRecord *record = method_record(callee);
    if (!code_is_in_image(code))
        return may_be_inlined && code->tier == TIER_PROFILED &&
               installed_standby_tier(record) != TIER_INTERPRETER;
    if (!may_be_inlined && code->tier == TIER_OPTIMIZED)
        return false;
    const MethodProfile *profile = profile_of(callee);
    if (!profile || !profile->site_count || record->refused_tiers[false] & 1 << TIER_PROFILED)
        return false;
    queue_request(thread, record, TIER_PROFILED, NO_OSR_BCI, false);
    return may_be_inlined;
}

bool callees_start_profiling(const Compilation *compilation) {
    if (!installed_has_image_code())
        return false;
    bool is_worth_waiting = false;
    for (uint32_t i = 0; i < compilation->unprofiled.count; i++)
        is_worth_waiting |= start_profiling(compilation->thread, compilation->unprofiled.items[i]);
    MethodRecord *record = method_record(compilation->method);
    if (!is_worth_waiting || record->holds >= HOLD_LIMIT)
        return false;
    record->held_until = log_microseconds() + (uint64_t)HOLD_MICROSECONDS * ++record->holds;
    installed_resume_profiling(record);
    return true;
}

bool callees_are_awaited(const MethodRecord *record) {
    return record->held_until && log_microseconds() < record->held_until;
}
