/* The checkpoints that are judged from a FerruleHost's conditions. */
#include "cli/explain/checkpoints.h"

#include "cli/common/holds.h"
#include "cli/common/near_miss.h"
#include "lib/base/text.h"
#include "lib/kube/client.h"

#define SECONDS_TO_REBOOT 900

static void quote(Finding *finding, const Related *related, const char *type, FindingState otherwise) {
    finding_quote(finding, &related->host->status.conditions, type, otherwise);
}

/* A failed bootstrap is final, so a lesser trouble must not hide it. */
static FindingState state_of_trouble(const Related *related) {
    return related->host->status.phase == HOST_PHASE_FAILED ? FINDING_WARNING : FINDING_BROKEN;
}

static bool is_assigned_and_in_maintenance(const Related *related) {
    return related->host && related->host->spec.assignment && related->host->spec.maintenance;
}

static void judge_maintenance(Finding *finding, UNUSED const Related *related) {
    finding_set(finding, FINDING_WARNING, REASON_InMaintenance,
                "The host has spec.maintenance, so its faults raise no alert, and its Machine is not remediated.");
}

static bool has_duplicate(const Related *related) {
    return related->host->duplicate;
}

static void judge_duplicate(Finding *finding, const Related *related) {
    finding_set(finding, FINDING_WARNING, REASON_DuplicateHostname,
                "Another server has this host name, and cannot enroll.");
    finding_add_value(finding, "its model", related->host->duplicate->product);
    finding_add_value(finding, "its serial", related->host->duplicate->serial);
}

static const Host *find_near_miss(const Related *related) {
    AUTO(near_misses_clear) NearMisses misses = {0};
    FOR_EACH(other, &related->facts->hosts)
        near_misses_add(&misses, other);
    return FACTS_FIND(&related->facts->hosts, near_misses_find(&misses, related->host));
}

static void judge_enrollment(Finding *finding, const Related *related) {
    const Host *host = related->host;
    quote(finding, related, HOST_CONDITION_APPROVED, FINDING_BROKEN);
    /* With the old key silent, the new one is most likely the same server, reimaged. */
    if (finding->cause == REASON_OtherKeyWaiting)
        finding->state = conditions_is_true(&host->status.conditions, HOST_CONDITION_CONNECTED)
                             ? FINDING_WARNING
                             : state_of_trouble(related);
    const Host *near_miss = finding->cause == REASON_NotEnrolled ? find_near_miss(related) : NULL;
    if (near_miss)
        finding_set(finding, FINDING_BROKEN, REASON_ExpectationNearlyMet,
                    "No agent has enrolled as this host, but the pending host %s is nearly what spec.expect describes.",
                    near_miss->meta.name);
    const HostEnrollment *waiting = (near_miss ?: host)->enrollment;
    if (finding->state == FINDING_OK || !waiting)
        return;
    finding_add_value(finding, "waiting key", waiting->fingerprint);
    finding_add_value(finding, "its serial", waiting->serial);
    if (host->spec.expect && host->spec.expect->serial)
        finding_add_value(finding, "spec.expect.serial", host->spec.expect->serial);
    if (host->spec.expect && host->spec.expect->mac) {
        AUTO(free) char *macs = string_list_join(&waiting->macs, ", ");
        finding_add_value(finding, "its MACs", macs);
        finding_add_value(finding, "spec.expect.mac", host->spec.expect->mac);
    }
}

static void judge_heartbeat(Finding *finding, const Related *related) {
    quote(finding, related, HOST_CONDITION_CONNECTED, state_of_trouble(related));
    if (finding->state == FINDING_BROKEN && finding->cause == REASON_AwaitingHeartbeat)
        finding->state = FINDING_WAITING;
}

static bool has_drifted(const Report *report) {
    FOR_EACH(check, &report->status.checks)
        if (streq(check->name, "hardware-drift") && check->result == CHECK_FAIL && !check->ignored)
            return true;
    return false;
}

static void judge_checks(Finding *finding, const Related *related) {
    quote(finding, related, HOST_CONDITION_CHECKS_PASSED, state_of_trouble(related));
    if (finding->state == FINDING_BROKEN && finding->cause == REASON_NoReport)
        finding->state = FINDING_WAITING;
    if (finding->cause == REASON_CheckFailed && related->report && has_drifted(related->report))
        finding->cause = REASON_HardwareFault;
    for (size_t i = 0; finding->state == FINDING_OK && related->report && i < related->report->status.checks.count;
         i++) {
        const Check *check = &related->report->status.checks.items[i];
        if (check->result == CHECK_WARN && !check->ignored)
            finding_add_value(finding, check->name, check->message);
    }
}

static bool has_profiles(const Related *related) {
    return conditions_find(&related->host->status.conditions, HOST_CONDITION_PROFILES_APPLIED);
}

/* They keep a free host from being claimed, and do not disturb a machine. */
static void judge_profiles(Finding *finding, const Related *related) {
    quote(finding, related, HOST_CONDITION_PROFILES_APPLIED,
          related->host->spec.assignment ? FINDING_WARNING : FINDING_BROKEN);
    if (finding->state == FINDING_BROKEN && finding->cause == REASON_AwaitingProfiles)
        finding->state = FINDING_WAITING;
}

static void describe_free_host(Finding *finding, const HostSpec *spec) {
    AUTO(free) char *reservation = spec->reservation ? holds_describe_reservation(spec->reservation) : NULL;
    if (reservation)
        finding_set(finding, FINDING_OK, REASON_NONE, "The host is reserved %s. `ferrulectl release` ends that.",
                    reservation);
    else
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "No machine holds the host.");
    if (spec->pool)
        finding_add_value(finding, "pool", spec->pool);
    FOR_EACH(kept, &spec->kept_disks) {
        AUTO(free) char *text = holds_describe_kept_disk(kept);
        finding_add_value(finding, "kept disk", text);
    }
}

static void judge_assignment(Finding *finding, const Related *related) {
    const Host *host = related->host;
    if (conditions_find(&host->status.conditions, HOST_CONDITION_MACHINE_PRESENT))
        quote(finding, related, HOST_CONDITION_MACHINE_PRESENT, FINDING_BROKEN);
    else if (host->spec.assignment && host->spec.assignment->machine)
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "The controller cannot read the FerruleMachine %s.",
                    host->spec.assignment->machine);
    else if (host->spec.maintenance)
        finding_set(finding, FINDING_WARNING, REASON_InMaintenance,
                    "The host has spec.maintenance, so no machine claims it.");
    else
        describe_free_host(finding, &host->spec);
}

static void add_log(Finding *finding, const Related *related, const char *key) {
    AUTO(free) char *name = log_secret_name(related->host->meta.name);
    const Secret *secret = FACTS_FIND(&related->facts->logs, name);
    AUTO(free) char *log = secret ? log_secret_get(secret, key, related->host->spec.assignment->id) : NULL;
    if (log)
        finding_set_log(finding, log);
}

static void judge_bootstrap(Finding *finding, const Related *related) {
    quote(finding, related, HOST_CONDITION_BOOTSTRAPPED, FINDING_WAITING);
    if (related->host->status.phase == HOST_PHASE_FAILED || finding->cause == REASON_NodeNameInUse ||
        finding->cause == REASON_DataWithheld)
        finding->state = FINDING_BROKEN;
    if (related->host->status.phase == HOST_PHASE_FAILED && related->host->spec.assignment)
        add_log(finding, related, LOG_OF_BOOTSTRAP);
}

static void judge_linked_node(Finding *finding, const Related *related) {
    const Condition *version = conditions_find(&related->host->status.conditions, HOST_CONDITION_VERSION_MATCHES);
    if (finding->cause != REASON_Linked)
        finding->state = FINDING_WARNING;
    else if (version && version->status != CONDITION_TRUE)
        quote(finding, related, HOST_CONDITION_VERSION_MATCHES,
              related->host->status.provisioned ? FINDING_WARNING : FINDING_BROKEN);
}

static void judge_node(Finding *finding, const Related *related) {
    const Host *host = related->host;
    quote(finding, related, HOST_CONDITION_NODE_LINKED, FINDING_BROKEN);
    bool is_absent = finding->cause == REASON_NodeNotFound;
    bool is_unseen = is_absent || finding->cause == REASON_NamespaceNotLinked || finding->cause == REASON_NodeDeleted;
    bool is_spare = host->status.phase == HOST_PHASE_AVAILABLE || host->status.phase == HOST_PHASE_RESERVED ||
                    host->status.phase == HOST_PHASE_MAINTENANCE;

    if (finding->state == FINDING_OK)
        judge_linked_node(finding, related);
    else if (is_spare && is_unseen)
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "The host has joined no cluster.");
    else if ((is_absent && host->spec.assignment) || finding->cause == REASON_Connecting)
        finding->state = FINDING_WAITING;
    else if (finding->cause == REASON_ClusterUnreachable && strstr(finding->message, KUBE_CANNOT_REACH))
        finding->cause = host->status.provisioned ? REASON_EndpointLost : REASON_EndpointNotRouted;

    bool is_about_network = finding->cause == REASON_EndpointLost || finding->cause == REASON_EndpointNotRouted;
    if (related->report && !is_about_network &&
        (finding->state == FINDING_BROKEN || finding->state == FINDING_WAITING)) {
        finding_add_value(finding, "reported name", related->report->status.node.name);
        finding_add_value(finding, "taken from", related->report->status.node.source);
    }
}

static void judge_release(Finding *finding, const Related *related) {
    const Host *host = related->host;
    if (!host || !host->spec.assignment->release) {
        finding_set(finding, FINDING_SKIPPED, REASON_NONE,
                    host ? "No release is ordered yet." : "The machine holds no host.");
        return;
    }
    quote(finding, related, HOST_CONDITION_RELEASED, FINDING_WAITING);
    const WorkResult *work = related->report ? related->report->status.assignment : NULL;
    if (finding->cause == REASON_AwaitingHost && work && reason_parse(work->reason) == REASON_Rebooting &&
        is_within_last(related->facts, SECONDS_TO_REBOOT, finding->since))
        finding->cause = REASON_Rebooting;
    bool is_stuck = host->status.phase == HOST_PHASE_QUARANTINED || finding->cause == REASON_AwaitingHost;
    finding->state = is_stuck ? FINDING_BROKEN : FINDING_WAITING;
    if (host->status.phase == HOST_PHASE_QUARANTINED)
        add_log(finding, related, LOG_OF_RELEASE);
}

const Checkpoint maintenance_checkpoint = {"maintenance", judge_maintenance, is_assigned_and_in_maintenance};
const Checkpoint duplicate_checkpoint = {"hostname", judge_duplicate, has_duplicate};
const Checkpoint enrollment_checkpoint = {"enrollment", judge_enrollment};
const Checkpoint heartbeat_checkpoint = {"heartbeat", judge_heartbeat};
const Checkpoint checks_checkpoint = {"checks", judge_checks};
const Checkpoint profiles_checkpoint = {"profiles", judge_profiles, has_profiles};
const Checkpoint assignment_checkpoint = {"assignment", judge_assignment};
const Checkpoint bootstrap_checkpoint = {"bootstrap", judge_bootstrap};
const Checkpoint node_checkpoint = {"node", judge_node};
const Checkpoint release_checkpoint = {"release", judge_release};
