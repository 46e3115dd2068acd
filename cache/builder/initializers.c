// Choosing the classes to initialise early. See runtime/jdk/early/early.h for what qualifies.
#include "cache/builder/initializers.h"

#include "runtime/base/flags.h"
#include "runtime/jdk/early/early.h"

#include <stdio.h>
#include <stdlib.h>

FLAG_BOOL(EarlyInitialization, true,
          "run the class initialisers that are proved safe while building an image");
FLAG_BOOL(PrintLateInitializers, false, "print why each class of an image is initialised at run time");

static bool ran_in_training(const Builder *builder, const Method *method) {
    return method->id < builder->is_used.count && builder->is_used.items[method->id];
}

void builder_initialize_early(Builder *builder) {
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count && EarlyInitialization; i++) {
        Class *class = classes.items[i];
        if (class_state(class) != CLASS_LINKED ||
            (class->initializer && !ran_in_training(builder, class->initializer)))
            continue;
        const char *refusal = early_initialize(builder->thread, class);
        if (refusal && PrintLateInitializers)
            fprintf(stderr, "%s %s\n", class->name->text, refusal);
    }
    free(classes.items);
}
