// Bytecode verification (JVMS 4.10).
#pragma once

#include "runtime/base/types.h"

// Verifies the methods of one class, unless it is trusted as the boot loader's are. May load classes. Throws
// VerifyError.
bool verifier_verify(Thread *thread, Class *class);
