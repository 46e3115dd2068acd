// The sampler, which finds hot image code: that has no counters.
//
// It is a timer on the processor time that the process uses, so it needs no thread, and costs nothing in a
// short run or while the program waits. The signal notes where the running thread is, and that thread's next
// poll tells the policy. The kernel's tick, of 1 to 10 ms, bounds how often this happens.
#pragma once

// Sets the timer, if there is image code to sample or -XX:+DeoptimizeALot wants frames deoptimised.
void sampler_start(void);
