/* The checkpoints of an operation, and of a host that is being worked on. */
#include <inttypes.h>

#include "cli/explain/checkpoints.h"
#include "lib/base/text.h"

#define MAX_OTHER_HOSTS 10

static void judge_operation(Finding *finding, const Related *related) {
    const Operation *operation = related->operation;
    const OperationStatus *status = &operation->status;
    if (status->phase == OPERATION_FAILED && status->failed == 0)
        finding_quote(finding, &status->conditions, OPERATION_CONDITION_SUCCEEDED, FINDING_BROKEN);
    else if (operation->spec.suspend && !operation_has_ended(operation))
        finding_set(finding, FINDING_BROKEN, REASON_Suspended, "It has spec.suspend, so no further host is started.");
    else
        finding_set(finding, FINDING_OK, REASON_NONE,
                    "%s%s%s: %" PRId64 " of %" PRId64 " succeeded, %" PRId64 " failed.", status->kind ?: "Work",
                    operation->spec.hook ? " " : "", operation->spec.hook ? operation->spec.hook->name : "",
                    status->succeeded, status->total, status->failed);
}

static void judge_progress(Finding *finding, const Related *related) {
    const OperationStatus *status = &related->operation->status;
    const OperationHost *foremost = operation_foremost_host(related->operation);
    FindingState state = status->failed > 0 ? FINDING_BROKEN : FINDING_WAITING;
    if (!foremost) {
        finding_quote(finding, &status->conditions, OPERATION_CONDITION_SUCCEEDED, state);
        return;
    }
    finding_set(finding, state, reason_parse(foremost->reason), "%s: %s", foremost->name, foremost->message ?: "");
    finding_name_reason(finding, foremost->reason);
    FOR_EACH(host, &status->hosts) {
        bool is_routine = host->phase == OPERATION_SUCCEEDED || reason_parse(host->reason) == REASON_Queued;
        if (host == foremost || is_routine || !host->reason || finding->values.count == MAX_OTHER_HOSTS)
            continue;
        AUTO(free) char *text = xasprintf("%s: %s", host->reason, host->message ?: "");
        finding_add_value(finding, host->name, text);
    }
}

static bool has_operation(const Related *related) {
    return host_operation_name(related->host);
}

/* It comes first, and is no obstacle: it may be why the host is silent or its Node is not ready. */
static void judge_host_operation(Finding *finding, const Related *related) {
    const char *name = host_operation_name(related->host);
    if (!related->operation) {
        finding_set(finding, FINDING_WARNING, REASON_NONE,
                    "operation/%s has the host until its work ends or times out, even if it has been deleted.", name);
        return;
    }
    finding_set(finding, FINDING_WARNING, REASON_NONE, "operation/%s is working on the host.", name);
    FOR_EACH(host, &related->operation->status.hosts)
        if (streq(host->name, related->host->meta.name) && host->reason)
            finding_add_value(finding, host->reason, host->message ?: "");
}

static bool has_drain(const Related *related) {
    return related->host->drain;
}

static void judge_drain(Finding *finding, const Related *related) {
    const HostDrain *drain = related->host->drain;
    if (drain->done)
        finding_set(finding, FINDING_WARNING, REASON_InMaintenance, "The drain is done.");
    else
        finding_set(finding, FINDING_WAITING, REASON_DrainingNode, "%s", drain->message ?: "");
}

static bool has_redirect(const Related *related) {
    return related->report && related->report->status.redirect;
}

/* No obstacle, since the host works where it is. */
static void judge_redirect(Finding *finding, const Related *related) {
    const RedirectStatus *redirect = related->report->status.redirect;
    finding_set(finding, FINDING_WARNING, reason_parse(redirect->reason), "%s", redirect->message ?: "");
    finding_name_reason(finding, redirect->reason);
    finding_add_value(finding, "next server", redirect->server);
    finding_add_value(finding, "next namespace", redirect->namespace);
}

const Checkpoint operation_checkpoint = {"operation", judge_operation};
const Checkpoint progress_checkpoint = {"hosts", judge_progress};
const Checkpoint host_operation_checkpoint = {"operation", judge_host_operation, has_operation};
const Checkpoint drain_checkpoint = {"drain", judge_drain, has_drain};
const Checkpoint redirect_checkpoint = {"redirect", judge_redirect, has_redirect};
