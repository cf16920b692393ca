/* Keeps some of a host's labels on its Node. Which of a Node's labels are ours is noted on the host: a kubelet can
 * write its Node's annotations, and could then have any label removed. */
#pragma once

#include "controller/link/link.h"

/* `keys` is the FerruleCluster's spec.nodeLabels. */
void node_labels_plan(Plan *plan, const LinkView *view, const Node *node, const StringList *keys);

/* The keys under which the Node has someone else's value; allocated, or NULL. `keys` may be NULL. */
char *node_labels_find_conflicts(const Host *host, const Node *node, const StringList *keys);
