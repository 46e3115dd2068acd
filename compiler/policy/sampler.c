#include "compiler/policy/sampler.h"

#include "compiler/policy/installed.h"
#include "compiler/policy/policy.h"
#include "runtime/base/flags.h"
#include "runtime/hooks.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

FLAG_INT(SamplerDelay, 20, 0, 1000000,
         "Milliseconds of processor time after which image code is sampled; 0 leaves it as it is");
FLAG_INT(SamplerInterval, 1000, 10, 1000000, "Microseconds between two samples");

enum { IDLE_SLOWDOWN = 256 }; // how much longer the sampler sleeps, at most, while no Java code runs

static bool is_started;

static void request_sample(Thread *thread, void *context) {
    if (__atomic_load_n(&thread->state, __ATOMIC_RELAXED) != THREAD_RUNNING || !thread->frame)
        return;
    *(bool *)context = true;
    thread_request_sample(thread);
}

static bool is_any_code(UNUSED const CompiledCode *code, UNUSED void *context) {
    return true;
}

static void take_samples(Thread *thread, UNUSED void *argument) {
    for (int64_t slowdown = 1;;) {
        thread_park(thread);
        usleep((useconds_t)(SamplerInterval * slowdown));
        thread_unpark(thread);
        bool is_busy = false;
        threads_for_each(request_sample, &is_busy);
        if (is_busy)
            slowdown = 1;
        else if (slowdown < IDLE_SLOWDOWN)
            slowdown *= 2;
        if (DeoptimizeALot)
            code_deoptimize_frames(thread, is_any_code, NULL);
    }
}

void sampler_start_thread(void) {
    if (__atomic_load_n(&is_started, __ATOMIC_RELAXED) ||
        __atomic_exchange_n(&is_started, true, __ATOMIC_RELAXED))
        return;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    thread_start_internal("Sampler", take_samples, NULL);
}

static void thread_sampled(Thread *thread) {
    sampler_start_thread();
    CompiledCode *code = code_of_caller(thread);
    if (code && code_is_in_image(code))
        policy_image_code_sampled(thread, code);
}

// The kernel sends this signal to the thread that is using the processor. A handler cannot start a thread, so
// it leaves that to the next poll.
static void timer_expired(UNUSED int signal) {
    if (current_thread)
        thread_request_sample(current_thread);
}

void sampler_arm(void) {
    if (!SamplerDelay)
        return;
    hooks.thread_sampled = thread_sampled;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = timer_expired, .sa_flags = SA_RESTART}, NULL);
    struct timeval delay = {SamplerDelay / 1000, SamplerDelay % 1000 * 1000};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval = delay, .it_value = delay}, NULL);
}
