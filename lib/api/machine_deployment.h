/* Cluster API's MachineDeployment, v1beta2. Little more than its numbers of Machines is read. */
#pragma once

#include "lib/api/cluster.h"

#define LABEL_DEPLOYMENT_NAME CAPI_PREFIX "deployment-name"

typedef struct MachineDeployment {
    ObjectMeta meta;
    char *cluster_name;
    int64_t replicas;
    bool paused;
    int64_t present_replicas;
    int64_t up_to_date_replicas;
    char *phase;
} MachineDeployment;
extern const Schema machine_deployment_schema;
extern const KubeKind machine_deployment_kind;
