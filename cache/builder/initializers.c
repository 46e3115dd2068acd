// Choosing the classes to initialise early. See runtime/jdk/early/early.h for what qualifies.
#include "cache/builder/builder.h"

#include "runtime/base/flags.h"
#include "runtime/jdk/early/early.h"

#include <stdlib.h>

FLAG_BOOL(EarlyInitialization, true,
          "run the class initialisers that are proved safe while building an image");

void builder_initialize_early(Builder *builder) {
    ClassList classes = snapshot_classes();
    for (size_t i = 0; i < classes.count && EarlyInitialization; i++) {
        Class *class = classes.items[i];
        if (class_state(class) != CLASS_LINKED ||
            (class->initializer && !builder_has_method(builder, class->initializer)))
            continue;
        const char *refusal = early_initialize(builder->thread, class);
        if (refusal)
            builder_omit(builder, "initialiser of", class->name->text, refusal);
    }
    free(classes.items);
}
