/* What a release holds for a group, and how that ends. */
#include "tests/unit/unit.h"

#include "controller/provider/machine_release.h"
#include "controller/provider/reservation_decide.h"

#define NOW 1767229200 /* 2026-01-01T01:00:00Z */
#define HOST "{'metadata': {'namespace': 'ns', 'name': 'n01', 'resourceVersion': '1'}}"
#define KEPT "{'name': 'data', 'group': 'c/ceph', 'serial': 'S1'"
#define UNTIL(time) ", 'until': '2026-01-01T01:" time "Z'"
#define RESERVED(more) "'reservation': {'group': 'c/ceph'" more "}"
#define KEEPS(more) "'keptDisks': [" KEPT more "}]"
#define DISK(facts) "'status': {'inventory': {'disks': [{" facts "}]}}"
#define BLANK DISK("'serial': 'S1', 'contents': 'blank'")

/* `expected` is the inside of the spec that the plan writes, or NULL. */
static void assert_written_spec(const Plan *plan, const char *expected) {
    json_auto_t *spec = json_object();
    FOR_EACH(step, &plan->steps)
        if (step->type == STEP_WRITE)
            json_object_update(spec, json_object_get(step->body, "spec"));
    json_object_del(spec, "assignment");
    AUTO(free) char *object = xasprintf("{%s}", expected ?: "");
    assert_json(spec, object);
}

#define OF(maker) "'metadata': {'labels': {'" CAPI_PREFIX maker "': 'ceph'}}"
#define DEPLOYED OF("deployment-name")
#define CONTROL_PLANE \
    "'metadata': {'labels': {'" CAPI_PREFIX "control-plane-name': 'ceph', '" LABEL_CONTROL_PLANE "': ''}}"
#define UNHEALTHY \
    ", 'status': {'conditions': [{'type': 'Deleting', 'reason': 'DeletingNode'}, " \
    "{'type': 'HealthCheckSucceeded', 'status': 'False'}]}"
#define WANTS(more) "'disks': [{" more "}]"
#define HOLDS(more) "'assignment': {'disks': [{'name': 'data', 'serial': 'S1'" more "}]}"

TEST(the_write_that_orders_a_release_holds_the_host_and_its_disks) {
    static const struct {
        const char *owner, *spec, *host, *written, *cluster;
    } rows[] = {
        {DEPLOYED, "", ""},
        {DEPLOYED, WANTS(""), HOLDS(""), KEEPS("") ", " RESERVED("")},
        {DEPLOYED, WANTS("") ", 'reuseHost': false", HOLDS(""), KEEPS("")},
        {DEPLOYED, WANTS("") ", 'cleanup': 'None'", HOLDS(""), KEEPS("")},
        {DEPLOYED, WANTS("'name': 'data', 'onRelease': 'Wipe'"), HOLDS(", 'onRelease': 'Wipe'")},
        {DEPLOYED, WANTS("'name': 'data', 'onRelease': 'Keep'"), HOLDS(", 'onRelease': 'Wipe'"),
         KEEPS("") ", " RESERVED("")},
        {DEPLOYED, WANTS(""), HOLDS(""), .cluster = "'deletionTimestamp': '2026-01-01T00:00:00Z'"},
        {DEPLOYED, "'reuseHost': false",
         HOLDS("") ", 'keptDisks': [{'name': 'data', 'group': 'c/ceph', 'serial': 'FAILED'}, {'name': 'data'}]",
         "'keptDisks': [{'name': 'data'}, " KEPT "}]"},
        {CONTROL_PLANE, "", "", RESERVED(", 'controlPlane': true")},
        {DEPLOYED UNHEALTHY, "'reuseHost': true", "", RESERVED(", 'lastResort': true")},
        {"", WANTS(""), HOLDS(""), KEEPS("")},
        {"", "'reuseHost': true", "", RESERVED("")},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(ferrule_machine_clear) FerruleMachine self = {0};
        AUTO(machine_clear) Machine owner = {0};
        AUTO(cluster_clear) Cluster cluster = {0};
        AUTO(host_clear) Host host = {0};
        AUTO(free) char *spec = xasprintf("'spec': {%s}", row->spec), *held = xasprintf("'spec': {%s}", row->host);
        decode_overlaid(&ferrule_machine_schema,
                        "{'metadata': {'name': 'm1', 'finalizers': ['" FERRULE_MACHINE_FINALIZER
                        "'], 'annotations': {'" ANNOTATION_ASSIGNMENT "': 'n01/a1'}}}",
                        spec, &self);
        decode_overlaid(
            &machine_schema,
            "{'metadata': {'name': 'ceph', 'deletionTimestamp': '2026-01-01T00:00:00Z'}, 'spec': "
            "{'clusterName': 'c'}, 'status': {'conditions': [{'type': 'Deleting', 'reason': 'DeletingNode'}]}}",
            row->owner, &owner);
        decode_overlaid(&object_meta_schema, "{}", row->cluster, &cluster.meta);
        decode_overlaid(&host_schema,
                        "{'metadata': {'name': 'n01', 'resourceVersion': '1'}, 'spec': {'assignment': {'id': 'a1', "
                        "'machine': 'm1'}}}",
                        held, &host);
        AUTO(plan_clear) Plan plan = {0};
        machine_release_decide(&plan, &(FerruleMachineView){.self = &self, &owner, "c", &cluster, .recorded = {&host}});
        assert_non_null(json_at(plan.steps.items[2].body, "spec.assignment.release"));
        assert_written_spec(&plan, row->written);
    }
}

TEST(what_is_held_ends_when_it_serves_nobody) {
    static const struct {
        const char *spec;
        GroupNeed need;
        const char *written, *report;
        int64_t again_after_seconds;
    } rows[] = {
        {RESERVED("") ", " KEEPS(""), NEED_PRESENT},
        {RESERVED(UNTIL("00:00")) ", " KEEPS(UNTIL("00:00")), NEED_UNKNOWN},
        {RESERVED("") ", " KEEPS(""), NEED_OVER, "'reservation': null, 'keptDisks': null"},
        {RESERVED(""), NEED_ABSENT, "'reservation': {'until': '2026-01-01T01:10:00Z'}", .again_after_seconds = 600},
        {KEEPS(""), NEED_ABSENT, KEEPS(UNTIL("10:00")), .again_after_seconds = 600},
        {RESERVED(UNTIL("00:01")), NEED_ABSENT, .again_after_seconds = 1},
        {RESERVED(UNTIL("00:00")) ", " KEEPS(UNTIL("00:00")), NEED_ABSENT, "'reservation': null, 'keptDisks': null"},
        {RESERVED(UNTIL("00:00")) ", " KEEPS(UNTIL("00:00")), NEED_PRESENT,
         "'reservation': {'until': null}, " KEEPS("")},
        {RESERVED("") ", 'assignment': {}", NEED_PRESENT, "'reservation': null"},
        {KEEPS(""), NEED_PRESENT, "'keptDisks': null", BLANK},
        {KEEPS("") ", 'assignment': {'group': 'c/web'}", NEED_PRESENT, "'keptDisks': null", BLANK},
        {KEEPS("") ", 'assignment': {'group': 'c/ceph'}", NEED_PRESENT, NULL, BLANK},
        {KEEPS(""), NEED_PRESENT, NULL, DISK("'serial': 'S1'")},
        {KEEPS(""), NEED_PRESENT, NULL, DISK("'serial': 'S2', 'contents': 'blank'")},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(host_clear) Host host = {0};
        AUTO(report_clear) Report report = {0};
        AUTO(free) char *spec = xasprintf("'spec': {%s}", row->spec);
        decode_overlaid(&host_schema, HOST, spec, &host);
        decode_overlaid(&report_schema, HOST, row->report, &report);
        AUTO(plan_clear) Plan plan = {0};
        reservation_decide(&plan, &(ReservationView){&host, &report, {NOW}, row->need, &row->need});
        assert_written_spec(&plan, row->written);
        assert_int_equal(plan.again_after, SECONDS(row->again_after_seconds));
        if (row->report && row->written)
            assert_int_equal(plan.steps.items[0].type, STEP_CONFIRM);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_write_that_orders_a_release_holds_the_host_and_its_disks),
        cmocka_unit_test(what_is_held_ends_when_it_serves_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
