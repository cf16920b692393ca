/* The life of a FerruleMachine, one moment in each row; then FerruleClusters and templates. */
#include "tests/unit/unit.h"

#include "controller/provider/capacity.h"
#include "controller/provider/ferrule_cluster_decide.h"
#include "controller/provider/ferrule_machine_decide.h"
#include "lib/api/core.h"

#define NOW 1767229200 /* 2026-01-01T01:00:00Z */
#define DELETED "'deletionTimestamp': '2026-01-01T00:00:00Z'"
#define RECORD(more) \
    "'metadata': {'finalizers': ['" FERRULE_MACHINE_FINALIZER "'], " more "'annotations': {'" ANNOTATION_ASSIGNMENT \
    "': 'n01/a1'"
#define RECORDED RECORD("") "}}"
#define AT_VERSION(version) ", '" ANNOTATION_HOST_VERSION "': '" version "'}}"
#define GOING RECORD(DELETED ", ") "}}"
#define GOING_WITH(annotation) RECORD(DELETED ", ") ", '" annotation "': ''}}"
#define HOLDS(more) "'spec': {'assignment': {'id': 'a1', 'machine': 'm1'" more "}}"
#define RELEASED HOLDS(", 'release': {'cleanup': 'Reset'}")
#define ANOTHERS "'spec': {'assignment': {'id': 'b2', 'machine': 'm2'}}"
#define PHASE(phase, type) PHASE_UNDER("'a1'", phase, type)
#define PHASE_UNDER(id, phase, type) \
    "'status': {'assignmentID': " id ", 'phase': '" phase \
    "', 'providerID': 'k3s://n01', 'conditions': [{'type': '" type "', 'status': 'False', 'reason': 'Hosts'}]}"
#define RELEASE_BEGAN(time) \
    "'status': {'conditions': [{'type': 'Released', 'status': 'False', 'lastTransitionTime': '" time "'}]}"
#define DELETION_AT(reason, more) \
    "'metadata': {" DELETED more "}, 'status': {'conditions': [{'type': 'Deleting', 'reason': '" reason "'}]}"
#define DRAINED DELETION_AT("WaitingForInfrastructureDeletion", "")
#define IN_MAINTENANCE "'spec': {'maintenance': true, 'assignment': {'id': 'a1', 'machine': 'm1'}}"
#define SKIPS(value) "'metadata': {'annotations': {'" ANNOTATION_SKIP_REMEDIATION "': '" value "'}}"
#define HAD(more) ", 'status': {'resolved': {'id': 'a1', 'machine': 'm1', 'user': 'key'" more "}}"
#define AGENT_SAYS(state) "'status': {'assignment': {'id': 'a1', 'state': '" state "'}}"
#define CHECK_ALL "read:ns read:m1 read:c "

#define A_HOST(name) \
    "{'metadata': {'namespace': 'ns', 'name': '" name "', 'resourceVersion': '1'}, 'spec': {'user': 'key'}, " \
    "'status': {'phase': 'Available'}}"
#define INCAPABLE "'status': {'capabilities': []}"
#define A_REPORT \
    "{'metadata': {'annotations': {'" ANNOTATION_USER \
    "': 'key'}}, 'status': {'bootID': 'b', 'capabilities': ['bootstrap']}}"

/* The JSON pieces are laid over the machine m1, whose Machine and Cluster are ready, and the free host n01. The pool
 * offers n02. */
typedef struct FerruleMachineMoment {
    const char *title;
    const char *steps;  /* in order, without Events */
    const char *reason; /* of Ready, if a status is written */
    const char *self, *host;
    const char *written; /* a part of some write */
    const char *owner, *cluster, *report, *namespace;
    bool no_owner, no_cluster, no_host, empty_pool, claim_failed, provisioned;
} FerruleMachineMoment;

static const FerruleMachineMoment moments[] = {
    {"no owner", "status", "WaitingForMachine", .no_owner = true},
    {"no Cluster", "status", "WaitingForCluster", .no_cluster = true},
    {"no infrastructure", "status", "WaitingForClusterInfrastructure", .cluster = "'status': null"},
    {"no data", "status", "WaitingForBootstrapData", .owner = "'spec': {'bootstrap': null}"},
    {"its Machine is going", "status", "Deleting", .owner = "'metadata': {" DELETED "}"},
    {"a failure domain without a label", "status", "InvalidSpec", .owner = "'spec': {'failureDomain': 'a'}"},
    {"paused", "status", .cluster = "'spec': {'paused': true}", .written = "\"reason\":\"Paused\""},
    {"no host fits", "status", "NoHostFits", .empty_pool = true},
    {"the record comes before the claim", "write:m1 write:n02", .written = "\"n02/fresh\""},
    {"the claim orders the bootstrap", "write:m1 write:n02",
     .written = "\"bootstrap\":{\"secretName\":\"data\",\"timeoutSeconds\":1800}"},
    {"a named host", "write:m1 write:n01", .self = "'spec': {'hostName': 'n01'}"},
    {"a named host that is taken", "status", "NoHostFits", "'spec': {'hostName': 'n01'}", ANOTHERS},
    {"or that lacks the capability", "status", "NoHostFits", "'spec': {'hostName': 'n01'}", .report = INCAPABLE},

    {"after a crash the recorded host is claimed", "read:m1 write:n01", NULL, RECORDED, .written = "\"id\":\"a1\""},
    {"under a new ID, if the host has changed", "read:n01 write:m1 write:n01", NULL, RECORD("") AT_VERSION("0"),
     .written = "\"n01/fresh\""},
    {"but not if it has lost the capability", "write:n01 write:m1 write:n02", NULL, RECORDED, .report = INCAPABLE},
    {"a refused claim shows", "status read:m1 write:n01", "ClaimFailed", RECORDED, .claim_failed = true},
    {"another's host is read live before choosing again", "read:n01 write:m1 write:n02", NULL, RECORDED, ANOTHERS},
    {"a copy of a machine does not share its host", "read:n01 write:m1 write:n02", NULL, RECORDED,
     "'spec': {'assignment': {'id': 'a1', 'machine': 'original'}}"},
    {"a missing host is not replaced", "status", "HostNotFound", RECORDED, .no_host = true},
    {"with a providerID it never claims", "status", "HostLost", "'spec': {'providerID': 'a://b'}"},
    {"nor if it was seen to hold a host", "status", "HostLost", RECORDED ", 'status': {'resolved': {}}", ANOTHERS},
    {"nor if the agent knows its assignment", "status", "HostLost", RECORDED,
     .report = "'status': {'assignment': {'id': 'a1', 'state': 'Released'}}"},

    {"the status that the host had while free says nothing", "status", "AwaitingAgent", RECORDED,
     HOLDS("") ", " PHASE_UNDER("null", "Provisioned", "Ready")},
    {"nor does that of an earlier assignment", "status", "AwaitingAgent", RECORDED,
     HOLDS("") ", " PHASE_UNDER("'a0'", "Provisioned", "Bootstrapped")},
    {"one that 0.1.0 wrote counts", "write:m1 status", "Ready", RECORDED,
     HOLDS("") ", " PHASE_UNDER("null", "Provisioned", "Bootstrapped"), "k3s://n01", .provisioned = true},
    {"a failure is passed on", "status", "Hosts", RECORDED, HOLDS("") ", " PHASE("Failed", "Bootstrapped")},
    {"the Node's providerID is taken over", "write:m1 status", "Ready", RECORDED,
     HOLDS("") ", " PHASE("Provisioned", "Bootstrapped"), "k3s://n01", .provisioned = true},
    {"after a move it is provisioned with no status anywhere", "status", "Ready",
     RECORDED ", 'spec': {'providerID': 'a://b'}", HOLDS("") ", 'status': null", .provisioned = true},
    {"maintenance hides a fault", "status", "AwaitingAgent", RECORDED,
     "'spec': {'maintenance': true, 'assignment': {'id': 'a1', 'machine': 'm1'}}, " PHASE("", "HardwareHealthy"),
     "InMaintenance"},
    {"and keeps the Machine from being remediated", "write:m status", "AwaitingAgent", RECORDED HAD(""), IN_MAINTENANCE,
     "skip-remediation"},
    {"until it ends", "write:m status", "AwaitingAgent", RECORDED HAD(""), HOLDS(""), "skip-remediation\":null",
     SKIPS("ferrule")},
    {"a person's own annotation stays", "status", "AwaitingAgent", RECORDED HAD(""), HOLDS(""), .owner = SKIPS("")},

    {"a FerruleHost that was made again gets its assignment back", "read:m1 read:n01 write:n01", NULL, RECORDED HAD(""),
     .written = "\"id\":\"a1\"", .report = AGENT_SAYS("Succeeded")},
    {"with its failure", "read:m1 read:n01 write:n01", NULL, RECORDED HAD(""), .written = "failed-bootstrap",
     .report = AGENT_SAYS("Failed")},
    {"also to be released", "read:m1 read:n01 write:n01", NULL, GOING HAD(""), .owner = DRAINED,
     .report = AGENT_SAYS("Succeeded")},
    {"not before it is approved", "status", "WaitingForHost", RECORDED HAD(""), "'spec': {'user': null}",
     .report = AGENT_SAYS("Succeeded")},
    {"not for another key", "status", "HostLost", RECORDED HAD(""), "'spec': {'user': 'other'}",
     .report = AGENT_SAYS("Succeeded")},
    {"not if the server was reinstalled", "status", "HostLost", RECORDED HAD("")},
    {"not after a release", "status", "HostLost", RECORDED HAD(", 'release': {}"), .report = AGENT_SAYS("Succeeded")},

    {"deletion orders the release", CHECK_ALL "write:n01", NULL, GOING, HOLDS(""), "{\"cleanup\":\"Reset\"}", DRAINED},
    {"but not while its Machine lives", "status", "WaitingForMachineDeletion", GOING, HOLDS("")},
    {"nor while that drains", "status", "WaitingForMachineDeletion", GOING, HOLDS(""),
     .owner = DELETION_AT("DrainingNode", "")},
    {"nor before it has begun to", "status", "WaitingForMachineDeletion", GOING, HOLDS(""),
     .owner = "'metadata': {" DELETED "}"},
    {"nor if it has vanished", "write:m1", NULL, GOING, HOLDS(""), .no_owner = true},
    {"a control plane reboots", CHECK_ALL "write:n01", NULL, GOING, HOLDS(""), "Reboot",
     .owner = DELETION_AT("DeletingNode", ", 'labels': {'" LABEL_CONTROL_PLANE "': ''}")},
    {"an adopted Node is left running", CHECK_ALL "write:n01", NULL, GOING, HOLDS(", 'adopt': true"), "None", DRAINED},
    {"unless the machine says otherwise", CHECK_ALL "write:n01", NULL, GOING ", 'spec': {'cleanup': 'Reset'}",
     HOLDS(", 'adopt': true"), "Reset", DRAINED},
    {"a Cluster that is going keeps its Nodes", CHECK_ALL "write:n01", NULL, GOING, HOLDS(""), "keepNode", DRAINED,
     .cluster = "'metadata': {" DELETED "}"},
    {"no release while paused", "status", NULL, GOING_WITH(ANNOTATION_PAUSED), HOLDS("")},
    {"nor in a move", "write:m1", NULL, GOING_WITH(ANNOTATION_DELETE_FOR_MOVE), HOLDS(""), "\"finalizers\":[]"},
    {"nor with its namespace", "write:m1", NULL, GOING, HOLDS(""), .namespace = DELETED},
    {"nor without its Cluster", "read:c write:m1", NULL, GOING, HOLDS(""), .no_cluster = true},
    {"it waits for the cleanup", "status", "Deleting", GOING ", " RELEASE_BEGAN("2026-01-01T00:55:01Z"), RELEASED},
    {"but not for ever", "write:m1", NULL, GOING ", " RELEASE_BEGAN("2026-01-01T00:55:00Z"), RELEASED},
    {"a claim that could still land is fenced off", "write:n01 write:m1", NULL, GOING, .written = "withdrawn-claim"},
    {"one that cannot is ruled out by a live read", "read:n01 write:m1", NULL, RECORD(DELETED ", ") AT_VERSION("0")},
    {"another's host is never released", "read:n01 write:m1", NULL, GOING, ANOTHERS},
};

static Choice choose(UNUSED const Demand *demand, void *userdata) {
    return *(const Choice *)userdata;
}

static void check_plan(const FerruleMachineMoment *moment, const Plan *plan) {
    AUTO(string_list_clear) StringList steps = {0};
    AUTO(buffer_clear) Buffer written = {0};
    AUTO(ferrule_machine_status_clear) FerruleMachineStatus status = {0};
    FOR_EACH(step, &plan->steps) {
        if (step->type == STEP_EVENT)
            continue;
        if (step->type == STEP_CONFIRM) {
            string_list_take(&steps, xasprintf("read:%s", step->name));
            continue;
        }
        assert_non_null(step->seen_version);
        string_list_take(&steps, xstrdup(step->subresource) ?: xasprintf("write:%s", step->name));
        AUTO(free) char *body = json_to_text(step->body);
        buffer_append_text(&written, body);
        if (step->subresource)
            assert_int_equal(
                schema_decode(&ferrule_machine_status_schema, json_at(step->body, "status"), &status, NULL), 0);
    }
    assert_owned_text(string_list_join(&steps, " "), moment->steps);
    assert_contains(buffer_text(&written), moment->written ?: "");
    const Condition *ready = conditions_find(&status.conditions, FERRULE_MACHINE_CONDITION_READY);
    assert_text(ready ? ready->reason : NULL, moment->reason);
    assert_int_equal(status.provisioned, moment->provisioned);
}

static void run_moment(void **state) {
    const FerruleMachineMoment *moment = *state;
    AUTO(ferrule_machine_clear) FerruleMachine self = {0};
    AUTO(machine_clear) Machine owner = {0};
    AUTO(cluster_clear) Cluster cluster = {0};
    AUTO(host_clear) Host host = {0}, offered = {0};
    AUTO(report_clear) Report report = {0}, offered_report = {0};
    AUTO(object_meta_clear) ObjectMeta namespace = {0};
    decode_overlaid(&ferrule_machine_schema, "{'metadata': {'namespace': 'ns', 'name': 'm1', 'resourceVersion': '1'}}",
                    moment->self, &self);
    decode_overlaid(
        &machine_schema,
        "{'metadata': {'name': 'm', 'resourceVersion': '1'}, 'spec': {'bootstrap': {'dataSecretName': 'data'}}}",
        moment->owner, &owner);
    decode_overlaid(&cluster_schema,
                    "{'metadata': {'name': 'c'}, 'status': {'initialization': {'infrastructureProvisioned': true}}}",
                    moment->cluster, &cluster);
    decode_overlaid(&host_schema, A_HOST("n01"), moment->host, &host);
    decode_overlaid(&host_schema, A_HOST("n02"), NULL, &offered);
    decode_overlaid(&report_schema, A_REPORT, moment->report, &report);
    decode_overlaid(&report_schema, A_REPORT, NULL, &offered_report);
    decode_overlaid(&object_meta_schema, "{'name': 'ns'}", moment->namespace, &namespace);

    char problem[] = "forbidden";
    PlanFailure failure = {&host_kind, host.meta.namespace, host.meta.name, .problem = problem};
    const PlanFailures failures = {moment->claim_failed ? &failure : NULL, moment->claim_failed};
    const Candidate first = {moment->no_host ? NULL : &host, &report};
    Choice choice = moment->empty_pool ? (Choice){.shortfall = "none"} : (Choice){{&offered, &offered_report}};
    const FerruleMachineView view = {
        .pass = &(Pass){.now = {NOW}, .failures = &failures},
        .self = &self,
        .owner = moment->no_owner ? NULL : &owner,
        .cluster_name = "c",
        .cluster = moment->no_cluster ? NULL : &cluster,
        .recorded = ferrule_machine_recorded_id(&self) ? first : (Candidate){0},
        .named = first,
        .cascade_sources = {{&namespace_kind, &namespace}},
        .fresh_id = "fresh",
        .choose = choose,
        .userdata = &choice,
    };
    AUTO(plan_clear) Plan plan = {0};
    ferrule_machine_decide(&plan, &view);
    check_plan(moment, &plan);
}

#define ENDPOINT "'spec': {'controlPlaneEndpoint': {'host': 'h', 'port': 1}}"

TEST(a_cluster_is_provisioned_once_it_has_an_owner_and_an_endpoint) {
    static const struct {
        const char *self, *owner; /* a NULL owner is none */
        const char *first_reason; /* NULL: nothing is written */
        bool provisioned;
    } rows[] = {
        {ENDPOINT, NULL, "WaitingForCluster"},
        {"", "", "WaitingForEndpoint"},
        {ENDPOINT, "", "Ready", true},
        {"", ENDPOINT, "Ready", true},
        {"'status': {'initialization': {'provisioned': true}}", "", "WaitingForEndpoint", true},
        {ENDPOINT, "'spec': {'paused': true}", "Paused"},
        {ENDPOINT ", 'metadata': {'annotations': {'cluster.x-k8s.io/managed-by': ''}}", ""},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(ferrule_cluster_clear) FerruleCluster self = {0}, written = {0};
        AUTO(cluster_clear) Cluster owner = {0};
        decode_overlaid(&ferrule_cluster_schema, "{}", row->self, &self);
        decode_overlaid(&cluster_schema, "{'metadata': {'name': 'c'}}", row->owner, &owner);
        AUTO(plan_clear) Plan plan = {0};
        ferrule_cluster_decide(&plan, &self, row->owner ? &owner : NULL, &(CandidateList){0}, (Timestamp){NOW});

        FOR_EACH(step, &plan.steps)
            assert_int_equal(schema_decode(&ferrule_cluster_schema, step->body, &written, NULL), 0);
        const Condition *first = written.status.conditions.items;
        assert_text(first ? first->reason : NULL, row->first_reason);
        assert_int_equal(written.status.provisioned, row->provisioned);
    }
}

TEST(capacity_is_the_least_of_each_resource) {
    AUTO(host_clear) Host host = {0};
    AUTO(report_clear) Report wide = {0}, deep = {0}, without_gpu = {0};
    AUTO(ferrule_machine_template_clear) FerruleMachineTemplate template = {0};
    decode_overlaid(&host_schema, A_HOST("n01"), ANOTHERS, &host);
    decode_overlaid(
        &report_schema, A_REPORT,
        "'status': {'inventory': {'cpu': {'architecture': 'amd64', 'threads': 64}, 'memory': {'totalBytes': "
        "2097152}, 'gpus': [{'vendorID': '10de'}, {'vendorID': '1002'}]}}",
        &wide);
    decode_overlaid(&report_schema, A_REPORT,
                    "'status': {'inventory': {'cpu': {'architecture': 'arm64', 'threads': 8}, 'memory': {'totalBytes': "
                    "4194304}, 'gpus': [{'vendorID': '10de'}, {'vendorID': '10de'}]}}",
                    &deep);
    decode_overlaid(&report_schema, A_REPORT, NULL, &without_gpu);
    decode_overlaid(&ferrule_machine_template_schema, "{'spec': {'template': {'spec': {'hardware': {'minGPUs': 1}}}}}",
                    NULL, &template);

    Candidate hosts[] = {{&host, &wide}, {&host, &deep}, {&host, &without_gpu}, {&host}};
    AUTO(plan_clear) Plan plan = {0};
    capacity_decide(&plan, &template, &(CandidateList){hosts, ARRAY_SIZE(hosts)});
    assert_json(plan.steps.items[0].body,
                "{'status': {'capacity': {'cpu': '8', 'memory': '2Mi', 'nvidia.com/gpu': '1'}, "
                "'nodeInfo': {'operatingSystem': 'linux'}}}");
}

int main(void) {
    struct CMUnitTest tests[2 + ARRAY_SIZE(moments)] = {
        cmocka_unit_test(a_cluster_is_provisioned_once_it_has_an_owner_and_an_endpoint),
        cmocka_unit_test(capacity_is_the_least_of_each_resource),
    };
    for (size_t i = 0; i < ARRAY_SIZE(moments); i++)
        tests[2 + i] = (struct CMUnitTest){moments[i].title, run_moment, .initial_state = (void *)&moments[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
