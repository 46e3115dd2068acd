#include "compiler/policy/sampler.h"

#include "compiler/policy/installed.h"
#include "compiler/policy/policy.h"
#include "runtime/base/flags.h"
#include "runtime/hooks.h"
#include "runtime/threads/x86-64/processor.h"

#include <signal.h>
#include <sys/time.h>

FLAG_INT(SamplerDelay, 20, 0, 1000000,
         "Milliseconds of processor time after which image code is sampled; 0 leaves it as it is");
FLAG_INT(SamplerInterval, 3, 1, 1000, "Milliseconds of processor time between two samples");

static __thread const uint8_t *volatile sampled_instruction __attribute__((tls_model("initial-exec")));

static bool is_any_code(UNUSED const CompiledCode *code, UNUSED void *context) {
    return true;
}

static void thread_sampled(Thread *thread) {
    CompiledCode *code = code_find(sampled_instruction);
    if (code && code_is_in_image(code) && policy_optimizes())
        policy_image_code_sampled(thread, code);
    if (DeoptimizeALot)
        code_deoptimize_frames(thread, is_any_code, NULL);
}

// The kernel sends this signal to the thread that is using the processor.
static void timer_expired(UNUSED int signal, UNUSED siginfo_t *information, void *context) {
    const uint8_t *instruction = context_instruction(context);
    bool is_in_image =
        (uintptr_t)instruction - (uintptr_t)space_start(SPACE_IMAGE_CODE) < space_capacity(SPACE_IMAGE_CODE);
    if (current_thread && (is_in_image || DeoptimizeALot)) {
        sampled_instruction = instruction;
        thread_request_sample(current_thread);
    }
}

static struct timeval milliseconds(int64_t count) {
    return (struct timeval){count / 1000, count % 1000 * 1000};
}

void sampler_start(void) {
    struct itimerval timer = {.it_interval = milliseconds(SamplerInterval),
                              .it_value = milliseconds(SamplerDelay)};
    if (DeoptimizeALot)
        timer.it_interval = timer.it_value = milliseconds(1);
    else if (!SamplerDelay || !installed_has_image_code() || !policy_optimizes())
        return;
    hooks.thread_sampled = thread_sampled;
    sigaction(
        SIGVTALRM,
        &(struct sigaction){.sa_sigaction = timer_expired, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK},
        NULL);
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}
