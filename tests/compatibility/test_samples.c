/* The objects and state files of each release are read whole, also with fields from a later one. */
#include "tests/unit/unit.h"

#include <glob.h>

#include "agent/bootstrap/undo_log.h"
#include "agent/checks/baseline.h"
#include "agent/enrollment/identity.h"
#include "agent/work/job.h"
#include "agent/work/record.h"
#include "lib/api/ferrule_cluster.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/inventory.h"
#include "lib/api/operation.h"
#include "lib/api/report.h"

typedef struct Reader {
    const char *files; /* a pattern, in each sample */
    const Schema *schema;
    const char *part;     /* what it reads of the object; NULL for all */
    const char *left_out; /* of that part, for another reader */
} Reader;

static const Reader readers[] = {
    {"objects/FerruleHost.*json", &host_schema},
    {"objects/FerruleReport.json", &report_status_schema, "status", "inventory"},
    {"objects/FerruleReport.json", &inventory_schema, "status.inventory"},
    {"objects/FerruleCluster.json", &ferrule_cluster_schema},
    {"objects/FerruleMachine.json", &ferrule_machine_schema},
    {"objects/FerruleMachineTemplate.json", &ferrule_machine_template_schema},
    {"objects/FerruleOperation.json", &operation_schema},
    {"objects/Machine.json", &machine_schema},
    {"objects/Cluster.json", &cluster_schema},
    {"state/identity.json", &identity_schema},
    {"state/hardware-baseline.json", &baseline_schema},
    {"state/assignments/*.json", &record_schema},
    {"state/assignments/*.work/undo.json", &undo_log_schema},
    {"state/assignments/job", &job_schema},
};

/* Not to the maps whose keys are data, nor to what is passed on unread. */
static void add_unknown_fields(json_t *value) {
    static const char *const maps[] = {"labels",      "annotations", "matchLabels", "capacity",
                                       "environment", "inventory",   "parameters",  NULL};
    const char *key;
    size_t index;
    json_t *inner;
    json_array_foreach(value, index, inner)
        add_unknown_fields(inner);
    json_object_foreach(value, key, inner)
        if (enum_from_name(maps, key) < 0)
            add_unknown_fields(inner);
    json_object_set_new(value, "fromALaterRelease", json_from("{'list': [1.5, null, 'text']}"));
}

static void assert_reads_as(const Schema *schema, const json_t *json, const json_t *expected) {
    Error error;
    void *object = xcalloc(1, schema->size);
    if (schema_decode(schema, json, object, &error) < 0)
        fail_msg("%s", error.message);
    json_auto_t *again = schema_encode(schema, object);
    json_auto_t *lost = json_merge_patch_between(again, expected);
    if (lost)
        fail_msg("these fields do not come back: %s", json_to_text(lost));
    schema_free(schema, object);
}

TEST(sample_is_read_whole) {
    const Reader *reader = *state;
    AUTO(free) char *pattern = xasprintf("%s/tests/compatibility/*/*/%s", getenv("srcdir") ?: ".", reader->files);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        json_auto_t *sample = json_load_file(files.gl_pathv[i], 0, NULL);
        if (json_object_del(sample, "apiVersion") == 0)
            json_object_del(sample, "kind");
        else
            assert_int_equal(json_object_del(sample, "version"), 0);
        json_t *part = reader->part ? json_at(sample, reader->part) : sample;
        json_object_del(part, reader->left_out);
        assert_reads_as(reader->schema, part, part);

        json_auto_t *later = json_deep_copy(part);
        add_unknown_fields(later);
        assert_reads_as(reader->schema, later, part);
    }
    globfree(&files);
}

int main(void) {
    struct CMUnitTest tests[ARRAY_SIZE(readers)];
    for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
        tests[i] = (struct CMUnitTest){readers[i].files, sample_is_read_whole, .initial_state = (void *)&readers[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
