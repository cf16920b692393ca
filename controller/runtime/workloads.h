/* Workload clusters: for each, one client and one Node cache, made from the Secret CLUSTER-kubeconfig and kept in step
 * with it. Each has connections of its own, so one that is down slows no other. */
#pragma once

#include "lib/api/node.h"
#include "lib/kube/cache.h"

typedef struct Workloads Workloads;

typedef struct Workload {
    char *key; /* NAMESPACE/CLUSTER */
    char *namespace;
    char *cluster;
    KubeClient *client; /* these two are NULL until there has been a usable Secret, and then stay the same */
    KubeCache *nodes;
    KubeBudget *budget; /* for every cache on that client */
} Workload;

/* Reports a changed Node; or, with both Nodes NULL, a change in workload_problem(). */
typedef void (*WorkloadChanged)(const Workload *workload, const Node *before, const Node *after, void *userdata);

Workloads *workloads_new(KubeClient *management, const KubeClientOptions *options);
void workloads_free(Workloads *workloads);
void workloads_subscribe(Workloads *workloads, WorkloadChanged changed, void *userdata);

/* Says which cluster `user` (any unique text, such as "host/NAMESPACE/NAME") needs from now on; a NULL `cluster` is
 * none, and gives NULL. A cluster is dropped a little after its last user has left, so free any cache of your own on
 * its client before you leave. */
const Workload *workloads_use(Workloads *workloads, const char *user, const char *namespace, const char *cluster);
const Workload *workloads_find(const Workloads *workloads, const char *key);

/* NULL while the Node cache is live; else why it is not, for a person. Borrowed. */
const char *workload_problem(const Workload *workload);
/* True until the first attempt to reach it has ended, either way: nothing is known yet, and nothing is wrong. */
bool workload_is_connecting(const Workload *workload);
