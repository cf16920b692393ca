#include "controller/machine/cluster_decide.h"

#include "controller/machine/readiness.h"
#include "lib/base/text.h"

/* The Cluster as it will be. */
typedef struct ClusterDraft {
    const CoreClusterView *view;
    json_t *patch;
    bool has_endpoint;
    ClusterStatus status;
    ConditionList fresh;
} ClusterDraft;

static void follow_infrastructure(ClusterDraft *draft) {
    const Reference *reference = &draft->view->infrastructure;
    const ProviderObject *object = reference_live_object(reference);
    ClusterStatus *status = &draft->status;
    if (object && (object->initialized || status->infrastructure_provisioned)) {
        status->infrastructure_provisioned = true;
        schema_clear_list(&failure_domain_schema, &status->failure_domains);
        status->failure_domains = contract_failure_domains(object);
        if (!draft->has_endpoint && api_endpoint_is_complete(&object->endpoint)) {
            json_put_at(draft->patch, "spec.controlPlaneEndpoint",
                        schema_encode(&api_endpoint_schema, &object->endpoint));
            draft->has_endpoint = true;
        }
    }
    reference_add_condition(reference, &draft->fresh, CAPI_CONDITION_INFRASTRUCTURE_READY,
                            status->infrastructure_provisioned, "be provisioned");
}

static void do_without_infrastructure(ClusterDraft *draft) {
    const char *type = CAPI_CONDITION_INFRASTRUCTURE_READY;
    if (draft->view->cluster->spec.class_name) {
        conditions_add(&draft->fresh, type, CONDITION_FALSE, REASON_TopologyNotSupported,
                       "spec.topology: a ClusterClass needs Cluster API; install it, or set spec.infrastructureRef");
        return;
    }
    draft->status.infrastructure_provisioned = true;
    conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_Ready, "%s", "");
}

/* Bootstrap providers hold back every joining machine until this is true. */
static void follow_control_plane(ClusterDraft *draft) {
    const char *type = CAPI_CONDITION_CONTROL_PLANE_INITIALIZED;
    if (draft->view->cluster->spec.control_plane)
        return;
    bool initialized = conditions_is_true(&draft->status.conditions, type);
    FOR_EACH(item, &draft->view->machines) {
        const Machine *machine = *item;
        if (machine_is_control_plane(machine) && machine->status.node_name)
            initialized = true;
    }
    if (initialized)
        conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_Initialized, "%s", "");
    else
        conditions_add(&draft->fresh, type, CONDITION_FALSE, REASON_NotInitialized,
                       "no Machine with the label " LABEL_CONTROL_PLANE " has a Node yet");
}

static void take_apart(ClusterDraft *draft, Plan *plan) {
    const CoreClusterView *view = draft->view;
    const ObjectMeta *meta = &view->cluster->meta;
    const char *type = CAPI_CONDITION_DELETING;
    if (view->machines.count > 0) {
        FOR_EACH(machine, &view->machines) {
            plan_begin_part(plan);
            if (!meta_is_deleting(*machine))
                plan_delete(plan, &machine_kind, *machine);
        }
        conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_WaitingForWorkersDeletion,
                       "waiting for its Machines to go; the Deleting condition of each says what holds it");
        return;
    }
    AUTO(free) char *awaited = reference_plan_deletion(&view->infrastructure, meta->namespace, view->failures, plan);
    if (awaited) {
        conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_WaitingForInfrastructureDeletion, "%s", awaited);
        return;
    }
    conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_DeletionCompleted, "%s", "");
    plan_patch(plan, &cluster_kind, meta, kube_finalizer_patch(meta, CLUSTER_FINALIZER, false));
}

static ClusterPhase phase_of(const ClusterDraft *draft) {
    const Cluster *cluster = draft->view->cluster;
    if (meta_is_deleting(&cluster->meta))
        return CLUSTER_PHASE_DELETING;
    if (draft->status.infrastructure_provisioned && draft->has_endpoint)
        return CLUSTER_PHASE_PROVISIONED;
    bool has_begun = cluster->spec.infrastructure || cluster->spec.control_plane;
    return has_begun ? CLUSTER_PHASE_PROVISIONING : CLUSTER_PHASE_PENDING;
}

static void advance(ClusterDraft *draft, Plan *before, Plan *after) {
    const Cluster *cluster = draft->view->cluster;
    reference_plan_adoption(&draft->view->infrastructure, &(Claimant){&cluster_kind, &cluster->meta, cluster}, before);
    if (cluster->spec.infrastructure)
        follow_infrastructure(draft);
    else
        do_without_infrastructure(draft);
    follow_control_plane(draft);
    if (meta_is_deleting(&cluster->meta))
        take_apart(draft, after);
    else
        conditions_add(&draft->fresh, CAPI_CONDITION_DELETING, CONDITION_FALSE, REASON_NotDeleting, "%s", "");
    draft->status.phase = phase_of(draft);
}

void core_cluster_decide(const CoreClusterView *view, Plan *plan) {
    const Cluster *cluster = view->cluster;
    if (claimant_is_released(&cluster->meta, CLUSTER_FINALIZER) || view->infrastructure.state == REFERENCE_LOADING)
        return;

    ClusterDraft draft = {view, json_object(), api_endpoint_is_complete(&cluster->spec.endpoint)};
    schema_copy(&cluster_status_schema, &cluster->status, &draft.status);
    AUTO(plan_clear) Plan after = {0};
    int64_t generation = cluster->meta.generation;
    claimant_add_finalizer(draft.patch, &cluster->meta, CLUSTER_FINALIZER);
    if (!cluster_pauses(cluster, &cluster->meta)) {
        advance(&draft, plan, &after);
        generation += json_at(draft.patch, "spec") != NULL;
        draft.status.observed_generation = generation;
    }
    readiness_add_paused(cluster, &cluster->meta, &draft.fresh);
    readiness_merge(&draft.status.conditions, &draft.fresh, generation, view->now);

    plan_patch(plan, &cluster_kind, &cluster->meta, draft.patch);
    plan_patch_status(plan, &cluster_kind, &cluster->meta, &cluster_status_schema, &cluster->status, &draft.status);
    plan_append(plan, &after);
    cluster_status_clear(&draft.status);
}
