/* What the reconcilers share: options, the client, one cache for each kind, and the workload clusters. */
#pragma once

#include "controller/runtime/workloads.h"

typedef struct ManagerOptions {
    const char *namespace; /* NULL: all */
    const char *watch_filter;
    StringList link_namespaces;
    KubeClientOptions client;
} ManagerOptions;

typedef struct Reconciler Reconciler;

typedef struct Manager {
    sd_event *loop;
    const ManagerOptions *options;
    KubeClient *client;
    KubeClient *heartbeat_client; /* on a connection of its own, which is read in batches */
    Workload own_cluster;         /* has only the client */
    Workloads *workloads;
    LIST_OF(KubeCache *) caches;
    LIST_OF(KubeKind *) copied_kinds;
    LIST_OF(Reconciler *) reconcilers; /* these two are kept by reconciler.c */
    bool leading;
    char *logged_problem;
} Manager;

/* Borrows the options. Freeing it calls no subscriber and reads no subscriber's state; but a kind must outlive it, and
 * a cache on one of its clients must not. */
Manager *manager_new(sd_event *loop, const KubeConfig *config, const ManagerOptions *options);
/* Why a cache is not live, or NULL if all are; borrowed. A kind that was learnt of at run time does not count,
 * nor one that the server lacks and that hosts can do without. */
const char *manager_problem(const Manager *manager);
void manager_free(Manager *manager);

/* The shared cache of a kind, within --namespace; the first call starts it. A kind
 * whose CRD is absent is not synced, has problem_status 404, and is picked up as soon as the CRD appears. */
KubeCache *manager_cache(Manager *manager, const KubeKind *kind);

/* For a kind that is learnt of at run time: a copy that lives as long as the caches do. */
const KubeKind *manager_copy_kind(Manager *manager, const KubeKind *kind);

/* Whether --watch-filter lets this controller act on the object. */
bool manager_handles(const Manager *manager, const ObjectMeta *object);
