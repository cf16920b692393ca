#include "controller/operation/turn_decide.h"

#include <sys/param.h>

#include "controller/operation/cordon.h"
#include "controller/operation/recovery.h"
#include "lib/api/log_secret.h"
#include "lib/base/text.h"

#define CATCH_UP_POLL MILLISECONDS(20)
#define PEER_POLL SECONDS(1)
#define GRACE_SECONDS 5 /* for the agent to say itself that the work has run out of time */

static const WorkResult *find_result(const TurnView *view) {
    static const WorkResult none;
    if (view->target->report)
        FOR_EACH(result, &view->target->report->work)
            if (streq(result->id, view->turn->id))
                return result;
    return &none;
}

static const WorkOrder *find_order(const TurnView *view) {
    FOR_EACH(order, &view->target->host->work)
        if (streq(order->id, view->turn->id))
            return order;
    return NULL;
}

static WorkOrder make_order(const TurnView *view, bool hold) {
    const OperationSpec *spec = view->operation ? &view->operation->spec : &(OperationSpec){0};
    const Turn *turn = view->turn;
    AUTO(free) char *logs_secret = spec->logs ? operation_logs_secret(turn->id, view->pass->name) : NULL;
    const WorkOrder borrowed = {
        turn->id,
        turn->kind,
        hold,
        hold ? 0 : spec->timeout_seconds,
        spec->hook,
        spec->logs,
        spec->redirect ? spec->redirect->secret_name : logs_secret,
        spec->wipe,
        spec->upgrade,
        view->kubernetes,
    };
    WorkOrder order = {0};
    schema_copy(&work_order_schema, &borrowed, &order);
    return order;
}

typedef struct Rivals {
    int64_t all;
    int64_t ahead; /* they have begun, or go first by their name */
} Rivals;

static Rivals count_rivals(const TurnView *view, const KubeObjects *hosts) {
    const ObjectMeta *own = &view->target->host->meta;
    Rivals rivals = {0};
    FOR_EACH(item, hosts) {
        const Host *host = *item;
        AUTO(turn_clear) Turn turn = turn_read(host, SLOT_WORK);
        if (&host->meta == own || !turn.id)
            continue;
        rivals.all++;
        rivals.ahead += turn.stage != TURN_CHECKING ||
                        (strcmp(host->meta.name, own->name) ?: strcmp(host->meta.namespace, own->namespace)) < 0;
    }
    return rivals;
}

/* Two operations, two leaders or a write that lands late can give out a turn too many. But of any such turns the last
 * sees all the others once its cache has caught up, so no host too many goes on from here. */
static bool passes_gate(Plan *plan, TurnDecision *decision, const TurnView *view) {
    const Target *target = view->target;
    int64_t limit = view->operation->spec.max_unavailable;
    bool disrupts = operation_kind_find(view->turn->kind)->disrupts;
    Rivals peers = disrupts ? count_rivals(view, &target->peers) : (Rivals){0};
    Rivals fellows = (int64_t)view->fellows.count > limit ? count_rivals(view, &view->fellows) : (Rivals){0};
    decision->ends = peers.ahead > 0 || fellows.ahead >= limit;
    if (view->is_caught_up && !target->is_connecting && peers.all == 0 && fellows.all < limit)
        return true;
    plan_again_after(plan, view->is_caught_up ? PEER_POLL : CATCH_UP_POLL);
    return false;
}

static void move_on(TurnDecision *decision, const TurnView *view, TurnStage stage) {
    schema_copy(&turn_schema, view->turn, &decision->next);
    decision->next.stage = stage;
    if (stage != TURN_WORKING)
        return;
    recovery_note_start(&decision->next, view);
    /* Afresh, or a long drain would leave an update so little time that it is killed halfway. */
    if (view->operation)
        decision->next.deadline.seconds = view->pass->now.seconds + view->operation->spec.timeout_seconds;
}

/* What the start still waits for; without a reason if it may go ahead. */
static Standing make_ready(Plan *plan, TurnDecision *decision, const TurnView *view) {
    const Target *target = view->target;
    if (!operation_kind_find(view->turn->kind)->disrupts)
        return (Standing){0};
    if (target->blindness && (view->turn->drain || target->is_connecting))
        return standing_of(RESULT_OPEN, REASON_NodeNotVisible, "Its cluster's Nodes cannot be read: %s",
                           target->blindness);
    decision->wants_cordon = view->turn->drain;
    decision->wants_pods = view->turn->drain || target->is_control_plane;
    if (target->node && decision->wants_pods) {
        const DrainView drain = {view->pass->now, view->pass->failures, target->workload, target->node, view->contents};
        AUTO(free) char *awaited =
            view->turn->drain ? cordon_plan_drain(plan, &drain) : drain_awaited_contents(&view->contents);
        if (awaited)
            return standing_of(RESULT_OPEN, REASON_DrainingNode, "%s", awaited);
    }
    if (!target->down_peer)
        return (Standing){0};
    plan_again_after(plan, PEER_POLL);
    return standing_of(RESULT_OPEN, REASON_WaitingForControlPlane, "The control-plane Node %s is not Ready.",
                       target->down_peer->meta.name);
}

static void decide_before_work(Plan *plan, TurnDecision *decision, const TurnView *view) {
    const WorkResult *result = find_result(view);
    const Turn *turn = view->turn;
    decision->order = make_order(view, true);
    /* What still runs from a turn that is lost or has timed out may yet reboot, so it needs a drain like the rest. */
    bool is_willing = result->state == WORK_RUNNING || reason_parse(result->reason) == REASON_Held;
    if (result->state == WORK_SUCCEEDED && operation_kind_find(turn->kind)->disrupts) {
        /* The host may not be back yet. If it is the cached turn that is behind, this write conflicts. */
        move_on(decision, view, TURN_WORKING);
    } else if (result->state == WORK_SUCCEEDED || result->state == WORK_FAILED) {
        decision->standing =
            standing_from_agent(result->state == WORK_FAILED ? RESULT_FAILED : RESULT_SUCCEEDED, result);
    } else if (!view->may_start || !target_is_connected(view->target)) {
        decision->ends = true;
    } else if (turn->stage == TURN_DRAINING) {
        decision->standing = make_ready(plan, decision, view);
        if (!decision->standing.reason)
            move_on(decision, view, TURN_WORKING);
    } else if (!is_willing) {
        decision->standing = result->id
                                 ? standing_from_agent(RESULT_OPEN, result)
                                 : standing_of(RESULT_OPEN, REASON_AwaitingAgent, "The agent has not answered yet.");
    } else if (passes_gate(plan, decision, view)) {
        const Target *target = view->target;
        move_on(decision, view, target->node || target->blindness || target->down_peer ? TURN_DRAINING : TURN_WORKING);
    }
}

static void plan_logs_secret(Plan *plan, TurnDecision *decision, const TurnView *view) {
    const char *namespace = view->pass->namespace;
    AUTO(free) char *name = operation_logs_secret(view->turn->id, view->pass->name);
    json_t *secret = kube_object_new(&log_secret_kind, namespace, name);
    json_object_set_new(secret, "type", json_string(LOG_SECRET_TYPE));
    json_put_at(secret, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&operation_kind, &view->operation->meta, false)));
    plan_begin_part(plan);
    plan_create(plan, &log_secret_kind, secret);
    const PlanFailure *failure = plan_failures_find(view->pass->failures, &log_secret_kind, namespace, name);
    if (failure)
        decision->standing = standing_of(RESULT_OPEN, REASON_SecretNotUsable, "The Secret %s cannot be made: %s", name,
                                         failure->problem);
}

static Standing follow_work(TurnDecision *decision, const TurnView *view) {
    const WorkResult *result = find_result(view);
    if (result->state == WORK_FAILED)
        return standing_from_agent(RESULT_FAILED, result);
    if (result->state != WORK_SUCCEEDED)
        return result->id && reason_parse(result->reason) != REASON_Held
                   ? standing_from_agent(RESULT_OPEN, result)
                   : standing_of(RESULT_OPEN, REASON_AwaitingAgent, "The agent has not begun yet.");
    Standing awaited = recovery_check(view);
    if (awaited.reason)
        return awaited;
    decision->wants_cordon = false;
    if (view->turn->drain && cordon_is_ours(view->target->node) && !host_wants_drain(view->target->host))
        return standing_of(RESULT_OPEN, REASON_WaitingForNode, "Its Node is being uncordoned.");
    return standing_from_agent(RESULT_SUCCEEDED, result);
}

/* One write for each half of the limit, which then still covers an agent that falls silent. */
static void renew_deadline(Plan *plan, TurnDecision *decision, const TurnView *view) {
    int64_t limit = decision->order.timeout_seconds, now = view->pass->now.seconds;
    if (!operation_kind_find(view->turn->kind)->times_itself || find_result(view)->state != WORK_RUNNING ||
        !target_is_connected(view->target) || limit == 0)
        return;
    int64_t until_due = view->turn->deadline.seconds - limit / 2 - now;
    if (until_due > 0) {
        plan_again_after(plan, SECONDS(until_due));
        return;
    }
    schema_copy(&turn_schema, view->turn, &decision->next);
    decision->next.deadline.seconds = now + limit;
}

static void decide_at_work(Plan *plan, TurnDecision *decision, const TurnView *view) {
    if (view->slot == SLOT_LOGS && !view->may_start) {
        decision->ends = true;
        return;
    }
    /* The host may patch the Secret, so it must be seen to be ours. */
    if (view->slot == SLOT_LOGS && !view->has_logs_secret) {
        plan_logs_secret(plan, decision, view);
        return;
    }
    /* A runner carries on under a held order, which can start nothing. */
    const WorkOrder *given = find_order(view);
    if (given && !given->hold)
        schema_copy(&work_order_schema, given, &decision->order);
    else
        decision->order = make_order(view, !view->may_start);
    decision->wants_cordon = view->turn->drain;
    decision->wants_pods = view->turn->containers.count > 0;
    decision->standing = follow_work(decision, view);
    renew_deadline(plan, decision, view);
}

static void apply_deadline(Plan *plan, TurnDecision *decision, const TurnView *view) {
    int64_t left = MAX(view->turn->deadline.seconds, decision->next.deadline.seconds) - view->pass->now.seconds +
                   (find_result(view)->state == WORK_RUNNING ? GRACE_SECONDS : 0);
    if (left > 0) {
        plan_again_after(plan, SECONDS(left));
        return;
    }
    AUTO(standing_clear) Standing awaited = decision->standing;
    decision->standing = standing_of(RESULT_FAILED, REASON_TimedOut, "Not done within the time limit%s (%s): %s",
                                     target_is_connected(view->target) ? "" : ", and the agent is not connected",
                                     awaited.reason ?: reason_name(REASON_Queued), awaited.message ?: "");
    turn_clear(&decision->next);
}

TurnDecision turn_decide(Plan *plan, const TurnView *view) {
    const LedgerEntry *entry = view->entry;
    TurnDecision decision = {0};
    if (!view->turn->id || (entry && entry->result != RESULT_OPEN))
        return (TurnDecision){.ends = !entry || entry->result == RESULT_SUCCEEDED || entry->is_stored};

    if (view->turn->stage == TURN_WORKING)
        decide_at_work(plan, &decision, view);
    else
        decide_before_work(plan, &decision, view);
    HostResult result = decision.standing.reason ? decision.standing.result : RESULT_OPEN;
    if (result == RESULT_OPEN && !decision.ends)
        apply_deadline(plan, &decision, view);
    result = decision.standing.reason ? decision.standing.result : RESULT_OPEN;
    decision.ends |= result == RESULT_SUCCEEDED || (result == RESULT_FAILED && !entry);

    if (decision.ends || result == RESULT_FAILED) {
        work_order_clear(&decision.order);
        decision.wants_cordon = decision.wants_pods = false;
    } else if (decision.next.stage == TURN_WORKING && view->may_start) {
        work_order_clear(&decision.order);
        decision.order = make_order(view, false);
    }
    return decision;
}

void turn_decision_clear(TurnDecision *decision) {
    standing_clear(&decision->standing);
    turn_clear(&decision->next);
    work_order_clear(&decision->order);
}
