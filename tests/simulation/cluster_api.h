/* The model of Cluster API's Machine controller: a deleted Machine drains its Node, deletes its FerruleMachine, and
 * goes once that has. A pause stops it. */
#pragma once

#include "lib/base/alloc.h"

void cluster_api_start(void);
void cluster_api_stop(void);
/* For whoever has changed a Machine or the Cluster. */
void cluster_api_nudge(void);
bool cluster_api_is_paused(void);
