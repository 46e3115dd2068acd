// The steps from machine IR to a CodeBuffer.
#include "compiler/code/buffer.h"
#include "compiler/mir/backend.h"
#include "runtime/base/flags.h"
#include "runtime/classes/class.h"

#include <string.h>

FLAG_BOOL(VerifyMachineIR, false, "Check the machine IR of every compilation");
FLAG_BOOL(Vectorize, true, "Run simple array loops in vector registers");
FLAG_BOOL(UnrollLoops, true, "Unroll small counted loops");
FLAG_BOOL(HoistAddresses, true, "Compute the addresses of arrays outside the loops that index them");
FLAG_TEXT(PrintMachineIR, NULL, "Print the machine IR of the methods whose names contain this text");

static void print_if_wanted(const MachineFunction *function, const char *stage) {
    if (!PrintMachineIR)
        return;
    AUTO_FREE char *name = method_external_name(function->method);
    if (!strstr(name, PrintMachineIR))
        return;
    flockfile(stderr);
    fprintf(stderr, "Machine IR %s: ", stage);
    code_print_name(stderr, function->method, function->compilation->tier, function->is_loop_entry);
    machine_print(stderr, function);
    funlockfile(stderr);
}

CodeBuffer *code_generate(MachineFunction *function) {
    bool uses_libmir = UseMIR && !function->is_for_image;
    machine_order_blocks(function);
    if (function->compilation->tier == TIER_OPTIMIZED && !uses_libmir) {
        if (Vectorize)
            machine_vectorize(function);
        if (UnrollLoops)
            machine_unroll(function);
        if (HoistAddresses)
            machine_hoist_addresses(function);
    }
    if (VerifyMachineIR)
        machine_check(function);
    print_if_wanted(function, "after lowering");
    uint32_t *use_counts = machine_remove_dead_code(function);
    if (uses_libmir)
        return mir_generate(function);
    machine_combine(function, use_counts);
    const Allocation *allocation = machine_allocate_registers(function);
    machine_lay_out_blocks(function);
    print_if_wanted(function, "after allocation");

    CodeBuffer *buffer = COMPILATION_NEW(function->compilation, CodeBuffer, 1);
    buffer->function = function;
    target_emit(allocation, buffer);
    sites_encode(allocation, buffer);
    return buffer;
}
