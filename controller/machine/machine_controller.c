/* Which changes concern which Machines and Clusters. Nothing is polled. */
#include "controller/machine/machine_controller.h"

#include "controller/drain/node_watch.h"
#include "controller/machine/gather.h"
#include "lib/api/core.h"
#include "lib/base/text.h"

/* Enough to tell that a Secret exists. Their contents are never asked for. */
static DEFINE_SCHEMA(secret_name_schema, ObjectMeta, FIELD(ObjectMeta, name, "metadata.name"),
                     FIELD(ObjectMeta, namespace, "metadata.namespace"),
                     FIELD(ObjectMeta, resource_version, "metadata.resourceVersion"));
static const KubeKind secret_name_kind = {
    "v1", "Secret", "secrets", .namespaced = true, .schema = &secret_name_schema, .metadata_only = true,
};

/* These indexes leave the kind out: waking the owner of a namesake costs one idle pass. */
static char *key_in_namespace_of(const void *object, const char *name) {
    return name ? kube_key(((const ObjectMeta *)object)->namespace, name) : NULL;
}

static char *index_by_infrastructure(const void *machine) {
    return key_in_namespace_of(machine, ((const Machine *)machine)->spec.infrastructure.name);
}

static char *index_by_bootstrap_config(const void *machine) {
    const ContractRef *ref = ((const Machine *)machine)->spec.bootstrap_config;
    return ref ? key_in_namespace_of(machine, ref->name) : NULL;
}

static char *index_by_awaited_secret(const void *object) {
    const Machine *machine = object;
    return machine->status.infrastructure_provisioned ? NULL
                                                      : key_in_namespace_of(machine, machine->spec.data_secret_name);
}

static char *index_by_provider_id(const void *machine) {
    return xstrdup(((const Machine *)machine)->spec.provider_id);
}

static char *index_by_unidentified_node(const void *object) {
    const Machine *machine = object;
    return machine->spec.provider_id ? NULL : xstrdup(machine->status.node_name);
}

static char *index_cluster_by_infrastructure(const void *cluster) {
    const ContractRef *ref = ((const Cluster *)cluster)->spec.infrastructure;
    return ref ? key_in_namespace_of(cluster, ref->name) : NULL;
}

static void wake_machines(MachineController *controller, KubeIndex index, const char *value) {
    reconciler_enqueue_objects(controller->machine_reconciler, kube_cache_find(controller->machines, index, value));
}

static void wake_all(void *userdata) {
    MachineController *controller = userdata;
    reconciler_enqueue_all(controller->cluster_reconciler, controller->clusters);
    reconciler_enqueue_all(controller->machine_reconciler, controller->machines);
}

static void on_crd(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    wake_all(userdata);
}

static void on_provider_object(const void *before, const void *after, void *userdata) {
    MachineController *controller = userdata;
    const ObjectMeta *object = after ?: before;
    if (!object) {
        wake_all(controller);
        return;
    }
    AUTO(free) char *key = kube_key(object->namespace, object->name);
    wake_machines(controller, index_by_infrastructure, key);
    wake_machines(controller, index_by_bootstrap_config, key);
    reconciler_enqueue_objects(controller->cluster_reconciler,
                               kube_cache_find(controller->clusters, index_cluster_by_infrastructure, key));
}

static void on_secret(const void *before, const void *after, void *userdata) {
    const ObjectMeta *secret = after ?: before;
    if (!secret || (before && after))
        return;
    AUTO(free) char *key = kube_key(secret->namespace, secret->name);
    wake_machines(userdata, index_by_awaited_secret, key);
}

static void on_cluster(const void *before, const void *after, void *userdata) {
    const ObjectMeta *cluster = after ?: before;
    if (!cluster)
        return;
    AUTO(free) char *key = kube_key(cluster->namespace, cluster->name);
    wake_machines(userdata, machine_index_by_cluster, key);
}

static bool is_present(const Machine *machine) {
    return machine && !meta_is_deleting(&machine->meta);
}

static void on_machine(const void *before, const void *after, void *userdata) {
    MachineController *controller = userdata;
    const Machine *machine = after ?: before;
    if (!machine)
        return;
    if (!before || !after || machine_is_control_plane(machine))
        reconciler_enqueue(controller->cluster_reconciler, machine->meta.namespace, machine->spec.cluster_name);
    if (!is_present(before) || is_present(after))
        return;

    /* Its going can free a Node for another Machine, or leave the cluster with no control plane to drain for. */
    wake_machines(controller, index_by_provider_id, machine->spec.provider_id);
    if (machine_is_control_plane(machine)) {
        AUTO(free) char *key = machine_index_by_cluster(machine);
        wake_machines(controller, machine_index_by_cluster, key);
    }
}

static void on_node(const Workload *workload, const Node *before, const Node *after, void *userdata) {
    const Node *node = after ?: before;
    if (!node) {
        wake_machines(userdata, machine_index_by_cluster, workload->key);
        return;
    }
    wake_machines(userdata, index_by_provider_id, node->provider_id);
    wake_machines(userdata, index_by_unidentified_node, node->meta.name);
    if (before && !streq(before->provider_id, node->provider_id))
        wake_machines(userdata, index_by_provider_id, before->provider_id);
}

MachineController *machine_controller_new(Manager *manager) {
    MachineController *controller = NEW(MachineController);
    KubeCache *crds = manager_cache(manager, &named_crd_kind);
    *controller = (MachineController){
        .manager = manager,
        .machines = manager_cache(manager, &machine_kind),
        .clusters = manager_cache(manager, &cluster_kind),
        .namespaces = manager_cache(manager, &namespace_kind),
        .secrets = manager_cache(manager, &secret_name_kind),
        .resolver = {manager, on_provider_object, controller},
        .handover = handover_new(manager, wake_all, controller),
        .machine_reconciler = reconciler_new(manager, "Machine", machine_controller_pass_machine, controller),
        .cluster_reconciler = reconciler_new(manager, "Cluster", machine_controller_pass_cluster, controller),
    };

    reconciler_follows(controller->machine_reconciler, controller->machines);
    reconciler_needs(controller->machine_reconciler, controller->clusters);
    reconciler_needs(controller->machine_reconciler, controller->secrets);
    reconciler_needs(controller->machine_reconciler, controller->namespaces);
    reconciler_needs(controller->machine_reconciler, crds);
    reconciler_follows(controller->cluster_reconciler, controller->clusters);
    reconciler_needs(controller->cluster_reconciler, controller->machines);
    reconciler_needs(controller->cluster_reconciler, crds);

    kube_cache_subscribe(controller->machines, on_machine, controller);
    kube_cache_subscribe(controller->clusters, on_cluster, controller);
    kube_cache_subscribe(controller->secrets, on_secret, controller);
    kube_cache_subscribe(crds, on_crd, controller);
    workloads_subscribe(manager->workloads, on_node, controller);
    return controller;
}

void machine_controller_free(MachineController *controller) {
    if (!controller)
        return;
    MAP_FOR_EACH(entry, &controller->node_watches)
        node_watch_free(entry->value);
    MAP_FOR_EACH(entry, &controller->outages)
        free(entry->value);
    map_clear(&controller->node_watches);
    map_clear(&controller->volume_watches);
    map_clear(&controller->outages);
    handover_free(controller->handover);
    resolver_clear(&controller->resolver);
    free(controller);
}
