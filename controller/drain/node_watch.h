/* Watches the pods and volumes of one Node, for as long as it is being emptied. */
#pragma once

#include "controller/drain/drain.h"
#include "controller/runtime/reconciler.h"

typedef struct NodeWatch NodeWatch;

/* Each change there queues `object` in `reconciler`. Free it before the workload's client. */
NodeWatch *node_watch_new(KubeClient *client, const char *node_name, bool with_volumes, Reconciler *reconciler,
                          const ObjectMeta *object);
bool node_watch_is_of(const NodeWatch *watch, const char *node_name);
/* Borrowed until control returns to the event loop. */
NodeContents node_watch_contents(NodeWatch *watch);
void node_watch_free(NodeWatch *watch);
