// The scheduler of fibers.
//
// Carriers take fibers from two queues. Those that were woken go before those that are new or have yielded,
// since they may hold locks and already hold memory. There is a carrier for each processor at first. A fiber
// that blocks in native code or computes for long keeps its carrier, so a watcher adds one whenever a tick
// passes in which fibers were ready and none was taken: no fiber waits for ever on another. The watcher also
// serves the deadlines.
//
// A fiber is queued only by its carrier, once that has left its stack, or by whoever ends its suspension.
#include "runtime/threads/fiber.h"

#include "runtime/memory/machine.h"
#include "runtime/threads/x86-64/processor.h"
#include "runtime/threads/x86-64/stack_switch.h"

enum {
    TICK_NANOSECONDS = 1000000,
    IDLE_SECONDS = 10,      // after which a carrier that was added ends
    IDLE_SPINS = 400,       // before a carrier sleeps
    FRESH_TURN = 8,         // the fresh queue goes first once in this many times
    CARRIER_STACK_SIZE = 1, // the smallest
};

typedef enum Departure { DEPARTURE_SUSPEND, DEPARTURE_YIELD, DEPARTURE_END } Departure;

typedef struct Carrier {
    void *stack;
    Departure departure; // why the fiber has come back
    const Deadline *deadline;
} Carrier;

typedef struct Queue {
    Thread *first, *last;
} Queue;

typedef struct Timer {
    int64_t time;
    Thread *fiber;
} Timer;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER, watch_changed = PTHREAD_COND_INITIALIZER;
static Queue woken, fresh;
static size_t ready_count;
static uint64_t taken_count;
static int carrier_count, sleeping_carriers;
static bool is_carrier_spinning;
static VECTOR(Timer) timers; // a binary heap; a fiber's timer_position is its index plus one
static bool has_watcher;
static int64_t watch_time; // when the watcher will next look

static const int64_t SECOND = 1000000000, NEVER = INT64_MAX;

static int64_t clock_time(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t monotonic_time(const Deadline *deadline) {
    if (!deadline || deadline->time.tv_sec >= NEVER / SECOND / 2)
        return NEVER;
    int64_t time = deadline->time.tv_sec * SECOND + deadline->time.tv_nsec;
    return deadline->is_wall_clock ? time - clock_time(CLOCK_REALTIME) + clock_time(CLOCK_MONOTONIC) : time;
}

// Returns false if the time came first.
static bool wait_until(pthread_cond_t *condition, int64_t time) {
    return pthread_cond_clockwait(condition, &lock, CLOCK_MONOTONIC,
                                  &(struct timespec){time / SECOND, time % SECOND}) == 0;
}

static void put_timer(size_t index, Timer timer) {
    timers.items[index] = timer;
    timer.fiber->control->timer_position = (uint32_t)index + 1;
}

// Fills the hole at `index` with `timer`, and restores the order.
static void settle_timer(size_t index, Timer timer) {
    for (size_t parent; index && timers.items[parent = (index - 1) / 2].time > timer.time; index = parent)
        put_timer(index, timers.items[parent]);
    for (size_t child; (child = 2 * index + 1) < timers.count; index = child) {
        child += child + 1 < timers.count && timers.items[child + 1].time < timers.items[child].time;
        if (timers.items[child].time >= timer.time)
            break;
        put_timer(index, timers.items[child]);
    }
    put_timer(index, timer);
}

static void cancel_timer(Thread *fiber) {
    size_t position = fiber->control->timer_position;
    if (position && position <= --timers.count)
        settle_timer(position - 1, timers.items[timers.count]);
    fiber->control->timer_position = 0;
}

static void run_carrier(Thread *thread, void *argument);
static void *run_watcher(void *argument);

static void watch_by(int64_t time) {
    pthread_t unused;
    if (!has_watcher && pthread_create(&unused, NULL, run_watcher, NULL) != 0)
        fail("cannot start the thread that serves virtual threads: out of memory or of processes");
    has_watcher = true;
    if (time < watch_time) {
        watch_time = time;
        pthread_cond_signal(&watch_changed);
    }
}

static void add_carrier(void) {
    Thread *thread = thread_create(CARRIER_STACK_SIZE);
    if (thread && thread_launch(thread, "Carrier", run_carrier, NULL))
        carrier_count++;
    else if (thread)
        thread_destroy(thread);
}

// Finds a carrier for the fibers that are ready. One that spins will take one of them.
static void call_carrier(void) {
    if (ready_count <= is_carrier_spinning)
        return;
    if (sleeping_carriers)
        pthread_cond_signal(&work_arrived);
    else if (carrier_count < machine_processor_count())
        add_carrier();
    else
        watch_by(clock_time(CLOCK_MONOTONIC) + TICK_NANOSECONDS);
}

static void enqueue(Queue *queue, Thread *fiber) {
    fiber->control->next = NULL;
    *(queue->first ? &queue->last->control->next : &queue->first) = fiber;
    queue->last = fiber;
    __atomic_store_n(&ready_count, ready_count + 1, __ATOMIC_RELAXED);
}

static Thread *dequeue(void) {
    Queue *queue = !woken.first || (fresh.first && taken_count % FRESH_TURN == 0) ? &fresh : &woken;
    Thread *fiber = queue->first;
    queue->first = fiber->control->next;
    __atomic_store_n(&ready_count, ready_count - 1, __ATOMIC_RELAXED);
    taken_count++;
    call_carrier();
    return fiber;
}

static bool change_sleep_state(Thread *fiber, uint32_t from, uint32_t to) {
    return __atomic_compare_exchange_n(&fiber->control->sleep_state, &from, to, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

static void expire_timers(int64_t now) {
    while (timers.count && timers.items[0].time <= now) {
        Thread *fiber = timers.items[0].fiber;
        cancel_timer(fiber);
        if (change_sleep_state(fiber, SLEEP_SUSPENDED, SLEEP_NONE))
            enqueue(&woken, fiber);
    }
    call_carrier();
}

// A safepoint stops every carrier, and more of them would not help.
static void *run_watcher(UNUSED void *argument) {
    pthread_setname_np(pthread_self(), "Fiber watcher");
    pthread_mutex_lock(&lock);
    uint64_t taken_at_tick = 0;
    for (int64_t next_tick = NEVER;;) {
        int64_t now = clock_time(CLOCK_MONOTONIC);
        expire_timers(now);
        if (now >= next_tick && ready_count && taken_count == taken_at_tick && !sleeping_carriers &&
            !safepoint_is_active())
            add_carrier();
        if (now >= next_tick || next_tick == NEVER) {
            next_tick = ready_count ? now + TICK_NANOSECONDS : NEVER;
            taken_at_tick = taken_count;
        }
        watch_time = timers.count && timers.items[0].time < next_tick ? timers.items[0].time : next_tick;
        wait_until(&watch_changed, watch_time);
    }
    return NULL;
}

static void spin_for_work(void) {
    is_carrier_spinning = true;
    pthread_mutex_unlock(&lock);
    for (int spin = 0; spin < IDLE_SPINS && !__atomic_load_n(&ready_count, __ATOMIC_RELAXED); spin++)
        processor_relax();
    pthread_mutex_lock(&lock);
    is_carrier_spinning = false;
}

// Returns NULL when the carrier is no longer needed.
static Thread *await_fiber(void) {
    if (!ready_count && !is_carrier_spinning)
        spin_for_work();
    while (!ready_count) {
        bool is_extra = carrier_count > machine_processor_count();
        sleeping_carriers++;
        bool was_called =
            wait_until(&work_arrived, is_extra ? clock_time(CLOCK_MONOTONIC) + IDLE_SECONDS * SECOND : NEVER);
        sleeping_carriers--;
        if (!was_called && !ready_count && carrier_count > machine_processor_count())
            return NULL;
    }
    return dequeue();
}

static void finish_suspension(Thread *fiber, int64_t time) {
    if (!change_sleep_state(fiber, SLEEP_LEAVING, SLEEP_SUSPENDED)) {
        enqueue(&woken, fiber);
    } else if (time != NEVER) {
        VECTOR_PUSH(timers, (Timer){0});
        settle_timer(timers.count - 1, (Timer){time, fiber});
        watch_by(time);
    }
}

static void start_fiber(void);

static void run_carrier(Thread *thread, UNUSED void *argument) {
    Carrier carrier;
    thread_park(thread);
    pthread_mutex_lock(&lock);
    for (Thread *fiber; (fiber = await_fiber());) {
        pthread_mutex_unlock(&lock);
        ThreadControl *control = fiber->control;
        control->carrier = &carrier;
        current_thread = fiber;
        stack_switch(&carrier.stack,
                     control->stack ? control->stack : stack_prepare(fiber->handle_base, start_fiber));
        current_thread = thread;
        if (carrier.departure == DEPARTURE_END)
            thread_destroy(fiber);
        pthread_mutex_lock(&lock);
        if (carrier.departure == DEPARTURE_YIELD)
            enqueue(&fresh, fiber);
        else if (carrier.departure == DEPARTURE_SUSPEND)
            finish_suspension(fiber, monotonic_time(carrier.deadline));
    }
    carrier_count--;
    pthread_mutex_unlock(&lock);
    thread_unpark(thread);
}

static void depart(Thread *fiber, Departure departure, const Deadline *deadline) {
    Carrier *carrier = fiber->control->carrier;
    carrier->departure = departure;
    carrier->deadline = deadline;
    stack_switch(&fiber->control->stack, carrier->stack);
}

static void start_fiber(void) {
    Thread *fiber = current_thread;
    thread_unpark(fiber);
    fiber->control->body(fiber, fiber->control->argument);
    depart(fiber, DEPARTURE_END, NULL);
}

bool fiber_launch(Thread *fiber, ThreadBody body, void *argument) {
    fiber->control->body = body;
    fiber->control->argument = argument;
    pthread_mutex_lock(&lock);
    bool is_first = !carrier_count;
    if (is_first)
        add_carrier();
    bool has_carrier = carrier_count;
    if (has_carrier)
        enqueue(&fresh, fiber);
    if (!is_first)
        call_carrier();
    pthread_mutex_unlock(&lock);
    return has_carrier;
}

bool fiber_suspend(Thread *fiber, const Deadline *deadline) {
    depart(fiber, DEPARTURE_SUSPEND, deadline);
    return !deadline || monotonic_time(deadline) > clock_time(CLOCK_MONOTONIC);
}

void fiber_yield(Thread *fiber) {
    if (__atomic_load_n(&ready_count, __ATOMIC_RELAXED))
        depart(fiber, DEPARTURE_YIELD, NULL);
}

void fiber_resume(Thread *fiber) {
    pthread_mutex_lock(&lock);
    cancel_timer(fiber);
    enqueue(&woken, fiber);
    call_carrier();
    pthread_mutex_unlock(&lock);
}
