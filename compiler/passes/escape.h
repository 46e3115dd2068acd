// Escape analysis: which objects are only read, written, locked and compared in the compiled code, besides
// being part of frame states. So an object that escapes only on paths that the profile has pruned counts too.
//
// A phi of such objects is one as well, if it takes each over: nothing uses the input once it has got there.
// So at any place, two of these nodes that are both in use are two objects.
#pragma once

#include "compiler/ssa/emit.h"

// Objects that phis connect, and so must go or stay together.
typedef struct Family {
    struct Family *merged_into;
    Class *class;
    int32_t length; // of an array, which never joins a phi
    bool is_box, has_phi, is_locked, escapes;
    LIST(struct VirtualField) fields; // those that are stored
} Family;

typedef struct LocalObject {
    Node *node; // an allocation, a box or a phi
    Family *family;
    // For whoever removes it.
    uint32_t first_variable;
    Node *snapshot;
} LocalObject;

typedef struct LocalObjects {
    LIST(LocalObject *) all;
    LocalObject **by_node; // for the ids below node_count
    uint32_t node_count;
} LocalObjects;

LocalObjects escape_analyze(Graph *graph);

static inline LocalObject *local_object_of(const LocalObjects *objects, const Node *node) {
    return node->id < objects->node_count ? objects->by_node[node->id] : NULL;
}

// The index of the field that a load or store names, or the number of fields if nothing is stored there.
uint32_t family_field_index(const Family *family, const Node *access);
// The value of a constant that is one of the boxes that valueOf shares, or NULL.
Node *unbox_constant(Graph *graph, const Node *constant);
