#include "controller/operation/target.h"

#include "controller/host/dependents.h"
#include "lib/base/text.h"

#define LABEL_CONTROL_PLANE_ROLE "node-role.kubernetes.io/control-plane"

bool node_is_ready(const Node *node) {
    return conditions_is_true(&node->conditions, "Ready");
}

bool target_is_connected(const Target *target) {
    return target->report && conditions_is_true(&target->host->status.conditions, HOST_CONDITION_CONNECTED);
}

static char *index_control_plane_hosts(const void *object) {
    const Host *host = object;
    const Assignment *assignment = host->spec.assignment;
    bool is_member = assignment && assignment->control_plane && assignment->cluster;
    return is_member ? kube_key(host->meta.namespace, assignment->cluster) : NULL;
}

static char *index_control_plane_nodes(const void *node) {
    return meta_label(node, LABEL_CONTROL_PLANE_ROLE) ? xstrdup(LABEL_CONTROL_PLANE_ROLE) : NULL;
}

/* A Node that carries the host's name in its annotation can be left from an earlier cluster. */
static const Node *find_node(KubeCache *nodes, const Host *host, const ReportStatus *report) {
    AUTO(free) char *key = kube_key(host->meta.namespace, host->meta.name);
    bool is_member = conditions_is_true(&host->status.conditions, HOST_CONDITION_NODE_LINKED) || !host->status.phase ||
                     (report && report->node.joined);
    const Node *found = NULL;
    FOR_EACH(item, kube_cache_find(nodes, node_index_by_host, key)) {
        const Node *node = *item;
        if (streq(node->meta.name, host->status.node_name))
            return node;
        found = is_member ? node : NULL;
    }
    return found;
}

static void add_peer(Target *target, const Host *host, const Node *node) {
    if (host == target->host || (node && node == target->node))
        return;
    if (host)
        *LIST_APPEND(&target->peers) = host;
    /* A host that is down already makes nothing worse, and may be what cures the cluster. */
    if (node && !node_is_ready(node) && (!target->node || node_is_ready(target->node)))
        target->down_peer = node;
}

static void find_peers(Target *target, const TargetCaches *caches, KubeCache *nodes) {
    FOR_EACH(host, kube_cache_find(caches->hosts, index_control_plane_hosts, target->workload))
        add_peer(target, *host, nodes ? find_node(nodes, *host, NULL) : NULL);
    if (!nodes)
        return;
    FOR_EACH(node, kube_cache_find(nodes, index_control_plane_nodes, LABEL_CONTROL_PLANE_ROLE))
        add_peer(target, map_get(kube_cache_objects(caches->hosts), meta_annotation(*node, ANNOTATION_HOST) ?: ""),
                 *node);
}

/* NULL if its Nodes cannot be seen. */
static KubeCache *find_cluster(Target *target, const TargetCaches *caches) {
    const Host *host = target->host;
    const Assignment *assignment = host->spec.assignment;
    if (!assignment || !assignment->cluster) {
        target->cluster = &caches->manager->own_cluster;
        return caches->own_nodes;
    }
    AUTO(free) char *key = kube_key(host->meta.namespace, assignment->cluster);
    const Workload *workload = workloads_find(caches->manager->workloads, key);
    target->workload = workload ? workload->key : NULL;
    if (workload && !workload_problem(workload)) {
        target->cluster = workload;
        return workload->nodes;
    }
    target->is_connecting = !workload || workload_is_connecting(workload);
    if (target->is_connecting || host->status.node_name || !target->report || target->report->node.joined)
        target->blindness = workload ? workload_problem(workload) : "the connection is still being made";
    return NULL;
}

Target target_find(const TargetCaches *caches, const char *namespace, const char *name) {
    const Host *host = kube_cache_get(caches->hosts, namespace, name);
    if (!host || !manager_handles(caches->manager, &host->meta))
        return (Target){0};
    const Report *report = kube_cache_get(caches->reports, namespace, name);
    Target target = {host};
    if (report && report->status.boot_id && dependent_is_current(host, &report->meta))
        target.report = &report->status;
    KubeCache *nodes = find_cluster(&target, caches);
    target.node = nodes ? find_node(nodes, host, target.report) : NULL;
    target.is_control_plane = (host->spec.assignment && host->spec.assignment->control_plane) ||
                              (target.node && meta_label(&target.node->meta, LABEL_CONTROL_PLANE_ROLE));
    if (target.is_control_plane)
        find_peers(&target, caches, nodes);
    return target;
}

const FerruleMachine *target_machine_wanting(const TargetCaches *caches, const Host *host, const char *version) {
    const char *namespace = host->meta.namespace, *name = host->spec.assignment ? host->spec.assignment->machine : NULL;
    const FerruleMachine *holder =
        kube_cache_get(manager_cache(caches->manager, &ferrule_machine_kind), namespace, name);
    if (!holder || !ferrule_machine_holds(holder, host) ||
        (holder->spec.kubernetes && holder->spec.kubernetes->install == INSTALL_NEVER))
        return NULL;
    const OwnerReference *owner = meta_find_owner(&holder->meta, CAPI_GROUP, machine_kind.name);
    const Machine *machine =
        owner ? kube_cache_get(manager_cache(caches->manager, &machine_kind), namespace, owner->name) : NULL;
    return machine && streq(machine->spec.version, version) ? holder : NULL;
}

void target_clear(Target *target) {
    free(TAKE(target->peers).items);
}
