/* Carries out the order for logs. It changes nothing on the host and keeps no record, so it waits for no other work,
 * and needs no state folder that can be written. */
#pragma once

#include "agent/exec/executor.h"
#include "lib/api/work.h"
#include "lib/kube/client.h"

typedef struct LogsLane LogsLane;

/* `look` is borrowed, and is started when the report may have changed. */
LogsLane *logs_lane_new(const Executor *executor, const char *state_dir, Timer *look);
void logs_lane_free(LogsLane *lane);

/* The order may be NULL, and is copied, as is the namespace. `client` is borrowed until the next call. */
void logs_lane_set_order(LogsLane *lane, const WorkOrder *order, bool provisioning, KubeClient *client,
                         const char *namespace);

/* Its `id` is NULL without an order. */
const WorkResult *logs_lane_report(const LogsLane *lane);
/* Whether the report has changed since the last call. */
bool logs_lane_take_news(LogsLane *lane);
