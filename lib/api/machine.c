#include "lib/api/machine.h"

const char *const machine_phase_names[] = {"", "Pending", "Provisioning", "Provisioned", "Running", "Deleting", NULL};

/* clang-format off */
DEFINE_SCHEMA(machine_address_schema, MachineAddress,
    FIELD(MachineAddress, type, "type"),
    FIELD(MachineAddress, address, "address"));

static DEFINE_SCHEMA(readiness_gate_schema, ReadinessGate,
    FIELD(ReadinessGate, condition_type, "conditionType"),
    FIELD(ReadinessGate, polarity, "polarity"));

static DEFINE_SCHEMA(machine_spec_schema, MachineSpec,
    FIELD(MachineSpec, cluster_name, "clusterName"),
    FIELD_POINTER(MachineSpec, bootstrap_config, "bootstrap.configRef", contract_ref_schema),
    FIELD(MachineSpec, data_secret_name, "bootstrap.dataSecretName"),
    FIELD_STRUCT(MachineSpec, infrastructure, "infrastructureRef", contract_ref_schema),
    FIELD(MachineSpec, version, "version"),
    FIELD(MachineSpec, provider_id, "providerID"),
    FIELD(MachineSpec, failure_domain, "failureDomain"),
    FIELD(MachineSpec, min_ready_seconds, "minReadySeconds"),
    FIELD_LIST(MachineSpec, readiness_gates, "readinessGates", readiness_gate_schema),
    FIELD(MachineSpec, drain_timeout_seconds, "deletion.nodeDrainTimeoutSeconds"),
    FIELD(MachineSpec, volume_detach_timeout_seconds, "deletion.nodeVolumeDetachTimeoutSeconds"),
    FIELD(MachineSpec, node_deletion_timeout_seconds, "deletion.nodeDeletionTimeoutSeconds"));

DEFINE_SCHEMA(machine_status_schema, MachineStatus,
    FIELD_ENUM(MachineStatus, phase, "phase", machine_phase_names),
    FIELD(MachineStatus, last_updated, "lastUpdated"),
    FIELD(MachineStatus, bootstrap_data_created, "initialization.bootstrapDataSecretCreated"),
    FIELD(MachineStatus, infrastructure_provisioned, "initialization.infrastructureProvisioned"),
    FIELD(MachineStatus, node_name, "nodeRef.name"),
    FIELD_POINTER(MachineStatus, node_info, "nodeInfo", node_info_schema),
    FIELD_LIST(MachineStatus, addresses, "addresses", machine_address_schema),
    FIELD(MachineStatus, failure_domain, "failureDomain"),
    FIELD(MachineStatus, drain_started, "deletion.nodeDrainStartTime"),
    FIELD(MachineStatus, volume_detach_started, "deletion.waitForNodeVolumeDetachStartTime"),
    FIELD_LIST(MachineStatus, conditions, "conditions", condition_schema),
    FIELD(MachineStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(machine_schema, Machine,
    FIELD_META(Machine),
    FIELD_STRUCT(Machine, spec, "spec", machine_spec_schema),
    FIELD_STRUCT(Machine, status, "status", machine_status_schema));
/* clang-format on */

const KubeKind machine_kind = {CAPI_API_VERSION, "Machine", "machines", .namespaced = true, .schema = &machine_schema};

bool machine_is_control_plane(const Machine *machine) {
    return meta_label(&machine->meta, LABEL_CONTROL_PLANE);
}

bool machine_deletion_has_reached_infrastructure(const Machine *machine) {
    Reason stage = condition_reason(conditions_find(&machine->status.conditions, CAPI_CONDITION_DELETING));
    return meta_is_deleting(&machine->meta) &&
           (stage == REASON_WaitingForInfrastructureDeletion || stage == REASON_WaitingForBootstrapDeletion ||
            stage == REASON_DeletingNode || stage == REASON_DeletionCompleted);
}

char *machine_index_by_cluster(const void *object) {
    const Machine *machine = object;
    return machine->spec.cluster_name ? kube_key(machine->meta.namespace, machine->spec.cluster_name) : NULL;
}
