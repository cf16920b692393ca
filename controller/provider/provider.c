/* The edge: this gathers each decision's view from the caches, and knows which change concerns which object. */
#include "controller/provider/provider.h"

#include "controller/provider/capacity.h"
#include "controller/provider/disks.h"
#include "controller/provider/ferrule_cluster_decide.h"
#include "controller/provider/ferrule_machine_decide.h"
#include "controller/provider/group.h"
#include "controller/provider/reservations.h"
#include "lib/api/core.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

/* Failure domains and capacities take a look at every host, so a burst of changes gets one look. */
#define SURVEY_DELAY SECONDS(1)

struct Provider {
    Manager *manager;
    KubeCache *hosts, *reports, *profiles, *namespaces, *crds;
    KubeCache *ferrule_machines, *ferrule_clusters, *templates;
    KubeCache *machines, *clusters; /* Cluster API may not be installed */
    Reconciler *machine_reconciler, *cluster_reconciler, *template_reconciler;
    Pool *pool;
    Timer pool_timer;
    Map lun_hosts;
    Map group_ties; /* NAMESPACE/GROUP -> how many reservations and kept disks it has on hosts that nobody uses */
    Reservations *reservations;
    Map namespaces_to_survey;
    Timer survey_timer;
};

static Candidate make_candidate(const Provider *provider, const Host *host) {
    const ObjectMeta *meta = &host->meta;
    return (Candidate){
        .host = host,
        .report = kube_cache_get(provider->reports, meta->namespace, meta->name),
        .profiles = *kube_cache_find(provider->profiles, kube_index_by_namespace, meta->namespace),
    };
}

static Candidate find_candidate(const char *namespace, const char *name, void *userdata) {
    const Provider *provider = userdata;
    const Host *host = kube_cache_get(provider->hosts, namespace, name);
    return host ? make_candidate(provider, host) : (Candidate){0};
}

static void list_candidates(const char *namespace, const StringMap *labels, CandidateList *out, void *userdata) {
    const Provider *provider = userdata;
    const KubeObjects *hosts = kube_cache_find(provider->hosts, kube_index_by_namespace, namespace);
    for (size_t i = 0; labels && i < labels->count; i++) {
        const KubeObjects *labelled = kube_cache_find_labelled(provider->hosts, namespace, &labels->items[i]);
        if (labelled->count < hosts->count)
            hosts = labelled;
    }
    FOR_EACH(host, hosts)
        *LIST_APPEND(out) = make_candidate(provider, *host);
}

static void wake_machine(const char *namespace, const char *name, void *userdata) {
    const Provider *provider = userdata;
    reconciler_enqueue(provider->machine_reconciler, namespace, name);
}

static void schedule_pool_refresh(Provider *provider) {
    Usec delay = pool_refresh_delay(provider->pool);
    if (delay > 0 && !timer_is_running(&provider->pool_timer))
        timer_start(&provider->pool_timer, delay);
}

static void on_pool_timer(void *userdata) {
    const Provider *provider = userdata;
    pool_refresh(provider->pool);
}

/* Without its CRDs, Cluster API's kinds count as empty. Any other failure to list them proves nothing. */
static bool knows_cluster_api(const Provider *provider) {
    const KubeCacheState *machines = kube_cache_state(provider->machines);
    const KubeCacheState *clusters = kube_cache_state(provider->clusters);
    return (machines->synced || machines->problem_status == 404) &&
           (clusters->synced || clusters->problem_status == 404);
}

static const void *find_owner(const KubeCache *cache, const ObjectMeta *owned) {
    const OwnerReference *owner = meta_find_owner(owned, CAPI_GROUP, kube_cache_kind(cache)->name);
    return owner ? kube_cache_get(cache, owned->namespace, owner->name) : NULL;
}

typedef struct PoolContext {
    const Provider *provider;
    const ObjectMeta *machine;
} PoolContext;

/* Groups without ties all see the same hosts, and so can share a wait list. */
static Choice choose_from_pool(const Demand *demand, void *userdata) {
    const PoolContext *context = userdata;
    AUTO(free) char *key = kube_key(context->machine->namespace, demand->group);
    Demand shared = *demand;
    if (!map_get(&context->provider->group_ties, key))
        shared.group = NULL;
    return pool_choose(context->provider->pool, context->machine, &shared);
}

static FerruleMachineView gather_machine_view(Provider *provider, const FerruleMachine *self) {
    const char *namespace = self->meta.namespace;
    AUTO(free) char *recorded = ferrule_machine_recorded_host(self);
    FerruleMachineView view = {
        .self = self,
        .owner = find_owner(provider->machines, &self->meta),
        .recorded = find_candidate(namespace, recorded, provider),
        .named = find_candidate(namespace, self->spec.host_name, provider),
        .lun_hosts = &provider->lun_hosts,
        .cascade_sources =
            {
                {&namespace_kind, kube_cache_get(provider->namespaces, NULL, namespace)},
                {&crd_kind, kube_cache_get(provider->crds, NULL, "ferrulemachines." FERRULE_GROUP)},
                {&crd_kind, kube_cache_get(provider->crds, NULL, "machines." CAPI_GROUP)},
                {&crd_kind, kube_cache_get(provider->crds, NULL, "clusters." CAPI_GROUP)},
            },
    };
    view.cluster_name = view.owner ? view.owner->spec.cluster_name : meta_label(&self->meta, LABEL_CLUSTER_NAME);
    view.cluster = kube_cache_get(provider->clusters, namespace, view.cluster_name);
    const ContractRef *infrastructure = view.cluster ? view.cluster->spec.infrastructure : NULL;
    if (infrastructure && contract_ref_is_of_kind(infrastructure, &ferrule_cluster_kind))
        view.ferrule_cluster = kube_cache_get(provider->ferrule_clusters, namespace, infrastructure->name);
    return view;
}

static void reconcile_machine(const Pass *pass, Plan *plan, void *userdata) {
    Provider *provider = userdata;
    const FerruleMachine *self = kube_cache_get(provider->ferrule_machines, pass->namespace, pass->name);
    bool stays_in_pool = false;
    if (self && manager_handles(provider->manager, &self->meta) && knows_cluster_api(provider) &&
        profiles_are_known(provider->profiles)) {
        AUTO(free) char *id = random_id();
        PoolContext context = {provider, &self->meta};
        FerruleMachineView view = gather_machine_view(provider, self);
        view.pass = pass;
        view.fresh_id = id;
        view.choose = choose_from_pool;
        view.userdata = &context;
        AUTO(free) char *group = view.owner && !view_held_assignment(&view) ? machine_group(view.owner) : NULL;
        if (group) {
            AUTO(free) char *key = kube_key(pass->namespace, group);
            view.group = group;
            view.backoff = backoff_of_group(provider->hosts, pass->namespace, group, pass->now);
            view.group_holds_hosts = kube_cache_find(provider->hosts, group_index_of_provisioned_hosts, key)->count > 0;
        }
        stays_in_pool = ferrule_machine_decide(plan, &view);
    }
    if (!stays_in_pool)
        pool_leave(provider->pool, pass->namespace, pass->name);
    schedule_pool_refresh(provider);
}

static void reconcile_cluster(const Pass *pass, Plan *plan, void *userdata) {
    Provider *provider = userdata;
    const FerruleCluster *self = kube_cache_get(provider->ferrule_clusters, pass->namespace, pass->name);
    if (!self || !manager_handles(provider->manager, &self->meta) || !knows_cluster_api(provider))
        return;
    CandidateList hosts = {0};
    list_candidates(pass->namespace, NULL, &hosts, provider);
    ferrule_cluster_decide(plan, self, find_owner(provider->clusters, &self->meta), &hosts, pass->now);
    free(hosts.items);
}

static void reconcile_template(const Pass *pass, Plan *plan, void *userdata) {
    Provider *provider = userdata;
    const FerruleMachineTemplate *self = kube_cache_get(provider->templates, pass->namespace, pass->name);
    if (!self || !manager_handles(provider->manager, &self->meta))
        return;
    CandidateList hosts = {0};
    list_candidates(pass->namespace, NULL, &hosts, provider);
    capacity_decide(plan, self, &hosts);
    free(hosts.items);
}

static void on_survey_timer(void *userdata) {
    Provider *provider = userdata;
    AUTO(map_clear) Map namespaces = TAKE(provider->namespaces_to_survey);
    MAP_FOR_EACH(entry, &namespaces) {
        reconciler_enqueue_objects(provider->cluster_reconciler,
                                   kube_cache_find(provider->ferrule_clusters, kube_index_by_namespace, entry->key));
        reconciler_enqueue_objects(provider->template_reconciler,
                                   kube_cache_find(provider->templates, kube_index_by_namespace, entry->key));
    }
}

static char *index_by_recorded_host(const void *object) {
    const FerruleMachine *machine = object;
    AUTO(free) char *host = ferrule_machine_recorded_host(machine);
    return host ? kube_key(machine->meta.namespace, host) : NULL;
}

static char *index_by_named_host(const void *object) {
    const FerruleMachine *machine = object;
    return machine->spec.host_name ? kube_key(machine->meta.namespace, machine->spec.host_name) : NULL;
}

static void wake_machines(const Provider *provider, KubeIndex index, const char *namespace, const char *name) {
    AUTO(free) char *key = kube_key(namespace, name);
    reconciler_enqueue_objects(provider->machine_reconciler, kube_cache_find(provider->ferrule_machines, index, key));
}

static void on_host_or_report(const void *before, const void *after, void *userdata) {
    Provider *provider = userdata;
    const ObjectMeta *host = after ?: before;
    if (!host)
        return;
    wake_machines(provider, index_by_recorded_host, host->namespace, host->name);
    wake_machines(provider, index_by_named_host, host->namespace, host->name);
    pool_note_host(provider->pool, host->namespace, host->name);
    schedule_pool_refresh(provider);
    map_put(&provider->namespaces_to_survey, host->namespace, provider);
    timer_start_within(&provider->survey_timer, SURVEY_DELAY);
}

/* With its first tie, a group's machines need a wait list of their own. */
static void count_tie(Provider *provider, const char *namespace, const char *group, bool added) {
    AUTO(free) char *key = kube_key(namespace, group);
    MapEntry *ties = map_find_or_add(&provider->group_ties, key);
    if (added && ties->count++ == 0) {
        FOR_EACH(machine, kube_cache_find(provider->machines, group_index_of_unprovisioned_machines, key))
            wake_machine(namespace, ((const Machine *)*machine)->spec.infrastructure.name, provider);
    } else if (!added && --ties->count == 0) {
        map_remove(&provider->group_ties, key);
    }
}

static void count_ties(Provider *provider, const Host *host, bool added) {
    if (!host || (host->spec.assignment && !host->spec.assignment->release))
        return;
    if (host->spec.reservation)
        count_tie(provider, host->meta.namespace, host->spec.reservation->group, added);
    FOR_EACH(kept, &host->spec.kept_disks)
        count_tie(provider, host->meta.namespace, kept->group, added);
}

static void on_host(const void *before, const void *after, void *userdata) {
    count_ties(userdata, after, true);
    count_ties(userdata, before, false);
    on_host_or_report(before, after, userdata);
}

static void on_report(const void *before, const void *after, void *userdata) {
    Provider *provider = userdata;
    disks_count_lun_hosts(&provider->lun_hosts, before, after);
    on_host_or_report(before, after, provider);
}

static void wake_everything(const Provider *provider) {
    reconciler_enqueue_all(provider->machine_reconciler, provider->ferrule_machines);
    reconciler_enqueue_all(provider->cluster_reconciler, provider->ferrule_clusters);
}

static void on_profile(const void *before, const void *after, void *userdata) {
    Provider *provider = userdata;
    const ObjectMeta *profile = after ?: before;
    if (!profile)
        wake_everything(provider);
    else if (profile_change_concerns_hosts(before, after))
        FOR_EACH(host, kube_cache_find(provider->hosts, kube_index_by_namespace, profile->namespace))
            on_host_or_report(*host, *host, provider);
}

static void on_machine(const void *before, const void *after, void *userdata) {
    const Machine *machine = after ?: before;
    if (!machine)
        wake_everything(userdata);
    else if (contract_ref_is_of_kind(&machine->spec.infrastructure, &ferrule_machine_kind))
        wake_machine(machine->meta.namespace, machine->spec.infrastructure.name, userdata);
}

/* A Cluster's status changes with every one of its machines, and nearly all of that concerns no other. Its generation
 * moves with its spec, and when it is deleted. */
static bool cluster_change_matters(const Cluster *before, const Cluster *after) {
    return !before || !after || before->meta.generation != after->meta.generation ||
           before->status.infrastructure_provisioned != after->status.infrastructure_provisioned;
}

static void on_cluster(const void *before, const void *after, void *userdata) {
    const Provider *provider = userdata;
    const Cluster *cluster = after ?: before;
    if (!cluster) {
        wake_everything(provider);
    } else if (cluster_change_matters(before, after)) {
        wake_machines(provider, cluster_index_by_label, cluster->meta.namespace, cluster->meta.name);
        if (cluster->spec.infrastructure &&
            contract_ref_is_of_kind(cluster->spec.infrastructure, &ferrule_cluster_kind))
            reconciler_enqueue(provider->cluster_reconciler, cluster->meta.namespace,
                               cluster->spec.infrastructure->name);
    }
}

static void on_ferrule_cluster(const void *before, const void *after, void *userdata) {
    const ObjectMeta *changed = after ?: before;
    const OwnerReference *owner = changed ? meta_find_owner(changed, CAPI_GROUP, cluster_kind.name) : NULL;
    if (owner)
        wake_machines(userdata, cluster_index_by_label, changed->namespace, owner->name);
}

static Reconciler *start_reconciler(Provider *provider, const char *name, ReconcileFunction function, KubeCache *own) {
    Reconciler *reconciler = reconciler_new(provider->manager, name, function, provider);
    reconciler_follows(reconciler, own);
    reconciler_needs(reconciler, provider->hosts);
    reconciler_needs(reconciler, provider->reports);
    return reconciler;
}

Provider *provider_new(Manager *manager) {
    Provider *provider = NEW(Provider);
    *provider = (Provider){
        .manager = manager,
        .hosts = manager_cache(manager, &host_kind),
        .reports = manager_cache(manager, &report_kind),
        .profiles = manager_cache(manager, &profile_kind),
        .namespaces = manager_cache(manager, &namespace_kind),
        .crds = manager_cache(manager, &crd_kind),
        .ferrule_machines = manager_cache(manager, &ferrule_machine_kind),
        .ferrule_clusters = manager_cache(manager, &ferrule_cluster_kind),
        .templates = manager_cache(manager, &ferrule_machine_template_kind),
        .machines = manager_cache(manager, &machine_kind),
        .clusters = manager_cache(manager, &cluster_kind),
        .pool = pool_new(&(PoolSource){find_candidate, list_candidates, wake_machine, provider}),
        .reservations = reservations_new(manager),
    };
    timer_init(&provider->pool_timer, manager->loop, on_pool_timer, provider);
    timer_init(&provider->survey_timer, manager->loop, on_survey_timer, provider);

    provider->machine_reconciler =
        start_reconciler(provider, "ferrulemachine", reconcile_machine, provider->ferrule_machines);
    reconciler_needs(provider->machine_reconciler, provider->ferrule_clusters);
    reconciler_needs(provider->machine_reconciler, provider->namespaces);
    reconciler_needs(provider->machine_reconciler, provider->crds);
    provider->cluster_reconciler =
        start_reconciler(provider, "ferrulecluster", reconcile_cluster, provider->ferrule_clusters);
    provider->template_reconciler =
        start_reconciler(provider, "ferrulemachinetemplate", reconcile_template, provider->templates);

    kube_cache_subscribe(provider->hosts, on_host, provider);
    kube_cache_subscribe(provider->reports, on_report, provider);
    kube_cache_subscribe(provider->profiles, on_profile, provider);
    kube_cache_subscribe(provider->machines, on_machine, provider);
    kube_cache_subscribe(provider->clusters, on_cluster, provider);
    kube_cache_subscribe(provider->ferrule_clusters, on_ferrule_cluster, provider);
    return provider;
}

void provider_free(Provider *provider) {
    timer_clear(&provider->pool_timer);
    timer_clear(&provider->survey_timer);
    map_clear(&provider->namespaces_to_survey);
    map_clear(&provider->lun_hosts);
    map_clear(&provider->group_ties);
    reservations_free(provider->reservations);
    pool_free(provider->pool);
    free(provider);
}
