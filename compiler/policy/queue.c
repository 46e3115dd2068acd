#include "compiler/policy/queue.h"

#include "compiler/pipeline.h"
#include "compiler/policy/installed.h"
#include "compiler/policy/log.h"
#include "runtime/base/flags.h"
#include "runtime/base/spans.h"
#include "runtime/classes/loader.h"
#include "runtime/interpreter/method_state.h"

enum { THREAD_LIMIT = 64 };

FLAG_INT(CICompilerCount, 2, 1, THREAD_LIMIT, "The number of compiler threads");
FLAG_BOOL(BackgroundCompilation, true, "Let a method run on while it is compiled");

typedef struct Task {
    MethodRecord *record;
    Tier tier;
    int32_t osr_bci;
    uint64_t time, events; // when it was queued, and the method's counts then
} Task;

typedef VECTOR(Task) TaskList;

// A PARKED thread may take the lock, but lets go of it before it runs again. So a collection can take it too.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_added = PTHREAD_COND_INITIALIZER, task_ended = PTHREAD_COND_INITIALIZER;
static TaskList quick_tasks, optimizing_tasks;
static int64_t thread_count, idle_count, optimizing_count;
static const Job *running_jobs[THREAD_LIMIT];

static int64_t optimizing_thread_limit(void) {
    return CICompilerCount > 1 ? CICompilerCount - 1 : 1;
}

int64_t queue_optimizing_load(void) {
    return (int64_t)__atomic_load_n(&optimizing_tasks.count, __ATOMIC_RELAXED) / optimizing_thread_limit();
}

bool queue_has(const MethodRecord *record, bool is_loop) {
    return __atomic_load_n(&record->is_queued[is_loop], __ATOMIC_ACQUIRE);
}

static uint64_t events_of(const MethodRecord *record) {
    const MethodState *state = method_state_if_any(record->method);
    const MethodProfile *profile = record->profile;
    uint64_t events = (uint64_t)state->calls + state->loops;
    return profile ? events + profile->calls + profile->loops + profile->unprofiled : events;
}

// NULL if there is nothing that another thread may start on.
static TaskList *ready_list(void) {
    if (quick_tasks.count)
        return &quick_tasks;
    return optimizing_tasks.count && optimizing_count < optimizing_thread_limit() ? &optimizing_tasks : NULL;
}

static Task take_hottest(TaskList *list) {
    uint64_t now = log_microseconds();
    size_t best = 0;
    double best_rate = -1;
    for (size_t i = 0; i < list->count; i++) {
        const Task *task = &list->items[i];
        double rate = (double)(events_of(task->record) - task->events + 1) / (double)(now - task->time + 1);
        if (rate > best_rate) {
            best = i;
            best_rate = rate;
        }
    }
    Task task = list->items[best];
    list->items[best] = list->items[--list->count];
    return task;
}

// Returns holding the lock.
static TaskList *await_tasks(Thread *thread) {
    for (;;) {
        pthread_mutex_lock(&lock);
        TaskList *list = ready_list();
        if (list) {
            idle_count--;
            return list;
        }
        pthread_mutex_unlock(&lock);
        thread_park(thread);
        pthread_mutex_lock(&lock);
        while (!ready_list())
            pthread_cond_wait(&task_added, &lock);
        pthread_mutex_unlock(&lock);
        thread_unpark(thread);
    }
}

static void compile(Thread *thread, Job *job) {
    SPAN(SPAN_COMPILE, job->compilation.method->name->text);
    HANDLE_SCOPE(thread);
    if (job_translate(job)) {
        thread_park(thread);
        job_generate(job);
        thread_unpark(thread);
    }
    const Compilation *compilation = &job->compilation;
    if (!job_install(job))
        method_record(compilation->method)->refused_tiers[compilation->osr_bci != NO_OSR_BCI] |=
            1 << compilation->tier;
}

static void run_tasks(Thread *thread, UNUSED void *argument) {
    static unsigned next_slot;
    const Job **running_job = &running_jobs[__atomic_fetch_add(&next_slot, 1, __ATOMIC_RELAXED)];
    for (;;) {
        Task task = take_hottest(await_tasks(thread));
        Job job = {
            .compilation = {
                .thread = thread, .method = task.record->method, .tier = task.tier, .osr_bci = task.osr_bci}};
        optimizing_count += task.tier == TIER_OPTIMIZED;
        *running_job = &job;
        pthread_mutex_unlock(&lock);

        compile(thread, &job);

        pthread_mutex_lock(&lock);
        *running_job = NULL;
        optimizing_count -= task.tier == TIER_OPTIMIZED;
        idle_count++;
        __atomic_store_n(&task.record->is_queued[task.osr_bci != NO_OSR_BCI], false, __ATOMIC_RELEASE);
        pthread_cond_broadcast(&task_ended);
        if (quick_tasks.count && optimizing_tasks.count)
            pthread_cond_signal(&task_added);
        pthread_mutex_unlock(&lock);

        job_release(&job);
        if (code_wants_sweep())
            installed_sweep(thread);
        thread_poll(thread);
    }
}

static void await_end(Thread *thread, const MethodRecord *record, bool is_loop) {
    thread_park(thread);
    pthread_mutex_lock(&lock);
    while (record->is_queued[is_loop] && thread_count)
        pthread_cond_wait(&task_ended, &lock);
    pthread_mutex_unlock(&lock);
    thread_unpark(thread);
}

// If the process is out of threads, the tasks stay in the queue and a later request tries again.
static void start_thread(void) {
    if (thread_start_internal("Compiler", run_tasks, NULL))
        return;
    pthread_mutex_lock(&lock);
    thread_count--;
    idle_count--;
    pthread_cond_broadcast(&task_ended);
    pthread_cond_signal(&task_added);
    pthread_mutex_unlock(&lock);
}

void queue_request(Thread *thread, MethodRecord *record, Tier tier, int32_t osr_bci, bool waits) {
    bool is_loop = osr_bci != NO_OSR_BCI;
    if (queue_has(record, is_loop))
        return;
    Task task = {record, tier, osr_bci, log_microseconds(), events_of(record)};
    pthread_mutex_lock(&lock);
    if (!record->is_queued[is_loop]) {
        record->is_queued[is_loop] = true;
        VECTOR_PUSH(*(tier == TIER_OPTIMIZED ? &optimizing_tasks : &quick_tasks), task);
    }
    bool has_work = ready_list();
    bool needs_thread = has_work && !idle_count && thread_count < CICompilerCount;
    thread_count += needs_thread;
    idle_count += needs_thread;
    pthread_mutex_unlock(&lock);
    if (needs_thread)
        start_thread();
    else if (has_work)
        pthread_cond_signal(&task_added);
    if (waits)
        await_end(thread, record, is_loop);
}

void queue_visit_busy_loaders(void (*keep)(Loader *loader, void *context), void *context) {
    pthread_mutex_lock(&lock);
    for (int64_t i = 0; i < CICompilerCount; i++)
        if (running_jobs[i])
            job_visit_loaders(running_jobs[i], keep, context);
    pthread_mutex_unlock(&lock);
}

static void drop_tasks(TaskList *list, bool (*is_dead)(const Loader *loader)) {
    for (size_t i = list->count; i-- > 0;)
        if (is_dead(list->items[i].record->method->holder->loader))
            list->items[i] = list->items[--list->count];
}

void queue_unload(bool (*is_dead)(const Loader *loader)) {
    pthread_mutex_lock(&lock);
    drop_tasks(&quick_tasks, is_dead);
    drop_tasks(&optimizing_tasks, is_dead);
    pthread_mutex_unlock(&lock);
}
