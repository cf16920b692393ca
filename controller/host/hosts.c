#include "controller/host/hosts.h"

#include "controller/host/decide.h"
#include "controller/host/dependents.h"
#include "controller/host/lease_tracker.h"
#include "controller/host/machine_presence.h"
#include "lib/api/ferrule_cluster.h"
#include "lib/api/log_secret.h"
#include "lib/api/names.h"
#include "lib/base/text.h"

struct Hosts {
    Manager *manager;
    Reconciler *reconciler;
    KubeCache *hosts;
    KubeCache *reports;
    KubeCache *leases;
    KubeCache *roles;
    KubeCache *bindings;
    KubeCache *logs;
    KubeCache *own_nodes;
    KubeCache *profiles;
    KubeCache *ferrule_clusters;
    MachineCaches machine_caches;
    LeaseTracker *lease_tracker;
};

static char *report_index_by_node(const void *report) {
    return xstrdup(((const Report *)report)->status.node.name);
}

static char *host_index_by_workload(const void *object) {
    const Host *host = object;
    const char *cluster = host->spec.assignment ? host->spec.assignment->cluster : NULL;
    return cluster ? kube_key(host->meta.namespace, cluster) : NULL;
}

static char *ferrule_cluster_index_by_workload(const void *object) {
    const ObjectMeta *meta = object;
    const OwnerReference *owner = meta_find_owner(meta, CAPI_GROUP, cluster_kind.name);
    return owner ? kube_key(meta->namespace, owner->name) : NULL;
}

static const StringList *find_node_labels(const Hosts *hosts, const Workload *workload) {
    const KubeObjects *found =
        kube_cache_find(hosts->ferrule_clusters, ferrule_cluster_index_by_workload, workload->key);
    return found->count == 1 ? &((const FerruleCluster *)found->items[0])->spec.node_labels : NULL;
}

/* Of several marked Nodes, the one of the reported name; else always the same one. */
static const Node *find_marked_node(KubeCache *nodes, const char *host_key, const Node *named) {
    const Node *chosen = NULL;
    FOR_EACH(item, kube_cache_find(nodes, node_index_by_host, host_key)) {
        const Node *node = *item;
        if (node == named)
            return node;
        if (!chosen || strcmp(node->meta.name, chosen->meta.name) < 0)
            chosen = node;
    }
    return chosen;
}

static void look_for_nodes(HostView *view, const Hosts *hosts, const Workload *workload) {
    const ObjectMeta *meta = &view->host->meta;
    const ReportStatus *report = view->report ? &view->report->status : NULL;
    view->link = (LinkView){view->host, report, workload ? workload->key : NULL};
    if (workload && workload_problem(workload)) {
        view->node_visibility = workload_is_connecting(workload) ? NODES_CONNECTING : NODES_UNREACHABLE;
        view->node_problem = workload_problem(workload);
    } else if (!workload && !string_list_contains(&hosts->manager->options->link_namespaces, meta->namespace)) {
        view->node_visibility = NODES_NOT_ALLOWED;
    } else {
        KubeCache *nodes = workload ? workload->nodes : hosts->own_nodes;
        AUTO(free) char *key = kube_key(meta->namespace, meta->name);
        if (workload)
            view->link.clock_lead_seconds = kube_client_stats(workload->client)->clock_skew_seconds.value;
        view->link.named = report ? kube_cache_get(nodes, NULL, report->node.name) : NULL;
        view->link.marked = find_marked_node(nodes, key, view->link.named);
    }
}

static HostDependents find_dependents(const Hosts *hosts, const Pass *pass) {
    AUTO(free) char *name = host_dependent_name(pass->name);
    AUTO(free) char *log_name = log_secret_name(pass->name);
    return (HostDependents){
        .report = kube_cache_get(hosts->reports, pass->namespace, pass->name),
        .lease = kube_cache_get(hosts->leases, pass->namespace, name),
        .role = kube_cache_get(hosts->roles, pass->namespace, name),
        .binding = kube_cache_get(hosts->bindings, pass->namespace, name),
        .log = kube_cache_get(hosts->logs, pass->namespace, log_name),
    };
}

static void look_at_dependents(HostView *view, const Hosts *hosts) {
    const Host *host = view->host;
    view->dependents = find_dependents(hosts, view->pass);
    const Report *report = view->dependents.report;
    const Lease *lease = view->dependents.lease;
    if (report && report->status.boot_id && dependent_is_current(host, &report->meta))
        view->report = report;

    view->heartbeat = lease_tracker_judge(
        hosts->lease_tracker, lease && dependent_is_current(host, &lease->meta) ? lease : NULL, view->pass->monotonic);
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    Hosts *hosts = userdata;
    const Host *host = kube_cache_get(hosts->hosts, pass->namespace, pass->name);
    if (host && !manager_handles(hosts->manager, &host->meta)) {
        host = NULL;
    } else if (!host || meta_is_deleting(&host->meta)) {
        const HostDependents left = find_dependents(hosts, pass);
        dependents_plan_without_host(plan, pass, TAKE(host), &left);
    }

    AUTO(free) char *user = xasprintf("host/%s/%s", pass->namespace, pass->name);
    const char *cluster = host && host->spec.assignment ? host->spec.assignment->cluster : NULL;
    const Workload *workload = workloads_use(hosts->manager->workloads, user, pass->namespace, cluster);
    /* A status that left the profiles out would take them off the host. */
    if (!host || (cluster && machine_caches_are_loading(&hosts->machine_caches)) ||
        !profiles_are_known(hosts->profiles))
        return;

    HostView view = {.pass = pass, .host = host};
    view.profiles = *kube_cache_find(hosts->profiles, kube_index_by_namespace, pass->namespace);
    view.node_labels = workload ? find_node_labels(hosts, workload) : NULL;
    look_at_dependents(&view, hosts);
    machine_presence_look(&hosts->machine_caches, &view);
    look_for_nodes(&view, hosts, workload);
    host_decide(plan, &view);
}

static void enqueue_owner(Hosts *hosts, const KubeKind *kind, const ObjectMeta *dependent) {
    if (dependent)
        reconciler_enqueue(hosts->reconciler, dependent->namespace, dependent_host_name(kind, dependent));
}

static void on_grant(const void *before, const void *after, void *userdata) {
    enqueue_owner(userdata, &role_kind, after ?: before);
}

static void on_log(const void *before, const void *after, void *userdata) {
    enqueue_owner(userdata, &log_secret_kind, after ?: before);
}

static void enqueue_for_node(Hosts *hosts, const Node *node) {
    if (!node)
        return;
    reconciler_enqueue_objects(hosts->reconciler,
                               kube_cache_find(hosts->reports, report_index_by_node, node->meta.name));
    AUTO(string_list_clear) StringList key = string_list_split(meta_annotation(&node->meta, ANNOTATION_HOST), "/");
    if (key.count == 2)
        reconciler_enqueue(hosts->reconciler, key.items[0], key.items[1]);
}

static void on_own_node(const void *before, const void *after, void *userdata) {
    enqueue_for_node(userdata, before);
    enqueue_for_node(userdata, after);
}

static void on_workload(const Workload *workload, const Node *before, const Node *after, void *userdata) {
    Hosts *hosts = userdata;
    if (before || after)
        on_own_node(before, after, hosts);
    else
        reconciler_enqueue_objects(hosts->reconciler,
                                   kube_cache_find(hosts->hosts, host_index_by_workload, workload->key));
}

static void on_profile(const void *before, const void *after, void *userdata) {
    Hosts *hosts = userdata;
    const ObjectMeta *profile = after ?: before;
    if (!profile)
        reconciler_enqueue_all(hosts->reconciler, hosts->hosts);
    else if (profile_change_concerns_hosts(before, after))
        reconciler_enqueue_objects(hosts->reconciler,
                                   kube_cache_find(hosts->hosts, kube_index_by_namespace, profile->namespace));
}

static void on_ferrule_cluster(const void *old, const void *new, void *userdata) {
    Hosts *hosts = userdata;
    const ObjectMeta *before = old, *after = new;
    AUTO(free) char *key = after ? ferrule_cluster_index_by_workload(after) : NULL;
    if (key && (!before || before->generation != after->generation || before->owners.count != after->owners.count))
        reconciler_enqueue_objects(hosts->reconciler, kube_cache_find(hosts->hosts, host_index_by_workload, key));
}

Hosts *hosts_new(Manager *manager) {
    Hosts *hosts = NEW(Hosts);
    hosts->manager = manager;
    hosts->reconciler = reconciler_new(manager, "host", reconcile, hosts);
    hosts->hosts = manager_cache(manager, &host_kind);
    reconciler_follows(hosts->reconciler, hosts->hosts);
    hosts->reports = manager_cache(manager, &report_kind);
    reconciler_follows(hosts->reconciler, hosts->reports);
    hosts->leases = reconciler_watch(hosts->reconciler, &lease_kind, NULL);
    hosts->lease_tracker = lease_tracker_new(manager, hosts->reconciler);
    hosts->roles = reconciler_watch(hosts->reconciler, &role_kind, on_grant);
    hosts->bindings = reconciler_watch(hosts->reconciler, &role_binding_kind, on_grant);
    hosts->logs = reconciler_watch(hosts->reconciler, &log_secret_kind, on_log);
    hosts->own_nodes = reconciler_watch(hosts->reconciler, &node_kind, on_own_node);
    hosts->profiles = manager_cache(manager, &profile_kind); /* its CRD may be absent */
    kube_cache_subscribe(hosts->profiles, on_profile, hosts);
    hosts->ferrule_clusters = manager_cache(manager, &ferrule_cluster_kind);
    kube_cache_subscribe(hosts->ferrule_clusters, on_ferrule_cluster, hosts);
    machine_caches_init(&hosts->machine_caches, manager, hosts->reconciler);
    workloads_subscribe(manager->workloads, on_workload, hosts);
    return hosts;
}

void hosts_free(Hosts *hosts) {
    lease_tracker_free(hosts->lease_tracker);
    free(hosts);
}
