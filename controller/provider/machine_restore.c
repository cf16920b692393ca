#include "controller/provider/machine_restore.h"

#include "lib/base/text.h"

static const Assignment *find_lost_assignment(const FerruleMachineView *view) {
    const Assignment *lost = view->self->status.resolved;
    const Host *host = view->recorded.host;
    if (!lost || lost->release || !host || host->spec.assignment || meta_is_deleting(&host->meta))
        return NULL;
    bool is_ours =
        streq(lost->id, ferrule_machine_recorded_id(view->self)) && streq(lost->machine, view->self->meta.name);
    return is_ours && (!host->spec.user || streq(host->spec.user, lost->user)) ? lost : NULL;
}

static bool has_reported(const FerruleMachineView *view) {
    const Report *report = view->recorded.report;
    const char *user = view->recorded.host->spec.user;
    return user && report && report->status.boot_id && streq(meta_annotation(&report->meta, ANNOTATION_USER), user);
}

bool machine_restore_is_awaited(const FerruleMachineView *view) {
    /* Without status.resolved too: the claim may have landed on the FerruleHost that was deleted. */
    const Assignment *lost = view->self->status.resolved;
    return view->recorded.host && !view->recorded.host->spec.assignment && !has_reported(view) &&
           (lost ? find_lost_assignment(view) != NULL : !view->self->spec.provider_id);
}

/* Once the order to bootstrap has gone, only the report can say how it ended. */
static bool can_be_taken_up(const Assignment *lost, WorkState state) {
    return state == WORK_SUCCEEDED || state == WORK_FAILED ||
           (lost->bootstrap && (state == WORK_PREPARING || state == WORK_RUNNING));
}

bool machine_restore_decide(Plan *plan, const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    const Assignment *lost = find_lost_assignment(view);
    if (!lost || !has_reported(view))
        return false;
    const ObjectMeta *host = &view->recorded.host->meta;
    const Report *report = view->recorded.report;
    const WorkResult *held = report->status.assignment;
    if (!held || !streq(held->id, lost->id) || !can_be_taken_up(lost, held->state))
        return false;

    /* After a release, these caches may still show what was before it. */
    plan_confirm(plan, &ferrule_machine_kind, host->namespace, self->meta.name, &self->meta);
    plan_confirm(plan, &report_kind, host->namespace, host->name, &report->meta);
    json_t *patch = json_pack("{s:{s:o}}", "spec", "assignment", schema_encode(&assignment_schema, lost));
    if (held->state == WORK_FAILED && !self->spec.provider_id)
        kube_object_set_annotation(patch, ANNOTATION_FAILED_BOOTSTRAP, lost->id);
    plan_patch(plan, &host_kind, host, patch);
    plan_event(plan, &ferrule_machine_kind, &self->meta, EVENT_NORMAL, REASON_HostRestored,
               "Host %s has this machine's assignment again.", host->name);
    return true;
}
