/* Metrics of hosts and operations, from the caches. Only the leader gives them, so that none is counted twice. */
#pragma once

#include "controller/runtime/manager.h"
#include "lib/http/metrics.h"

typedef struct FleetMetrics FleetMetrics;

/* It shares the host reconciler's caches, so make it after that. free() it once the loop has ended. */
FleetMetrics *fleet_metrics_new(Manager *manager);
/* Last in a response: the hosts follow piece by piece. */
void fleet_metrics_write(HttpResponse *response, const FleetMetrics *fleet);
