/* What hosts, which may have been taken over, send to the controller. */
#include "controller/host/decide.h"
#include "lib/api/host_key.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "tests/fuzz/targets.h"

static void decide_about(const Host *host, const Report *report) {
    const Node node = {.meta.name = (char *)"n01", .info.boot_id = (char *)"boot"};
    const HostView view = {
        .pass = &(Pass){.now = {1}, .failures = &(PlanFailures){0}},
        .host = host,
        .report = report,
        .heartbeat.state = HEARTBEAT_ALIVE,
        .link = {host, &report->status, .named = streq(report->status.node.name, node.meta.name) ? &node : NULL},
        .machine = MACHINE_NAMES_SECRET,
    };
    AUTO(plan_clear) Plan plan = {0};
    host_decide(&plan, &view);
    FOR_EACH(step, &plan.steps) {
        require(step->body && step->verb != KUBE_DELETE);
        if (step->kind != &host_kind || !step->subresource)
            continue;
        AUTO(host_status_clear) HostStatus status = {0};
        require(schema_decode(&host_status_schema, json_at(step->body, "status"), &status, NULL) == 0);
        require_clean(&host_status_schema, &status, 4096);
        FOR_EACH(condition, &status.conditions)
            require(!text_is_empty(condition->reason));
    }
}

void fuzz_report(const char *data, size_t size) {
    json_auto_t *json = NULL;
    if (json_parse(data, size, &json, NULL) < 0)
        return;
    Error error = {0};
    AUTO(report_clear) Report report = {0};
    require_explained(schema_decode(&report_schema, json, &report, &error), &error);
    report_kind.compact(&report);
    if (!report.status.boot_id)
        return;

    Host host = {.meta = {(char *)"n01", (char *)"metal", (char *)"uid"}, .spec.user = (char *)"key"};
    decide_about(&host, &report);
    host.spec.assignment = &(Assignment){
        .id = (char *)"a1",
        .machine = (char *)"m",
        .cluster = (char *)"c",
        .provider_id = (char *)"ferrule://metal/n01",
        .bootstrap = &(BootstrapOrder){(char *)"data", 60},
    };
    decide_about(&host, &report);
    host.spec.assignment->release = &(ReleaseOrder){CLEANUP_RESET};
    decide_about(&host, &report);
}

/* The input is the request's DER, so that mutations are not wasted on its PEM armour. */
void fuzz_csr(const char *data, size_t size) {
    AUTO(free) char *encoded = base64_encode(data, size);
    AUTO(free) char *pem =
        xasprintf("-----BEGIN CERTIFICATE REQUEST-----\n%s\n-----END CERTIFICATE REQUEST-----\n", encoded);
    AUTO(free) char *user = NULL;
    if (host_key_examine_request(pem, &user) == REQUEST_SOUND)
        require(text_after_prefix(user, HOST_USER_PREFIX) && strlen(user) == strlen(HOST_USER_PREFIX) + 48);
}
