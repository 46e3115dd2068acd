// Between a running virtual machine and a Recording, in both directions.
#pragma once

#include "cache/profile/recording.h"

// Arranges for the profile to be saved when the process exits. Call it once the main class is loaded.
void recorder_start(const char *path, const Launch *launch);

Loader *recorded_loader(RecordedLoader loader);
// Adds the recorded counts, sites and traps to the compiler's profile of the method. `classes` holds, for
// each class of the recording, the loaded class or NULL.
void recorded_method_restore(const RecordedMethod *recorded, Method *method, Class *const *classes);
