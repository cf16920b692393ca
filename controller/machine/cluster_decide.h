/* The decision about one Cluster: as much of it as its Machines need. */
#pragma once

#include "controller/machine/reference.h"

#define CLUSTER_FINALIZER "cluster." CAPI_GROUP

/* All of it is borrowed. */
typedef struct CoreClusterView {
    Timestamp now;
    const PlanFailures *failures;
    const Cluster *cluster;
    Reference infrastructure;
    KubeObjects machines;
} CoreClusterView;

void core_cluster_decide(const CoreClusterView *view, Plan *plan);
