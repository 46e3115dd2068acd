// The private side of a thread, for threads/, the heap and the natives of java.lang.Thread.
//
// A Thread is never freed: when its OS thread ends, it waits to serve another under the same id. So waking a
// thread, or reading its state, is safe without a lock; at worst another thread wakes for nothing.
#pragma once

#include "runtime/threads/futex.h"
#include "runtime/threads/thread.h"

enum { THREAD_ID_SHIFT = 8 }; // within lock_word

typedef void (*ThreadBody)(Thread *thread, void *argument);

typedef enum SleepState {
    SLEEP_NONE,
    SLEEP_ON_FUTEX,
    SLEEP_LEAVING,  // a fiber that is still on its carrier
    SLEEP_SUSPENDED // whoever ends this must resume the fiber
} SleepState;

// Lets young collections pass over a thread that has slept since one found nothing young in it.
typedef enum __attribute__((packed)) StackAge { STACK_IN_USE, STACK_AT_REST, STACK_OLD } StackAge;

typedef struct ThreadControl {
    bool is_listed; // it has stacks that the collector must visit
    bool is_fiber;
    bool wants_sample;
    bool has_permit;      // of LockSupport
    bool keeps_vm_alive;  // a Java thread that is not a daemon
    bool may_leave_locks; // C code has entered a monitor, and need not exit it
    StackAge stack_age;
    uint32_t sleep_state; // a SleepState, and a futex
    uint32_t pins;
    uint32_t hash_state;
    uint32_t buffer_words; // the size of the next allocation buffer
    size_t stack_size;
    pthread_t os_thread;     // 0 until it runs, and for a fiber
    struct Monitor *awaited; // the one that it is blocked on or waits on, or NULL
    ThreadBody body;
    void *argument;
    Thread *next; // among the unused threads, or the fibers that are ready
    union {
        char name[16];
        struct { // of a fiber
            struct Carrier *carrier;
            void *stack; // where it left off, or NULL before it has run
            uint32_t timer_position;
        };
    };
} ThreadControl;

// Keeps a fiber on its OS thread. C code that may have thread-local state or hold a mutex does this around
// whatever can run Java code or enter a monitor.
static inline void thread_pin(Thread *thread) {
    thread->control->pins++;
}

static inline void thread_unpin(Thread *thread) {
    thread->control->pins--;
}

static inline uint32_t thread_id(const Thread *thread) {
    return thread->lock_word >> THREAD_ID_SHIFT;
}

// Ids run from 1, the main thread's, to below thread_id_limit().
Thread *thread_with_id(uint32_t id);
uint32_t thread_id_limit(void);

// Makes a PARKED thread with its Java stack, or returns NULL. A stack size of 0 chooses the default.
// Never collects.
Thread *thread_create(size_t stack_size);
// The same for a fiber, whose native stack ends at its handle_base.
Thread *thread_create_fiber(void);
// Runs `body` on a new OS thread, then destroys the thread. Returns false, having done neither, if the system
// refuses. Never collects.
bool thread_launch(Thread *thread, const char *name, ThreadBody body, void *argument);
// Binds a new thread to the calling OS thread, and leaves it PARKED.
void thread_adopt(Thread *thread);
// The thread is RUNNING and has left its work, or it never ran.
void thread_destroy(Thread *thread);

// Visits the handles, the stacks and the Ref fields of a stopped thread.
void thread_visit_references(Thread *thread, RefVisitor visit, void *context);

// Parks until `is_done` holds, which is asked while RUNNING, or the deadline, if any, is past. Whoever makes
// it hold calls thread_wake afterwards.
void thread_sleep(Thread *thread, bool (*is_done)(Thread *thread, void *context), void *context,
                  const Deadline *deadline);
void thread_wake(Thread *thread);
void thread_yield(Thread *thread);

bool safepoint_is_owner(const Thread *thread);
bool safepoint_is_active(void);

// Installs the handlers for faults and for the signals that a VM ignores.
void faults_install(void);
