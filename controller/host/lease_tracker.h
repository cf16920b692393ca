/* Follows all hosts' Leases, and queues a host only when its heartbeat has news: a routine beat costs no pass. */
#pragma once

#include "controller/host/heartbeat.h"
#include "controller/runtime/reconciler.h"

typedef struct LeaseTracker LeaseTracker;

LeaseTracker *lease_tracker_new(Manager *manager, Reconciler *host_reconciler);
/* For a pass, with the host's Lease or NULL. The host is queued again when the result may no longer hold, unless its
 * `valid_for` leaves that to the pass. */
HeartbeatStatus lease_tracker_judge(LeaseTracker *tracker, const Lease *lease, Usec now);
void lease_tracker_free(LeaseTracker *tracker);
