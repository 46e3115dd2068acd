// Linking and initialisation (JVMS 5.4 and 5.5).
//
//     LOADED -> LINKED -> INITIALIZING -> INITIALIZED or FAILED
//
// The state is a byte in a dense table, and moves by compare-and-swap. Which thread initialises a class is
// known only to that thread, from a list on its own stack. So initialising a class takes no lock and writes
// nothing but that byte, unless another thread has to wait. Two threads may both verify a class.
#include "runtime/base/spans.h"
#include "runtime/classes/internal.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/initializer_error.h"
#include "runtime/verifier/verifier.h"

typedef struct Initialization {
    const Class *class;
    const struct Initialization *outer;
} Initialization;

static __thread const Initialization *innermost __attribute__((tls_model("initial-exec")));

static pthread_mutex_t wait_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static unsigned waiter_count;

static bool advance(const Class *class, ClassState from, ClassState to) {
    return __atomic_compare_exchange_n(class_state_address(class), &from, to, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

// Both linking and initialisation recurse through a hierarchy of any depth.
static bool has_stack(Thread *thread) {
    uintptr_t stack_pointer = (uintptr_t)__builtin_frame_address(0);
    return LIKELY(stack_pointer > thread->stack_overflow_limit) || thread_check_stack(thread, stack_pointer);
}

bool class_link(Thread *thread, Class *class) {
    if (class_state(class) != CLASS_LOADED)
        return true;
    SPAN(SPAN_LINK, class->name->text);
    if (!has_stack(thread) || !class_link(thread, class->super))
        return false;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!class_link(thread, class->interfaces[i]))
            return false;
    if (!verifier_verify(thread, class) || !constraints_add_overrides(thread, class))
        return false;
    advance(class, CLASS_LOADED, CLASS_LINKED);
    return true;
}

static void await_initialization(Thread *thread, const Class *class) {
    thread_lock(thread, &wait_lock);
    __atomic_fetch_add(&waiter_count, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(class_state_address(class), __ATOMIC_SEQ_CST) == CLASS_INITIALIZING)
        thread_wait(thread, &finished, &wait_lock);
    __atomic_fetch_sub(&waiter_count, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&wait_lock);
}

static void finish(Thread *thread, const Class *class, ClassState state) {
    __atomic_store_n(class_state_address(class), state, __ATOMIC_SEQ_CST);
    if (UNLIKELY(__atomic_load_n(&waiter_count, __ATOMIC_SEQ_CST))) {
        thread_lock(thread, &wait_lock);
        pthread_cond_broadcast(&finished);
        pthread_mutex_unlock(&wait_lock);
    }
}

static bool initialize_interfaces(Thread *thread, const Class *class) {
    if (!(class->flags & CLASS_INHERITS_DEFAULT_METHODS))
        return true;
    for (unsigned i = 0; i < class->interface_count; i++) {
        Class *interface = class->interfaces[i];
        if (!initialize_interfaces(thread, interface) ||
            (interface->flags & CLASS_HAS_DEFAULT_METHODS && !class_initialize(thread, interface)))
            return false;
    }
    return true;
}

static bool initialize_supertypes(Thread *thread, const Class *class) {
    if (class_is_interface(class) || !class->super)
        return true;
    return class_initialize(thread, class->super) && initialize_interfaces(thread, class);
}

static bool run_initializer(Thread *thread, Class *class) {
    SPAN(SPAN_INITIALIZE, class->name->text);
    Initialization initialization = {class, innermost};
    innermost = &initialization;
    if (initialize_supertypes(thread, class) && class->initializer)
        call_java_values(thread, class->initializer, NULL);
    bool succeeded = !thread->exception;
    if (!succeeded)
        failures_keep_initializer_error(class, initializer_error_describe(thread));
    innermost = initialization.outer;
    finish(thread, class, succeeded ? CLASS_INITIALIZED : CLASS_FAILED);
    if (!succeeded && !exception_is(thread, "java/lang/Error"))
        throw_wrapped(thread, "java/lang/ExceptionInInitializerError");
    return succeeded;
}

static void throw_failed_before(Thread *thread, const Class *class) {
    AUTO_FREE char *name = class_external_name(class);
    thread->exception = failures_initializer_error(class);
    (thread->exception ? throw_caused : throw_new)(thread, "java/lang/NoClassDefFoundError",
                                                   "Could not initialize class %s", name);
}

static bool __attribute__((noinline)) initialize_or_wait(Thread *thread, Class *class) {
    for (;;) {
        switch (class_state(class)) {
        case CLASS_LOADED:
            if (!class_link(thread, class))
                return false;
            break;
        case CLASS_LINKED:
            if (!has_stack(thread))
                return false;
            if (advance(class, CLASS_LINKED, CLASS_INITIALIZING))
                return run_initializer(thread, class);
            break;
        case CLASS_INITIALIZING: await_initialization(thread, class); break;
        case CLASS_FAILED: throw_failed_before(thread, class); return false;
        case CLASS_INITIALIZED: return true;
        }
    }
}

bool class_initialize_slow(Thread *thread, Class *class) {
    if (class_state(class) == CLASS_INITIALIZING)
        for (const Initialization *entry = innermost; entry; entry = entry->outer)
            if (entry->class == class)
                return true;
    return initialize_or_wait(thread, class);
}
