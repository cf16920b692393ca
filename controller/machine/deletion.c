#include "controller/machine/deletion.h"

#include "controller/drain/drain.h"
#include "controller/machine/readiness.h"
#include "lib/base/text.h"

#define ANNOTATION_PRE_DRAIN_HOOK "pre-drain.delete.hook." MACHINE_FINALIZER
#define ANNOTATION_PRE_TERMINATE_HOOK "pre-terminate.delete.hook." MACHINE_FINALIZER
#define ANNOTATION_NO_DRAIN MACHINE_FINALIZER "/exclude-node-draining"
#define ANNOTATION_NO_VOLUME_WAIT MACHINE_FINALIZER "/exclude-wait-for-node-volume-detach"
#define DEFAULT_NODE_DELETION_TIMEOUT_SECONDS 10

typedef struct Deletion {
    const MachineView *view;
    MachineStatus *status;
    Plan *plan;
    bool tends_node;
    const Node *node; /* NULL if it is gone, another Machine's or out of sight */
    bool needs_contents;
    DrainView drain;
} Deletion;

/* A cluster that is going, or has lost its control plane, has nowhere to move pods to and no one to answer. */
static bool cluster_lives_on(const MachineView *view) {
    const Cluster *cluster = view->cluster;
    bool rests_on_machines =
        machine_is_control_plane(view->machine) ||
        (!cluster->spec.control_plane &&
         conditions_is_true(&cluster->status.conditions, CAPI_CONDITION_CONTROL_PLANE_INITIALIZED));
    /* A namespace takes its objects in no fixed order, so the Cluster may not be marked yet. */
    bool going = meta_is_deleting(&cluster->meta) || view->namespace_terminating;
    return !going && (view->control_plane_remains || !rests_on_machines);
}

static char *await_hooks(const Deletion *deletion, const char *prefix) {
    AUTO(string_list_clear) StringList hooks = {0};
    FOR_EACH(annotation, &deletion->view->machine->meta.annotations)
        if (text_after_prefix(annotation->key, prefix))
            string_list_add(&hooks, annotation->key);
    AUTO(free) char *joined = string_list_join(&hooks, ", ");
    return hooks.count > 0 ? xasprintf("waiting for these annotations to be removed: %s", joined) : NULL;
}

/* A limit of 0 never runs out. */
static bool has_run_out(const Deletion *deletion, Timestamp start, int64_t limit_seconds) {
    int64_t remaining = start.seconds + limit_seconds - deletion->view->now.seconds;
    if (limit_seconds > 0 && remaining > 0)
        plan_again_after(deletion->plan, SECONDS(remaining));
    return limit_seconds > 0 && remaining <= 0;
}

/* Whether a stage that empties the Node is to run; if so, its clock starts. */
static bool begin_emptying(const Deletion *deletion, const char *opt_out, Timestamp *start, int64_t limit_seconds) {
    const MachineView *view = deletion->view;
    if (!deletion->tends_node || meta_annotation(&view->machine->meta, opt_out))
        return false;
    if (!start->seconds)
        *start = view->now;
    return !has_run_out(deletion, *start, limit_seconds);
}

static char *await_connection(const Deletion *deletion) {
    const WorkloadView *workload = &deletion->view->workload;
    if (!workload->key)
        return xstrdup("the Cluster's infrastructure is not provisioned");
    return workload->problem ? xasprintf("the cluster cannot be reached: %s", workload->problem) : NULL;
}

static char *await_contents(Deletion *deletion) {
    deletion->needs_contents = true;
    return drain_awaited_contents(&deletion->view->contents);
}

static const char *node_write_problem(const Deletion *deletion) {
    const PlanFailure *failure =
        plan_failures_find(deletion->view->failures, &node_kind, NULL, deletion->node->meta.name);
    return failure ? failure->problem : NULL;
}

static char *cordon(const Deletion *deletion) {
    const Node *node = deletion->node;
    if (node->unschedulable)
        return NULL;
    json_t *patch = json_pack("{s:{s:b}}", "spec", "unschedulable", true);
    plan_step_set_workload(plan_patch(deletion->plan, &node_kind, &node->meta, patch), deletion->view->workload.key);
    const char *problem = node_write_problem(deletion);
    return problem ? xasprintf("Node %s cannot be cordoned: %s", node->meta.name, problem)
                   : xasprintf("cordoning Node %s", node->meta.name);
}

static char *await_pre_drain_hooks(Deletion *deletion) {
    return deletion->tends_node ? await_hooks(deletion, ANNOTATION_PRE_DRAIN_HOOK) : NULL;
}

static char *drain_node(Deletion *deletion) {
    if (!begin_emptying(deletion, ANNOTATION_NO_DRAIN, &deletion->status->drain_started,
                        deletion->view->machine->spec.drain_timeout_seconds))
        return NULL;
    if (!deletion->node)
        return await_connection(deletion);
    return cordon(deletion) ?: await_contents(deletion) ?: drain_plan_evictions(&deletion->drain, deletion->plan);
}

static char *await_volumes(Deletion *deletion) {
    if (!begin_emptying(deletion, ANNOTATION_NO_VOLUME_WAIT, &deletion->status->volume_detach_started,
                        deletion->view->machine->spec.volume_detach_timeout_seconds))
        return NULL;
    if (!deletion->node)
        return await_connection(deletion);
    return await_contents(deletion) ?: drain_awaited_volumes(&deletion->drain);
}

static char *await_pre_terminate_hooks(Deletion *deletion) {
    return await_hooks(deletion, ANNOTATION_PRE_TERMINATE_HOOK);
}

static char *delete_referenced(const Deletion *deletion, const Reference *reference) {
    const MachineView *view = deletion->view;
    return reference_plan_deletion(reference, view->machine->meta.namespace, view->failures, deletion->plan);
}

static char *delete_infrastructure(Deletion *deletion) {
    return delete_referenced(deletion, &deletion->view->infrastructure);
}

static char *delete_bootstrap_config(Deletion *deletion) {
    return delete_referenced(deletion, &deletion->view->bootstrap);
}

static char *delete_node(Deletion *deletion) {
    const Machine *machine = deletion->view->machine;
    if (!deletion->tends_node)
        return NULL;
    AUTO(free) char *problem = deletion->node ? xstrdup(node_write_problem(deletion)) : await_connection(deletion);
    OptionalInt limit = machine->spec.node_deletion_timeout_seconds;
    if (problem && has_run_out(deletion, machine->meta.deleted,
                               limit.known ? limit.value : DEFAULT_NODE_DELETION_TIMEOUT_SECONDS)) {
        plan_event(deletion->plan, &machine_kind, &machine->meta, EVENT_WARNING, REASON_NodeLeftBehind,
                   "Node %s could not be deleted in time: %s", deletion->status->node_name, problem);
        return NULL;
    }
    if (deletion->node)
        plan_step_set_workload(plan_delete(deletion->plan, &node_kind, &deletion->node->meta),
                               deletion->view->workload.key);
    return problem ? xasprintf("Node %s cannot be deleted: %s", deletion->status->node_name, problem) : NULL;
}

/* Each stage returns what it waits for, or NULL to let the next one go on. Every pass starts from the first. */
static const struct {
    char *(*run)(Deletion *deletion);
    Reason reason;
} stages[] = {
    {await_pre_drain_hooks, REASON_WaitingForPreDrainHook},
    {drain_node, REASON_DrainingNode},
    {await_volumes, REASON_WaitingForVolumeDetach},
    {await_pre_terminate_hooks, REASON_WaitingForPreTerminateHook},
    {delete_infrastructure, REASON_WaitingForInfrastructureDeletion},
    {delete_bootstrap_config, REASON_WaitingForBootstrapDeletion},
    {delete_node, REASON_DeletingNode},
};

bool deletion_decide(const MachineView *view, MachineStatus *status, ConditionList *fresh, Plan *plan) {
    Deletion deletion = {
        .view = view,
        .status = status,
        .plan = plan,
        .tends_node =
            status->node_name && cluster_lives_on(view) && !meta_annotation(&view->machine->meta, ANNOTATION_KEEP_NODE),
        .node = view->rival ? NULL : view->node,
        .drain = {view->now, view->failures, view->workload.key, view->node, view->contents},
    };
    FOR_EACH_IN_ARRAY(stage, stages) {
        AUTO(free) char *awaited = stage->run(&deletion);
        if (awaited) {
            conditions_add(fresh, CAPI_CONDITION_DELETING, CONDITION_TRUE, stage->reason, "%s", awaited);
            return deletion.needs_contents;
        }
    }
    conditions_add(fresh, CAPI_CONDITION_DELETING, CONDITION_TRUE, REASON_DeletionCompleted, "%s", "");
    const ObjectMeta *meta = &view->machine->meta;
    plan_patch(plan, &machine_kind, meta, kube_finalizer_patch(meta, MACHINE_FINALIZER, false));
    return deletion.needs_contents;
}
