#include "controller/runtime/reconciler.h"

#include "controller/runtime/execution.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/queue.h"

#define MAX_BUSY_KEYS 8
#define MAX_SLOW_KEYS 40   /* beyond these, a slow key keeps its turn */
#define PASSES_PER_TURN 64 /* then the loop gets to read its sockets */

/* A key whose plan is being carried out, or whose last plan failed. */
typedef struct KeyState {
    Reconciler *reconciler;
    const char *key; /* the queue's, while the key is taken */
    char *subject;
    Usec started;
    Usec again_after;
    PlanExecution *execution;
    size_t *counted_in; /* the reconciler's busy or slow keys, or NULL */
    Timer patience;
    PlanFailures failures;
    PlanFailures earlier_failures;
} KeyState;

struct Reconciler {
    Manager *manager;
    ReconcileFunction function;
    void *userdata;
    LIST_OF(KubeCache *) needed;
    Queue *queue;
    Timer turn;
    Map keys;
    size_t busy_keys; /* those that wait for a workload cluster do not count, so that it cannot hold up the rest */
    size_t slow_keys; /* nor do those that wait for something slow, such as a webhook */
    ReconcilerStats stats;
};

static void reconciler_wake(Reconciler *reconciler) {
    if (queue_depth(reconciler->queue) > 0)
        timer_start_within(&reconciler->turn, 0);
}

static void key_state_free(KeyState *state) {
    if (state->execution)
        plan_execution_free(state->execution);
    timer_clear(&state->patience);
    plan_failures_clear(&state->failures);
    plan_failures_clear(&state->earlier_failures);
    free(state->subject);
    free(state);
}

/* Each is logged once for as long as it recurs. */
static void log_failures(const KeyState *state) {
    log_set_object(state->subject);
    FOR_EACH(failure, &state->failures) {
        const PlanFailure *earlier =
            plan_failures_find(&state->earlier_failures, failure->kind, failure->namespace, failure->name);
        if (!earlier || !streq(earlier->problem, failure->problem))
            log_warning("%s %s: %s", failure->kind->name, failure->name ?: "", failure->problem);
    }
    log_set_object(NULL);
}

static void end_pass(KeyState *state, PlanExecutionEvent outcome) {
    Reconciler *reconciler = state->reconciler;
    const char *key = state->key;
    Usec spent = clock_monotonic() - state->started;
    Usec again_after = state->again_after > spent ? state->again_after - spent : state->again_after > 0;
    reconciler->stats.passes++;
    reconciler->stats.errors += outcome == EXECUTION_FAILED;
    reconciler->stats.time_spent += spent;

    log_failures(state);
    if (state->failures.count == 0)
        key_state_free(map_remove(&reconciler->keys, key));
    if (outcome == EXECUTION_SUCCEEDED)
        queue_succeed(reconciler->queue, key, again_after);
    else
        queue_fail(reconciler->queue, key, again_after);
}

static void count_key(KeyState *state, size_t *counter) {
    if (state->counted_in)
        --*state->counted_in;
    state->counted_in = counter;
    if (counter)
        ++*counter;
    if (counter == &state->reconciler->busy_keys) {
        timer_start(&state->patience, KUBE_SLOW_REQUEST);
    } else {
        timer_stop(&state->patience);
        reconciler_wake(state->reconciler);
    }
}

static void on_slow(void *userdata) {
    KeyState *state = userdata;
    if (state->reconciler->slow_keys < MAX_SLOW_KEYS)
        count_key(state, &state->reconciler->slow_keys);
    else
        timer_start(&state->patience, KUBE_SLOW_REQUEST);
}

static void on_execution_event(PlanExecutionEvent event, void *userdata) {
    KeyState *state = userdata;
    count_key(state, event == EXECUTION_BACK_FROM_WORKLOAD ? &state->reconciler->busy_keys : NULL);
    if (event != EXECUTION_BACK_FROM_WORKLOAD && event != EXECUTION_LEFT_FOR_WORKLOAD) {
        plan_execution_free(TAKE(state->execution));
        end_pass(state, event);
    }
}

static KeyState *key_state_for(Reconciler *reconciler, const char *key) {
    KeyState *state = map_get(&reconciler->keys, key);
    if (!state) {
        state = NEW(KeyState);
        *state = (KeyState){.reconciler = reconciler, .subject = xasprintf("%s %s", reconciler->stats.name, key)};
        timer_init(&state->patience, reconciler->manager->loop, on_slow, state);
        map_put(&reconciler->keys, key, state);
    }
    state->key = key;
    state->started = clock_monotonic();
    return state;
}

static void run_pass(Reconciler *reconciler, const char *key) {
    KeyState *state = key_state_for(reconciler, key);
    const char *slash = strchr(key, '/');
    AUTO(free) char *namespace = slash ? xstrndup(key, (size_t)(slash - key)) : NULL;
    plan_failures_clear(&state->earlier_failures);
    state->earlier_failures = TAKE(state->failures);
    const Pass pass = {namespace, slash ? slash + 1 : key, timestamp_now(), state->started, &state->earlier_failures};

    AUTO(plan_clear) Plan plan = {0};
    log_set_object(state->subject);
    reconciler->function(&pass, &plan, reconciler->userdata);
    log_set_object(NULL);

    state->again_after = plan.again_after;
    if (plan.steps.count == 0) {
        end_pass(state, EXECUTION_SUCCEEDED);
        return;
    }
    count_key(state, &reconciler->busy_keys);
    state->execution =
        plan_execution_new(reconciler->manager, state->subject, &plan, &state->failures, on_execution_event, state);
}

static bool may_run(const Reconciler *reconciler) {
    FOR_EACH(cache, &reconciler->needed)
        if (!kube_cache_state(*cache)->synced)
            return false;
    return reconciler->manager->leading && reconciler->busy_keys < MAX_BUSY_KEYS;
}

static void on_turn(void *userdata) {
    Reconciler *reconciler = userdata;
    for (int i = 0; i < PASSES_PER_TURN; i++) {
        const char *key = may_run(reconciler) ? queue_take(reconciler->queue) : NULL;
        if (!key)
            return;
        run_pass(reconciler, key);
    }
    reconciler_wake(reconciler);
}

static void on_queued(void *userdata) {
    reconciler_wake(userdata);
}

Reconciler *reconciler_new(Manager *manager, const char *name, ReconcileFunction function, void *userdata) {
    Reconciler *reconciler = NEW(Reconciler);
    *reconciler = (Reconciler){.manager = manager, .function = function, .userdata = userdata, .stats.name = name};
    reconciler->queue = queue_new(manager->loop, on_queued, reconciler);
    timer_init(&reconciler->turn, manager->loop, on_turn, reconciler);
    *LIST_APPEND(&manager->reconcilers) = reconciler;
    return reconciler;
}

static void on_needed_cache(const void *before, const void *after, void *userdata) {
    if (!before && !after)
        reconciler_wake(userdata);
}

void reconciler_needs(Reconciler *reconciler, KubeCache *cache) {
    *LIST_APPEND(&reconciler->needed) = cache;
    kube_cache_subscribe(cache, on_needed_cache, reconciler);
}

static void on_followed_cache(const void *before, const void *after, void *userdata) {
    const ObjectMeta *object = after ?: before;
    if (object)
        reconciler_enqueue(userdata, object->namespace, object->name);
}

void reconciler_follows(Reconciler *reconciler, KubeCache *cache) {
    reconciler_needs(reconciler, cache);
    kube_cache_subscribe(cache, on_followed_cache, reconciler);
    reconciler_enqueue_all(reconciler, cache);
}

KubeCache *reconciler_watch(Reconciler *reconciler, const KubeKind *kind, KubeCacheChanged changed) {
    KubeCache *cache = manager_cache(reconciler->manager, kind);
    reconciler_needs(reconciler, cache);
    if (changed)
        kube_cache_subscribe(cache, changed, reconciler->userdata);
    return cache;
}

void reconciler_enqueue(Reconciler *reconciler, const char *namespace, const char *name) {
    AUTO(free) char *key = name ? kube_key(namespace, name) : NULL;
    if (key)
        queue_add(reconciler->queue, key);
}

void reconciler_enqueue_objects(Reconciler *reconciler, const KubeObjects *objects) {
    FOR_EACH(object, objects)
        on_followed_cache(NULL, *object, reconciler);
}

void reconciler_enqueue_all(Reconciler *reconciler, const KubeCache *cache) {
    MAP_FOR_EACH(entry, kube_cache_objects(cache))
        queue_add(reconciler->queue, entry->key);
}

ReconcilerStats reconciler_stats(const Reconciler *reconciler) {
    ReconcilerStats stats = reconciler->stats;
    stats.queue_depth = queue_depth(reconciler->queue);
    return stats;
}

void reconcilers_set_leading(Manager *manager, bool leading) {
    manager->leading = leading;
    FOR_EACH(reconciler, &manager->reconcilers)
        reconciler_wake(*reconciler);
}

static void reconciler_free(Reconciler *reconciler) {
    MAP_FOR_EACH(entry, &reconciler->keys)
        key_state_free(entry->value);
    map_clear(&reconciler->keys);
    queue_free(reconciler->queue);
    timer_clear(&reconciler->turn);
    free(reconciler->needed.items);
    free(reconciler);
}

void reconcilers_free(Manager *manager) {
    FOR_EACH(reconciler, &manager->reconcilers)
        reconciler_free(*reconciler);
    free(TAKE(manager->reconcilers).items);
}
