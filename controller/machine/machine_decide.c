#include "controller/machine/machine_decide.h"

#include "controller/machine/deletion.h"
#include "controller/machine/node_ref.h"
#include "controller/machine/phase.h"
#include "controller/machine/readiness.h"
#include "lib/base/text.h"

/* The Machine as it will be. Its changes are gathered so that one write carries all but the status. */
typedef struct MachineDraft {
    const MachineView *view;
    json_t *patch;
    int64_t generation;
    const char *provider_id;
    MachineStatus status;
    ConditionList fresh;
} MachineDraft;

/* The infrastructure, once its providerID and addresses count. */
static const ProviderObject *provisioned_infrastructure(const MachineView *view) {
    const ProviderObject *object = reference_live_object(&view->infrastructure);
    bool counts =
        object && object->provider_id && (object->initialized || view->machine->status.infrastructure_provisioned);
    return counts ? object : NULL;
}

const char *machine_decide_node_key(const MachineView *view) {
    const ProviderObject *provisioned = provisioned_infrastructure(view);
    if (provisioned)
        return provisioned->provider_id;
    /* A server that joined just before its Machine was deleted has a Node to drain, too. */
    bool late = meta_is_deleting(&view->machine->meta) && view->infrastructure.state == REFERENCE_USABLE;
    return view->machine->spec.provider_id ?: late ? view->infrastructure.object->provider_id : NULL;
}

static void set_in_spec(MachineDraft *draft, const char *path, const char *present, const char *wanted) {
    if (wanted && !streq(present, wanted))
        json_put_at(draft->patch, path, json_string(wanted));
}

static void follow_data_secret(MachineDraft *draft) {
    const Machine *machine = draft->view->machine;
    const char *type = CAPI_CONDITION_BOOTSTRAP_READY, *name = machine->spec.data_secret_name;
    if (!name)
        conditions_add(&draft->fresh, type, CONDITION_FALSE, REASON_BootstrapNotSet,
                       "spec.bootstrap: set dataSecretName to a Secret, or configRef to a bootstrap provider's object");
    else if (draft->view->data_secret_missing && !draft->status.infrastructure_provisioned)
        conditions_add(&draft->fresh, type, CONDITION_FALSE, REASON_DataSecretDoesNotExist,
                       "spec.bootstrap.dataSecretName: Secret %s does not exist in this namespace; create it, with the "
                       "data under \"value\"",
                       name);
    else
        conditions_add(&draft->fresh, type, CONDITION_TRUE, REASON_DataSecretProvided, "%s", "");
}

static void follow_bootstrap_config(MachineDraft *draft) {
    const Reference *reference = &draft->view->bootstrap;
    const ProviderObject *config = reference_live_object(reference);
    const char *name = draft->view->machine->spec.data_secret_name;
    if (!name && config && config->initialized) {
        name = config->data_secret_name;
        set_in_spec(draft, "spec.bootstrap.dataSecretName", NULL, name);
    }
    if (name && reference->state == REFERENCE_USABLE)
        draft->status.bootstrap_data_created = true;
    reference_add_condition(reference, &draft->fresh, CAPI_CONDITION_BOOTSTRAP_READY,
                            draft->status.bootstrap_data_created, "make its Secret");
}

static void follow_infrastructure(MachineDraft *draft) {
    const MachineSpec *spec = &draft->view->machine->spec;
    const ProviderObject *object = provisioned_infrastructure(draft->view);
    MachineStatus *status = &draft->status;
    if (object) {
        draft->provider_id = object->provider_id;
        set_in_spec(draft, "spec.providerID", spec->provider_id, object->provider_id);
        set_in_spec(draft, "spec.failureDomain", spec->failure_domain, object->chosen_failure_domain);
        status->infrastructure_provisioned = true;
        if (object->failure_domain)
            string_set(&status->failure_domain, object->failure_domain);
        if (object->addresses.count > 0)
            schema_clear_list(&machine_address_schema, &status->addresses);
        FOR_EACH(address, &object->addresses)
            *LIST_APPEND(&status->addresses) = (MachineAddress){xstrdup(address->type), xstrdup(address->address)};
    }
    reference_add_condition(&draft->view->infrastructure, &draft->fresh, CAPI_CONDITION_INFRASTRUCTURE_READY,
                            status->infrastructure_provisioned, "be provisioned and have a providerID");
}

static void update_phase(MachineDraft *draft) {
    MachineStatus *status = &draft->status;
    const PhaseFacts facts = {
        .bootstrap_data_created = status->bootstrap_data_created,
        .infrastructure_provisioned = status->infrastructure_provisioned,
        .has_provider_id = draft->provider_id,
        .has_node = status->node_name,
        .deleting = meta_is_deleting(&draft->view->machine->meta),
    };
    MachinePhase phase = machine_phase_after(status->phase, &facts);
    if (phase != status->phase)
        status->last_updated = draft->view->now;
    status->phase = phase;
}

/* A Machine that nothing controls belongs to its Cluster. */
static void join_cluster(MachineDraft *draft) {
    const Cluster *cluster = draft->view->cluster;
    const ObjectMeta *meta = &draft->view->machine->meta;
    json_auto_t *claim = claimant_patch(&(Claimant){&cluster_kind, &cluster->meta, cluster}, meta);
    if (meta_find_controller(meta))
        json_object_del(json_at(claim, "metadata"), "ownerReferences");
    if (json_object_size(json_at(claim, "metadata")) > 0)
        json_object_update_recursive(draft->patch, claim);
}

/* In a write of its own, ahead of the owner references that set providers to work. */
static void plan_version_prefix(MachineDraft *draft, Plan *plan) {
    const Machine *machine = draft->view->machine;
    if (text_is_empty(machine->spec.version) || machine->spec.version[0] == 'v')
        return;
    json_t *patch = json_pack("{s:{s:s+}}", "spec", "version", "v", machine->spec.version);
    plan_patch(plan, &machine_kind, &machine->meta, patch);
    draft->generation++;
}

static bool advance(MachineDraft *draft, Plan *before, Plan *after) {
    const MachineView *view = draft->view;
    const Machine *machine = view->machine;
    const Claimant claimant = {&machine_kind, &machine->meta, view->cluster};
    plan_version_prefix(draft, before);
    reference_plan_adoption(&view->bootstrap, &claimant, before);
    reference_plan_adoption(&view->infrastructure, &claimant, before);
    join_cluster(draft);

    follow_infrastructure(draft);
    if (machine->spec.bootstrap_config)
        follow_bootstrap_config(draft);
    else
        follow_data_secret(draft);
    node_ref_update_status(view, draft->provider_id, &draft->status, &draft->fresh, after);
    node_ref_plan_sync(view, after);

    bool needs_contents = false;
    if (meta_is_deleting(&machine->meta))
        needs_contents = deletion_decide(view, &draft->status, &draft->fresh, after);
    else
        conditions_add(&draft->fresh, CAPI_CONDITION_DELETING, CONDITION_FALSE, REASON_NotDeleting, "%s", "");
    readiness_add_summary(machine, view->now, &draft->fresh, after);
    update_phase(draft);

    /* The status speaks of the spec that it follows, which saves writing it again for that. */
    draft->generation += json_at(draft->patch, "spec") != NULL;
    draft->status.observed_generation = draft->generation;
    return needs_contents;
}

/* A first list takes moments and wakes the Machine when it ends. A status made without it would be wrong. */
static bool is_still_loading(const MachineView *view) {
    return view->infrastructure.state == REFERENCE_LOADING || view->bootstrap.state == REFERENCE_LOADING ||
           (view->workload.connecting && (machine_decide_node_key(view) || view->machine->status.node_name));
}

bool machine_decide(const MachineView *view, Plan *plan) {
    const Machine *machine = view->machine;
    if (claimant_is_released(&machine->meta, MACHINE_FINALIZER) || is_still_loading(view))
        return false;

    MachineDraft draft = {view, json_object(), machine->meta.generation, machine->spec.provider_id};
    schema_copy(&machine_status_schema, &machine->status, &draft.status);
    AUTO(plan_clear) Plan after = {0};
    bool needs_contents = false;
    if (view->cluster) {
        claimant_add_finalizer(draft.patch, &machine->meta, MACHINE_FINALIZER);
        if (!cluster_pauses(view->cluster, &machine->meta))
            needs_contents = advance(&draft, plan, &after);
        readiness_add_paused(view->cluster, &machine->meta, &draft.fresh);
    } else {
        conditions_add(
            &draft.fresh, CAPI_CONDITION_AVAILABLE, CONDITION_FALSE, REASON_ClusterDoesNotExist,
            "spec.clusterName: Cluster %s does not exist in this namespace; nothing is done until you create it",
            machine->spec.cluster_name);
    }
    readiness_merge(&draft.status.conditions, &draft.fresh, draft.generation, view->now);

    plan_patch(plan, &machine_kind, &machine->meta, draft.patch);
    plan_patch_status(plan, &machine_kind, &machine->meta, &machine_status_schema, &machine->status, &draft.status);
    plan_append(plan, &after);
    machine_status_clear(&draft.status);
    return needs_contents;
}
