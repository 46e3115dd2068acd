// The order of the passes, with a dump and an off switch for each.
#include "compiler/passes/passes.h"

#include "runtime/base/flags.h"

#include <stdlib.h>
#include <string.h>

FLAG_BOOL(VerifyIR, false, "Check the SSA form after each pass");
FLAG_TEXT(PrintIR, NULL, "Print the SSA form of methods whose Class.method name contains this text");
FLAG_TEXT(PrintIRAfter, "barriers", "The passes after which PrintIR prints, separated by commas; or all");
FLAG_TEXT(DisablePasses, "", "The optional passes to leave out, separated by commas; or all");

enum {
    QUICK = 1 << 0,    // runs in tiers 1 to 3 as well
    REQUIRED = 1 << 1, // cannot be switched off
    REPEATED = 1 << 2, // only worth running if the graph has changed since it last ran
};

// Name, function, properties.
// clang-format off
#define PIPELINE(X) \
    X("simplify", pass_simplify, 0) \
    X("expand", pass_expand, QUICK | REQUIRED) \
    X("dead-code", pass_remove_dead_code, QUICK | REQUIRED) \
    X("barriers", pass_remove_barriers, QUICK)
// clang-format on

static bool list_names(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(list, name); at; at = strstr(at + 1, name))
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return strcmp(list, "all") == 0;
}

static void inspect(Graph *graph, const char *after) {
    if (PrintIR && list_names(PrintIRAfter, after)) {
        const Method *method = graph->compilation->method;
        AUTO_FREE char *name = format_text("%s.%s", method->holder->name->text, method->name->text);
        if (strstr(name, PrintIR))
            graph_print(graph, after);
    }
    if (VerifyIR)
        graph_check(graph, after);
}

typedef struct Pipeline {
    Graph *graph;
    Change (*settled)(Graph *graph); // the repeated pass that has run since the last change, or NULL
} Pipeline;

static void run(Pipeline *pipeline, const char *name, Change (*pass)(Graph *graph), unsigned properties) {
    Graph *graph = pipeline->graph;
    if ((!(properties & QUICK) && graph->compilation->tier != TIER_OPTIMIZED) ||
        (!(properties & REQUIRED) && *DisablePasses && list_names(DisablePasses, name)) ||
        (properties & REPEATED && pipeline->settled == pass))
        return;
    Change change = pass(graph);
    if (change == CHANGED_EDGES)
        graph_analyze(graph);
    if (change != CHANGED_NOTHING) {
        graph_update(graph);
        pipeline->settled = NULL;
    }
    if (properties & REPEATED && change != CHANGED_EDGES)
        pipeline->settled = pass;
    inspect(graph, name);
    thread_poll(graph->compilation->thread);
}

void ssa_optimize(Graph *graph) {
    Pipeline pipeline = {.graph = graph};
    graph_update(graph);
    inspect(graph, "build");
#define X(name, pass, properties) run(&pipeline, name, pass, properties);
    PIPELINE(X)
#undef X
}
