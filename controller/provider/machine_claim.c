#include "controller/provider/machine_claim.h"

#include <inttypes.h>

#include "controller/provider/machine_restore.h"
#include "controller/provider/machine_status.h"
#include "lib/base/text.h"

#define DEFAULT_BOOTSTRAP_TIMEOUT_SECONDS 1800
#define AWAITED_HOST_INTERVAL SECONDS(60) /* patience with a host runs out with no event */

/* Any sign that the machine has had a host. Its bootstrap data may have run there, and must run nowhere else. */
static bool has_held_a_host(const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    const char *id = ferrule_machine_recorded_id(self);
    const Host *host = view->recorded.host;
    const WorkResult *reported = view->recorded.report ? view->recorded.report->status.assignment : NULL;
    return self->spec.provider_id || self->status.resolved || (reported && streq(reported->id, id)) ||
           (host && streq(meta_annotation(&host->meta, ANNOTATION_FAILED_BOOTSTRAP), id));
}

static bool is_barred_from_claiming(Plan *plan, const FerruleMachineView *view) {
    AUTO(free) char *recorded = ferrule_machine_recorded_host(view->self);
    if (recorded && !view->recorded.host)
        machine_status_plan_waiting(plan, view, REASON_HostNotFound,
                                    "FerruleHost %s is gone, and its server may still be running. Create it again and "
                                    "approve its key, and the machine gets it back. Or replace the Machine.",
                                    recorded);
    else if (machine_restore_is_awaited(view))
        machine_status_plan_waiting(plan, view, REASON_WaitingForHost,
                                    "FerruleHost %s has no assignment and no report. If its server still runs this "
                                    "machine, the machine gets it back once its key is approved and its agent reports.",
                                    recorded);
    else if (!has_held_a_host(view))
        return false;
    else if (recorded)
        machine_status_plan_waiting(plan, view, REASON_HostLost,
                                    "Host %s no longer has this machine's assignment, and a machine never gets a "
                                    "second host. Replace the Machine.",
                                    recorded);
    else
        machine_status_plan_waiting(plan, view, REASON_HostLost,
                                    "This machine has had a host, but lacks the annotation " ANNOTATION_ASSIGNMENT
                                    ". Set it to HOST/ID from that host's spec.assignment, or replace the Machine.");
    return true;
}

static bool waits_for_cluster_api(Plan *plan, const FerruleMachineView *view) {
    const Machine *owner = view->owner;
    if (!owner)
        machine_status_plan_waiting(plan, view, REASON_WaitingForMachine,
                                    "No Machine owns this yet. One must name it in spec.infrastructureRef, and Cluster "
                                    "API or ferrule-controller --machine-controller must be running.");
    else if (!view->cluster)
        machine_status_plan_waiting(plan, view, REASON_WaitingForCluster, "There is no Cluster %s. Create it.",
                                    view->cluster_name ?: "");
    else if (meta_is_deleting(&owner->meta) || meta_is_deleting(&view->cluster->meta))
        machine_status_plan_waiting(plan, view, REASON_Deleting, "Its %s is being deleted, so it claims no host.",
                                    meta_is_deleting(&owner->meta) ? "Machine" : "Cluster");
    else if (!view->cluster->status.infrastructure_provisioned)
        machine_status_plan_waiting(plan, view, REASON_WaitingForClusterInfrastructure,
                                    "The infrastructure of Cluster %s is not provisioned yet: see its "
                                    "InfrastructureReady condition.",
                                    view->cluster_name);
    else if (!view->self->spec.adopt && text_is_empty(owner->spec.data_secret_name))
        machine_status_plan_waiting(plan, view, REASON_WaitingForBootstrapData,
                                    "Machine %s has no spec.bootstrap.dataSecretName yet: see its BootstrapConfigReady "
                                    "condition. Workers get theirs once the control plane is initialized.",
                                    owner->meta.name);
    else
        return false;
    return true;
}

static bool backs_off(Plan *plan, const FerruleMachineView *view) {
    const Backoff *backoff = &view->backoff;
    if (!backoff->latest || view->self->spec.adopt)
        return false;
    const char *host = backoff->latest->meta.name;
    const HostFailure *failure = backoff->latest->status.last_failure;
    AUTO(free) char *until = timestamp_format(backoff->until);
    machine_status_plan_waiting(plan, view, REASON_BackingOff,
                                "Bootstrap has failed %" PRId64 " times for %s, last on host %s (%s), so no host is "
                                "claimed before %s. For the cause, run: ferrulectl logs -n %s %s --bootstrap",
                                backoff->failures, failure->group, host, failure->reason, until,
                                view->self->meta.namespace, host);
    plan_again_after(plan, SECONDS(backoff->until.seconds - view->pass->now.seconds));
    return true;
}

/* A write that the API server keeps refusing must not look like a wait for nothing. */
static void show_failed_write(Plan *plan, const FerruleMachineView *view) {
    const ObjectMeta *host = &view->recorded.host->meta;
    const PlanFailure *failure = plan_failures_find(view->pass->failures, &host_kind, host->namespace, host->name);
    if (failure)
        machine_status_plan_waiting(plan, view, REASON_ClaimFailed, "Host %s could not be claimed: %s", failure->name,
                                    failure->problem);
}

static void plan_claim(Plan *plan, const FerruleMachineView *view, const Demand *demand, const Candidate *candidate,
                       const char *id) {
    const FerruleMachine *self = view->self;
    AUTO(assignment_clear) Assignment assignment = {
        .id = xstrdup(id),
        .machine = xstrdup(self->meta.name),
        .cluster = xstrdup(view->cluster_name),
        .version = xstrdup(view->owner->spec.version),
        .group = xstrdup(view->group),
        .claim_time = view->pass->now,
        .control_plane = view_is_control_plane(view),
    };
    free(resolve_assignment(demand, candidate, &assignment));
    if (!self->spec.adopt) {
        assignment.bootstrap = NEW(BootstrapOrder);
        assignment.bootstrap->secret_name = xstrdup(view->owner->spec.data_secret_name);
        assignment.bootstrap->kubernetes = schema_duplicate(&kubernetes_source_schema, self->spec.kubernetes);
        assignment.bootstrap->timeout_seconds =
            self->spec.bootstrap_timeout_seconds ?: DEFAULT_BOOTSTRAP_TIMEOUT_SECONDS;
    }
    json_t *patch = json_pack("{s:{s:o}}", "spec", "assignment", schema_encode(&assignment_schema, &assignment));
    if (candidate->host->spec.reservation)
        json_put_at(patch, "spec.reservation", json_null());
    plan_patch(plan, &host_kind, &candidate->host->meta, patch);
    plan_event(plan, &ferrule_machine_kind, &self->meta, EVENT_NORMAL, REASON_HostAssigned, "Claimed host %s.",
               candidate->host->meta.name);
}

/* A record that a person has written has no version. */
static bool recorded_claim_can_land(const FerruleMachineView *view) {
    const Host *host = view->recorded.host;
    const char *version = meta_annotation(&view->self->meta, ANNOTATION_HOST_VERSION);
    return host && !host->spec.assignment && (!version || streq(version, host->meta.resource_version));
}

void machine_claim_plan_withdrawal(Plan *plan, const FerruleMachineView *view) {
    const Host *host = view->recorded.host;
    AUTO(free) char *recorded = ferrule_machine_recorded_host(view->self);
    if (recorded_claim_can_land(view)) {
        json_t *patch = json_object();
        kube_object_set_annotation(patch, ANNOTATION_WITHDRAWN_CLAIM, ferrule_machine_recorded_id(view->self));
        plan_patch(plan, &host_kind, &host->meta, patch);
    } else if (recorded) {
        plan_confirm(plan, &host_kind, view->self->meta.namespace, recorded, host ? &host->meta : NULL);
    }
}

static void plan_record(Plan *plan, const FerruleMachineView *view, const Host *host) {
    const ObjectMeta *self = &view->self->meta;
    machine_claim_plan_withdrawal(plan, view);

    AUTO(free) char *record = xasprintf("%s/%s", host->meta.name, view->fresh_id);
    json_t *patch = kube_finalizer_patch(self, FERRULE_MACHINE_FINALIZER, true) ?: json_object();
    kube_object_set_annotation(patch, ANNOTATION_ASSIGNMENT, record);
    kube_object_set_annotation(patch, ANNOTATION_HOST_VERSION, host->meta.resource_version);
    plan_patch(plan, &ferrule_machine_kind, self, patch);
}

static const Host *check_named_host(Plan *plan, const FerruleMachineView *view, const Demand *demand) {
    const char *name = view->self->spec.host_name;
    AUTO(free) char *misfit = view->named.host ? resolve_assignment(demand, &view->named, NULL) : NULL;
    if (!view->named.host)
        machine_status_plan_waiting(
            plan, view, REASON_NoHostFits,
            "There is no FerruleHost %s in this namespace. Enroll it, or correct spec.hostName.", name);
    else if (misfit)
        machine_status_plan_waiting(plan, view, REASON_NoHostFits, "Host %s does not fit: %s.", name, misfit);
    return misfit ? NULL : view->named.host;
}

static void show_shortfall(Plan *plan, const FerruleMachineView *view, const char *shortfall) {
    static const char advice[] =
        " In a rollout with no spare host, set maxSurge: 0, so that an old Machine goes first.";
    machine_status_plan_waiting(plan, view, REASON_NoHostFits, "%s%s", shortfall,
                                view->group_holds_hosts && view_reuses_host(view) ? advice : "");
}

static void await_reserved_host(Plan *plan, const FerruleMachineView *view, const Host *host) {
    machine_status_plan_waiting(plan, view, REASON_WaitingForReservedHost,
                                "Host %s is reserved for %s, and is not ready yet. To do without it, run: ferrulectl "
                                "release -n %s %s",
                                host->meta.name, view->group, host->meta.namespace, host->meta.name);
    plan_again_after(plan, AWAITED_HOST_INTERVAL);
}

bool machine_claim_decide(Plan *plan, const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    if (is_barred_from_claiming(plan, view) || waits_for_cluster_api(plan, view) || backs_off(plan, view))
        return false;

    Error error;
    const Demand demand = {
        .spec = &self->spec,
        .cluster = view->ferrule_cluster ? &view->ferrule_cluster->spec : &no_ferrule_cluster,
        .failure_domain = view->owner->spec.failure_domain,
        .endpoint = view_endpoint(view),
        .lun_hosts = view->lun_hosts,
        .group = view->group,
        .control_plane = view_is_control_plane(view),
        .now = view->pass->now,
    };
    if (demand_validate(&demand, &error) < 0) {
        machine_status_plan_waiting(plan, view, REASON_InvalidSpec, "No host can be chosen: %s.", error.message);
        return false;
    }

    bool recorded_fits = resolve_fits(&demand, &view->recorded);
    if (recorded_fits && recorded_claim_can_land(view)) {
        show_failed_write(plan, view);
        plan_begin_part(plan);
        /* In case it is the record that is out of date. */
        plan_confirm(plan, &ferrule_machine_kind, self->meta.namespace, self->meta.name, &self->meta);
        plan_claim(plan, view, &demand, &view->recorded, ferrule_machine_recorded_id(self));
        return false;
    }

    Choice choice = {view->named};
    if (recorded_fits)
        choice.candidate = view->recorded;
    else if (self->spec.host_name)
        choice.candidate.host = check_named_host(plan, view, &demand);
    else
        choice = view->choose(&demand, view->userdata);
    if (choice.shortfall) {
        show_shortfall(plan, view, choice.shortfall);
    } else if (choice.candidate.host && !resolve_fits(&demand, &choice.candidate)) {
        await_reserved_host(plan, view, choice.candidate.host);
    } else if (choice.candidate.host) {
        plan_record(plan, view, choice.candidate.host);
        plan_claim(plan, view, &demand, &choice.candidate, view->fresh_id);
    }
    return !recorded_fits && !self->spec.host_name;
}
