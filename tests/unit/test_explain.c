#include "tests/unit/unit.h"

#include "cli/explain/advice.h"
#include "cli/explain/remedy.h"
#include "cli/explain/walk.h"

/* clang-format off */
/* A machine that runs, and all that belongs with it: one object of each kind. */
static const char healthy[] = "{"
    "'leases': {'metadata': {'name': 'ferrule-controller', 'namespace': 'system'},"
    "  'spec': {'holderIdentity': 'a', 'leaseDurationSeconds': 15, 'renewTime': '2026-01-01T11:59:50.000000Z'}},"
    "'clusters': {'metadata': {'name': 'prod'}, 'spec': {'controlPlaneRef': {'name': 'cp'}},"
    "  'status': {'initialization': {'infrastructureProvisioned': true}, 'conditions': ['InfrastructureReady']}},"
    "'machinedeployments': {'metadata': {'name': 'd'}, 'spec': {'clusterName': 'prod', 'replicas': 1},"
    "  'status': {'replicas': 1, 'upToDateReplicas': 1}},"
    "'machines': {'metadata': {'name': 'm', 'labels': {'" LABEL_DEPLOYMENT_NAME "': 'd'}},"
    "  'spec': {'clusterName': 'prod', 'bootstrap': {'dataSecretName': 'data'}, 'providerID': 'ferrule://metal/h',"
    "    'infrastructureRef': {'apiGroup': '" FERRULE_GROUP "', 'kind': 'FerruleMachine', 'name': 'fm'}},"
    "  'status': {'phase': 'Running', 'nodeRef': {'name': 'n'}, 'conditions':"
    "    ['Ready', 'BootstrapConfigReady', 'InfrastructureReady', 'NodeReady', 'Deleting']}},"
    "'ferrulemachines': {'metadata': {'name': 'fm', 'annotations': {'" ANNOTATION_ASSIGNMENT "': 'h/a1'},"
    "    'ownerReferences': [{'apiVersion': '" CAPI_API_VERSION "', 'kind': 'Machine', 'name': 'm'}]},"
    "  'spec': {'providerID': 'ferrule://metal/h'},"
    "  'status': {'hostRef': {'name': 'h'}, 'conditions': ['Ready', 'HostAssigned']}},"
    "'ferrulehosts': {'metadata': {'name': 'h'},"
    "  'spec': {'user': 'u', 'assignment': {'id': 'a1', 'machine': 'fm', 'cluster': 'prod'}},"
    "  'status': {'phase': 'Provisioned', 'nodeRef': {'name': 'n'}, 'providerID': 'ferrule://metal/h', 'conditions':"
    "    ['Approved', 'Connected', 'ChecksPassed', 'MachinePresent', 'Bootstrapped', 'NodeLinked', 'Released']}},"
    "'ferruleoperations': {'metadata': {'name': 'o'}, 'spec': {'reboot': {}},"
    "  'status': {'phase': 'Succeeded', 'conditions': ['Succeeded']}},"
    "'ferrulereports': {'metadata': {'name': 'h'}, 'status': {'node': {'name': 'n'}}}}";

#define DELETED "metadata.deletionTimestamp': '2026-01-01T11:00:00Z'"
#define PAUSED "metadata.annotations': {'" ANNOTATION_PAUSED "': ''}"
#define NO_NODE_REF "'machines.status.nodeRef': null"
#define RELEASING "'machines." DELETED ", 'ferrulehosts.spec.assignment.release': {'cleanup': 'Reset'}"
#define REBOOTING_SINCE(time) RELEASING ", 'ferrulereports.status.assignment.reason': 'Rebooting'," \
    "'ferrulehosts.status.conditions': [{'type': 'Approved', 'status': 'True'}, {'type': 'Released'," \
    "'status': 'False', 'reason': 'AwaitingHost', 'lastTransitionTime': '2026-01-01T" time ":00Z'}]"
#define RUNNING "'ferruleoperations.status.phase': 'Running'"
#define NO_HOST "'ferrulemachines:HostAssigned': 'NoHostFits'"
#define FREE "'ferrulehosts.spec.assignment': null"

static const struct {
    const char *subject;
    const char *changes; /* 'PATH': VALUE, or 'KIND:CONDITION': 'REASON' to make it False */
    const char *summary;
    const char *command;
    const char *advice;
} cases[] = {
    {"machine/m", "", "OK"},
    {"machine/fm", "", "OK"},
    {"host/h", "", "OK"},
    {"cluster/prod", "", "OK"},

    {"machine/m", "'leases.spec.renewTime': '2026-01-01T11:59:44Z'", "Broken controller ControllerDown",
     "kubectl -n system describe deployment ferrule-controller"},
    {"host/h", "'leases.spec.holderIdentity': null", "Broken controller ControllerDown"},
    {"host/h", "'leases.spec.renewTime': '1970-01-02T00:00:00Z', 'leaderSeenRenewing': true", "OK"},
    {"host/h", "'leases': null", "OK"},
    {"host/h", "'leases': null, 'ferrulehosts.metadata.generation': 2", "Broken controller ControllerDown",
     "kubectl -n ferrule-system describe deployment ferrule-controller"},
    {"machine/m", "'ferrulemachines.metadata.generation': 2", "Waiting controller NotObserved"},

    {"machine/m", "'clusters': null", "Broken cluster ClusterMissing"},
    {"machine/m", "'clusters.spec.paused': true", "OK"},
    {"machine/m", "'clusters.spec.paused': true, " NO_NODE_REF, "Broken cluster Paused",
     "kubectl -n metal patch cluster prod --type merge -p '{\"spec\":{\"paused\":false}}'"},
    {"machine/m", "'clusters." PAUSED ", " NO_NODE_REF, "Broken cluster PausedByAnnotation",
     "kubectl -n metal annotate cluster prod cluster.x-k8s.io/paused-"},
    {"machine/m", "'machines." PAUSED ", " NO_NODE_REF, "Broken machine PausedByAnnotation",
     "kubectl -n metal annotate machine m cluster.x-k8s.io/paused-"},
    {"cluster/prod", "'clusters.status': null", "Broken cluster NoMachineController"},
    {"cluster/prod", "'clusters.status': null, 'clusters.metadata.creationTimestamp': '2026-01-01T11:59:50Z'",
     "Waiting cluster NotObserved"},
    {"cluster/prod", "'clusters." DELETED ", 'machines': null", "Waiting deletion NotObserved"},
    {"machine/fm", "'machines': null", "Broken machine WaitingForMachine"},
    {"machine/m", "'ferrulemachines': null", "Broken machine InfrastructureMissing",
     "kubectl -n metal describe machine m"},
    {"machine/m", "'ferrulemachines." DELETED, "Broken deletion InfrastructureMissing",
     "kubectl -n metal delete machine m"},
    {"machine/m", "'machines.spec.infrastructureRef.kind': 'ToyMachine'", "Broken machine OtherProvider"},
    {"machine/m", "'ferrulemachines.metadata.ownerReferences': null, 'machines:InfrastructureReady': 'Owned'",
     "Broken machine Owned"},
    {"machine/m", "'machines:BootstrapConfigReady': 'NotReady', " NO_NODE_REF ","
     "'machines.spec.bootstrap': {'configRef': {'kind': 'KubeadmConfig', 'name': 'c'}}",
     "Waiting bootstrap-data NotReady", "kubectl -n metal describe kubeadmconfig c"},
    {"machine/m", "'machines.spec.bootstrap.dataSecretName': '', 'ferrulemachines.spec.adopt': true", "OK"},
    {"cluster/prod", "'ferrulemachines:HostAssigned': 'NoHostFits'", "Broken host-choice NoHostFits",
     "ferrulectl -n metal hosts -o wide", "Add or free a host, or ask for less in the FerruleMachine."},
    {"md/d", "", "OK"},
    {"md/d", NO_HOST, "Broken host-choice NoHostFits", "ferrulectl -n metal hosts -o wide"},
    {"md/d", NO_HOST ", 'machines.metadata.labels': null", "OK"},
    {"md/d", NO_HOST ", 'machinedeployments.status.replicas': 2", "Broken host-choice NoHostFits",
     "kubectl -n metal patch machinedeployment d --type merge -p " ROLLING_UPDATE("\"maxSurge\":0,\"maxUnavailable\":1")},
    {"cluster/prod", NO_HOST ", 'machines.metadata.labels': {'" LABEL_CONTROL_PLANE "': ''},"
     "'clusters.status.controlPlane': {'desiredReplicas': 3, 'replicas': 4}", "Broken host-choice NoHostFits",
     "kubectl -n metal patch kubeadmcontrolplane cp --type merge -p " ROLLING_UPDATE("\"maxSurge\":0")},
    {"md/d", "'machinedeployments.status.upToDateReplicas': 0", "Waiting rollout RollingOut"},
    {"md/d", "'machinedeployments.spec': {'clusterName': 'prod', 'paused': true}", "Broken rollout RolloutPaused"},
    {"md/d", "'clusters': null", "Broken cluster ClusterMissing"},
    {"machine/m", "'ferrulemachines:HostAssigned': 'BackingOff'", "Broken host-choice BackingOff", "(NULL)"},
    {"machine/m", "'ferrulehosts.spec.assignment.id': 'another'", "Waiting host-choice NotObserved"},

    {"host/h", "'ferrulehosts:Connected': 'HeartbeatLost', 'ferrulehosts:NodeLinked': 'NodeDeleted'",
     "Broken heartbeat HeartbeatLost", "ferrulectl status"},
    {"host/h", "'ferrulehosts:Connected': 'HeartbeatLost', 'ferrulehosts:Bootstrapped': 'AgentLost',"
     "'ferrulehosts.status.phase': 'Failed'", "Broken bootstrap AgentLost", "kubectl -n metal delete machine m"},
    {"host/h", "'ferrulehosts:ChecksPassed': 'CheckFailed',"
     "'ferrulereports.status.checks': [{'name': 'hardware-drift', 'result': 'Fail'}]", "Broken checks CheckFailed",
     "ferrulectl -n metal accept h"},
    {"host/h", "'ferrulehosts:Bootstrapped': 'AReasonOfTomorrow'", "Waiting bootstrap AReasonOfTomorrow",
     "ferrulectl -n metal wait host/h", "Follow the host's progress."},
    {"host/h", "'ferrulehosts:Bootstrapped': 'NodeLeftOver'", "Waiting bootstrap NodeLeftOver",
     "ferrulectl -n metal wait host/h"},
    {"host/h", "'ferrulehosts:NodeLinked': 'NodeNotFound'", "Waiting node NodeNotFound"},
    {"host/h", "'ferrulehosts:NodeLinked': 'NodeNotFound', 'ferrulehosts.status.phase': 'Available', " FREE, "OK"},
    {"host/h", "'ferrulehosts:NodeLinked': 'NodeNotFound', 'ferrulehosts.status.phase': 'InUse', " FREE,
     "Broken node NodeNotFound"},
    {"host/h", "'ferrulehosts:NodeLinked': 'BootIDMismatch'", "Broken node BootIDMismatch", "kubectl delete node n"},
    {"host/h", "'ferrulehosts:NodeLinked': 'BootIDMismatch', 'ferrulereports.status.node.name': 'n; reboot'",
     "Broken node BootIDMismatch", "(NULL)"},
    {"host/h", "'ferrulehosts:NodeLinked': 'BootIDMismatch', 'ferrulereports.status.node.name': '--all'",
     "Broken node BootIDMismatch", "(NULL)"},

    {"machine/m", "'ferrulemachines.spec.providerID': 'ferrule:///metal/h'", "Broken provider-id ProviderIDMismatch",
     "kubectl -n metal delete machine m"},
    {"machine/m", "'machines.spec.providerID': null", "Waiting provider-id ProviderIDNotCopied"},
    {"machine/m", "'machines.status.nodeRef.name': 'old'", "Broken node-ref NodeRefOutdated"},
    {"machine/m", NO_NODE_REF ", 'machines:NodeReady': 'DuplicateProviderID'", "Broken node-ref DuplicateProviderID"},
    {"machine/m", NO_NODE_REF ", 'secrets.metadata.name': 'prod-kubeconfig'", "Broken node-ref KubeconfigUnlabelled",
     "kubectl -n metal label --overwrite secret prod-kubeconfig cluster.x-k8s.io/cluster-name=prod"},
    {"machine/m", "'machines:Ready': 'NotReady', 'machines:NodeReady': 'NodeNotReady'", "Broken readiness NodeNotReady"},

    {"machine/m", "'machines." DELETED ", 'ferrulemachines': null", "Waiting deletion Linked"},
    {"machine/m", RELEASING ", 'ferrulehosts:Released': 'CleaningUp'", "Waiting release CleaningUp", "(NULL)"},
    {"host/h", "'machines." DELETED ", 'machines:Deleting': 'DrainingNode'", "Waiting deletion DrainingNode",
     "kubectl -n metal describe machine m", "Make room in the disruption budget, or set a limit. See what holds the Machine."},
    {"host/h", RELEASING ", 'ferrulehosts:Connected': 'HeartbeatLost', 'ferrulehosts:Released': 'AwaitingHost'",
     "Broken release AwaitingHost", "ferrulectl -n metal release --force h"},
    {"host/h", REBOOTING_SINCE("11:50"), "Waiting release AwaitingHost", "ferrulectl -n metal wait host/h"},
    {"host/h", REBOOTING_SINCE("11:40"), "Broken release AwaitingHost", "ferrulectl -n metal release --force h"},

    {"operation/o", "", "OK"},
    {"operation/o", RUNNING ", 'ferruleoperations.metadata.generation': 1", "Waiting controller NotObserved"},
    {"operation/o", RUNNING ", 'ferruleoperations.spec.suspend': true", "Broken operation Suspended",
     "kubectl -n metal patch ferruleoperation o --type merge -p '{\"spec\":{\"suspend\":false}}'"},
    {"operation/o", "'ferruleoperations.status.phase': 'Failed', 'ferruleoperations:Succeeded': 'NoHostsSelected'",
     "Broken operation NoHostsSelected", "kubectl -n metal get ferrulehosts --show-labels"},
    {"operation/o", RUNNING ", 'ferruleoperations.status.hosts': [{'name': 'h', 'phase': 'Running',"
     "'reason': 'WaitingForNode'}]", "Waiting hosts WaitingForNode", "ferrulectl -n metal logs h -u kubelet"},
    {"operation/o", RUNNING ", 'ferruleoperations.status.failed': 1, 'ferruleoperations.status.hosts':"
     "[{'name': 'g', 'phase': 'Running'}, {'name': 'h', 'phase': 'Failed', 'reason': 'TimedOut'}]",
     "Broken hosts TimedOut", "ferrulectl -n metal explain host/h"},
    {"host/h", "'ferrulehosts.status.drain': {'message': 'a pod remains'}", "Waiting drain DrainingNode"},
    {"host/h", "'ferrulehosts.status.drain.done': true, 'ferrulereports.status.redirect.reason': 'Any'", "OK"},
};
/* clang-format on */

static void make_false(json_t *conditions, const char *type, json_t *reason) {
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        json_t *condition = json_array_get(conditions, i);
        if (streq(json_text_at(condition, "type"), type))
            json_object_update_new(condition, json_pack("{s:s, s:O}", "status", "False", "reason", reason));
    }
}

static Facts facts_with(const char *changes) {
    json_auto_t *all = json_from(healthy);
    const char *key;
    json_t *value;
    json_object_foreach(all, key, value) {
        json_t *conditions = json_at(value, "status.conditions");
        for (size_t i = 0; i < json_array_size(conditions); i++)
            json_array_set_new(conditions, i,
                               json_pack("{s:O, s:s, s:s, s:s}", "type", json_array_get(conditions, i), "status",
                                         "True", "reason", "Linked", "message", "As it says.\033[2J"));
    }

    AUTO(free) char *text = xasprintf("{%s}", changes);
    json_auto_t *edits = json_from(text);
    json_object_foreach(edits, key, value) {
        const char *colon = strchr(key, ':');
        AUTO(free) char *path = colon ? xasprintf("%.*s.status.conditions", (int)(colon - key), key) : NULL;
        colon ? make_false(json_at(all, path), colon + 1, value) : json_put_at(all, key, json_incref(value));
    }

    json_auto_t *lists = json_pack("{s:s}", "now", "2026-01-01T12:00:00Z");
    json_object_foreach(all, key, value)
        json_object_set_new(lists, key, json_pack(json_is_object(value) ? "[O]" : "O", value));
    Facts facts = {0};
    assert_int_equal(schema_decode(&facts_schema, lists, &facts, NULL), 0);
    return facts;
}

static Explanation explain(const Facts *facts, const char *what) {
    Subject subject;
    Explanation explanation = {0};
    assert_int_equal(subject_parse(&what, 1, &subject, NULL), 0);
    subject.namespace = "metal";
    assert_int_equal(explain_walk(facts, &subject, &explanation, NULL), 0);
    return explanation;
}

TEST(a_chain_stops_at_its_first_obstacle) {
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(facts_clear) Facts facts = facts_with(each->changes);
        AUTO(explanation_clear) Explanation explanation = explain(&facts, each->subject);
        const Finding *stop = explanation_obstacle(&explanation);
        const char *mark = finding_state_names[explanation.state];
        AUTO(free) char *summary = stop ? xasprintf("%s %s %s", mark, stop->name, stop->reason) : xstrdup(mark);
        if (!streq(summary, each->summary))
            fail_msg("%s with {%s} is \"%s\", not \"%s\"", each->subject, each->changes, summary, each->summary);
        if (stop && each->command)
            assert_text(stop->remedy->command, each->command);
        if (stop && each->advice)
            assert_text(stop->remedy->advice, each->advice);
        FOR_EACH(finding, &explanation.findings) {
            assert_int_equal(finding->state == FINDING_NOT_REACHED, stop && finding > stop);
            assert_null(strchr(finding->message ?: "", '\033'));
        }
    }
}

TEST(every_placeholder_of_a_command_is_known) {
    AUTO(facts_clear) Facts facts = facts_with("");
    const Related related = related_to(&facts, &(Subject){SUBJECT_MACHINE, "metal", "m"});
    for (const ReasonRow *row = reason_rows; row->section; row++) {
        AUTO(free) char *command = remedy_fill_in(row->advice.command ?: "", &related);
        if (!command)
            fail_msg("%s", row->advice.command);
    }
}

TEST(values_that_disagree_are_shown) {
    AUTO(facts_clear) Facts facts = facts_with("'ferrulemachines.spec.providerID': 'ferrule:///metal/h'");
    AUTO(explanation_clear) Explanation explanation = explain(&facts, "machine/m");
    const Finding *stop = explanation_obstacle(&explanation);
    assert_text(stop->values.items[0].value, "ferrule://metal/h");
    assert_text(stop->values.items[1].value, "ferrule:///metal/h");
}

TEST(a_cluster_is_explained_by_its_control_plane_first) {
    AUTO(facts_clear) Facts facts = facts_with("'ferrulemachines': null");
    Machine *second = LIST_APPEND(&facts.machines);
    schema_copy(&machine_schema, facts.machines.items, second);
    string_set(&second->meta.name, "master");
    string_map_set(&second->meta.labels, LABEL_CONTROL_PLANE, "");

    AUTO(explanation_clear) Explanation explanation = explain(&facts, "cluster/prod");
    assert_text(explanation.machine, "master");
    assert_int_equal(explanation.stuck_machines.count, 2);
}

TEST(subjects_are_spelt_as_kubectl_spells_them) {
    static const struct {
        const char *arguments[2];
        int type;
    } spellings[] = {
        {{"x"}, SUBJECT_HOST},
        {{"fh/x"}, SUBJECT_HOST},
        {{"Machine", "x"}, SUBJECT_MACHINE},
        {{"cluster.cluster.x-k8s.io/x"}, SUBJECT_CLUSTER},
        {{"node/x"}, -1},
        {{"host/"}, -1},
        {{"host/a/b"}, -1},
        {{"host/x", "host/y"}, -1},
    };
    FOR_EACH_IN_ARRAY(each, spellings) {
        Subject subject;
        int r = subject_parse(each->arguments, each->arguments[1] ? 2 : 1, &subject, NULL);
        assert_int_equal(r < 0 ? -1 : (int)subject.type, each->type);
        assert_true(r < 0 || streq(subject.name, "x"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_stops_at_its_first_obstacle),
        cmocka_unit_test(every_placeholder_of_a_command_is_known),
        cmocka_unit_test(values_that_disagree_are_shown),
        cmocka_unit_test(a_cluster_is_explained_by_its_control_plane_first),
        cmocka_unit_test(subjects_are_spelt_as_kubectl_spells_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
