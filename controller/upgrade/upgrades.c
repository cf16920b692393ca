#include "controller/upgrade/upgrades.h"

#include "controller/upgrade/decide.h"
#include "lib/base/text.h"

struct Upgrades {
    Manager *manager;
    Reconciler *reconciler;
    KubeCache *machines, *clusters, *ferrule_machines, *hosts, *operations;
    KubeCache *configs; /* our own; NULL while this is off, as the right to read them then is */
};

static const Operation *find_operation(const Upgrades *self, const UpgradeView *view, int64_t try) {
    AUTO(free) char *name = upgrade_operation_name(view, try);
    return kube_cache_get(self->operations, view->machine->meta.namespace, name);
}

static UpgradeView gather(const Upgrades *self, const Machine *machine) {
    const char *namespace = machine->meta.namespace;
    const MachineSpec *spec = &machine->spec;
    UpgradeView view = {machine, kube_cache_get(self->clusters, namespace, spec->cluster_name)};
    if (contract_ref_is_of_kind(&spec->infrastructure, &ferrule_machine_kind))
        view.ferrule_machine = kube_cache_get(self->ferrule_machines, namespace, spec->infrastructure.name);
    if (!view.ferrule_machine)
        return view;
    AUTO(free) char *host_name = ferrule_machine_recorded_host(view.ferrule_machine);
    const Host *host = kube_cache_get(self->hosts, namespace, host_name);
    view.host = ferrule_machine_holds(view.ferrule_machine, host) ? host : NULL;
    if (spec->bootstrap_config && contract_ref_is_of_kind(spec->bootstrap_config, &kubeadm_config_kind))
        view.config = kube_cache_get(self->configs, namespace, spec->bootstrap_config->name);
    int64_t try = upgrade_try(view.ferrule_machine);
    view.operation = find_operation(self, &view, try) ?: find_operation(self, &view, try - 1);
    return view;
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    const Upgrades *self = userdata;
    const Machine *machine = kube_cache_get(self->machines, pass->namespace, pass->name);
    if (!self->configs || !machine || !upgrade_is_pending(machine) || !manager_handles(self->manager, &machine->meta))
        return;
    const UpgradeView view = gather(self, machine);
    upgrade_decide(plan, &view);
}

char *upgrades_describe_wait(const Upgrades *self, const char *namespace, const char *name, const char *version) {
    const KubeCache *const needed[] = {self->ferrule_machines, self->hosts, self->operations};
    FOR_EACH_IN_ARRAY(cache, needed)
        if (!kube_cache_state(*cache)->synced)
            return xstrdup("Ferrule is starting.");
    const Machine *machine = kube_cache_get(self->machines, namespace, name);
    if (!machine || !streq(machine->spec.version, version))
        return xstrdup("Ferrule has not seen the Machine with that version yet.");
    const UpgradeView view = gather(self, machine);
    return upgrade_describe_wait(&view);
}

static char *index_pending_machines(const void *machine) {
    return upgrade_is_pending(machine) ? kube_index_by_namespace(machine) : NULL;
}

/* Few Machines are updated at a time, so any change in their namespace has all of them looked at. */
static void on_change(const void *before, const void *after, void *userdata) {
    const Upgrades *self = userdata;
    const ObjectMeta *changed = after ?: before;
    if (changed && self->configs)
        reconciler_enqueue_objects(self->reconciler,
                                   kube_cache_find(self->machines, index_pending_machines, changed->namespace));
}

Upgrades *upgrades_new(Manager *manager) {
    Upgrades *self = NEW(Upgrades);
    self->manager = manager;
    self->reconciler = reconciler_new(manager, "upgrade", reconcile, self);
    self->machines = reconciler_watch(self->reconciler, &machine_kind, on_change);
    self->clusters = reconciler_watch(self->reconciler, &cluster_kind, on_change);
    self->ferrule_machines = reconciler_watch(self->reconciler, &ferrule_machine_kind, on_change);
    self->hosts = reconciler_watch(self->reconciler, &host_kind, on_change);
    self->operations = reconciler_watch(self->reconciler, &operation_kind, on_change);
    return self;
}

void upgrades_turn_on(Upgrades *self, bool on) {
    if (!on && self->configs)
        kube_cache_free(TAKE(self->configs));
    if (!on || self->configs)
        return;
    const Manager *manager = self->manager;
    self->configs = kube_cache_new(manager->client, &(KubeScope){&kubeadm_config_kind, manager->options->namespace});
    kube_cache_subscribe(self->configs, on_change, self);
    reconciler_enqueue_all(self->reconciler, self->machines);
}

void upgrades_free(Upgrades *self) {
    upgrades_turn_on(self, false);
    free(self);
}
