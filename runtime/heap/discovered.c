// Deciding about references, from the strongest to the weakest, as the package java.lang.ref specifies.
#include "runtime/heap/collectors.h"

static ReferenceStrength strength_of(Ref reference) {
    return object_class(reference)->reference_strength;
}

static bool keeps_referent(Ref reference, const Tracer *tracer) {
    bool is_reached = tracer->is_reached(reference_referent(reference), tracer->context);
    card_mark(object_at(reference));
    return is_reached;
}

static void clear_unless_reached(Ref reference, const Tracer *tracer) {
    if (keeps_referent(reference, tracer))
        return;
    *reference_referent(reference) = 0;
    reference_make_pending(reference);
}

// Each round decides about all of its references before it revives anything. The next takes those that only
// the revived objects lead to.
static void process_round(Discovered *discovered, size_t first, size_t end, const Tracer *tracer) {
    for (size_t i = first; i < end; i++) {
        Ref reference = discovered->items[i];
        if (strength_of(reference) == REFERENCE_PHANTOM)
            continue;
        if (strength_of(reference) != REFERENCE_FINAL)
            clear_unless_reached(reference, tracer);
        else if (!keeps_referent(reference, tracer))
            continue;
        discovered->items[i] = 0;
    }
    for (size_t i = first; i < end; i++) {
        Ref reference = discovered->items[i];
        if (reference && strength_of(reference) == REFERENCE_FINAL) {
            discovered->items[i] = 0;
            tracer->trace(reference_referent(reference), tracer->context);
            reference_make_pending(reference);
        }
    }
}

void process_discovered(Discovered *discovered, const Tracer *tracer) {
    for (size_t first = 0, end; first < discovered->count; first = end) {
        end = discovered->count;
        process_round(discovered, first, end, tracer);
    }
    for (size_t i = 0; i < discovered->count; i++)
        if (discovered->items[i])
            clear_unless_reached(discovered->items[i], tracer);
    discovered->count = 0;
}
