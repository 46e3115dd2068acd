// Timing the VM's own work, for --startup-report. Spans nest on each thread, and a span's own cost leaves out
// that of the spans inside it. While recording is off, a span costs a test of one flag.
#pragma once

#include "runtime/base/types.h"

#define SPAN_KINDS(X) \
    X(SEARCH, "class searches") \
    X(DEFINE, "classes defined") \
    X(LINK, "classes verified") \
    X(INITIALIZE, "classes initialised") \
    X(CALL_SITE, "call sites linked") \
    X(LIBRARY, "libraries opened") \
    X(COMPILE, "compilations") \
    X(DEOPTIMIZE, "deoptimisations")

typedef enum SpanKind {
#define X(name, label) SPAN_##name,
    SPAN_KINDS(X)
#undef X
        SPAN_KIND_COUNT
} SpanKind;

typedef struct Cost {
    double seconds;
    long page_faults;
} Cost;

typedef struct SpanRecord {
    const char *subject;
    Cost own, total;
    SpanKind kind;
} SpanRecord;

typedef struct Span {
    struct Span *outer;
    SpanRecord record;
    Cost start;
} Span;

// Set it, if at all, before there is a second thread.
extern bool spans_are_recorded;

// The time, and the page faults so far of RUSAGE_THREAD or RUSAGE_SELF.
Cost cost_now(int who);
// Stops recording, and returns what has ended so far.
SpanRecord *spans_take(size_t *count);

Span *span_begin(Span *span, SpanKind kind, const char *subject);
void span_record(Span *span);

static inline void span_end(Span *const *span) {
    if (UNLIKELY(*span))
        span_record(*span);
}

// Times the rest of the enclosing block. `subject` is copied, and evaluated only while recording.
#define SPAN(kind, subject) \
    Span span_storage; \
    __attribute__((cleanup(span_end))) UNUSED Span *const current_span = \
        UNLIKELY(spans_are_recorded) ? span_begin(&span_storage, kind, subject) : NULL
