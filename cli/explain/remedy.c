#include "cli/explain/remedy.h"

#include "cli/explain/advice.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* Where a checkpoint's reasons are looked up, and its general advice: for a reason that has no command of its own, or
 * that is another program's. */
typedef struct CheckpointAdvice {
    const Checkpoint *checkpoint;
    ReasonSection sections[3]; /* in order, and before SECTION_EXPLAIN */
    Advice general;
    bool (*applies)(const Related *related);
} CheckpointAdvice;

static bool has_failed(const Related *related) {
    return related->host->status.phase == HOST_PHASE_FAILED;
}

static bool has_bootstrap_config(const Related *related) {
    return related->machine->spec.bootstrap_config;
}

static bool has_machine(const Related *related) {
    return related->machine;
}

static bool is_suspended(const Related *related) {
    return related->operation->spec.suspend && !operation_has_ended(related->operation);
}

static bool has_failed_host(const Related *related) {
    return related->operation->status.failed > 0;
}

#define FOLLOW_OPERATION "Follow the operation.", "ferrulectl -n {namespace} wait operation/{operation}"
#define DESCRIBE_CLUSTER "kubectl -n {namespace} describe cluster {cluster}"

/* The first row that fits is taken. */
/* clang-format off */
static const CheckpointAdvice checkpoint_advice[] = {
    {&controller_checkpoint},
    {&cluster_checkpoint, {SECTION_CLUSTER, SECTION_PROVIDER, SECTION_MACHINE},
     {"Check the Cluster's spec.infrastructureRef, and the object that it names.", DESCRIBE_CLUSTER}},
    {&rollout_checkpoint},
    {&machine_checkpoint, {SECTION_PROVIDER, SECTION_MACHINE},
     {"Check the Machine's spec.infrastructureRef.", DESCRIBE_MACHINE}},
    {&bootstrap_data_checkpoint, {SECTION_MACHINE},
     {"See what the bootstrap provider waits for. Workers wait for the control plane.",
      "kubectl -n {namespace} describe {configkind} {config}"}, has_bootstrap_config},
    {&bootstrap_data_checkpoint, {SECTION_MACHINE}, {"Check the Machine's spec.bootstrap.", DESCRIBE_MACHINE}},
    {&host_choice_checkpoint, {SECTION_PROVIDER},
     {"See the FerruleMachine's events.", "kubectl -n {namespace} describe ferrulemachine {ferrulemachine}"}},
    {&maintenance_checkpoint, {SECTION_HEALTH}},
    {&duplicate_checkpoint},
    {&enrollment_checkpoint, {SECTION_HEALTH}},
    {&heartbeat_checkpoint, {SECTION_HEALTH}, {"If the server is up, see what its agent says.", AGENT_STATUS}},
    {&checks_checkpoint, {SECTION_HEALTH}, {"See what the agent says.", AGENT_STATUS}},
    {&profiles_checkpoint, {SECTION_PROFILE}},
    {&assignment_checkpoint, {SECTION_ASSIGNMENT, SECTION_HEALTH}},
    {&bootstrap_checkpoint, {SECTION_ASSIGNMENT, SECTION_WORK},
     {"To replace a Machine that a MachineSet or a control plane owns, delete it.", DELETE_MACHINE}, has_failed},
    {&bootstrap_checkpoint, {SECTION_ASSIGNMENT, SECTION_WORK}, {"Follow the host's progress.", WAIT_FOR_HOST}},
    {&node_checkpoint, {SECTION_LINK}},
    {&provider_id_checkpoint},
    {&node_ref_checkpoint, {SECTION_NONE},
     {"Exactly one Node must have this providerID.",
      "kubectl get nodes -o custom-columns=NAME:.metadata.name,ID:.spec.providerID", PLACE_WORKLOAD_CLUSTER}},
    {&update_checkpoint, {SECTION_WORK}, {"Follow the upgrade.", "ferrulectl -n {namespace} operations"}},
    {&readiness_checkpoint, {SECTION_MACHINE}, {"See the Node's conditions.", DESCRIBE_NODE}},
    {&deletion_checkpoint, {SECTION_MACHINE, SECTION_PROVIDER}, {"See what holds the Machine.", DESCRIBE_MACHINE},
     has_machine},
    {&deletion_checkpoint, {SECTION_MACHINE}, {"See what holds the Cluster.", DESCRIBE_CLUSTER}},
    {&release_checkpoint, {SECTION_ASSIGNMENT, SECTION_WORK},
     {"If the host cannot be saved, give up on it.", FORCE_RELEASE}},
    {&operation_checkpoint, {SECTION_NONE},
     {"Let it go on.",
      "kubectl -n {namespace} patch ferruleoperation {operation} --type merge -p '{\"spec\":{\"suspend\":false}}'"},
     is_suspended},
    {&operation_checkpoint, {SECTION_OPERATION}},
    {&progress_checkpoint, {SECTION_OPERATION, SECTION_WORK},
     {"See the host's status.", "ferrulectl -n {namespace} explain host/{host}"}, has_failed_host},
    {&progress_checkpoint, {SECTION_OPERATION, SECTION_WORK}, {FOLLOW_OPERATION}},
    {&host_operation_checkpoint, {SECTION_NONE}, {FOLLOW_OPERATION}},
    {&redirect_checkpoint, {SECTION_NONE},
     {"The agent switches once its next kubeconfig works and its key is approved there. A later redirect replaces this "
      "one.", NO_COMMAND}},
    {&drain_checkpoint, {SECTION_NONE},
     {"To uncordon the Node, end the maintenance.", "ferrulectl -n {namespace} maintenance end {host}"}},
};
/* clang-format on */

static void set_name(StringMap *names, const char *placeholder, const char *name) {
    if (name && text_is_dns_subdomain(name))
        string_map_set(names, placeholder, name);
}

/* Only what is a plain name may enter a command, since a host chooses the name of its Node. */
static StringMap names_of(const Related *related) {
    StringMap names = {0};
    const Lease *lease = related->facts->leader_leases.items;
    set_name(&names, "{controller}", lease ? lease->meta.namespace : CONTROLLER_NAMESPACE);
    set_name(&names, "{namespace}", related->namespace);
    set_name(&names, "{cluster}", related->cluster_name);
    set_name(&names, "{operation}",
             related->operation ? related->operation->meta.name : host_operation_name(related->host));
    if (related->ferrule_machine)
        set_name(&names, "{ferrulemachine}", related->ferrule_machine->meta.name);
    if (related->host) {
        set_name(&names, "{host}", related->host->meta.name);
        set_name(&names, "{node}",
                 related->report ? related->report->status.node.name : related->host->status.node_name);
    }
    if (related->deployment)
        set_name(&names, "{deployment}", related->deployment->meta.name);
    if (related->cluster && related->cluster->spec.control_plane)
        set_name(&names, "{controlplane}", related->cluster->spec.control_plane->name);
    if (related->machine)
        set_name(&names, "{machine}", related->machine->meta.name);
    if (related->machine && related->machine->spec.bootstrap_config) {
        const ContractRef *config = related->machine->spec.bootstrap_config;
        AUTO(free) char *kind = text_lower(xstrdup(config->kind));
        set_name(&names, "{configkind}", kind);
        set_name(&names, "{config}", config->name);
    }
    return names;
}

char *remedy_fill_in(const char *command, const Related *related) {
    AUTO(string_map_clear) StringMap names = names_of(related);
    AUTO(buffer_clear) Buffer text = {0};
    for (const char *rest = command; *rest;) {
        size_t length = advice_placeholder_length(rest);
        AUTO(free) char *piece = xstrndup(rest, length ?: 1);
        const char *value = length > 0 ? string_map_get(&names, piece) : piece;
        if (!value)
            return NULL;
        buffer_append_text(&text, value);
        rest += length ?: 1;
    }
    return buffer_take(&text);
}

/* Of a Markdown link, only the label is kept. */
static void append_sentences(Buffer *text, const char *markdown) {
    buffer_append_text(text, text->size > 0 ? " " : "");
    for (const char *c = markdown; *c; c++) {
        if (text_after_prefix(c, "](") && strchr(c, ')'))
            c = strchr(c, ')');
        else if (*c != '[')
            buffer_append(text, c, 1);
    }
}

static const CheckpointAdvice *find_checkpoint_advice(const Checkpoint *checkpoint, const Related *related) {
    FOR_EACH_IN_ARRAY(row, checkpoint_advice)
        if (row->checkpoint == checkpoint && (!row->applies || row->applies(related)))
            return row;
    return NULL;
}

static const Advice *find_reason_advice(const CheckpointAdvice *row, Reason reason) {
    const Advice *advice = NULL;
    FOR_EACH_IN_ARRAY(section, row->sections)
        advice = advice ?: advice_find(*section, reason);
    return advice ?: advice_find(SECTION_EXPLAIN, reason);
}

void remedy_suggest(Finding *finding, const Checkpoint *checkpoint, const Related *related) {
    const CheckpointAdvice *row = find_checkpoint_advice(checkpoint, related);
    if (!row || finding->state == FINDING_OK || finding->state == FINDING_SKIPPED)
        return;
    Buffer text = {0};
    const Advice *advice = find_reason_advice(row, finding->cause);
    if (advice)
        append_sentences(&text, advice->text);
    if (row->general.text && !(advice && advice->command)) {
        advice = &row->general;
        append_sentences(&text, advice->text);
    }
    if (!advice)
        return;

    /* A free host's Node is in the controller's own cluster. */
    bool is_free = advice->place == PLACE_WORKLOAD_CLUSTER && !related->cluster_name;
    finding->remedy = NEW(Remedy);
    *finding->remedy = (Remedy){
        .advice = buffer_take(&text),
        .command = text_is_empty(advice->command) ? NULL : remedy_fill_in(advice->command, related),
        .place = is_free ? PLACE_MANAGEMENT_CLUSTER : advice->place,
    };
}
