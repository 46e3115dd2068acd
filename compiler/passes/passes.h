// The passes. Each finds the graph analysed and nothing forwarded, and says what it has changed, so that the
// pipeline can make that true again.
#pragma once

#include "compiler/ssa/emit.h"

typedef enum Change { CHANGED_NOTHING, CHANGED_NODES, CHANGED_EDGES } Change;

Change pass_simplify(Graph *graph);
Change pass_remove_dead_code(Graph *graph);
Change pass_thread_jumps(Graph *graph);
Change pass_select(Graph *graph);
Change pass_remove_loads(Graph *graph);
Change pass_replace_objects(Graph *graph);
Change pass_join_locks(Graph *graph);
Change pass_hoist(Graph *graph);
Change pass_remove_polls(Graph *graph);
Change pass_expand(Graph *graph);
Change pass_remove_barriers(Graph *graph);
