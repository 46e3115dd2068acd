// Whether an image's saved parts may serve the run that vm_options describes.
#pragma once

#include "cache/image/image.h"

void conditions_write(Writer *writer, const Conditions *conditions);
Conditions conditions_read(Reader *reader);

// For the builder, which works from another folder: makes every path in vm_options absolute, and adds the
// files of the JDK, the module path and the patches to the dependencies.
void conditions_begin(Conditions *conditions);
// Adds what the builder's JDK has asked about by the end.
void conditions_finish(Conditions *conditions);

typedef struct Verdict {
    char *reason;  // NULL if the image serves; the caller frees it
    bool is_stale; // its files have changed, rather than this run's options being other ones
} Verdict;

Verdict image_judge(const Image *image);
