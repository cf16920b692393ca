#include "controller/operation/recovery.h"

#include "lib/api/kubernetes_version.h"
#include "lib/base/text.h"

#define CONTAINER_ID_DIGITS 12

static bool fails(const Check *check, const Host *host) {
    return check->result == CHECK_FAIL && check->name && !string_list_contains(&host->spec.ignore_checks, check->name);
}

/* A control plane's Node is Ready well before its etcd member is, whose readiness these show. */
static StringList ready_static_containers(const TurnView *view) {
    StringList ids = {0};
    FOR_EACH(item, &view->contents.pods) {
        const Pod *pod = *item;
        FOR_EACH(container, &pod->containers) {
            size_t length = strlen(container->id ?: "");
            if (view->target->is_control_plane && pod_is_static(pod) && container->ready &&
                length >= CONTAINER_ID_DIGITS)
                string_list_add(&ids, container->id + length - CONTAINER_ID_DIGITS);
        }
    }
    return ids;
}

void recovery_note_start(Turn *turn, const TurnView *view) {
    const Target *target = view->target;
    string_set(&turn->boot_id, target->report->boot_id);
    string_list_clear(&turn->failing_checks);
    FOR_EACH(check, &target->report->checks)
        if (fails(check, target->host))
            string_list_add(&turn->failing_checks, check->name);
    string_list_clear(&turn->containers);
    turn->containers = ready_static_containers(view);
}

/* After a reboot, the status of an earlier container is only what the kubelet has not yet corrected. */
static size_t count_containers_back(const TurnView *view) {
    bool has_rebooted = !streq(view->turn->boot_id, view->target->report->boot_id);
    AUTO(string_list_clear) StringList ready = ready_static_containers(view);
    size_t back = 0;
    FOR_EACH(id, &ready)
        back += !has_rebooted || !string_list_contains(&view->turn->containers, *id);
    return back;
}

static Standing check_node(const TurnView *view) {
    const Target *target = view->target;
    const Node *node = target->node;
    if (target->blindness)
        return standing_of(RESULT_OPEN, REASON_WaitingForNode, "Its cluster's Nodes cannot be read: %s",
                           target->blindness);
    if (!node)
        return target->host->status.node_name ? standing_of(RESULT_OPEN, REASON_WaitingForNode, "Node %s is missing.",
                                                            target->host->status.node_name)
                                              : (Standing){0};
    if (!streq(node->info.boot_id, target->report->boot_id) || !node_is_ready(node))
        return standing_of(RESULT_OPEN, REASON_WaitingForNode, "Node %s is not Ready yet.", node->meta.name);
    if (kubernetes_version_differs(node->info.kubelet_version, view->turn->version))
        return standing_of(RESULT_OPEN, REASON_WaitingForNode, "Node %s still has the kubelet %s.", node->meta.name,
                           node->info.kubelet_version);
    size_t back = count_containers_back(view), before = view->turn->containers.count;
    if (back < before)
        return standing_of(RESULT_OPEN, REASON_WaitingForNode,
                           "%zu of the %zu containers of its static Pods are ready.", back, before);
    return (Standing){0};
}

Standing recovery_check(const TurnView *view) {
    const Target *target = view->target;
    const OperationKind *kind = operation_kind_find(view->turn->kind);
    if (!kind->disrupts)
        return (Standing){0};
    FOR_EACH(check, &target->report->checks)
        if (fails(check, target->host) && !string_list_contains(&view->turn->failing_checks, check->name))
            return standing_of(RESULT_OPEN, REASON_ChecksWorse, "The check %s fails: %s", check->name,
                               check->message ?: "");
    return kind->ends_node ? (Standing){0} : check_node(view);
}
