// The sampler, which finds hot image code: that has no counters.
//
// A short run pays only for setting a timer on the processor time that the process uses. When that expires, a
// thread starts and asks each running thread, about once a millisecond, where it is at its next poll.
#pragma once

// Sets the timer.
void sampler_arm(void);
// Starts the thread, unless it runs already. Under -XX:+DeoptimizeALot it also deoptimises frames.
void sampler_start_thread(void);
