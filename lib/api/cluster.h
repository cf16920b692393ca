/* Cluster API's Cluster, v1beta2, and what it shares with Machines and with providers' objects. */
#pragma once

#include "lib/api/condition.h"
#include "lib/api/names.h"
#include "lib/kube/meta.h"

#define CAPI_API_VERSION CAPI_GROUP "/v1beta2"
#define ANNOTATION_PAUSED CAPI_PREFIX "paused"
#define ANNOTATION_DELETE_FOR_MOVE "clusterctl." CAPI_PREFIX "delete-for-move"

#define CAPI_CONDITION_AVAILABLE "Available"
#define CAPI_CONDITION_READY "Ready"
#define CAPI_CONDITION_BOOTSTRAP_READY "BootstrapConfigReady"
#define CAPI_CONDITION_INFRASTRUCTURE_READY "InfrastructureReady"
#define CAPI_CONDITION_NODE_READY "NodeReady"
#define CAPI_CONDITION_NODE_HEALTHY "NodeHealthy"
#define CAPI_CONDITION_CONTROL_PLANE_INITIALIZED "ControlPlaneInitialized"
#define CAPI_CONDITION_PAUSED "Paused"
#define CAPI_CONDITION_UPDATING "Updating"
#define CAPI_CONDITION_DELETING "Deleting"

/* Names an object in the same namespace. The labels of its CRD say which version to use. */
typedef struct ContractRef {
    char *api_group;
    char *kind;
    char *name;
} ContractRef;
DECLARE_SCHEMA(contract_ref, ContractRef)

/* `ref` may be NULL. */
bool contract_ref_is_of_kind(const ContractRef *ref, const KubeKind *kind);

typedef struct ApiEndpoint {
    char *host;
    int64_t port;
} ApiEndpoint;
DECLARE_SCHEMA(api_endpoint, ApiEndpoint)

bool api_endpoint_is_complete(const ApiEndpoint *endpoint);

typedef struct FailureDomain {
    char *name;
    OptionalBool control_plane;
    StringMap attributes;
} FailureDomain;
DECLARE_SCHEMA(failure_domain, FailureDomain)
typedef LIST_OF(FailureDomain) FailureDomainList;

typedef struct ClusterSpec {
    bool paused;
    ApiEndpoint endpoint;
    ContractRef *infrastructure;
    ContractRef *control_plane;
    char *class_name; /* of its topology */
} ClusterSpec;

typedef enum ClusterPhase {
    CLUSTER_PHASE_UNSET,
    CLUSTER_PHASE_PENDING,
    CLUSTER_PHASE_PROVISIONING,
    CLUSTER_PHASE_PROVISIONED,
    CLUSTER_PHASE_DELETING,
} ClusterPhase;
extern const char *const cluster_phase_names[];

typedef struct ClusterStatus {
    ClusterPhase phase;
    bool infrastructure_provisioned;
    int64_t control_plane_replicas; /* how many its control plane wants */
    int64_t control_plane_present_replicas;
    FailureDomainList failure_domains;
    ConditionList conditions;
    int64_t observed_generation;
} ClusterStatus;
DECLARE_SCHEMA(cluster_status, ClusterStatus)

typedef struct Cluster {
    ObjectMeta meta;
    ClusterSpec spec;
    ClusterStatus status;
} Cluster;
DECLARE_SCHEMA(cluster, Cluster)
extern const KubeKind cluster_kind;

/* Whether the object has the annotation, with any value, or its Cluster has spec.paused. `cluster` may be NULL. */
bool cluster_pauses(const Cluster *cluster, const ObjectMeta *object);

/* A cache index for any kind: NAMESPACE/CLUSTER, from the label cluster.x-k8s.io/cluster-name. */
char *cluster_index_by_label(const void *object);
