#include "tests/simulation/watches.h"

#include <sys/queue.h>

#include "lib/api/node.h"
#include "lib/base/text.h"
#include "lib/kube/watch.h"
#include "tests/simulation/network.h"

#define USUAL_LAG MILLISECONDS(32)
#define LONGEST_LAG SECONDS(30)

typedef struct PendingEvent {
    json_t *object;
    bool gone;
} PendingEvent;

struct KubeWatch {
    const KubeKind *kind; /* NULL if this cluster has none of them */
    char *name;
    KubeWatchHandler handler;
    void *userdata;
    uint64_t position; /* 0: a list is due */
    bool broken;
    LIST_OF(PendingEvent) changes;
    Timer timer;
    TAILQ_ENTRY(KubeWatch) siblings;
};

static TAILQ_HEAD(, KubeWatch) watches = TAILQ_HEAD_INITIALIZER(watches);

static bool covers(const KubeWatch *watch, const Stored *stored) {
    return watch->kind == stored->kind && (!watch->name || streq(watch->name, stored->name));
}

static void emit(const KubeWatch *watch, KubeWatchEventType type, json_t *object) {
    watch->handler(&(KubeWatchEvent){type, object, &(KubeReply){410, .problem = "the watch broke"}}, watch->userdata);
}

static void schedule(KubeWatch *watch) {
    if (!timer_is_running(&watch->timer))
        timer_start(&watch->timer, chance_delay(chance(weather.bad_watches) ? LONGEST_LAG : USUAL_LAG));
}

static void forget(KubeWatch *watch) {
    FOR_EACH(change, &watch->changes)
        json_decref(change->object);
    free(TAKE(watch->changes).items);
    watch->position = 0;
}

static void list(KubeWatch *watch) {
    emit(watch, KUBE_WATCH_LIST_STARTED, NULL);
    FOR_EACH(stored, store_objects())
        if (covers(watch, stored))
            emit(watch, KUBE_WATCH_LISTED, stored->json);
    watch->position = store_version();
    emit(watch, KUBE_WATCH_LIST_ENDED, NULL);
    emit(watch, KUBE_WATCH_OPENED, NULL);
}

static void on_due(void *userdata) {
    KubeWatch *watch = userdata;
    if (TAKE(watch->broken) || chance(weather.bad_watches / 4)) {
        trace("loses its watch on %s", watch->kind ? watch->kind->plural : "nothing");
        forget(watch);
        schedule(watch);
        emit(watch, KUBE_WATCH_FAILED, NULL);
    } else if (!watch->position) {
        list(watch);
    } else if (watch->changes.count > 0) {
        const PendingEvent change = watch->changes.items[0];
        LIST_DELETE(&watch->changes, 0);
        watch->position = kube_version_number(json_text_at(change.object, "metadata.resourceVersion"));
        if (watch->changes.count > 0)
            schedule(watch);
        emit(watch, change.gone ? KUBE_WATCH_DELETED : KUBE_WATCH_CHANGED, change.object);
        json_decref(change.object);
    }
}

void watches_announce(const Stored *changed, bool gone) {
    for (KubeWatch *watch = TAILQ_FIRST(&watches); watch; watch = TAILQ_NEXT(watch, siblings)) {
        if (watch->position && covers(watch, changed)) {
            *LIST_APPEND(&watch->changes) = (PendingEvent){json_incref(changed->json), gone};
            schedule(watch);
        }
    }
}

void watches_break_all(void) {
    for (KubeWatch *watch = TAILQ_FIRST(&watches); watch; watch = TAILQ_NEXT(watch, siblings)) {
        watch->broken = true;
        schedule(watch);
    }
}

void watches_stall(const KubeKind *kind, Usec duration) {
    for (KubeWatch *watch = TAILQ_FIRST(&watches); watch; watch = TAILQ_NEXT(watch, siblings))
        if (watch->kind == kind && chance(75))
            timer_start(&watch->timer, duration);
}

bool watches_are_idle(void) {
    for (const KubeWatch *watch = TAILQ_FIRST(&watches); watch; watch = TAILQ_NEXT(watch, siblings))
        if (!watch->position || watch->broken || watch->changes.count > 0)
            return false;
    return true;
}

KubeWatch *kube_watch_new(KubeClient *client, const KubeScope *scope, KubeWatchHandler handler, void *userdata) {
    KubeWatch *watch = NEW(KubeWatch);
    bool served = scope->kind != &node_kind || client->config.server;
    *watch = (KubeWatch){served ? scope->kind : NULL, xstrdup(scope->name), handler, userdata};
    TAILQ_INSERT_TAIL(&watches, watch, siblings);
    timer_init(&watch->timer, client->loop, on_due, watch);
    schedule(watch);
    return watch;
}

void kube_watch_restart(KubeWatch *watch) {
    forget(watch);
    schedule(watch);
}

void kube_watch_refuse(UNUSED KubeWatch *watch, UNUSED const char *problem) {
    abort(); /* no cluster is that large here */
}

void kube_watch_expect_change(UNUSED KubeWatch *watch) {
    /* These watches lag, but never hang. */
}

uint64_t kube_watch_position(const KubeWatch *watch) {
    return watch->position;
}

uint64_t kube_version_number(const char *resource_version) {
    return resource_version ? strtoull(resource_version, NULL, 10) : 0;
}

void kube_watch_free(KubeWatch *watch) {
    TAILQ_REMOVE(&watches, watch, siblings);
    forget(watch);
    timer_clear(&watch->timer);
    free(watch->name);
    free(watch);
}
