// Starting a program: from its image, from the base image, or from the JDK's class files.
#include "cache/image/conditions.h"
#include "cache/image/renewal.h"
#include "cache/profile/recorder.h"
#include "cache/report/startup_report.h"
#include "compiler/compiler.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/snapshot/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Start {
    const RunRequest *request;
    const Image *image; // the one that is mapped, or NULL
} Start;

static bool application_image_serves(const RunRequest *request, bool has_usual_address) {
    const char *path = request->image->path;
    Verdict verdict = image_judge(request->image);
    if (!verdict.reason && !has_usual_address)
        verdict.reason = format_text("its address range is not free");
    if (!verdict.reason)
        return true;
    if (request->require_image)
        fail("%s cannot be used: %s", path, verdict.reason);
    if (verdict.is_stale)
        fprintf(stderr, "aotc: running without %s, as %s; rebuild it with: aotc build -o %s --profile %s\n",
                path, verdict.reason, path, path);
    free(verdict.reason);
    return false;
}

static Image *choose_core_image(void) {
    Image *core = image_open_core();
    AUTO_FREE char *reason = core ? image_judge(core).reason : NULL;
    if (reason)
        image_close(core);
    return reason ? NULL : core;
}

static Image *choose_image(const RunRequest *request, bool has_usual_address) {
    // A recording must see each class load and each method run, and image code does not count.
    bool may_use_one = !request->no_image && !request->record_path;
    if (request->image) {
        if (may_use_one && application_image_serves(request, has_usual_address))
            return request->image;
        close(request->image->descriptor);
    }
    Image *base = may_use_one && has_usual_address ? image_open_base() : NULL;
    Verdict verdict = base ? image_judge(base) : (Verdict){0};
    Image *renewed = verdict.is_stale && base->is_ours ? base_image_renew(base) : NULL;
    if (renewed) {
        free(verdict.reason);
        image_close(base);
        base = renewed;
        verdict = image_judge(base);
    }
    AUTO_FREE char *reason = verdict.reason;
    if (reason) {
        image_close(base);
        base = NULL;
    }
    if (!base && may_use_one && request->require_image)
        fail("the base image cannot be used: %s", reason ? reason : "it is missing or damaged");
    return base || !may_use_one || !has_usual_address ? base : choose_core_image();
}

static bool is_plain_folder(const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    return strlen(path) > 1 && strspn(path, plain) == strlen(path);
}

// A bundle is always found moved, but its files are all in its folder and none is a symbolic link.
static bool keeps_jars_when_moved(const ImageHeader *header, const Move *move) {
    if (!header->conditions.is_bundled || !header->conditions.class_path)
        return false;
    for (size_t i = 0; i < header->class_path_entries.count; i++)
        if (strchr(header->class_path_entries.items[i], '\0')[-1] == '/')
            return false;
    return is_plain_folder(move->from) && is_plain_folder(move->to);
}

static void resume_jdk(Thread *thread, const Image *image) {
    const ImageHeader *header = &image->header;
    const Move *move = image_move(image);
    java_thread_rebind_main(thread);
    if (move && keeps_jars_when_moved(header, move)) {
        snapshot_refresh(thread, &(Refresh){.old_folder = move->from, .new_folder = move->to});
        return;
    }
    TextList moved = {0};
    for (size_t i = 0; move && i < header->class_path_entries.count; i++)
        VECTOR_PUSH(moved, path_after_move(move, header->class_path_entries.items[i]));
    snapshot_refresh(thread, &(Refresh){.class_path_changed = move || !header->conditions.class_path,
                                        .moved_entries = moved.items});
    for (size_t i = 0; i < moved.count; i++)
        free(moved.items[i]);
    free(moved.items);
}

static _Noreturn void run_main(Thread *thread, const RunRequest *request, Class *class, Method *method) {
    if (request->startup_report)
        startup_report_enter_main();
    boot_run_main(thread, class, method);
}

static int run_program(Thread *thread, void *argument) {
    const Start *start = argument;
    if (start->image && !start->image->header.conditions.is_unbooted) {
        resume_jdk(thread, start->image);
    } else {
        if (!start->image)
            loaders_bootstrap(thread);
        boot_jdk(thread);
    }
    if (start->request->after_boot)
        start->request->after_boot(thread);
    if (vm_options.launch_mode == LAUNCH_NONE)
        vm_exit(thread, 0);
    if (start->image && start->image->header.main_class)
        run_main(thread, start->request, region_address(start->image->header.main_class),
                 region_address(start->image->header.main_method));

    Class *main_class = boot_load_main_class(thread);
    Method *main_method = boot_main_method(thread, main_class);
    if (start->request->record_path)
        recorder_start(start->request->record_path, start->request->launch);
    run_main(thread, start->request, main_class, main_method);
}

_Noreturn void cache_run(const RunRequest *request) {
    if (request->startup_report)
        startup_report_begin();
    Start start = {request, choose_image(request, region_reserve())};
    if (start.image) {
        image_map(start.image);
        close(start.image->descriptor);
    }
    heap_start();
    if (!vm_options.interpret_only)
        compiler_start(request->record_path ? COMPILER_TRAINING : COMPILER_JIT);
    else if (start.image)
        compiler_discard_image_code();
    exit(thread_run_main(run_program, &start));
}
