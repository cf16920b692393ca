#include "controller/operation/host_decide.h"

#include "controller/operation/cordon.h"

bool host_has_work(const Host *host) {
    return host && (turn_operation(host, SLOT_WORK) || turn_operation(host, SLOT_LOGS) || host->work.count > 0 ||
                    host->drain || host_wants_drain(host));
}

/* NULL if there is nothing to show. */
static HostDrain *decide_maintenance(Plan *plan, const TurnView *view, const TurnDecision *work) {
    const Target *target = view->target;
    const Host *host = target->host;
    char *awaited = NULL;
    if (!host_wants_drain(host)) {
        if (!host->drain || work->wants_cordon || !(cordon_is_ours(target->node) || target->blindness))
            return NULL;
        awaited = xstrdup("uncordoning its Node");
    } else if (target->blindness) {
        awaited = xasprintf("its cluster's Nodes cannot be read: %s", target->blindness);
    } else if (target->node && host->drain && host->drain->done && target->node->unschedulable) {
        return schema_duplicate(&host_drain_schema, host->drain);
    } else if (target->node) {
        const DrainView drain = {view->pass->now, view->pass->failures, target->workload, target->node, view->contents};
        awaited = cordon_plan_drain(plan, &drain);
    } else if (!host->spec.assignment && target->report && target->report->node.joined) {
        awaited = xstrdup("the host has a kubelet's credential and no linked Node, so it cannot be drained");
    }
    HostDrain *drain = NEW(HostDrain);
    *drain = (HostDrain){!awaited, awaited};
    return drain;
}

static void plan_node(Plan *plan, const TurnView *view, const TurnDecision *work) {
    const Target *target = view->target;
    const ObjectMeta *host = &target->host->meta;
    if (!target->node || host_wants_drain(target->host))
        return;
    if (work->wants_cordon && view->turn->stage == TURN_WORKING)
        cordon_plan(plan, target->node, target->workload);
    else if (!work->wants_cordon && cordon_is_ours(target->node) && !target->blindness)
        cordon_plan_lift(plan, target->node, target->workload, host->namespace, host->name, target->host);
}

static void plan_host_status(Plan *plan, const Host *host, const TurnDecision *decisions, HostDrain *drain) {
    Host before = {.work = host->work, .drain = host->drain}, after = {.drain = drain};
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (decisions[slot].order.id)
            *LIST_APPEND(&after.work) = decisions[slot].order;
    json_auto_t *from = schema_encode(&host_schema, &before), *to = schema_encode(&host_schema, &after);
    PlanStep *step = plan_patch(plan, &host_kind, &host->meta, json_merge_patch_between(from, to));
    if (step)
        step->subresource = "status";
    free(after.work.items);
}

static void plan_end(Plan *plan, const TurnView *view, const TurnDecision *decision) {
    const ObjectMeta *host = &view->target->host->meta;
    const LedgerEntry *entry = view->entry;
    const char *operation = turn_operation(view->target->host, view->slot);
    plan_patch(plan, &host_kind, host, turn_patch(view->slot, NULL, NULL));
    if (view->slot == SLOT_LOGS || !entry)
        return;
    /* The message stays with the operation: it may name other hosts. */
    if (entry->result == RESULT_FAILED)
        plan_event(plan, &host_kind, host, EVENT_WARNING, REASON_HostsFailed, "The operation %s has failed here: %s.",
                   operation, entry->reason ?: "see its status");
    else if (entry->result == RESULT_SUCCEEDED || decision->standing.result == RESULT_SUCCEEDED)
        plan_event(plan, &host_kind, host, EVENT_NORMAL, REASON_Succeeded, "The operation %s (%s) is done here.",
                   operation, view->turn->kind);
}

bool host_work_decide(Plan *plan, const TurnView views[SLOT_COUNT], TurnDecision decisions[SLOT_COUNT]) {
    const Host *host = views->target->host;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (turn_operation(host, slot))
            decisions[slot] = turn_decide(plan, &views[slot]);
    HostDrain *drain = decide_maintenance(plan, &views[SLOT_WORK], &decisions[SLOT_WORK]);
    plan_node(plan, &views[SLOT_WORK], &decisions[SLOT_WORK]);

    /* In this order, a host never has an order that can start without a turn that says so. */
    plan_begin_part(plan);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (decisions[slot].next.id && !decisions[slot].ends)
            plan_patch(plan, &host_kind, &host->meta,
                       turn_patch(slot, turn_operation(host, slot), &decisions[slot].next));
    plan_host_status(plan, host, decisions, drain);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (decisions[slot].ends)
            plan_end(plan, &views[slot], &decisions[slot]);

    bool wants_pods = decisions[SLOT_WORK].wants_pods || (host_wants_drain(host) && !drain->done);
    schema_free(&host_drain_schema, drain);
    return wants_pods;
}
