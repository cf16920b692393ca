/* The life of a FerruleRemediation, one moment in each row. */
#include "tests/unit/unit.h"

#include "controller/remediation/decide.h"
#include "lib/base/buffer.h"

#define NOW 1767229200
#define JUST_NOW "'2026-01-01T00:59:50Z'"
#define LONG_AGO "'2026-01-01T00:00:00Z'"
#define CONDITION(type, status, since) "{'type': '" type "', 'status': '" status "', 'lastTransitionTime': " since "}"
#define CONDITIONS(...) "'status': {'conditions': [" __VA_ARGS__ "]}"
#define ANNOTATED(key) "'metadata': {'annotations': {'" key "': 'abc'}}"
#define SHOWS(reason, since) \
    "'status': {'lastUpdated': " since ", 'conditions': [{'type': 'Succeeded', 'reason': '" reason "'}]}"
#define TRIED(reason, since) ANNOTATED(ANNOTATION_REMEDIATION_ID) ", " SHOWS(reason, since)
#define HAS_WAITED TRIED("AwaitingHealthCheck", LONG_AGO)
#define ENDED(phase, created) "'metadata': {'creationTimestamp': " created "}, 'status': {'phase': '" phase "'}"
#define SILENT CONDITIONS(CONDITION("Connected", "False", JUST_NOW))
#define UNPROVISIONED(phase) "'status': {'phase': '" phase "', 'initialization': {'provisioned': false}}"
#define HEALTHY CONDITIONS(CONDITION("HealthCheckSucceeded", "True", JUST_NOW))
#define ASKED \
    CONDITIONS(CONDITION("HealthCheckSucceeded", "False", LONG_AGO) "," CONDITION("OwnerRemediated", "False", LONG_AGO))
#define MAINTENANCE "'spec': {'maintenance': true}"
#define REPLACES "machines/status", "Replacing"

/* The JSON pieces are laid over a new remediation with two tries, of an unhealthy Machine on a connected host. */
typedef struct Moment {
    const char *title;
    const char *writes; /* in order, but for Events and its own status */
    const char *reason;
    const char *written; /* a part of some write */
    const char *self, *machine, *cluster, *host, *report, *operation;
    int64_t tries, again_seconds;
    bool no_host, refused;
} Moment;

static const Moment moments[] = {
    {"the ID is stored before it is used", "ferruleremediations ferruleoperations", "Rebooting",
     "remediate-m-1-fresh-1"},
    {"a refused operation", "ferruleremediations ferruleoperations", "RequestFailed", "no quota", .refused = true},
    {"silent in our reboot", "", "Rebooting", .self = HAS_WAITED, .host = SILENT, .operation = "", .tries = 1},
    {"silent in another's", "", "HostBusy", .host = ANNOTATED(ANNOTATION_OPERATION) ", " SILENT},
    {"skipped", "", "RemediationSkipped", .machine = ANNOTATED(ANNOTATION_SKIP_REMEDIATION), .host = SILENT},
    {"no longer skipped", "", "AwaitingHealthCheck", .self = SHOWS("RemediationSkipped", LONG_AGO), .host = SILENT,
     .again_seconds = 30},
    {"the finding follows the remediation", REPLACES, .self = SHOWS("AwaitingHealthCheck", JUST_NOW), .host = SILENT},
    {"an older one must wait", "", "AwaitingHealthCheck", .self = SHOWS("AwaitingHealthCheck", JUST_NOW),
     .host = SILENT, .machine = CONDITIONS(CONDITION("HealthCheckSucceeded", "False", LONG_AGO)), .again_seconds = 20},
    {"a reboot has its whole time", "", "AwaitingHealthCheck", .self = HAS_WAITED,
     .operation = ENDED("Succeeded", JUST_NOW), .tries = 1, .again_seconds = 590},
    {"a failed one only the health check's", "", "AwaitingHealthCheck", .self = TRIED("AwaitingHealthCheck", JUST_NOW),
     .operation = ENDED("Failed", JUST_NOW), .tries = 1, .again_seconds = 20},
    {"the second try", "ferruleoperations", "Rebooting", "remediate-m-1-abc-2", .self = HAS_WAITED,
     .operation = ENDED("Succeeded", LONG_AGO), .tries = 1},
    {"the tries are used up", REPLACES, "after 2 reboots", .self = HAS_WAITED, .operation = ENDED("Failed", LONG_AGO),
     .tries = 2},
    {"never came back", REPLACES, "is not connected", .self = HAS_WAITED, .host = SILENT,
     .operation = ENDED("Failed", LONG_AGO), .tries = 1},
    {"silent", REPLACES, "\"type\":\"OwnerRemediated\",\"status\":\"False\"", .host = SILENT},
    {"unknown", "", "AwaitingHeartbeat", .host = CONDITIONS(CONDITION("Connected", "Unknown", JUST_NOW)),
     .again_seconds = 590},
    {"unknown for too long", REPLACES, "is not connected",
     .host = CONDITIONS(CONDITION("Connected", "Unknown", LONG_AGO))},
    {"the host's status is lost", "", "AwaitingHeartbeat", .host = "'status': null", .again_seconds = 600},
    {"an old agent", REPLACES, "lacks the capability", .report = "'status': {'capabilities': []}"},
    {"no host", REPLACES, "has no host", .no_host = true},
    {"a failed bootstrap", REPLACES, "failed its bootstrap", .host = UNPROVISIONED("Failed")},
    {"a running bootstrap", "", "HostBusy", .host = UNPROVISIONED("Provisioning"), .again_seconds = 590},
    {"an endless one", REPLACES, "not finished", .self = "'metadata': {'creationTimestamp': " LONG_AGO "}",
     .host = UNPROVISIONED("Provisioning")},
    {"no owner", "", "NoOwner", .machine = "'metadata': {'ownerReferences': []}", .host = SILENT},
    {"asked already", "", "Replacing", .machine = ASKED, .host = SILENT},
    {"maintenance", "", "InMaintenance", .host = MAINTENANCE ", " SILENT},
    {"maintenance withdraws the request", "machines/status", "InMaintenance", .machine = ASKED, .host = MAINTENANCE},
    {"a pause suspends the reboot", "ferruleoperations", "Paused", "\"suspend\":true",
     .cluster = "'spec': {'paused': true}", .operation = "", .tries = 1},
    {"its end resumes it", "ferruleoperations", "Rebooting", "\"suspend\":false",
     .operation = "'spec': {'suspend': true}", .tries = 1},
    {"just moved", "", "AwaitingHealthCheck", .machine = CONDITIONS(), .host = SILENT, .again_seconds = 30},
    {"the owner needs the finding that the move dropped", REPLACES,
     "\"type\":\"HealthCheckSucceeded\",\"status\":\"False\"", .self = HAS_WAITED, .machine = CONDITIONS(),
     .host = SILENT},
    {"healthy", "", "MachineHealthy", .machine = HEALTHY, .host = SILENT, .again_seconds = 30},
    {"healthy, and left behind", "ferruleremediations", NULL, "preconditions",
     .self = SHOWS("MachineHealthy", LONG_AGO), .machine = HEALTHY},
    {"being deleted", "", "Deleting", .machine = "'metadata': {'deletionTimestamp': " JUST_NOW "}", .host = SILENT},
};

static void decide(const Moment *moment, Plan *plan) {
    AUTO(remediation_clear) Remediation self = {0};
    AUTO(machine_clear) Machine machine = {0};
    AUTO(cluster_clear) Cluster cluster = {0};
    AUTO(host_clear) Host host = {0};
    AUTO(report_clear) Report report = {0};
    AUTO(operation_clear) Operation operation = {0};
    decode_overlaid(&remediation_schema,
                    "{'metadata': {'namespace': 'ns', 'name': 'm.1', 'uid': 'u', 'creationTimestamp': " JUST_NOW "}, "
                    "'spec': {'retryLimit': 2, 'timeoutSeconds': 600}}",
                    moment->self, &self);
    decode_overlaid(&machine_schema,
                    "{'metadata': {'name': 'm.1', 'ownerReferences': [{'kind': 'MachineSet', 'name': 's', "
                    "'controller': true}]}, " CONDITIONS(CONDITION("HealthCheckSucceeded", "False", JUST_NOW)) "}",
                    moment->machine, &machine);
    decode_overlaid(&cluster_schema, "{'metadata': {'name': 'c'}}", moment->cluster, &cluster);
    decode_overlaid(
        &host_schema,
        "{'metadata': {'name': 'n01'}, 'spec': {'assignment': {'id': 'a'}}, 'status': {'assignmentID': 'a', "
        "'initialization': {'provisioned': true}, 'conditions': [" CONDITION("Connected", "True", LONG_AGO) "]}}",
        moment->host, &host);
    decode_overlaid(&report_schema, "{'status': {'capabilities': ['reboot']}}", moment->report, &report);
    decode_overlaid(&operation_schema, "{'metadata': {'name': 'o'}}", moment->operation, &operation);

    const PlanFailures failures = {
        &(PlanFailure){&operation_kind, (char *)"ns", (char *)"remediate-m-1-fresh-1", 403, (char *)"no quota"},
        moment->refused};
    remediation_decide(plan, &(RemediationView){&(Pass){"ns", "m.1", {NOW}, .failures = &failures}, &self, &machine,
                                                &cluster, moment->no_host ? NULL : &host, &report, moment->tries,
                                                moment->operation ? &operation : NULL, "fresh"});
}

static void check(const Moment *moment) {
    AUTO(plan_clear) Plan plan = {0};
    decide(moment, &plan);
    AUTO(buffer_clear) Buffer writes = {0}, bodies = {0};
    const char *reason = NULL;
    FOR_EACH(step, &plan.steps) {
        if (step->type != STEP_WRITE)
            continue;
        AUTO(free) char *body = json_to_text(step->body);
        buffer_append_text(&bodies, body);
        if (step->kind == &remediation_kind && step->subresource)
            reason = reason ?: json_text_at(json_array_get(json_at(step->body, "status.conditions"), 0), "reason");
        else
            buffer_printf(&writes, "%s%s%s", writes.size ? " " : "", step->kind->plural,
                          step->subresource ? "/status" : "");
    }
    if (!streq(buffer_text(&writes), moment->writes) || !streq(reason, moment->reason) ||
        !strstr(buffer_text(&bodies), moment->written ?: "") || plan.again_after != SECONDS(moment->again_seconds))
        fail_msg("%s: wrote \"%s\", and looks again after %ju us: %s", moment->title, buffer_text(&writes),
                 (uintmax_t)plan.again_after, buffer_text(&bodies));
}

TEST(each_moment_has_its_plan) {
    FOR_EACH_IN_ARRAY(moment, moments)
        check(moment);
}

TEST(a_long_name_is_cut_to_a_valid_one) {
    Remediation remediation = {.meta.name = (char *)"a-machine-whose-name-is-cut-at-this.dot.example.com"};
    AUTO(free) char *name = remediation_operation_name(&remediation, "0123456789abcdef0123456789abcdef", 10);
    assert_true(text_is_dns_label(name));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_moment_has_its_plan),
        cmocka_unit_test(a_long_name_is_cut_to_a_valid_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
