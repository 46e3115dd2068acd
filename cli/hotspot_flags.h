// HotSpot's -XX flags that have no meaning for aotc.
#pragma once

#include <stdbool.h>

// Whether what follows "-XX:" tunes something that aotc does not have, so that it is safe to pass over.
bool hotspot_flag_is_harmless(const char *setting);
