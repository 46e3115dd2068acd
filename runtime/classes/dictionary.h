// A table from symbols to metadata, in a loader's arena. Entries are never removed. Reading takes no lock;
// adding needs classes_lock. NULL is an empty dictionary.
#pragma once

#include "runtime/classes/symbol.h"
#include "runtime/memory/arena.h"

typedef struct Dictionary Dictionary;

void *dictionary_find(Dictionary *const *dictionary, const Symbol *name);
// The name must not be there yet.
void dictionary_add(Dictionary **dictionary, Arena *arena, const Symbol *name, const void *value);
void dictionary_for_each(const Dictionary *dictionary, void (*visit)(void *value));
