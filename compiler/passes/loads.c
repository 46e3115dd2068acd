// Replaces a load with the value that an earlier load or store has shown to be there.
//
// One walk carries a small set of known contents from block to block. A loop starts with what it does not
// write.
#include "compiler/passes/passes.h"
#include "compiler/passes/writes.h"

#include <string.h>

enum { MOST_CONTENTS = 40 };

typedef struct Content {
    Node *access; // a load or store that names the place
    Node *value;
} Content;

typedef struct Contents {
    uint32_t count;
    Content *items; // the oldest first
} Contents;

static bool is_element(const Node *access) {
    return access->op == OP_LOAD_ELEMENT || access->op == OP_STORE_ELEMENT;
}

static bool is_tracked(const Node *node) {
    if (node->op == OP_LOAD_FIELD || node->op == OP_STORE_FIELD)
        return node->field && !(node->flags & NODE_VOLATILE);
    return is_element(node);
}

static bool is_same_place(const Node *first, const Node *second) {
    return first->inputs[0] == second->inputs[0] && first->access == second->access &&
           is_element(first) == is_element(second) &&
           (is_element(first) ? first->inputs[1] == second->inputs[1] : first->field == second->field);
}

// The index without a constant that is added to it; NULL if it is nothing else.
static const Node *variable_part(const Node *index) {
    if (index->op == OP_ADD && node_is_constant(index->inputs[1]))
        return index->inputs[0];
    return node_is_constant(index) ? NULL : index;
}

static int64_t constant_part(const Node *index) {
    const Node *variable = variable_part(index);
    return variable == index ? 0 : variable ? index->inputs[1]->bits : index->bits;
}

// Of two accesses that are both of fields, or both of elements.
static bool are_apart(Graph *graph, const Node *store, const Node *other) {
    if (is_element(store) && variable_part(store->inputs[1]) == variable_part(other->inputs[1]) &&
        constant_part(store->inputs[1]) != constant_part(other->inputs[1]))
        return true;
    Comparison same = comparing(other->inputs[0], IF_EQUAL, store->inputs[0]);
    return comparison_decide(graph, store->block, same) == TRUTH_FALSE;
}

// `store` is the tracked store that the writes come from, or NULL.
static void forget(Graph *graph, Contents *contents, const Writes *writes, const Node *store) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contents->count; i++) {
        const Node *access = contents->items[i].access;
        if (!writes_affect(writes, access) || (store && are_apart(graph, store, access)))
            contents->items[kept++] = contents->items[i];
    }
    contents->count = kept;
}

static Node *find(const Contents *contents, const Node *access) {
    for (uint32_t i = contents->count; i-- > 0;)
        if (is_same_place(contents->items[i].access, access))
            return contents->items[i].value;
    return NULL;
}

static void remember(Contents *contents, Node *access, Node *value) {
    if (contents->count == MOST_CONTENTS)
        memmove(contents->items, contents->items + 1, --contents->count * sizeof(Content));
    contents->items[contents->count++] = (Content){access, value};
}

// The value that is there on all paths into the block, or NULL.
static Node *merge_content(Graph *graph, Block *block, const Contents *at_end, Content content) {
    bool differs = false;
    for (uint32_t i = 1; i < block->predecessors.count; i++) {
        const Node *value = find(&at_end[block->predecessors.items[i]->index], content.access);
        if (!value)
            return NULL;
        differs |= value != content.value;
    }
    if (!differs)
        return content.value;
    Node *phi = phi_new(graph, block, content.value->type, block->predecessors.count);
    for (uint32_t i = 0; i < phi->input_count; i++)
        phi->inputs[i] = find(&at_end[block->predecessors.items[i]->index], content.access);
    return phi;
}

static void enter_block(Graph *graph, Block *block, const Contents *at_end, Contents *contents) {
    contents->count = 0;
    if (!block->predecessors.count)
        return;
    const Contents *first = &at_end[block->predecessors.items[0]->index];
    bool is_header = block_is_loop_header(block);
    for (uint32_t i = 0; i < first->count; i++) {
        Node *value =
            is_header ? first->items[i].value : merge_content(graph, block, at_end, first->items[i]);
        if (value)
            remember(contents, first->items[i].access, value);
    }
    if (is_header && contents->count) {
        Writes writes = writes_of_loop(graph, block->loop);
        forget(graph, contents, &writes, NULL);
    }
}

// Returns whether it has replaced the node.
static bool visit_node(Graph *graph, Contents *contents, Node *node) {
    Writes writes = {0};
    bool tracked = is_tracked(node);
    if (tracked)
        node_resolve_inputs(node);
    if (writes_add(&writes, node)) {
        forget(graph, contents, &writes, tracked ? node : NULL);
        if (tracked)
            remember(contents, node, node->inputs[node->input_count - 1]);
        return false;
    }
    if (!tracked)
        return false;
    Node *value = find(contents, node);
    if (!value) {
        remember(contents, node, node);
        return false;
    }
    // What was stored into an array was cut to the element's width.
    if (node->access != TYPE_BOOLEAN) {
        Cursor cursor = cursor_before(graph, node);
        value = emit_narrow(&cursor, node->access, value);
    }
    node_replace(node, value);
    return true;
}

Change pass_remove_loads(Graph *graph) {
    Change change = CHANGED_NOTHING;
    numbering_reset(graph);
    Contents *at_end = COMPILATION_NEW(graph->compilation, Contents, graph->blocks.count);
    Content items[MOST_CONTENTS];
    Contents contents = {.items = items};
    FOR_EACH_BLOCK(block, graph) {
        enter_block(graph, block, at_end, &contents);
        FOR_EACH_NODE(node, block)
            if (visit_node(graph, &contents, node))
                change = CHANGED_NODES;
        Content *copy = COMPILATION_NEW(graph->compilation, Content, contents.count);
        at_end[block->index] =
            (Contents){contents.count, memcpy(copy, items, contents.count * sizeof(Content))};
    }
    return change;
}
