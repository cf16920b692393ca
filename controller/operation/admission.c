#include "controller/operation/admission.h"

#include <sys/param.h>

#include "lib/base/text.h"

#define LOOK_AGAIN SECONDS(2)
#define MAX_TURNS_PER_PASS 32
#define SECONDS_FOR_OBJECT 60 /* to arrive, as in a move */

/* What keeps a host from its turn, and for how much longer that is worth waiting for. */
typedef struct Hindrance {
    Standing standing;
    int64_t seconds_left;
} Hindrance;

static int64_t left_of(const OperationView *view, int64_t seconds) {
    Usec since = view->ledger->idle_since ?: view->pass->monotonic;
    return MIN(seconds, view->operation->spec.timeout_seconds) -
           (int64_t)((view->pass->monotonic - since) / SECONDS(1));
}

#define HINDRANCE(seconds_left, ...) ((Hindrance){standing_of(RESULT_OPEN, __VA_ARGS__), seconds_left})

static Hindrance find_silence(const OperationView *view, const Host *host) {
    const Condition *connected = conditions_find(&host->status.conditions, HOST_CONDITION_CONNECTED);
    int64_t timeout = view->operation->spec.timeout_seconds, left = left_of(view, timeout);
    if (connected && connected->status == CONDITION_FALSE) /* it has had its time while the others had their turns */
        left = MAX(connected->last_transition.seconds, view->operation->meta.created.seconds) + timeout -
               view->pass->now.seconds;
    return HINDRANCE(left, REASON_HostSilent, "The agent is not connected.%s",
                     left > 0 ? " It gets its turn if it returns within the time limit." : "");
}

static Hindrance find_other_operation(const OperationView *view, const char *name, int64_t left) {
    KubeCache *operations = manager_cache(view->caches->manager, &operation_kind);
    if (kube_cache_get(operations, view->pass->namespace, name))
        return HINDRANCE(left, REASON_HostBusy, "The operation %s goes first.", name);
    return HINDRANCE(left, REASON_HostBusy, "The deleted operation %s has the host until its work ends or times out.",
                     name);
}

static Hindrance find_danger(const OperationView *view, const Target *target, int64_t left) {
    const Host *host = target->host;
    const Assignment *assignment = host->spec.assignment;
    if (view->kind->needs_free_host && (assignment || report_holds_assignment(target->report)))
        return HINDRANCE(0, REASON_HostNotFree,
                         "The host holds an assignment. Delete its Machine, or run: ferrulectl release -n %s %s",
                         host->meta.namespace, host->meta.name);
    if (assignment && (assignment->bootstrap || (assignment->release && host->status.phase != HOST_PHASE_QUARANTINED)))
        return HINDRANCE(left, REASON_HostBusy, "Its %s goes first.", assignment->release ? "release" : "bootstrap");

    bool drains = operation_drains(view->operation);
    if (target->blindness && (drains || target->is_connecting))
        return HINDRANCE(left, REASON_NodeNotVisible, "Its cluster's Nodes cannot be read: %s", target->blindness);
    if (drains && !target->node && !assignment && target->report->node.joined)
        return HINDRANCE(left_of(view, SECONDS_FOR_OBJECT), REASON_NodeNotVisible,
                         "The host has a kubelet's credential and no linked Node, so it cannot be drained.");
    FOR_EACH(peer, &target->peers)
        if (turn_operation(*peer, SLOT_WORK))
            return HINDRANCE(left, REASON_WaitingForControlPlane, "The control-plane host %s is in the operation %s.",
                             ((const Host *)*peer)->meta.name, turn_operation(*peer, SLOT_WORK));
    if (target->down_peer)
        return HINDRANCE(left, REASON_WaitingForControlPlane, "The control-plane Node %s is not Ready.",
                         target->down_peer->meta.name);
    return (Hindrance){0};
}

static Hindrance find_hindrance(const OperationView *view, const Target *target) {
    const Host *host = target->host;
    int64_t left = left_of(view, view->operation->spec.timeout_seconds);
    if (!host)
        return HINDRANCE(left_of(view, SECONDS_FOR_OBJECT), REASON_HostNotFound, "There is no such FerruleHost.");
    if (!target_is_connected(target))
        return find_silence(view, host);
    if (!string_list_contains(&target->report->capabilities, view->kind->work))
        return HINDRANCE(0, REASON_MissingCapability, "The agent, of version %s, %s.",
                         target->report->agent_version ?: "unknown",
                         string_list_contains(&target->report->capabilities, CAPABILITY_BOOTSTRAP)
                             ? "is too old for this: upgrade it"
                             : "has \"provisioning: false\"");
    if (view->lacks_secret)
        return HINDRANCE(left_of(view, SECONDS_FOR_OBJECT), REASON_SecretNotUsable,
                         "There is no Secret %s of the type " REDIRECT_SECRET_TYPE ".",
                         view->operation->spec.redirect->secret_name);
    const UpgradeOrder *upgrade = view->operation->spec.upgrade;
    if (upgrade && !target_machine_wanting(view->caches, host, upgrade->version))
        return HINDRANCE(left_of(view, SECONDS_FOR_OBJECT), REASON_VersionNotWanted,
                         "The host has no Machine that asks for %s, and lets Ferrule install it.", upgrade->version);
    if (turn_operation(host, view->kind->slot))
        return find_other_operation(view, turn_operation(host, view->kind->slot), left);
    const PlanFailure *failure =
        plan_failures_find(view->pass->failures, &host_kind, host->meta.namespace, host->meta.name);
    if (failure && failure->status / 100 == 4)
        return HINDRANCE(left, REASON_RequestFailed, "The FerruleHost cannot be written: %s", failure->problem);
    return view->kind->disrupts || view->kind->needs_free_host ? find_danger(view, target, left) : (Hindrance){0};
}

static void plan_turn(Plan *plan, const OperationView *view, const Host *host) {
    const Operation *operation = view->operation;
    const Turn turn = {
        .id = view->ledger->id,
        .kind = (char *)view->kind->work,
        .stage = view->kind->slot == SLOT_LOGS ? TURN_WORKING : TURN_CHECKING,
        .drain = operation_drains(operation),
        .deadline = {view->pass->now.seconds + operation->spec.timeout_seconds},
        .version = operation->spec.upgrade ? operation->spec.upgrade->version : NULL,
    };
    plan_begin_part(plan);
    plan_patch(plan, &host_kind, &host->meta, turn_patch(view->kind->slot, operation->meta.name, &turn));
}

/* Only once no other host is left, so that these do not use up maxFailures first. */
static void give_up_on_hosts(const OperationView *view) {
    Ledger *ledger = view->ledger;
    FOR_EACH(entry, &ledger->entries) {
        if (entry->result != RESULT_OPEN)
            continue;
        AUTO(target_clear) Target target = target_find(view->caches, view->pass->namespace, entry->host);
        Hindrance hindrance = find_hindrance(view, &target);
        if (hindrance.standing.reason)
            ledger_note(ledger, entry, RESULT_FAILED, hindrance.standing.reason, hindrance.standing.message);
        standing_clear(&hindrance.standing);
    }
}

size_t admission_plan(Plan *plan, const OperationView *view) {
    Ledger *ledger = view->ledger;
    const Operation *operation = view->operation;
    bool is_idle = view->turns.count == 0 && ledger_may_start_hosts(ledger, operation);
    ledger->idle_since = is_idle ? ledger->idle_since ?: view->pass->monotonic : 0;
    if (!ledger_may_start_hosts(ledger, operation))
        return 0;

    int64_t room = MIN(operation->spec.max_unavailable - (int64_t)view->turns.count, MAX_TURNS_PER_PASS);
    int64_t planned = 0, longest_wait = 0;
    bool has_control_plane = false;
    for (size_t seen = 0; seen < ledger->entries.count && planned < room; seen++) {
        LedgerEntry *entry = &ledger->entries.items[ledger->next++ % ledger->entries.count];
        if (entry->result != RESULT_OPEN)
            continue;
        AUTO(target_clear) Target target = target_find(view->caches, view->pass->namespace, entry->host);
        if (target.host && streq(turn_operation(target.host, view->kind->slot), operation->meta.name))
            continue;
        Hindrance hindrance = find_hindrance(view, &target);
        AUTO(standing_clear) Standing standing = hindrance.standing;
        ledger_note(ledger, entry, RESULT_OPEN, standing.reason, standing.message);
        longest_wait = MAX(longest_wait, hindrance.seconds_left);
        bool is_guarded = target.is_control_plane && view->kind->disrupts;
        if (standing.reason || (is_guarded && has_control_plane)) {
            plan_again_after(plan, LOOK_AGAIN);
            continue;
        }
        has_control_plane |= is_guarded;
        plan_turn(plan, view, target.host);
        planned++;
    }
    if (is_idle && planned == 0 && longest_wait == 0)
        give_up_on_hosts(view);
    return (size_t)planned;
}
