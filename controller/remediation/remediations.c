#include "controller/remediation/remediations.h"

#include "controller/remediation/decide.h"
#include "lib/api/ferrule_machine.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

struct Remediations {
    Manager *manager;
    Reconciler *reconciler;
    KubeCache *remediations, *operations, *hosts, *reports, *ferrule_machines, *machines, *clusters;
};

static const Host *find_host(const Remediations *self, const Machine *machine) {
    const char *namespace = machine->meta.namespace;
    const ContractRef *ref = &machine->spec.infrastructure;
    const FerruleMachine *holder = contract_ref_is_of_kind(ref, &ferrule_machine_kind)
                                       ? kube_cache_get(self->ferrule_machines, namespace, ref->name)
                                       : NULL;
    AUTO(free) char *name = holder ? ferrule_machine_recorded_host(holder) : NULL;
    const Host *host = kube_cache_get(self->hosts, namespace, name);
    return holder && ferrule_machine_holds(holder, host) ? host : NULL;
}

static void count_tries(const Remediations *self, RemediationView *view) {
    const char *id = meta_annotation(&view->self->meta, ANNOTATION_REMEDIATION_ID);
    while (id) {
        AUTO(free) char *name = remediation_operation_name(view->self, id, view->tries + 1);
        const Operation *operation = kube_cache_get(self->operations, view->self->meta.namespace, name);
        if (!operation)
            return;
        view->operation = operation;
        view->tries++;
    }
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    const Remediations *self = userdata;
    const Remediation *remediation = kube_cache_get(self->remediations, pass->namespace, pass->name);
    if (!remediation || meta_is_deleting(&remediation->meta))
        return;
    const OwnerReference *owner = meta_find_owner(&remediation->meta, CAPI_GROUP, machine_kind.name);
    const Machine *machine = owner ? kube_cache_get(self->machines, pass->namespace, owner->name) : NULL;
    if (machine && !streq(machine->meta.uid, owner->uid))
        machine = NULL;
    /* A health check copies none of the Machine's labels but its cluster's name. */
    if (!manager_handles(self->manager, machine ? &machine->meta : &remediation->meta))
        return;

    AUTO(free) char *id = random_id();
    RemediationView view = {.pass = pass, .self = remediation, .machine = machine, .fresh_id = id};
    if (machine) {
        view.cluster = kube_cache_get(self->clusters, pass->namespace, machine->spec.cluster_name);
        view.host = find_host(self, machine);
    }
    const Report *report = view.host ? kube_cache_get(self->reports, pass->namespace, view.host->meta.name) : NULL;
    view.report = report && report->status.boot_id ? report : NULL;
    count_tries(self, &view);
    remediation_decide(plan, &view);
}

/* Remediations are few and brief, so any change in their namespace has all of them looked at. */
static void on_change(const void *before, const void *after, void *userdata) {
    const Remediations *self = userdata;
    const ObjectMeta *changed = after ?: before;
    if (changed)
        reconciler_enqueue_objects(self->reconciler,
                                   kube_cache_find(self->remediations, kube_index_by_namespace, changed->namespace));
}

Remediations *remediations_new(Manager *manager) {
    Remediations *self = NEW(Remediations);
    self->manager = manager;
    self->reconciler = reconciler_new(manager, "remediation", reconcile, self);
    self->remediations = manager_cache(manager, &remediation_kind);
    reconciler_follows(self->reconciler, self->remediations);
    self->operations = reconciler_watch(self->reconciler, &operation_kind, on_change);
    self->hosts = reconciler_watch(self->reconciler, &host_kind, on_change);
    self->reports = reconciler_watch(self->reconciler, &report_kind, on_change);
    self->ferrule_machines = reconciler_watch(self->reconciler, &ferrule_machine_kind, on_change);
    self->machines = reconciler_watch(self->reconciler, &machine_kind, on_change);
    self->clusters = reconciler_watch(self->reconciler, &cluster_kind, on_change);
    return self;
}

void remediations_free(Remediations *remediations) {
    free(remediations);
}
