#include "lib/api/ferrule_cluster.h"

/* clang-format off */
static DEFINE_SCHEMA(network_schema, Network,
    FIELD(Network, name, "name"),
    FIELD(Network, cidr, "cidr"));

DEFINE_SCHEMA(ferrule_cluster_spec_schema, FerruleClusterSpec,
    FIELD_STRUCT(FerruleClusterSpec, endpoint, "controlPlaneEndpoint", api_endpoint_schema),
    FIELD_LIST(FerruleClusterSpec, networks, "networks", network_schema),
    FIELD(FerruleClusterSpec, failure_domain_label, "failureDomainLabel"),
    FIELD(FerruleClusterSpec, control_plane_failure_domains, "controlPlaneFailureDomains"),
    FIELD(FerruleClusterSpec, node_labels, "nodeLabels"));

DEFINE_SCHEMA(ferrule_cluster_status_schema, FerruleClusterStatus,
    FIELD_ALWAYS(FerruleClusterStatus, provisioned, "initialization.provisioned"),
    FIELD_LIST(FerruleClusterStatus, failure_domains, "failureDomains", failure_domain_schema),
    FIELD_LIST(FerruleClusterStatus, conditions, "conditions", condition_schema),
    FIELD(FerruleClusterStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(ferrule_cluster_schema, FerruleCluster,
    FIELD_META(FerruleCluster),
    FIELD_STRUCT(FerruleCluster, spec, "spec", ferrule_cluster_spec_schema),
    FIELD_STRUCT(FerruleCluster, status, "status", ferrule_cluster_status_schema));
/* clang-format on */

const KubeKind ferrule_cluster_kind = {
    FERRULE_API_VERSION, "FerruleCluster", "ferruleclusters", .namespaced = true, .schema = &ferrule_cluster_schema,
};

bool ferrule_cluster_allows_control_plane_in(const FerruleClusterSpec *spec, const char *domain) {
    const StringList *allowed = &spec->control_plane_failure_domains;
    return allowed->count == 0 || (domain && string_list_contains(allowed, domain));
}
