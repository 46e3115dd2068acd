// The writes of each kind of node.
#include "compiler/passes/writes.h"

static unsigned field_hash(const Field *field) {
    return (unsigned)(region_offset(field) / sizeof(Field) % 256);
}

static unsigned element_bit(BasicType type) {
    return 1U << (type == TYPE_BOOLEAN ? TYPE_BYTE : type);
}

static void add_raw_store(Writes *writes, const Node *store) {
    const Node *object = node_resolve(store->inputs[0]);
    if (object->stamp.class && class_is_array(object->stamp.class))
        writes->elements |= element_bit(object->stamp.class->element_type);
    else if (!node_is_constant(object))
        writes->everything = true;
}

bool writes_add(Writes *writes, const Node *node) {
    RoutineEffect effect = EFFECT_ANY;
    switch (node->op) {
    case OP_STORE_FIELD:
        writes->fields[field_hash(node->field) / 64] |= 1ULL << field_hash(node->field) % 64;
        return true;
    case OP_STORE_ELEMENT: writes->elements |= element_bit(node->access); return true;
    case OP_STORE_RAW: add_raw_store(writes, node); return true;
    case OP_FENCE:
        effect = node->offset == FENCE_ACQUIRE || node->offset == FENCE_FULL ? EFFECT_ANY : EFFECT_PURE;
        break;
    case OP_CALL_LEAF:
    case OP_CALL_ROUTINE: effect = routine_effect(node->routine); break;
    case OP_COMPARE_AND_SET ... OP_FETCH_AND_ADD:
    case OP_INITIALIZE:
    case OP_LOCK:
    case OP_CALL:
    case OP_CALL_INDIRECT: break;
    default: return false;
    }
    if (effect == EFFECT_ELEMENTS)
        writes->elements = UINT16_MAX;
    writes->everything |= effect == EFFECT_ANY;
    return effect >= EFFECT_ELEMENTS;
}

Writes writes_of_loop(const Graph *graph, const Loop *loop) {
    Writes writes = {0};
    for (uint32_t i = 0; i < loop->block_count && !writes.everything; i++)
        FOR_EACH_NODE(node, graph->blocks.items[loop->header->index + i])
            writes_add(&writes, node);
    return writes;
}

bool writes_affect(const Writes *writes, const Node *access) {
    if (access->op == OP_LOAD_FIELD && access->flags & NODE_IMMUTABLE)
        return false;
    if (writes->everything || access->flags & NODE_VOLATILE)
        return true;
    if (access->op == OP_LOAD_ELEMENT || access->op == OP_STORE_ELEMENT)
        return writes->elements & element_bit(access->access);
    return !access->field ||
           writes->fields[field_hash(access->field) / 64] >> field_hash(access->field) % 64 & 1;
}
