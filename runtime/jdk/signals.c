// A handler counts its signal and wakes the dispatcher, a Java thread that calls Signal.dispatch.
//
// Most processes never get a signal, so the first one creates that thread. Creating a thread takes locks of
// the C library, which is safe in a handler unless it has interrupted that library's own work. In that case
// a timer sends the signal again a moment later.
#include "runtime/jdk/signals.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/x86-64/processor.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>

#define SIGNAL "jdk/internal/misc/Signal"

static JDK_METHOD(dispatch_method, SIGNAL, "dispatch", "(I)V");

// What Signal.handle0 takes and returns, besides the address of a C function.
enum { HANDLER_REFUSED = -1, HANDLER_DEFAULT, HANDLER_IGNORE, HANDLER_JAVA };
enum { RETRY_NANOSECONDS = 500000 };

static bool is_handled_by_java[NSIG] SAVED;
static uint32_t pending_counts[NSIG];
static uint32_t arrivals; // the dispatcher's futex
static bool has_dispatcher;

typedef struct CodeRange {
    uintptr_t start, size;
} CodeRange;

static CodeRange library_code, linker_code; // of the C library and the dynamic linker

static bool range_contains(CodeRange range, uintptr_t address) {
    return address - range.start < range.size;
}

static void dispatch(Thread *thread, int number) {
    thread_unpark(thread);
    if (number == SIGQUIT)
        java_threads_print(thread);
    else
        call_java(thread, dispatch_method, number);
    thread->exception = 0;
    thread_park(thread);
}

static void *run_dispatcher(UNUSED void *argument) {
    // It has inherited the mask of a handler.
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    Thread *thread = java_thread_attach("Signal Dispatcher", NULL, true);
    if (!thread)
        fail("cannot handle a signal: out of memory");
    for (;;) {
        uint32_t seen = __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST);
        for (int number = 1; number < NSIG; number++)
            for (uint32_t count = __atomic_exchange_n(&pending_counts[number], 0, __ATOMIC_SEQ_CST); count;
                 count--)
                dispatch(thread, number);
        futex_wait(&arrivals, seen, NULL);
    }
}

static int find_library_code(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *context) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        CodeRange range = {object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (range_contains(range, (uintptr_t)pthread_create))
            library_code = range;
        else if (object->dlpi_addr == getauxval(AT_BASE))
            linker_code = range;
    }
    return 0;
}

static bool may_hold_library_lock(const ucontext_t *context) {
    uintptr_t address = (uintptr_t)context_instruction(context);
    return !context_was_blocked(context) &&
           (range_contains(library_code, address) || range_contains(linker_code, address));
}

static void send_again_soon(int number) {
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number},
                     &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = RETRY_NANOSECONDS}, NULL);
}

static void start_dispatcher(void) {
    pthread_t unused;
    if (!__atomic_exchange_n(&has_dispatcher, true, __ATOMIC_SEQ_CST) &&
        pthread_create(&unused, NULL, run_dispatcher, NULL) != 0)
        __atomic_store_n(&has_dispatcher, false, __ATOMIC_SEQ_CST);
}

static void on_signal(int number, UNUSED siginfo_t *information, void *context) {
    int saved_errno = errno;
    if (!__atomic_load_n(&has_dispatcher, __ATOMIC_SEQ_CST) && may_hold_library_lock(context)) {
        send_again_soon(number);
    } else {
        __atomic_add_fetch(&pending_counts[number], 1, __ATOMIC_SEQ_CST);
        __atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST);
        start_dispatcher();
        futex_wake(&arrivals, 1);
    }
    errno = saved_errno;
}

static bool is_shutdown_signal(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

static intptr_t set_handler(int number, intptr_t handler) {
    struct sigaction previous, action = {.sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &previous) != 0)
        return HANDLER_REFUSED;
    // A process started by nohup, or in the background, goes on ignoring what its parent made it ignore.
    if (is_shutdown_signal(number) && previous.sa_handler == SIG_IGN)
        return HANDLER_IGNORE;
    if (handler == HANDLER_JAVA) {
        action.sa_sigaction = on_signal;
        action.sa_flags |= SA_SIGINFO;
    } else {
        action.sa_handler = (sighandler_t)handler; // NOLINT(performance-no-int-to-ptr)
    }
    if (sigaction(number, &action, NULL) != 0)
        return HANDLER_REFUSED;
    return previous.sa_sigaction == on_signal ? HANDLER_JAVA : (intptr_t)previous.sa_handler;
}

void signals_install(void) {
    dl_iterate_phdr(find_library_code, NULL);
    for (int number = 1; number < NSIG; number++)
        if (number == SIGQUIT || is_handled_by_java[number])
            set_handler(number, HANDLER_JAVA);
}

BUILTIN(handle_signal, SIGNAL, "handle0", NULL) {
    int number = (int32_t)arguments[0];
    intptr_t handler = slots_get_long(arguments + 1);
    intptr_t previous = HANDLER_REFUSED;
    if (number > 0 && number < NSIG && number != SIGSEGV && number != SIGFPE && number != SIGILL &&
        number != SIGQUIT) {
        previous = set_handler(number, handler);
        is_handled_by_java[number] = previous != HANDLER_REFUSED && handler == HANDLER_JAVA;
    }
    return (Value){.j = previous};
}

BUILTIN(raise_signal, SIGNAL, "raise0", NULL) {
    raise((int32_t)arguments[0]);
    return VOID_VALUE;
}

static int signal_number(const char *name) {
    if (strcmp(name, "IO") == 0) // the C library knows it as POLL
        return SIGIO;
    for (int number = 1; number < NSIG; number++) {
        const char *abbreviation = sigabbrev_np(number);
        if (abbreviation && strcmp(abbreviation, name) == 0)
            return number;
    }
    return -1;
}

BUILTIN(find_signal, SIGNAL, "findSignal0", NULL) {
    AUTO_FREE char *name = string_to_text((Ref)arguments[0]);
    return (Value){.i = signal_number(name)};
}
