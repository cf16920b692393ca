/* The links that Clusters, Machines and FerruleMachines speak of. They are read alike whether Cluster API or the
 * built-in Machine controller writes them. */
#include "cli/explain/links.h"

#include "lib/base/text.h"

/* A pause holds up only what has something left to do. */
static LinkState weight_of_pause(const Scene *scene) {
    const Machine *machine = scene->machine;
    return machine && machine->status.node_name && !meta_is_deleting(&machine->meta) ? LINK_WARNING : LINK_BROKEN;
}

static bool has_false(const ConditionList *conditions, const char *type) {
    return conditions_find(conditions, type) && !conditions_is_true(conditions, type);
}

static void judge_cluster(ChainLink *link, const Scene *scene) {
    const Cluster *cluster = scene->cluster;
    if (!scene->cluster_name) {
        link_set(link, LINK_SKIPPED, NULL, "No Machine names one yet.");
    } else if (!cluster) {
        link_set(link, LINK_BROKEN, REASON(ClusterMissing), "There is no Cluster %s in this namespace.",
                 scene->cluster_name);
    } else if (cluster->spec.paused) {
        link_set(link, weight_of_pause(scene), REASON(Paused), "Cluster %s has spec.paused.", cluster->meta.name);
    } else if (meta_annotation(&cluster->meta, ANNOTATION_PAUSED)) {
        link_set(link, weight_of_pause(scene), REASON(PausedByAnnotation), "Cluster %s has the annotation %s.",
                 cluster->meta.name, ANNOTATION_PAUSED);
    } else if (cluster->status.conditions.count == 0) {
        link_set(link, LINK_BROKEN, REASON(NoMachineController),
                 "Nothing has handled Cluster %s. That takes Cluster API, or ferrule-controller --machine-controller.",
                 cluster->meta.name);
    } else if (meta_is_deleting(&cluster->meta)) {
        link_set(link, LINK_WARNING, REASON(Deleting), "Cluster %s is being deleted.", cluster->meta.name);
    } else if (!cluster->status.infrastructure_provisioned) {
        link_quote(link, &cluster->status.conditions, CAPI_CONDITION_INFRASTRUCTURE_READY, LINK_BROKEN);
    } else {
        link_set(link, LINK_OK, NULL, "The infrastructure of Cluster %s is provisioned.", cluster->meta.name);
    }
}

static void judge_machine(ChainLink *link, const Scene *scene) {
    const Machine *machine = scene->machine;
    const FerruleMachine *ours = scene->ferrule_machine;
    if (!machine) {
        link_set(link, LINK_BROKEN, REASON(WaitingForMachine), "No Machine owns FerruleMachine %s.", ours->meta.name);
        return;
    }
    const ContractRef *ref = &machine->spec.infrastructure;
    if (meta_annotation(&machine->meta, ANNOTATION_PAUSED))
        link_set(link, weight_of_pause(scene), REASON(PausedByAnnotation), "Machine %s has the annotation %s.",
                 machine->meta.name, ANNOTATION_PAUSED);
    else if (ours && meta_annotation(&ours->meta, ANNOTATION_PAUSED))
        link_set(link, weight_of_pause(scene), REASON(InfrastructurePaused), "FerruleMachine %s has the annotation %s.",
                 ours->meta.name, ANNOTATION_PAUSED);
    else if (meta_is_deleting(&machine->meta))
        link_set(link, LINK_OK, NULL, "Machine %s is being deleted.", machine->meta.name);
    else if (!machine_ferrule_name(machine))
        link_set(link, LINK_BROKEN, REASON(OtherProvider), "Machine %s names the %s.%s %s, which is not Ferrule's.",
                 machine->meta.name, ref->kind ?: "", ref->api_group ?: "", ref->name ?: "");
    else if (!ours)
        link_set(link, LINK_BROKEN, REASON(InfrastructureMissing),
                 "Machine %s names FerruleMachine %s, which is absent.", machine->meta.name, ref->name);
    else if (machine->status.conditions.count == 0)
        link_set(link, LINK_BROKEN, REASON(NoMachineController),
                 "Nothing has handled Machine %s. That takes Cluster API, or ferrule-controller --machine-controller.",
                 machine->meta.name);
    else if (!streq(ferrule_machine_owner_name(ours), machine->meta.name))
        link_quote(link, &machine->status.conditions, CAPI_CONDITION_INFRASTRUCTURE_READY, LINK_BROKEN);
    else
        link_set(link, LINK_OK, NULL, "Machine %s owns FerruleMachine %s.", machine->meta.name, ours->meta.name);
}

static void judge_bootstrap_data(ChainLink *link, const Scene *scene) {
    const Machine *machine = scene->machine;
    const char *secret = machine->spec.data_secret_name;
    if (scene->ferrule_machine->spec.adopt)
        link_set(link, LINK_SKIPPED, NULL, "An adopted Node needs none.");
    else if (has_false(&machine->status.conditions, CAPI_CONDITION_BOOTSTRAP_READY) && !machine->status.node_name)
        link_quote(link, &machine->status.conditions, CAPI_CONDITION_BOOTSTRAP_READY, LINK_WAITING);
    else if (text_is_empty(secret))
        link_set(link, LINK_WAITING, REASON(WaitingForBootstrapData), "The Machine names no bootstrap Secret yet.");
    else
        link_set(link, LINK_OK, NULL, "The Machine names the Secret %s.", secret);
}

static void judge_host_choice(ChainLink *link, const Scene *scene) {
    const FerruleMachineStatus *status = &scene->ferrule_machine->status;
    link_quote(link, &status->conditions, FERRULE_MACHINE_CONDITION_HOST_ASSIGNED, LINK_BROKEN);
    if (link->state == LINK_OK && !scene->host)
        link_set(link, LINK_WAITING, REASON(NotObserved), "Host %s does not hold this machine's assignment now.",
                 status->host_name ?: "");
    else if (link->state == LINK_OK && scene->host->spec.assignment->release)
        link_quote(link, &status->conditions, FERRULE_MACHINE_CONDITION_READY, LINK_BROKEN);
}

static void judge_provider_id(ChainLink *link, const Scene *scene) {
    const char *of_node = scene->host->status.provider_id;
    const char *of_ours = scene->ferrule_machine->spec.provider_id;
    const char *of_machine = scene->machine->spec.provider_id;
    if (of_node && streq(of_node, of_ours) && streq(of_node, of_machine)) {
        link_set(link, LINK_OK, NULL, "Node, FerruleMachine and Machine all have %s.", of_node);
        return;
    }
    if (of_node && of_ours && !streq(of_node, of_ours))
        link_set(link, LINK_BROKEN, REASON(ProviderIDMismatch), "The FerruleMachine's providerID is not its Node's.");
    else
        link_set(link, LINK_WAITING, REASON(ProviderIDNotCopied), "The Node's providerID has not reached the Machine.");
    link_add_value(link, "Node", of_node);
    link_add_value(link, "FerruleMachine", of_ours);
    link_add_value(link, "Machine", of_machine);
}

static void judge_node_ref(ChainLink *link, const Scene *scene) {
    const MachineStatus *status = &scene->machine->status;
    AUTO(free) char *secret_name = xasprintf("%s-kubeconfig", scene->cluster_name);
    const ObjectMeta *secret = FACTS_FIND(&scene->facts->secrets, secret_name);
    if (status->node_name && streq(status->node_name, scene->host->status.node_name)) {
        link_set(link, LINK_OK, NULL, "The Machine's nodeRef is %s.", status->node_name);
    } else if (status->node_name) {
        link_set(link, LINK_BROKEN, REASON(NodeRefOutdated), "A nodeRef is written once, and the Node is another now.");
        link_add_value(link, "Machine", status->node_name);
        link_add_value(link, "FerruleHost", scene->host->status.node_name);
    } else if (secret && !streq(meta_label(secret, LABEL_CLUSTER_NAME), scene->cluster_name)) {
        link_set(link, LINK_BROKEN, REASON(KubeconfigUnlabelled),
                 "Cluster API sees the Secret %s only if its label %s is the Cluster's name.", secret_name,
                 LABEL_CLUSTER_NAME);
        link_add_value(link, "label", meta_label(secret, LABEL_CLUSTER_NAME));
        link_add_value(link, "Cluster", scene->cluster_name);
    } else {
        link_quote(link, &status->conditions, CAPI_CONDITION_NODE_READY, LINK_WAITING);
        link->state = streq(link->reason, REASON(DuplicateProviderID)) ? LINK_BROKEN : LINK_WAITING;
    }
}

static void judge_readiness(ChainLink *link, const Scene *scene) {
    const ConditionList *conditions = &scene->machine->status.conditions;
    if (conditions_is_true(conditions, CAPI_CONDITION_READY))
        link_set(link, LINK_OK, NULL, "The Machine is ready.");
    else if (has_false(conditions, CAPI_CONDITION_NODE_READY))
        link_quote(link, conditions, CAPI_CONDITION_NODE_READY, LINK_BROKEN);
    else
        link_quote(link, conditions, CAPI_CONDITION_READY, LINK_BROKEN);
}

/* A condition Deleting is True while it waits. */
static void judge_deletion(ChainLink *link, const Scene *scene) {
    const Machine *machine = scene->machine;
    if (machine && !meta_is_deleting(&machine->meta)) {
        link_set(link, LINK_BROKEN, REASON(InfrastructureMissing),
                 "The FerruleMachine is deleted, and its Machine is not, so the Node runs on.");
        return;
    }
    link_quote(link, machine ? &machine->status.conditions : &scene->cluster->status.conditions,
               CAPI_CONDITION_DELETING, LINK_WAITING);
    bool host_cleans_up = scene->host && scene->host->spec.assignment->release;
    link->state = host_cleans_up ? LINK_OK : LINK_WAITING;
}

const LinkKind cluster_link = {"cluster", judge_cluster};
const LinkKind machine_link = {"machine", judge_machine};
const LinkKind bootstrap_data_link = {"bootstrap-data", judge_bootstrap_data};
const LinkKind host_choice_link = {"host-choice", judge_host_choice};
const LinkKind provider_id_link = {"provider-id", judge_provider_id};
const LinkKind node_ref_link = {"node-ref", judge_node_ref};
const LinkKind readiness_link = {"readiness", judge_readiness};
const LinkKind deletion_link = {"deletion", judge_deletion};
