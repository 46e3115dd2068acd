// What the machine, or the container on it, lets this process use. Each limit is read when first asked for.
#pragma once

#include "runtime/base/types.h"

size_t machine_physical_memory(void);
// The same within the control group's limit, which costs some file reads.
size_t machine_usable_memory(void);
// Honours the affinity mask, the control group's quota and -XX:ActiveProcessorCount.
int machine_processor_count(void);
