// Running the initialisers that are safe to run while an image is built.
#pragma once

#include "cache/builder/builder.h"

// Tries every class whose initialiser ran in training, or that has none. Call it once the methods are linked.
void builder_initialize_early(Builder *builder);
