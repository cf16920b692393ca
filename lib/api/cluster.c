#include "lib/api/cluster.h"

#include "lib/base/text.h"

const char *const cluster_phase_names[] = {"", "Pending", "Provisioning", "Provisioned", "Deleting", NULL};

/* clang-format off */
DEFINE_SCHEMA(contract_ref_schema, ContractRef,
    FIELD(ContractRef, api_group, "apiGroup"),
    FIELD(ContractRef, kind, "kind"),
    FIELD(ContractRef, name, "name"));

DEFINE_SCHEMA(api_endpoint_schema, ApiEndpoint,
    FIELD(ApiEndpoint, host, "host"),
    FIELD(ApiEndpoint, port, "port"));

DEFINE_SCHEMA(failure_domain_schema, FailureDomain,
    FIELD(FailureDomain, name, "name"),
    FIELD(FailureDomain, control_plane, "controlPlane"),
    FIELD(FailureDomain, attributes, "attributes"));

static DEFINE_SCHEMA(cluster_spec_schema, ClusterSpec,
    FIELD(ClusterSpec, paused, "paused"),
    FIELD_STRUCT(ClusterSpec, endpoint, "controlPlaneEndpoint", api_endpoint_schema),
    FIELD_POINTER(ClusterSpec, infrastructure, "infrastructureRef", contract_ref_schema),
    FIELD_POINTER(ClusterSpec, control_plane, "controlPlaneRef", contract_ref_schema),
    FIELD(ClusterSpec, class_name, "topology.classRef.name"));

DEFINE_SCHEMA(cluster_status_schema, ClusterStatus,
    FIELD_ENUM(ClusterStatus, phase, "phase", cluster_phase_names),
    FIELD(ClusterStatus, infrastructure_provisioned, "initialization.infrastructureProvisioned"),
    FIELD(ClusterStatus, control_plane_replicas, "controlPlane.desiredReplicas"),
    FIELD(ClusterStatus, control_plane_present_replicas, "controlPlane.replicas"),
    FIELD_LIST(ClusterStatus, failure_domains, "failureDomains", failure_domain_schema),
    FIELD_LIST(ClusterStatus, conditions, "conditions", condition_schema),
    FIELD(ClusterStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(cluster_schema, Cluster,
    FIELD_META(Cluster),
    FIELD_STRUCT(Cluster, spec, "spec", cluster_spec_schema),
    FIELD_STRUCT(Cluster, status, "status", cluster_status_schema));
/* clang-format on */

const KubeKind cluster_kind = {CAPI_API_VERSION, "Cluster", "clusters", .namespaced = true, .schema = &cluster_schema};

bool contract_ref_is_of_kind(const ContractRef *ref, const KubeKind *kind) {
    if (!ref || !ref->api_group || !streq(ref->kind, kind->name))
        return false;
    const char *version = text_after_prefix(kind->api_version, ref->api_group);
    return version && version[0] == '/';
}

bool api_endpoint_is_complete(const ApiEndpoint *endpoint) {
    return !text_is_empty(endpoint->host) && endpoint->port != 0;
}

bool cluster_pauses(const Cluster *cluster, const ObjectMeta *object) {
    return (cluster && cluster->spec.paused) || meta_annotation(object, ANNOTATION_PAUSED);
}

char *cluster_index_by_label(const void *object) {
    const ObjectMeta *meta = object;
    const char *cluster = meta_label(meta, LABEL_CLUSTER_NAME);
    return cluster ? kube_key(meta->namespace, cluster) : NULL;
}
