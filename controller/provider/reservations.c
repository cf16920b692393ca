#include "controller/provider/reservations.h"

#include "controller/provider/group.h"
#include "controller/provider/reservation_decide.h"
#include "controller/runtime/reconciler.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/machine_deployment.h"
#include "lib/base/text.h"

struct Reservations {
    Manager *manager;
    Reconciler *reconciler;
    KubeCache *hosts, *reports, *ferrule_machines;
    KubeCache *clusters, *machines, *deployments; /* their CRDs may be absent */
};

static bool is_known(const KubeCache *cache) {
    return kube_cache_state(cache)->synced || kube_cache_state(cache)->problem_status == 404;
}

static const Cluster *find_cluster(const Reservations *self, const char *namespace, const char *group) {
    AUTO(free) char *name = group_cluster(group);
    return kube_cache_get(self->clusters, namespace, name);
}

/* A move deletes a Cluster too, but pauses it first. */
static GroupNeed need_of_cluster(const Reservations *self, const Cluster *cluster) {
    if (!cluster)
        return is_known(self->clusters) ? NEED_ABSENT : NEED_UNKNOWN;
    return meta_is_deleting(&cluster->meta) && !cluster_pauses(cluster, &cluster->meta) ? NEED_OVER : NEED_PRESENT;
}

static Reason reason_to_have_no_host(const FerruleMachine *machine) {
    return condition_reason(conditions_find(&machine->status.conditions, FERRULE_MACHINE_CONDITION_HOST_ASSIGNED));
}

/* A machine that fits no host while this one is ready has no use for it. */
static bool may_be_claimed_by_group(const Reservations *self, const Host *host, const char *key) {
    FOR_EACH(item, kube_cache_find(self->machines, group_index_of_unprovisioned_machines, key)) {
        const Machine *owner = *item;
        const FerruleMachine *machine =
            kube_cache_get(self->ferrule_machines, owner->meta.namespace, owner->spec.infrastructure.name);
        if (!machine || machine->status.host_name)
            continue;
        if (host->status.phase != HOST_PHASE_RESERVED || reason_to_have_no_host(machine) != REASON_NoHostFits)
            return true;
    }
    return false;
}

static GroupNeed need_of_group(const Reservations *self, const Host *host) {
    const Reservation *reservation = host->spec.reservation;
    const char *namespace = host->meta.namespace;
    const Cluster *cluster = find_cluster(self, namespace, reservation->group);
    GroupNeed need = need_of_cluster(self, cluster);
    if (!cluster || need != NEED_PRESENT || cluster_pauses(cluster, &cluster->meta))
        return need;
    if (!is_known(self->machines) || (!reservation->control_plane && !is_known(self->deployments)))
        return NEED_UNKNOWN;

    int64_t wanted = reservation->control_plane ? cluster->status.control_plane_replicas : 0;
    const MachineDeployment *deployment = kube_cache_get(self->deployments, namespace, group_name(reservation->group));
    if (!reservation->control_plane && deployment && streq(deployment->cluster_name, cluster->meta.name)) {
        if (meta_is_deleting(&deployment->meta))
            return NEED_OVER;
        wanted = deployment->replicas;
    }
    AUTO(free) char *key = kube_key(namespace, reservation->group);
    bool lacks_machines = (int64_t)kube_cache_find(self->machines, group_index_of_machines, key)->count < wanted;
    return lacks_machines || may_be_claimed_by_group(self, host, key) ? NEED_PRESENT : NEED_ABSENT;
}

static bool holds_something(const Host *host) {
    return host && (host->spec.reservation || host->spec.kept_disks.count > 0);
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    const Reservations *self = userdata;
    const Host *host = kube_cache_get(self->hosts, pass->namespace, pass->name);
    if (!holds_something(host) || !manager_handles(self->manager, &host->meta))
        return;
    LIST_OF(GroupNeed) disk_needs = {0};
    FOR_EACH(kept, &host->spec.kept_disks)
        *LIST_APPEND(&disk_needs) = need_of_cluster(self, find_cluster(self, pass->namespace, kept->group));
    const ReservationView view = {
        .host = host,
        .report = kube_cache_get(self->reports, pass->namespace, pass->name),
        .now = pass->now,
        .host_need = host->spec.reservation ? need_of_group(self, host) : NEED_UNKNOWN,
        .disk_needs = disk_needs.items,
    };
    reservation_decide(plan, &view);
    free(disk_needs.items);
}

static void on_host_or_report(const void *before, const void *after, void *userdata) {
    const Reservations *self = userdata;
    const ObjectMeta *changed = after ?: before;
    if (changed && holds_something(kube_cache_get(self->hosts, changed->namespace, changed->name)))
        reconciler_enqueue(self->reconciler, changed->namespace, changed->name);
}

/* NULL for all namespaces. */
static void enqueue_namespace(const Reservations *self, const char *namespace) {
    KUBE_CACHE_FOR_EACH(Host, host, self->hosts)
        if (holds_something(host) && (!namespace || streq(host->meta.namespace, namespace)))
            reconciler_enqueue(self->reconciler, host->meta.namespace, host->meta.name);
}

static void enqueue_group(const Reservations *self, const char *key) {
    if (key)
        reconciler_enqueue_objects(self->reconciler, kube_cache_find(self->hosts, group_index_of_reserved_hosts, key));
}

static void on_cluster(const void *old, const void *new, void *userdata) {
    const Cluster *before = old, *after = new, *cluster = after ?: before;
    if (!before || !after || before->meta.generation != after->meta.generation ||
        cluster_pauses(before, &before->meta) != cluster_pauses(after, &after->meta) ||
        before->status.control_plane_replicas != after->status.control_plane_replicas)
        enqueue_namespace(userdata, cluster ? cluster->meta.namespace : NULL);
}

static void on_deployment(const void *before, const void *after, void *userdata) {
    const MachineDeployment *changed = after ?: before;
    if (!changed) {
        enqueue_namespace(userdata, NULL);
        return;
    }
    AUTO(free) char *group = kube_key(changed->cluster_name, changed->meta.name);
    AUTO(free) char *key = kube_key(changed->meta.namespace, group);
    enqueue_group(userdata, key);
}

static void enqueue_group_of(const Reservations *self, const Machine *machine) {
    AUTO(free) char *key = machine ? group_index_of_machines(machine) : NULL;
    enqueue_group(self, key);
}

static void on_machine(const void *before, const void *after, void *userdata) {
    if (!before && !after)
        enqueue_namespace(userdata, NULL);
    enqueue_group_of(userdata, before);
    enqueue_group_of(userdata, after);
}

static void on_ferrule_machine(const void *before, const void *after, void *userdata) {
    const Reservations *self = userdata;
    const ObjectMeta *changed = after ?: before;
    const OwnerReference *owner = changed ? meta_find_owner(changed, CAPI_GROUP, machine_kind.name) : NULL;
    if (owner)
        enqueue_group_of(self, kube_cache_get(self->machines, changed->namespace, owner->name));
}

static KubeCache *watch(Reservations *self, const KubeKind *kind, KubeCacheChanged changed) {
    KubeCache *cache = manager_cache(self->manager, kind);
    kube_cache_subscribe(cache, changed, self);
    return cache;
}

Reservations *reservations_new(Manager *manager) {
    Reservations *self = NEW(Reservations);
    self->manager = manager;
    self->reconciler = reconciler_new(manager, "reservation", reconcile, self);
    self->hosts = watch(self, &host_kind, on_host_or_report);
    self->reports = watch(self, &report_kind, on_host_or_report);
    self->ferrule_machines = watch(self, &ferrule_machine_kind, on_ferrule_machine);
    self->clusters = watch(self, &cluster_kind, on_cluster);
    self->machines = watch(self, &machine_kind, on_machine);
    self->deployments = watch(self, &machine_deployment_kind, on_deployment);
    reconciler_needs(self->reconciler, self->hosts);
    reconciler_needs(self->reconciler, self->reports);
    reconciler_needs(self->reconciler, self->ferrule_machines);
    return self;
}

void reservations_free(Reservations *reservations) {
    free(reservations);
}
