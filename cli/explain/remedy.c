#include "cli/explain/remedy.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define ON_HOST PLACE_HOST
#define AT_NODE PLACE_WORKLOAD_CLUSTER

#define CONTROLLER_LOG "kubectl -n {controller} logs deployment/ferrule-controller"
#define CONTROLLER_DEPLOYMENT "kubectl -n {controller} describe deployment ferrule-controller"
#define DESCRIBE_MACHINE "kubectl -n {namespace} describe machine {machine}"
#define DELETE_MACHINE "kubectl -n {namespace} delete machine {machine}"
#define REPLACE_MACHINE "Replace the Machine. If a MachineSet or a control plane owns it, deleting it is enough."
#define START_MACHINE_CONTROLLER "Install Cluster API, or see that the controller runs with --machine-controller."

typedef struct Row {
    const Checkpoint *kind;
    const char *reason; /* NULL: any */
    const char *advice;
    const char *command;
    RemedyPlace place;
    bool (*applies)(const Related *related);
} Row;

static bool has_failed(const Related *related) {
    return related->host->status.phase == HOST_PHASE_FAILED;
}

static bool has_drifted(const Related *related) {
    if (related->report)
        FOR_EACH(check, &related->report->status.checks)
            if (streq(check->name, "hardware-drift") && check->result == CHECK_FAIL && !check->ignored)
                return true;
    return false;
}

static bool has_bootstrap_config(const Related *related) {
    return related->machine->spec.bootstrap_config;
}

static bool is_of_machine(const Related *related) {
    return related->machine;
}

/* The first row that fits is taken. */
/* clang-format off */
static const Row rows[] = {
    {&controller_checkpoint, REASON(ControllerDown),
     "See why it does not run: outside the cluster with `systemctl status ferrule-controller`, else with this.",
     CONTROLLER_DEPLOYMENT},
    {&controller_checkpoint, NULL, "See what the controller is doing.", CONTROLLER_LOG},

    {&cluster_checkpoint, REASON(ClusterMissing), "Create the Cluster, or correct the Machine's spec.clusterName.",
     "kubectl -n {namespace} get clusters"},
    {&cluster_checkpoint, REASON(Paused), "Unless a `clusterctl move` is under way, end the pause.",
     "kubectl -n {namespace} patch cluster {cluster} --type merge -p '{\"spec\":{\"paused\":false}}'"},
    {&cluster_checkpoint, REASON(PausedByAnnotation), "End the pause.",
     "kubectl -n {namespace} annotate cluster {cluster} " ANNOTATION_PAUSED "-"},
    {&cluster_checkpoint, REASON(NoMachineController), START_MACHINE_CONTROLLER, CONTROLLER_DEPLOYMENT},
    {&cluster_checkpoint, REASON(WaitingForEndpoint), "Give the cluster its spec.controlPlaneEndpoint.",
     "kubectl -n {namespace} edit cluster {cluster}"},
    {&cluster_checkpoint, REASON(Deleting)},
    {&cluster_checkpoint, NULL, "Check the Cluster's spec.infrastructureRef, and the object that it names.",
     "kubectl -n {namespace} describe cluster {cluster}"},

    {&machine_checkpoint, REASON(WaitingForMachine), "Create a Machine that names it in spec.infrastructureRef.",
     "kubectl -n {namespace} get machines"},
    {&machine_checkpoint, REASON(PausedByAnnotation), "End the pause.",
     "kubectl -n {namespace} annotate machine {machine} " ANNOTATION_PAUSED "-"},
    {&machine_checkpoint, REASON(InfrastructurePaused), "End the pause.",
     "kubectl -n {namespace} annotate ferrulemachine {ferrulemachine} " ANNOTATION_PAUSED "-"},
    {&machine_checkpoint, REASON(NoMachineController), START_MACHINE_CONTROLLER, CONTROLLER_DEPLOYMENT},
    {&machine_checkpoint, NULL, "Create the FerruleMachine, or correct the Machine's spec.infrastructureRef.", DESCRIBE_MACHINE},

    {&bootstrap_data_checkpoint, NULL, "See what its bootstrap provider waits for. Workers wait for the control plane.",
     "kubectl -n {namespace} describe {configkind} {config}", .applies = has_bootstrap_config},
    {&bootstrap_data_checkpoint, NULL, "Create the Secret that spec.bootstrap.dataSecretName names, with the key \"value\".",
     DESCRIBE_MACHINE},

    {&host_choice_checkpoint, REASON(NoHostFits), "Add or free a host, or ask for less in the FerruleMachine.",
     "ferrulectl -n {namespace} hosts -o wide"},
    {&host_choice_checkpoint, REASON(HostLost), REPLACE_MACHINE, DELETE_MACHINE},
    {&host_choice_checkpoint, REASON(BackingOff), "Read the log with the command above, and mend the template or the hosts."},
    {&host_choice_checkpoint, REASON(HostNotFound),
     "Create a FerruleHost of that name again, with an empty spec, and approve its key. Or replace the Machine."},
    {&host_choice_checkpoint, REASON(WaitingForHost), "See what the host waits for.", "ferrulectl -n {namespace} hosts -o wide"},
    {&host_choice_checkpoint, REASON(InvalidSpec), "Correct the FerruleMachine, and the template that it came from.",
     "kubectl -n {namespace} edit ferrulemachine {ferrulemachine}"},
    {&host_choice_checkpoint, NULL, "See the FerruleMachine's events.",
     "kubectl -n {namespace} describe ferrulemachine {ferrulemachine}"},

    {&enrollment_checkpoint, REASON(AwaitingApproval), "If the key is the one that the host shows, approve it.",
     "ferrulectl -n {namespace} approve {host}"},
    {&enrollment_checkpoint, REASON(OtherKeyWaiting), "If the host was reimaged and shows this key, approve it.",
     "ferrulectl -n {namespace} approve --replace {host}"},
    {&enrollment_checkpoint, REASON(NotEnrolled), "Make an enrollment kubeconfig, and give it to `ferrulectl enroll` on the host.",
     "ferrulectl -n {namespace} token create"},
    {&enrollment_checkpoint, REASON(NameTaken), "See whose the object is, and delete it if it is of no use.",
     "kubectl -n {namespace} get --ignore-not-found ferrulereport/{host} lease/ferrule-host-{host} "
     "role/ferrule-host-{host} rolebinding/ferrule-host-{host}"},
    {&enrollment_checkpoint, NULL, "Give the controller the rights that it is shipped with.",
     "kubectl describe clusterrole ferrule-controller"},

    {&heartbeat_checkpoint, REASON(DuplicateIdentity), "Give the server that is the copy a key of its own.",
     "systemctl stop ferrule-agent.socket ferrule-agent && ferrulectl reset-identity && systemctl start ferrule-agent",
     ON_HOST},
    {&heartbeat_checkpoint, NULL, "If the server is up, see what its agent says.", "ferrulectl status", ON_HOST},

    {&checks_checkpoint, REASON(NotCleanedUp), "If its Node is no longer needed, drain it, and have the host clean up.", "ferrulectl -n {namespace} release {host}"},
    {&checks_checkpoint, REASON(CheckFailed), "Repair the hardware or, if the change was meant, accept it.",
     "ferrulectl -n {namespace} accept {host}", .applies = has_drifted},
    {&checks_checkpoint, REASON(CheckFailed), "Do as the check says, or add its name to spec.ignoreChecks.",
     "kubectl -n {namespace} edit ferrulehost {host}"},
    {&checks_checkpoint, NULL, "See what the agent says.", "ferrulectl status", ON_HOST},

    {&assignment_checkpoint, REASON(InMaintenance), "When it is fit for use, end the maintenance.",
     "kubectl -n {namespace} patch ferrulehost {host} --type merge -p '{\"spec\":{\"maintenance\":false}}'"},
    {&assignment_checkpoint, NULL, "If its machine is gone for good, drain its Node, then reset the host and free it.",
     "ferrulectl -n {namespace} release {host}"},

    {&bootstrap_checkpoint, NULL, "Mend the cause. " REPLACE_MACHINE, DELETE_MACHINE, .applies = has_failed},
    {&bootstrap_checkpoint, REASON(NodeNameInUse), "If that Node is stale, and no other server's, delete it.",
     "kubectl delete node {node}", AT_NODE},
    {&bootstrap_checkpoint, REASON(DataWithheld), "Put the Machine's spec.bootstrap.dataSecretName back, or replace it.",
     DESCRIBE_MACHINE},
    {&bootstrap_checkpoint, NULL, "Follow its progress.", "ferrulectl -n {namespace} wait host/{host}"},

    {&node_checkpoint, REASON(NamespaceNotLinked), "If its Node is in this cluster, add the namespace to --link-namespaces.",
     "kubectl -n {controller} edit deployment ferrule-controller"},
    {&node_checkpoint, REASON(NodeNotFound), "See why the kubelet has not registered, or under which name it has.",
     "journalctl -u kubelet -n 50", ON_HOST},
    {&node_checkpoint, REASON(NodeDeleted), "Have the kubelet register again.", "systemctl restart kubelet", ON_HOST},
    {&node_checkpoint, REASON(KubeletBehind), "If that lasts, see why.", "journalctl -u kubelet -n 50", ON_HOST},
    {&node_checkpoint, REASON(NodeTaken), "Only if the Node is this host's now, remove its old link.",
     "kubectl annotate node {node} " ANNOTATION_HOST "-", AT_NODE},
    {&node_checkpoint, REASON(BootIDMismatch), "If that Node is stale, and no other server's, delete it.",
     "kubectl delete node {node}", AT_NODE},
    {&node_checkpoint, REASON(NodeOlderThanAssignment), "If that Node is no other server's, delete it and restart the kubelet.",
     "kubectl delete node {node}", AT_NODE},
    {&node_checkpoint, REASON(ProviderIDMismatch), "If that Node is no other server's, delete it and restart the kubelet.",
     "kubectl delete node {node}", AT_NODE},
    {&node_checkpoint, REASON(NodeLeftOver), "Delete that Node.", "kubectl delete node {node}", AT_NODE},
    {&node_checkpoint, REASON(ClusterUnreachable), "Check that the cluster is up, and that its kubeconfig is under \"value\".",
     "kubectl -n {namespace} describe secret {cluster}-kubeconfig"},
    {&node_checkpoint, REASON(NodeNotWritable), "Allow the controller to patch Nodes.", CONTROLLER_LOG},

    {&provider_id_checkpoint, REASON(ProviderIDMismatch), "Leave spec.providerID to the controller. " REPLACE_MACHINE,
     DELETE_MACHINE},
    {&provider_id_checkpoint, NULL, "If that lasts, see that the controller of Machines runs.", DESCRIBE_MACHINE},

    {&node_ref_checkpoint, REASON(NodeRefOutdated), REPLACE_MACHINE, DELETE_MACHINE},
    {&node_ref_checkpoint, REASON(KubeconfigUnlabelled), "Label the Secret.",
     "kubectl -n {namespace} label --overwrite secret {cluster}-kubeconfig " LABEL_CLUSTER_NAME "={cluster}"},
    {&node_ref_checkpoint, NULL, "Exactly one Node must have this providerID.",
     "kubectl get nodes -o custom-columns=NAME:.metadata.name,ID:.spec.providerID", AT_NODE},

    {&readiness_checkpoint, NULL, "See the Node's conditions. A new cluster's Nodes wait for a network plugin.",
     "kubectl describe node {node}", AT_NODE},

    {&deletion_checkpoint, REASON(InfrastructureMissing), "Delete the Machine too, which drains the Node and releases the host.", DELETE_MACHINE},
    {&deletion_checkpoint, NULL, "See what holds it: a hook's annotation, a pod that cannot be evicted, or a volume.",
     DESCRIBE_MACHINE, .applies = is_of_machine},
    {&deletion_checkpoint, NULL, "See what holds it.", "kubectl -n {namespace} describe cluster {cluster}"},

    {&release_checkpoint, REASON(CleanedUp)},
    {&release_checkpoint, REASON(CleaningUp)},
    {&release_checkpoint, REASON(GivenUp)},
    {&release_checkpoint, REASON(RebootRequired), "Reboot the host.", "systemctl reboot", ON_HOST},
    {&release_checkpoint, NULL, "Bring the host back, or mend what fails there. If it cannot be saved, give up on it.",
     "ferrulectl -n {namespace} release --force {host}"},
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
    if (related->ferrule_machine)
        set_name(&names, "{ferrulemachine}", related->ferrule_machine->meta.name);
    if (related->host) {
        set_name(&names, "{host}", related->host->meta.name);
        set_name(&names, "{node}",
                 related->report ? related->report->status.node.name : related->host->status.node_name);
    }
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

/* NULL if a name is lacking. A placeholder is letters in braces, which no JSON is. */
static char *fill_in(const char *command, const Related *related) {
    AUTO(string_map_clear) StringMap names = names_of(related);
    AUTO(buffer_clear) Buffer text = {0};
    for (const char *rest = command; *rest; rest++) {
        size_t letters = *rest == '{' ? strspn(rest + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (letters == 0) {
            buffer_append(&text, rest, 1);
            continue;
        }
        AUTO(free) char *placeholder = xstrndup(rest, letters + 2);
        const char *name = string_map_get(&names, placeholder);
        if (!name)
            return NULL;
        buffer_append_text(&text, name);
        rest += letters + 1;
    }
    return buffer_take(&text);
}

static const Row *find_row(const Finding *finding, const Checkpoint *kind, const Related *related) {
    FOR_EACH_IN_ARRAY(row, rows)
        if (row->kind == kind && (!row->reason || streq(row->reason, finding->reason)) &&
            (!row->applies || row->applies(related)))
            return row;
    return NULL;
}

void remedy_suggest(Finding *finding, const Checkpoint *kind, const Related *related) {
    const Row *row =
        finding->state == FINDING_OK || finding->state == FINDING_SKIPPED ? NULL : find_row(finding, kind, related);
    if (!row || !row->advice)
        return;
    /* A free host's Node is in the controller's own cluster. */
    bool is_free = row->place == PLACE_WORKLOAD_CLUSTER && !related->cluster_name;
    finding->remedy = NEW(Remedy);
    *finding->remedy =
        (Remedy){xstrdup(row->advice), fill_in(row->command, related), is_free ? PLACE_MANAGEMENT_CLUSTER : row->place};
}
