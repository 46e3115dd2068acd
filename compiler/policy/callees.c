#include "compiler/policy/callees.h"

#include "compiler/policy/installed.h"
#include "compiler/policy/queue.h"
#include "runtime/classes/bytecode.h"
#include "runtime/classes/resolve.h"

#include <stdlib.h>

enum {
    LARGEST_CALLEE = 325, // bytes of bytecode
    SMALL_CALLEE = 35,    // is inlined without a profile
    DEPTH_LIMIT = 8,
    VISIT_LIMIT = 200,
    RECEIVER_SHARE = 5, // a receiver counts if it is at least one in so many
    MINIMUM_CALLS = 50,
};

typedef struct Search {
    Thread *thread;
    const Method *visited[VISIT_LIMIT];
    unsigned visit_count;
    bool must_wait;
} Search;

static void visit_calls(Search *search, const Method *method, unsigned depth);

static bool is_first_visit(Search *search, const Method *method) {
    for (unsigned i = 0; i < search->visit_count; i++)
        if (search->visited[i] == method)
            return false;
    if (search->visit_count == VISIT_LIMIT)
        return false;
    search->visited[search->visit_count++] = method;
    return true;
}

static void visit_callee(Search *search, Method *callee, unsigned depth) {
    if (!callee || !callee->code || callee->code_length > LARGEST_CALLEE ||
        callee->flags & METHOD_DONT_INLINE || depth > DEPTH_LIMIT || !is_first_visit(search, callee))
        return;
    const MethodProfile *profile = profile_of(callee);
    if (profile_is_mature(profile) ||
        (profile && !profile->site_count && callee->code_length <= SMALL_CALLEE)) {
        visit_calls(search, callee, depth);
        return;
    }
    const CompiledCode *code = installed_entry(callee);
    if (!code || !code_is_in_image(code))
        return;
    MethodRecord *record = method_record(callee);
    if (!(record->refused_tiers[false] & 1 << TIER_PROFILED)) {
        queue_request(search->thread, record, TIER_PROFILED, NO_OSR_BCI, false);
        search->must_wait = true;
    }
}

static void visit_call(Search *search, const Method *method, uint32_t bci, unsigned depth) {
    CallLink link;
    if (!resolve_call(NULL, method->holder, read_u16(method->code + bci + 1), method->code[bci], &link))
        return;
    if (link.dispatch == DISPATCH_DIRECT) {
        visit_callee(search, link.method, depth + 1);
        return;
    }
    TypeProfile types = site_read_types(profile_site(profile_if_any(method), bci, SITE_TYPES));
    for (unsigned i = 0; i < types.class_count; i++)
        if (types.counts[i] >= MINIMUM_CALLS && (uint64_t)types.counts[i] * RECEIVER_SHARE >= types.total &&
            class_is_subtype(types.classes[i], link.method->holder))
            visit_callee(search, class_select_method(types.classes[i], link.method), depth + 1);
}

// One pass in the order of the bytecode estimates what has run. It takes all the cases of a switch to have.
static void visit_calls(Search *search, const Method *method, unsigned depth) {
    const MethodProfile *profile = profile_if_any(method);
    const uint8_t *code = method->code;
    AUTO_FREE bool *is_jumped_to = allocate_zeroed(method->code_length);
    bool is_reached = true, has_switched = false;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(code, bci)) {
        is_reached |= is_jumped_to[bci];
        if (!is_reached)
            continue;
        const ProfileSite *branch = profile_site(profile, bci, SITE_BRANCH);
        if (branch ? site_cells(branch)[BRANCH_TAKEN] >= MINIMUM_CALLS : code[bci] == BYTECODE_GOTO)
            is_jumped_to[(int32_t)bci + (int16_t)read_u16(code + bci + 1)] = true;
        switch (code[bci]) {
        case BYTECODE_INVOKEVIRTUAL ... BYTECODE_INVOKEINTERFACE:
            visit_call(search, method, bci, depth);
            break;
        case BYTECODE_TABLESWITCH:
        case BYTECODE_LOOKUPSWITCH: has_switched = true; break;
        case BYTECODE_GOTO:
        case BYTECODE_IRETURN ... BYTECODE_RETURN:
        case BYTECODE_ATHROW: is_reached = has_switched; break;
        default: is_reached = !branch || site_cells(branch)[BRANCH_NOT_TAKEN] >= MINIMUM_CALLS; break;
        }
    }
}

bool callees_start_profiling(Thread *thread, Method *method) {
    Search search = {.thread = thread, .visited = {method}, .visit_count = 1};
    visit_calls(&search, method, 0);
    return search.must_wait;
}
