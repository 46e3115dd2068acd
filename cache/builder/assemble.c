// The steps of assembling an image, in order.
#include "cache/builder/builder.h"

#include "cache/image/conditions.h"
#include "cache/image/packed.h"
#include "compiler/profile/method_profile.h"
#include "runtime/base/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/members.h"
#include "runtime/modules/module.h"
#include "runtime/native/native.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

FLAG_BOOL(ImageCode, true, "put compiled code in an image");
FLAG_BOOL(ImageOptimizedCode, true, "compile what was hot in training at tier 4");
FLAG_BOOL(ImageIncludesBase, true, "also put the base image's classes and methods in an application's image");
FLAG_BOOL(ImageWarmUp, true, "build the JDK's locale, time zone and security tables into an image");
FLAG_BOOL(PrintImageSteps, false, "print each step of building an image, with the time at which it began");

static void begin_step(const char *step) {
    if (PrintImageSteps)
        fprintf(stderr, "aotc: %6.3f s  %s\n", (double)clock() / CLOCKS_PER_SEC, step);
    else if (isatty(STDERR_FILENO))
        fprintf(stderr, "\033[Kaotc: %s...\r", step);
}

void builder_omit(Builder *builder, const char *kind, const char *name, const char *reason) {
    AUTO_FREE char *line = format_text("%s %s: %s", kind, name, reason);
    write_text(&builder->omissions, line);
}

static bool is_listed(const Dependencies *dependencies, const char *path) {
    AUTO_FREE char *absolute = path_absolute("/", path);
    for (size_t i = 0; i < dependencies->count; i++)
        if (strcmp(dependencies->items[i].path, absolute) == 0)
            return true;
    return false;
}

static void depend_on_entry(Builder *builder, const char *path) {
    Dependencies *dependencies = &builder->header.conditions.dependencies;
    if (!is_listed(dependencies, path))
        dependencies_add(dependencies, path);
}

// Comes before any class is read from it, so that a file which changes meanwhile leaves the image stale.
static void open_class_path(Builder *builder) {
    Conditions *conditions = &builder->header.conditions;
    OpenedClassPath opened = snapshot_open_class_path(builder->thread);
    builder->class_path = opened.entries;
    builder->holds_application = !opened.has_signed_jar;
    if (opened.has_signed_jar) {
        conditions->class_path = NULL;
        builder_omit(builder, "classes of", "the class path", "a JAR on it is signed");
        fputs("aotc: a JAR on the class path is signed, so the image holds only the JDK's classes\n", stderr);
        return;
    }
    for (size_t i = 0; i < opened.entries.count; i++) {
        VECTOR_PUSH(builder->header.class_path_entries, opened.entries.items[i]);
        depend_on_entry(builder, opened.entries.items[i]);
    }
    // The entries as they were named too, since a symbolic link may come to point elsewhere.
    AUTO_FREE char *named = conditions->class_path ? format_text("%s", conditions->class_path) : NULL;
    for (char *rest = named; rest;)
        depend_on_entry(builder, strsep(&rest, ":"));
}

// The file is looked at long after its class was loaded. One that differs and is older was merely hidden.
static void check_unchanged(const Builder *builder, const Dependency *file, const Class *class) {
    if (file->stamp.changed > stamp_time(builder->start_time) &&
        file->hash != content_hash(class->file, class->file_length))
        fail("%s has changed during the build", file->path);
}

// In a folder, each saved class may change, or appear and hide the one that came from a later entry.
static void depend_on_class_files(Builder *builder) {
    Dependencies *dependencies = &builder->header.conditions.dependencies;
    ClassList classes = snapshot_classes();
    for (size_t entry = 0, count = dependencies->count; entry < count; entry++) {
        if (dependencies->items[entry].kind != DEPENDENCY_FOLDER)
            continue;
        const char *folder = dependencies->items[entry].path;
        dependencies_add(dependencies, folder);
        for (size_t i = 0; i < classes.count; i++) {
            const Class *class = classes.items[i];
            if (class->loader != snapshot_application_loader() || !class->file ||
                (class->flags & CLASS_HIDDEN) || module_name(package_module(class->package)))
                continue;
            AUTO_FREE char *path = format_text("%s/%s.class", folder, class->name->text);
            if (dependencies_add(dependencies, path) == DEPENDENCY_FILE)
                check_unchanged(builder, &dependencies->items[dependencies->count - 1], class);
        }
    }
    free(classes.items);
}

static void load_program(Builder *builder) {
    if (builder->request->is_base)
        builder->header.conditions.class_path = NULL;
    else
        open_class_path(builder);
    if (builder->holds_application) {
        Class *main_class = boot_load_main_class(builder->thread);
        builder->header.main_class = region_offset(main_class);
        builder->header.main_method = region_offset(boot_main_method(builder->thread, main_class));
    }
    MethodList starting = snapshot_rehearse(builder->thread);
    for (size_t i = 0; i < starting.count; i++)
        builder_add_method(builder, starting.items[i]);
    free(starting.items);
    for (size_t i = 0; i < builder->profile.count; i++)
        builder_add_recording(builder, &builder->profile.items[i], false);
    for (size_t i = 0; i < builder->background.count; i++)
        builder_add_recording(builder, &builder->background.items[i], true);
}

static void initialize_classes(Builder *builder) {
    if (ImageWarmUp) {
        TextList files =
            snapshot_warm_up(builder->thread, builder->holds_application ? &builder->class_path : NULL);
        for (size_t i = 0; i < files.count; i++)
            depend_on_entry(builder, files.items[i]);
    }
    builder_initialize_early(builder);
    builder_retry_sites(builder);
}

static void count_classes(Builder *builder) {
    uint64_t *statistics = builder->header.statistics;
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count; i++) {
        const Class *class = classes.items[i];
        if (!class->file)
            continue;
        statistics[STATISTIC_CLASSES]++;
        statistics[STATISTIC_INITIALIZED_CLASSES] += class_state(class) == CLASS_INITIALIZED;
        statistics[STATISTIC_GENERATED_CLASSES] += (class->flags & CLASS_HIDDEN) || snapshot_is_proxy(class);
    }
    free(classes.items);
}

static void compile(Builder *builder, bool (*may_fold)(const Field *field)) {
    uint64_t *statistics = builder->header.statistics;
    VECTOR(ImageMethod) methods = {0};
    for (size_t i = 0; i < builder->methods.count && ImageCode && !vm_options.interpret_only; i++) {
        Method *method = builder->methods.items[i];
        bool is_spent = method == method->holder->initializer &&
                        class_state(method->holder) == CLASS_INITIALIZED &&
                        !snapshot_runs_again(method->holder);
        if (!method->code || is_spent)
            continue;
        bool is_hot = ImageOptimizedCode && profile_is_mature(profile_if_any(method));
        VECTOR_PUSH(methods, (ImageMethod){method, is_hot ? TIER_OPTIMIZED : TIER_QUICK});
        statistics[STATISTIC_OPTIMIZED_METHODS] += is_hot;
    }
    size_t compiled = compiler_compile_for_image(builder->thread, methods.items, methods.count, may_fold);
    statistics[STATISTIC_COMPILED_METHODS] = compiled;
    statistics[STATISTIC_REFUSED_METHODS] = methods.count - compiled;
    free(methods.items);
}

static void compress_pieces(FilePieces *file) {
    Writer whole = {0};
    for (size_t i = 0; i < file->count; i++)
        write_bytes(&whole, file->items[i].bytes, file->items[i].size);
    Writer packed = image_pack(&whole);
    free(whole.items);
    file->items[0] = (FileView){packed.items, packed.count};
    file->count = 1;
}

static void write_image(Builder *builder) {
    AUTO_FREE char *change = dependencies_check(&builder->header.conditions.dependencies, NULL);
    if (change)
        fail("%s during the build", change);
    FilePieces file = image_encode(&builder->header, &builder->profile, &builder->omissions);
    if (builder->request->compress)
        compress_pieces(&file);
    size_t size = 0;
    for (size_t i = 0; i < file.count; i++)
        size += file.items[i].size;
    if (!file_replace_with_pieces(builder->output_path, file.items, file.count, 0666))
        fail("cannot write %s: %s", builder->request->output_path, strerror(errno));
    const uint64_t *statistics = builder->header.statistics;
    fprintf(stderr, "%saotc: wrote %s: %" PRIu64 " classes, %" PRIu64 " compiled methods, %.1f MB\n",
            isatty(STDERR_FILENO) ? "\033[K" : "", builder->request->output_path,
            statistics[STATISTIC_CLASSES], statistics[STATISTIC_COMPILED_METHODS], (double)size / MEGABYTE);
    free(file.items);
}

static int assemble(Thread *thread, void *argument) {
    Builder *builder = argument;
    builder->thread = thread;
    begin_step("booting the JDK");
    heap_prepare_for_image();
    ClassUnloading = false; // so that hidden classes belong to the built-in loaders
    loaders_bootstrap(thread);
    snapshot_watch_properties(thread);
    boot_jdk(thread);
    begin_step("loading classes");
    load_program(builder);
    begin_step("linking");
    builder_link(builder);
    begin_step("initialising classes");
    initialize_classes(builder);
    begin_step("preparing reflection");
    for (size_t i = 0; i < builder->profile.count; i++)
        builder_prepare_reflection(builder, &builder->profile.items[i]);
    for (size_t i = 0; i < builder->background.count; i++)
        builder_prepare_reflection(builder, &builder->background.items[i]);
    builder_link_new_methods(builder);
    begin_step("saving the heap");
    snapshot_scrub(thread, builder->holds_application);
    depend_on_class_files(builder);
    conditions_finish(&builder->header.conditions);
    count_classes(builder);
    native_prepare_image(thread);
    heap_move_to_image(thread);
    snapshot_verify();
    begin_step("compiling");
    compile(builder, snapshot_may_fold);
    begin_step("writing");
    write_image(builder);
    _exit(0);
}

static bool is_in_initialized_class(const Field *field) {
    return class_state(field->holder) == CLASS_INITIALIZED;
}

// Until the module system has started, the boot loader finds only the classes of java.base.
static int assemble_core(Thread *thread, void *argument) {
    Builder *builder = argument;
    builder->thread = thread;
    builder->header.conditions.class_path = NULL;
    builder->header.conditions.is_unbooted = true;
    loaders_bootstrap(thread);
    for (size_t i = 0; i < builder->profile.count; i++)
        builder_add_recording(builder, &builder->profile.items[i], false);
    builder_link(builder);
    CHECK(class_state(jdk_throwable_class) == CLASS_LINKED); // even a linkage error would have run Java code
    count_classes(builder);
    native_prepare_image(thread);
    heap_move_to_image(thread);
    compile(builder, is_in_initialized_class);
    write_image(builder);
    _exit(0);
}

_Noreturn void builder_assemble(Builder *builder) {
    Image *base = ImageIncludesBase && !builder->request->is_base ? image_open_base() : NULL;
    if (base) {
        image_read_profile(base, &builder->background);
        image_close(base);
    }
    builder->header.launch = (SavedLaunch){*builder->request->launch, working_directory()};
    builder->header.folder = path_parent(builder->output_path);
    builder->header.conditions.is_bundled = builder->request->is_bundled;
    clock_gettime(CLOCK_REALTIME, &builder->start_time);
    conditions_begin(&builder->header.conditions);
    snapshot_isolate();
    // The program's limit is for its own data, and says nothing about what building needs.
    vm_options.maximum_heap = vm_options.initial_heap = vm_options.stack_size = 0;
    if (!region_reserve())
        fail("cannot build an image: its address range is not free");
    heap_start();
    compiler_start(COMPILER_IMAGE);
    exit(thread_run_main(builder->request->is_core ? assemble_core : assemble, builder));
}
