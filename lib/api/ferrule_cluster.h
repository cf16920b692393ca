/* FerruleCluster: a Cluster's endpoint, the networks that its machines' ports name, and its failure domains. */
#pragma once

#include "lib/api/cluster.h"

#define FERRULE_CLUSTER_CONDITION_READY "Ready"

typedef struct Network {
    char *name;
    char *cidr;
} Network;

typedef struct FerruleClusterSpec {
    ApiEndpoint endpoint;
    LIST_OF(Network) networks;
    char *failure_domain_label;
    StringList control_plane_failure_domains; /* empty for all */
    StringList node_labels;
} FerruleClusterSpec;
DECLARE_SCHEMA(ferrule_cluster_spec, FerruleClusterSpec)

typedef struct FerruleClusterStatus {
    bool provisioned;
    FailureDomainList failure_domains;
    ConditionList conditions;
    int64_t observed_generation;
} FerruleClusterStatus;
DECLARE_SCHEMA(ferrule_cluster_status, FerruleClusterStatus)

typedef struct FerruleCluster {
    ObjectMeta meta;
    FerruleClusterSpec spec;
    FerruleClusterStatus status;
} FerruleCluster;
DECLARE_SCHEMA(ferrule_cluster, FerruleCluster)
extern const KubeKind ferrule_cluster_kind;

/* `domain` may be NULL. */
bool ferrule_cluster_allows_control_plane_in(const FerruleClusterSpec *spec, const char *domain);
