// What the files that build intrinsics share.
#pragma once

#include "compiler/frontend/builder.h"
#include "runtime/jdk/intrinsics.h"

typedef struct Expansion {
    Builder *builder;
    Method *method;
    Node **arguments;
    Node *result;
    Join fallback; // the paths that call the method after all
} Expansion;

// Goes on where the comparison holds. Elsewhere the method itself runs, so nothing may have had an effect
// yet.
void expansion_require(Expansion *expansion, Comparison comparison);
// The same for what is expected to fail now and then, and so never deoptimises.
void expansion_fall_back_unless(Expansion *expansion, Comparison comparison);
void expansion_require_object(Expansion *expansion, Node *object);

// Each sets the result, or returns false, having emitted nothing, to leave the call as it is.
bool expand_unsafe(Expansion *expansion);
bool expand_number(Expansion *expansion);
bool expand_array(Expansion *expansion);
