#include "controller/remediation/judge.h"

#include <inttypes.h>
#include <sys/param.h>

#include "lib/base/text.h"

/* How long a health check gets to judge a Machine that it has been skipping. */
#define HEALTH_CHECK_SECONDS 30
#define STAMP_SLACK_SECONDS 2 /* between its times and ours, for one moment */

#define verdict(action, reason, ...) ((RemediationVerdict){action, reason, xasprintf(__VA_ARGS__)})
#define NO_VERDICT ((RemediationVerdict){0})

/* Returns NO_VERDICT to leave it to the next. Each may take for granted what those before it have ruled out. */
typedef RemediationVerdict (*RemediationRule)(const RemediationView *view);

static RemediationVerdict lasting(RemediationVerdict verdict, int64_t seconds) {
    verdict.valid_seconds = seconds;
    return verdict;
}

static int64_t seconds_left(const RemediationView *view, Timestamp since, int64_t duration) {
    return since.seconds + duration - view->pass->now.seconds;
}

static const Condition *own_condition(const RemediationView *view) {
    return conditions_find(&view->self->status.conditions, REMEDIATION_CONDITION_SUCCEEDED);
}

static const Condition *health_check(const RemediationView *view) {
    return conditions_find(&view->machine->status.conditions, CAPI_CONDITION_HEALTH_CHECK_SUCCEEDED);
}

/* Of the health check's time, which runs while the remediation shows that reason. */
static int64_t health_check_seconds_left(const RemediationView *view, Reason reason) {
    Timestamp since =
        condition_reason(own_condition(view)) == reason ? view->self->status.last_updated : view->pass->now;
    return seconds_left(view, since, MIN(view->self->spec.timeout_seconds, HEALTH_CHECK_SECONDS));
}

static bool is_rebooting(const RemediationView *view) {
    return view->operation && !operation_has_ended(view->operation);
}

bool remediation_has_asked_owner(const RemediationView *view) {
    const Condition *asked =
        view->machine ? conditions_find(&view->machine->status.conditions, CAPI_CONDITION_OWNER_REMEDIATED) : NULL;
    return asked && asked->status == CONDITION_FALSE;
}

static RemediationVerdict keep_hands_off(const RemediationView *view) {
    const Machine *machine = view->machine;
    if (!machine)
        return verdict(REMEDIATION_HOLD, REASON_WaitingForMachine,
                       "No Machine owns this. A MachineHealthCheck makes remediations, from a template.");
    if (meta_is_deleting(&machine->meta))
        return verdict(REMEDIATION_HOLD, REASON_Deleting, "The Machine is being deleted.");
    if (!view->cluster)
        return verdict(REMEDIATION_HOLD, REASON_WaitingForCluster, "There is no Cluster %s.",
                       machine->spec.cluster_name ?: "");
    if (cluster_pauses(view->cluster, &machine->meta) || cluster_pauses(NULL, &view->self->meta))
        return verdict(REMEDIATION_HOLD, REASON_Paused,
                       "Nothing is done while the Cluster, the Machine or this is paused.");
    if (view->host && view->host->spec.maintenance)
        return verdict(REMEDIATION_HOLD, REASON_InMaintenance,
                       "Host %s is in maintenance, so it is neither rebooted nor replaced.", view->host->meta.name);
    return NO_VERDICT;
}

/* A health check that has stopped remediating deletes none, and makes no new one while the old one is there. */
static RemediationVerdict notice_health(const RemediationView *view) {
    const Condition *health = health_check(view);
    if (!health || health->status != CONDITION_TRUE)
        return NO_VERDICT;
    int64_t left = health_check_seconds_left(view, REASON_MachineHealthy);
    return lasting(verdict(left > 0 ? REMEDIATION_HOLD : REMEDIATION_END, REASON_MachineHealthy,
                           "The Machine passes its health check."),
                   MAX(left, 0));
}

static RemediationVerdict follow_replacement(const RemediationView *view) {
    if (!remediation_has_asked_owner(view) || !health_check(view))
        return NO_VERDICT;
    const Condition *before = own_condition(view);
    return verdict(REMEDIATION_HOLD, REASON_Replacing, "%s",
                   condition_reason(before) == REASON_Replacing && before->message
                       ? before->message
                       : "The Machine's owner is asked to replace it.");
}

static const char *operation_message(const Operation *operation) {
    const Condition *succeeded = conditions_find(&operation->status.conditions, OPERATION_CONDITION_SUCCEEDED);
    const char *of_host = operation->status.hosts.count > 0 ? operation->status.hosts.items[0].message : NULL;
    return of_host ?: (succeeded ? succeeded->message : NULL) ?: "It has not started yet.";
}

/* The agent is silent while its host reboots, whoever has ordered that. */
static RemediationVerdict wait_for_work(const RemediationView *view) {
    if (view->host && is_rebooting(view))
        return verdict(REMEDIATION_WAIT, REASON_Rebooting, "Reboot %" PRId64 " of %" PRId64 " is operation %s: %s",
                       view->tries, view->self->spec.retry_limit, view->operation->meta.name,
                       operation_message(view->operation));
    const char *other = view->host ? meta_annotation(&view->host->meta, ANNOTATION_OPERATION) : NULL;
    if (other)
        return verdict(REMEDIATION_WAIT, REASON_HostBusy, "An operation has host %s: %s.", view->host->meta.name,
                       other);
    if (meta_annotation(&view->machine->meta, ANNOTATION_SKIP_REMEDIATION))
        return verdict(REMEDIATION_HOLD, REASON_RemediationSkipped,
                       "The Machine has the annotation " ANNOTATION_SKIP_REMEDIATION ".");
    return NO_VERDICT;
}

static bool has_bootstrap_ended(const Host *host) {
    const HostStatus *status = host_current_status(host);
    return status->phase == HOST_PHASE_FAILED || status->provisioned ||
           conditions_is_true(&status->conditions, HOST_CONDITION_BOOTSTRAPPED);
}

/* What is unknown is not dead, and a bootstrap may be rebooting the host; but neither can last for ever. */
static RemediationVerdict wait_for_host(const RemediationView *view) {
    const Host *host = view->host;
    int64_t timeout = view->self->spec.timeout_seconds;
    if (!host)
        return NO_VERDICT;
    const Condition *connected = conditions_find(&host->status.conditions, HOST_CONDITION_CONNECTED);
    bool is_being_rebuilt = !connected || (connected->status == CONDITION_TRUE && !view->report);
    int64_t left = seconds_left(view, is_being_rebuilt ? view->pass->now : connected->last_transition, timeout);
    if (is_being_rebuilt || (connected->status == CONDITION_UNKNOWN && left > 0))
        return lasting(verdict(REMEDIATION_WAIT, REASON_AwaitingHeartbeat,
                               "It is not yet known whether the agent of host %s is there.", host->meta.name),
                       left);
    left = seconds_left(view, view->self->meta.created, timeout);
    if (!has_bootstrap_ended(host) && left > 0)
        return lasting(
            verdict(REMEDIATION_WAIT, REASON_HostBusy, "Host %s is still being bootstrapped.", host->meta.name), left);
    return NO_VERDICT;
}

/* The health check makes the remediation first, and only then writes its finding, often the Machine's first. */
static bool is_finding_fresh(const RemediationView *view, Reason before) {
    const Condition *health = health_check(view);
    if (view->tries > 0 || !health || health->status != CONDITION_FALSE)
        return false;
    if (before == REASON_AwaitingHealthCheck)
        return health->last_transition.seconds + STAMP_SLACK_SECONDS >= view->self->status.last_updated.seconds;
    return before == REASON_NONE || before == REASON_MachineHealthy;
}

/* That finding is stale after any time in which the Machine was skipped, and absent after a move. */
static RemediationVerdict wait_for_health_check(const RemediationView *view) {
    Reason before = condition_reason(own_condition(view));
    bool has_waited = before == REASON_RequestFailed || before == REASON_NoOwner;
    if (has_waited || is_finding_fresh(view, before))
        return NO_VERDICT;

    int64_t left = health_check_seconds_left(view, REASON_AwaitingHealthCheck);
    const Operation *operation = view->operation;
    if (operation && operation->status.phase == OPERATION_SUCCEEDED)
        left = MAX(left, seconds_left(view, operation->meta.created, view->self->spec.timeout_seconds));
    if (left <= 0)
        return NO_VERDICT;
    AUTO(free) char *until = timestamp_format((Timestamp){view->pass->now.seconds + left});
    return lasting(verdict(REMEDIATION_WAIT, REASON_AwaitingHealthCheck,
                           "The health check has until %s to find the Machine healthy.", until),
                   left);
}

/* Why no reboot, or no further one, can help; NULL if one may. Allocated. */
static char *rule_out_reboot(const RemediationView *view) {
    const Host *host = view->host;
    if (!host)
        return xstrdup("The Machine has no host.");
    const char *name = host->meta.name;
    if (host_current_status(host)->phase == HOST_PHASE_FAILED)
        return xasprintf("Host %s has failed its bootstrap.", name);
    if (!conditions_is_true(&host->status.conditions, HOST_CONDITION_CONNECTED))
        return xasprintf("The agent of host %s is not connected.", name);
    if (!has_bootstrap_ended(host))
        return xasprintf("Host %s has not finished its bootstrap.", name);
    if (!string_list_contains(&view->report->status.capabilities, WORK_REBOOT))
        return xasprintf("The agent of host %s lacks the capability reboot: it has provisioning: false, or is too old.",
                         name);
    if (view->tries >= view->self->spec.retry_limit)
        return xasprintf("The Machine is still unhealthy after %" PRId64 " %s of host %s.", view->tries,
                         view->tries == 1 ? "reboot" : "reboots", name);
    return NULL;
}

static RemediationVerdict reboot_or_replace(const RemediationView *view) {
    AUTO(free) char *why = rule_out_reboot(view);
    const OwnerReference *owner = meta_find_controller(&view->machine->meta);
    if (!why)
        return verdict(REMEDIATION_REBOOT, REASON_Rebooting,
                       "Reboot %" PRId64 " of %" PRId64 " is ordered for host %s.", view->tries + 1,
                       view->self->spec.retry_limit, view->host->meta.name);
    if (!owner)
        return verdict(REMEDIATION_HOLD, REASON_NoOwner,
                       "%s Nothing owns the Machine that could replace it: repair the host, or delete the Machine.",
                       why);
    return verdict(REMEDIATION_REPLACE, REASON_Replacing, "%s %s %s is asked to replace the Machine.", why, owner->kind,
                   owner->name);
}

RemediationVerdict remediation_judge(const RemediationView *view) {
    static const RemediationRule rules[] = {
        keep_hands_off, notice_health, follow_replacement, wait_for_work, wait_for_host, wait_for_health_check,
    };
    FOR_EACH_IN_ARRAY(rule, rules) {
        RemediationVerdict found = (*rule)(view);
        if (found.message)
            return found;
    }
    return reboot_or_replace(view);
}
