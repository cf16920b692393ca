#include "lib/base/errand.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <time.h>

struct Errand {
    pthread_t thread;
    void (*work)(void *data);
    void *data;
    char *name;
    const char *_Atomic what;
    Usec started;
    atomic_bool ended;
    TAILQ_ENTRY(Errand) link;
};

static TAILQ_HEAD(, Errand) overdue = TAILQ_HEAD_INITIALIZER(overdue);
static _Thread_local Errand *own;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_has_ended = PTHREAD_COND_INITIALIZER;

static void *do_work(void *userdata) {
    own = userdata;
    own->work(own->data);
    pthread_mutex_lock(&lock);
    own->ended = true;
    pthread_cond_signal(&one_has_ended);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* By the monotonic clock: a host's wall clock may be stepped at any time. */
static bool ends_by(const Errand *errand, Usec deadline) {
    const struct timespec limit = {(time_t)(deadline / SECONDS(1)), (long)(deadline % SECONDS(1)) * 1000};
    pthread_mutex_lock(&lock);
    while (!errand->ended && pthread_cond_clockwait(&one_has_ended, &lock, CLOCK_MONOTONIC, &limit) == 0)
        continue;
    pthread_mutex_unlock(&lock);
    return errand->ended;
}

static void errand_free(Errand *errand) {
    free(errand->name);
    free(errand);
}

Errand *errand_run(const char *what, void (*work)(void *data), void *data, Usec patience) {
    Errand *errand = NEW(Errand);
    *errand = (Errand){.work = work, .data = data, .name = xstrdup(what), .started = clock_monotonic()};
    errand->what = errand->name;
    if (pthread_create(&errand->thread, NULL, do_work, errand) != 0) {
        work(data); /* a host that has run out of tasks must still be looked at */
    } else if (ends_by(errand, errand->started + patience)) {
        pthread_join(errand->thread, NULL);
    } else {
        TAILQ_INSERT_TAIL(&overdue, errand, link);
        return errand;
    }
    errand_free(errand);
    return NULL;
}

bool errand_has_ended(Errand **errand) {
    if (!*errand)
        return true;
    if (!(*errand)->ended)
        return false;
    pthread_join((*errand)->thread, NULL);
    TAILQ_REMOVE(&overdue, *errand, link);
    errand_free(TAKE(*errand));
    return true;
}

void errand_describe(const char *what) {
    if (own)
        own->what = what;
}

const char *errands_find_overdue(Usec *ret_duration) {
    for (const Errand *errand = TAILQ_FIRST(&overdue); errand; errand = TAILQ_NEXT(errand, link)) {
        if (!errand->ended) {
            *ret_duration = clock_monotonic() - errand->started;
            return errand->what;
        }
    }
    return NULL;
}
