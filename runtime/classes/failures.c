// The errors that a class must repeat. A linkage error is kept as text, since the exception itself would keep
// alive every class in its stack trace.
#include "runtime/classes/internal.h"
#include "runtime/classes/resolve.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/initializer_error.h"
#include "runtime/jdk/strings.h"

#include <string.h>

typedef struct ErrorText {
    const Symbol *class_name; // of the nearest superclass in the boot loader
    const char *message;      // or NULL
} ErrorText;

typedef struct ClassFailures {
    struct ClassFailures *next;
    uint64_t key;
    ErrorText error, cause;
    Root initializer_error;
} ClassFailures;

enum { INITIALIZER_KEY = 0 };

static const ClassFailures *find(const Class *class, uint64_t key) {
    const ClassFailures *entry = __atomic_load_n(&class->failures, __ATOMIC_ACQUIRE);
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

static void add(Class *class, ClassFailures failure) {
    pthread_mutex_lock(&classes_lock);
    if (!find(class, failure.key)) {
        ClassFailures *entry = arena_allocate_cold(class->loader->arena, sizeof *entry);
        *entry = failure;
        entry->next = class->failures;
        __atomic_store_n(&class->failures, entry, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&classes_lock);
}

static ErrorText error_text(Arena *arena, Ref exception) {
    if (!exception)
        return (ErrorText){0};
    const Class *class = object_class(exception);
    while (class->loader != loader_boot())
        class = class->super;
    ErrorText text = {class->name, NULL};
    Ref message = exception_message(exception);
    if (message) {
        char *copy = arena_allocate_cold(arena, string_utf8_length(message, 0, string_length(message)) + 1);
        string_write_utf8(message, 0, string_length(message), copy);
        text.message = copy;
    }
    return text;
}

void resolve_remember_failure(Thread *thread, Class *from, uint64_t key) {
    if (!exception_is(thread, "java/lang/LinkageError") || find(from, key))
        return;
    Arena *arena = from->loader->arena;
    add(from, (ClassFailures){.key = key,
                              .error = error_text(arena, thread->exception),
                              .cause = error_text(arena, throwable_cause(thread->exception))});
}

bool resolve_repeat_failure(Thread *thread, Class *from, uint64_t key) {
    const ClassFailures *entry = find(from, key);
    if (!entry || !thread)
        return entry != NULL;
    const ErrorText *error = &entry->error, *cause = &entry->cause;
    if (cause->class_name)
        throw_new(thread, cause->class_name->text, cause->message ? "%s" : NULL, cause->message);
    (cause->class_name ? throw_caused : throw_new)(thread, error->class_name->text,
                                                   error->message ? "%s" : NULL, error->message);
    return true;
}

void failures_keep_initializer_error(Class *class, Ref error) {
    add(class, (ClassFailures){.key = INITIALIZER_KEY,
                               .initializer_error = root_create(class->loader->arena, error)});
}

Ref failures_initializer_error(const Class *class) {
    const ClassFailures *entry = find(class, INITIALIZER_KEY);
    return entry ? *entry->initializer_error : 0;
}
