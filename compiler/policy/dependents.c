#include "compiler/policy/dependents.h"

#include "runtime/classes/class.h"
#include "runtime/jdk/invoke.h"
#include "runtime/threads/monitor.h"

#include <stdlib.h>

typedef struct Dependency {
    struct Dependency *next;
    CompiledCode *code;
    Subject subject;
} Dependency;

typedef struct SavedDependency {
    Subject subject;
    uint32_t code; // a region offset
} SavedDependency;

enum { BUCKET_BITS = 13, FILTER_BITS = 15 };

static Dependency **buckets;
static VECTOR(SavedDependency) unsaved;

// A bit for each hash of a saved subject, on one page, spares most class loading the search.
static SAVED const uint8_t *saved_filter;
static SAVED const SavedDependency *saved;
static SAVED size_t saved_count;

static uint32_t hash(Subject subject, unsigned bits) {
    return subject * 0x9E3779B1U >> (32 - bits);
}

// The identity hash survives both a collection and an image. Metadata is aligned, so an odd key is not its.
Subject subject_of_call_site(Thread *thread, Ref call_site) {
    return (uint32_t)object_identity_hash(thread, call_site) << 1 | 1;
}

static bool assumption_holds(const Assumption *assumption) {
    switch (assumption->kind) {
    case ASSUME_NOT_OVERRIDDEN:
        return !(__atomic_load_n(&assumption->method->flags, __ATOMIC_ACQUIRE) & METHOD_OVERRIDDEN);
    case ASSUME_NO_SUBCLASS: return !__atomic_load_n(&assumption->class->first_subclass, __ATOMIC_ACQUIRE);
    case ASSUME_CALL_SITE_TARGET:
        return object_get_ref(*assumption->call_site, call_site_target_field) == *assumption->target;
    default: return true;
    }
}

bool assumptions_hold(const Compilation *compilation) {
    for (uint32_t i = 0; i < compilation->assumptions.count; i++)
        if (!assumption_holds(&compilation->assumptions.items[i]))
            return false;
    return true;
}

static Subject subject_of(Thread *thread, const Assumption *assumption) {
    switch (assumption->kind) {
    case ASSUME_NOT_OVERRIDDEN: return subject_of_metadata(assumption->method);
    case ASSUME_CALL_SITE_TARGET: return subject_of_call_site(thread, *assumption->call_site);
    case ASSUME_NO_SCOPE_CLOSES: return SUBJECT_SCOPES;
    default: return subject_of_metadata(assumption->class);
    }
}

static bool can_run(const CompiledCode *code) {
    return code->state != CODE_FREED && !code->is_invalid;
}

static Dependency **bucket_of(Subject subject) {
    return &buckets[hash(subject, BUCKET_BITS)];
}

static void prune(Dependency **link) {
    while (*link) {
        Dependency *dependency = *link;
        if (can_run(dependency->code)) {
            link = &dependency->next;
        } else {
            *link = dependency->next;
            free(dependency);
        }
    }
}

void dependents_prune(void) {
    for (size_t i = 0; buckets && i < 1 << BUCKET_BITS; i++)
        prune(&buckets[i]);
}

static void add(Subject subject, CompiledCode *code) {
    if (!buckets)
        buckets = allocate_zeroed(sizeof(Dependency *) << BUCKET_BITS);
    Dependency **bucket = bucket_of(subject);
    Dependency *dependency = allocate_zeroed(sizeof *dependency);
    *dependency = (Dependency){*bucket, code, subject};
    *bucket = dependency;
}

void dependents_add(const Compilation *compilation, CompiledCode *code) {
    for (uint32_t i = 0; i < compilation->assumptions.count; i++) {
        const Assumption *assumption = &compilation->assumptions.items[i];
        if (assumption->kind == ASSUME_CLASS_ALIVE)
            continue;
        Subject subject = subject_of(compilation->thread, assumption);
        if (compilation->for_image)
            VECTOR_PUSH(unsaved, (SavedDependency){subject, region_offset(code)});
        else
            add(subject, code);
    }
}

static int compare_saved(const void *left, const void *right) {
    const SavedDependency *a = left, *b = right;
    if (a->subject != b->subject)
        return a->subject < b->subject ? -1 : 1;
    return (a->code > b->code) - (a->code < b->code);
}

void dependents_finish_image(void) {
    if (!unsaved.count)
        return;
    qsort(unsaved.items, unsaved.count, sizeof *unsaved.items, compare_saved);
    uint8_t *filter = arena_allocate_cold(arena_permanent(), (1 << FILTER_BITS) / 8);
    SavedDependency *copy = arena_allocate_cold(arena_permanent(), unsaved.count * sizeof *copy);
    for (size_t i = 0; i < unsaved.count; i++) {
        copy[i] = unsaved.items[i];
        uint32_t bit = hash(copy[i].subject, FILTER_BITS);
        filter[bit / 8] |= 1 << bit % 8;
    }
    saved_filter = filter;
    saved = copy;
    saved_count = unsaved.count;
}

static void find_saved(Subject subject, CodeList *found) {
    uint32_t bit = hash(subject, FILTER_BITS);
    if (!saved_count || !(saved_filter[bit / 8] & 1 << bit % 8))
        return;
    size_t low = 0;
    for (size_t high = saved_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (saved[middle].subject < subject)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < saved_count && saved[low].subject == subject; low++) {
        CompiledCode *code = region_address(saved[low].code);
        if (can_run(code))
            VECTOR_PUSH(*found, code);
    }
}

void dependents_find(Subject subject, CodeList *found) {
    find_saved(subject, found);
    if (!buckets)
        return;
    prune(bucket_of(subject));
    for (const Dependency *dependency = *bucket_of(subject); dependency; dependency = dependency->next)
        if (dependency->subject == subject)
            VECTOR_PUSH(*found, dependency->code);
}
