/* Ferrule's own cordon, which carries an annotation so that nobody else's is ever lifted. */
#pragma once

#include "controller/drain/drain.h"
#include "lib/api/host.h"

/* Cordons and evicts. Returns what is still awaited (allocated), or NULL once the Node is empty. */
char *cordon_plan_drain(Plan *plan, const DrainView *view);
/* Cordons it again if someone has uncordoned it. Returns whether it is cordoned. */
bool cordon_plan(Plan *plan, const Node *node, const char *workload);
bool cordon_is_ours(const Node *node);
/* `host` is as the cache has it, and NULL if there is none of that name: a stale cache must not lift a cordon. */
void cordon_plan_lift(Plan *plan, const Node *node, const char *workload, const char *namespace, const char *name,
                      const Host *host);

bool host_wants_drain(const Host *host);
