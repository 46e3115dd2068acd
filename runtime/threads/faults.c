// The signals that the VM takes for itself. Those that Java code handles are in jdk/signals.c.
#include "runtime/threads/control.h"

#include "runtime/hooks.h"
#include "runtime/threads/x86-64/processor.h"

#include <signal.h>
#include <string.h>

static void on_fault(int number, siginfo_t *information, void *context) {
    Thread *thread = current_thread;
    bool is_from_instruction = information->si_code > 0;
    if (thread && is_from_instruction && (number == SIGSEGV || number == SIGFPE) && hooks.handle_fault &&
        hooks.handle_fault(thread, number, information->si_addr, context))
        return;
    fatal("%s at address %p, in the instruction at %p", strsignal(number), information->si_addr,
          (const void *)context_instruction(context));
}

// Unlike SIG_IGN, a handler is not passed on to child processes.
static void ignore(UNUSED int number) {}

void faults_install(void) {
    static const int faults[] = {SIGSEGV, SIGFPE, SIGBUS, SIGILL};
    static const int ignored[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i],
                  &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        sigaction(ignored[i], &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
}
