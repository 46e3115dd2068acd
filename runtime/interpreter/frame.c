// Walking a thread's stack. See frame.h.
#include "runtime/interpreter/activation.h"

void stack_walk(Thread *thread, ActivationVisitor visit, void *context) {
    for (Frame *frame = thread->frame; frame; frame = frame->caller) {
        bool go_on = true;
        if (frame->kind == FRAME_MAPPED)
            go_on = hooks.walk_mapped(thread, frame, visit, context);
        else if (frame->kind != FRAME_REPLACED)
            go_on = visit(&(Activation){frame->method, frame->kind == FRAME_NATIVE ? 0 : frame_bci(frame)},
                          context);
        if (!go_on)
            return;
    }
}

void stack_visit_references(Thread *thread, RefVisitor visit, void *context) {
    for (Slot *slot = thread->java_base; slot < thread->java_top; slot++)
        if (*slot > SLOT_REFERENCE_TAG)
            visit(slot_handle(slot), context);
    for (Frame *frame = thread->frame; frame; frame = frame->caller)
        if (frame->kind == FRAME_MAPPED)
            hooks.visit_mapped_references(thread, frame, visit, context);
}
