/* What shows on any host that a cluster has been there, by the names that distributions and CNI plugins use. */
#pragma once

#include "lib/base/schema.h"

#define CNI_CONFIGURATION_FOLDER "/etc/cni/net.d"
#define POD_LOG_FOLDER "/var/log/pods"

typedef struct Traces {
    StringList blocking;       /* it stops a join, joins the host to its last cluster, or is that cluster at work */
    StringList network;        /* CNI plugins' interfaces and credentials, which a site could also have put there */
    StringList other_networks; /* other container tools' CNI configurations, which a kubelet would take too */
    bool pod_logs;
    StringList data; /* of volumes and storage systems, which somebody may want */
} Traces;
DECLARE_SCHEMA(traces, Traces)

Traces traces_find(void);
