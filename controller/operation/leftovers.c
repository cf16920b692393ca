#include "controller/operation/leftovers.h"

#include "controller/operation/cordon.h"
#include "controller/operation/host_decide.h"
#include "lib/api/log_secret.h"
#include "lib/base/text.h"

#define OWN_CLUSTER "." /* in a key, for the namespace that no workload cluster has */
#define HOST_POLL SECONDS(10)

struct OperationLeftovers {
    Manager *manager;
    Reconciler *cordons; /* its keys are NAMESPACE/CLUSTER/NODE, or ./NODE */
    Reconciler *secrets;
};

static void reconcile_cordon(const Pass *pass, Plan *plan, void *userdata) {
    Manager *manager = ((OperationLeftovers *)userdata)->manager;
    const char *name = basename(pass->name);
    AUTO(free) char *key = streq(pass->namespace, OWN_CLUSTER)
                               ? NULL
                               : xasprintf("%s/%.*s", pass->namespace, (int)(name - pass->name - 1), pass->name);
    const Workload *workload = key ? workloads_find(manager->workloads, key) : NULL;
    KubeCache *nodes = !key ? manager_cache(manager, &node_kind) : workload ? workload->nodes : NULL;
    const Node *node = nodes ? kube_cache_get(nodes, NULL, name) : NULL;
    if (!cordon_is_ours(node))
        return;

    AUTO(string_list_clear) StringList owner = string_list_split(meta_annotation(&node->meta, ANNOTATION_HOST), "/");
    if (owner.count != 2 || !streq(manager->options->namespace ?: owner.items[0], owner.items[0]))
        return;
    const Host *host = kube_cache_get(manager_cache(manager, &host_kind), owner.items[0], owner.items[1]);
    if (host && !manager_handles(manager, &host->meta))
        return;
    if (host_has_work(host))
        plan_again_after(plan, HOST_POLL); /* it may yet be deleted, or leave the cluster */
    else
        cordon_plan_lift(plan, node, key, owner.items[0], owner.items[1], host);
}

static void on_workload_node(const Workload *workload, UNUSED const Node *before, const Node *after, void *userdata) {
    const OperationLeftovers *leftovers = userdata;
    if (cordon_is_ours(after))
        reconciler_enqueue(leftovers->cordons, workload ? workload->key : OWN_CLUSTER, after->meta.name);
}

static void on_own_node(const void *before, const void *after, void *userdata) {
    on_workload_node(NULL, before, after, userdata);
}

static char *index_logs_by_namespace(const void *object) {
    const ObjectMeta *secret = object;
    return secret && text_after_prefix(secret->name, LOGS_SECRET_PREFIX) ? xstrdup(secret->namespace) : NULL;
}

/* The host can change the Secret's owners, but not its age. */
static void reconcile_secret(const Pass *pass, Plan *plan, void *userdata) {
    Manager *manager = ((OperationLeftovers *)userdata)->manager;
    const ObjectMeta *secret = kube_cache_get(manager_cache(manager, &log_secret_kind), pass->namespace, pass->name);
    if (!secret)
        return;
    const OwnerReference *owner = meta_find_owner(secret, FERRULE_GROUP, operation_kind.name);
    const ObjectMeta *operation =
        owner ? kube_cache_get(manager_cache(manager, &operation_kind), pass->namespace, owner->name) : NULL;
    int64_t left = secret->created.seconds + LOGS_KEPT_SECONDS - pass->now.seconds;
    if (operation && streq(operation->uid, owner->uid) && left > 0)
        plan_again_after(plan, SECONDS(left));
    else
        plan_forced_deletion(plan, &log_secret_kind, secret);
}

static void on_secret(UNUSED const void *before, const void *after, void *userdata) {
    const OperationLeftovers *leftovers = userdata;
    AUTO(free) char *namespace = index_logs_by_namespace(after);
    if (namespace)
        reconciler_enqueue(leftovers->secrets, namespace, ((const ObjectMeta *)after)->name);
}

static void on_operation(const void *before, const void *after, void *userdata) {
    const OperationLeftovers *leftovers = userdata;
    if (before && !after)
        reconciler_enqueue_objects(leftovers->secrets,
                                   kube_cache_find(manager_cache(leftovers->manager, &log_secret_kind),
                                                   index_logs_by_namespace, ((const ObjectMeta *)before)->namespace));
}

OperationLeftovers *operation_leftovers_new(Manager *manager) {
    OperationLeftovers *leftovers = NEW(OperationLeftovers);
    *leftovers = (OperationLeftovers){
        manager,
        reconciler_new(manager, "cordon", reconcile_cordon, leftovers),
        reconciler_new(manager, "logs", reconcile_secret, leftovers),
    };
    reconciler_needs(leftovers->cordons, manager_cache(manager, &host_kind));
    reconciler_needs(leftovers->secrets, manager_cache(manager, &operation_kind));
    kube_cache_subscribe(manager_cache(manager, &node_kind), on_own_node, leftovers);
    workloads_subscribe(manager->workloads, on_workload_node, leftovers);
    kube_cache_subscribe(manager_cache(manager, &log_secret_kind), on_secret, leftovers);
    kube_cache_subscribe(manager_cache(manager, &operation_kind), on_operation, leftovers);
    return leftovers;
}
