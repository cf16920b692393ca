#include "controller/link/link.h"

#include "lib/api/names.h"
#include "lib/base/text.h"

#define TAINT_UNINITIALIZED "node.cloudprovider.kubernetes.io/uninitialized"
#define CLOCK_PRECISION_SECONDS 2 /* of a skew that is read from Date headers */

static Link link_new(const Node *node, Reason reason, const char *format, ...) PRINTF(3, 4);
static Link link_new(const Node *node, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Link link = {.node = node, .reason = reason, .message = xvasprintf(format, arguments)};
    va_end(arguments);
    return link;
}

void link_clear(Link *link) {
    free(TAKE(link->message));
    json_decref(TAKE(link->patch));
}

static bool shares_boot(const LinkView *view, const Node *node) {
    return view->report && !text_is_empty(node->info.boot_id) && streq(node->info.boot_id, view->report->boot_id);
}

static bool is_joined(const LinkView *view) {
    return view->report && view->report->node.joined;
}

/* The kubelet of a released host is gone, though its Node, with the right boot ID, may stay behind. */
static bool is_left_from_earlier_assignment(const LinkView *view, const Node *node) {
    AUTO(free) char *present = host_assignment_key(view->host);
    const char *linked_under = meta_annotation(&node->meta, ANNOTATION_ASSIGNMENT);
    return linked_under && !streq(linked_under, present) && !is_joined(view);
}

/* A boot ID is no secret, but no bootstrap can have made a Node that was there before. The skew may not be what it was
 * when the Node registered, so it must be older with it and without. */
static bool predates_bootstrap(const LinkView *view, const Node *node) {
    const Assignment *assignment = view->host->spec.assignment;
    if (!assignment || assignment->adopt || meta_annotation(&node->meta, ANNOTATION_ASSIGNMENT))
        return false;
    int64_t lead =
        view->clock_lead_seconds > CLOCK_PRECISION_SECONDS ? view->clock_lead_seconds + CLOCK_PRECISION_SECONDS : 0;
    return node->meta.created.seconds + lead < assignment->claim_time.seconds;
}

/* A link needs no new proof while the host is what it was then: not assigned anew, and not reimaged. */
static bool still_holds(const LinkView *view, const Node *node) {
    AUTO(free) char *assignment = host_assignment_key(view->host);
    if (!streq(assignment, meta_annotation(&node->meta, ANNOTATION_ASSIGNMENT)))
        return false;
    const char *user = meta_annotation(&node->meta, ANNOTATION_USER);
    return assignment || !user || !view->host->spec.user || streq(user, view->host->spec.user);
}

static void mark(Link *link, const char *key, const char *value) {
    if (streq(meta_annotation(&link->node->meta, key), value))
        return;
    link->patch = link->patch ?: json_object();
    kube_object_set_annotation(link->patch, key, value);
}

/* A providerID can be set only once, and the cloud controller would fail for good on another's. */
static bool awaits_cloud_provider(const Node *node) {
    FOR_EACH(taint, &node->taints)
        if (streq(taint->key, TAINT_UNINITIALIZED))
            return true;
    return false;
}

static Link accept_node(const LinkView *view, const Node *node) {
    const Host *host = view->host;
    const ReportStatus *report = view->report;
    Link link;
    if (report && !streq(report->node.name, node->meta.name))
        link = link_new(node, REASON_NodeNameChanged,
                        "Linked to Node %s, but the host now reports the name %s. Restore the old name, or delete Node "
                        "%s to link the new one.",
                        node->meta.name, report->node.name ?: "", node->meta.name);
    else if (report && !shares_boot(view, node))
        link = link_new(node, REASON_KubeletBehind,
                        "Linked to Node %s, whose kubelet has not reported from this boot, %s, yet.", node->meta.name,
                        report->boot_id);
    else
        link = link_new(node, REASON_Linked, "Linked to Node %s.", node->meta.name);

    AUTO(free) char *host_key = kube_key(host->meta.namespace, host->meta.name);
    AUTO(free) char *assignment_key = host_assignment_key(host);
    mark(&link, ANNOTATION_HOST, host_key);
    mark(&link, ANNOTATION_ASSIGNMENT, assignment_key);
    if (shares_boot(view, node))
        mark(&link, ANNOTATION_USER, host->spec.user);

    link.provider_id = node->provider_id;
    if (!link.provider_id && host->spec.assignment && awaits_cloud_provider(node)) {
        link.reason = REASON_AwaitingCloudProvider;
        string_take(&link.message, xasprintf("Node %s has the taint " TAINT_UNINITIALIZED
                                             ", so its providerID is left to a cloud controller manager.",
                                             node->meta.name));
    } else if (!link.provider_id && host->spec.assignment) {
        link.provider_id = host->spec.assignment->provider_id;
        link.patch = link.patch ?: json_object();
        json_put_at(link.patch, "spec.providerID", json_string(link.provider_id));
    }
    return link;
}

static char *wanted_provider_id(const Host *host) {
    return host->spec.assignment ? xstrdup(host->spec.assignment->provider_id) : host_provider_id(&host->meta);
}

/* Another provider's ID is taken over, but one of ours names a host, and can never be changed. */
static bool has_foreign_id(const LinkView *view, const Node *node) {
    AUTO(free) char *wanted = wanted_provider_id(view->host);
    return text_after_prefix(node->provider_id, "ferrule:") && !streq(node->provider_id, wanted);
}

static Link examine(const LinkView *view, const Node *node) {
    const Host *host = view->host;
    const char *name = node->meta.name;
    AUTO(free) char *host_key = kube_key(host->meta.namespace, host->meta.name);
    const char *owner = meta_annotation(&node->meta, ANNOTATION_HOST);
    if (owner && !streq(owner, host_key))
        return link_new(NULL, REASON_NodeTaken,
                        "Node %s is linked to another host. If that is out of date, run: kubectl annotate node %s %s-",
                        name, name, ANNOTATION_HOST);

    AUTO(free) char *wanted_id = wanted_provider_id(host);
    if (has_foreign_id(view, node))
        return link_new(
            NULL, REASON_ProviderIDMismatch,
            "The providerID of Node %s is not this host's, %s. Delete the Node, and let the kubelet register it again.",
            name, wanted_id);

    if (is_left_from_earlier_assignment(view, node))
        return link_new(
            NULL, REASON_NodeLeftOver,
            "Node %s is left over from an earlier machine, and the host has no kubelet identity now. It can "
            "be deleted.",
            name);
    if (predates_bootstrap(view, node))
        return link_new(NULL, REASON_NodeOlderThanAssignment,
                        "Node %s existed before this host was claimed, so its bootstrap did not register it. If the "
                        "Node is stale, delete it and restart the host's kubelet.",
                        name);
    if (shares_boot(view, node) || (owner && still_holds(view, node)))
        return accept_node(view, node);
    return link_new(NULL, REASON_BootIDMismatch,
                    "Node %s does not have the host's boot ID (%s): the Node is stale, or another server's. It is "
                    "linked as soon as this host's kubelet reports to it.",
                    name, view->report ? view->report->boot_id : "not reported");
}

Link link_decide(const LinkView *view) {
    if (view->marked) {
        AUTO(link_clear) Link link = examine(view, view->marked);
        if (link.node || !view->named)
            return TAKE(link);
    }
    if (view->named)
        return examine(view, view->named);
    if (!view->report)
        return link_new(NULL, REASON_NoReport, "The agent has not reported its Node's name yet.");
    return link_new(NULL, REASON_NodeNotFound,
                    "There is no Node named %s. It is linked as soon as a kubelet registers it.",
                    view->report->node.name ?: "");
}

/* A free host is linked by its boot ID alone, which is too little to have a working Node deleted. */
static bool may_be_anothers(const Node *node) {
    return !meta_annotation(&node->meta, ANNOTATION_ASSIGNMENT) && conditions_is_true(&node->conditions, "Ready");
}

const Node *link_find_obstacle(const LinkView *view, bool *ret_is_leftover) {
    /* A Node that was linked under the present assignment is newer than a report that says nothing has started. */
    const Node *marked = view->marked;
    *ret_is_leftover =
        marked && view->report && !is_joined(view) && !still_holds(view, marked) && !may_be_anothers(marked);
    return view->marked ?: view->named;
}

/* One that the host's kubelet registered when its release had been ordered already. */
static const Node *find_late_node(const LinkView *view) {
    const Node *node = view->marked ? NULL : view->named;
    bool is_late = node && !meta_annotation(&node->meta, ANNOTATION_HOST) && shares_boot(view, node) &&
                   !predates_bootstrap(view, node) && !has_foreign_id(view, node);
    return is_late ? node : NULL;
}

const Node *link_find_assigned_node(const LinkView *view) {
    const Node *marked = view->marked;
    if (marked)
        return still_holds(view, marked) && !has_foreign_id(view, marked) ? marked : NULL;
    return is_joined(view) ? NULL : find_late_node(view);
}

void link_plan_late_node(Plan *plan, const LinkView *view) {
    const Node *node = find_late_node(view);
    if (!node)
        return;
    AUTO(link_clear) Link link = accept_node(view, node);
    plan_step_set_workload(plan_patch(plan, &node_kind, &node->meta, TAKE(link.patch)), view->workload);
}

void link_plan_hardware_condition(Plan *plan, const LinkView *view, const Node *node, const Condition *hardware,
                                  Timestamp now) {
    AUTO(condition_clear) Condition wanted = {
        .type = xstrdup(NODE_CONDITION_HARDWARE_HEALTHY),
        .status = hardware->status,
        .reason = xstrdup(hardware->reason),
        .message = xstrdup(hardware->message),
    };
    if (view->host->spec.maintenance) {
        wanted.status = CONDITION_TRUE;
        string_set(&wanted.reason, reason_name(REASON_InMaintenance));
        string_set(&wanted.message, "The host is in maintenance, so its hardware faults are not passed on.");
    }
    const Condition *shown = conditions_find(&node->conditions, wanted.type);
    bool same_status = shown && shown->status == wanted.status;
    if (same_status && streq(shown->reason, wanted.reason) && streq(shown->message, wanted.message))
        return;
    wanted.last_transition = same_status ? shown->last_transition : now;

    /* This kind of patch merges conditions by type, and so never collides with the kubelet's. */
    PlanStep *step =
        plan_write(plan, KUBE_STRATEGIC_PATCH, &node_kind, NULL, node->meta.name,
                   json_pack("{s:{s:[o]}}", "status", "conditions", schema_encode(&condition_schema, &wanted)));
    step->subresource = "status";
    plan_step_set_workload(step, view->workload);
}
