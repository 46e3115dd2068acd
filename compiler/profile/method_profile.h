// What a method has done so far: how often it ran, where it branched, which classes it met, and where
// speculation on it has failed.
//
// Counters and sites live in SPACE_JIT_DATA, where code of tiers 2 and 3 updates them at a fixed displacement
// and without synchronisation. So counts are approximate and change under a reader: read each cell once. The
// interpreter updates none of them, and a site whose counts are all zero in a method that never ran at tier 3
// says nothing; see profile_is_mature.
//
// A profile is made on first need and stays until its class is unloaded. All functions are thread safe and
// never collect.
#pragma once

#include "runtime/classes/class.h"

typedef enum __attribute__((packed)) SiteKind {
    SITE_BRANCH,  // at a conditional branch
    SITE_SWITCH,  // a count for the default, then one for each case in the order of the bytecode
    SITE_TYPES,   // the receiver of invokevirtual and invokeinterface; the value of checkcast, instanceof
                  // and aastore
    SITE_HANDLER, // at the start of an exception handler: one count
} SiteKind;

enum { BRANCH_TAKEN, BRANCH_NOT_TAKEN, BRANCH_CELLS };
enum { TYPE_ROWS = 4 };

// The cells of a SITE_TYPES. Rows are claimed in the order in which classes appear.
typedef struct TypeCells {
    struct {
        uint32_t class_offset, count;
    } rows[TYPE_ROWS];
    uint32_t others; // objects whose class found no row
    uint32_t nulls;
} TypeCells;

typedef struct ProfileSite {
    uint32_t cells; // the region offset of the first cell, which is how code names it
    uint16_t bci, cell_count;
    SiteKind kind;
} ProfileSite;

typedef struct MethodProfile {
    uint32_t calls, loops; // counted by code of tier 3, also where it has inlined the method
    uint32_t unprofiled;   // both together, counted by code of tier 2
    uint32_t call_limit, loop_limit, unprofiled_limit; // the counts at which code tells the tier policy
    uint32_t optimized_size; // in bytes, of the latest code of tier 4 that the JIT has made; or 0
    uint32_t site_count;
    ProfileSite sites[]; // in order of bci
} MethodProfile;

extern int64_t ProfileMaturityCount;

MethodProfile *profile_if_any(const Method *method);
// Makes it if need be. NULL when SPACE_JIT_DATA is full.
MethodProfile *profile_of(const Method *method);
// Whether profiling code has run the method so often that a count of zero means "not expected". False for
// NULL.
bool profile_is_mature(const MethodProfile *profile);

// NULL if the profile is NULL or has no such site.
const ProfileSite *profile_site(const MethodProfile *profile, uint32_t bci, SiteKind kind);

static inline uint32_t *site_cells(const ProfileSite *site) {
    return region_address(site->cells);
}

static inline TypeCells *site_type_cells(const ProfileSite *site) {
    return region_address(site->cells);
}

// A steady copy of a SITE_TYPES, the most frequent class first.
typedef struct TypeProfile {
    Class *classes[TYPE_ROWS];
    uint32_t counts[TYPE_ROWS];
    uint32_t class_count;
    uint64_t total; // of all objects, `others` among them, but without nulls
    uint32_t others;
    bool null_seen;
} TypeProfile;

// All zeros for a NULL site. A compilation that keeps one of the classes across a poll must first pass it to
// compilation_use_class, or it may be unloaded meanwhile.
TypeProfile site_read_types(const ProfileSite *site);
// Counts `count` objects of the class. Cells of the other kinds are simply added to.
void type_cells_add(TypeCells *cells, const Class *class, uint32_t count);

// Why compiled code gave an activation back to the interpreter.
//  name, text
#define TRAP_REASONS(X) \
    X(NULL_CHECK, "null_check") /* the next five throw when they are executed again */ \
    X(RANGE_CHECK, "range_check") \
    X(DIVISION, "div0_check") \
    X(CAST, "class_cast") \
    X(ARRAY_STORE, "array_store") \
    X(UNRESOLVED, "unresolved")         /* a constant or call site that was not linked yet */ \
    X(UNINITIALIZED, "uninitialized")   /* a class that was not initialised yet */ \
    X(UNREACHED, "unreached")           /* a branch, case or call that the profile never saw */ \
    X(HANDLER, "handler")               /* an exception handler that was left out */ \
    X(TYPE_PROFILE, "type_profile")     /* a class that the profile never saw */ \
    X(NULL_PROFILE, "null_profile")     /* a null that the profile never saw */ \
    X(LOOP_PREDICATE, "loop_predicate") /* a check that was hoisted out of the loop at this bci */ \
    X(INTRINSIC, "intrinsic")           /* a case that an intrinsic leaves to the method's own code */ \
    X(STRESS, "stress")                 /* no failure: -XX:+DeoptimizeALot */

typedef enum __attribute__((packed)) TrapReason {
#define X(name, text) TRAP_##name,
    TRAP_REASONS(X)
#undef X
        TRAP_REASON_COUNT
} TrapReason;

const char *trap_reason_name(TrapReason reason);

// A trap belongs to the innermost method and bci of its frame state, whichever method that was inlined into.
typedef struct TrapRecord {
    uint16_t bci;
    TrapReason reason;
    uint8_t count; // stops at 255
} TrapRecord;

// Adds `count` traps, and returns how many there have been at this place for this reason.
unsigned traps_record(const Method *method, uint32_t bci, TrapReason reason, unsigned count);
// The question to ask before each guard: whether it has failed before, here or too often in the method, so
// that code should handle the case itself.
bool traps_forbid(const Method *method, uint32_t bci, TrapReason reason);
void traps_for_each(const Method *method, void (*visit)(const TrapRecord *record, void *context),
                    void *context);

// Visits each method that has a profile or a trap, in no particular order. To restore one, add to the
// counters and sites of profile_of(), and call traps_record.
void profiles_for_each(void (*visit)(Method *method, void *context), void *context);
