// Escape analysis: removes the allocation of an object that is only read, written, locked and compared here.
//
// Each of its fields that is stored becomes a variable, as does the number of its locks, and one walk puts
// the variables in SSA form. A frame state gets a virtual object with their values, which deoptimisation
// allocates. So an object that escapes only on paths that the profile has pruned is removed too.
#include "compiler/passes/passes.h"

#include "runtime/jdk/intrinsics.h"

#include <string.h>

enum { LONGEST_ARRAY = 32, MOST_VARIABLES = 1000 };

typedef struct Candidate {
    Node *allocation;
    bool escapes, is_locked;
    LIST(struct VirtualField) fields;
    uint32_t first_variable; // the lock count, which the fields follow
    Node *snapshot;          // a virtual object for the present values, or NULL
} Candidate;

typedef struct Analysis {
    Graph *graph;
    LIST(Candidate *) candidates;
    Candidate **by_node; // for the ids below node_count
    uint32_t node_count, variable_count;
    Node **variables; // their present values; NULL where the object does not exist
    Node ***at_end;   // the same for the end of each block
} Analysis;

static Candidate *candidate_of(const Analysis *analysis, const Node *node) {
    Candidate *candidate = node->id < analysis->node_count ? analysis->by_node[node->id] : NULL;
    return candidate && !candidate->escapes ? candidate : NULL;
}

static bool can_be_removed(const Node *node) {
    if (node->op == OP_NEW)
        return node->class->kind == CLASS_KIND_INSTANCE && !(node->class->flags & CLASS_HAS_FINALIZER);
    if (node->op == OP_NEW_ARRAY)
        return node_is_constant(node->inputs[0]) && (uint64_t)node->inputs[0]->bits <= LONGEST_ARRAY;
    return node->op == OP_BOX;
}

static bool is_store(const Node *node) {
    return node->op == OP_STORE_FIELD || node->op == OP_STORE_ELEMENT;
}

static uint32_t accessed_offset(const Node *access) {
    if (access->op == OP_LOAD_FIELD || access->op == OP_STORE_FIELD)
        return (uint32_t)access->offset;
    return array_data_offset(access->access) +
           ((uint32_t)access->inputs[1]->bits << type_size_shift(access->access));
}

// The field's index, or the number of fields if nothing is stored there.
static uint32_t field_index(const Candidate *candidate, const Node *access) {
    uint32_t index = 0;
    while (index < candidate->fields.count &&
           candidate->fields.items[index].offset != accessed_offset(access))
        index++;
    return index;
}

static bool is_harmless_use(const Node *allocation, const Node *user, unsigned input) {
    if (allocation->op == OP_BOX)
        return false;
    const Class *class = allocation->class;
    switch (user->op) {
    case OP_LOAD_FIELD:
    case OP_STORE_FIELD: return input == 0 && user->field && class_is_subtype(class, user->field->holder);
    case OP_LOAD_ELEMENT:
    case OP_STORE_ELEMENT:
        return input == 0 && allocation->op == OP_NEW_ARRAY && class->element_type == user->access &&
               node_is_constant(user->inputs[1]) &&
               (uint64_t)user->inputs[1]->bits < (uint64_t)allocation->inputs[0]->bits;
    case OP_LOCK:
    case OP_UNLOCK:
    case OP_GUARD:
    case OP_BRANCH:
    case OP_TEST: return true;
    default: return false;
    }
}

static void note_uses(Analysis *analysis, const Node *user) {
    for (unsigned i = 0; i < user->input_count; i++) {
        Candidate *candidate = candidate_of(analysis, user->inputs[i]);
        if (!candidate)
            continue;
        candidate->escapes = !is_harmless_use(candidate->allocation, user, i);
        candidate->is_locked |= user->op == OP_LOCK || user->op == OP_UNLOCK;
        if (!candidate->escapes && is_store(user) && field_index(candidate, user) == candidate->fields.count)
            LIST_PUSH(analysis->graph->compilation, candidate->fields,
                      (struct VirtualField){accessed_offset(user), user->access});
    }
}

// Whether the object is locked equally often on all paths to each place, and never unlocked when it is free.
static bool has_balanced_locks(Graph *graph, const Node *allocation) {
    uint32_t *on_entry = COMPILATION_NEW(graph->compilation, uint32_t, graph->blocks.count); // plus one
    on_entry[allocation->block->index] = 1;
    FOR_EACH_BLOCK(block, graph) {
        uint32_t count = on_entry[block->index];
        if (!count)
            continue;
        FOR_EACH_NODE(node, block)
            if ((node->op == OP_LOCK || node->op == OP_UNLOCK) && node->inputs[0] == allocation &&
                !(count += node->op == OP_LOCK ? 1 : -1U))
                return false;
        for (uint32_t i = 0; i < block->successors.count; i++) {
            const Block *successor = block->successors.items[i];
            if (successor == allocation->block || !block_dominates(allocation->block, successor))
                continue;
            if (on_entry[successor->index] && on_entry[successor->index] != count)
                return false;
            on_entry[successor->index] = count;
        }
    }
    return true;
}

static void find_candidates(Analysis *analysis) {
    Graph *graph = analysis->graph;
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            if (can_be_removed(node)) {
                if (!analysis->by_node)
                    analysis->by_node = COMPILATION_NEW(graph->compilation, Candidate *, graph->node_count);
                Candidate *candidate = analysis->by_node[node->id] =
                    COMPILATION_NEW(graph->compilation, Candidate, 1);
                candidate->allocation = node;
                LIST_PUSH(graph->compilation, analysis->candidates, candidate);
            }
    if (!analysis->by_node)
        return;
    FOR_EACH_BLOCK(block, graph)
        FOR_EACH_NODE(node, block)
            note_uses(analysis, node);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < analysis->candidates.count; i++) {
        Candidate *candidate = analysis->candidates.items[i];
        if (candidate->escapes || analysis->variable_count > MOST_VARIABLES ||
            (candidate->is_locked && !has_balanced_locks(graph, candidate->allocation))) {
            candidate->escapes = true;
            continue;
        }
        candidate->first_variable = analysis->variable_count;
        analysis->variable_count += 1 + candidate->fields.count;
        analysis->candidates.items[kept++] = candidate;
    }
    analysis->candidates.count = kept;
}

static Node *describe_box(Graph *graph, const Node *box) {
    Class *class = box->method->holder;
    const Field *value = box_value_field(class);
    struct VirtualField *field = COMPILATION_NEW(graph->compilation, struct VirtualField, 1);
    *field = (struct VirtualField){value->offset, value->type};
    Node *node = NODE(graph, OP_VIRTUAL_OBJECT, TYPE_REFERENCE, box->inputs[0]);
    node->virtual_object = COMPILATION_NEW(graph->compilation, VirtualObject, 1);
    *node->virtual_object = (VirtualObject){.class = class, .is_box = true, .fields = field};
    return node;
}

static Node *describe_object(const Analysis *analysis, const Candidate *candidate) {
    const Node *allocation = candidate->allocation;
    Node **variables = analysis->variables + candidate->first_variable;
    Node *node =
        node_new(analysis->graph, OP_VIRTUAL_OBJECT, TYPE_REFERENCE, candidate->fields.count, variables + 1);
    node->virtual_object = COMPILATION_NEW(analysis->graph->compilation, VirtualObject, 1);
    *node->virtual_object = (VirtualObject){
        .class = allocation->class,
        .length = allocation->op == OP_NEW_ARRAY ? (int32_t)allocation->inputs[0]->bits : 0,
        .lock_count = (uint32_t)variables[0]->bits,
        .fields = candidate->fields.items,
    };
    return node;
}

static Node *snapshot_of(Node *value, void *context) {
    const Analysis *analysis = context;
    Candidate *candidate = candidate_of(analysis, value);
    if (candidate && !candidate->snapshot)
        candidate->snapshot =
            value->op == OP_BOX ? describe_box(analysis->graph, value) : describe_object(analysis, candidate);
    return candidate ? candidate->snapshot : value;
}

static Node **variable_of(const Analysis *analysis, const Candidate *candidate, const Node *access) {
    uint32_t index = field_index(candidate, access);
    return index < candidate->fields.count ? &analysis->variables[candidate->first_variable + 1 + index]
                                           : NULL;
}

// A phi of this pass holds its variable's number, plus one, in `offset`.
static Node *variable_phi(Analysis *analysis, Block *block, uint32_t variable) {
    Node *phi =
        phi_new(analysis->graph, block, analysis->variables[variable]->type, block->predecessors.count);
    phi->offset = (int32_t)variable + 1;
    return analysis->variables[variable] = phi;
}

static void enter_loop(Analysis *analysis, Block *header) {
    for (uint32_t i = 0; i < header->loop->block_count; i++)
        FOR_EACH_NODE(node, analysis->graph->blocks.items[header->index + i]) {
            const Candidate *candidate = is_store(node) ? candidate_of(analysis, node->inputs[0]) : NULL;
            Node **variable = candidate ? variable_of(analysis, candidate, node) : NULL;
            if (variable && *variable && !((*variable)->block == header && (*variable)->op == OP_PHI))
                variable_phi(analysis, header, (uint32_t)(variable - analysis->variables));
        }
}

static void merge_variable(Analysis *analysis, Block *block, uint32_t variable) {
    bool differs = false;
    for (uint32_t i = 1; i < block->predecessors.count && analysis->variables[variable]; i++) {
        const Node *value = analysis->at_end[block->predecessors.items[i]->index][variable];
        differs |= value != analysis->variables[variable];
        if (!value)
            analysis->variables[variable] = NULL;
    }
    if (differs && analysis->variables[variable])
        variable_phi(analysis, block, variable);
}

static void enter_block(Analysis *analysis, Block *block) {
    analysis->variables = analysis->at_end[block->index] =
        COMPILATION_NEW(analysis->graph->compilation, Node *, analysis->variable_count);
    if (!block->predecessors.count)
        return;
    memcpy((void *)analysis->variables, (void *)analysis->at_end[block->predecessors.items[0]->index],
           analysis->variable_count * sizeof(Node *));
    for (uint32_t i = 0; i < analysis->candidates.count; i++)
        analysis->candidates.items[i]->snapshot = NULL;
    if (block_is_loop_header(block))
        enter_loop(analysis, block);
    else
        for (uint32_t i = 0; block->predecessors.count > 1 && i < analysis->variable_count; i++)
            merge_variable(analysis, block, i);
}

// `candidate` is what the node's first input is.
static void replace_use(Analysis *analysis, Candidate *candidate, Node *node) {
    Graph *graph = analysis->graph;
    Node *value = NULL;
    if (node->op == OP_LOCK || node->op == OP_UNLOCK) {
        Node **count = &analysis->variables[candidate->first_variable];
        *count = constant_int(graph, (*count)->bits + (node->op == OP_LOCK ? 1 : -1));
    } else if (is_store(node)) {
        Cursor cursor = cursor_before(graph, node);
        *variable_of(analysis, candidate, node) =
            emit_narrow(&cursor, node->access, node_resolve(node->inputs[node->input_count - 1]));
    } else {
        Node **variable = variable_of(analysis, candidate, node);
        value = variable ? *variable : constant_new(graph, node->type, 0);
    }
    if (!value)
        candidate->snapshot = NULL;
    node_replace(node, value);
}

static void visit_node(Analysis *analysis, Node *node) {
    Graph *graph = analysis->graph;
    Candidate *candidate = candidate_of(analysis, node);
    if (candidate) {
        Node **variables = analysis->variables + candidate->first_variable;
        variables[0] = constant_int(graph, 0);
        for (uint32_t i = 0; i < candidate->fields.count; i++)
            variables[i + 1] = constant_new(graph, type_widen(candidate->fields.items[i].type), 0);
        return;
    }
    candidate = node->op != OP_PHI && node->input_count ? candidate_of(analysis, node->inputs[0]) : NULL;
    if (node->op == OP_GUARD || node->op == OP_BRANCH || node->op == OP_TEST) {
        // Nothing else can refer to the object.
        if (candidate || candidate_of(analysis, node->inputs[1]))
            node_set_comparison(node, comparing(constant_int(graph, node->inputs[0] != node->inputs[1]),
                                                node->condition, constant_int(graph, 0)));
    } else if (candidate) {
        replace_use(analysis, candidate, node);
        return;
    }
    node->state = state_map(graph, node->state, snapshot_of, analysis);
}

Change pass_replace_objects(Graph *graph) {
    Analysis analysis = {.graph = graph, .node_count = graph->node_count};
    find_candidates(&analysis);
    if (!analysis.candidates.count)
        return CHANGED_NOTHING;
    numbering_reset(graph);
    analysis.at_end = COMPILATION_NEW(graph->compilation, Node **, graph->blocks.count);
    FOR_EACH_BLOCK(block, graph) {
        enter_block(&analysis, block);
        block->entry_state = state_map(graph, block->entry_state, snapshot_of, &analysis);
        FOR_EACH_NODE(node, block)
            visit_node(&analysis, node);
    }
    FOR_EACH_BLOCK(block, graph)
        for (Node *phi = block->first; phi->op == OP_PHI && phi->offset; phi = phi->next) {
            for (unsigned i = 0; i < phi->input_count; i++)
                phi->inputs[i] = analysis.at_end[block->predecessors.items[i]->index][phi->offset - 1];
            phi->offset = 0;
        }
    // Last, since an allocation takes its exception edge with it.
    for (uint32_t i = 0; i < analysis.candidates.count; i++)
        node_replace(analysis.candidates.items[i]->allocation, NULL);
    return CHANGED_EDGES;
}
