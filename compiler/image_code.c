// Compiling for an image, on two threads and yet to the same bytes every time.
//
// Translation may resolve constants, and installation places code, so the calling thread does both, in order.
// Generating code reads nothing that changes: a second thread does that, and the caller helps when it is
// ahead.
#include "compiler/compiler.h"

#include "compiler/pipeline.h"
#include "compiler/policy/installed.h"
#include "runtime/classes/class.h"

#include <stdlib.h>

enum { WINDOW = 32 }; // jobs that are translated and not yet installed, at most

typedef struct Batch {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Job jobs[WINDOW]; // by number, modulo WINDOW
    bool is_generated[WINDOW];
    size_t count, translated, claimed;
} Batch;

// Generates the oldest job that nobody has claimed, or else waits for a change. The caller holds the lock.
static void generate_or_wait(Batch *batch) {
    if (batch->claimed == batch->translated) {
        pthread_cond_wait(&batch->changed, &batch->lock);
        return;
    }
    size_t slot = batch->claimed++ % WINDOW;
    pthread_mutex_unlock(&batch->lock);
    if (batch->jobs[slot].function)
        job_generate(&batch->jobs[slot]);
    pthread_mutex_lock(&batch->lock);
    batch->is_generated[slot] = true;
    pthread_cond_broadcast(&batch->changed);
}

static void *generate_all(void *argument) {
    Batch *batch = argument;
    pthread_mutex_lock(&batch->lock);
    while (batch->claimed < batch->count)
        generate_or_wait(batch);
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static void translate(Batch *batch, Compilation request) {
    size_t slot = batch->translated % WINDOW;
    batch->jobs[slot] = (Job){.compilation = request};
    job_translate(&batch->jobs[slot]);
    pthread_mutex_lock(&batch->lock);
    batch->is_generated[slot] = false;
    batch->translated++;
    pthread_cond_broadcast(&batch->changed);
    pthread_mutex_unlock(&batch->lock);
}

static bool install(Batch *batch, size_t number) {
    pthread_mutex_lock(&batch->lock);
    while (!batch->is_generated[number % WINDOW])
        generate_or_wait(batch);
    pthread_mutex_unlock(&batch->lock);
    Job *job = &batch->jobs[number % WINDOW];
    // A method that is too much for tier 4 may still suit the quick tier.
    if (!job->buffer && job->compilation.tier == TIER_OPTIMIZED) {
        Compilation *failed = &job->compilation;
        Compilation request = {.thread = failed->thread,
                               .method = failed->method,
                               .tier = TIER_QUICK,
                               .osr_bci = NO_OSR_BCI,
                               .for_image = true,
                               .may_fold = failed->may_fold};
        job_install(job);
        job_release(job);
        *job = (Job){.compilation = request};
        if (job_translate(job))
            job_generate(job);
    }
    bool is_installed = job_install(job);
    job_release(job);
    return is_installed;
}

size_t compiler_compile_for_image(Thread *thread, const ImageMethod *methods, size_t count,
                                  bool (*may_fold)(const Field *field)) {
    HANDLE_SCOPE(thread);
    AUTO_FREE Batch *batch = allocate_zeroed(sizeof *batch);
    pthread_mutex_init(&batch->lock, NULL);
    pthread_cond_init(&batch->changed, NULL);
    batch->count = count;
    pthread_t generator;
    if (pthread_create(&generator, NULL, generate_all, batch) != 0)
        fail("cannot start a thread to compile the image's code");

    size_t installed = 0;
    for (size_t number = 0; number < count + WINDOW; number++) {
        if (number >= WINDOW)
            installed += install(batch, number - WINDOW);
        if (number < count)
            translate(batch, (Compilation){.thread = thread,
                                           .method = methods[number].method,
                                           .tier = methods[number].tier,
                                           .osr_bci = NO_OSR_BCI,
                                           .for_image = true,
                                           .may_fold = may_fold});
    }
    pthread_join(generator, NULL);
    installed_finish_image();
    return installed;
}
