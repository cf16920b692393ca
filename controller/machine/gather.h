/* One pass: gathers a view from the caches, has it decided on, and keeps the watches that the decision needs. */
#pragma once

#include "controller/machine/handover.h"
#include "controller/machine/resolver.h"

typedef struct MachineController {
    Manager *manager;
    KubeCache *machines;
    KubeCache *clusters;
    KubeCache *namespaces;
    KubeCache *secrets; /* their names alone */
    Resolver resolver;
    Handover *handover;
    Reconciler *machine_reconciler;
    Reconciler *cluster_reconciler;
    Map node_watches; /* NAMESPACE/MACHINE -> NodeWatch */
    Map volume_watches;
    Map outages; /* NAMESPACE/CLUSTER -> Usec, when its Nodes were first missed */
} MachineController;

/* The two ReconcileFunctions. */
void machine_controller_pass_machine(const Pass *pass, Plan *plan, void *userdata);
void machine_controller_pass_cluster(const Pass *pass, Plan *plan, void *userdata);
