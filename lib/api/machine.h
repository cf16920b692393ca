/* Cluster API's Machine, v1beta2. */
#pragma once

#include "lib/api/cluster.h"
#include "lib/api/node.h"

#define MACHINE_FINALIZER "machine." CAPI_GROUP
#define LABEL_CONTROL_PLANE CAPI_PREFIX "control-plane"
#define ANNOTATION_SKIP_REMEDIATION CAPI_PREFIX "skip-remediation"

typedef struct MachineAddress {
    char *type; /* Hostname, InternalIP, ExternalIP, InternalDNS or ExternalDNS */
    char *address;
} MachineAddress;
DECLARE_SCHEMA(machine_address, MachineAddress)
typedef LIST_OF(MachineAddress) MachineAddressList;

typedef struct ReadinessGate {
    char *condition_type;
    char *polarity; /* "Negative": the condition must be False */
} ReadinessGate;

typedef struct MachineSpec {
    char *cluster_name;
    ContractRef *bootstrap_config;
    char *data_secret_name; /* may be "", which is set, and names no Secret */
    ContractRef infrastructure;
    char *version;
    char *provider_id;
    char *failure_domain;
    int64_t min_ready_seconds;
    LIST_OF(ReadinessGate) readiness_gates;
    /* 0 is no limit. */
    int64_t drain_timeout_seconds;
    int64_t volume_detach_timeout_seconds;
    OptionalInt node_deletion_timeout_seconds;
} MachineSpec;

typedef enum MachinePhase {
    MACHINE_PHASE_UNSET,
    MACHINE_PHASE_PENDING,
    MACHINE_PHASE_PROVISIONING,
    MACHINE_PHASE_PROVISIONED,
    MACHINE_PHASE_RUNNING,
    MACHINE_PHASE_DELETING,
} MachinePhase;
extern const char *const machine_phase_names[];

typedef struct MachineStatus {
    MachinePhase phase;
    Timestamp last_updated;
    bool bootstrap_data_created;
    bool infrastructure_provisioned;
    char *node_name;
    NodeInfo *node_info;
    MachineAddressList addresses;
    char *failure_domain;
    Timestamp drain_started;
    Timestamp volume_detach_started;
    ConditionList conditions;
    int64_t observed_generation;
} MachineStatus;
DECLARE_SCHEMA(machine_status, MachineStatus)

typedef struct Machine {
    ObjectMeta meta;
    MachineSpec spec;
    MachineStatus status;
} Machine;
DECLARE_SCHEMA(machine, Machine)
extern const KubeKind machine_kind;

bool machine_is_control_plane(const Machine *machine);
/* Whether it is being deleted, and its drain and its hooks are behind it. */
bool machine_deletion_has_reached_infrastructure(const Machine *machine);

/* A cache index: NAMESPACE/CLUSTER. */
char *machine_index_by_cluster(const void *machine);
