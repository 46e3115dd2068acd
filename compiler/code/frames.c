#include "compiler/code/frames.h"

static bool is_deoptimizing(const MappedFrame *frame) {
    return *frame->return_slot == region_address(STUB_DEOPTIMIZE_LAZILY);
}

static bool read_frame(MappedFrame *frame) {
    const char *pc = frame->return_slot[is_deoptimizing(frame)];
    if (region_offset(pc) < STUBS_END)
        return false;
    // A call may be the last instruction.
    frame->code = code_find(pc - 1);
    CHECK(frame->code && site_find(frame->code, pc, &frame->site));
    return true;
}

bool mapped_frame_first(const Frame *record, MappedFrame *frame) {
    frame->return_slot = record->mapped[MAPPED_RETURN_SLOT];
    frame->registers = record->mapped[MAPPED_REGISTERS];
    return frame->return_slot && read_frame(frame);
}

bool mapped_frame_next(MappedFrame *frame) {
    frame->return_slot = mapped_frame_return_slot(frame);
    frame->registers = NULL;
    return read_frame(frame);
}

bool mapped_walk(UNUSED Thread *thread, Frame *record, ActivationVisitor visit, void *context) {
    MappedFrame frame;
    for (bool found = mapped_frame_first(record, &frame); found; found = mapped_frame_next(&frame)) {
        for (uint32_t scope = frame.site.scope; scope;) {
            Activation activation;
            scope = site_read_scope(frame.code, scope, &activation);
            if (!visit(&activation, context))
                return false;
        }
    }
    return true;
}

void mapped_visit_references(UNUSED Thread *thread, Frame *record, RefVisitor visit, void *context) {
    MappedFrame frame;
    for (bool found = mapped_frame_first(record, &frame); found; found = mapped_frame_next(&frame)) {
        const uint8_t *next = frame.site.rest;
        FOR_EACH_REGISTER(physical, (RegisterSet)site_read(&next))
            if (frame.registers->values[physical].ref)
                visit(&frame.registers->values[physical].ref, context);
        for (uint64_t count = site_read(&next); count; count--) {
            Ref *slot = (Ref *)mapped_frame_bottom(&frame) + site_read(&next);
            if (*slot)
                visit(slot, context);
        }
    }
}

// A frame that is waiting to be deoptimised takes the exception with it to the interpreter, and the entry
// stub takes it to C.
const void **mapped_unwind(UNUSED Thread *thread, const void **return_slot) {
    MappedFrame frame = {.return_slot = return_slot};
    for (bool found = read_frame(&frame); found && !is_deoptimizing(&frame);
         found = mapped_frame_next(&frame)) {
        if (frame.site.handler) {
            *frame.return_slot = region_address(frame.code->start + frame.site.handler);
            break;
        }
    }
    return frame.return_slot;
}

typedef struct FrameVisit {
    void (*visit)(MappedFrame *frame, void *context);
    void *context;
} FrameVisit;

static void visit_thread(Thread *thread, void *context) {
    const FrameVisit *frames = context;
    MappedFrame frame;
    for (const Frame *record = thread->frame; record; record = record->caller)
        if (record->kind == FRAME_MAPPED)
            for (bool found = mapped_frame_first(record, &frame); found; found = mapped_frame_next(&frame))
                frames->visit(&frame, frames->context);
}

void mapped_frames_for_each(void (*visit)(MappedFrame *frame, void *context), void *context) {
    threads_for_each(visit_thread, &(FrameVisit){visit, context});
}

static void deoptimize_on_return(MappedFrame *frame) {
    if (frame->site.continuation == CONTINUE_NEVER || is_deoptimizing(frame))
        return;
    frame->return_slot[1] = frame->return_slot[0];
    frame->return_slot[0] = region_address(STUB_DEOPTIMIZE_LAZILY);
}

typedef struct CodeFilter {
    bool (*matches)(const CompiledCode *code, void *context);
    void *context;
} CodeFilter;

static void deoptimize_if_matching(MappedFrame *frame, void *context) {
    const CodeFilter *filter = context;
    if (filter->matches(frame->code, filter->context))
        deoptimize_on_return(frame);
}

void code_deoptimize_frames(Thread *thread, bool (*matches)(const CompiledCode *code, void *context),
                            void *context) {
    safepoint_begin(thread);
    mapped_frames_for_each(deoptimize_if_matching, &(CodeFilter){matches, context});
    safepoint_end(thread);
}

static bool is_invalid(const CompiledCode *code, UNUSED void *context) {
    return code->is_invalid;
}

void code_invalidate(Thread *thread, CompiledCode *const *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        code_retire(codes[i]);
        codes[i]->is_invalid = true;
    }
    code_deoptimize_frames(thread, is_invalid, NULL);
}

static bool find_caller(const Thread *thread, MappedFrame *frame) {
    return thread->frame && thread->frame->kind == FRAME_MAPPED && mapped_frame_first(thread->frame, frame);
}

CompiledCode *code_of_caller(Thread *thread) {
    MappedFrame frame;
    return find_caller(thread, &frame) ? frame.code : NULL;
}

void code_deoptimize_caller(Thread *thread) {
    MappedFrame frame;
    if (find_caller(thread, &frame))
        deoptimize_on_return(&frame);
}
