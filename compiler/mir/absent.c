// What stands in for the rest of this folder when libmir is not installed.
#include "compiler/mir/backend.h"

void mir_start(void) {
    fail(
        "--backend=mir: this aotc was built without libmir; install it and run make again (see docs/mir.md)");
}

CodeBuffer *mir_generate(UNUSED MachineFunction *function) {
    fatal("there is no libmir");
}
