#include "controller/host/machine_presence.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/machine.h"
#include "lib/api/names.h"
#include "lib/base/text.h"

static bool is_loading(const KubeCache *cache) {
    return !kube_cache_state(cache)->synced && !kube_cache_state(cache)->problem;
}

bool machine_caches_are_loading(const MachineCaches *caches) {
    return is_loading(caches->ferrule_machines) || is_loading(caches->machines);
}

static bool orders_bootstrap(const FerruleMachine *holder, const Machine *machine, const BootstrapOrder *order) {
    const KubernetesSource none = {0};
    return machine && order && streq(machine->spec.data_secret_name, order->secret_name) &&
           schema_equal(&kubernetes_source_schema, holder->spec.kubernetes ?: &none, order->kubernetes ?: &none) &&
           !meta_is_deleting(&holder->meta);
}

/* A Machine's last step is to delete its Node by name, after its host has been freed. */
static char *index_by_node_to_delete(const void *object) {
    const Machine *machine = object;
    if (!meta_is_deleting(&machine->meta) || !machine->status.node_name ||
        !string_list_contains(&machine->meta.finalizers, MACHINE_FINALIZER))
        return NULL;
    return xasprintf("%s/%s/%s", machine->meta.namespace, machine->spec.cluster_name ?: "", machine->status.node_name);
}

static const char *find_earlier_machine(const MachineCaches *caches, const HostView *view) {
    const Assignment *assignment = view->host->spec.assignment;
    if (!assignment->bootstrap || !view->report)
        return NULL;
    AUTO(free) char *key = xasprintf("%s/%s/%s", view->host->meta.namespace, assignment->cluster ?: "",
                                     view->report->status.node.name ?: "");
    const KubeObjects *found = kube_cache_find(caches->machines, index_by_node_to_delete, key);
    return found->count > 0 ? ((const ObjectMeta *)found->items[0])->name : NULL;
}

void machine_presence_look(const MachineCaches *caches, HostView *view) {
    const Host *host = view->host;
    const Assignment *assignment = host->spec.assignment;
    view->machine = MACHINE_UNKNOWN;
    if (!assignment || !kube_cache_state(caches->ferrule_machines)->synced)
        return;

    AUTO(free) char *key = host_assignment_key(host);
    const FerruleMachine *holder = kube_cache_get(caches->ferrule_machines, host->meta.namespace, assignment->machine);
    view->machine = MACHINE_MISSING;
    if (!holder || !streq(meta_annotation(&holder->meta, ANNOTATION_ASSIGNMENT), key))
        return;

    const OwnerReference *owner = meta_find_owner(&holder->meta, CAPI_GROUP, machine_kind.name);
    const Machine *machine = owner ? kube_cache_get(caches->machines, host->meta.namespace, owner->name) : NULL;
    view->machine = orders_bootstrap(holder, machine, assignment->bootstrap) ? MACHINE_NAMES_SECRET : MACHINE_PRESENT;
    view->earlier_machine = find_earlier_machine(caches, view);
    view->machine_is_new = !holder->spec.provider_id && !assignment->adopt;
    view->version = machine ? machine->spec.version : view->machine_is_new ? assignment->version : NULL;
}

static char *host_index_by_machine(const void *object) {
    const Host *host = object;
    const char *machine = host->spec.assignment ? host->spec.assignment->machine : NULL;
    return machine ? kube_key(host->meta.namespace, machine) : NULL;
}

static char *host_index_by_cluster_to_join(const void *object) {
    const Host *host = object;
    const Assignment *assignment = host->spec.assignment;
    return assignment && assignment->bootstrap ? kube_key(host->meta.namespace, assignment->cluster ?: "") : NULL;
}

static void enqueue_hosts(const MachineCaches *caches, const ObjectMeta *changed, const char *ferrule_machine) {
    if (!changed) {
        reconciler_enqueue_all(caches->reconciler, caches->hosts);
    } else if (ferrule_machine) {
        AUTO(free) char *key = kube_key(changed->namespace, ferrule_machine);
        reconciler_enqueue_objects(caches->reconciler, kube_cache_find(caches->hosts, host_index_by_machine, key));
    }
}

static void on_ferrule_machine(const void *before, const void *after, void *userdata) {
    const ObjectMeta *changed = after ?: before;
    enqueue_hosts(userdata, changed, changed ? changed->name : NULL);
}

static void on_machine(const void *before, const void *after, void *userdata) {
    const Machine *changed = after ?: before;
    const MachineCaches *caches = userdata;
    enqueue_hosts(caches, changed ? &changed->meta : NULL, changed ? changed->spec.infrastructure.name : NULL);
    AUTO(free) char *was_to_delete = before ? index_by_node_to_delete(before) : NULL;
    AUTO(free) char *is_to_delete = after ? index_by_node_to_delete(after) : NULL;
    if (was_to_delete && !is_to_delete) {
        AUTO(free) char *key = kube_key(changed->meta.namespace, changed->spec.cluster_name ?: "");
        reconciler_enqueue_objects(caches->reconciler,
                                   kube_cache_find(caches->hosts, host_index_by_cluster_to_join, key));
    }
}

void machine_caches_init(MachineCaches *caches, Manager *manager, Reconciler *reconciler) {
    *caches = (MachineCaches){
        .reconciler = reconciler,
        .hosts = manager_cache(manager, &host_kind),
        .ferrule_machines = manager_cache(manager, &ferrule_machine_kind),
        .machines = manager_cache(manager, &machine_kind),
    };
    kube_cache_subscribe(caches->ferrule_machines, on_ferrule_machine, caches);
    kube_cache_subscribe(caches->machines, on_machine, caches);
}
