// Timing the VM's own work.
#include "runtime/base/spans.h"

#include "runtime/base/clock.h"
#include "runtime/base/errors.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

bool spans_are_recorded;

static __thread Span *innermost;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(SpanRecord) records;
static bool is_taken;

Cost cost_now(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (Cost){clock_seconds(), usage.ru_minflt + usage.ru_majflt};
}

Span *span_begin(Span *span, SpanKind kind, const char *subject) {
    size_t size = strlen(subject) + 1;
    *span = (Span){innermost,
                   {.subject = memcpy(reallocate(NULL, size), subject, size), .kind = kind},
                   cost_now(RUSAGE_THREAD)};
    return innermost = span;
}

static void cost_add(Cost *sum, Cost cost, int sign) {
    sum->seconds += sign * cost.seconds;
    sum->page_faults += sign * cost.page_faults;
}

void span_record(Span *span) {
    SpanRecord *record = &span->record;
    record->total = cost_now(RUSAGE_THREAD);
    cost_add(&record->total, span->start, -1);
    cost_add(&record->own, record->total, 1);
    innermost = span->outer;
    if (innermost)
        cost_add(&innermost->record.own, record->total, -1);
    pthread_mutex_lock(&lock);
    if (!is_taken)
        VECTOR_PUSH(records, *record);
    pthread_mutex_unlock(&lock);
}

SpanRecord *spans_take(size_t *count) {
    pthread_mutex_lock(&lock);
    is_taken = true;
    pthread_mutex_unlock(&lock);
    *count = records.count;
    return records.items;
}
