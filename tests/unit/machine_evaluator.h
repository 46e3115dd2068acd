// The meaning of machine IR, written down plainly, to compare the back end with.
#pragma once

#include "compiler/machine/ir.h"

// Stands in for a call. It may set the thread's exception.
typedef int64_t (*CallEvaluator)(const MachineInstruction *call, const int64_t *arguments);

// Runs a function that has not been through code_generate. Values are bits, zero-extended if they are narrow.
int64_t machine_evaluate(Thread *thread, const MachineFunction *function, int64_t parameter,
                         CallEvaluator call);
