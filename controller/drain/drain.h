/* Emptying a Node of its pods and volumes. */
#pragma once

#include "controller/runtime/plan.h"
#include "lib/api/node.h"
#include "lib/api/pod.h"
#include "lib/kube/cache.h"

/* What is on a Node. */
typedef struct NodeContents {
    bool known;
    const char *problem;     /* why it is not known; NULL while it is being read */
    KubeObjects pods;        /* on the Node */
    KubeObjects attachments; /* VolumeAttachments to the Node */
    KubeObjects volumes;     /* the PersistentVolumes that those and the Node name */
} NodeContents;

typedef struct DrainView {
    Timestamp now;
    const PlanFailures *failures;
    const char *workload; /* NULL for the controller's own cluster */
    const Node *node;
    NodeContents contents;
} DrainView;

/* Each returns what is still awaited (allocated), or NULL if nothing is. The last two need known contents. */
char *drain_awaited_contents(const NodeContents *contents);
char *drain_plan_evictions(const DrainView *view, Plan *plan);
char *drain_awaited_volumes(const DrainView *view);
