// Roots: the only way for metadata, compiled code and globals to refer to an object.
//
// A root is a Ref in SPACE_ROOTS, so it has a fixed address, is saved with an image, and is covered by the
// card table: a young collection reads only the roots that were written. A root of the permanent arena is
// always strong; a root of another arena is strong while that arena's loader is alive.
// All of these functions are thread safe and never collect.
#pragma once

#include "runtime/memory/arena.h"

// Read it with `*root`; write it with root_set. It is also a valid Handle.
typedef Ref *Root;

Root root_create(Arena *owner, Ref value);
// A root that is cleared when its object is otherwise unreachable, as a JNI weak global reference is.
Root root_create_weak(Ref value);
void root_set(Root root, Ref value);
void root_release(Root root);

bool root_is_root(const Ref *address);
bool root_is_weak(const Ref *address);
