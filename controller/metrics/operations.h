/* Metrics of the operations, summed by namespace, kind and phase: their names never come twice, and make no label. */
#pragma once

#include "controller/runtime/manager.h"
#include "lib/http/metrics.h"

/* Only the leader gives samples, so that none is counted twice. */
void operation_metrics_write(Metrics *metrics, const Manager *manager, const KubeCache *operations);
