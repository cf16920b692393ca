/* Watches the pods and volumes of one Node, for as long as it is being emptied. */
#pragma once

#include "controller/drain/drain.h"
#include "controller/runtime/reconciler.h"

typedef struct NodeWatch NodeWatch;

/* Each change there queues `object` in `reconciler`. Free it before the workload's client. Volumes are watched only
 * with `volume_watches`, a map that starts empty and that all Nodes share. */
NodeWatch *node_watch_new(const Workload *cluster, const char *node_name, Map *volume_watches, Reconciler *reconciler,
                          const ObjectMeta *object);
bool node_watch_is_of(const NodeWatch *watch, const char *node_name);
/* Borrowed until control returns to the event loop. */
NodeContents node_watch_contents(NodeWatch *watch, const Node *node);
void node_watch_free(NodeWatch *watch);
