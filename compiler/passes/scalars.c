// Removes the objects that do not escape.
//
// The number of an object's locks becomes a variable, as does each of its fields, and one walk puts the
// variables in SSA form. A frame state gets a virtual object with their values, which deoptimisation
// allocates.
#include "compiler/passes/escape.h"
#include "compiler/passes/passes.h"

#include <string.h>

// A new phi, whose inputs are known only when the walk is over.
typedef struct OpenPhi {
    Node *phi;
    const LocalObject *object;
    uint32_t field;
} OpenPhi;

typedef struct Walk {
    Graph *graph;
    LocalObjects objects;
    uint32_t variable_count;
    Node **variables; // their present values, for the objects that exist there
    Node ***at_end;   // the same for the end of each block
    LIST(OpenPhi) open_phis;
} Walk;

static Node **lock_count_of(const Walk *walk, const LocalObject *object) {
    return walk->variables + object->first_variable;
}

static Node **fields_of(const Walk *walk, const LocalObject *object) {
    return lock_count_of(walk, object) + 1;
}

static bool is_store(const Node *node) {
    return node->op == OP_STORE_FIELD || node->op == OP_STORE_ELEMENT;
}

static Node *snapshot_of(Node *value, void *context) {
    const Walk *walk = context;
    LocalObject *object = local_object_of(&walk->objects, value);
    if (object && !object->snapshot) {
        const Family *family = object->family;
        Node *node = node_new(walk->graph, OP_VIRTUAL_OBJECT, TYPE_REFERENCE, family->fields.count,
                              fields_of(walk, object));
        node->virtual_object = COMPILATION_NEW(walk->graph->compilation, VirtualObject, 1);
        *node->virtual_object = (VirtualObject){
            .class = family->class,
            .length = family->length,
            .lock_count = (uint32_t)(*lock_count_of(walk, object))->bits,
            .is_box = family->is_box,
            .fields = family->fields.items,
        };
        object->snapshot = node;
    }
    return object ? object->snapshot : value;
}

static void open_phi(Walk *walk, Block *block, const LocalObject *object, uint32_t field) {
    BasicType type = object->family->fields.items[field].type;
    Node *phi = fields_of(walk, object)[field] =
        phi_new(walk->graph, block, type_widen(type), block->predecessors.count);
    LIST_PUSH(walk->graph->compilation, walk->open_phis, (OpenPhi){phi, object, field});
}

static void close_phi(const Walk *walk, OpenPhi open) {
    const Block *block = open.phi->block;
    Node *node = open.object->node;
    for (unsigned i = 0; i < open.phi->input_count; i++) {
        const Node *source = node->op == OP_PHI && node->block == block ? node->inputs[i] : node;
        const LocalObject *object = local_object_of(&walk->objects, source);
        open.phi->inputs[i] =
            object
                ? walk->at_end[block->predecessors.items[i]->index][object->first_variable + 1 + open.field]
                : unbox_constant(walk->graph, source);
    }
}

static void enter_loop(Walk *walk, Block *header) {
    for (uint32_t i = 0; i < header->loop->block_count; i++)
        FOR_EACH_NODE(node, walk->graph->blocks.items[header->index + i]) {
            const LocalObject *object =
                is_store(node) ? local_object_of(&walk->objects, node->inputs[0]) : NULL;
            if (!object || loop_contains(header->loop, object->node->block))
                continue;
            uint32_t field = family_field_index(object->family, node);
            const Node *value = fields_of(walk, object)[field];
            if (value->op != OP_PHI || value->block != header)
                open_phi(walk, header, object, field);
        }
}

static void merge_object(Walk *walk, Block *block, const LocalObject *object) {
    for (uint32_t field = 0; field < object->family->fields.count; field++)
        for (uint32_t i = 1; i < block->predecessors.count; i++)
            if (walk->at_end[block->predecessors.items[i]->index][object->first_variable + 1 + field] !=
                fields_of(walk, object)[field]) {
                open_phi(walk, block, object, field);
                break;
            }
}

static void enter_block(Walk *walk, Block *block) {
    walk->variables = walk->at_end[block->index] =
        COMPILATION_NEW(walk->graph->compilation, Node *, walk->variable_count);
    if (!block->predecessors.count)
        return;
    memcpy((void *)walk->variables, (void *)walk->at_end[block->predecessors.items[0]->index],
           walk->variable_count * sizeof(Node *));
    bool is_header = block_is_loop_header(block);
    for (uint32_t i = 0; i < walk->objects.all.count; i++) {
        LocalObject *object = walk->objects.all.items[i];
        const Block *home = object->node->block;
        object->snapshot = NULL;
        if (home == block && object->node->op == OP_PHI) {
            *lock_count_of(walk, object) = constant_int(walk->graph, 0);
            for (uint32_t field = 0; field < object->family->fields.count; field++)
                open_phi(walk, block, object, field);
        } else if (block->predecessors.count > 1 && !is_header && home != block &&
                   block_dominates(home, block)) {
            merge_object(walk, block, object);
        }
    }
    if (is_header)
        enter_loop(walk, block);
}

static void begin_object(Walk *walk, const LocalObject *object) {
    const Family *family = object->family;
    *lock_count_of(walk, object) = constant_int(walk->graph, 0);
    for (uint32_t i = 0; i < family->fields.count; i++)
        fields_of(walk, object)[i] =
            family->is_box ? node_resolve(object->node->inputs[0])
                           : constant_new(walk->graph, type_widen(family->fields.items[i].type), 0);
}

// `object` is what the node's first input is.
static void replace_use(Walk *walk, LocalObject *object, Node *node) {
    Graph *graph = walk->graph;
    Node *value = NULL;
    if (node->op == OP_LOCK || node->op == OP_UNLOCK) {
        Node **count = lock_count_of(walk, object);
        *count = constant_int(graph, (*count)->bits + (node->op == OP_LOCK ? 1 : -1));
    } else if (is_store(node)) {
        Cursor cursor = cursor_before(graph, node);
        Node *stored = node_resolve(node->inputs[node->input_count - 1]);
        fields_of(walk, object)[family_field_index(object->family, node)] =
            emit_narrow(&cursor, node->access, stored);
    } else {
        uint32_t field = family_field_index(object->family, node);
        value = field < object->family->fields.count ? fields_of(walk, object)[field]
                                                     : constant_new(graph, node->type, 0);
    }
    if (!value)
        object->snapshot = NULL;
    // The fence after a volatile access orders nothing when no other thread can see the field.
    if (node->flags & NODE_VOLATILE && node->next->op == OP_FENCE)
        node_replace(node->next, NULL);
    node_replace(node, value);
}

static void visit_node(Walk *walk, Node *node) {
    Graph *graph = walk->graph;
    LocalObject *object = local_object_of(&walk->objects, node);
    if (object) {
        begin_object(walk, object);
        return;
    }
    object = node->input_count ? local_object_of(&walk->objects, node->inputs[0]) : NULL;
    if (node->op == OP_GUARD || node->op == OP_BRANCH || node->op == OP_TEST) {
        // Nothing else can refer to the object.
        if (object || local_object_of(&walk->objects, node->inputs[1]))
            node_set_comparison(node, comparing(constant_int(graph, node->inputs[0] != node->inputs[1]),
                                                node->condition, constant_int(graph, 0)));
    } else if (object) {
        replace_use(walk, object, node);
        return;
    }
    node->state = state_map(graph, node->state, snapshot_of, walk);
}

Change pass_replace_objects(Graph *graph) {
    Walk walk = {.graph = graph, .objects = escape_analyze(graph)};
    if (!walk.objects.all.count)
        return CHANGED_NOTHING;
    for (uint32_t i = 0; i < walk.objects.all.count; i++) {
        walk.objects.all.items[i]->first_variable = walk.variable_count;
        walk.variable_count += 1 + walk.objects.all.items[i]->family->fields.count;
    }
    numbering_reset(graph);
    walk.at_end = COMPILATION_NEW(graph->compilation, Node **, graph->blocks.count);
    FOR_EACH_BLOCK(block, graph) {
        enter_block(&walk, block);
        block->entry_state = state_map(graph, block->entry_state, snapshot_of, &walk);
        FOR_EACH_NODE(node, block)
            if (node->op != OP_PHI)
                visit_node(&walk, node);
    }
    for (uint32_t i = 0; i < walk.open_phis.count; i++)
        close_phi(&walk, walk.open_phis.items[i]);
    // Last, since an allocation takes its exception edge with it.
    for (uint32_t i = 0; i < walk.objects.all.count; i++)
        node_replace(walk.objects.all.items[i]->node, NULL);
    return CHANGED_EDGES;
}
