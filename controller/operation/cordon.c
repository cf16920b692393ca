#include "controller/operation/cordon.h"

#include "lib/api/operation.h"

static void plan_node_patch(Plan *plan, const Node *node, const char *workload, bool cordoned) {
    json_t *patch = json_pack("{s:{s:o}}", "spec", "unschedulable", cordoned ? json_true() : json_null());
    kube_object_set_annotation(patch, ANNOTATION_CORDONED, cordoned ? "true" : NULL);
    plan_step_set_workload(plan_patch(plan, &node_kind, &node->meta, patch), workload);
}

bool cordon_plan(Plan *plan, const Node *node, const char *workload) {
    plan_begin_part(plan);
    if (!node->unschedulable)
        plan_node_patch(plan, node, workload, true);
    return node->unschedulable;
}

char *cordon_plan_drain(Plan *plan, const DrainView *view) {
    const char *name = view->node->meta.name;
    const PlanFailure *failure = plan_failures_find(view->failures, &node_kind, NULL, name);
    if (cordon_plan(plan, view->node, view->workload))
        return drain_awaited_contents(&view->contents) ?: drain_plan_evictions(view, plan);
    return failure ? xasprintf("Node %s cannot be cordoned: %s", name, failure->problem)
                   : xasprintf("cordoning Node %s", name);
}

bool cordon_is_ours(const Node *node) {
    return node && meta_annotation(&node->meta, ANNOTATION_CORDONED);
}

void cordon_plan_lift(Plan *plan, const Node *node, const char *workload, const char *namespace, const char *name,
                      const Host *host) {
    plan_begin_part(plan);
    plan_confirm(plan, &host_kind, namespace, name, host ? &host->meta : NULL);
    plan_node_patch(plan, node, workload, false);
}

bool host_wants_drain(const Host *host) {
    return host->spec.maintenance && meta_annotation(&host->meta, ANNOTATION_DRAIN);
}
