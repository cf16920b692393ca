/* The checkpoints that are judged from Clusters, Machines and FerruleMachines, alike whether Cluster API or the
 * built-in Machine controller writes them. */
#include "cli/explain/checkpoints.h"

#include <inttypes.h>

#include "lib/base/text.h"

#define SECONDS_TO_BE_HANDLED 30
#define SECONDS_TO_BECOME_READY 120

/* A pause holds up only what has something left to do. */
static FindingState state_of_pause(const Related *related) {
    const Machine *machine = related->machine;
    return machine && machine->status.node_name && !meta_is_deleting(&machine->meta) ? FINDING_WARNING : FINDING_BROKEN;
}

static bool has_false(const ConditionList *conditions, const char *type) {
    return conditions_find(conditions, type) && !conditions_is_true(conditions, type);
}

static void judge_unhandled(Finding *finding, const Related *related, const char *kind, const ObjectMeta *object) {
    if (is_within_last(related->facts, SECONDS_TO_BE_HANDLED, object->created))
        finding_set(finding, FINDING_WAITING, REASON_NotObserved, "%s %s has only just been made.", kind, object->name);
    else
        finding_set(finding, FINDING_BROKEN, REASON_NoMachineController,
                    "Nothing has handled %s %s. That takes Cluster API, or ferrule-controller --machine-controller.",
                    kind, object->name);
}

static void judge_cluster(Finding *finding, const Related *related) {
    const Cluster *cluster = related->cluster;
    if (!related->cluster_name) {
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "No Machine names one yet.");
    } else if (!cluster) {
        finding_set(finding, FINDING_BROKEN, REASON_ClusterMissing, "There is no Cluster %s in this namespace.",
                    related->cluster_name);
    } else if (cluster->spec.paused) {
        finding_set(finding, state_of_pause(related), REASON_Paused, "Cluster %s has spec.paused.", cluster->meta.name);
    } else if (meta_annotation(&cluster->meta, ANNOTATION_PAUSED)) {
        finding_set(finding, state_of_pause(related), REASON_PausedByAnnotation, "Cluster %s has the annotation %s.",
                    cluster->meta.name, ANNOTATION_PAUSED);
    } else if (cluster->status.conditions.count == 0) {
        judge_unhandled(finding, related, "Cluster", &cluster->meta);
    } else if (meta_is_deleting(&cluster->meta)) {
        finding_set(finding, FINDING_WARNING, REASON_Deleting, "Cluster %s is being deleted.", cluster->meta.name);
    } else if (!cluster->status.infrastructure_provisioned) {
        finding_quote(finding, &cluster->status.conditions, CAPI_CONDITION_INFRASTRUCTURE_READY, FINDING_BROKEN);
    } else {
        finding_set(finding, FINDING_OK, REASON_NONE, "The infrastructure of Cluster %s is provisioned.",
                    cluster->meta.name);
    }
}

static void judge_rollout(Finding *finding, const Related *related) {
    const MachineDeployment *group = related->deployment;
    bool is_done = group->present_replicas == group->replicas && group->up_to_date_replicas == group->replicas;
    bool is_paused = group->paused || meta_annotation(&group->meta, ANNOTATION_PAUSED);
    FindingState state = is_paused ? FINDING_BROKEN : FINDING_WAITING;
    Reason reason = is_paused ? REASON_RolloutPaused : REASON_RollingOut;
    finding_set(finding, is_done ? FINDING_OK : state, is_done ? REASON_NONE : reason,
                "It wants %" PRId64 " Machines and has %" PRId64 ", of which %" PRId64 " are up to date.",
                group->replicas, group->present_replicas, group->up_to_date_replicas);
}

static void judge_machine(Finding *finding, const Related *related) {
    const Machine *machine = related->machine;
    const FerruleMachine *ours = related->ferrule_machine;
    if (!machine) {
        finding_set(finding, FINDING_BROKEN, REASON_WaitingForMachine, "No Machine owns FerruleMachine %s.",
                    ours->meta.name);
        return;
    }
    const ContractRef *ref = &machine->spec.infrastructure;
    if (meta_annotation(&machine->meta, ANNOTATION_PAUSED))
        finding_set(finding, state_of_pause(related), REASON_PausedByAnnotation, "Machine %s has the annotation %s.",
                    machine->meta.name, ANNOTATION_PAUSED);
    else if (ours && meta_annotation(&ours->meta, ANNOTATION_PAUSED))
        finding_set(finding, state_of_pause(related), REASON_InfrastructurePaused,
                    "FerruleMachine %s has the annotation %s.", ours->meta.name, ANNOTATION_PAUSED);
    else if (meta_is_deleting(&machine->meta))
        finding_set(finding, FINDING_OK, REASON_NONE, "Machine %s is being deleted.", machine->meta.name);
    else if (!machine_ferrule_name(machine))
        finding_set(finding, FINDING_BROKEN, REASON_OtherProvider,
                    "Machine %s names the %s.%s %s, which is not Ferrule's.", machine->meta.name, ref->kind ?: "",
                    ref->api_group ?: "", ref->name ?: "");
    else if (!ours)
        finding_set(finding, FINDING_BROKEN, REASON_InfrastructureMissing,
                    "Machine %s names FerruleMachine %s, which is absent.", machine->meta.name, ref->name);
    else if (machine->status.conditions.count == 0)
        judge_unhandled(finding, related, "Machine", &machine->meta);
    else if (!streq(ferrule_machine_owner_name(ours), machine->meta.name))
        finding_quote(finding, &machine->status.conditions, CAPI_CONDITION_INFRASTRUCTURE_READY, FINDING_BROKEN);
    else
        finding_set(finding, FINDING_OK, REASON_NONE, "Machine %s owns FerruleMachine %s.", machine->meta.name,
                    ours->meta.name);
}

static void judge_bootstrap_data(Finding *finding, const Related *related) {
    const Machine *machine = related->machine;
    const char *secret = machine->spec.data_secret_name;
    if (related->ferrule_machine->spec.adopt)
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "An adopted Node needs none.");
    else if (has_false(&machine->status.conditions, CAPI_CONDITION_BOOTSTRAP_READY) && !machine->status.node_name)
        finding_quote(finding, &machine->status.conditions, CAPI_CONDITION_BOOTSTRAP_READY, FINDING_WAITING);
    else if (text_is_empty(secret))
        finding_set(finding, FINDING_WAITING, REASON_WaitingForBootstrapData,
                    "The Machine names no bootstrap Secret yet.");
    else
        finding_set(finding, FINDING_OK, REASON_NONE, "The Machine names the Secret %s.", secret);
}

/* A rollout that makes the new Machine first waits for ever in a full fleet. */
static void note_surge(Finding *finding, const Related *related) {
    const ClusterStatus *cluster = &related->cluster->status;
    bool is_control_plane = machine_is_control_plane(related->machine);
    if (!is_control_plane && !related->deployment)
        return;
    int64_t wanted = is_control_plane ? cluster->control_plane_replicas : related->deployment->replicas;
    int64_t present =
        is_control_plane ? cluster->control_plane_present_replicas : related->deployment->present_replicas;
    if (present <= wanted)
        return;
    finding->cause = is_control_plane ? REASON_ControlPlaneNeedsSpareHost : REASON_RolloutNeedsSpareHost;
    string_take(&finding->message, xasprintf("%s\nA rollout with maxSurge has made %" PRId64 " Machines for %" PRId64
                                             " replicas, and deletes no old one until this one runs.",
                                             finding->message, present, wanted));
}

static void judge_host_choice(Finding *finding, const Related *related) {
    const FerruleMachineStatus *status = &related->ferrule_machine->status;
    finding_quote(finding, &status->conditions, FERRULE_MACHINE_CONDITION_HOST_ASSIGNED, FINDING_BROKEN);
    if (finding->cause == REASON_WaitingForReservedHost)
        finding->state = FINDING_WAITING;
    else if (finding->cause == REASON_NoHostFits)
        note_surge(finding, related);
    else if (finding->state == FINDING_OK && !related->host)
        finding_set(finding, FINDING_WAITING, REASON_NotObserved,
                    "Host %s does not hold this machine's assignment now.", status->host_name ?: "");
    else if (finding->state == FINDING_OK && related->host->spec.assignment->release)
        finding_quote(finding, &status->conditions, FERRULE_MACHINE_CONDITION_READY, FINDING_BROKEN);
}

static void judge_provider_id(Finding *finding, const Related *related) {
    const char *of_node = related->host->status.provider_id;
    const char *of_ours = related->ferrule_machine->spec.provider_id;
    const char *of_machine = related->machine->spec.provider_id;
    if (of_node && streq(of_node, of_ours) && streq(of_node, of_machine)) {
        finding_set(finding, FINDING_OK, REASON_NONE, "Node, FerruleMachine and Machine all have %s.", of_node);
        return;
    }
    if (of_node && of_ours && !streq(of_node, of_ours))
        finding_set(finding, FINDING_BROKEN, REASON_ProviderIDMismatch,
                    "The FerruleMachine's providerID is not its Node's.");
    else
        finding_set(finding, FINDING_WAITING, REASON_ProviderIDNotCopied,
                    "The Node's providerID has not reached the Machine.");
    finding_add_value(finding, "Node", of_node);
    finding_add_value(finding, "FerruleMachine", of_ours);
    finding_add_value(finding, "Machine", of_machine);
}

static void judge_node_ref(Finding *finding, const Related *related) {
    const MachineStatus *status = &related->machine->status;
    AUTO(free) char *secret_name = xasprintf("%s-kubeconfig", related->cluster_name);
    const ObjectMeta *secret = FACTS_FIND(&related->facts->secrets, secret_name);
    if (status->node_name && streq(status->node_name, related->host->status.node_name)) {
        finding_set(finding, FINDING_OK, REASON_NONE, "The Machine's nodeRef is %s.", status->node_name);
    } else if (status->node_name) {
        finding_set(finding, FINDING_BROKEN, REASON_NodeRefOutdated,
                    "A nodeRef is written once, and the Node is another now.");
        finding_add_value(finding, "Machine", status->node_name);
        finding_add_value(finding, "FerruleHost", related->host->status.node_name);
    } else if (secret && !streq(meta_label(secret, LABEL_CLUSTER_NAME), related->cluster_name)) {
        finding_set(finding, FINDING_BROKEN, REASON_KubeconfigUnlabelled,
                    "Cluster API sees the Secret %s only if its label %s is the Cluster's name.", secret_name,
                    LABEL_CLUSTER_NAME);
        finding_add_value(finding, "label", meta_label(secret, LABEL_CLUSTER_NAME));
        finding_add_value(finding, "Cluster", related->cluster_name);
    } else {
        finding_quote(finding, &status->conditions, CAPI_CONDITION_NODE_READY, FINDING_WAITING);
        finding->state = finding->cause == REASON_DuplicateProviderID ? FINDING_BROKEN : FINDING_WAITING;
    }
}

static bool is_updating(const Related *related) {
    return related->machine && conditions_is_true(&related->machine->status.conditions, CAPI_CONDITION_UPDATING);
}

static void judge_update(Finding *finding, const Related *related) {
    finding_quote(finding, &related->machine->status.conditions, CAPI_CONDITION_UPDATING, FINDING_WAITING);
    const Condition *updating = conditions_find(&related->machine->status.conditions, CAPI_CONDITION_UPDATING);
    bool has_failed =
        strstr(updating->message ?: "", UPGRADE_HAS_FAILED) || text_has_suffix(updating->reason ?: "", "Failed");
    finding->state = has_failed ? FINDING_BROKEN : FINDING_WAITING;
    if (has_failed)
        finding->cause = REASON_UpgradeFailed;
}

static void judge_readiness(Finding *finding, const Related *related) {
    const ConditionList *conditions = &related->machine->status.conditions;
    const Condition *joined = conditions_find(&related->host->status.conditions, HOST_CONDITION_BOOTSTRAPPED);
    bool is_new = joined && is_within_last(related->facts, SECONDS_TO_BECOME_READY, joined->last_transition);
    FindingState otherwise = is_new ? FINDING_WAITING : FINDING_BROKEN;
    if (conditions_is_true(conditions, CAPI_CONDITION_READY))
        finding_set(finding, FINDING_OK, REASON_NONE, "The Machine is ready.");
    else if (has_false(conditions, CAPI_CONDITION_NODE_READY))
        finding_quote(finding, conditions, CAPI_CONDITION_NODE_READY, otherwise);
    else
        finding_quote(finding, conditions, CAPI_CONDITION_READY, otherwise);
}

/* A condition Deleting is True while it waits. */
static void judge_deletion(Finding *finding, const Related *related) {
    const Machine *machine = related->machine;
    if (machine && !meta_is_deleting(&machine->meta)) {
        finding_set(finding, FINDING_BROKEN, REASON_InfrastructureMissing,
                    "The FerruleMachine is deleted, and its Machine is not, so the Node runs on.");
        finding->cause = REASON_WaitingForMachineDeletion;
        return;
    }
    finding_quote(finding, machine ? &machine->status.conditions : &related->cluster->status.conditions,
                  CAPI_CONDITION_DELETING, FINDING_WAITING);
    bool host_cleans_up = related->host && related->host->spec.assignment->release;
    finding->state = host_cleans_up ? FINDING_OK : FINDING_WAITING;
}

const Checkpoint cluster_checkpoint = {"cluster", judge_cluster};
const Checkpoint rollout_checkpoint = {"rollout", judge_rollout};
const Checkpoint machine_checkpoint = {"machine", judge_machine};
const Checkpoint bootstrap_data_checkpoint = {"bootstrap-data", judge_bootstrap_data};
const Checkpoint host_choice_checkpoint = {"host-choice", judge_host_choice};
const Checkpoint provider_id_checkpoint = {"provider-id", judge_provider_id};
const Checkpoint node_ref_checkpoint = {"node-ref", judge_node_ref};
const Checkpoint update_checkpoint = {"update", judge_update, is_updating};
const Checkpoint readiness_checkpoint = {"readiness", judge_readiness};
const Checkpoint deletion_checkpoint = {"deletion", judge_deletion};
