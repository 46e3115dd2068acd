// The steps of one compilation, for the JIT and for an image.
//
//     bytecode --job_translate--> SSA --> machine IR --job_generate--> code buffer --job_install--> code
//
// A step that fails leaves its reason in the compilation, and job_install reports it.
#pragma once

#include "compiler/code/code.h"
#include "compiler/lowering/lowering.h"

// Fill in the request in `compilation`, and leave the rest zero.
typedef struct Job {
    Compilation compilation;
    ConstantRoots constants;
    MachineFunction *function;
    CodeBuffer *buffer;
    uint32_t id;
    bool is_postponed;
} Job;

// Runs RUNNING, in a handle scope that lasts until job_install. Polls. Returns whether it succeeded.
bool job_translate(Job *job);
// Touches no object, so it may run PARKED and on any thread.
void job_generate(Job *job);
// Returns false if there is no use in trying this method at this tier again. May collect.
bool job_install(Job *job);
void job_release(Job *job);

// In a collection: reports the loaders whose classes the job may be using.
void job_visit_loaders(const Job *job, void (*keep)(Loader *loader, void *context), void *context);
