#include "controller/provider/machine_release.h"

#include <inttypes.h>

#include "controller/provider/demand.h"
#include "controller/provider/group.h"
#include "controller/provider/machine_claim.h"
#include "controller/provider/machine_status.h"
#include "lib/api/kept_disk.h"
#include "lib/api/remediation.h"
#include "lib/base/text.h"

#define DEFAULT_RELEASE_TIMEOUT_SECONDS 300

static void remove_finalizer(Plan *plan, const FerruleMachineView *view) {
    const ObjectMeta *self = &view->self->meta;
    plan_patch(plan, &ferrule_machine_kind, self, kube_finalizer_patch(self, FERRULE_MACHINE_FINALIZER, false));
}

/* Why this deletion is no order to reset a server, or NULL if it is one. Allocated. */
static char *find_objection(const FerruleMachineView *view) {
    if (meta_annotation(&view->self->meta, ANNOTATION_DELETE_FOR_MOVE))
        return xstrdup("it was moved to another management cluster");
    FOR_EACH_IN_ARRAY(source, view->cascade_sources)
        if (source->meta && meta_is_deleting(source->meta))
            return xasprintf("%s %s is being deleted", source->kind->name, source->meta->name);
    if (!view->cluster)
        return xstrdup("its Cluster is missing");
    return view->owner ? NULL : xstrdup("no Machine owns it, so nothing has drained its Node");
}

static bool was_remediated(const Machine *owner) {
    const Condition *health = conditions_find(&owner->status.conditions, CAPI_CONDITION_HEALTH_CHECK_SUCCEEDED);
    return (health && health->status == CONDITION_FALSE) ||
           conditions_find(&owner->status.conditions, CAPI_CONDITION_OWNER_REMEDIATED);
}

/* In the write that orders the release, so that there is no moment in which another group could take either. */
static void hold_for_group(json_t *patch, const FerruleMachineView *view, const ReleaseOrder *order) {
    AUTO(free) char *group = machine_group(view->owner);
    json_t *kept = kept_disks_after_release(view->recorded.host, order, group);
    if (kept)
        json_put_at(patch, "spec.keptDisks", kept);
    const Reservation reservation = {group, view_is_control_plane(view), was_remediated(view->owner)};
    if (view_reuses_host(view) && order->cleanup != CLEANUP_NONE)
        json_put_at(patch, "spec.reservation", schema_encode(&reservation_schema, &reservation));
}

static bool is_to_be_destroyed(const FerruleMachineSpec *spec, const char *disk_name) {
    FOR_EACH(intent, &spec->disks) {
        AUTO(free) char *name = demand_disk_name(&(Demand){spec}, intent);
        if (streq(name, disk_name))
            return disk_release_destroys(intent->on_release);
    }
    return false;
}

/* A disk is destroyed only if the machine has said so both at its claim and now. */
static StringList disks_to_spare(const FerruleMachineSpec *spec, const Assignment *assignment) {
    StringList names = {0};
    FOR_EACH(disk, &assignment->disks)
        if (disk_release_destroys(disk->on_release) && !is_to_be_destroyed(spec, disk->name))
            string_list_add(&names, disk->name);
    return names;
}

static void order_release(Plan *plan, const FerruleMachineView *view, const Assignment *assignment) {
    const ObjectMeta *self = &view->self->meta;
    const Host *host = view->recorded.host;
    /* The order cannot be taken back, so all that could forbid it is read live first. */
    FOR_EACH_IN_ARRAY(source, view->cascade_sources)
        if (source->meta)
            plan_confirm(plan, source->kind, NULL, source->meta->name, source->meta);
    plan_confirm(plan, &ferrule_machine_kind, self->namespace, self->name, self);
    plan_confirm(plan, &cluster_kind, self->namespace, view->cluster_name, &view->cluster->meta);

    AUTO(release_order_clear) ReleaseOrder order = {
        .cleanup = view->self->spec.cleanup ?: cleanup_by_default(assignment->adopt, view_is_control_plane(view)),
        .keep_node = meta_is_deleting(&view->cluster->meta),
        .spared_disks = disks_to_spare(&view->self->spec, assignment),
    };
    json_t *patch = json_object();
    json_put_at(patch, "spec.assignment.release", schema_encode(&release_order_schema, &order));
    if (!meta_is_deleting(&view->cluster->meta))
        hold_for_group(patch, view, &order);
    plan_patch(plan, &host_kind, &host->meta, patch);
    plan_event(plan, &ferrule_machine_kind, self, EVENT_NORMAL, REASON_ReleaseOrdered,
               "Ordered the release of host %s, with cleanup %s.", host->meta.name, cleanup_names[order.cleanup]);
}

static void leave_host_alone(Plan *plan, const FerruleMachineView *view, const char *objection) {
    const Host *host = view->recorded.host;
    if (!view->cluster && view->cluster_name)
        plan_confirm(plan, &cluster_kind, host->meta.namespace, view->cluster_name, NULL);
    const OwnerReference *owner = meta_find_owner(&view->self->meta, CAPI_GROUP, machine_kind.name);
    if (owner && !view->owner)
        plan_confirm(plan, &machine_kind, host->meta.namespace, owner->name, NULL);
    remove_finalizer(plan, view);
    plan_event(plan, &host_kind, &host->meta, EVENT_WARNING, REASON_ReleaseWithheld,
               "FerruleMachine %s is gone, and the host is left as it is, because %s.", view->self->meta.name,
               objection);
}

/* One that has taken up the order is silent while it reboots, and is waited for. */
static bool is_silent_since_before_the_order(const Candidate *recorded) {
    const WorkResult *work = recorded->report ? recorded->report->status.assignment : NULL;
    return condition_reason(conditions_find(&recorded->host->status.conditions, HOST_CONDITION_CONNECTED)) ==
               REASON_HeartbeatLost &&
           !(work && work->state == WORK_RELEASING);
}

static void await_cleanup(Plan *plan, const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    const OptionalInt *limit = &self->spec.release_timeout_seconds;
    int64_t allowed = limit->known ? limit->value : DEFAULT_RELEASE_TIMEOUT_SECONDS;
    const Condition *began = conditions_find(&self->status.conditions, HOST_CONDITION_RELEASED);
    int64_t left = allowed - (began ? view->pass->now.seconds - began->last_transition.seconds : 0);
    bool is_silent = is_silent_since_before_the_order(&view->recorded);
    if (left > 0 && !is_silent) {
        machine_status_plan_held(plan, view, self->spec.provider_id);
        plan_again_after(plan, SECONDS(left));
        return;
    }
    remove_finalizer(plan, view);
    AUTO(free) char *wait =
        is_silent ? xstrdup("did not wait for this disconnected host") : xasprintf("waited %" PRId64 " s", allowed);
    plan_event(plan, &host_kind, &view->recorded.host->meta, EVENT_WARNING, REASON_ReleaseTimedOut,
               "FerruleMachine %s %s, and is gone. The host is not free until it has cleaned up.", self->meta.name,
               wait);
}

void machine_release_decide(Plan *plan, const FerruleMachineView *view) {
    const FerruleMachine *self = view->self;
    if (!string_list_contains(&self->meta.finalizers, FERRULE_MACHINE_FINALIZER))
        return;

    const Assignment *assignment = view_held_assignment(view);
    AUTO(free) char *objection = find_objection(view);
    if (!assignment) {
        machine_claim_plan_withdrawal(plan, view);
        remove_finalizer(plan, view);
    } else if (assignment->release) {
        await_cleanup(plan, view);
    } else if (objection) {
        leave_host_alone(plan, view, objection);
    } else if (machine_deletion_has_reached_infrastructure(view->owner)) {
        order_release(plan, view, assignment);
    } else {
        machine_status_plan_held(plan, view, self->spec.provider_id);
    }
}
