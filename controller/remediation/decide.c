#include "controller/remediation/decide.h"

#include <inttypes.h>

#include "controller/remediation/judge.h"
#include "lib/base/text.h"

char *remediation_operation_name(const Remediation *remediation, const char *id, int64_t try) {
    /* A name that is cut after a dot would not be valid. */
    return text_replace(xasprintf("remediate-%.36s-%.12s-%" PRId64, remediation->meta.name, id, try), '.', '-');
}

static const char *id_of(const RemediationView *view) {
    return meta_annotation(&view->self->meta, ANNOTATION_REMEDIATION_ID) ?: view->fresh_id;
}

/* A stale cache must not reboot or replace what has just been paused, put in maintenance or found healthy. */
static void plan_fresh_look(Plan *plan, const RemediationView *view) {
    const char *namespace = view->self->meta.namespace;
    plan_confirm(plan, &remediation_kind, namespace, view->self->meta.name, &view->self->meta);
    plan_confirm(plan, &machine_kind, namespace, view->machine->meta.name, &view->machine->meta);
    plan_confirm(plan, &cluster_kind, namespace, view->cluster->meta.name, &view->cluster->meta);
    if (view->host)
        plan_confirm(plan, &host_kind, namespace, view->host->meta.name, &view->host->meta);
}

static void plan_reboot(Plan *plan, const RemediationView *view, const char *name) {
    const ObjectMeta *self = &view->self->meta;
    plan_fresh_look(plan, view);
    if (!meta_annotation(self, ANNOTATION_REMEDIATION_ID)) {
        json_t *patch = json_object();
        kube_object_set_annotation(patch, ANNOTATION_REMEDIATION_ID, view->fresh_id);
        plan_patch(plan, &remediation_kind, self, patch);
    }
    json_t *operation = kube_object_new(&operation_kind, self->namespace, name);
    kube_object_set_label(operation, LABEL_CLUSTER_NAME, view->cluster->meta.name);
    const char *filter = meta_label(&view->machine->meta, LABEL_WATCH_FILTER);
    if (filter)
        kube_object_set_label(operation, LABEL_WATCH_FILTER, filter);
    json_put_at(operation, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&remediation_kind, self, true)));
    /* The Pods of an unhealthy Node may never end, so it is not drained. */
    json_put_at(operation, "spec",
                json_pack("{s:[s], s:{}, s:b, s:I}", "hostNames", view->host->meta.name, WORK_REBOOT, "drain", false,
                          "timeoutSeconds", (json_int_t)view->self->spec.timeout_seconds));
    plan_create(plan, &operation_kind, operation);
}

static json_t *encode_false_condition(const RemediationView *view, const char *type, const char *reason,
                                      const char *message) {
    const Condition condition = {
        (char *)type, CONDITION_FALSE, (char *)reason, (char *)message, view->pass->now, view->machine->meta.generation,
    };
    return schema_encode(&condition_schema, &condition);
}

/* Asks the owner for a replacement; a NULL `why` withdraws that. The reasons are Cluster API's. */
static void plan_owner_request(Plan *plan, const RemediationView *view, const char *why) {
    const ConditionList *present = &view->machine->status.conditions;
    json_t *conditions = json_array();
    FOR_EACH(condition, present)
        if (!streq(condition->type, CAPI_CONDITION_OWNER_REMEDIATED))
            json_array_append_new(conditions, schema_encode(&condition_schema, condition));
    if (why)
        json_array_append_new(
            conditions, encode_false_condition(view, CAPI_CONDITION_OWNER_REMEDIATED, "WaitingForRemediation", why));
    /* A move drops this one, and the health check does not write it again while the remediation exists. */
    if (why && !conditions_find(present, CAPI_CONDITION_HEALTH_CHECK_SUCCEEDED))
        json_array_append_new(
            conditions, encode_false_condition(view, CAPI_CONDITION_HEALTH_CHECK_SUCCEEDED, "UnhealthyMachine", why));
    plan_patch(plan, &machine_kind, &view->machine->meta, json_pack("{s:{s:o}}", "status", "conditions", conditions))
        ->subresource = "status";
}

static void plan_suspension(Plan *plan, const RemediationView *view, bool wanted) {
    const Operation *operation = view->operation;
    if (operation && !operation_has_ended(operation) && operation->spec.suspend != wanted)
        plan_patch(plan, &operation_kind, &operation->meta, json_pack("{s:{s:b}}", "spec", "suspend", wanted));
}

static void plan_status(Plan *plan, const RemediationView *view, const RemediationVerdict *verdict,
                        const char *new_operation) {
    const Remediation *self = view->self;
    const Condition *before = conditions_find(&self->status.conditions, REMEDIATION_CONDITION_SUCCEEDED);
    bool is_news = condition_reason(before) != verdict->reason;
    bool has_given_up = verdict->reason == REASON_Replacing || verdict->reason == REASON_NoOwner;
    AUTO(remediation_status_clear) RemediationStatus status = {
        .host_name = xstrdup(view->host ? view->host->meta.name : self->status.host_name),
        .tries = view->tries + (new_operation != NULL),
        .operation_name = xstrdup(new_operation
                                      ?: view->operation ? view->operation->meta.name
                                                         : NULL),
        .last_updated = is_news ? view->pass->now : self->status.last_updated,
        .observed_generation = self->meta.generation,
    };
    conditions_add(&status.conditions, REMEDIATION_CONDITION_SUCCEEDED,
                   has_given_up ? CONDITION_FALSE : CONDITION_UNKNOWN, verdict->reason, "%s", verdict->message);
    conditions_stamp(&status.conditions, &self->status.conditions, self->meta.generation, view->pass->now);
    plan_patch_status(plan, &remediation_kind, &self->meta, &remediation_status_schema, &self->status, &status);
    if (is_news)
        plan_event(plan, &remediation_kind, &self->meta,
                   has_given_up || verdict->reason == REASON_RequestFailed ? EVENT_WARNING : EVENT_NORMAL,
                   verdict->reason, "%s", verdict->message);
}

/* A write that the API server keeps refusing must not look like a wait for nothing. */
static void show_failure(Plan *plan, const RemediationView *view, const KubeKind *kind, const char *name) {
    const PlanFailure *failure = plan_failures_find(view->pass->failures, kind, view->self->meta.namespace, name);
    if (!failure)
        return;
    AUTO(free) char *message = xasprintf("The %s %s cannot be written: %s", kind->name, name, failure->problem);
    plan_status(plan, view, &(RemediationVerdict){.reason = REASON_RequestFailed, .message = message}, NULL);
    plan_begin_part(plan);
}

void remediation_decide(Plan *plan, const RemediationView *view) {
    const RemediationVerdict verdict = remediation_judge(view);
    AUTO(free) UNUSED char *message = verdict.message;
    AUTO(free) char *new_operation = NULL;
    switch (verdict.action) {
    case REMEDIATION_WAIT:
    case REMEDIATION_HOLD:
        plan_suspension(plan, view, verdict.action == REMEDIATION_HOLD);
        plan_begin_part(plan);
        /* An owner may take its time, and does not know of maintenance. */
        if (verdict.reason == REASON_InMaintenance && remediation_has_asked_owner(view))
            plan_owner_request(plan, view, NULL);
        break;
    case REMEDIATION_REBOOT:
        new_operation = remediation_operation_name(view->self, id_of(view), view->tries + 1);
        show_failure(plan, view, &operation_kind, new_operation);
        plan_reboot(plan, view, new_operation);
        break;
    case REMEDIATION_REPLACE:
        show_failure(plan, view, &machine_kind, view->machine->meta.name);
        plan_fresh_look(plan, view);
        plan_owner_request(plan, view, verdict.message);
        plan_event(plan, &machine_kind, &view->machine->meta, EVENT_WARNING, verdict.reason, "%s", verdict.message);
        break;
    case REMEDIATION_END:
        plan_fresh_look(plan, view);
        plan_delete(plan, &remediation_kind, &view->self->meta);
        return;
    }
    plan_status(plan, view, &verdict, new_operation);
    if (verdict.valid_seconds > 0)
        plan_again_after(plan, SECONDS(verdict.valid_seconds));
}
