/* The built-in controller's decision about a Machine, one moment in each row: above all, those that are hard to bring
 * about on a real API server. */
#include "tests/unit/unit.h"

#include "controller/machine/machine_decide.h"
#include "controller/machine/node_ref.h"
#include "lib/base/buffer.h"

#define NOW "2026-01-01T01:00:00Z"
#define EARLIER "2026-01-01T00:59:00Z"
#define OWNER(kind, name, uid) \
    "'ownerReferences': [{'apiVersion': 'cluster.x-k8s.io/v1beta2', 'kind': '" kind "', 'name': '" name \
    "', 'uid': '" uid "', 'controller': true}]"
#define IN_CLUSTER "'labels': {'" LABEL_CLUSTER_NAME "': 'c'}"
#define DELETED(more) "'metadata': {'deletionTimestamp': '" EARLIER "'" more "}"
#define ANNOTATED(key) "'annotations': {'" key "': ''}"
#define LIMIT(name, seconds) ", 'spec': {'deletion': {'" name "TimeoutSeconds': " #seconds "}}"
#define WAS_HEALTHY "'status': {'conditions': [{'type': 'NodeHealthy', 'status': 'True', 'reason': 'NodeHealthy'}]}"

/* clang-format off */
static const char running_machine[] =
    "{'metadata': {'name': 'm', 'namespace': 'ns', 'uid': 'm1', 'generation': 1, " IN_CLUSTER ", "
    "              'finalizers': ['machine.cluster.x-k8s.io'], 'ownerReferences': [{'kind': 'Cluster', 'uid': 'c1'}]},"
    " 'spec': {'clusterName': 'c', 'providerID': 'toy://m', 'bootstrap': {'dataSecretName': 'data'},"
    "          'infrastructureRef': {'apiGroup': 'g', 'kind': 'Toy', 'name': 't'}},"
    " 'status': {'phase': 'Running', 'lastUpdated': '" EARLIER "', 'nodeRef': {'name': 'n'},"
    "            'initialization': {'infrastructureProvisioned': true}}}";
static const char provisioned_toy[] =
    "{'kind': 'Toy', 'metadata': {'name': 't', 'namespace': 'ns', " IN_CLUSTER ", " OWNER("Machine", "m", "m1") "},"
    " 'spec': {'providerID': 'toy://m'}, 'status': {'initialization': {'provisioned': true}}}";
/* clang-format on */
static const char linked_node[] =
    "{'metadata': {'name': 'n', 'annotations': {'cluster.x-k8s.io/machine': 'm', 'cluster.x-k8s.io/cluster-name': 'c', "
    "'cluster.x-k8s.io/cluster-namespace': 'ns', 'cluster.x-k8s.io/labels-from-machine': '', "
    "'cluster.x-k8s.io/annotations-from-machine': ''}}}";

/* The JSON pieces are the members of an object, and are laid over the three above. */
typedef struct MachineMoment {
    const char *title;
    const char *machine, *toy, *node, *cluster;
    ReferenceState toy_state; /* if it is not usable */
    Usec outage;
    bool connecting, has_rival, node_write_failed, control_plane_remains, namespace_terminating;

    const char *steps; /* in order */
    const char *type, *reason;
    const char *writes; /* a part of what is written */
    Usec again_after;
} MachineMoment;

#define DRAINED \
    DELETED(", 'annotations': {'machine.cluster.x-k8s.io/exclude-node-draining': '', " \
            "'machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach': ''}")
#define STATUS "patch Machine/status"
#define RELEASED "get Toy, patch Machine"

static const MachineMoment moments[] = {
    {"lastUpdated stays with the phase", .steps = STATUS},
    {"and moves with it", "'status': {'phase': 'Provisioned'}", .steps = STATUS, .writes = "\"lastUpdated\":\"" NOW},
    {"nothing is said before a kind is listed", .toy_state = REFERENCE_LOADING, .steps = ""},
    {"nor before the Nodes are", .connecting = true, .steps = ""},
    {"the object is ours before its providerID is", "'spec': {'providerID': null}",
     "'metadata': {'ownerReferences': []}", .steps = "patch Toy, patch Machine, " STATUS,
     .writes = "\"observedGeneration\":2"},
    {"a MachineSet hands its object over", .toy = "'metadata': {" OWNER("MachineSet", "set", "s1") "}",
     .steps = "patch Toy, " STATUS, .writes = "Machine\",\"name\":\"m\",\"uid\":\"m1\""},
    {"a restore has changed the owner's UID", .toy = "'metadata': {" OWNER("Machine", "m", "m0") "}",
     .steps = "patch Toy, " STATUS,
     .writes = "\"ownerReferences\":[{\"apiVersion\":\"cluster.x-k8s.io/v1beta2\","
               "\"kind\":\"Machine\",\"name\":\"m\",\"uid\":\"m1\""},
    {"any other controller keeps it", .toy = "'metadata': {" OWNER("Pool", "p", "p1") "}", .steps = STATUS,
     "InfrastructureReady", "ObjectOwnedByAnother"},
    {"a version gets its v first", "'spec': {'version': '1.34.3'}", "'metadata': {'ownerReferences': []}",
     .steps = "patch Machine, patch Toy, " STATUS, .writes = "v1.34.3"},
    {"no bootstrap at all", "'spec': {'bootstrap': {'dataSecretName': null}}", .steps = STATUS, "BootstrapConfigReady",
     "BootstrapNotSet"},
    {"a moved Machine gets no finalizer back",
     "'metadata': {'finalizers': [], " ANNOTATED(ANNOTATION_DELETE_FOR_MOVE) "}", .cluster = "'spec': {'paused': true}",
     .steps = STATUS, "Paused", "Paused"},
    {"an interruptible machine says so on its Node", .toy = "'status': {'interruptible': true}",
     .steps = STATUS ", patch Node", .writes = "\"cluster.x-k8s.io/interruptible\":\"\""},
    {"a Machine without infrastructure claims no Node", .node = "'metadata': {'annotations': null}",
     .toy_state = REFERENCE_MISSING, .steps = STATUS},
    {"a failed health check counts", "'status': {'conditions': [{'type': 'HealthCheckSucceeded', 'status': 'False'}]}",
     .steps = STATUS, "Ready", "NotReady"},
    {"a short outage changes nothing", WAS_HEALTHY, .outage = MINUTES(4), .steps = STATUS, "NodeHealthy", "NodeHealthy",
     .again_after = MINUTES(1)},
    {"a long one does", WAS_HEALTHY, .outage = MINUTES(5), .steps = STATUS, "NodeHealthy", "ConnectionDown"},

    {"a drain starts with a cordon", DELETED(""), .steps = STATUS ", patch Node", "Deleting", "DrainingNode",
     "\"nodeDrainStartTime\":\"" NOW},
    {"and waits until the pods are known", DELETED(""), .node = "'spec': {'unschedulable': true}", .steps = STATUS,
     "Deleting", "DrainingNode"},
    {"its limit counts from its start",
     DELETED("") LIMIT("nodeDrain", 61) ", 'status': {'deletion': {'nodeDrainStartTime': '" EARLIER "'}}",
     .outage = MINUTES(9), .steps = STATUS, "Deleting", "DrainingNode", .again_after = SECONDS(1)},
    {"then the volumes' begins",
     DELETED("") LIMIT("nodeDrain", 60) ", 'status': {'deletion': {'nodeDrainStartTime': '" EARLIER "'}}",
     .steps = STATUS, "Deleting", "WaitingForVolumeDetach", "\"waitForNodeVolumeDetachStartTime\":\"" NOW},
    {"a Node that joined at the last moment is drained",
     DELETED("") ", 'spec': {'providerID': null}, 'status': {'nodeRef': null, 'initialization': null}",
     "'status': null", .steps = STATUS ", patch Node", "Deleting", "DrainingNode"},
    {"one of several control-plane Machines is drained", DELETED(", 'labels': {'" LABEL_CONTROL_PLANE "': ''}"),
     .control_plane_remains = true, .steps = STATUS ", patch Node"},
    {"the last is not", DELETED(", 'labels': {'" LABEL_CONTROL_PLANE "': ''}"), .steps = STATUS ", delete Toy"},
    {"nor any whose namespace is going", DELETED(""), .namespace_terminating = true, .steps = STATUS ", delete Toy"},
    {"a Node that serves another Machine is not drained", DELETED(""), .has_rival = true,
     .steps = STATUS ", delete Toy"},
    {"nor deleted", DELETED(""), .toy_state = REFERENCE_MISSING, .has_rival = true, .steps = STATUS ", " RELEASED},
    {"a Node is drained though its infrastructure is going too", DELETED(""), DELETED(""),
     .steps = STATUS ", patch Node", "Deleting", "DrainingNode"},
    {"an absence is confirmed before the Node goes", DRAINED, .toy_state = REFERENCE_MISSING,
     .steps = STATUS ", get Toy, delete Node, patch Machine", .writes = "\"finalizers\":[]"},
    {"an object that cannot be seen may still exist", DELETED(", " ANNOTATED(ANNOTATION_KEEP_NODE)),
     .toy_state = REFERENCE_UNREADABLE, .steps = STATUS, "Deleting", "WaitingForInfrastructureDeletion"},
    {"a Node that will not go is given up on", DRAINED, .toy_state = REFERENCE_MISSING, .node_write_failed = true,
     .steps = STATUS ", get Toy, create Event, patch Machine"},
    {"unless there is no limit", DRAINED LIMIT("nodeDeletion", 0), .toy_state = REFERENCE_MISSING,
     .node_write_failed = true, .steps = STATUS ", get Toy, delete Node", "Deleting", "DeletingNode"},
    {"a paused deletion waits", DELETED(", " ANNOTATED(ANNOTATION_PAUSED)), .steps = STATUS, "Paused", "Paused"},
    {"what only others hold is left alone", DELETED(", 'finalizers': ['another']"), .steps = ""},
};

static void *object_from(const Schema *schema, const char *basis, const char *changes) {
    void *object = xcalloc(1, schema->size);
    decode_overlaid(schema, basis, changes, object);
    return object;
}

static char *describe_steps(const Plan *plan) {
    static const char *const verbs[KUBE_VERB_COUNT] = {
        [KUBE_GET] = "get", [KUBE_CREATE] = "create", [KUBE_MERGE_PATCH] = "patch", [KUBE_DELETE] = "delete"};
    AUTO(string_list_clear) StringList steps = {0};
    FOR_EACH(step, &plan->steps)
        string_list_take(&steps, xasprintf("%s %s%s%s", verbs[step->verb], step->kind->name,
                                           step->subresource ? "/" : "", step->subresource ?: ""));
    return string_list_join(&steps, ", ");
}

static void check_plan(const MachineMoment *moment, const Machine *machine, const Plan *plan) {
    assert_owned_text(describe_steps(plan), moment->steps);
    assert_int_equal(plan->again_after, moment->again_after);

    AUTO(buffer_clear) Buffer written = {0};
    AUTO(machine_status_clear) MachineStatus status = {0};
    FOR_EACH(step, &plan->steps) {
        AUTO(free) char *text = step->body ? json_to_text(step->body) : NULL;
        buffer_append_text(&written, text ?: "");
        if (step->subresource)
            assert_int_equal(schema_decode(&machine_status_schema, json_at(step->body, "status"), &status, NULL), 0);
    }
    assert_contains(buffer_text(&written), moment->writes ?: "");
    if (status.phase == machine->status.phase)
        assert_int_equal(status.last_updated.seconds, machine->status.last_updated.seconds);
    if (moment->type) {
        const Condition *condition = conditions_find(&status.conditions, moment->type);
        assert_text(condition ? condition->reason : NULL, moment->reason);
    }
}

static void check_moment(void **state) {
    const MachineMoment *moment = *state;
    Machine *machine = object_from(&machine_schema, running_machine, moment->machine);
    Cluster *cluster = object_from(&cluster_schema, "{'metadata': {'name': 'c', 'uid': 'c1'}}", moment->cluster);
    Node *node = object_from(&node_schema, linked_node, moment->node);
    ObjectMeta *crd =
        object_from(&object_meta_schema, "{'name': 'toys.g', 'labels': {'" LABEL_CONTRACT "': 'v1'}}", NULL);
    AUTO(contract_kind_clear) ContractKind toy_kind = {0};
    assert_true(contract_kind_from_crd(crd, &machine->spec.infrastructure, &toy_kind));
    ProviderObject *toy = object_from(toy_kind.kind.schema, provisioned_toy, moment->toy);

    char forbidden[] = "forbidden";
    PlanFailure failure = {&node_kind, NULL, node->meta.name, 403, forbidden};
    const PlanFailures failures = {&failure, moment->node_write_failed};
    MachineView view = {
        .failures = &failures,
        .machine = machine,
        .cluster = cluster,
        .infrastructure = {"spec.infrastructureRef", &machine->spec.infrastructure,
                           moment->toy_state ?: REFERENCE_USABLE, crd->name, &toy_kind.kind,
                           moment->toy_state ? NULL : toy, "forbidden"},
        .namespace_terminating = moment->namespace_terminating,
        .control_plane_remains = moment->control_plane_remains,
        .workload = {"ns/c", moment->connecting, moment->outage ? "timed out" : NULL, moment->outage},
        .rival = moment->has_rival ? &(Machine){.meta = machine->meta} : NULL,
    };
    assert_true(timestamp_parse(NOW, &view.now));
    reference_check_owner(&view.infrastructure, &(Claimant){&machine_kind, &machine->meta, cluster}, &failures);
    const void *match = node;
    view.nodes = (KubeObjects){&match, !moment->outage && machine_decide_node_key(&view)};
    view.node = node_ref_pick(machine, &view.nodes);

    AUTO(plan_clear) Plan plan = {0};
    machine_decide(&view, &plan);
    check_plan(moment, machine, &plan);

    schema_free(toy_kind.kind.schema, toy);
    schema_free(&object_meta_schema, crd);
    schema_free(&node_schema, node);
    schema_free(&cluster_schema, cluster);
    schema_free(&machine_schema, machine);
}

int main(void) {
    struct CMUnitTest tests[ARRAY_SIZE(moments)];
    for (size_t i = 0; i < ARRAY_SIZE(moments); i++)
        tests[i] = (struct CMUnitTest){moments[i].title, check_moment, .initial_state = (void *)&moments[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
