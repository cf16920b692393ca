#include "controller/provider/ferrule_machine_decide.h"

#include "controller/provider/machine_claim.h"
#include "controller/provider/machine_release.h"
#include "controller/provider/machine_restore.h"
#include "controller/provider/machine_status.h"
#include "lib/api/operation.h"
#include "lib/base/text.h"

#define SKIPPED_BY_US "ferrule"

/* A MachineHealthCheck would replace the Machine of a host that is drained or switched off. The annotation's value
 * tells ours from one that a person has set. */
static void hold_remediation_back(Plan *plan, const FerruleMachineView *view) {
    if (!view->owner || !view->recorded.host)
        return;
    const Host *host = view->recorded.host;
    bool wanted =
        (host->spec.maintenance || meta_annotation(&host->meta, ANNOTATION_OPERATION)) && view->self->status.resolved;
    const char *present = meta_annotation(&view->owner->meta, ANNOTATION_SKIP_REMEDIATION);
    if (wanted ? present != NULL : !streq(present, SKIPPED_BY_US))
        return;
    json_t *patch = json_object();
    kube_object_set_annotation(patch, ANNOTATION_SKIP_REMEDIATION, wanted ? SKIPPED_BY_US : NULL);
    plan_patch(plan, &machine_kind, &view->owner->meta, patch);
}

static void follow_host(Plan *plan, const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    const HostStatus *host = host_current_status(view->recorded.host);
    json_t *patch = kube_finalizer_patch(&self->meta, FERRULE_MACHINE_FINALIZER, true) ?: json_object();
    const char *provider_id = self->spec.provider_id;
    if (!provider_id && host->phase == HOST_PHASE_PROVISIONED && host->provider_id) {
        provider_id = host->provider_id;
        json_put_at(patch, "spec.providerID", json_string(provider_id));
    }
    plan_patch(plan, &ferrule_machine_kind, &self->meta, patch);
    machine_status_plan_held(plan, view, provider_id);
}

bool ferrule_machine_decide(Plan *plan, const FerruleMachineView *view) {
    const ObjectMeta *self = &view->self->meta;
    if (cluster_pauses(view->cluster, self)) {
        machine_status_plan_paused(plan, view);
        return false;
    }
    hold_remediation_back(plan, view);
    plan_begin_part(plan);
    if (machine_restore_decide(plan, view))
        return false;
    if (meta_is_deleting(self))
        machine_release_decide(plan, view);
    else if (view_held_assignment(view))
        follow_host(plan, view);
    else
        return machine_claim_decide(plan, view);
    return false;
}
