/* The links that a FerruleHost's conditions speak of. */
#include "cli/explain/links.h"

#include "lib/base/text.h"

static void quote(ChainLink *link, const Scene *scene, const char *type, LinkState otherwise) {
    link_quote(link, &scene->host->status.conditions, type, otherwise);
}

/* A failed bootstrap is final, so a lesser trouble must not hide it. */
static LinkState weight_of_trouble(const Scene *scene) {
    return scene->host->status.phase == HOST_PHASE_FAILED ? LINK_WARNING : LINK_BROKEN;
}

static void judge_enrollment(ChainLink *link, const Scene *scene) {
    const Host *host = scene->host;
    quote(link, scene, HOST_CONDITION_APPROVED, LINK_BROKEN);
    /* With the old key silent, the new one is most likely the same server, reimaged. */
    if (streq(link->reason, REASON(OtherKeyWaiting)))
        link->state = conditions_is_true(&host->status.conditions, HOST_CONDITION_CONNECTED) ? LINK_WARNING
                                                                                             : weight_of_trouble(scene);
    if (link->state == LINK_OK || !host->enrollment)
        return;
    link_add_value(link, "waiting key", host->enrollment->fingerprint);
    link_add_value(link, "its serial", host->enrollment->serial);
    if (host->spec.expect && host->spec.expect->serial)
        link_add_value(link, "spec.expect.serial", host->spec.expect->serial);
    if (host->spec.expect && host->spec.expect->mac) {
        AUTO(free) char *macs = string_list_join(&host->enrollment->macs, ", ");
        link_add_value(link, "its MACs", macs);
        link_add_value(link, "spec.expect.mac", host->spec.expect->mac);
    }
}

static void judge_heartbeat(ChainLink *link, const Scene *scene) {
    quote(link, scene, HOST_CONDITION_CONNECTED, weight_of_trouble(scene));
    if (link->state == LINK_BROKEN && streq(link->reason, REASON(AwaitingHeartbeat)))
        link->state = LINK_WAITING;
}

static void judge_checks(ChainLink *link, const Scene *scene) {
    quote(link, scene, HOST_CONDITION_CHECKS_PASSED, weight_of_trouble(scene));
    if (link->state == LINK_BROKEN && streq(link->reason, REASON(NoReport)))
        link->state = LINK_WAITING;
}

static void judge_assignment(ChainLink *link, const Scene *scene) {
    const Host *host = scene->host;
    if (conditions_find(&host->status.conditions, HOST_CONDITION_MACHINE_PRESENT))
        quote(link, scene, HOST_CONDITION_MACHINE_PRESENT, LINK_BROKEN);
    else if (host->spec.assignment)
        link_set(link, LINK_SKIPPED, NULL, "The controller cannot read the FerruleMachine %s.",
                 host->spec.assignment->machine);
    else if (host->spec.maintenance)
        link_set(link, LINK_WARNING, REASON(InMaintenance), "The host has spec.maintenance, so no machine claims it.");
    else
        link_set(link, LINK_SKIPPED, NULL, "No machine holds the host.");
}

static void add_log(ChainLink *link, const Scene *scene, const char *key) {
    AUTO(free) char *name = log_secret_name(scene->host->meta.name);
    const Secret *secret = FACTS_FIND(&scene->facts->logs, name);
    AUTO(free) char *log = secret ? log_secret_get(secret, key, scene->host->spec.assignment->id) : NULL;
    if (log)
        link_set_log(link, log);
}

static void judge_bootstrap(ChainLink *link, const Scene *scene) {
    quote(link, scene, HOST_CONDITION_BOOTSTRAPPED, LINK_WAITING);
    if (scene->host->status.phase == HOST_PHASE_FAILED || streq(link->reason, REASON(NodeNameInUse)) ||
        streq(link->reason, REASON(DataWithheld)))
        link->state = LINK_BROKEN;
    if (scene->host->status.phase == HOST_PHASE_FAILED && scene->host->spec.assignment)
        add_log(link, scene, LOG_OF_BOOTSTRAP);
}

static void judge_linked_node(ChainLink *link, const Scene *scene) {
    const Condition *version = conditions_find(&scene->host->status.conditions, HOST_CONDITION_VERSION_MATCHES);
    if (!streq(link->reason, REASON(Linked)))
        link->state = LINK_WARNING;
    else if (version && version->status != CONDITION_TRUE)
        quote(link, scene, HOST_CONDITION_VERSION_MATCHES, LINK_WARNING);
}

static void judge_node(ChainLink *link, const Scene *scene) {
    const Host *host = scene->host;
    quote(link, scene, HOST_CONDITION_NODE_LINKED, LINK_BROKEN);
    bool is_absent = streq(link->reason, REASON(NodeNotFound));
    bool is_unseen =
        is_absent || streq(link->reason, REASON(NamespaceNotLinked)) || streq(link->reason, REASON(NodeDeleted));
    bool is_spare = host->status.phase == HOST_PHASE_AVAILABLE || host->status.phase == HOST_PHASE_MAINTENANCE;

    if (link->state == LINK_OK)
        judge_linked_node(link, scene);
    else if (is_spare && is_unseen)
        link_set(link, LINK_SKIPPED, NULL, "The host has joined no cluster.");
    else if ((is_absent && host->spec.assignment) || streq(link->reason, REASON(Connecting)))
        link->state = LINK_WAITING;

    if (scene->report && (link->state == LINK_BROKEN || link->state == LINK_WAITING)) {
        link_add_value(link, "reported name", scene->report->status.node.name);
        link_add_value(link, "taken from", scene->report->status.node.source);
    }
}

static void judge_release(ChainLink *link, const Scene *scene) {
    const Host *host = scene->host;
    if (!host || !host->spec.assignment->release) {
        link_set(link, LINK_SKIPPED, NULL, host ? "No release is ordered yet." : "The machine holds no host.");
        return;
    }
    quote(link, scene, HOST_CONDITION_RELEASED, LINK_WAITING);
    bool is_stuck = host->status.phase == HOST_PHASE_QUARANTINED || streq(link->reason, REASON(AwaitingHost));
    link->state = is_stuck ? LINK_BROKEN : LINK_WAITING;
    if (host->status.phase == HOST_PHASE_QUARANTINED)
        add_log(link, scene, LOG_OF_RELEASE);
}

const LinkKind enrollment_link = {"enrollment", judge_enrollment};
const LinkKind heartbeat_link = {"heartbeat", judge_heartbeat};
const LinkKind checks_link = {"checks", judge_checks};
const LinkKind assignment_link = {"assignment", judge_assignment};
const LinkKind bootstrap_link = {"bootstrap", judge_bootstrap};
const LinkKind node_link = {"node", judge_node};
const LinkKind release_link = {"release", judge_release};
