#include "compiler/pipeline.h"

#include "compiler/policy/callees.h"
#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "runtime/base/flags.h"
#include "runtime/classes/loader.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

FLAG_TEXT(CompileOnly, NULL,
          "Compile only the methods that match one of these patterns: a.B::run,java.util.*");
FLAG_TEXT(DontCompile, NULL, "Compile no method that matches one of these patterns");
FLAG_INT(CIStart, 0, 0, INT32_MAX, "Skip the compilations whose ids are below this");
FLAG_INT(CIStop, INT32_MAX, 0, INT32_MAX, "Skip the compilations from this id on");

static bool matches(const char *patterns, const Method *method) {
    AUTO_FREE char *holder = class_external_name(method->holder);
    AUTO_FREE char *name = format_text("%s::%s", holder, method->name->text);
    AUTO_FREE char *list = format_text("%s", patterns);
    for (char *rest = list; rest;)
        if (fnmatch(strsep(&rest, ","), name, 0) == 0)
            return true;
    return false;
}

static bool is_excluded(const Job *job) {
    const Method *method = job->compilation.method;
    return job->id < CIStart || job->id >= CIStop || (CompileOnly && !matches(CompileOnly, method)) ||
           (DontCompile && matches(DontCompile, method));
}

static void log_job(const Job *job, const char *event, const char *detail) {
    const Compilation *compilation = &job->compilation;
    log_compilation((LogSubject){compilation->method, job->id, compilation->osr_bci, compilation->tier},
                    event, detail);
}

// Constants must not keep a loader alive through code that would be retired with it.
static Loader *owner_of_constants(const Compilation *compilation) {
    Loader *owner = compilation->method->holder->loader;
    for (uint32_t i = 0; i < compilation->assumptions.count && owner->arena == arena_permanent(); i++)
        if (compilation->assumptions.items[i].kind == ASSUME_CLASS_ALIVE)
            owner = compilation->assumptions.items[i].class->loader;
    return owner;
}

bool job_translate(Job *job) {
    static uint32_t last_id;
    Compilation *compilation = &job->compilation;
    job->id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    if (is_excluded(job))
        return false;
    log_job(job, NULL, NULL);
    if (setjmp(compilation->bail_out))
        return false;
    Graph *graph = ssa_build(compilation);
    if (!compilation->for_image && callees_start_profiling(compilation)) {
        job->is_postponed = true;
        compilation_bail_out(compilation, "its callees are being profiled");
    }
    ssa_optimize(graph);
    job->constants.owner = owner_of_constants(compilation);
    job->function = lower(graph, &job->constants);
    return true;
}

void job_generate(Job *job) {
    if (!setjmp(job->compilation.bail_out))
        job->buffer = code_generate(job->function);
}

bool job_install(Job *job) {
    Compilation *compilation = &job->compilation;
    if (!job->buffer) {
        if (compilation->bail_out_reason)
            log_job(job, "COMPILE SKIPPED", compilation->bail_out_reason);
        return job->is_postponed;
    }
    InstallResult result = installed_add(compilation, job->buffer, &job->constants, job->id);
    if (result == INSTALL_NO_SPACE && !compilation->for_image) {
        installed_make_room(compilation->thread);
        result = installed_add(compilation, job->buffer, &job->constants, job->id);
    }
    if (result == INSTALL_DONE)
        return true;
    log_job(job, "COMPILE SKIPPED",
            result == INSTALL_NO_SPACE ? "the code space is full" : "an assumption failed meanwhile");
    return !compilation->for_image;
}

void job_release(Job *job) {
    constant_roots_release(&job->constants);
    compilation_release(&job->compilation);
}

void job_visit_loaders(const Job *job, void (*keep)(Loader *loader, void *context), void *context) {
    const Compilation *compilation = &job->compilation;
    keep(compilation->method->holder->loader, context);
    for (uint32_t i = 0; i < compilation->assumptions.count; i++)
        if (compilation->assumptions.items[i].kind == ASSUME_CLASS_ALIVE)
            keep(compilation->assumptions.items[i].class->loader, context);
}
