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
    QUICK = 1 << 0,       // runs in tiers 1 to 3 as well
    REQUIRED = 1 << 1,    // cannot be switched off
    IF_CHANGED = 1 << 2,  // only worth running if the graph has changed since the last simplification
    IF_FRUITFUL = 1 << 3, // only worth running if the last pass that was no simplification changed something
};

// Name, function, properties.
// clang-format off
#define PIPELINE(X) \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("dead-code", pass_remove_dead_code, 0) \
    X("jumps", pass_thread_jumps, 0) \
    X("locks", pass_join_locks, 0) \
    X("loads", pass_remove_loads, 0) \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("escape", pass_replace_objects, 0) /* each round can free what the objects of the last one held */ \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("escape", pass_replace_objects, IF_FRUITFUL) \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("escape", pass_replace_objects, IF_FRUITFUL) \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("select", pass_select, 0) \
    X("hoist", pass_hoist, 0) \
    X("simplify", pass_simplify, IF_CHANGED) \
    X("polls", pass_remove_polls, 0) \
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
    bool is_simplified, was_fruitful;
} Pipeline;

static bool should_run(const Pipeline *pipeline, const char *name, unsigned properties) {
    if (!(properties & QUICK) && pipeline->graph->compilation->tier != TIER_OPTIMIZED)
        return false;
    if ((properties & IF_CHANGED && pipeline->is_simplified) ||
        (properties & IF_FRUITFUL && !pipeline->was_fruitful))
        return false;
    return properties & REQUIRED || !*DisablePasses || !list_names(DisablePasses, name);
}

static void run(Pipeline *pipeline, const char *name, Change (*pass)(Graph *graph), unsigned properties) {
    Graph *graph = pipeline->graph;
    if (!should_run(pipeline, name, properties))
        return;
    Change change = pass(graph);
    if (change == CHANGED_EDGES)
        graph_analyze(graph);
    if (change != CHANGED_NOTHING)
        graph_update(graph);
    if (pass == pass_simplify) {
        pipeline->is_simplified = change != CHANGED_EDGES;
    } else {
        pipeline->was_fruitful = change != CHANGED_NOTHING;
        pipeline->is_simplified &= !pipeline->was_fruitful;
    }
    inspect(graph, name);
    thread_poll(graph->compilation->thread);
}

void ssa_optimize(Graph *graph) {
    Pipeline pipeline = {.graph = graph};
    // The passes of quick code can do without.
    if (graph->compilation->tier == TIER_OPTIMIZED || VerifyIR)
        graph_update(graph);
    inspect(graph, "build");
#define X(name, pass, properties) run(&pipeline, name, pass, properties);
    PIPELINE(X)
#undef X
}
