#include "lib/api/machine_deployment.h"

/* clang-format off */
static DEFINE_SCHEMA(machine_deployment_schema, MachineDeployment,
    FIELD_META(MachineDeployment),
    FIELD(MachineDeployment, cluster_name, "spec.clusterName"),
    FIELD(MachineDeployment, replicas, "spec.replicas"));
/* clang-format on */

const KubeKind machine_deployment_kind = {
    CAPI_API_VERSION,
    "MachineDeployment",
    "machinedeployments",
    .namespaced = true,
    .schema = &machine_deployment_schema,
};
