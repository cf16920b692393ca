/* The one driver: it takes keys from a queue, asks a function for each key's plan, and carries the plan out. A key is
 * never worked on twice at once, and the replies to its writes are in the caches before its next pass. */
#pragma once

#include "controller/runtime/manager.h"
#include "controller/runtime/plan.h"

typedef struct Pass {
    const char *namespace; /* NULL for a kind that has none */
    const char *name;
    Timestamp now;
    Usec monotonic;
    /* What failed in this key's previous pass, conflicts aside, so that a condition can say so. Never NULL. */
    const PlanFailures *failures;
} Pass;

/* Gathers what it needs from the caches, and hands that to a pure function that fills in the plan. */
typedef void (*ReconcileFunction)(const Pass *pass, Plan *plan, void *userdata);

/* It runs only in the leader, and only once the caches that it needs are synced. */
Reconciler *reconciler_new(Manager *manager, const char *name, ReconcileFunction function, void *userdata);
void reconciler_needs(Reconciler *reconciler, KubeCache *cache);
/* As above, and each change to an object there queues that object's own key. */
void reconciler_follows(Reconciler *reconciler, KubeCache *cache);
/* Needs the manager's cache of a kind, and returns it. `changed` gets the reconciler's userdata, and may be NULL. */
KubeCache *reconciler_watch(Reconciler *reconciler, const KubeKind *kind, KubeCacheChanged changed);

void reconciler_enqueue(Reconciler *reconciler, const char *namespace, const char *name);
void reconciler_enqueue_objects(Reconciler *reconciler, const KubeObjects *objects);
void reconciler_enqueue_all(Reconciler *reconciler, const KubeCache *cache);

typedef struct ReconcilerStats {
    const char *name;
    size_t queue_depth;
    uint64_t passes;
    uint64_t errors;
    Usec time_spent; /* from the start of each pass to its last reply */
} ReconcilerStats;

ReconcilerStats reconciler_stats(const Reconciler *reconciler);

void reconcilers_set_leading(Manager *manager, bool leading);
/* Before the manager is freed. */
void reconcilers_free(Manager *manager);
