#include "cache/profile/recorder.h"

#include "cache/files.h"
#include "compiler/profile/method_profile.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/snapshot/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)SITE_BRANCH == RECORDED_BRANCH && (int)SITE_SWITCH == RECORDED_SWITCH &&
                   (int)SITE_TYPES == RECORDED_TYPES && (int)SITE_HANDLER == RECORDED_HANDLER,
               "site kinds are saved by number");

static const char *output_path;
static SavedLaunch recorded_launch;
static uint32_t last_boot_use;

typedef struct Recorder {
    Recording recording;
    ClassList classes; // parallel to recording.classes, and so sorted by id
} Recorder;

Loader *recorded_loader(RecordedLoader loader) {
    switch (loader) {
    case RECORDED_PLATFORM: return snapshot_platform_loader();
    case RECORDED_APPLICATION: return snapshot_application_loader();
    default: return loader_boot();
    }
}

static uint64_t code_hash(const Method *method) {
    return method->code ? content_hash(method->code, method->code_length) : 0;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = (*(Class *const *)left)->id, b = (*(Class *const *)right)->id;
    return (a > b) - (a < b);
}

// The index of the class in the recording, or -1 if it has no name that another process could use.
static ptrdiff_t class_index(const Recorder *recorder, const Class *class) {
    if (!recorder->classes.count)
        return -1;
    Class **found =
        bsearch(&class, recorder->classes.items, recorder->classes.count, sizeof(Class *), compare_ids);
    return found ? found - recorder->classes.items : -1;
}

static void record_reflective_use(uint32_t use, void *context) {
    RecordedClass *class = context;
    VECTOR_PUSH(class->reflective_uses, use);
}

static void record_class(Recorder *recorder, Class *class) {
    const Class *element = class;
    while (element->component)
        element = element->component;
    if ((element->flags & CLASS_HIDDEN) || class->kind == CLASS_KIND_PRIMITIVE)
        return;
    RecordedClass recorded = {.name = class->name->text,
                              .hash = class->file ? content_hash(class->file, class->file_length) : 0,
                              .is_initialized = class_state(class) == CLASS_INITIALIZED};
    while (recorded_loader(recorded.loader) != class->loader)
        recorded.loader++;
    for (unsigned i = 0; snapshot_is_proxy(class) && i < class->interface_count; i++) {
        ptrdiff_t index = class_index(recorder, class->interfaces[i]);
        if (index < 0) {
            free(recorded.proxy_interfaces.items);
            return;
        }
        VECTOR_PUSH(recorded.proxy_interfaces, (uint32_t)index);
    }
    snapshot_for_each_reflective_use(class, record_reflective_use, &recorded);
    VECTOR_PUSH(recorder->recording.classes, recorded);
    VECTOR_PUSH(recorder->classes, class);
}

static Numbers record_types(const Recorder *recorder, const ProfileSite *site) {
    TypeProfile types = site_read_types(site);
    Numbers cells = {0};
    VECTOR_PUSH(cells, site_type_cells(site)->nulls);
    VECTOR_PUSH(cells, types.others);
    for (uint32_t row = 0; row < types.class_count; row++) {
        ptrdiff_t index = class_index(recorder, types.classes[row]);
        if (index < 0) {
            cells.items[1] += types.counts[row];
            continue;
        }
        VECTOR_PUSH(cells, (uint32_t)index);
        VECTOR_PUSH(cells, types.counts[row]);
    }
    return cells;
}

static void record_site(const Recorder *recorder, RecordedMethod *method, const ProfileSite *site) {
    const uint32_t *cells = site_cells(site);
    uint32_t any = 0;
    for (unsigned i = 0; i < site->cell_count; i++)
        any |= cells[i];
    if (!any)
        return;
    RecordedSite recorded = {.bci = site->bci, .kind = (RecordedSiteKind)site->kind};
    if (site->kind == SITE_TYPES)
        recorded.cells = record_types(recorder, site);
    else
        for (unsigned i = 0; i < site->cell_count; i++)
            VECTOR_PUSH(recorded.cells, cells[i]);
    VECTOR_PUSH(method->sites, recorded);
}

static void record_trap(const TrapRecord *trap, void *context) {
    RecordedMethod *method = context;
    VECTOR_PUSH(method->traps, (RecordedTrap){trap->bci, trap->count, trap_reason_name(trap->reason)});
}

static void record_method(Recorder *recorder, const Method *method) {
    const MethodState *state = method_state(method);
    RecordedMethod recorded = {.name = method->name->text,
                               .descriptor = method->descriptor->text,
                               .code_hash = code_hash(method),
                               .class_index = (uint32_t)class_index(recorder, method->holder),
                               .calls = state->calls,
                               .loops = state->loops};
    const MethodProfile *profile = profile_if_any(method);
    if (profile) {
        recorded.compiled_calls = profile->calls;
        recorded.compiled_loops = profile->loops;
        for (uint32_t i = 0; i < profile->site_count; i++)
            record_site(recorder, &recorded, &profile->sites[i]);
    }
    traps_for_each(method, record_trap, &recorded);
    VECTOR_PUSH(recorder->recording.methods, recorded);
    recorder->recording.boot_method_count += state->first_use <= last_boot_use;
}

static void save_profile(Thread *thread, UNUSED int status) {
    Recorder recorder = {.recording.launch = recorded_launch};
    safepoint_begin(thread);
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++)
        record_class(&recorder, classes.items[i]);
    MethodList methods = snapshot_used_methods();
    for (size_t i = 0; i < methods.count; i++)
        if (class_index(&recorder, methods.items[i]->holder) >= 0)
            record_method(&recorder, methods.items[i]);
    safepoint_end(thread);

    Writer bytes = {0};
    recording_encode(&bytes, &recorder.recording);
    if (!file_replace(output_path, bytes.items, bytes.count, 0666))
        fail("cannot write the profile %s: %s", output_path, strerror(errno));
    free(bytes.items);
    free(methods.items);
    free(classes.items);
    free(recorder.classes.items);
    recording_release(&recorder.recording);
}

void recorder_start(const char *path, const Launch *launch) {
    output_path = path;
    recorded_launch = (SavedLaunch){*launch, working_directory()};
    hooks.before_exit = save_profile;
    MethodList methods = snapshot_used_methods();
    if (methods.count)
        last_boot_use = method_state(methods.items[methods.count - 1])->first_use;
    free(methods.items);
}

static void add_saturating(uint32_t *cell, uint32_t count) {
    if (__builtin_add_overflow(*cell, count, cell))
        *cell = UINT32_MAX;
}

static void restore_site(const RecordedSite *recorded, const ProfileSite *site, Class *const *classes) {
    const uint32_t *cells = recorded->cells.items;
    if (site->kind != SITE_TYPES) {
        for (size_t i = 0; i < recorded->cells.count && i < site->cell_count; i++)
            add_saturating(site_cells(site) + i, cells[i]);
        return;
    }
    TypeCells *types = site_type_cells(site);
    add_saturating(&types->nulls, cells[0]);
    add_saturating(&types->others, cells[1]);
    for (size_t i = 2; i < recorded->cells.count; i += 2) {
        if (classes[cells[i]])
            type_cells_add(types, classes[cells[i]], cells[i + 1]);
        else
            add_saturating(&types->others, cells[i + 1]);
    }
}

void recorded_method_restore(const RecordedMethod *recorded, Method *method, Class *const *classes) {
    if (!method->code || recorded->code_hash != code_hash(method))
        return;
    for (size_t i = 0; i < recorded->traps.count; i++) {
        const RecordedTrap *trap = &recorded->traps.items[i];
        for (int reason = 0; reason < TRAP_REASON_COUNT; reason++)
            if (strcmp(trap->reason, trap_reason_name(reason)) == 0)
                traps_record(method, trap->bci, reason, trap->count);
    }
    MethodProfile *profile = recorded->compiled_calls || recorded->compiled_loops ? profile_of(method) : NULL;
    if (!profile)
        return;
    add_saturating(&profile->calls, recorded->compiled_calls);
    add_saturating(&profile->loops, recorded->compiled_loops);
    for (size_t i = 0; i < recorded->sites.count; i++) {
        const RecordedSite *site = &recorded->sites.items[i];
        const ProfileSite *target = profile_site(profile, site->bci, (SiteKind)site->kind);
        if (target)
            restore_site(site, target, classes);
    }
}
