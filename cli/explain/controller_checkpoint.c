/* Whether the conditions that the other checkpoints repeat can be believed. */
#include "cli/explain/checkpoints.h"

#include "lib/base/text.h"

static Timestamp renewed_at(const Lease *lease) {
    Timestamp renewed = {0};
    return lease->renew_time && timestamp_parse(lease->renew_time, &renewed) ? renewed : (Timestamp){0};
}

static bool is_held(const Lease *lease, const Facts *facts) {
    bool is_fresh = renewed_at(lease).seconds + lease->duration_seconds >= facts->now.seconds;
    return !text_is_empty(lease->holder) && (is_fresh || facts->leader_seen_renewing);
}

/* Of the Leases of several installations, one that is held; else the one that was held last. */
static const Lease *find_leader_lease(const Facts *facts) {
    const Lease *latest = NULL;
    FOR_EACH(lease, &facts->leader_leases) {
        if (is_held(lease, facts))
            return lease;
        if (!latest || renewed_at(lease).seconds > renewed_at(latest).seconds)
            latest = lease;
    }
    return latest;
}

/* "KIND NAME" of an object whose status is older than its spec, or NULL; allocated. */
static char *find_unobserved(const Related *related) {
    const Host *host = related->host;
    const FerruleMachine *machine = related->ferrule_machine;
    const Operation *operation = related->operation;
    if (operation && !operation_has_ended(operation) &&
        operation->status.observed_generation < operation->meta.generation)
        return xasprintf("%s %s", operation_kind.name, operation->meta.name);
    if (host && host->status.observed_generation < host->meta.generation)
        return xasprintf("%s %s", host_kind.name, host->meta.name);
    if (machine && !meta_is_deleting(&machine->meta) && machine->status.observed_generation < machine->meta.generation)
        return xasprintf("%s %s", ferrule_machine_kind.name, machine->meta.name);
    return NULL;
}

static void judge_controller(Finding *finding, const Related *related) {
    const Lease *lease = find_leader_lease(related->facts);
    AUTO(free) char *unobserved = find_unobserved(related);
    if (lease && !is_held(lease, related->facts)) {
        finding_set(finding, FINDING_BROKEN, REASON_ControllerDown,
                    "No ferrule-controller holds the Lease %s/%s, so every status may be out of date.",
                    lease->meta.namespace, lease->meta.name);
        finding->since = renewed_at(lease);
    } else if (unobserved && lease) {
        finding_set(finding, FINDING_WAITING, REASON_NotObserved,
                    "The controller runs, but has not handled %s as it is now. Its log says if a write is refused; "
                    "else --namespace or --watch-filter may leave it out.",
                    unobserved);
    } else if (unobserved) {
        finding_set(finding, FINDING_BROKEN, REASON_ControllerDown,
                    "No ferrule-controller has handled %s as it is now.", unobserved);
    } else if (lease) {
        finding_set(finding, FINDING_OK, REASON_NONE, "It holds the Lease %s/%s.", lease->meta.namespace,
                    lease->meta.name);
    } else {
        finding_set(finding, FINDING_SKIPPED, REASON_NONE,
                    "No leader's Lease can be seen, so it is not known whether it still runs.");
    }
}

const Checkpoint controller_checkpoint = {"controller", judge_controller};
