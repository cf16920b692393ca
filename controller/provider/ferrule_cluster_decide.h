/* The decision on a FerruleCluster. There is nothing to build or tear down, so it has no finalizer. Pure. */
#pragma once

#include "controller/provider/resolve.h"
#include "controller/runtime/plan.h"

/* `owner` may be NULL. `hosts` are those of its namespace. */
void ferrule_cluster_decide(Plan *plan, const FerruleCluster *self, const Cluster *owner, const CandidateList *hosts,
                            Timestamp now);
