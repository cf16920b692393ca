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

MachinePresence machine_presence_of(const MachineCaches *caches, const Host *host) {
    const Assignment *assignment = host->spec.assignment;
    if (!assignment || !kube_cache_state(caches->ferrule_machines)->synced)
        return MACHINE_UNKNOWN;

    AUTO(free) char *key = host_assignment_key(host);
    const ObjectMeta *holder = kube_cache_get(caches->ferrule_machines, host->meta.namespace, assignment->machine);
    if (!holder || !streq(meta_annotation(holder, ANNOTATION_ASSIGNMENT), key))
        return MACHINE_MISSING;

    const OwnerReference *owner = meta_find_owner(holder, CAPI_GROUP, machine_kind.name);
    const Machine *machine = owner ? kube_cache_get(caches->machines, holder->namespace, owner->name) : NULL;
    bool names_secret =
        machine && assignment->bootstrap && streq(machine->spec.data_secret_name, assignment->bootstrap->secret_name);
    return names_secret && !meta_is_deleting(holder) ? MACHINE_NAMES_SECRET : MACHINE_PRESENT;
}

static char *host_index_by_machine(const void *object) {
    const Host *host = object;
    const char *machine = host->spec.assignment ? host->spec.assignment->machine : NULL;
    return machine ? kube_key(host->meta.namespace, machine) : NULL;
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
    enqueue_hosts(userdata, changed ? &changed->meta : NULL, changed ? changed->spec.infrastructure.name : NULL);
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
