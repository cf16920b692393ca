/* The life of an assigned host, one moment in each row. */
#include "tests/unit/unit.h"

#include "controller/host/decide.h"
#include "lib/api/names.h"

#define NOW "2026-01-01T01:00:00Z"
#define ORDER "'bootstrap': {'secretName': 'data', 'timeoutSeconds': 1800}"
#define RELEASE(fields) "'release': {" fields "}"
#define AGENT(state) "'assignment': {'id': 'a1', 'state': '" state "'}"
#define MARKS(id) \
    "'metadata': {'name': 'n01', 'annotations': {'" ANNOTATION_HOST "': 'ns/n01', '" ANNOTATION_ASSIGNMENT \
    "': 'n01/" id "'}}"
#define BOOT(id) "'status': {'nodeInfo': {'bootID': '" id "'}}"
#define CLAIMED "'claimTime': '2026-01-01T00:30:00Z'"
#define CREATED(time) "'metadata': {'creationTimestamp': '2026-01-01T" time "Z'}, " BOOT("boot")
#define SINCE(type, status, time) \
    "'conditions': [{'type': '" type "', 'status': '" status "', 'reason': 'R', 'lastTransitionTime': '" time "'}]"
#define LINK_WAS(reason) \
    "'status': {'assignmentID': 'a1', 'conditions': [{'type': 'NodeLinked', 'status': 'False', 'reason': '" reason \
    "'}]}"

/* The JSON pieces are the members of an object, and are laid over a connected host with the assignment a1. */
typedef struct HostMoment {
    const char *title;
    const char *assignment;
    const char *host;
    const char *report;
    const char *node; /* NULL: there is none */
    bool free_host, machine_missing, silent;
    NodeVisibility sight;
    int64_t clock_lead_seconds;

    const char *phase;
    const char *type, *reason; /* of one condition */
    bool may_read_secret;
    const char *node_write; /* NULL, "delete", or a part of the patch */
    const char *host_patch; /* NULL, or the whole of it */
} HostMoment;

static const HostMoment moments[] = {
    {"the Secret is granted", ORDER, .phase = "Provisioning", "Bootstrapped", "AwaitingAgent", true},
    {"but not on the assignment's word alone", ORDER, .machine_missing = true, .phase = "Provisioning", "Bootstrapped",
     "DataWithheld"},
    {"nor before we have looked for an old Node", ORDER, .sight = NODES_CONNECTING, .phase = "Provisioning",
     "Bootstrapped", "CheckingForOldNode"},
    {"a first control plane has no cluster to look in", ORDER, .sight = NODES_UNREACHABLE, .phase = "Provisioning",
     "Bootstrapped", "AwaitingAgent", true},
    {"a foreign Node of that name is in the way", ORDER, .node = BOOT("old"), .phase = "Provisioning", "Bootstrapped",
     "NodeNameInUse"},
    {"our own old Node is deleted", ORDER, .node = MARKS("a0"), .phase = "Provisioning", "Bootstrapped",
     "DeletingOldNode", .node_write = "delete"},
    {"but never under a kubelet", ORDER, .report = "'node': {'joined': true}", .node = MARKS("a0"),
     .phase = "Provisioning", "Bootstrapped", "NodeNameInUse"},
    {"nor one that is newer than the report", ORDER, .node = MARKS("a1"), .phase = "Provisioning", "Bootstrapped",
     "NodeNameInUse"},
    {"the Node of an assignment that is still held is not called stale", ORDER,
     .report = "'assignment': {'id': 'a1', 'state': 'Waiting', 'reason': 'AnotherAssignmentHeld'}", .node = MARKS("a0"),
     .phase = "Provisioning", "Bootstrapped", "AnotherAssignmentHeld"},
    {"a backup brings back what the host has released",
     .report = "'assignment': {'id': 'a1', 'state': 'Failed', 'reason': 'AlreadyReleased'}", .phase = "Failed",
     "Bootstrapped", "AlreadyReleased"},
    {"and a damaged record does not hide that",
     .report = "'assignment': {'id': 'a1', 'state': 'Failed', 'reason': 'RecordDamaged'}", .phase = "Failed",
     "Bootstrapped", "RecordDamaged"},
    {"a running Node outlives its host's records",
     .report = "'assignment': {'id': 'a1', 'state': 'Failed', 'reason': 'RecordMissing'}, 'node': {'joined': true}",
     .node = MARKS("a1") ", 'spec': {'providerID': 'ferrule://ns/n01'}", .phase = "Provisioned", "Bootstrapped",
     "Bootstrapped"},
    {"another assignment's success is not ours", ORDER, .report = "'assignment': {'id': 'a0', 'state': 'Succeeded'}",
     .phase = "Provisioning", "Bootstrapped", "AwaitingAgent", true},
    {"a Node is marked early, and the host waits for bootstrap", ORDER, .report = AGENT("Running"),
     .node = BOOT("boot"), .phase = "Provisioning", "NodeLinked", "Linked", true,
     "\"providerID\":\"ferrule://ns/n01\""},
    {"success ends the order", ORDER, .report = AGENT("Succeeded"), .phase = "Provisioning", "Ready", "NodeNotFound",
     .host_patch =
         "{'spec': {'assignment': {'bootstrap': null}}, 'metadata': {'annotations': {'" ANNOTATION_FAILED_BOOTSTRAP
         "': null}}}"},
    {"so does failure, which is noted in the same write", ORDER,
     .report = "'assignment': {'id': 'a1', 'state': 'Failed', 'reason': 'not a reason'}", .phase = "Failed", "Ready",
     "BootstrapFailed",
     .host_patch =
         "{'spec': {'assignment': {'bootstrap': null}}, 'metadata': {'annotations': {'" ANNOTATION_FAILED_BOOTSTRAP
         "': 'a1'}}}"},
    {"and outlives status and report", .host = "'metadata': {'annotations': {'" ANNOTATION_FAILED_BOOTSTRAP "': 'a1'}}",
     .phase = "Failed", "Bootstrapped", "BootstrapFailed"},
    {"another key gets no data", ORDER ", 'user': 'old-key'", .phase = "Failed", "Bootstrapped", "UserChanged",
     .host_patch =
         "{'spec': {'assignment': {'bootstrap': null}}, 'metadata': {'annotations': {'" ANNOTATION_FAILED_BOOTSTRAP
         "': 'a1'}}}"},
    {"a silent agent has its time", ORDER, "'status': {" SINCE("Connected", "False", "2026-01-01T00:30:01Z") "}",
     AGENT("Running"), .silent = true, .phase = "Provisioning", "Ready", "HeartbeatLost", true},
    {"and no more", ORDER, "'status': {" SINCE("Connected", "False", "2026-01-01T00:30:00Z") "}", AGENT("Running"),
     .silent = true, .phase = "Failed", "Bootstrapped", "AgentLost",
     .host_patch =
         "{'spec': {'assignment': {'bootstrap': null}}, 'metadata': {'annotations': {'" ANNOTATION_FAILED_BOOTSTRAP
         "': 'a1'}}}"},
    {"a bootstrap links no Node that is older than its claim", CLAIMED, .node = CREATED("00:29:59"),
     .phase = "Provisioning", "NodeLinked", "NodeOlderThanAssignment"},
    {"but one of the same second", CLAIMED, .node = CREATED("00:30:00"), .phase = "Provisioned", "NodeLinked", "Linked",
     .node_write = "providerID"},
    {"or of a cluster whose clock is behind", CLAIMED, .node = CREATED("00:29:00"), .clock_lead_seconds = 90,
     .phase = "Provisioned", "NodeLinked", "Linked", .node_write = "providerID"},
    {"and an adoption does", CLAIMED ", 'adopt': true", .node = CREATED("00:00:00"), .phase = "Provisioned",
     "NodeLinked", "Linked", .node_write = "providerID"},
    {"nor does its release delete such a Node", CLAIMED ", " RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"),
     .node = CREATED("00:29:59"), .phase = "Releasing", "Released", "CleanedUp",
     .host_patch = "{'spec': {'assignment': null}}"},
    {"a working Node that a free host had linked is not deleted as its leftover", ORDER,
     .node =
         "'metadata': {'annotations': {'" ANNOTATION_HOST "': 'ns/n01'}}, 'status': {" SINCE("Ready", "True", NOW) "}",
     .phase = "Provisioning", "Bootstrapped", "NodeNameInUse"},
    {"another provider's ID is kept", .node = BOOT("boot") ", 'spec': {'providerID': 'k3s://n01'}",
     .phase = "Provisioned", "Ready", "Ready", .node_write = "\"n01/a1\""},
    {"the link needs no new proof after a move", .node = MARKS("a1") ", 'spec': {'providerID': 'ferrule://ns/n01'}",
     .phase = "Provisioned", "NodeLinked", "KubeletBehind"},
    {"another version shows", "'version': 'v1.34.3'",
     .node = "'status': {'nodeInfo': {'bootID': 'boot', 'kubeletVersion': 'v1.34.31'}}", .phase = "Provisioned",
     "KubeletVersionMatches", "VersionMismatch", .node_write = "providerID"},
    {"a cluster that is down unprovisions nothing",
     .host = "'status': {'phase': 'Provisioned', " SINCE("Bootstrapped", "True", NOW) "}", .sight = NODES_UNREACHABLE,
     .phase = "Provisioned", "NodeLinked", "ClusterUnreachable"},
    {"but an earlier assignment's phase does not count",
     .host = "'status': {'assignmentID': 'a0', 'phase': 'Provisioned', " SINCE("Bootstrapped", "True", NOW) "}",
     .sight = NODES_UNREACHABLE, .phase = "Provisioning", "NodeLinked", "ClusterUnreachable"},
    {"while a cluster connects, a wait that is over does not stand", ORDER, LINK_WAS("AwaitingBootstrap"),
     AGENT("Running"), .sight = NODES_CONNECTING, .phase = "Provisioning", "NodeLinked", "Connecting", true},
    {"nor does an earlier release", .host = LINK_WAS("HostReleased"), .sight = NODES_CONNECTING,
     .phase = "Provisioning", "NodeLinked", "Connecting"},
    {"but what was last seen there does", .host = LINK_WAS("NodeDeleted"), .sight = NODES_CONNECTING,
     .phase = "Provisioning", "NodeLinked", "NodeDeleted"},
    {"a link from before the claim does not count", "'adopt': true", "'status': {'phase': 'Provisioned'}",
     .phase = "Provisioning", "Bootstrapped", "Adopted"},
    {"an orphan is reported and left alone", .node = MARKS("a1") ", 'spec': {'providerID': 'ferrule://ns/n01'}",
     .machine_missing = true, .phase = "Provisioned", "MachinePresent", "MachineMissing"},
    {"a release waits for the host, and takes the Secret away", ORDER ", " RELEASE("'cleanup': 'Reset'"),
     .node = MARKS("a1"), .silent = true, .phase = "Releasing", "Ready", "AwaitingHost"},
    {"a failed cleanup", RELEASE("'cleanup': 'Reset'"), .report = AGENT("ReleaseFailed"), .phase = "Quarantined",
     "Released", "CleanupFailed"},
    {"the Node goes, and then the assignment", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"),
     .node = MARKS("a1"), .phase = "Releasing", "Released", "CleanedUp", .node_write = "delete",
     "{'spec': {'assignment': null}}"},
    {"also one that came too late to be linked", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"),
     .node = BOOT("boot"), .phase = "Releasing", "Released", "CleanedUp", .node_write = "delete",
     "{'spec': {'assignment': null}}"},
    {"which is marked before the cleanup's reboot takes the proof away", RELEASE("'cleanup': 'Reset'"),
     .report = AGENT("Releasing") ", 'node': {'joined': true}", .node = BOOT("boot"), .phase = "Releasing", "Released",
     "CleaningUp", .node_write = "/assignment\":"},
    {"unless it is a stranger's", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Releasing"), .node = BOOT("other"),
     .phase = "Releasing", "Released", "CleaningUp"},
    {"none is deleted under a kubelet", RELEASE("'cleanup': 'Reset'"),
     .report = AGENT("Released") ", 'node': {'joined': true}", .node = BOOT("boot"), .phase = "Releasing", "Released",
     "CleanedUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"not a stranger's of that name", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"), .node = BOOT("other"),
     .phase = "Releasing", "Released", "CleanedUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"not another assignment's Node", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"), .node = MARKS("a0"),
     .phase = "Releasing", "Released", "CleanedUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"not for None", RELEASE("'cleanup': 'None'"), .report = AGENT("Released"), .node = MARKS("a1"),
     .phase = "Releasing", "Released", "CleanedUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"not for a host that is given up on, which need not answer", RELEASE("'cleanup': 'GiveUp'"), .node = MARKS("a1"),
     .silent = true, .phase = "Releasing", "Released", "GivenUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"not when the cluster is going", RELEASE("'cleanup': 'Reset', 'keepNode': true"), .report = AGENT("Released"),
     .node = MARKS("a1"), .phase = "Releasing", "Released", "CleanedUp",
     .host_patch = "{'spec': {'assignment': null}}"},
    {"a cluster that is down is waited for", RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"),
     .sight = NODES_UNREACHABLE, .phase = "Releasing", "Released", "CleanedUp"},
    {"up to a deadline", RELEASE("'cleanup': 'Reset'"),
     "'status': {" SINCE("Released", "True", "2026-01-01T00:59:45Z") "}", AGENT("Released"), .sight = NODES_UNREACHABLE,
     .phase = "Releasing", "Released", "CleanedUp", .host_patch = "{'spec': {'assignment': null}}"},
    {"a Node that stayed behind does not hold the free host", .report = AGENT("Released"),
     .node = MARKS("a1") ", " BOOT("boot"), .free_host = true, .phase = "Available", "NodeLinked", "NodeLeftOver"},
    {"a host that was given up on is not claimable", .report = AGENT("Succeeded"), .free_host = true,
     .phase = "NotReady", "Ready", "NotCleanedUp"},
};

static const PlanStep *find_step(const Plan *plan, const KubeKind *kind, const char *subresource) {
    FOR_EACH(step, &plan->steps)
        if (step->type == STEP_WRITE && step->kind == kind && streq(step->subresource, subresource))
            return step;
    return NULL;
}

static void check_plan(const HostMoment *moment, const Plan *plan) {
    const PlanStep *status_step = find_step(plan, &host_kind, "status"), *role = find_step(plan, &role_kind, NULL);
    const PlanStep *node = find_step(plan, &node_kind, NULL), *host = find_step(plan, &host_kind, NULL);
    AUTO(host_status_clear) HostStatus status = {0};
    assert_int_equal(schema_decode(&host_status_schema, json_at(status_step->body, "status"), &status, NULL), 0);
    assert_text(status.assignment_id, moment->free_host ? NULL : "a1");
    assert_text(host_phase_names[status.phase], moment->phase);
    assert_int_equal(status.provisioned, status.phase == HOST_PHASE_PROVISIONED);
    assert_text(conditions_find(&status.conditions, moment->type)->reason, moment->reason);

    AUTO(free) char *rules = json_to_text(role->body);
    assert_int_equal(strstr(rules, "secrets") != NULL, moment->may_read_secret);

    assert_int_equal(node != NULL, moment->node_write != NULL);
    if (node && moment->node_write) {
        AUTO(free) char *write = node->verb == KUBE_DELETE ? xstrdup("delete") : json_to_text(node->body);
        assert_contains(write, moment->node_write);
        assert_text(node->workload, "ns/c");
        assert_true(!host || node < host);
    }
    assert_int_equal(host != NULL, moment->host_patch != NULL);
    if (host && moment->host_patch)
        assert_json(host->body, moment->host_patch);
}

static Plan decide(const HostMoment *moment) {
    json_auto_t *host_json =
        json_from("{'metadata': {'name': 'n01', 'namespace': 'ns', 'uid': 'u'}, 'spec': {'user': 'key'}}");
    if (!moment->free_host) {
        json_t *assignment =
            json_from("{'id': 'a1', 'machine': 'm', 'cluster': 'c', 'providerID': 'ferrule://ns/n01'}");
        lay_over(assignment, moment->assignment);
        json_put_at(host_json, "spec.assignment", assignment);
    }
    lay_over(host_json, moment->host);

    AUTO(host_clear) Host host = {0};
    AUTO(report_clear) Report report = {0};
    AUTO(node_clear) Node node = {0};
    Pass pass = {.failures = &(PlanFailures){0}};
    assert_true(timestamp_parse(NOW, &pass.now));
    assert_int_equal(schema_decode(&host_schema, host_json, &host, NULL), 0);
    decode_overlaid(&report_status_schema, "{'ready': true, 'bootID': 'boot', 'node': {'name': 'n01'}}", moment->report,
                    &report.status);
    decode_overlaid(&node_schema, "{'metadata': {'name': 'n01'}}", moment->node, &node);

    const HostView view = {
        .pass = &pass,
        .host = &host,
        .report = &report,
        .heartbeat.state = moment->silent ? HEARTBEAT_LOST : HEARTBEAT_ALIVE,
        .node_visibility = moment->sight,
        .node_problem = "it is down",
        .link = {&host, &report.status, "ns/c", moment->node ? &node : NULL, node.meta.annotations.count ? &node : NULL,
                 moment->clock_lead_seconds},
        .machine = moment->machine_missing ? MACHINE_MISSING : MACHINE_NAMES_SECRET,
        .version = host.spec.assignment ? host.spec.assignment->version : NULL,
    };
    Plan plan = {0};
    host_decide(&plan, &view);
    return plan;
}

static void run_moment(void **state) {
    AUTO(plan_clear) Plan plan = decide(*state);
    check_plan(*state, &plan);
}

#define STORED_BY_0_1_0(phase, more) \
    "'status': {'phase': '" phase \
    "', 'lastUpdated': '2026-01-01T00:00:00Z', " SINCE("Bootstrapped", "True", NOW) ", " more "}"

TEST(a_status_without_an_id_is_taken_over_whole) {
    static const struct {
        HostMoment moment;
        const char *kept;
    } rows[] = {
        {{.host = STORED_BY_0_1_0(
              "Provisioned",
              "'initialization': {'provisioned': true}, 'nodeRef': {'name': 'n01'}, 'providerID': 'k3s://n01'"),
          .report = "'node': {'joined': true}",
          .sight = NODES_CONNECTING},
         "'phase': 'Provisioned', 'initialization': {'provisioned': true}, 'nodeRef': {'name': 'n01'}, 'providerID': "
         "'k3s://n01'"},
        {{.host = STORED_BY_0_1_0(
              "Failed",
              "'lastFailure': {'assignmentID': 'a1', 'reason': 'R', 'count': 2}") ", 'metadata': {'annotations': "
                                                                                  "{'" ANNOTATION_FAILED_BOOTSTRAP
                                                                                  "': 'a1'}}",
          .report = AGENT("Failed")},
         "'phase': 'Failed', 'lastFailure': {'assignmentID': 'a1', 'reason': 'R', 'count': 2}"},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(plan_clear) Plan plan = decide(&row->moment);
        const json_t *written = json_at(find_step(&plan, &host_kind, "status")->body, "status");
        json_auto_t *expected = json_deep_copy(written);
        lay_over(expected, "'assignmentID': 'a1', 'lastUpdated': '2026-01-01T00:00:00Z'");
        lay_over(expected, row->kept);
        assert_true(json_equal(written, expected));
    }
}

#define APPROVED "'status': {" SINCE("Approved", "True", NOW) "}"
#define SUCCEEDS ORDER, .report = AGENT("Succeeded"), .node = BOOT("boot")
#define IS_RELEASED RELEASE("'cleanup': 'Reset'"), .report = AGENT("Released"), .node = MARKS("a1")

TEST(a_failed_write_blocks_only_what_rests_on_it) {
    static const struct {
        HostMoment moment;
        const KubeKind *kind;
        const char *subresource;
        const char *blocked;
    } rows[] = {
        {{"", SUCCEEDS, .host = APPROVED}, &role_kind, NULL, "RoleBinding"},
        {{"", SUCCEEDS}, &role_kind, NULL, "RoleBinding FerruleHost/status FerruleHost"},
        {{"", SUCCEEDS}, &node_kind, NULL, "FerruleHost/status FerruleHost Node/status"},
        {{"", SUCCEEDS}, &host_kind, "status", "FerruleHost"},
        {{"", SUCCEEDS}, &host_kind, NULL, ""},
        {{"", IS_RELEASED}, &host_kind, "status", "FerruleHost"},
        {{"", IS_RELEASED}, &node_kind, NULL, "FerruleHost"},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(plan_clear) Plan plan = decide(&row->moment);
        plan_skip_after(&plan, find_step(&plan, row->kind, row->subresource));
        AUTO(string_list_clear) StringList blocked = {0};
        FOR_EACH(step, &plan.steps)
            if (step->skipped && step->type == STEP_WRITE)
                string_list_take(&blocked, xasprintf("%s%s", step->kind->name, step->subresource ? "/status" : ""));
        assert_owned_text(string_list_join(&blocked, " "), row->blocked);
    }
}

int main(void) {
    struct CMUnitTest tests[2 + ARRAY_SIZE(moments)] = {
        cmocka_unit_test(a_status_without_an_id_is_taken_over_whole),
        cmocka_unit_test(a_failed_write_blocks_only_what_rests_on_it),
    };
    for (size_t i = 0; i < ARRAY_SIZE(moments); i++)
        tests[2 + i] = (struct CMUnitTest){moments[i].title, run_moment, .initial_state = (void *)&moments[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
