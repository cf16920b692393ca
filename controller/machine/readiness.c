#include "controller/machine/readiness.h"

#include <inttypes.h>

#include "lib/base/text.h"

#define CONDITION_HEALTH_CHECK "HealthCheckSucceeded"

void condition_summary_add(ConditionSummary *summary, const char *type, const Condition *condition,
                           ConditionStatus good) {
    if (condition && condition->status == good)
        return;
    if (!condition || condition->status == CONDITION_UNKNOWN)
        summary->unknown = true;
    else
        summary->bad = true;

    const char *complaint = "not reported yet";
    if (condition && !text_is_empty(condition->message))
        complaint = condition->message;
    else if (condition)
        complaint = condition->reason ?: condition_status_names[condition->status];
    string_list_take(&summary->complaints, xasprintf("%s: %s", type, complaint));
}

void condition_summary_finish(ConditionSummary *summary, ConditionList *list, const char *type,
                              const Reason reasons[3]) {
    ConditionStatus status = summary->unknown ? CONDITION_UNKNOWN : CONDITION_TRUE;
    if (summary->bad)
        status = CONDITION_FALSE;
    AUTO(free) char *message = string_list_join(&summary->complaints, ". ");
    conditions_add(list, type, status, reasons[status], "%s", message);
    string_list_clear(&summary->complaints);
    *summary = (ConditionSummary){0};
}

static void add_ready(const Machine *machine, ConditionList *fresh) {
    static const struct {
        const char *type;
        ConditionStatus good;
    } parts[] = {
        {CAPI_CONDITION_DELETING, CONDITION_FALSE},
        {CAPI_CONDITION_BOOTSTRAP_READY, CONDITION_TRUE},
        {CAPI_CONDITION_INFRASTRUCTURE_READY, CONDITION_TRUE},
        {CAPI_CONDITION_NODE_HEALTHY, CONDITION_TRUE},
    };
    static const Reason reasons[] = {REASON_ReadyUnknown, REASON_Ready, REASON_NotReady};

    ConditionSummary summary = {0};
    FOR_EACH_IN_ARRAY(part, parts)
        condition_summary_add(&summary, part->type, conditions_find(fresh, part->type), part->good);
    const Condition *health_check = conditions_find(&machine->status.conditions, CONDITION_HEALTH_CHECK);
    if (health_check)
        condition_summary_add(&summary, CONDITION_HEALTH_CHECK, health_check, CONDITION_TRUE);
    FOR_EACH(gate, &machine->spec.readiness_gates) {
        const char *type = gate->condition_type;
        /* A summary that took in its own message would change on every pass. */
        if (streq(type, CAPI_CONDITION_READY) || streq(type, CAPI_CONDITION_AVAILABLE))
            continue;
        condition_summary_add(&summary, type,
                              conditions_find(fresh, type) ?: conditions_find(&machine->status.conditions, type),
                              streq(gate->polarity, "Negative") ? CONDITION_FALSE : CONDITION_TRUE);
    }
    condition_summary_finish(&summary, fresh, CAPI_CONDITION_READY, reasons);
}

void readiness_add_summary(const Machine *machine, Timestamp now, ConditionList *fresh, Plan *plan) {
    add_ready(machine, fresh);
    const Condition *ready = conditions_find(fresh, CAPI_CONDITION_READY);
    if (ready->status != CONDITION_TRUE) {
        conditions_add(fresh, CAPI_CONDITION_AVAILABLE, CONDITION_FALSE, REASON_NotReady, "%s", ready->message);
        return;
    }

    const Condition *before = conditions_find(&machine->status.conditions, CAPI_CONDITION_READY);
    Timestamp since = before && before->status == CONDITION_TRUE ? before->last_transition : now;
    int64_t wanted = machine->spec.min_ready_seconds, remaining = since.seconds + wanted - now.seconds;
    if (wanted == 0 || remaining <= 0) {
        conditions_add(fresh, CAPI_CONDITION_AVAILABLE, CONDITION_TRUE, REASON_Available, "%s", "");
        return;
    }
    conditions_add(fresh, CAPI_CONDITION_AVAILABLE, CONDITION_FALSE, REASON_WaitingForMinReadySeconds,
                   "spec.minReadySeconds: it has not yet been ready for %" PRId64 " s", wanted);
    plan_again_after(plan, SECONDS(remaining));
}

void readiness_add_paused(const Cluster *cluster, const ObjectMeta *object, ConditionList *fresh) {
    if (!cluster_pauses(cluster, object))
        conditions_add(fresh, CAPI_CONDITION_PAUSED, CONDITION_FALSE, REASON_NotPaused, "%s", "");
    else
        conditions_add(fresh, CAPI_CONDITION_PAUSED, CONDITION_TRUE, REASON_Paused, "%s",
                       cluster->spec.paused ? "the Cluster has spec.paused"
                                            : "it has the annotation " ANNOTATION_PAUSED);
}

void readiness_merge(ConditionList *list, ConditionList *fresh, int64_t generation, Timestamp now) {
    conditions_stamp(fresh, list, generation, now);
    FOR_EACH(condition, fresh) {
        Condition *slot = (Condition *)conditions_find(list, condition->type) ?: LIST_APPEND(list);
        condition_clear(slot);
        *slot = *condition;
    }
    free(TAKE(*fresh).items);
}
