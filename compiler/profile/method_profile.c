// Method records, their profiles and their trap histories.
#include "compiler/profile/method_profile.h"

#include "compiler/profile/method_record.h"
#include "runtime/base/flags.h"
#include "runtime/classes/bytecode.h"
#include "runtime/interpreter/method_state.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

FLAG_INT(PerMethodTrapLimit, 12, 0, INT32_MAX,
         "Places with traps of one kind after which a method stops speculating in that way altogether");
FLAG_INT(ProfileMaturityCount, 100, 1, INT32_MAX,
         "Calls, or tens of loop turns, after which a profile is trusted to be complete");

enum { SIZE_CLASSES = 32 };

// Guards the list of records, every trap history and the free lists. Never held across a safepoint.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MethodRecord *records;
// The profiles of unloaded methods, by the logarithm of their size. Each starts with the next one's address.
static void *free_blocks[SIZE_CLASSES];

MethodRecord *method_record_if_any(const Method *method) {
    MethodState *state = method_state_if_any(method);
    return state ? __atomic_load_n(&state->compiler, __ATOMIC_ACQUIRE) : NULL;
}

MethodRecord *method_record(const Method *method) {
    MethodRecord *record = method_record_if_any(method);
    if (record)
        return record;
    MethodState *state = method_state(method);
    pthread_mutex_lock(&lock);
    record = state->compiler;
    if (!record) {
        record = allocate_zeroed(sizeof *record);
        record->method = (Method *)method;
        record->next = records;
        __atomic_store_n(&records, record, __ATOMIC_RELEASE);
        __atomic_store_n(&state->compiler, record, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return record;
}

// The site of the instruction at `bci`, which has no cells if there is nothing to profile.
static ProfileSite instruction_site(const uint8_t *code, uint32_t bci) {
    ProfileSite site = {.bci = (uint16_t)bci};
    const uint8_t *operands = bytecode_switch_operands(code, bci);
    switch (code[bci]) {
    case BYTECODE_IFEQ ... BYTECODE_IF_ACMPNE:
    case BYTECODE_IFNULL:
    case BYTECODE_IFNONNULL:
        site.kind = SITE_BRANCH;
        site.cell_count = BRANCH_CELLS;
        break;
    case BYTECODE_TABLESWITCH:
        site.kind = SITE_SWITCH;
        site.cell_count = (uint16_t)(read_u32(operands + 8) - read_u32(operands + 4) + 2);
        break;
    case BYTECODE_LOOKUPSWITCH:
        site.kind = SITE_SWITCH;
        site.cell_count = (uint16_t)(read_u32(operands + 4) + 1);
        break;
    case BYTECODE_INVOKEVIRTUAL:
    case BYTECODE_INVOKEINTERFACE:
    case BYTECODE_CHECKCAST:
    case BYTECODE_INSTANCEOF:
    case BYTECODE_AASTORE:
        site.kind = SITE_TYPES;
        site.cell_count = sizeof(TypeCells) / sizeof(uint32_t);
        break;
    default: break;
    }
    return site;
}

static bool starts_handler(const Method *method, uint32_t bci) {
    for (unsigned i = 0; i < method->handler_count; i++)
        if (method->handlers[i].handler == bci)
            return true;
    return false;
}

static size_t profile_size(const ProfileSite *sites, size_t count) {
    size_t size = sizeof(MethodProfile) + count * sizeof(ProfileSite);
    for (size_t i = 0; i < count; i++)
        size += sites[i].cell_count * sizeof(uint32_t);
    return align_up(size, sizeof(void *));
}

static unsigned floor_log2(size_t size) {
    return 63 - (unsigned)__builtin_clzll(size);
}

static void *allocate_block(size_t size) {
    void **list = &free_blocks[floor_log2(size - 1) + 1];
    void *block = *list;
    if (!block)
        return space_extend(SPACE_JIT_DATA, size, sizeof(void *));
    *list = *(void **)block;
    return memset(block, 0, size);
}

static void release_profile(MethodProfile *profile) {
    void **list = &free_blocks[floor_log2(profile_size(profile->sites, profile->site_count))];
    *(void **)profile = *list;
    *list = profile;
}

static MethodProfile *create_profile(const Method *method) {
    VECTOR(ProfileSite) sites = {0};
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
        if (starts_handler(method, bci))
            VECTOR_PUSH(sites, (ProfileSite){.bci = (uint16_t)bci, .cell_count = 1, .kind = SITE_HANDLER});
        ProfileSite site = instruction_site(method->code, bci);
        if (site.cell_count)
            VECTOR_PUSH(sites, site);
    }
    MethodProfile *profile = allocate_block(profile_size(sites.items, sites.count));
    if (profile) {
        profile->site_count = (uint32_t)sites.count;
        uint32_t cells = region_offset(profile->sites + sites.count);
        for (size_t i = 0; i < sites.count; i++) {
            profile->sites[i] = sites.items[i];
            profile->sites[i].cells = cells;
            cells += sites.items[i].cell_count * sizeof(uint32_t);
        }
    }
    free(sites.items);
    return profile;
}

MethodProfile *profile_if_any(const Method *method) {
    MethodRecord *record = method_record_if_any(method);
    return record ? __atomic_load_n(&record->profile, __ATOMIC_ACQUIRE) : NULL;
}

MethodProfile *profile_of(const Method *method) {
    MethodProfile *profile = profile_if_any(method);
    if (profile)
        return profile;
    MethodRecord *record = method_record(method);
    pthread_mutex_lock(&lock);
    if (!record->profile)
        __atomic_store_n(&record->profile, create_profile(method), __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    return record->profile;
}

bool profile_is_mature(const MethodProfile *profile) {
    return profile && (int64_t)profile->calls + profile->loops / 10 >= ProfileMaturityCount;
}

const ProfileSite *profile_site(const MethodProfile *profile, uint32_t bci, SiteKind kind) {
    if (!profile)
        return NULL;
    uint32_t low = 0;
    for (uint32_t high = profile->site_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (profile->sites[middle].bci < bci)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < profile->site_count && profile->sites[low].bci == bci; low++)
        if (profile->sites[low].kind == kind)
            return &profile->sites[low];
    return NULL;
}

TypeProfile site_read_types(const ProfileSite *site) {
    TypeProfile types = {0};
    if (!site)
        return types;
    TypeCells cells = *(volatile TypeCells *)site_type_cells(site);
    types.total = types.others = cells.others;
    types.null_seen = cells.nulls;
    for (unsigned row = 0; row < TYPE_ROWS; row++) {
        uint32_t count = cells.rows[row].count;
        if (!cells.rows[row].class_offset || !count)
            continue;
        unsigned place = types.class_count++;
        for (; place > 0 && types.counts[place - 1] < count; place--) {
            types.classes[place] = types.classes[place - 1];
            types.counts[place] = types.counts[place - 1];
        }
        types.classes[place] = region_address(cells.rows[row].class_offset);
        types.counts[place] = count;
        types.total += count;
    }
    return types;
}

void type_cells_add(TypeCells *cells, const Class *class, uint32_t count) {
    uint32_t offset = region_offset(class);
    for (unsigned row = 0; row < TYPE_ROWS; row++) {
        uint32_t owner = cells->rows[row].class_offset;
        if (!owner && __atomic_compare_exchange_n(&cells->rows[row].class_offset, &owner, offset, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            owner = offset;
        if (owner == offset) {
            cells->rows[row].count += count;
            return;
        }
    }
    cells->others += count;
}

const char *trap_reason_name(TrapReason reason) {
    static const char names[][16] = {
#define X(name, text) text,
        TRAP_REASONS(X)
#undef X
    };
    return names[reason];
}

unsigned traps_record(const Method *method, uint32_t bci, TrapReason reason, unsigned count) {
    MethodRecord *record = method_record(method);
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < record->traps.count &&
           (record->traps.items[i].bci != bci || record->traps.items[i].reason != reason))
        i++;
    if (i == record->traps.count)
        VECTOR_PUSH(record->traps, (TrapRecord){.bci = (uint16_t)bci, .reason = reason});
    count += record->traps.items[i].count;
    record->traps.items[i].count = count < UINT8_MAX ? (uint8_t)count : UINT8_MAX;
    pthread_mutex_unlock(&lock);
    return count;
}

bool traps_forbid(const Method *method, uint32_t bci, TrapReason reason) {
    const MethodRecord *record = method_record_if_any(method);
    if (!record || !__atomic_load_n(&record->traps.count, __ATOMIC_RELAXED))
        return false;
    bool failed_here = false;
    int64_t places = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < record->traps.count; i++) {
        if (record->traps.items[i].reason == reason) {
            failed_here |= record->traps.items[i].bci == bci;
            places++;
        }
    }
    pthread_mutex_unlock(&lock);
    return failed_here || places >= PerMethodTrapLimit;
}

void traps_for_each(const Method *method, void (*visit)(const TrapRecord *record, void *context),
                    void *context) {
    const MethodRecord *record = method_record_if_any(method);
    if (!record)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < record->traps.count; i++)
        visit(&record->traps.items[i], context);
    pthread_mutex_unlock(&lock);
}

void profiles_for_each(void (*visit)(Method *method, void *context), void *context) {
    for (MethodRecord *record = __atomic_load_n(&records, __ATOMIC_ACQUIRE); record; record = record->next)
        if (record->profile || record->traps.count)
            visit(record->method, context);
}

static void forget_classes(const MethodProfile *profile, bool (*is_dead)(const Loader *loader)) {
    for (uint32_t i = 0; i < profile->site_count; i++) {
        if (profile->sites[i].kind != SITE_TYPES)
            continue;
        TypeCells *cells = site_type_cells(&profile->sites[i]);
        unsigned kept = 0;
        for (unsigned row = 0; row < TYPE_ROWS && cells->rows[row].class_offset; row++) {
            if (!is_dead(((const Class *)region_address(cells->rows[row].class_offset))->loader))
                cells->rows[kept++] = cells->rows[row];
        }
        memset(cells->rows + kept, 0, (TYPE_ROWS - kept) * sizeof cells->rows[0]);
    }
}

void method_records_unload(bool (*is_dead)(const Loader *loader)) {
    pthread_mutex_lock(&lock);
    for (MethodRecord **link = &records; *link;) {
        MethodRecord *record = *link;
        if (!is_dead(record->method->holder->loader)) {
            if (record->profile)
                forget_classes(record->profile, is_dead);
            link = &record->next;
            continue;
        }
        *link = record->next;
        method_state_if_any(record->method)->compiler = NULL;
        if (record->profile)
            release_profile(record->profile);
        free(record->traps.items);
        free(record->loop_codes.items);
        free(record);
    }
    pthread_mutex_unlock(&lock);
}
