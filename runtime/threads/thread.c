// The life of a thread, and its stacks.
//
// One mapping holds the handles and the Java stack. Mapped frames and C code use the OS thread's own stack:
//
//     handles | Java stack ... java_limit | reserved methods | deoptimisation and errors | fault handler
//     C code and JDK libraries | reserved methods | stack_overflow_limit ... native stack
//
// A fiber's native stack is at the start of its mapping, without a guard page: the kernel limits the number
// of mappings, and can merge these into one.
#include "runtime/threads/control.h"

#include "runtime/classes/class.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/memory/heap_limits.h"
#include "runtime/memory/pages.h"
#include "runtime/native/native.h"
#include "runtime/options.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <ucontext.h>

enum {
    KILOBYTE = 1024,
    DEFAULT_STACK_SIZE = MEGABYTE,
    SMALLEST_STACK_SIZE = 128 * KILOBYTE,
    LARGEST_STACK_SIZE = 1024 * MEGABYTE,
    INTERNAL_STACK_SIZE = 4 * MEGABYTE,
    RESERVED_METHOD_ROOM = 32 * KILOBYTE,
    RESERVED_METHOD_DEPTH = 32, // how far down the stack an overflow looks for @ReservedStackAccess
    JAVA_STACK_RESERVE = MEGABYTE,
    FAULT_STACK_SIZE = 256 * KILOBYTE,
    NATIVE_STACK_RESERVE = 192 * KILOBYTE,
    HANDLE_BYTES = 16 * MEGABYTE,
    FIBER_HANDLE_BYTES = 256 * KILOBYTE, // little, so that all that a fiber touches shares a page table
    WARM_UNUSED_THREADS = 256,           // the stacks of further ones are given back
    MAXIMUM_THREADS = 1 << 22,
};

typedef struct ThreadRecord {
    Thread thread;
    ThreadControl control;
} ThreadRecord;

__thread Thread *current_thread;
const void *const *thread_runtime_table;

// Guards what follows and is_listed. Never held across a safepoint.
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static ThreadRecord main_record;
static Thread **other_threads; // by id
static uint32_t id_limit = 1;
static Thread *unused_threads[2]; // by is_fiber
static size_t unused_count;
// Saved, so that a process does not repeat the hashes that its image holds.
static uint32_t hash_streams SAVED;

Thread *thread_with_id(uint32_t id) {
    return id == 1 ? &main_record.thread : other_threads[id];
}

uint32_t thread_id_limit(void) {
    return __atomic_load_n(&id_limit, __ATOMIC_SEQ_CST);
}

static size_t choose_stack_size(size_t requested) {
    size_t size = requested ? requested : vm_options.stack_size ? vm_options.stack_size : DEFAULT_STACK_SIZE;
    return align_up(size_min(size_max(size, SMALLEST_STACK_SIZE), LARGEST_STACK_SIZE), PAGE_BYTES);
}

// Doubled, because each call between compiled and interpreted code leaves C frames there.
static size_t native_stack_size(size_t stack_size) {
    return 2 * stack_size + NATIVE_STACK_RESERVE;
}

static size_t size_below_handles(const ThreadControl *control) {
    return control->is_fiber ? native_stack_size(control->stack_size) : 0;
}

static size_t handle_bytes(const ThreadControl *control) {
    return control->is_fiber ? FIBER_HANDLE_BYTES : size_max(control->stack_size, HANDLE_BYTES);
}

static size_t mapping_size(const ThreadControl *control) {
    return size_below_handles(control) + handle_bytes(control) + control->stack_size + JAVA_STACK_RESERVE +
           FAULT_STACK_SIZE;
}

static char *mapping_start(const Thread *thread) {
    return (char *)thread->handle_base - size_below_handles(thread->control);
}

static Thread *take_unused_thread(bool is_fiber) {
    Thread *thread = unused_threads[is_fiber];
    if (thread) {
        unused_threads[is_fiber] = thread->control->next;
        unused_count--;
        return thread;
    }
    uint32_t id = id_limit;
    if (id == MAXIMUM_THREADS)
        return NULL;
    ThreadRecord *record = id == 1 ? &main_record : allocate_zeroed(sizeof *record);
    thread = &record->thread;
    *thread =
        (Thread){.lock_word = id << THREAD_ID_SHIFT, .state = THREAD_PARKED, .control = &record->control};
    if (id == 2)
        other_threads = pages_reserve(MAXIMUM_THREADS * sizeof(Thread *));
    if (id >= 2)
        other_threads[id] = thread;
    __atomic_store_n(&id_limit, id + 1, __ATOMIC_SEQ_CST);
    return thread;
}

static void add_unused_thread(Thread *thread) {
    ThreadControl *control = thread->control;
    control->next = unused_threads[control->is_fiber];
    unused_threads[control->is_fiber] = thread;
    unused_count++;
}

static void release_stacks(Thread *thread) {
    if (thread->handle_base)
        munmap(mapping_start(thread), mapping_size(thread->control));
    thread->handle_base = NULL;
}

static bool prepare_thread(Thread *thread, size_t stack_size, bool is_fiber) {
    ThreadControl *control = thread->control;
    if (control->stack_size != stack_size)
        release_stacks(thread);
    *control = (ThreadControl){
        .is_fiber = is_fiber, .hash_state = ++hash_streams * 0x9E3779B9U | 1, .stack_size = stack_size};
    char *mapping = thread->handle_base ? mapping_start(thread) : pages_try_reserve(mapping_size(control));
    if (!mapping)
        return false;
    char *handles = mapping + size_below_handles(control);
    Slot *java_base = (Slot *)(handles + handle_bytes(control));
    *thread = (Thread){
        .jni_functions = &jni_functions,
        .java_top = java_base,
        .java_limit = java_base + stack_size / sizeof(Slot),
        .lock_word = thread->lock_word,
        .state = THREAD_PARKED,
        .runtime_table = thread_runtime_table,
        .java_base = java_base,
        .handle_base = (Ref *)handles,
        .handle_top = (Ref *)handles,
        .handle_limit = (Ref *)java_base,
        .control = control,
    };
    __atomic_store_n(&control->is_listed, true, __ATOMIC_RELEASE);
    return true;
}

static Thread *create(size_t stack_size, bool is_fiber) {
    pthread_mutex_lock(&list_lock);
    Thread *thread = take_unused_thread(is_fiber);
    if (thread && !prepare_thread(thread, choose_stack_size(stack_size), is_fiber)) {
        add_unused_thread(thread);
        thread = NULL;
    }
    pthread_mutex_unlock(&list_lock);
    return thread;
}

Thread *thread_create(size_t stack_size) {
    return create(stack_size, false);
}

Thread *thread_create_fiber(void) {
    Thread *fiber = create(0, true);
    if (fiber)
        fiber->stack_limit = fiber->stack_overflow_limit =
            (uintptr_t)mapping_start(fiber) + NATIVE_STACK_RESERVE;
    return fiber;
}

void thread_destroy(Thread *thread) {
    if (thread == current_thread) {
        native_thread_ended(thread);
        current_thread = NULL;
    }
    if (__atomic_load_n(&unused_count, __ATOMIC_RELAXED) >= WARM_UNUSED_THREADS)
        pages_discard(mapping_start(thread), mapping_size(thread->control));
    pthread_mutex_lock(&list_lock);
    thread->control->is_listed = false;
    if (thread->control->stack_size != choose_stack_size(0))
        release_stacks(thread);
    thread_park(thread);
    add_unused_thread(thread);
    pthread_mutex_unlock(&list_lock);
}

// `bottom` is the lowest address that the thread may use.
static void bind_thread(Thread *thread, uintptr_t bottom, size_t reserve) {
    thread->stack_overflow_limit = bottom + reserve;
    __atomic_store_n(&thread->stack_limit, thread->stack_overflow_limit, __ATOMIC_RELAXED);
    thread->control->os_thread = pthread_self();
    current_thread = thread;
}

// Faults get a stack of their own, so that C code which overflows is reported like any other crash.
static void bind_to_own_stack(Thread *thread) {
    char *end = (char *)thread->handle_base + mapping_size(thread->control);
    sigaltstack(&(stack_t){.ss_sp = end - FAULT_STACK_SIZE, .ss_size = FAULT_STACK_SIZE}, NULL);
    uintptr_t top = (uintptr_t)__builtin_frame_address(0);
    bind_thread(thread, top - native_stack_size(thread->control->stack_size), NATIVE_STACK_RESERVE);
}

void thread_adopt(Thread *thread) {
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    bind_thread(thread, (uintptr_t)bottom, size_min(NATIVE_STACK_RESERVE, size / 2));
}

static void *run_launched(void *argument) {
    Thread *thread = argument;
    bind_to_own_stack(thread);
    prctl(PR_SET_NAME, thread->control->name);
    thread_unpark(thread);
    thread->control->body(thread, thread->control->argument);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    thread_destroy(thread);
    return NULL;
}

bool thread_launch(Thread *thread, const char *name, ThreadBody body, void *argument) {
    ThreadControl *control = thread->control;
    control->body = body;
    control->argument = argument;
    snprintf(control->name, sizeof control->name, "%s", name);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    // The C library keeps thread-local variables at the top of the stack.
    pthread_attr_setstacksize(&attributes, native_stack_size(control->stack_size) + (size_t)32 * KILOBYTE);
    pthread_t unused;
    int error = pthread_create(&unused, &attributes, run_launched, thread);
    pthread_attr_destroy(&attributes);
    return !error;
}

bool thread_start_internal(const char *name, void (*body)(Thread *thread, void *argument), void *argument) {
    Thread *thread = thread_create(INTERNAL_STACK_SIZE);
    if (thread && thread_launch(thread, name, body, argument))
        return true;
    if (thread)
        thread_destroy(thread);
    return false;
}

static struct {
    int (*body)(Thread *thread, void *argument);
    void *argument;
    int result;
} main_call;

static void run_main(void) {
    Thread *thread = &main_record.thread;
    bind_to_own_stack(thread);
    thread_unpark(thread);
    main_call.result = main_call.body(thread, main_call.argument);
}

static void run_main_on_new_stack(size_t size) {
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = pages_reserve(size), .ss_size = size};
    callee.uc_link = &caller;
    mprotect(callee.uc_stack.ss_sp, PAGE_BYTES, PROT_NONE);
    makecontext(&callee, run_main, 0);
    swapcontext(&caller, &callee);
}

int thread_run_main(int (*body)(Thread *thread, void *argument), void *argument) {
    Thread *thread = thread_create(0);
    if (!thread)
        fail("cannot reserve the stack of the main thread: %m");
    faults_install();
    main_call.body = body;
    main_call.argument = argument;
    size_t needed = native_stack_size(thread->control->stack_size);
    struct rlimit limit;
    // The arguments and the environment may have taken a quarter of the process's own stack.
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && needed <= limit.rlim_cur / 2)
        run_main();
    else
        run_main_on_new_stack(needed + (size_t)2 * PAGE_BYTES);
    return main_call.result;
}

void threads_for_each(void (*visit)(Thread *thread, void *context), void *context) {
    bool needs_lock = !safepoint_is_owner(current_thread);
    if (needs_lock)
        pthread_mutex_lock(&list_lock);
    for (uint32_t id = 1; id < thread_id_limit(); id++) {
        Thread *thread = thread_with_id(id);
        if (__atomic_load_n(&thread->control->is_listed, __ATOMIC_ACQUIRE))
            visit(thread, context);
    }
    if (needs_lock)
        pthread_mutex_unlock(&list_lock);
}

void thread_visit_references(Thread *thread, RefVisitor visit, void *context) {
    visit(&thread->exception, context);
    visit(&thread->current, context);
    visit(&thread->carrier, context);
    visit(&thread->scoped_value_cache, context);
    for (Ref *handle = thread->handle_base; handle < thread->handle_top; handle++)
        visit(handle, context);
    stack_visit_references(thread, visit, context);
}

typedef struct ReservedSearch {
    int depth;
    bool is_found;
} ReservedSearch;

static bool find_reserved_method(const Activation *activation, void *context) {
    ReservedSearch *search = context;
    search->is_found = activation->method->flags & METHOD_RESERVED_STACK;
    return !search->is_found && ++search->depth < RESERVED_METHOD_DEPTH;
}

// What a @ReservedStackAccess method calls may pass the limit a little, so that it leaves no lock half taken.
// The limit stays where it is, and the first call after that method has returned overflows.
static bool allow_excess(Thread *thread, size_t excess) {
    ReservedSearch search = {0};
    if (excess < RESERVED_METHOD_ROOM)
        stack_walk(thread, find_reserved_method, &search);
    if (!search.is_found)
        thread_throw_stack_overflow(thread);
    return search.is_found;
}

bool thread_check_stack(Thread *thread, uintptr_t stack_pointer) {
    thread_poll(thread);
    return stack_pointer >= thread->stack_overflow_limit ||
           allow_excess(thread, thread->stack_overflow_limit - stack_pointer);
}

bool thread_check_java_stack(Thread *thread, const Slot *end) {
    return end <= thread->java_limit ||
           allow_excess(thread, (size_t)(end - thread->java_limit) * sizeof(Slot));
}

// Making the error runs no Java code, so the reserves beyond both limits are all the room that it needs.
void thread_throw_stack_overflow(Thread *thread) {
    throw_stack_overflow(thread);
}
