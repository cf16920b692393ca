#include "controller/machine/gather.h"

#include "controller/drain/node_watch.h"
#include "controller/machine/cluster_decide.h"
#include "controller/machine/machine_decide.h"
#include "controller/machine/node_ref.h"
#include "lib/base/text.h"

/* NULL if it is gone, or not ours to handle. */
static const void *find_own(const MachineController *controller, const KubeCache *cache, const Pass *pass) {
    const ObjectMeta *object = kube_cache_get(cache, pass->namespace, pass->name);
    return object && handover_is_ours(controller->handover) && manager_handles(controller->manager, object) ? object
                                                                                                            : NULL;
}

static Reference resolve(MachineController *controller, const Pass *pass, const Claimant *claimant, const char *field,
                         const ContractRef *ref) {
    Reference reference = resolver_find(&controller->resolver, pass->namespace, field, ref);
    reference_check_owner(&reference, claimant, pass->failures);
    return reference;
}

static const KubeObjects *machines_of(const MachineController *controller, const Cluster *cluster) {
    AUTO(free) char *key = kube_key(cluster->meta.namespace, cluster->meta.name);
    return kube_cache_find(controller->machines, machine_index_by_cluster, key);
}

static bool control_plane_remains(const MachineController *controller, const Cluster *cluster) {
    FOR_EACH(machine, machines_of(controller, cluster))
        if (machine_is_control_plane(*machine) && !meta_is_deleting(*machine))
            return true;
    return false;
}

static WorkloadView view_workload(MachineController *controller, const Workload *workload, Usec now) {
    WorkloadView view = {workload->key, workload_is_connecting(workload), workload_problem(workload)};
    if (!view.problem) {
        free(map_remove(&controller->outages, workload->key));
        return view;
    }
    Usec *since = map_get(&controller->outages, workload->key);
    if (!since) {
        map_put(&controller->outages, workload->key, since = NEW(Usec));
        *since = now;
    }
    view.outage = now - *since;
    return view;
}

static const Machine *find_rival(const MachineController *controller, const Machine *machine, const Node *node) {
    const Machine *named =
        kube_cache_get(controller->machines, meta_annotation(&node->meta, ANNOTATION_CLUSTER_NAMESPACE),
                       meta_annotation(&node->meta, ANNOTATION_MACHINE));
    bool serves = named && named != machine && !meta_is_deleting(&named->meta) &&
                  streq(named->spec.provider_id, node->provider_id);
    return serves ? named : NULL;
}

static char *index_node_by_name(const void *node) {
    return xstrdup(((const ObjectMeta *)node)->name);
}

static void gather_nodes(const MachineController *controller, KubeCache *nodes, MachineView *view) {
    const char *provider_id = machine_decide_node_key(view);
    /* A Machine that found its Node only while being deleted knows it by name alone. */
    view->nodes = provider_id ? *kube_cache_find(nodes, node_index_by_provider_id, provider_id)
                              : *kube_cache_find(nodes, index_node_by_name, view->machine->status.node_name);
    view->node = node_ref_pick(view->machine, &view->nodes);
    view->rival = view->node ? find_rival(controller, view->machine, view->node) : NULL;
}

static void gather_references(MachineController *controller, const Pass *pass, MachineView *view) {
    const Machine *machine = view->machine;
    const MachineSpec *spec = &machine->spec;
    const Claimant claimant = {&machine_kind, &machine->meta, view->cluster};
    view->infrastructure = resolve(controller, pass, &claimant, "spec.infrastructureRef", &spec->infrastructure);
    view->bootstrap = resolve(controller, pass, &claimant, "spec.bootstrap.configRef", spec->bootstrap_config);
    view->data_secret_missing = !text_is_empty(spec->data_secret_name) &&
                                !kube_cache_get(controller->secrets, pass->namespace, spec->data_secret_name);
    const ObjectMeta *namespace = kube_cache_get(controller->namespaces, NULL, pass->namespace);
    view->namespace_terminating = namespace && meta_is_deleting(namespace);
    view->control_plane_remains = meta_is_deleting(&machine->meta) && !meta_is_deleting(&view->cluster->meta) &&
                                  control_plane_remains(controller, view->cluster);
}

void machine_controller_pass_machine(const Pass *pass, Plan *plan, void *userdata) {
    MachineController *controller = userdata;
    const Machine *machine = find_own(controller, controller->machines, pass);
    const Cluster *cluster =
        machine ? kube_cache_get(controller->clusters, pass->namespace, machine->spec.cluster_name) : NULL;
    bool active = cluster && !cluster_pauses(cluster, &machine->meta);
    MachineView view = {pass->now, pass->failures, machine, cluster};
    if (active)
        gather_references(controller, pass, &view);

    AUTO(free) char *key = kube_key(pass->namespace, pass->name);
    AUTO(free) char *user = xasprintf("core-machine/%s", key);
    const Workload *workload =
        workloads_use(controller->manager->workloads, user, pass->namespace,
                      active && cluster->status.infrastructure_provisioned ? cluster->meta.name : NULL);
    if (workload)
        view.workload = view_workload(controller, workload, pass->monotonic);
    if (active && workload && !view.workload.problem)
        gather_nodes(controller, workload->nodes, &view);

    NodeWatch *watch = map_remove(&controller->node_watches, key);
    if (watch && !(view.node && node_watch_is_of(watch, view.node->meta.name)))
        node_watch_free(TAKE(watch));
    if (watch)
        view.contents = node_watch_contents(watch, view.node);

    if (machine && machine_decide(&view, plan) && workload && view.node)
        map_put(&controller->node_watches, key,
                watch
                    ?: node_watch_new(workload, view.node->meta.name, &controller->volume_watches,
                                      controller->machine_reconciler, &machine->meta));
    else
        node_watch_free(watch);
}

void machine_controller_pass_cluster(const Pass *pass, Plan *plan, void *userdata) {
    MachineController *controller = userdata;
    const Cluster *cluster = find_own(controller, controller->clusters, pass);
    if (!cluster) {
        AUTO(free) char *key = kube_key(pass->namespace, pass->name);
        free(map_remove(&controller->outages, key));
        return;
    }
    const Claimant claimant = {&cluster_kind, &cluster->meta, cluster};
    const CoreClusterView view = {
        .now = pass->now,
        .failures = pass->failures,
        .cluster = cluster,
        .infrastructure = resolve(controller, pass, &claimant, "spec.infrastructureRef", cluster->spec.infrastructure),
        .machines = *machines_of(controller, cluster),
    };
    core_cluster_decide(&view, plan);
}
