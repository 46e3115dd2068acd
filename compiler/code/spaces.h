// The two spaces that hold code. All but the searches need the caller to hold code.c's lock.
#pragma once

#include "compiler/code/buffer.h"

typedef void (*CodeVisitor)(const CompiledCode *code, void *context);

// Each gives the code its start, copies its instructions there, and makes it findable. They return false if
// there is no room.
bool image_space_add(CompiledCode *code, const CodeBuffer *buffer);
bool jit_space_add(CompiledCode *code, const CodeBuffer *buffer);

// `offset` is a region offset in the space.
CompiledCode *image_space_find(uint32_t offset);
CompiledCode *jit_space_find(uint32_t offset);

void image_space_for_each(CodeVisitor visit, void *context);
void jit_space_for_each(CodeVisitor visit, void *context);

// For code_start.
void code_prepare_perf_map(void);

// Writes the stubs, unless an image has brought them.
void image_space_add_stubs(void);
// Replaces the mapping of the image file with a copy, before any of it runs.
void image_space_make_anonymous(void);
// No thread may be running the code.
void jit_space_remove(const CompiledCode *code);
size_t jit_space_extent(void); // in bytes, up to the end of the last code
// Merges neighbouring holes after a series of removals.
void jit_space_tidy(void);
