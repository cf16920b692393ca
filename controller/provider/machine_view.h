/* All that is known when a FerruleMachine is decided on. Whatever is missing is NULL. */
#pragma once

#include "controller/provider/backoff.h"
#include "controller/provider/pool.h"
#include "controller/runtime/reconciler.h"

/* An object whose deletion cascades to machines: their namespace, or the CRD of one of their kinds. */
typedef struct CascadeSource {
    const KubeKind *kind;
    const ObjectMeta *meta;
} CascadeSource;
#define MAX_CASCADE_SOURCES 4

typedef struct FerruleMachineView {
    const Pass *pass;
    const FerruleMachine *self;
    const Machine *owner;
    const char *cluster_name;
    const Cluster *cluster;
    const FerruleCluster *ferrule_cluster;
    Candidate recorded; /* the host in its annotation */
    Candidate named;    /* the host in its spec.hostName */
    CascadeSource cascade_sources[MAX_CASCADE_SOURCES];
    /* These three only while it holds no host. */
    const char *group;
    Backoff backoff;
    bool group_holds_hosts;
    Map *lun_hosts; /* see Demand */

    const char *fresh_id; /* for an assignment, if one is made */
    /* Called once at most, when the machine is ready for a host and names none. */
    Choice (*choose)(const Demand *demand, void *userdata);
    void *userdata;
} FerruleMachineView;

/* The recorded host's assignment, if it is the one that the machine has recorded. */
const Assignment *view_held_assignment(const FerruleMachineView *view);
/* The control plane's address, or NULL. */
const char *view_endpoint(const FerruleMachineView *view);
bool view_is_control_plane(const FerruleMachineView *view);
/* The machine must have an owner. */
bool view_reuses_host(const FerruleMachineView *view);
