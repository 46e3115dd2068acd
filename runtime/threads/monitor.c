// Thin locks and inflated monitors.
//
// The owner of a thin lock changes it only by compare-and-swap, so any thread can inflate it at any time. A
// monitor is deflated only in a safepoint, and only while it has no owner and no `users`; so a RUNNING thread
// can use the monitor that a status word names, and counts itself as a user before it parks.
//
// The lists of threads that wait or were notified belong to the owner, and that of blocked ones has a mutex.
// A notified thread is woken only when the lock is released, one for each release, because until then it
// could only block again.
#include "runtime/threads/monitor_waiting.h"

#include "runtime/heap/object.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/memory/pages.h"
#include "runtime/threads/control.h"
#include "runtime/threads/x86-64/processor.h"

enum {
    THIN_ENTRY = 1 << STATUS_SHIFT,
    THIN_ENTRIES_MASK = (1 << THREAD_ID_SHIFT) - THIN_ENTRY,
    HAS_SLEEPERS = 1, // in Monitor.owner
    SPIN_ROUNDS = 7,  // each twice as long as the one before
    BLOCKED_LOCKS = 64,
    MAXIMUM_MONITORS = 1 << 24,
};

typedef struct Waiter {
    struct Waiter *next, *previous; // a ring
    struct Waiter **list;           // the one that holds it, or NULL
    Thread *thread;
    bool is_notified, is_woken;
} Waiter;

typedef struct Monitor {
    uint32_t owner;   // 0, or a lock_word and perhaps HAS_SLEEPERS
    uint32_t entries; // beyond the first
    uint32_t users;   // the threads that are blocked or waiting
    uint32_t hash;    // or 0
    Ref object;       // null while the monitor is unused
    uint32_t next_unused;
    Waiter *waiting, *notified, *blocked;
} Monitor;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static Monitor *monitors;
static uint32_t monitor_limit = 1, first_unused;

static uint32_t load(const uint32_t *word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static bool replace(uint32_t *word, uint32_t expected, uint32_t desired) {
    return __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static uint32_t status_kind(uint32_t status) {
    return status & STATUS_KIND_MASK;
}

static bool is_thin_owner(const Thread *thread, uint32_t status) {
    return (status & ~(uint32_t)THIN_ENTRIES_MASK) == thread->lock_word;
}

static bool is_owner(const Thread *thread, const Monitor *monitor) {
    return (load(&monitor->owner) & ~(uint32_t)HAS_SLEEPERS) == thread->lock_word;
}

static Monitor *create_monitor(Ref object) {
    if (!monitors)
        monitors = pages_reserve(MAXIMUM_MONITORS * sizeof(Monitor));
    if (!first_unused && monitor_limit == MAXIMUM_MONITORS)
        fail("out of monitors: %d objects are locked or were just now", MAXIMUM_MONITORS);
    uint32_t index = first_unused ? first_unused : monitor_limit++;
    Monitor *monitor = &monitors[index];
    first_unused = first_unused ? monitor->next_unused : 0;
    uint32_t *word = &object_at(object)->status;
    uint32_t status;
    do {
        status = load(word);
        *monitor = (Monitor){.object = object};
        if (status_kind(status) == STATUS_HASHED) {
            monitor->hash = status >> STATUS_SHIFT;
        } else {
            monitor->owner = status & ~(uint32_t)THIN_ENTRIES_MASK;
            monitor->entries = (status & THIN_ENTRIES_MASK) >> STATUS_SHIFT;
        }
    } while (!replace(word, status, index << STATUS_SHIFT | STATUS_INFLATED));
    return monitor;
}

static Monitor *monitor_if_any(Ref object) {
    uint32_t status = load(&object_at(object)->status);
    return status_kind(status) == STATUS_INFLATED ? &monitors[status >> STATUS_SHIFT] : NULL;
}

static Monitor *inflate(Ref object) {
    Monitor *monitor = monitor_if_any(object);
    if (LIKELY(monitor))
        return monitor;
    pthread_mutex_lock(&table_lock);
    monitor = monitor_if_any(object);
    if (!monitor)
        monitor = create_monitor(object);
    pthread_mutex_unlock(&table_lock);
    return monitor;
}

// Backs off between looks, so that the owner keeps the word's cache line.
static bool spin_to_take(uint32_t *word, uint32_t lock_word) {
    for (int round = 0; round < SPIN_ROUNDS; round++) {
        uint32_t value = load(word);
        if (!value && replace(word, 0, lock_word))
            return true;
        for (int turn = 0; turn < 2 << round; turn++)
            processor_relax();
    }
    return false;
}

static void unlink_waiter(Waiter *waiter) {
    if (!waiter->list)
        return;
    if (*waiter->list == waiter)
        *waiter->list = waiter->next == waiter ? NULL : waiter->next;
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
    waiter->list = NULL;
}

static void move_waiter(Waiter *waiter, Waiter **list) {
    unlink_waiter(waiter);
    waiter->list = list;
    if (!*list)
        *list = waiter->previous = waiter;
    waiter->next = *list;
    waiter->previous = (*list)->previous;
    waiter->previous->next = waiter;
    waiter->next->previous = waiter;
}

static bool is_woken(UNUSED Thread *thread, void *context) {
    return __atomic_load_n(&((const Waiter *)context)->is_woken, __ATOMIC_SEQ_CST);
}

// Returns the thread to wake. The waiter may be gone as soon as it is marked.
static Thread *release_first_waiter(Waiter **list) {
    Waiter *waiter = *list;
    if (!waiter)
        return NULL;
    Thread *thread = waiter->thread;
    unlink_waiter(waiter);
    __atomic_store_n(&waiter->is_woken, true, __ATOMIC_RELEASE);
    return thread;
}

static pthread_mutex_t *blocked_lock(const Monitor *monitor) {
    static pthread_mutex_t locks[BLOCKED_LOCKS]; // all zero is PTHREAD_MUTEX_INITIALIZER
    return &locks[(monitor - monitors) % BLOCKED_LOCKS];
}

// Sleeps until some release, unless the monitor is free.
static void block(Thread *thread, Monitor *monitor) {
    Waiter waiter = {.thread = thread};
    pthread_mutex_lock(blocked_lock(monitor));
    uint32_t owner = load(&monitor->owner);
    bool is_owned = owner && replace(&monitor->owner, owner, owner | HAS_SLEEPERS);
    if (is_owned)
        move_waiter(&waiter, &monitor->blocked);
    pthread_mutex_unlock(blocked_lock(monitor));
    if (is_owned)
        thread_sleep(thread, is_woken, &waiter, NULL);
}

static void unblock_one(Monitor *monitor) {
    pthread_mutex_lock(blocked_lock(monitor));
    Thread *thread = release_first_waiter(&monitor->blocked);
    pthread_mutex_unlock(blocked_lock(monitor));
    if (thread)
        thread_wake(thread);
}

static void begin_use(Thread *thread, Monitor *monitor) {
    __atomic_add_fetch(&monitor->users, 1, __ATOMIC_RELAXED);
    thread->control->awaited = monitor;
}

static void end_use(Thread *thread, Monitor *monitor) {
    __atomic_sub_fetch(&monitor->users, 1, __ATOMIC_RELAXED);
    thread->control->awaited = NULL;
}

static void acquire(Thread *thread, Monitor *monitor) {
    if (spin_to_take(&monitor->owner, thread->lock_word))
        return;
    begin_use(thread, monitor);
    JavaThreadStatus previous = java_thread_set_status(thread, JAVA_THREAD_BLOCKED);
    // Others may still sleep, so a thread that has slept takes the lock with the mark set.
    do
        block(thread, monitor);
    while (!spin_to_take(&monitor->owner, thread->lock_word | HAS_SLEEPERS));
    java_thread_set_status(thread, previous);
    end_use(thread, monitor);
}

static void release(Monitor *monitor) {
    Thread *successor = release_first_waiter(&monitor->notified);
    if (__atomic_exchange_n(&monitor->owner, 0, __ATOMIC_SEQ_CST) & HAS_SLEEPERS)
        unblock_one(monitor);
    if (successor)
        thread_wake(successor);
}

void monitor_enter(Thread *thread, Ref object) {
    uint32_t *word = &object_at(object)->status;
    uint32_t status = load(word);
    if (is_thin_owner(thread, status)) {
        if ((status & THIN_ENTRIES_MASK) != THIN_ENTRIES_MASK && replace(word, status, status + THIN_ENTRY))
            return;
    } else if (status_kind(status) == STATUS_THIN && spin_to_take(word, thread->lock_word)) {
        return;
    }
    Monitor *monitor = inflate(object);
    if (is_owner(thread, monitor))
        monitor->entries++;
    else
        acquire(thread, monitor);
}

void monitor_enter_pinned(Thread *thread, Ref object) {
    thread->control->may_leave_locks = true;
    inflate(object); // so that monitors_abandon can find it
    thread_pin(thread);
    monitor_enter(thread, object);
    thread_unpin(thread);
}

void monitors_abandon(Thread *thread) {
    if (!thread->control->may_leave_locks)
        return;
    pthread_mutex_lock(&table_lock);
    for (uint32_t index = 1; index < monitor_limit; index++) {
        if (is_owner(thread, &monitors[index])) {
            monitors[index].entries = 0;
            release(&monitors[index]);
        }
    }
    pthread_mutex_unlock(&table_lock);
}

bool monitor_exit(Thread *thread, Ref object) {
    uint32_t *word = &object_at(object)->status;
    uint32_t status = load(word);
    if (is_thin_owner(thread, status) &&
        replace(word, status, status == thread->lock_word ? 0 : status - THIN_ENTRY))
        return true;
    Monitor *monitor = monitor_if_any(object);
    if (!monitor || !is_owner(thread, monitor))
        return false;
    if (monitor->entries)
        monitor->entries--;
    else
        release(monitor);
    return true;
}

bool monitor_is_held(Thread *thread, Ref object) {
    if (is_thin_owner(thread, load(&object_at(object)->status)))
        return true;
    const Monitor *monitor = monitor_if_any(object);
    return monitor && is_owner(thread, monitor);
}

Thread *monitor_owner(Ref object) {
    const Monitor *monitor = monitor_if_any(object);
    uint32_t status = load(&object_at(object)->status);
    uint32_t lock_word = monitor ? load(&monitor->owner) : status_kind(status) == STATUS_THIN ? status : 0;
    return lock_word ? thread_with_id(lock_word >> THREAD_ID_SHIFT) : NULL;
}

Ref monitor_awaited_object(const Thread *thread) {
    return thread->control->awaited ? thread->control->awaited->object : 0;
}

static bool is_wait_over(Thread *thread, void *context) {
    return is_woken(thread, context) || java_thread_is_interrupted(thread);
}

bool monitor_wait(Thread *thread, Ref object, const Deadline *deadline) {
    Monitor *monitor = inflate(object);
    Waiter waiter = {.thread = thread};
    move_waiter(&waiter, &monitor->waiting);
    uint32_t entries = monitor->entries;
    monitor->entries = 0;
    begin_use(thread, monitor);
    JavaThreadStatus previous =
        java_thread_set_status(thread, deadline ? JAVA_THREAD_WAITING_TIMED : JAVA_THREAD_WAITING);
    release(monitor);
    thread_sleep(thread, is_wait_over, &waiter, deadline);
    acquire(thread, monitor);
    java_thread_set_status(thread, previous);
    end_use(thread, monitor);
    monitor->entries = entries;
    unlink_waiter(&waiter);
    return waiter.is_notified;
}

void monitor_notify(UNUSED Thread *thread, Ref object, bool all) {
    Monitor *monitor = monitor_if_any(object);
    for (Waiter *waiter; monitor && (waiter = monitor->waiting);) {
        waiter->is_notified = true;
        move_waiter(waiter, &monitor->notified);
        java_thread_set_status(waiter->thread, JAVA_THREAD_BLOCKED);
        if (!all)
            break;
    }
}

// A xorshift generator, cut to the 30 bits that a status word has.
static uint32_t new_hash(Thread *thread) {
    uint32_t state = thread->control->hash_state;
    do {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (!(state >> STATUS_SHIFT));
    thread->control->hash_state = state;
    return state >> STATUS_SHIFT;
}

int32_t object_identity_hash(Thread *thread, Ref object) {
    uint32_t *word = &object_at(object)->status;
    if (!load(word))
        replace(word, 0, new_hash(thread) << STATUS_SHIFT | STATUS_HASHED);
    uint32_t status = load(word);
    if (status_kind(status) == STATUS_HASHED)
        return (int32_t)(status >> STATUS_SHIFT);
    Monitor *monitor = inflate(object);
    if (!load(&monitor->hash))
        replace(&monitor->hash, 0, new_hash(thread));
    return (int32_t)load(&monitor->hash);
}

void monitors_deflate(void) {
    first_unused = 0;
    for (uint32_t index = monitor_limit; index-- > 1;) {
        Monitor *monitor = &monitors[index];
        if (monitor->object) {
            if (load(&monitor->owner) || monitor->users)
                continue;
            object_at(monitor->object)->status =
                monitor->hash ? monitor->hash << STATUS_SHIFT | STATUS_HASHED : 0;
            monitor->object = 0;
        }
        if (index + 1 == monitor_limit) {
            monitor_limit--;
        } else {
            monitor->next_unused = first_unused;
            first_unused = index;
        }
    }
}

void monitors_visit_references(RefVisitor visit, void *context) {
    for (uint32_t index = 1; index < monitor_limit; index++)
        visit(&monitors[index].object, context);
}
