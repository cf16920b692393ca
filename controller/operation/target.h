/* A host as an operation sees it: its report, its Node, and the rest of its cluster's control plane. */
#pragma once

#include "controller/operation/turn.h"
#include "controller/runtime/manager.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/report.h"

typedef struct TargetCaches {
    Manager *manager;
    KubeCache *hosts;
    KubeCache *reports;
    KubeCache *own_nodes;
} TargetCaches;

/* All is borrowed, but for the list of peers. */
typedef struct Target {
    const Host *host;           /* NULL if there is none, and then so is the rest */
    const ReportStatus *report; /* NULL unless the host's present user has written it */
    const char *workload;       /* NULL for the controller's own cluster */
    const Workload *cluster;    /* the same, while its Nodes can be seen */
    const char *blindness;      /* why a Node that it may have cannot be seen now, or NULL */
    bool is_connecting;         /* that is only for the moment */
    const Node *node;

    bool is_control_plane;
    KubeObjects peers;     /* the other control-plane hosts of its cluster */
    const Node *down_peer; /* another control-plane Node that is not Ready, while its own is */
} Target;

Target target_find(const TargetCaches *caches, const char *namespace, const char *name);
void target_clear(Target *target);
DEFINE_AUTO_CLEAR(Target, target_clear)

/* The FerruleMachine that holds the host, if its Machine asks for that version and lets us install it; else NULL. */
const FerruleMachine *target_machine_wanting(const TargetCaches *caches, const Host *host, const char *version);

bool target_is_connected(const Target *target);
bool node_is_ready(const Node *node);
