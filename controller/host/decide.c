#include "controller/host/decide.h"

#include "controller/host/dependents.h"
#include "controller/host/health.h"
#include "controller/host/lifecycle.h"
#include "controller/host/profiles.h"
#include "controller/host/summary.h"
#include "controller/link/node_labels.h"
#include "lib/api/kubernetes_version.h"
#include "lib/base/text.h"

static void explain_missing_link(ConditionList *conditions, const HostView *view, const Link *link) {
    static const char type[] = HOST_CONDITION_NODE_LINKED;
    const Condition *before = host_current_condition(view->host, type);
    bool had_node = before && (before->status == CONDITION_TRUE || condition_reason(before) == REASON_NodeDeleted);
    if (had_node && link->reason == REASON_NodeNotFound)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NodeDeleted,
                       "Node %s was deleted. If the host should still be a Node, restart its kubelet.",
                       view->report->status.node.name ?: "");
    else
        conditions_add(conditions, type, CONDITION_FALSE, link->reason, "%s", link->message);
}

/* Whether NodeLinked holds the result of a look at the cluster that the host is in now. That stands while the
 * connection is made again, so that a restart writes nothing. */
static bool has_looked_for_node(const HostView *view) {
    const Condition *before = host_current_condition(view->host, HOST_CONDITION_NODE_LINKED);
    return before && condition_reason(before) != REASON_AwaitingBootstrap &&
           condition_reason(before) != REASON_HostReleased;
}

static void add_linked(ConditionList *conditions, const HostView *view, const Link *link) {
    AUTO(free) char *conflicts = node_labels_find_conflicts(view->host, link->node, view->node_labels);
    conditions_add(conditions, HOST_CONDITION_NODE_LINKED, CONDITION_TRUE, link->reason, "%s%s%s", link->message,
                   conflicts ? " Its labels that someone else has set are left as they are: " : "", conflicts ?: "");
}

/* Adds NodeLinked. The link has a Node only if it is to be written there. */
static Link decide_link(ConditionList *conditions, const HostView *view, HostStage stage) {
    static const char type[] = HOST_CONDITION_NODE_LINKED;
    const Host *host = view->host;
    const char *cluster = host->spec.assignment ? host->spec.assignment->cluster : NULL;
    Link link = {0};

    if (stage == STAGE_RELEASING || stage == STAGE_QUARANTINED) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_HostReleased, "The host is leaving its cluster.");
    } else if (stage == STAGE_AWAITING_START) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_AwaitingBootstrap, "Bootstrap has not started yet.");
    } else if (view->node_visibility == NODES_NOT_ALLOWED) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NamespaceNotLinked,
                       "Free hosts in the namespace %s are not linked to this cluster's Nodes. To allow it, add the "
                       "namespace to the controller's --link-namespaces.",
                       host->meta.namespace);
    } else if (view->node_visibility == NODES_CONNECTING) {
        if (has_looked_for_node(view))
            conditions_add_copy(conditions, host_current_condition(host, type));
        else
            conditions_add(conditions, type, CONDITION_UNKNOWN, REASON_Connecting, "Connecting to the cluster %s.",
                           cluster);
    } else if (view->node_visibility == NODES_UNREACHABLE) {
        conditions_add(conditions, type, CONDITION_UNKNOWN, REASON_ClusterUnreachable,
                       "The Nodes of the cluster %s cannot be seen: %s", cluster, view->node_problem);
    } else {
        link = link_decide(&view->link);
        const PlanFailure *failure =
            link.patch ? plan_failures_find(view->pass->failures, &node_kind, NULL, link.node->meta.name) : NULL;
        if (!link.node || link.reason == REASON_AwaitingCloudProvider)
            explain_missing_link(conditions, view, &link);
        else if (failure)
            conditions_add(conditions, type, CONDITION_FALSE, REASON_NodeNotWritable,
                           "Node %s is this host's, but the link cannot be written on it: %s", link.node->meta.name,
                           failure->problem);
        else
            add_linked(conditions, view, &link);
    }
    return link;
}

static HostPhase free_host_phase(const HostStatus *status, const HostView *view, bool linked) {
    const ConditionList *conditions = &status->conditions;
    if (!view->report)
        return HOST_PHASE_PENDING;
    if (linked)
        return HOST_PHASE_PROVISIONED;
    if (view->report->status.node.joined)
        return HOST_PHASE_IN_USE;
    if (view->host->spec.maintenance)
        return HOST_PHASE_MAINTENANCE;
    bool ready = conditions_is_true(conditions, HOST_CONDITION_APPROVED) &&
                 conditions_is_true(conditions, HOST_CONDITION_CONNECTED) &&
                 conditions_is_true(conditions, HOST_CONDITION_CHECKS_PASSED) && !profiles_find_obstacle(status, view);
    if (!ready)
        return HOST_PHASE_NOT_READY;
    return view->host->spec.reservation ? HOST_PHASE_RESERVED : HOST_PHASE_AVAILABLE;
}

/* Or a rollout would be reported complete with the old version on every Node. */
static bool version_holds_machine_back(const HostStatus *status, const HostView *view) {
    const Condition *match = conditions_find(&status->conditions, HOST_CONDITION_VERSION_MATCHES);
    return view->machine_is_new && match && match->status == CONDITION_FALSE;
}

static HostPhase choose_phase(const HostStatus *status, const HostView *view, HostStage stage, bool linked) {
    switch (stage) {
    case STAGE_FREE:
        return free_host_phase(status, view, linked);
    case STAGE_BOOTSTRAPPED: {
        bool was_provisioned = host_current_status(view->host)->phase == HOST_PHASE_PROVISIONED;
        return (linked && !version_holds_machine_back(status, view)) || was_provisioned ? HOST_PHASE_PROVISIONED
                                                                                        : HOST_PHASE_PROVISIONING;
    }
    case STAGE_AWAITING_START:
    case STAGE_BOOTSTRAPPING:
        return HOST_PHASE_PROVISIONING;
    case STAGE_FAILED:
        return HOST_PHASE_FAILED;
    case STAGE_RELEASING:
        return HOST_PHASE_RELEASING;
    case STAGE_QUARANTINED:
        return HOST_PHASE_QUARANTINED;
    }
    abort();
}

/* Provisioned and nodeRef stay until the host is released, or has lost both its Node and its kubelet identity. */
static void set_provisioned(HostStatus *status, const HostView *view, HostStage stage, const Link *link) {
    const HostStatus *before = host_current_status(view->host);
    bool may_be_member = link || !view->report || view->report->status.node.joined;
    /* The flag outlasts an adoption, but the Node does not: it may be in another cluster. */
    bool stays =
        view->host->status.provisioned && may_be_member && (stage == STAGE_FREE || stage == STAGE_BOOTSTRAPPED);
    status->provisioned = status->phase == HOST_PHASE_PROVISIONED || stays;
    if (status->provisioned && link) {
        status->node_name = xstrdup(link->node->meta.name);
        status->provider_id = xstrdup(link->provider_id);
    } else if (status->provisioned) {
        status->node_name = xstrdup(before->node_name);
        status->provider_id = xstrdup(before->provider_id);
    }
}

static void add_ready(HostStatus *status, const HostView *view) {
    const bool assigned = view->host->spec.assignment;
    const char *const needs[] = {
        HOST_CONDITION_APPROVED,
        HOST_CONDITION_RELEASED,
        HOST_CONDITION_CONNECTED,
        HOST_CONDITION_BOOTSTRAPPED,
        HOST_CONDITION_CHECKS_PASSED,
        assigned ? HOST_CONDITION_NODE_LINKED : NULL,
        status->provisioned ? NULL : HOST_CONDITION_VERSION_MATCHES,
    };
    FOR_EACH_IN_ARRAY(type, needs) {
        const Condition *need = conditions_find(&status->conditions, *type);
        if (need && (need->status != CONDITION_TRUE || streq(*type, HOST_CONDITION_RELEASED))) {
            conditions_add_named(&status->conditions, HOST_CONDITION_READY, CONDITION_FALSE, need->reason, "%s",
                                 need->message);
            return;
        }
    }
    const Condition *profiles = profiles_find_obstacle(status, view);
    if (profiles)
        conditions_add_named(&status->conditions, HOST_CONDITION_READY, CONDITION_FALSE, profiles->reason, "%s",
                             profiles->message);
    else
        conditions_add(&status->conditions, HOST_CONDITION_READY, CONDITION_TRUE, REASON_Ready,
                       "The agent is connected, and no check fails.");
}

static void add_version_match(ConditionList *conditions, const char *wanted, const Node *node) {
    const char *running = node->info.kubelet_version;
    if (!wanted || text_is_empty(running))
        return;
    if (kubernetes_version_differs(running, wanted))
        conditions_add(conditions, HOST_CONDITION_VERSION_MATCHES, CONDITION_FALSE, REASON_VersionMismatch,
                       "The kubelet is %s, and the Machine asks for %s.", running, wanted);
    else
        conditions_add(conditions, HOST_CONDITION_VERSION_MATCHES, CONDITION_TRUE, REASON_VersionMatches,
                       "The kubelet is %s.", running);
}

static void plan_profile_event(Plan *plan, const Host *host, const HostStatus *status) {
    const Condition *before = conditions_find(&host->status.conditions, HOST_CONDITION_PROFILES_APPLIED),
                    *now = conditions_find(&status->conditions, HOST_CONDITION_PROFILES_APPLIED);
    if (now && now->status == CONDITION_FALSE && condition_reason(before) != condition_reason(now))
        plan_event_named(plan, &host_kind, &host->meta, EVENT_WARNING, now->reason, "%s", now->message);
}

static void plan_events(Plan *plan, const HostView *view, const HostStatus *status) {
    static const char *const watched[] = {HOST_CONDITION_CONNECTED, HOST_CONDITION_HARDWARE_HEALTHY,
                                          HOST_CONDITION_NODE_LINKED};
    const Host *host = view->host;
    plan_profile_event(plan, host, status);
    if (status->phase != host->status.phase) {
        const Condition *why = conditions_find(&status->conditions, status->phase == HOST_PHASE_PROVISIONED ||
                                                                            status->phase == HOST_PHASE_IN_USE
                                                                        ? HOST_CONDITION_NODE_LINKED
                                                                        : HOST_CONDITION_READY);
        bool bad = status->phase == HOST_PHASE_NOT_READY || status->phase == HOST_PHASE_FAILED ||
                   status->phase == HOST_PHASE_QUARANTINED;
        plan_event_named(plan, &host_kind, &host->meta, bad ? EVENT_WARNING : EVENT_NORMAL,
                         host_phase_names[status->phase], "%s", why->message);
        return;
    }
    FOR_EACH_IN_ARRAY(type, watched) {
        const Condition *before = conditions_find(&host->status.conditions, *type),
                        *now = conditions_find(&status->conditions, *type);
        if (before && before->status != CONDITION_UNKNOWN && now->status != CONDITION_UNKNOWN &&
            before->status != now->status)
            plan_event_named(plan, &host_kind, &host->meta,
                             now->status == CONDITION_TRUE ? EVENT_NORMAL : EVENT_WARNING, now->reason, "%s",
                             now->message);
    }
}

/* Before the alarm, rule out that it is our own watch that has gone quiet. A refusal shows that the connection
 * works, and a watch outlives the right to start it. */
static PlanPart plan_heartbeat_check(Plan *plan, const HostView *view) {
    PlanPart part = plan_begin_part(plan);
    if (view->heartbeat.state == HEARTBEAT_LOST &&
        conditions_is_true(&view->host->status.conditions, HOST_CONDITION_CONNECTED)) {
        const ObjectMeta *lease = &view->dependents.lease->meta;
        plan_confirm(plan, &lease_kind, lease->namespace, lease->name, lease)->accept_403 = true;
    }
    return part;
}

static PlanPart plan_node_deletion(Plan *plan, const HostView *view, const Node *node) {
    const ObjectMeta *host = &view->host->meta;
    PlanPart part = plan_begin_part(plan);
    if (node) {
        /* The Nodes' cache may be ahead of the others, and show the Node of a later bootstrap. */
        plan_confirm(plan, &host_kind, host->namespace, host->name, host);
        plan_confirm(plan, &report_kind, host->namespace, host->name, &view->report->meta);
        plan_step_set_workload(plan_delete(plan, &node_kind, &node->meta), view->link.workload);
    }
    return part;
}

static void plan_writes(Plan *plan, const HostView *view, const HostStatus *status, const Lifecycle *lifecycle,
                        Link *link) {
    const Host *host = view->host;
    const DependentParts dependents = dependents_plan(plan, view, &lifecycle->rights);
    const PlanPart node_link = plan_begin_part(plan);
    if (link->patch)
        plan_step_set_workload(plan_patch(plan, &node_kind, &link->node->meta, TAKE(link->patch)), view->link.workload);
    if (lifecycle->will_delete_node)
        link_plan_late_node(plan, &view->link);
    const PlanPart heartbeat = plan_heartbeat_check(plan, view);

    /* The status needs the writes whose success it announces. One that tells of their failure does not. */
    const PlanPart status_write = plan_begin_part(plan);
    plan_needs(plan, heartbeat);
    bool newly_approved = host->spec.user && !conditions_is_true(&host->status.conditions, HOST_CONDITION_APPROVED);
    if (newly_approved && !dependents_failure(view))
        plan_needs(plan, dependents.access);
    if (conditions_is_true(&status->conditions, HOST_CONDITION_NODE_LINKED))
        plan_needs(plan, node_link);
    PlanStep *write = plan_patch_status(plan, &host_kind, &host->meta, &host_status_schema, &host->status, status);
    if (write) {
        write->object_is_cut = false; /* the status is made anew, and must tell of a dead host all the same */
        plan_events(plan, view, status);
    }
    const PlanPart node_deletion = plan_node_deletion(plan, view, lifecycle->node_to_delete);

    json_t *patch = summary_label_patch(host, view->report);
    lifecycle_patch_spec(patch, lifecycle, host);
    plan_begin_part(plan);
    if (json_at(patch, "spec")) /* how an order ended is stored before the order goes */
        plan_needs(plan, status_write);
    if (lifecycle->clear_assignment) { /* a free host has no Node of ours, and may read no Secret */
        plan_needs(plan, node_deletion);
        plan_needs(plan, dependents.rights);
    }
    plan_patch(plan, &host_kind, &host->meta, patch);
    if (lifecycle->left_in_place)
        plan_event(plan, &host_kind, &host->meta, EVENT_WARNING, REASON_ChangesKept, "%s", lifecycle->left_in_place);

    plan_begin_part(plan);
    plan_needs(plan, node_link);
    if (link->node && view->node_labels)
        node_labels_plan(plan, &view->link, link->node, view->node_labels);

    plan_begin_part(plan);
    plan_needs(plan, node_link);
    plan_needs(plan, heartbeat);
    if (link->node)
        link_plan_hardware_condition(plan, &view->link, link->node,
                                     conditions_find(&status->conditions, HOST_CONDITION_HARDWARE_HEALTHY),
                                     view->pass->now);
}

void host_decide(Plan *plan, const HostView *view) {
    const Host *host = view->host;
    int64_t key_due = host_seconds_until_key_is_overdue(host, view->pass->now);
    if (key_due > 0) {
        plan_again_after(plan, SECONDS(key_due));
        return;
    }
    AUTO(host_status_clear) HostStatus status = {
        .assignment_id = host->spec.assignment ? xstrdup(host->spec.assignment->id) : NULL,
        .last_failure = schema_duplicate(&host_failure_schema, host->status.last_failure),
        .observed_generation = host->meta.generation,
    };
    summary_fill(&status.summary, host, view->report);
    health_add_conditions(&status.conditions, view);
    profiles_fill_status(&status, view);
    Lifecycle lifecycle = lifecycle_decide(&status, view);
    lifecycle.rights.profiles = status.profiles;
    AUTO(link_clear) Link link = decide_link(&status.conditions, view, lifecycle.stage);
    bool linked = link.node && conditions_is_true(&status.conditions, HOST_CONDITION_NODE_LINKED);
    if (linked)
        add_version_match(&status.conditions, view->version, link.node);
    else if (view->node_visibility == NODES_CONNECTING)
        conditions_add_copy(&status.conditions, host_current_condition(host, HOST_CONDITION_VERSION_MATCHES));

    status.phase = choose_phase(&status, view, lifecycle.stage, linked);
    bool same_phase = status.phase == host->status.phase && host->status.last_updated.seconds;
    status.last_updated = same_phase ? host->status.last_updated : view->pass->now;
    set_provisioned(&status, view, lifecycle.stage, linked ? &link : NULL);
    add_ready(&status, view);
    conditions_stamp(&status.conditions, &host->status.conditions, host->meta.generation, view->pass->now);

    plan_writes(plan, view, &status, &lifecycle, &link);
    if (view->heartbeat.valid_for)
        plan_again_after(plan, view->heartbeat.valid_for);
    if (lifecycle.look_again_after)
        plan_again_after(plan, lifecycle.look_again_after);
}
