// The start-up report. It lists the work that an image could have saved, with the costliest of each kind.
#include "cache/report/startup_report.h"

#include "runtime/base/errors.h"
#include "runtime/base/flags.h"
#include "runtime/base/spans.h"
#include "runtime/classes/loader.h"
#include "runtime/heap/statistics.h"
#include "runtime/hooks.h"
#include "runtime/interpreter/method_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

FLAG_INT(StartupReportLength, 15, 0, INT32_MAX, "How many entries --startup-report lists of each kind");

enum { MILLISECONDS = 1000 };

static const char *const labels[] = {
#define X(name, label) label,
    SPAN_KINDS(X)
#undef X
};

static Cost start, main_start;
static void (*next_hook)(Thread *thread, int status);

static int compare_spans(const void *first, const void *second) {
    const SpanRecord *one = first, *other = second;
    if (one->kind != other->kind)
        return (int)one->kind - (int)other->kind;
    return (one->own.seconds < other->own.seconds) - (one->own.seconds > other->own.seconds);
}

static void print_row(Cost cost, const char *text) {
    fprintf(stderr, "%10.3f %7ld  %s\n", cost.seconds * MILLISECONDS, cost.page_faults, text);
}

static void print_phase(Cost from, Cost to, const char *name) {
    print_row((Cost){to.seconds - from.seconds, to.page_faults - from.page_faults}, name);
}

static void print_kind(const SpanRecord *records, size_t count) {
    Cost sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.seconds += records[i].own.seconds;
        sum.page_faults += records[i].own.page_faults;
    }
    AUTO_FREE char *heading = format_text("%s: %zu", labels[records->kind], count);
    fputc('\n', stderr);
    print_row(sum, heading);
    for (size_t i = 0; i < count && i < (size_t)StartupReportLength; i++) {
        const SpanRecord *record = &records[i];
        AUTO_FREE char *text = record->total.seconds > record->own.seconds
                                   ? format_text("  %s (%.3f ms with what it caused)", record->subject,
                                                 record->total.seconds * MILLISECONDS)
                                   : format_text("  %s", record->subject);
        print_row(record->own, text);
    }
}

static void print_spans(void) {
    size_t count = 0;
    SpanRecord *records = spans_take(&count);
    if (count)
        qsort(records, count, sizeof *records, compare_spans);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && records[end].kind == records[first].kind)
            end++;
        print_kind(records + first, end - first);
    }
}

typedef struct Interpreted {
    const Method *method;
    uint64_t calls, loops;
} Interpreted;

static int compare_interpreted(const void *first, const void *second) {
    const Interpreted *one = first, *other = second;
    uint64_t left = one->calls + one->loops, right = other->calls + other->loops;
    return (left < right) - (left > right);
}

static void print_interpreted(void) {
    VECTOR(Interpreted) methods = {0};
    Interpreted sum = {0};
    for (const Loader *loader = loader_boot(); loader; loader = loader->next) {
        for (const Class *class = loader->classes; class; class = class->next_in_loader) {
            for (const Method *method = class->methods; method < class->methods + class->method_count;
                 method++) {
                const MethodState *state = method_state_if_any(method);
                if (!state || !state->code)
                    continue;
                VECTOR_PUSH(methods, (Interpreted){method, state->calls, state->loops});
                sum.calls += state->calls;
                sum.loops += state->loops;
            }
        }
    }
    if (methods.count)
        qsort(methods.items, methods.count, sizeof *methods.items, compare_interpreted);
    fprintf(stderr, "\n%10s %7s\n%10lu %7lu  methods interpreted: %zu\n", "calls", "loops", sum.calls,
            sum.loops, methods.count);
    for (size_t i = 0; i < methods.count && i < (size_t)StartupReportLength; i++) {
        AUTO_FREE char *name = method_external_name(methods.items[i].method);
        fprintf(stderr, "%10lu %7lu    %s\n", methods.items[i].calls, methods.items[i].loops, name);
    }
    free(methods.items);
}

static void print_report(Thread *thread, int status) {
    Cost end = cost_now(RUSAGE_SELF);
    HeapStatistics heap = heap_statistics();
    fprintf(stderr, "%10s %7s  start-up report\n", "ms", "faults");
    fprintf(stderr, "%10s %7ld  before the VM\n", "", start.page_faults);
    print_phase(start, main_start, "before main");
    print_phase(main_start, end, "from main to the exit");
    fprintf(stderr, "%10.3f %7s  collections: %lu young, %lu full\n",
            (double)(heap.young_nanoseconds + heap.full_nanoseconds) / 1e6, "", heap.young_collections,
            heap.full_collections);
    print_spans();
    print_interpreted();
    if (next_hook)
        next_hook(thread, status);
}

void startup_report_begin(void) {
    spans_are_recorded = true;
    start = cost_now(RUSAGE_SELF);
}

void startup_report_enter_main(void) {
    main_start = cost_now(RUSAGE_SELF);
    next_hook = hooks.before_exit;
    hooks.before_exit = print_report;
}
