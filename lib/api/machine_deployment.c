#include "lib/api/machine_deployment.h"

/* clang-format off */
DEFINE_SCHEMA(machine_deployment_schema, MachineDeployment,
    FIELD_META(MachineDeployment),
    FIELD(MachineDeployment, cluster_name, "spec.clusterName"),
    FIELD(MachineDeployment, replicas, "spec.replicas"),
    FIELD(MachineDeployment, paused, "spec.paused"),
    FIELD(MachineDeployment, present_replicas, "status.replicas"),
    FIELD(MachineDeployment, up_to_date_replicas, "status.upToDateReplicas"),
    FIELD(MachineDeployment, phase, "status.phase"));
/* clang-format on */

const KubeKind machine_deployment_kind = {
    CAPI_API_VERSION,
    "MachineDeployment",
    "machinedeployments",
    .namespaced = true,
    .schema = &machine_deployment_schema,
};
