// Spells out what was easier to reason about as one node: boxes, and division by a constant.
#include "compiler/passes/passes.h"

#include "runtime/jdk/intrinsics.h"

// By a divisor above 1, after Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
static Node *emit_quotient(Cursor *cursor, Node *dividend, int64_t divisor) {
    int width = dividend->type == TYPE_LONG ? 64 : 32;
    int bits = 64 - __builtin_clzll((uint64_t)divisor - 1); // the logarithm, rounded up
    Node *sign = cursor_stamp(cursor, dividend).low >= 0
                     ? constant_new(cursor->graph, dividend->type, 0)
                     : emit_immediate(cursor, OP_SHIFT_RIGHT, dividend, width - 1);
    if (!(divisor & (divisor - 1))) {
        Node *bias = emit_immediate(cursor, OP_UNSIGNED_SHIFT_RIGHT, sign, width - bits);
        return emit_immediate(cursor, OP_SHIFT_RIGHT, emit_binary(cursor, OP_ADD, dividend, bias), bits);
    }
    // Its top bit is set, so as a signed long it is too small by 2^64.
    int64_t factor = (int64_t)(((unsigned __int128)1 << (width - 1 + bits)) / (uint64_t)divisor + 1);
    Node *floor;
    if (dividend->type == TYPE_LONG) {
        Node *high =
            emit_binary(cursor, OP_ADD, emit_immediate(cursor, OP_MULTIPLY_HIGH, dividend, factor), dividend);
        floor = emit_immediate(cursor, OP_SHIFT_RIGHT, high, bits - 1);
    } else {
        Node *product =
            emit_immediate(cursor, OP_MULTIPLY, emit_unary(cursor, OP_CONVERT, TYPE_LONG, dividend), factor);
        floor = emit_unary(cursor, OP_CONVERT, TYPE_INT,
                           emit_immediate(cursor, OP_SHIFT_RIGHT, product, 31 + bits));
    }
    return emit_binary(cursor, OP_SUBTRACT, floor, sign);
}

static bool expand_division(Graph *graph, Node *node) {
    Node *dividend = node->inputs[0];
    int64_t divisor = node->inputs[1]->bits;
    if (!type_is_integer(node->type) || !node_is_constant(node->inputs[1]) ||
        divisor == stamp_of_type(node->type).low || (divisor >= -1 && divisor <= 1))
        return false;
    Cursor cursor = cursor_before(graph, node);
    int64_t size = divisor < 0 ? -divisor : divisor;
    Node *result;
    if (node->op == OP_DIVIDE) {
        result = emit_quotient(&cursor, dividend, size);
        result = divisor < 0 ? emit_unary(&cursor, OP_NEGATE, node->type, result) : result;
    } else if (!(size & (size - 1)) && dividend->stamp.low >= 0) {
        result = emit_immediate(&cursor, OP_AND, dividend, size - 1);
    } else {
        Node *multiple = emit_immediate(&cursor, OP_MULTIPLY, emit_quotient(&cursor, dividend, size), size);
        result = emit_binary(&cursor, OP_SUBTRACT, dividend, multiple);
    }
    node_replace(node, result);
    return true;
}

// `landing` is where an exception goes, or NULL.
static Node *emit_new_box(Cursor *cursor, const Node *box, Block *landing) {
    Class *class = box->method->holder;
    Node *object = node_new(cursor->graph, OP_NEW, TYPE_REFERENCE, 0, NULL);
    object->class = class;
    object->state = box->state;
    object->stamp = box->stamp;
    emit(cursor, object);
    if (landing) {
        emit(cursor, node_new(cursor->graph, OP_TRY, TYPE_VOID, 0, NULL));
        cursor->block = block_new_successor(cursor->graph, object->block, 1);
        block_add_edge(cursor->graph, object->block, landing);
    }
    Node *store = NODE(cursor->graph, OP_STORE_FIELD, TYPE_VOID, object, box->inputs[0]);
    store->field = box_value_field(class);
    store->offset = (int32_t)store->field->offset;
    store->access = store->field->type;
    emit(cursor, store);
    return object;
}

static void expand_box(Graph *graph, Node *box) {
    node_resolve_inputs(box);
    // Splitting a block leaves the dominators behind, so nothing may be reused from elsewhere.
    numbering_reset(graph);
    Cursor cursor = {graph, box->block, NULL};
    Block *rest = block_new(graph);
    block_take_tail(rest, box);
    block_set_dominator(rest, cursor.block);

    BoxCache cache = box_cache(box->method->holder);
    Node *size = constant_new(graph, box->inputs[0]->type, array_length(cache.boxes));
    Node *boxes = constant_of_value(graph, TYPE_REFERENCE, (Value){.ref = cache.boxes});
    Node *index = emit_immediate(&cursor, OP_SUBTRACT, box->inputs[0], cache.low);
    Block *sides[2];
    emit_branch(&cursor, comparing(index, IF_BELOW, size), -1, sides);
    Node *phi = phi_new(graph, rest, TYPE_REFERENCE, 2);
    phi->stamp = box->stamp;
    Block *landing = box->next->op == OP_TRY ? rest->successors.items[1] : NULL;
    node_replace(box, phi);

    cursor.block = sides[0];
    Node *load = NODE(graph, OP_LOAD_ELEMENT, TYPE_REFERENCE, boxes,
                      index->type == TYPE_LONG ? emit_unary(&cursor, OP_CONVERT, TYPE_INT, index) : index);
    load->access = TYPE_REFERENCE;
    phi->inputs[0] = emit(&cursor, load);
    block_jump(graph, sides[0], rest);
    cursor.block = sides[1];
    phi->inputs[1] = emit_new_box(&cursor, box, landing);
    block_jump(graph, cursor.block, rest);
}

Change pass_expand(Graph *graph) {
    Change change = CHANGED_NOTHING;
    LIST(Node *) boxes = {0};
    numbering_reset(graph);
    FOR_EACH_BLOCK(block, graph) {
        block->entry_state = NULL;
        FOR_EACH_NODE(node, block) {
            if (node->op == OP_BOX)
                LIST_PUSH(graph->compilation, boxes, node);
            if (node->op != OP_DIVIDE && node->op != OP_REMAINDER)
                continue;
            node_resolve_inputs(node);
            if (expand_division(graph, node))
                change = CHANGED_NODES;
        }
    }
    for (uint32_t i = 0; i < boxes.count; i++)
        expand_box(graph, boxes.items[i]);
    return boxes.count ? CHANGED_EDGES : change;
}
