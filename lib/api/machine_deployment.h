/* Cluster API's MachineDeployment, v1beta2. Only the number of Machines that it wants is read. */
#pragma once

#include "lib/api/cluster.h"

typedef struct MachineDeployment {
    ObjectMeta meta;
    char *cluster_name;
    int64_t replicas;
} MachineDeployment;
extern const KubeKind machine_deployment_kind;
