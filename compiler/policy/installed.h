// The code that methods have: entry slots, code at loop headers, and what each piece of code holds on to.
//
// Besides the code at its entry, a method may have a standby: tier 3 code behind tier 4 code, or image code
// and tier 3 code behind each other. When the code in front is retired the standby takes over, with no
// compilation and no time in the interpreter.
//
// One lock guards all of it. Assumptions are checked and recorded under the same lock that a change of the
// hierarchy takes to find dependent code, so no code slips between the two. It is never held across a
// safepoint. Unless they say otherwise, these functions never collect.
#pragma once

#include "compiler/code/code.h"
#include "compiler/lowering/lowering.h"
#include "compiler/profile/method_record.h"

typedef enum InstallResult { INSTALL_DONE, INSTALL_OUTDATED, INSTALL_NO_SPACE } InstallResult;

// Sets the hooks through which the runtime reports what may invalidate code.
void installed_start(void);

// Installs the code and makes it the method's. If that succeeds, it takes over `constants`.
InstallResult installed_add(const Compilation *compilation, const CodeBuffer *buffer,
                            ConstantRoots *constants, uint32_t id);
// Call after the last installed_add of an image.
void installed_finish_image(void);

// NULL while the method is interpreted.
CompiledCode *installed_entry(const Method *method);
// The best code that starts at this loop header, or NULL.
CompiledCode *installed_loop(const MethodRecord *record, uint32_t bci);
bool installed_has_optimized_loop(const MethodRecord *record);
Tier installed_standby_tier(const MethodRecord *record); // TIER_INTERPRETER if there is none
bool installed_has_image_code(void);

// Each exchanges the entry and the standby, if that is of the kind named, and returns whether it did.
bool installed_return_to_image(MethodRecord *record);
bool installed_resume_profiling(MethodRecord *record);

// Lets nothing more enter code that has failed. Its frames run on.
void installed_retire(CompiledCode *code, const char *reason);
// Points every entry slot away from image code. Call it before any Java code runs.
void installed_discard_image_code(void);

// Frees retired code and its constants. Takes a safepoint.
void installed_sweep(Thread *thread);
// The same, after retiring every standby.
void installed_make_room(Thread *thread);
// False from when the code space has run out until some code is retired.
bool installed_may_have_room(void);

// In a collection: reports the loaders whose classes are named by code that has frames; and retires all code
// that names a class of a dead loader.
void installed_visit_running_loaders(void (*keep)(Loader *loader, void *context), void *context);
void installed_unload(bool (*is_dead)(const Loader *loader));
