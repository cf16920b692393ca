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
    const LinkKind *kind;
    const char *reason; /* NULL: any */
    const char *advice;
    const char *command;
    RemedyPlace place;
    bool (*applies)(const Scene *scene);
} Row;

static bool has_failed(const Scene *scene) {
    return scene->host->status.phase == HOST_PHASE_FAILED;
}

static bool has_drifted(const Scene *scene) {
    if (scene->report)
        FOR_EACH(check, &scene->report->status.checks)
            if (streq(check->name, "hardware-drift") && check->result == CHECK_FAIL && !check->ignored)
                return true;
    return false;
}

static bool has_bootstrap_config(const Scene *scene) {
    return scene->machine->spec.bootstrap_config;
}

static bool is_of_machine(const Scene *scene) {
    return scene->machine;
}

/* The first row that fits is taken. */
/* clang-format off */
static const Row rows[] = {
    {&controller_link, REASON(ControllerDown),
     "See why it does not run: outside the cluster with `systemctl status ferrule-controller`, else with this.",
     CONTROLLER_DEPLOYMENT},
    {&controller_link, NULL, "See what the controller is doing.", CONTROLLER_LOG},

    {&cluster_link, REASON(ClusterMissing), "Create the Cluster, or correct the Machine's spec.clusterName.",
     "kubectl -n {namespace} get clusters"},
    {&cluster_link, REASON(Paused), "Unless a `clusterctl move` is under way, end the pause.",
     "kubectl -n {namespace} patch cluster {cluster} --type merge -p '{\"spec\":{\"paused\":false}}'"},
    {&cluster_link, REASON(PausedByAnnotation), "End the pause.",
     "kubectl -n {namespace} annotate cluster {cluster} " ANNOTATION_PAUSED "-"},
    {&cluster_link, REASON(NoMachineController), START_MACHINE_CONTROLLER, CONTROLLER_DEPLOYMENT},
    {&cluster_link, REASON(WaitingForEndpoint), "Give the cluster its spec.controlPlaneEndpoint.",
     "kubectl -n {namespace} edit cluster {cluster}"},
    {&cluster_link, REASON(Deleting)},
    {&cluster_link, NULL, "Check the Cluster's spec.infrastructureRef, and the object that it names.",
     "kubectl -n {namespace} describe cluster {cluster}"},

    {&machine_link, REASON(WaitingForMachine), "Create a Machine that names it in spec.infrastructureRef.",
     "kubectl -n {namespace} get machines"},
    {&machine_link, REASON(PausedByAnnotation), "End the pause.",
     "kubectl -n {namespace} annotate machine {machine} " ANNOTATION_PAUSED "-"},
    {&machine_link, REASON(InfrastructurePaused), "End the pause.",
     "kubectl -n {namespace} annotate ferrulemachine {ferrulemachine} " ANNOTATION_PAUSED "-"},
    {&machine_link, REASON(NoMachineController), START_MACHINE_CONTROLLER, CONTROLLER_DEPLOYMENT},
    {&machine_link, NULL, "Create the FerruleMachine, or correct the Machine's spec.infrastructureRef.", DESCRIBE_MACHINE},

    {&bootstrap_data_link, NULL, "See what its bootstrap provider waits for. Workers wait for the control plane.",
     "kubectl -n {namespace} describe {configkind} {config}", .applies = has_bootstrap_config},
    {&bootstrap_data_link, NULL, "Create the Secret that spec.bootstrap.dataSecretName names, with the key \"value\".",
     DESCRIBE_MACHINE},

    {&host_choice_link, REASON(NoHostFits), "Add or free a host, or ask for less in the FerruleMachine.",
     "ferrulectl -n {namespace} hosts -o wide"},
    {&host_choice_link, REASON(HostLost), REPLACE_MACHINE, DELETE_MACHINE},
    {&host_choice_link, REASON(BackingOff), "Read the log with the command above, and mend the template or the hosts."},
    {&host_choice_link, REASON(HostNotFound),
     "Create a FerruleHost of that name again, with an empty spec, and approve its key. Or replace the Machine."},
    {&host_choice_link, REASON(WaitingForHost), "See what the host waits for.", "ferrulectl -n {namespace} hosts -o wide"},
    {&host_choice_link, REASON(InvalidSpec), "Correct the FerruleMachine, and the template that it came from.",
     "kubectl -n {namespace} edit ferrulemachine {ferrulemachine}"},
    {&host_choice_link, NULL, "See the FerruleMachine's events.",
     "kubectl -n {namespace} describe ferrulemachine {ferrulemachine}"},

    {&enrollment_link, REASON(AwaitingApproval), "If the key is the one that the host shows, approve it.",
     "ferrulectl -n {namespace} approve {host}"},
    {&enrollment_link, REASON(OtherKeyWaiting), "If the host was reimaged and shows this key, approve it.",
     "ferrulectl -n {namespace} approve --replace {host}"},
    {&enrollment_link, REASON(NotEnrolled), "Make an enrollment kubeconfig, and give it to `ferrulectl enroll` on the host.",
     "ferrulectl -n {namespace} token create"},
    {&enrollment_link, REASON(NameTaken), "See whose the object is, and delete it if it is of no use.",
     "kubectl -n {namespace} get --ignore-not-found ferrulereport/{host} lease/ferrule-host-{host} "
     "role/ferrule-host-{host} rolebinding/ferrule-host-{host}"},
    {&enrollment_link, NULL, "Give the controller the rights that it is shipped with.",
     "kubectl describe clusterrole ferrule-controller"},

    {&heartbeat_link, REASON(DuplicateIdentity), "Give the server that is the copy a key of its own.",
     "systemctl stop ferrule-agent.socket ferrule-agent && ferrulectl reset-identity && systemctl start ferrule-agent",
     ON_HOST},
    {&heartbeat_link, NULL, "If the server is up, see what its agent says.", "ferrulectl status", ON_HOST},

    {&checks_link, REASON(NotCleanedUp), "If its Node is no longer needed, drain it, and have the host clean up.", "ferrulectl -n {namespace} release {host}"},
    {&checks_link, REASON(CheckFailed), "Repair the hardware or, if the change was meant, accept it.",
     "ferrulectl -n {namespace} accept {host}", .applies = has_drifted},
    {&checks_link, REASON(CheckFailed), "Do as the check says, or add its name to spec.ignoreChecks.",
     "kubectl -n {namespace} edit ferrulehost {host}"},
    {&checks_link, NULL, "See what the agent says.", "ferrulectl status", ON_HOST},

    {&assignment_link, REASON(InMaintenance), "When it is fit for use, end the maintenance.",
     "kubectl -n {namespace} patch ferrulehost {host} --type merge -p '{\"spec\":{\"maintenance\":false}}'"},
    {&assignment_link, NULL, "If its machine is gone for good, drain its Node, then reset the host and free it.",
     "ferrulectl -n {namespace} release {host}"},

    {&bootstrap_link, NULL, "Mend the cause. " REPLACE_MACHINE, DELETE_MACHINE, .applies = has_failed},
    {&bootstrap_link, REASON(NodeNameInUse), "If that Node is stale, and no other server's, delete it.",
     "kubectl delete node {node}", AT_NODE},
    {&bootstrap_link, REASON(DataWithheld), "Put the Machine's spec.bootstrap.dataSecretName back, or replace it.",
     DESCRIBE_MACHINE},
    {&bootstrap_link, NULL, "Follow its progress.", "ferrulectl -n {namespace} wait host/{host}"},

    {&node_link, REASON(NamespaceNotLinked), "If its Node is in this cluster, add the namespace to --link-namespaces.",
     "kubectl -n {controller} edit deployment ferrule-controller"},
    {&node_link, REASON(NodeNotFound), "See why the kubelet has not registered, or under which name it has.",
     "journalctl -u kubelet -n 50", ON_HOST},
    {&node_link, REASON(NodeDeleted), "Have the kubelet register again.", "systemctl restart kubelet", ON_HOST},
    {&node_link, REASON(KubeletBehind), "If that lasts, see why.", "journalctl -u kubelet -n 50", ON_HOST},
    {&node_link, REASON(NodeTaken), "Only if the Node is this host's now, remove its old link.",
     "kubectl annotate node {node} " ANNOTATION_HOST "-", AT_NODE},
    {&node_link, REASON(BootIDMismatch), "If that Node is stale, and no other server's, delete it.",
     "kubectl delete node {node}", AT_NODE},
    {&node_link, REASON(NodeOlderThanAssignment), "If that Node is no other server's, delete it and restart the kubelet.",
     "kubectl delete node {node}", AT_NODE},
    {&node_link, REASON(ProviderIDMismatch), "If that Node is no other server's, delete it and restart the kubelet.",
     "kubectl delete node {node}", AT_NODE},
    {&node_link, REASON(NodeLeftOver), "Delete that Node.", "kubectl delete node {node}", AT_NODE},
    {&node_link, REASON(ClusterUnreachable), "Check that the cluster is up, and that its kubeconfig is under \"value\".",
     "kubectl -n {namespace} describe secret {cluster}-kubeconfig"},
    {&node_link, REASON(NodeNotWritable), "Allow the controller to patch Nodes.", CONTROLLER_LOG},

    {&provider_id_link, REASON(ProviderIDMismatch), "Leave spec.providerID to the controller. " REPLACE_MACHINE,
     DELETE_MACHINE},
    {&provider_id_link, NULL, "If that lasts, see that the controller of Machines runs.", DESCRIBE_MACHINE},

    {&node_ref_link, REASON(NodeRefOutdated), REPLACE_MACHINE, DELETE_MACHINE},
    {&node_ref_link, REASON(KubeconfigUnlabelled), "Label the Secret.",
     "kubectl -n {namespace} label --overwrite secret {cluster}-kubeconfig " LABEL_CLUSTER_NAME "={cluster}"},
    {&node_ref_link, NULL, "Exactly one Node must have this providerID.",
     "kubectl get nodes -o custom-columns=NAME:.metadata.name,ID:.spec.providerID", AT_NODE},

    {&readiness_link, NULL, "See the Node's conditions. A new cluster's Nodes wait for a network plugin.",
     "kubectl describe node {node}", AT_NODE},

    {&deletion_link, REASON(InfrastructureMissing), "Delete the Machine too, which drains the Node and releases the host.", DELETE_MACHINE},
    {&deletion_link, NULL, "See what holds it: a hook's annotation, a pod that cannot be evicted, or a volume.",
     DESCRIBE_MACHINE, .applies = is_of_machine},
    {&deletion_link, NULL, "See what holds it.", "kubectl -n {namespace} describe cluster {cluster}"},

    {&release_link, REASON(CleanedUp)},
    {&release_link, REASON(CleaningUp)},
    {&release_link, REASON(GivenUp)},
    {&release_link, REASON(RebootRequired), "Reboot the host.", "systemctl reboot", ON_HOST},
    {&release_link, NULL, "Bring the host back, or mend what fails there. If it cannot be saved, give up on it.",
     "ferrulectl -n {namespace} release --force {host}"},
};
/* clang-format on */

static void set_name(StringMap *names, const char *placeholder, const char *name) {
    if (name && text_is_dns_subdomain(name))
        string_map_set(names, placeholder, name);
}

/* Only what is a plain name may enter a command, since a host chooses the name of its Node. */
static StringMap names_of(const Scene *scene) {
    StringMap names = {0};
    const Lease *lease = scene->facts->leader_leases.items;
    set_name(&names, "{controller}", lease ? lease->meta.namespace : CONTROLLER_NAMESPACE);
    set_name(&names, "{namespace}", scene->namespace);
    set_name(&names, "{cluster}", scene->cluster_name);
    if (scene->ferrule_machine)
        set_name(&names, "{ferrulemachine}", scene->ferrule_machine->meta.name);
    if (scene->host) {
        set_name(&names, "{host}", scene->host->meta.name);
        set_name(&names, "{node}", scene->report ? scene->report->status.node.name : scene->host->status.node_name);
    }
    if (scene->machine)
        set_name(&names, "{machine}", scene->machine->meta.name);
    if (scene->machine && scene->machine->spec.bootstrap_config) {
        const ContractRef *config = scene->machine->spec.bootstrap_config;
        AUTO(free) char *kind = text_lower(xstrdup(config->kind));
        set_name(&names, "{configkind}", kind);
        set_name(&names, "{config}", config->name);
    }
    return names;
}

/* NULL if a name is lacking. A placeholder is letters in braces, which no JSON is. */
static char *fill_in(const char *command, const Scene *scene) {
    AUTO(string_map_clear) StringMap names = names_of(scene);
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

static const Row *find_row(const ChainLink *link, const LinkKind *kind, const Scene *scene) {
    FOR_EACH_IN_ARRAY(row, rows)
        if (row->kind == kind && (!row->reason || streq(row->reason, link->reason)) &&
            (!row->applies || row->applies(scene)))
            return row;
    return NULL;
}

void remedy_suggest(ChainLink *link, const LinkKind *kind, const Scene *scene) {
    const Row *row = link->state == LINK_OK || link->state == LINK_SKIPPED ? NULL : find_row(link, kind, scene);
    if (!row || !row->advice)
        return;
    /* A free host's Node is in the controller's own cluster. */
    bool is_free = row->place == PLACE_WORKLOAD_CLUSTER && !scene->cluster_name;
    link->remedy = NEW(Remedy);
    *link->remedy =
        (Remedy){xstrdup(row->advice), fill_in(row->command, scene), is_free ? PLACE_MANAGEMENT_CLUSTER : row->place};
}
