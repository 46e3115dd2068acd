// jdk.internal.misc.Unsafe.
#pragma once

// Describes the machine in the fields of UnsafeConstants, whose initialiser must have run.
void unsafe_constants_set(void);
