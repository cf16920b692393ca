#include "controller/host/health.h"

#include <inttypes.h>

#include "controller/host/dependents.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

static void add_approved(ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_APPROVED;
    const Host *host = view->host;
    const char *name = host->meta.name, *namespace = host->meta.namespace;
    const char *waiting = host->enrollment ? host->enrollment->user : NULL;
    const PlanFailure *failure = dependents_failure(view);

    if (!host->spec.user && waiting)
        conditions_add(
            conditions, type, CONDITION_FALSE, REASON_AwaitingApproval,
            "The host awaits approval. Compare its key's fingerprint with `ferrulectl status` on the host, then "
            "run: ferrulectl approve -n %s %s",
            namespace, name);
    else if (!host->spec.user)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NotEnrolled,
                       "No agent has enrolled as this host. Give its agent an enrollment kubeconfig, or name the "
                       "user of its credential in spec.user.");
    else if (failure && failure->status == 409)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NameTaken,
                       "The %s %s exists and is not Ferrule's, so the host has no access. Delete it, or give the host "
                       "another name.",
                       failure->kind->name, failure->name);
    else if (failure && failure->status / 100 == 4)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_AccessNotGranted,
                       "The controller cannot write the %s %s: %s", failure->kind->name, failure->name,
                       failure->problem);
    else if (waiting && !streq(waiting, host->spec.user))
        conditions_add(conditions, type, CONDITION_TRUE, REASON_OtherKeyWaiting,
                       "%s is approved, and another key waits for approval. If the host was reimaged, run: ferrulectl "
                       "approve --replace -n %s %s",
                       host->spec.user, namespace, name);
    else
        conditions_add(conditions, type, CONDITION_TRUE, REASON_Approved, "%s is approved.", host->spec.user);
}

static void add_connected(ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_CONNECTED;
    const Host *host = view->host;
    const HeartbeatStatus *heartbeat = &view->heartbeat;
    const Lease *lease = view->dependents.lease;
    const Condition *before = conditions_find(&host->status.conditions, type);
    bool was_clashing = condition_reason(before) == REASON_DuplicateIdentity;
    bool undecided = heartbeat->state == HEARTBEAT_UNDECIDED ||
                     (heartbeat->state == HEARTBEAT_ALIVE && was_clashing && heartbeat->could_miss_clash);

    /* A Lease that is being rebuilt has no beat yet, and that is no news of the agent. */
    if (undecided && view->report && conditions_add_copy(conditions, before))
        return;
    if (!host->spec.user)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NotApproved, "The host is not approved.");
    else if (heartbeat->state == HEARTBEAT_ALIVE)
        conditions_add(conditions, type, CONDITION_TRUE, REASON_HeartbeatReceived, "The agent's heartbeat arrives.");
    else if (heartbeat->state == HEARTBEAT_CLASHING)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_DuplicateIdentity,
                       "Two servers hold this host's key: heartbeats come in turn from the boots %s and %s. Run "
                       "`ferrulectl reset-identity` on the copy.",
                       heartbeat->boot_ids[0], heartbeat->boot_ids[1]);
    else if (heartbeat->state == HEARTBEAT_LOST && (view->report || (lease && lease->renew_time)))
        conditions_add(conditions, type, CONDITION_FALSE, REASON_HeartbeatLost,
                       "No heartbeat has come for %" PRId64 " s. See whether the server is up, and run `ferrulectl "
                       "status` on it.",
                       heartbeat->limit_seconds);
    else
        conditions_add(
            conditions, type, CONDITION_UNKNOWN, REASON_AwaitingHeartbeat,
            "The agent's first heartbeat has not come yet. If that lasts, run `ferrulectl status` on the host.");
}

/* "NAME: MESSAGE REMEDY" for each check that fails and is not silenced; NULL if there is none. A misspelt name in
 * spec.ignoreChecks may be why one is not, so that warning is added. */
static char *describe_failures(const HostView *view, bool hardware_only) {
    Buffer text = {0};
    FOR_EACH(check, &view->report->status.checks) {
        if (check->result != CHECK_FAIL || (hardware_only && !check->hardware) ||
            string_list_contains(&view->host->spec.ignore_checks, check->name))
            continue;
        buffer_printf(&text, "%s%s: %s", text.size > 0 ? "\n" : "", check->name ?: "", check->message ?: "fails");
        if (check->remedy)
            buffer_printf(&text, "%s %s", text_has_suffix(text.data, ".") ? "" : ".", check->remedy);
    }
    FOR_EACH(check, &view->report->status.checks)
        if (text.size > 0 && check->result == CHECK_WARN && streq(check->name, CHECK_NAME_SETTINGS))
            buffer_printf(&text, "\nWarning: %s.", check->message ?: "");
    return text.data;
}

static bool any_check_fails(const ReportStatus *report) {
    FOR_EACH(check, &report->checks)
        if (check->result == CHECK_FAIL)
            return true;
    return false;
}

static void add_checks_passed(ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_CHECKS_PASSED;
    const ReportStatus *report = &view->report->status;
    const WorkResult *held = report->assignment;
    AUTO(free) char *failures = describe_failures(view, false);
    if (!view->host->spec.assignment && held && held->state != WORK_RELEASED)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NotCleanedUp,
                       "The host is free, but its agent has not cleaned up after the assignment %s. %s", held->id ?: "",
                       held->message ?: "Run `ferrulectl status` on it.");
    else if (failures)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_CheckFailed, "%s", failures);
    else if (!report->ready && !any_check_fails(report))
        conditions_add(conditions, type, CONDITION_FALSE, REASON_CheckFailed,
                       "The agent says that the host is not ready yet. Run `ferrulectl check` on it.");
    else
        conditions_add(conditions, type, CONDITION_TRUE, REASON_ChecksPassed, "No check fails.");
}

static void add_hardware_healthy(ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_HARDWARE_HEALTHY;
    AUTO(free) char *failures = describe_failures(view, true);
    if (!conditions_is_true(conditions, HOST_CONDITION_CONNECTED))
        conditions_add(conditions, type, CONDITION_UNKNOWN, REASON_AgentSilent,
                       "The agent is not connected, so nothing new is known of the hardware.");
    else if (failures)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_HardwareFault, "%s", failures);
    else
        conditions_add(conditions, type, CONDITION_TRUE, REASON_HardwareHealthy, "No hardware check fails.");
}

void health_add_conditions(ConditionList *conditions, const HostView *view) {
    static const char *const need_report[] = {HOST_CONDITION_CHECKS_PASSED, HOST_CONDITION_HARDWARE_HEALTHY};
    add_approved(conditions, view);
    add_connected(conditions, view);
    if (view->report) {
        add_checks_passed(conditions, view);
        add_hardware_healthy(conditions, view);
        return;
    }
    FOR_EACH_IN_ARRAY(type, need_report)
        conditions_add(conditions, *type, CONDITION_UNKNOWN, REASON_NoReport,
                       "The agent has not reported yet. If that lasts, run `ferrulectl status` on the host.");
}
