/* Everything that a decision about one Machine is made from. All of it is borrowed. */
#pragma once

#include "controller/drain/drain.h"
#include "controller/machine/reference.h"

typedef struct WorkloadView {
    const char *key;     /* NULL until the Cluster's infrastructure is provisioned */
    bool connecting;     /* nothing is known yet */
    const char *problem; /* NULL if its Nodes are known */
    Usec outage;         /* how long there has been a problem */
} WorkloadView;

typedef struct MachineView {
    Timestamp now;
    const PlanFailures *failures;
    const Machine *machine;
    const Cluster *cluster; /* NULL if it does not exist */
    Reference infrastructure;
    Reference bootstrap;
    bool data_secret_missing;
    bool namespace_terminating;
    bool control_plane_remains; /* some control-plane Machine is not being deleted; only known during a deletion */

    WorkloadView workload;
    KubeObjects nodes;    /* those with the Machine's providerID */
    const Node *node;     /* the only one, or the one that nodeRef names */
    const Machine *rival; /* another Machine that `node` already serves */
    NodeContents contents;
} MachineView;
