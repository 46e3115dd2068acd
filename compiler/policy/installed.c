#include "compiler/policy/installed.h"

#include "compiler/policy/dependents.h"
#include "compiler/policy/log.h"
#include "runtime/classes/loader.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/method_state.h"

#include <stdlib.h>

// What goes with a piece of JIT code. CompiledCode.owner_data is its index.
typedef struct Holdings {
    CompiledCode *code;
    uint32_t id;
    int32_t osr_bci;
    ConstantRoots constants;
    VECTOR(Loader *) loaders; // those it names that can be unloaded
} Holdings;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Holdings) all_holdings;
static VECTOR(uint32_t) unused_holdings;
static bool some_code_is_unloadable;
static bool is_full; // the last code did not fit

// The ids of the methods that have image code.
static VECTOR(uint32_t) unsaved_methods;
static SAVED const uint32_t *image_methods;
static SAVED size_t image_method_count;

static Holdings *holdings_of(const CompiledCode *code) {
    return &all_holdings.items[code->owner_data];
}

static void log_event(const CompiledCode *code, const char *event, const char *detail) {
    LogSubject subject = {code->method, 0, NO_OSR_BCI, code->tier};
    if (!code_is_in_image(code)) {
        subject.id = holdings_of(code)->id;
        subject.osr_bci = holdings_of(code)->osr_bci;
    }
    log_compilation(subject, event, detail);
}

CompiledCode *installed_entry(const Method *method) {
    const void *entry = __atomic_load_n(method_entry(method), __ATOMIC_ACQUIRE);
    return entry == method_interpreter_entry() ? NULL : code_find(entry);
}

static void set_entry(const Method *method, const CompiledCode *code) {
    __atomic_store_n(method_entry(method), code ? code_entry(code) : method_interpreter_entry(),
                     __ATOMIC_RELEASE);
}

static bool is_profiling(const CompiledCode *code) {
    return code->tier == TIER_PROFILED;
}

static void begin_round(MethodRecord *record) {
    if (!record->profile)
        return;
    record->calls_before = record->profile->calls;
    record->loops_before = record->profile->loops;
}

static void retire(CompiledCode *code, const char *reason) {
    if (code->state != CODE_LIVE)
        return;
    MethodRecord *record = method_record(code->method);
    if (code == record->standby) {
        record->standby = NULL;
        code_retire(code);
        return;
    }
    log_event(code, "made not entrant", reason);
    for (size_t i = 0; i < record->loop_codes.count; i++)
        if (record->loop_codes.items[i] == code)
            record->loop_codes.items[i] = record->loop_codes.items[--record->loop_codes.count];
    if (installed_entry(code->method) == code) {
        set_entry(code->method, record->standby);
        if (record->standby)
            log_event(record->standby, "made entrant again", NULL);
        record->standby = NULL;
        method_state(code->method)->call_limit = 0;
    }
    code_retire(code);
}

static void retire_failed(CompiledCode *code, const char *reason) {
    if (code->state != CODE_LIVE)
        return;
    MethodRecord *record = method_record(code->method);
    record->recent_traps = 0;
    if (record->retirements < UINT16_MAX && !code_is_in_image(code) && code != record->standby)
        record->retirements++;
    if (code->tier == TIER_OPTIMIZED)
        begin_round(record);
    retire(code, reason);
}

void installed_retire(CompiledCode *code, const char *reason) {
    pthread_mutex_lock(&lock);
    retire_failed(code, reason);
    pthread_mutex_unlock(&lock);
}

static void replace_entry(MethodRecord *record, CompiledCode *code) {
    CompiledCode *old = installed_entry(record->method);
    set_entry(record->method, code);
    if (!old)
        return;
    bool stands_by =
        is_profiling(code) ? code_is_in_image(old) : is_profiling(old) && code->tier == TIER_OPTIMIZED;
    if (!stands_by) {
        retire(old, "not used");
        return;
    }
    if (record->standby)
        retire(record->standby, NULL);
    record->standby = old;
    log_event(old, "made not entrant", "not used");
}

static void hold_loader(Holdings *holdings, Loader *loader) {
    if (loader->arena == arena_permanent())
        return;
    for (size_t i = 0; i < holdings->loaders.count; i++)
        if (holdings->loaders.items[i] == loader)
            return;
    VECTOR_PUSH(holdings->loaders, loader);
    some_code_is_unloadable = true;
}

static void add_to_jit(const Compilation *compilation, CompiledCode *code, ConstantRoots *constants,
                       uint32_t id) {
    Holdings holdings = {.code = code, .id = id, .osr_bci = compilation->osr_bci, .constants = *constants};
    *constants = (ConstantRoots){0};
    hold_loader(&holdings, code->method->holder->loader);
    for (uint32_t i = 0; i < compilation->assumptions.count; i++)
        if (compilation->assumptions.items[i].kind == ASSUME_CLASS_ALIVE)
            hold_loader(&holdings, compilation->assumptions.items[i].class->loader);
    if (!unused_holdings.count) {
        VECTOR_PUSH(unused_holdings, (uint32_t)all_holdings.count);
        VECTOR_PUSH(all_holdings, holdings);
    }
    code->owner_data = unused_holdings.items[--unused_holdings.count];
    *holdings_of(code) = holdings;

    MethodRecord *record = method_record(code->method);
    MethodState *state = method_state(code->method);
    if (code->is_loop_entry) {
        VECTOR_PUSH(record->loop_codes, code);
        record->interpreted_loops_before = state->loops;
        state->loop_limit = 0;
        if (record->profile)
            record->profile->call_limit = record->profile->loop_limit = 0;
    } else {
        if (code->tier == TIER_OPTIMIZED) {
            begin_round(record);
            record->profile->optimized_size = code->size;
            record->interpreted_loops_before = state->loops;
        }
        replace_entry(record, code);
    }
}

InstallResult installed_add(const Compilation *compilation, const CodeBuffer *buffer,
                            ConstantRoots *constants, uint32_t id) {
    pthread_mutex_lock(&lock);
    bool is_current = assumptions_hold(compilation);
    CompiledCode *code = is_current ? code_install(buffer, compilation->tier) : NULL;
    if (is_current)
        __atomic_store_n(&is_full, !code, __ATOMIC_RELAXED);
    if (code) {
        dependents_add(compilation, code);
        if (compilation->for_image) {
            VECTOR_PUSH(unsaved_methods, code->method->id);
            set_entry(code->method, code);
        } else {
            add_to_jit(compilation, code, constants, id);
        }
    }
    pthread_mutex_unlock(&lock);
    if (code)
        return INSTALL_DONE;
    return is_current ? INSTALL_NO_SPACE : INSTALL_OUTDATED;
}

void installed_finish_image(void) {
    uint32_t *ids = arena_allocate_cold(arena_permanent(), (unsaved_methods.count + 1) * sizeof *ids);
    for (size_t i = 0; i < unsaved_methods.count; i++)
        ids[i] = unsaved_methods.items[i];
    image_methods = ids;
    image_method_count = unsaved_methods.count;
    dependents_finish_image();
    code_finish_image();
}

Tier installed_standby_tier(const MethodRecord *record) {
    const CompiledCode *standby = __atomic_load_n(&record->standby, __ATOMIC_RELAXED);
    return standby ? standby->tier : TIER_INTERPRETER;
}

bool installed_has_image_code(void) {
    return image_method_count;
}

void installed_discard_image_code(void) {
    for (size_t i = 0; i < image_method_count; i++)
        ((const void **)region_address(REGION_METHOD_ENTRIES))[image_methods[i]] = method_interpreter_entry();
    image_method_count = 0;
}

CompiledCode *installed_loop(const MethodRecord *record, uint32_t bci) {
    if (!__atomic_load_n(&record->loop_codes.count, __ATOMIC_RELAXED))
        return NULL;
    CompiledCode *best = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < record->loop_codes.count; i++) {
        CompiledCode *code = record->loop_codes.items[i];
        if (holdings_of(code)->osr_bci == (int32_t)bci && (!best || is_profiling(best)))
            best = code;
    }
    pthread_mutex_unlock(&lock);
    return best;
}

bool installed_has_optimized_loop(const MethodRecord *record) {
    if (!__atomic_load_n(&record->loop_codes.count, __ATOMIC_RELAXED))
        return false;
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < record->loop_codes.count; i++)
        found |= record->loop_codes.items[i]->tier == TIER_OPTIMIZED;
    pthread_mutex_unlock(&lock);
    return found;
}

static bool exchange_with_standby(MethodRecord *record, bool (*is_wanted)(const CompiledCode *code)) {
    pthread_mutex_lock(&lock);
    CompiledCode *standby = record->standby;
    CompiledCode *entry = installed_entry(record->method);
    bool exchanges = standby && is_wanted(standby) && (code_is_in_image(standby) || code_is_in_image(entry));
    if (exchanges) {
        record->standby = entry;
        set_entry(record->method, standby);
        log_event(standby, "made entrant again", NULL);
    }
    pthread_mutex_unlock(&lock);
    return exchanges;
}

bool installed_return_to_image(MethodRecord *record) {
    return exchange_with_standby(record, code_is_in_image);
}

bool installed_resume_profiling(MethodRecord *record) {
    return exchange_with_standby(record, is_profiling);
}

static void invalidate_dependents(Thread *thread, Subject subject, const char *reason) {
    CodeList codes = {0};
    pthread_mutex_lock(&lock);
    dependents_find(subject, &codes);
    for (size_t i = 0; i < codes.count; i++)
        retire_failed(codes.items[i], reason);
    pthread_mutex_unlock(&lock);
    // Within a safepoint, so that no running thread finds the code invalid while its frames still trust it.
    if (codes.count) {
        safepoint_begin(thread);
        code_invalidate(thread, codes.items, codes.count);
        safepoint_end(thread);
    }
    free(codes.items);
}

static void hierarchy_changed(Thread *thread, const void *subject) {
    invalidate_dependents(thread, subject_of_metadata(subject), "a new class");
}

static void call_site_changed(Thread *thread, Handle call_site) {
    invalidate_dependents(thread, subject_of_call_site(thread, *call_site), "a new call site target");
}

static bool is_listed(const CompiledCode *code, void *context) {
    const CodeList *codes = context;
    for (size_t i = 0; i < codes->count; i++)
        if (codes->items[i] == code)
            return true;
    return false;
}

static void scope_closing(Thread *thread) {
    CodeList codes = {0};
    pthread_mutex_lock(&lock);
    dependents_find(SUBJECT_SCOPES, &codes);
    pthread_mutex_unlock(&lock);
    if (codes.count)
        code_deoptimize_frames(thread, is_listed, &codes);
    free(codes.items);
}

void installed_start(void) {
    hooks.hierarchy_changed = hierarchy_changed;
    hooks.call_site_changed = call_site_changed;
    hooks.scope_closing = scope_closing;
}

void installed_sweep(Thread *thread) {
    code_sweep(thread);
    pthread_mutex_lock(&lock);
    dependents_prune();
    for (size_t i = 0; i < all_holdings.count; i++) {
        Holdings *holdings = &all_holdings.items[i];
        if (!holdings->code || holdings->code->state != CODE_FREED)
            continue;
        constant_roots_release(&holdings->constants);
        free(holdings->loaders.items);
        *holdings = (Holdings){0};
        VECTOR_PUSH(unused_holdings, (uint32_t)i);
    }
    pthread_mutex_unlock(&lock);
}

void installed_make_room(Thread *thread) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < all_holdings.count; i++) {
        CompiledCode *code = all_holdings.items[i].code;
        if (code && code->state == CODE_LIVE && code == method_record(code->method)->standby)
            retire(code, NULL);
    }
    pthread_mutex_unlock(&lock);
    installed_sweep(thread);
}

bool installed_may_have_room(void) {
    return !__atomic_load_n(&is_full, __ATOMIC_RELAXED) || code_wants_sweep();
}

typedef struct LoaderVisit {
    void (*keep)(Loader *loader, void *context);
    void *context;
} LoaderVisit;

// Matches nothing: it is passed to code_deoptimize_frames only to see the code of every frame.
static bool keep_loaders(const CompiledCode *code, void *context) {
    const LoaderVisit *visit = context;
    if (code_is_in_image(code))
        return false;
    const Holdings *holdings = holdings_of(code);
    for (size_t i = 0; i < holdings->loaders.count; i++)
        visit->keep(holdings->loaders.items[i], visit->context);
    return false;
}

void installed_visit_running_loaders(void (*keep)(Loader *loader, void *context), void *context) {
    if (some_code_is_unloadable)
        code_deoptimize_frames(current_thread, keep_loaders, &(LoaderVisit){keep, context});
}

void installed_unload(bool (*is_dead)(const Loader *loader)) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < all_holdings.count; i++) {
        Holdings *holdings = &all_holdings.items[i];
        bool names_dead_class = false;
        for (size_t j = 0; j < holdings->loaders.count; j++)
            names_dead_class |= is_dead(holdings->loaders.items[j]);
        if (!names_dead_class)
            continue;
        retire(holdings->code, "unloaded");
        // The roots of a dead owner go with its arena.
        if (is_dead(holdings->constants.owner))
            holdings->constants.roots.count = 0;
        constant_roots_release(&holdings->constants);
        holdings->loaders.count = 0;
    }
    pthread_mutex_unlock(&lock);
}
