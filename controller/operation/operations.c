#include "controller/operation/operations.h"

#include "controller/drain/node_watch.h"
#include "controller/operation/host_decide.h"
#include "controller/operation/leftovers.h"
#include "controller/operation/operation_decide.h"
#include "lib/api/log_secret.h"
#include "lib/base/text.h"

/* Hosts that were labelled just before an operation was made reach us by another watch. */
#define TIME_FOR_LABELS MILLISECONDS(250)
#define SECRETS_POLL SECONDS(5)

struct Operations {
    TargetCaches caches;
    KubeCache *operations;
    KubeCache *log_secrets;
    Reconciler *operation_reconciler;
    Reconciler *host_reconciler;
    OperationLeftovers *leftovers;
    Map ledgers;      /* by the key of an operation that has not ended */
    Map pod_watches;  /* by a host's key */
    Usec latest_news; /* when an operation was last made */
};

/* NULL unless there is something to do for it. */
static const Operation *find_operation(const Operations *operations, const char *namespace, const char *name) {
    const Operation *operation = kube_cache_get(operations->operations, namespace, name);
    bool is_ours =
        operation && manager_handles(operations->caches.manager, &operation->meta) && operation_work(&operation->spec);
    return is_ours && !operation_has_ended(operation) ? operation : NULL;
}

/* `operation` may be NULL. */
static Ledger *update_ledger(Operations *operations, const char *key, const Operation *operation) {
    Ledger *ledger = map_get(&operations->ledgers, key);
    if (ledger && operation && ledger_update(ledger, operation))
        return ledger;
    ledger_free(map_remove(&operations->ledgers, key));
    ledger = operation ? ledger_new(operation) : NULL;
    if (ledger)
        map_put(&operations->ledgers, key, ledger);
    return ledger;
}

/* The cache is started by the first redirect. */
static bool lacks_redirect_secret(const Operations *operations, const Operation *operation) {
    const RedirectOrder *redirect = operation->spec.redirect;
    return redirect && !kube_cache_get(manager_cache(operations->caches.manager, &redirect_secret_kind),
                                       operation->meta.namespace, redirect->secret_name);
}

/* Its token is not to outlast the work. A Secret that the operation does not own is the user's to keep. */
static void plan_redirect_secret_deletion(const Operations *operations, const Pass *pass, Plan *plan) {
    const Operation *operation = kube_cache_get(operations->operations, pass->namespace, pass->name);
    Manager *manager = operations->caches.manager;
    if (!operation || !operation->spec.redirect || !operation_has_ended(operation) ||
        !manager_handles(manager, &operation->meta))
        return;
    KubeCache *secrets = manager_cache(manager, &redirect_secret_kind);
    const ObjectMeta *secret = kube_cache_get(secrets, pass->namespace, operation->spec.redirect->secret_name);
    const OwnerReference *owner = secret ? meta_find_owner(secret, FERRULE_GROUP, operation_kind.name) : NULL;
    if (owner && streq(owner->uid, operation->meta.uid))
        plan_delete(plan, &redirect_secret_kind, secret);
    else if (!kube_cache_state(secrets)->synced)
        plan_again_after(plan, SECRETS_POLL);
}

static void reconcile_operation(const Pass *pass, Plan *plan, void *userdata) {
    Operations *operations = userdata;
    AUTO(free) char *key = kube_key(pass->namespace, pass->name);
    const Operation *operation = find_operation(operations, pass->namespace, pass->name);
    Ledger *ledger = update_ledger(operations, key, operation);
    if (!operation) {
        plan_redirect_secret_deletion(operations, pass, plan);
        return;
    }
    const OperationKind *kind = operation_kind_find(operation_work(&operation->spec));
    const OperationView view = {
        pass,
        operation,
        kind,
        ledger,
        &operations->caches,
        *kube_cache_find(operations->caches.hosts, turn_indexes[kind->slot], key),
        lacks_redirect_secret(operations, operation),
    };
    Usec settled = operations->latest_news + TIME_FOR_LABELS;
    if (ledger)
        operation_decide(plan, &view);
    else if (operation->spec.host_selector && pass->monotonic < settled)
        plan_again_after(plan, settled - pass->monotonic);
    else
        operation_choose_hosts(plan, &view);
}

/* Returns the ledger of the view's entry. */
static Ledger *view_turn(Operations *operations, TurnView *view) {
    const Pass *pass = view->pass;
    const Host *host = view->target->host;
    if (!view->turn->id)
        return NULL;
    AUTO(free) char *key = kube_key(pass->namespace, turn_operation(host, view->slot));
    AUTO(free) char *logs_secret = view->slot == SLOT_LOGS ? operation_logs_secret(view->turn->id, pass->name) : NULL;
    const Operation *operation = find_operation(operations, pass->namespace, turn_operation(host, view->slot));
    Ledger *ledger = update_ledger(operations, key, operation);
    bool is_that_operation =
        ledger && streq(ledger->id, view->turn->id) && streq(operation_work(&operation->spec), view->turn->kind);
    view->entry = is_that_operation ? ledger_find(ledger, pass->name) : NULL;
    const UpgradeOrder *upgrade = view->entry ? operation->spec.upgrade : NULL;
    const FerruleMachine *machine =
        upgrade ? target_machine_wanting(&operations->caches, host, upgrade->version) : NULL;
    view->kubernetes = machine ? machine->spec.kubernetes : NULL;
    view->operation =
        view->entry && !lacks_redirect_secret(operations, operation) && (machine || !upgrade) ? operation : NULL;
    view->may_start = view->operation && ledger_may_start_hosts(ledger, operation);
    view->fellows = *kube_cache_find(operations->caches.hosts, turn_indexes[view->slot], key);
    view->is_caught_up = kube_cache_has_caught_up(operations->caches.hosts, &host->meta);
    view->has_logs_secret = kube_cache_get(operations->log_secrets, pass->namespace, logs_secret);
    return ledger;
}

/* Returns whether the Node's pods are wanted. */
static bool decide_host(Operations *operations, const Pass *pass, Plan *plan, const Target *target,
                        NodeContents contents) {
    Turn turns[SLOT_COUNT];
    TurnView views[SLOT_COUNT];
    Ledger *ledgers[SLOT_COUNT];
    TurnDecision decisions[SLOT_COUNT] = {0};
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        turns[slot] = turn_read(target->host, slot);
        views[slot] = (TurnView){pass, target, slot, &turns[slot], .contents = contents};
        ledgers[slot] = view_turn(operations, &views[slot]);
    }
    bool wants_pods = host_work_decide(plan, views, decisions);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const Standing *standing = &decisions[slot].standing;
        if (views[slot].entry && (standing->reason || decisions[slot].ends) &&
            ledger_note(ledgers[slot], ledger_find(ledgers[slot], pass->name),
                        standing->reason ? standing->result : RESULT_OPEN, standing->reason, standing->message))
            reconciler_enqueue(operations->operation_reconciler, pass->namespace, turn_operation(target->host, slot));
        turn_decision_clear(&decisions[slot]);
        turn_clear(&turns[slot]);
    }
    return wants_pods;
}

static void reconcile_host(const Pass *pass, Plan *plan, void *userdata) {
    Operations *operations = userdata;
    AUTO(free) char *key = kube_key(pass->namespace, pass->name);
    AUTO(target_clear) Target target = target_find(&operations->caches, pass->namespace, pass->name);
    bool has_work = host_has_work(target.host);

    NodeWatch *watch = map_remove(&operations->pod_watches, key);
    if (watch && !(target.node && node_watch_is_of(watch, target.node->meta.name)))
        node_watch_free(TAKE(watch));
    bool wants_pods = has_work && decide_host(operations, pass, plan, &target,
                                              watch ? node_watch_contents(watch, target.node) : (NodeContents){0});
    if (target.host && wants_pods && target.node)
        map_put(&operations->pod_watches, key,
                watch
                    ?: node_watch_new(target.cluster, target.node->meta.name, NULL, operations->host_reconciler,
                                      &target.host->meta));
    else
        node_watch_free(watch);

    /* The watch needs the cluster's client to stay. */
    AUTO(free) char *user = xasprintf("operation/%s", key);
    const Assignment *assignment = target.host && has_work ? target.host->spec.assignment : NULL;
    workloads_use(operations->caches.manager->workloads, user, pass->namespace,
                  assignment ? assignment->cluster : NULL);
}

static void enqueue_if_at_work(const Operations *operations, const Host *host) {
    if (host && host_has_work(host))
        reconciler_enqueue(operations->host_reconciler, host->meta.namespace, host->meta.name);
}

static void on_host(const void *before, const void *after, void *userdata) {
    const Operations *operations = userdata;
    const Host *const versions[] = {before, after};
    FOR_EACH_IN_ARRAY(host, versions) {
        enqueue_if_at_work(operations, *host);
        for (Slot slot = 0; *host && slot < SLOT_COUNT; slot++)
            if (!before || !after || !streq(turn_operation(before, slot), turn_operation(after, slot)))
                reconciler_enqueue(operations->operation_reconciler, (*host)->meta.namespace,
                                   turn_operation(*host, slot));
    }
}

static void on_report(const void *before, const void *after, void *userdata) {
    const Operations *operations = userdata;
    const ObjectMeta *report = after ?: before;
    if (report)
        enqueue_if_at_work(operations, kube_cache_get(operations->caches.hosts, report->namespace, report->name));
}

/* After a start, an upgrade's Machine can be seen later than its host. */
static void on_machines_listed(const void *before, const void *after, void *userdata) {
    const Operations *operations = userdata;
    if (!before && !after)
        KUBE_CACHE_FOR_EACH(Host, host, operations->caches.hosts)
            enqueue_if_at_work(operations, host);
}

static void on_node(const void *before, const void *after, void *userdata) {
    const Operations *operations = userdata;
    const char *key = before || after ? meta_annotation(after ?: before, ANNOTATION_HOST) : NULL;
    if (key)
        enqueue_if_at_work(operations, map_get(kube_cache_objects(operations->caches.hosts), key));
}

static char *index_hosts_at_work(const void *host) {
    return host_has_work(host) ? kube_index_by_namespace(host) : NULL;
}

static void enqueue_hosts_at_work(const Operations *operations, const char *namespace) {
    reconciler_enqueue_objects(operations->host_reconciler,
                               kube_cache_find(operations->caches.hosts, index_hosts_at_work, namespace));
}

static void on_workload(const Workload *workload, const Node *before, const Node *after, void *userdata) {
    if (before || after)
        on_node(before, after, userdata);
    else
        enqueue_hosts_at_work(userdata, workload->namespace);
}

static void on_operation(const void *before, const void *after, void *userdata) {
    Operations *operations = userdata;
    const ObjectMeta *operation = after ?: before;
    if (after && !before)
        operations->latest_news = clock_monotonic();
    if (operation)
        enqueue_hosts_at_work(operations, operation->namespace);
}

static void on_log_secret(const void *before, const void *after, void *userdata) {
    if (after && !before)
        enqueue_hosts_at_work(userdata, ((const ObjectMeta *)after)->namespace);
}

static KubeCache *need_cache(Operations *operations, const KubeKind *kind, KubeCacheChanged changed) {
    reconciler_watch(operations->host_reconciler, kind, NULL);
    return reconciler_watch(operations->operation_reconciler, kind, changed);
}

Operations *operations_new(Manager *manager) {
    Operations *operations = NEW(Operations);
    operations->caches.manager = manager;
    operations->operation_reconciler = reconciler_new(manager, "operation", reconcile_operation, operations);
    operations->host_reconciler = reconciler_new(manager, "host-work", reconcile_host, operations);
    operations->caches.hosts = need_cache(operations, &host_kind, on_host);
    operations->caches.reports = need_cache(operations, &report_kind, on_report);
    operations->caches.own_nodes = need_cache(operations, &node_kind, on_node);
    operations->operations = need_cache(operations, &operation_kind, on_operation);
    operations->log_secrets = need_cache(operations, &log_secret_kind, on_log_secret);
    reconciler_follows(operations->operation_reconciler, operations->operations);
    kube_cache_subscribe(manager_cache(manager, &machine_kind), on_machines_listed, operations);
    kube_cache_subscribe(manager_cache(manager, &ferrule_machine_kind), on_machines_listed, operations);
    workloads_subscribe(manager->workloads, on_workload, operations);
    operations->leftovers = operation_leftovers_new(manager);
    return operations;
}

void operations_free(Operations *operations) {
    MAP_FOR_EACH(entry, &operations->ledgers)
        ledger_free(entry->value);
    map_clear(&operations->ledgers);
    MAP_FOR_EACH(entry, &operations->pod_watches)
        node_watch_free(entry->value);
    map_clear(&operations->pod_watches);
    free(operations->leftovers);
    free(operations);
}
