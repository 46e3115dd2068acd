// The back end on libmir, which takes the same machine IR as the built-in one and serves every tier of the
// JIT.
//
// libmir has no stack maps and cannot unwind, so its code keeps its own records. Before each call it stores
// the values that outlive the call in a frame area, and names the call's site there; afterwards it tests for
// deoptimisation and for an exception, and loads them again. That area has the shape of a run of one mapped
// frame, with a made-up return address. So the tables, the stack walker and deoptimisation are the built-in
// back end's, and nothing else knows which kind of code it is dealing with. See convention.h.
#pragma once

#include "compiler/code/code.h"

extern bool UseMIR;
extern const char *PrintMIR;

// Call after code_start. Ends the process if this build has no libmir.
void mir_start(void);
// For code_generate, once the blocks are in order and dead code is gone.
CodeBuffer *mir_generate(MachineFunction *function);
