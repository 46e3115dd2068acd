#include "compiler/policy/log.h"

#include "compiler/policy/queue.h"
#include "runtime/base/flags.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

FLAG_BOOL(PrintCompilation, false, "Print a line for each compilation, and for code that is retired");
FLAG_BOOL(TraceDeoptimization, false, "Print a line for each failed guard");

static uint64_t start_time;

uint64_t log_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void log_start(void) {
    if (PrintCompilation || TraceDeoptimization)
        start_time = log_microseconds();
}

static void begin_line(void) {
    flockfile(stdout);
    printf("%7" PRIu64 " ", (log_microseconds() - start_time) / 1000);
}

static void end_line(void) {
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
}

static void print_method(const Method *method) {
    AUTO_FREE char *holder = class_external_name(method->holder);
    printf("%s::%s", holder, method->name->text);
}

void log_compilation(LogSubject subject, const char *event, const char *detail) {
    if (!PrintCompilation)
        return;
    const Method *method = subject.method;
    bool is_loop = subject.osr_bci != NO_OSR_BCI;
    begin_line();
    if (subject.id)
        printf("%4u ", subject.id);
    else
        fputs(" aot ", stdout);
    printf("%c%c%c%c  %d       ", is_loop ? '%' : ' ', method->access_flags & ACC_SYNCHRONIZED ? 's' : ' ',
           method->handler_count ? '!' : ' ', subject.id && !event && !BackgroundCompilation ? 'b' : ' ',
           subject.tier);
    print_method(method);
    if (is_loop)
        printf(" @ %d", subject.osr_bci);
    printf(" (%u bytes)", method->code_length);
    if (event)
        printf("   %s", event);
    if (detail)
        printf(": %s", detail);
    end_line();
}

void log_trap(const CompiledCode *code, const Method *method, uint32_t bci, TrapReason reason) {
    if (!TraceDeoptimization)
        return;
    begin_line();
    printf("trap %s at ", trap_reason_name(reason));
    print_method(method);
    printf(" @ %u in %stier %u code of ", bci, code_is_in_image(code) ? "the image's " : "", code->tier);
    print_method(code->method);
    end_line();
}
