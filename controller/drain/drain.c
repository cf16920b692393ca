#include "controller/drain/drain.h"

#include <strings.h>

#include "lib/api/names.h"
#include "lib/base/text.h"

#define LABEL_DRAIN CAPI_PREFIX "drain"
#define MAX_NAMED 5
/* No event says that a disruption budget has room again for a given pod: only asking does. */
#define EVICTION_RETRY SECONDS(5)
#define UNREACHABLE_GRACE_SECONDS 1

typedef enum PodFate {
    POD_STAYS,
    POD_RUNS_TO_ITS_END,
    POD_IS_EVICTED,
} PodFate;

static PodFate fate_of(const Pod *pod) {
    const OwnerReference *controller = meta_find_controller(&pod->meta);
    const char *behavior = meta_label(&pod->meta, LABEL_DRAIN) ?: "";
    if ((controller && streq(controller->kind, "DaemonSet")) || pod_is_static(pod) || strcasecmp(behavior, "skip") == 0)
        return POD_STAYS;
    bool waits = strcasecmp(behavior, "wait-completed") == 0 || strcasecmp(behavior, "WaitCompleted") == 0;
    return waits ? POD_RUNS_TO_ITS_END : POD_IS_EVICTED;
}

/* Its kubelet will never confirm that a pod has stopped, or a volume is unmounted. */
static bool is_unreachable(const Node *node) {
    const Condition *ready = conditions_find(&node->conditions, "Ready");
    return ready && ready->status == CONDITION_UNKNOWN;
}

/* In a fixed order, so that the same state gives the same condition. */
static char *summarize(const char *intro, StringList *items) {
    if (items->count == 0)
        return NULL;
    string_list_sort(items);
    const StringList named = {items->items, items->count < MAX_NAMED ? items->count : MAX_NAMED};
    AUTO(free) char *joined = string_list_join(&named, "; ");
    if (named.count == items->count)
        return xasprintf("%s: %s", intro, joined);
    return xasprintf("%s: %s; and %zu more", intro, joined, items->count - named.count);
}

static char *evict(const DrainView *view, const Pod *pod, Plan *plan) {
    const ObjectMeta *meta = &pod->meta;
    json_t *eviction = json_pack("{s:s, s:s, s:{s:s, s:s}}", "apiVersion", "policy/v1", "kind", "Eviction", "metadata",
                                 "name", meta->name, "namespace", meta->namespace);
    /* A StatefulSet's next pod has the same name, on another Node. */
    json_put_at(eviction, "deleteOptions.preconditions.uid", json_string(meta->uid));
    if (is_unreachable(view->node))
        json_put_at(eviction, "deleteOptions.gracePeriodSeconds", json_integer(UNREACHABLE_GRACE_SECONDS));

    plan_begin_part(plan);
    PlanStep *step = plan_write(plan, KUBE_CREATE, &pod_kind, meta->namespace, meta->name, eviction);
    step->subresource = "eviction";
    step->accept_429 = true;
    plan_step_set_workload(step, view->workload);
    plan_again_after(plan, EVICTION_RETRY);

    const PlanFailure *failure = plan_failures_find(view->failures, &pod_kind, meta->namespace, meta->name);
    if (failure && failure->status != 404 && failure->status != 409)
        return xasprintf("%s/%s cannot be evicted (%s)", meta->namespace, meta->name, failure->problem);
    return xasprintf("%s/%s is being evicted", meta->namespace, meta->name);
}

/* NULL if the pod does not hold up the drain. */
static char *drain_pod(const DrainView *view, const Pod *pod, Plan *plan) {
    const ObjectMeta *meta = &pod->meta;
    PodFate fate = fate_of(pod);
    if (fate == POD_STAYS || (fate == POD_RUNS_TO_ITS_END && pod_has_ended(pod)))
        return NULL;
    if (!meta_is_deleting(meta))
        return fate == POD_IS_EVICTED ? evict(view, pod, plan)
                                      : xasprintf("%s/%s is left to complete", meta->namespace, meta->name);
    if (is_unreachable(view->node)) {
        /* A pod's deletionTimestamp is the end of its grace period. */
        int64_t remaining = meta->deleted.seconds + UNREACHABLE_GRACE_SECONDS - view->now.seconds;
        if (remaining <= 0)
            return NULL;
        plan_again_after(plan, SECONDS(remaining));
    }
    return xasprintf("%s/%s is stopping", meta->namespace, meta->name);
}

char *drain_plan_evictions(const DrainView *view, Plan *plan) {
    AUTO(string_list_clear) StringList awaited = {0};
    FOR_EACH(pod, &view->contents.pods) {
        char *state = drain_pod(view, *pod, plan);
        if (state)
            string_list_take(&awaited, state);
    }
    return summarize("waiting for pods", &awaited);
}

static bool is_used_by_staying_pod(const NodeContents *contents, const PersistentVolume *volume) {
    FOR_EACH(item, &contents->pods) {
        const Pod *pod = *item;
        if (fate_of(pod) != POD_STAYS || !streq(pod->meta.namespace, volume->claim_namespace))
            continue;
        FOR_EACH(used, &pod->volumes)
            if (streq(used->claim_name, volume->claim_name))
                return true;
    }
    return false;
}

/* A VolumeAttachment knows a volume by its own name, and a Node's status by its driver's. */
static const PersistentVolume *find_volume(const NodeContents *contents, const char *name) {
    const char *csi_name = text_after_prefix(name, "kubernetes.io/csi/");
    FOR_EACH(item, &contents->volumes) {
        const PersistentVolume *volume = *item;
        const char *rest = csi_name && volume->csi_driver ? text_after_prefix(csi_name, volume->csi_driver) : NULL;
        if (streq(volume->meta.name, name) || (rest && rest[0] == '^' && streq(rest + 1, volume->csi_handle)))
            return volume;
    }
    return NULL;
}

static void await_volume(const NodeContents *contents, const char *name, StringList *awaited) {
    const PersistentVolume *volume = find_volume(contents, name);
    if (volume && is_used_by_staying_pod(contents, volume))
        return;
    const char *shown = volume ? volume->meta.name : name;
    if (!string_list_contains(awaited, shown))
        string_list_add(awaited, shown);
}

char *drain_awaited_volumes(const DrainView *view) {
    if (is_unreachable(view->node))
        return NULL;
    AUTO(string_list_clear) StringList awaited = {0};
    FOR_EACH(attached, &view->node->attached_volumes)
        await_volume(&view->contents, attached->name ?: "", &awaited);
    /* A volume leaves the Node's status as its detaching starts, and its attachment tells when that has ended. */
    FOR_EACH(item, &view->contents.attachments) {
        const VolumeAttachment *attachment = *item;
        if (attachment->attached)
            await_volume(&view->contents, attachment->volume_name ?: attachment->meta.name, &awaited);
    }
    return summarize("waiting for volumes to be detached", &awaited);
}

char *drain_awaited_contents(const NodeContents *contents) {
    if (contents->known)
        return NULL;
    return contents->problem ? xasprintf("the Node's pods and volumes cannot be read: %s", contents->problem)
                             : xstrdup("reading the Node's pods and volumes");
}
