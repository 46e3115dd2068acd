// Messages that end the process.
#include "runtime/base/errors.h"

#include "runtime/classes/class.h"
#include "runtime/threads/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORTED_FRAMES = 40 };

static void report(const char *prefix, const char *format, va_list arguments) {
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("aotc: ", format, arguments);
    va_end(arguments);
    _exit(1);
}

static bool print_activation(const Activation *activation, void *context) {
    const Method *method = activation->method;
    fprintf(stderr, "\tat %s.%s%s @ %u\n", method->holder->name->text, method->name->text,
            method->descriptor->text, activation->bci);
    return ++*(int *)context < REPORTED_FRAMES;
}

void fatal(const char *format, ...) {
    static __thread bool is_reporting; // walking a broken stack may come back here
    va_list arguments;
    va_start(arguments, format);
    report("aotc: internal error: ", format, arguments);
    va_end(arguments);
    if (current_thread && !is_reporting) {
        is_reporting = true;
        int printed = 0;
        stack_walk(current_thread, print_activation, &printed);
    }
    abort();
}

static void *require_memory(void *memory) {
    if (!memory)
        fail("out of native memory");
    return memory;
}

void *allocate_zeroed(size_t size) {
    return require_memory(calloc(1, size ? size : 1));
}

void *reallocate(void *memory, size_t size) {
    return require_memory(realloc(memory, size ? size : 1));
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require_memory(length < 0 ? NULL : text);
}

void free_variable(void *variable) {
    free(*(void **)variable);
}
