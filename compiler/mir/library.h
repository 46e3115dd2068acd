// libmir itself. It is a shared object beside the executable, opened by the first compilation, so that a
// process which does not use it pays nothing for it.
#pragma once

#include "runtime/base/types.h"

#include <mir-gen.h>

// clang-format off
#define LIBRARY_FUNCTIONS(X) \
    X(append_insn) X(finish) X(finish_func) X(finish_module) X(gen_finish) X(gen_init) \
    X(gen_set_optimize_level) X(link) X(load_module) X(new_func_arr) X(new_func_reg) X(new_insn_arr) \
    X(new_int_op) X(new_label) X(new_label_op) X(new_mem_op) X(new_module) X(new_proto_arr) X(new_ref_op) \
    X(new_reg_op) X(output_item) X(reg) X(gen)
// clang-format on

// mir.link is MIR_link, and so on.
typedef struct Library {
#define X(name) __typeof__(MIR_##name) *name; // NOLINT(bugprone-macro-parentheses): a member's name
    LIBRARY_FUNCTIONS(X)
#undef X
} Library;

extern Library mir;

// Ends the process if the shared object is not there.
void library_locate(void);
// The calling thread's context, with no module open; or NULL if there is no room for more code. `size` is
// about how many instructions the caller is going to add.
MIR_context_t library_context(size_t size);
// Memory that holds these bits for as long as the code.
const void *library_constant(int64_t bits);
