/* Holds each kind's field tables to its CRD. The API server drops or refuses a field that only a table has, and
 * nothing acts on one that only the CRD has. */
#include "agent/hooks/findings.h"
#include "lib/api/ferrule_cluster.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/inventory.h"
#include "lib/api/machine.h"
#include "lib/api/operation.h"
#include "lib/api/profile.h"
#include "lib/api/remediation.h"
#include "lib/base/file.h"
#include "lib/base/yaml_tree.h"
#include "tests/unit/unit.h"

typedef struct Kind {
    const char *name;
    const char *file;
    const Schema *schema;
    const char *part; /* a field that a second table describes as well */
    const Schema *part_schema;
} Kind;

static const Kind kinds[] = {
    {"FerruleCluster", "crds/ferruleclusters.yaml", &ferrule_cluster_schema},
    {"FerruleClusterTemplate", "crds/ferruleclusters.yaml", &bare_object_schema, "spec.template.spec",
     &ferrule_cluster_spec_schema},
    {"FerruleHost", "crds/ferrulehosts.yaml", &host_schema},
    {"FerruleHostProfile", "crds/ferrulehostprofiles.yaml", &profile_schema},
    {"FerruleMachine", "crds/ferrulemachines.yaml", &ferrule_machine_schema},
    {"FerruleMachineTemplate", "crds/ferrulemachines.yaml", &ferrule_machine_template_schema},
    {"FerruleOperation", "crds/ferruleoperations.yaml", &operation_schema},
    {"FerruleRemediation", "crds/ferruleremediations.yaml", &remediation_schema},
    {"FerruleRemediationTemplate", "crds/ferruleremediations.yaml", &bare_object_schema, "spec.template.spec",
     &remediation_spec_schema},
    {"FerruleReport", "crds/ferrulereports.yaml", &report_schema, "status.inventory", &inventory_schema},
    {"Cluster", "standalone/crds/clusters.yaml", &cluster_schema},
    {"Machine", "standalone/crds/machines.yaml", &machine_schema},
};

static const char *const deliberate_differences[] = {
    /* Only Cluster API reads these. */
    "FerruleClusterTemplate.spec.template.metadata: in no table",
    "FerruleMachineTemplate.spec.template.metadata: in no table",
    /* Only `ferrulectl release --force` gives up, in an assignment. */
    "FerruleMachine.spec.cleanup: the CRD lacks GiveUp",
    "FerruleMachineTemplate.spec.template.spec.cleanup: the CRD lacks GiveUp",
    /* The table is shared with another kind, which has the field. */
    "FerruleCluster.status.failureDomains.attributes: not in the CRD",
    "FerruleMachineTemplate.spec.template.spec.providerID: not in the CRD",
    "FerruleReport.status.work.state: the CRD lacks Releasing",
    "FerruleReport.status.work.state: the CRD lacks ReleaseFailed",
    "FerruleReport.status.work.state: the CRD lacks Released",
    /* These have no fields, so the table only notes that they are there. */
    "FerruleOperation.spec.reboot: the types differ",
    "FerruleOperation.spec.reset: the types differ",
    /* The agent judges these, as it does its own files. */
    "FerruleHostProfile.spec.settings: the types differ",
    "FerruleHostProfile.spec.hooks.stage: an enum that the table has as text",
    /* It is read only to refuse a Cluster with a ClusterClass, under upstream's CRD. */
    "Cluster.spec.topology.classRef.name: not in the CRD",
    /* These are compared with an inventory's text, or written for Cluster API. */
    "FerruleMachine.spec.disks.transport: an enum that the table has as text",
    "FerruleMachine.spec.hardware.architecture: an enum that the table has as text",
    "FerruleMachine.status.addresses.type: an enum that the table has as text",
    "FerruleMachineTemplate.spec.template.spec.disks.transport: an enum that the table has as text",
    "FerruleMachineTemplate.spec.template.spec.hardware.architecture: an enum that the table has as text",
    "FerruleMachineTemplate.status.nodeInfo.architecture: an enum that the table has as text",
    NULL,
};

/* Where the programs cut a list or a text, so that the API server takes it. */
static const struct {
    const char *kind;
    const char *path;
    size_t value;
} limits[] = {
    {"FerruleHost", "metadata.name", 253 - (sizeof HOST_DEPENDENT_PREFIX - 1)},
    {"FerruleHost", "spec.assignment.disks.serial", INVENTORY_MAX_TEXT_BYTES},
    {"FerruleHost", "spec.assignment.disks.wwn", INVENTORY_MAX_PATH_BYTES},
    {"FerruleHost", "spec.keptDisks", HOST_MAX_KEPT_DISKS},
    {"FerruleHost", "status.profiles", PROFILES_MAX_ON_A_HOST},
    {"FerruleHostProfile", "spec.hooks", PROFILE_MAX_HOOKS},
    {"FerruleHostProfile", "spec.hooks.name", PROFILE_MAX_HOOK_NAME_BYTES},
    {"FerruleHostProfile", "spec.hooks.script", PROFILE_MAX_SCRIPT_BYTES},
    {"FerruleOperation", "status.hosts", OPERATION_MAX_LISTED_HOSTS},
    {"FerruleReport", "status.addresses", INVENTORY_MAX_ADDRESSES},
    {"FerruleReport", "status.checks", MAX_CHECKS},
    {"FerruleReport", "status.checks.message", CHECK_MAX_MESSAGE_BYTES},
    {"FerruleReport", "status.checks.remedy", CHECK_MAX_REMEDY_BYTES},
    {"FerruleReport", "status.inventory.addresses", INVENTORY_MAX_ADDRESSES},
    {"FerruleReport", "status.inventory.disks", INVENTORY_MAX_DISKS},
    {"FerruleReport", "status.inventory.disks.path", INVENTORY_MAX_PATH_BYTES},
    {"FerruleReport", "status.inventory.disks.wwn", INVENTORY_MAX_PATH_BYTES},
    {"FerruleReport", "status.inventory.firmware.components", INVENTORY_MAX_COMPONENTS},
    {"FerruleReport", "status.inventory.gpus", INVENTORY_MAX_GPUS},
    {"FerruleReport", "status.inventory.memory.hugePages", INVENTORY_MAX_HUGE_PAGE_SIZES},
    {"FerruleReport", "status.inventory.memory.modules", INVENTORY_MAX_MEMORY_MODULES},
    {"FerruleReport", "status.inventory.nics", INVENTORY_MAX_NICS},
    {"FerruleReport", "status.inventory.numa", INVENTORY_MAX_NUMA_NODES},
    {"FerruleReport", "status.inventory.pci", INVENTORY_MAX_PCI_FUNCTIONS},
    {"FerruleReport", "status.profiles", 2 * (size_t)PROFILES_MAX_ON_A_HOST}, /* those that come, and those that go */
    {"FerruleReport", "status.profiles.message", PROFILE_MAX_MESSAGE_BYTES},
};

static LIST_OF(YamlNode) crds;

static const YamlNode *descend(const YamlNode *node, const char *path) {
    AUTO(string_list_clear) StringList keys = string_list_split(path, ".");
    FOR_EACH(key, &keys)
        node = yaml_tree_get(node, *key);
    return node;
}

static const char *text_at(const YamlNode *node, const char *path) {
    node = descend(node, path);
    return node ? node->text : NULL;
}

/* Of a list, the schema of its items; else the schema itself. */
static const YamlNode *element(const YamlNode *schema) {
    return yaml_tree_get(schema, "items") ?: schema;
}

static const YamlNode *property(const YamlNode *schema, const char *path) {
    AUTO(string_list_clear) StringList keys = string_list_split(path, ".");
    FOR_EACH(key, &keys)
        schema = yaml_tree_get(yaml_tree_get(element(schema), "properties"), *key);
    return schema;
}

static const YamlNode *find_crd(const char *kind) {
    FOR_EACH(crd, &crds)
        if (streq(text_at(crd, "spec.names.kind"), kind))
            return crd;
    return NULL;
}

static const YamlNode *schema_of(const char *kind) {
    const YamlNode *versions = descend(find_crd(kind), "spec.versions");
    assert_non_null(versions);
    return descend(versions->children.items, "schema.openAPIV3Schema");
}

/* Our reader refuses merge keys, so they get past it under this name. */
#define MERGE_KEY "__"

static void apply_merge_keys(YamlNode *node) {
    FOR_EACH(child, &node->children)
        apply_merge_keys(child);
    const YamlNode *found = yaml_tree_get(node, MERGE_KEY);
    if (!found)
        return;
    AUTO(yaml_tree_clear) YamlNode merged = *found;
    LIST_DELETE(&node->children, (size_t)(found - node->children.items));
    FOR_EACH(child, &merged.children)
        if (!yaml_tree_get(node, child->key))
            *LIST_APPEND(&node->children) = TAKE(*child);
}

static void read_crds_in(const char *file) {
    AUTO(free) char *path = xasprintf("%s/packaging/kubernetes/%s", getenv("srcdir") ?: ".", file);
    AUTO(buffer_clear) Buffer text = {0};
    assert_int_equal(file_read(path, YAML_MAX_BYTES, &text, NULL), 0);
    for (char *key; (key = strstr(text.data, "<<: "));)
        key[0] = key[1] = MERGE_KEY[0];
    for (const char *start = text.data, *end; *start; start = end) {
        end = strstr(start + 1, "\n---\n") ?: strchr(start, '\0');
        AUTO(yaml_tree_clear) YamlNode document = {0};
        assert_int_equal(yaml_tree_parse(file, start, end - start, 0, &document, NULL), 0);
        apply_merge_keys(&document);
        const YamlNode *list = yaml_tree_get(&document, "items");
        if (list)
            FOR_EACH(item, &list->children)
                *LIST_APPEND(&crds) = TAKE(*item);
        else
            *LIST_APPEND(&crds) = TAKE(document);
    }
}

static int read_crds(UNUSED void **state) {
    FOR_EACH_IN_ARRAY(kind, kinds)
        if (!find_crd(kind->name))
            read_crds_in(kind->file);
    return 0;
}

static int free_crds(UNUSED void **state) {
    FOR_EACH(crd, &crds)
        yaml_tree_clear(crd);
    free(crds.items);
    return 0;
}

/* Its paths start with the kind: "FerruleHost.spec.user". */
typedef struct Comparison {
    bool both_ways;   /* not for Cluster API's kinds, which have fields and values for its other controllers */
    StringList paths; /* that the tables have */
    StringList differences;
} Comparison;

static void comparison_clear(Comparison *comparison) {
    string_list_clear(&comparison->paths);
    string_list_clear(&comparison->differences);
}
DEFINE_AUTO_CLEAR(Comparison, comparison_clear)

#define differ(comparison, ...) string_list_take(&(comparison)->differences, xasprintf(__VA_ARGS__))

static bool has_type(const YamlNode *schema, const char *type) {
    return streq(text_at(schema, "type"), type);
}

static bool types_agree(const YamlNode *schema, FieldType type) {
    bool is_time = streq(text_at(schema, "format"), "date-time");
    switch (type) {
    case FIELD_TYPE_STRING:
    case FIELD_TYPE_ENUM:
        return has_type(schema, "string") && !is_time;
    case FIELD_TYPE_TIMESTAMP:
        return has_type(schema, "string") && is_time;
    case FIELD_TYPE_INT:
    case FIELD_TYPE_OPTIONAL_INT:
        return has_type(schema, "integer");
    case FIELD_TYPE_BOOL:
    case FIELD_TYPE_OPTIONAL_BOOL:
        return has_type(schema, "boolean");
    case FIELD_TYPE_STRUCT:
    case FIELD_TYPE_POINTER:
        return has_type(schema, "object");
    case FIELD_TYPE_STRING_LIST:
        return has_type(schema, "array") && has_type(element(schema), "string");
    case FIELD_TYPE_LIST:
        return has_type(schema, "array") && has_type(element(schema), "object");
    case FIELD_TYPE_STRING_MAP:
        return has_type(yaml_tree_get(schema, "additionalProperties"), "string");
    case FIELD_TYPE_JSON: /* quantities, each a number or a string */
        return yaml_tree_get(yaml_tree_get(schema, "additionalProperties") ?: schema, "x-kubernetes-int-or-string");
    }
    return false;
}

/* A status that later releases may add values to has no `enum`, and names them in its description. */
static StringList values_of(const YamlNode *schema) {
    const YamlNode *closed = yaml_tree_get(schema, "enum");
    if (!closed)
        return string_list_split(text_at(schema, "description") ?: "", " ,.");
    StringList values = {0};
    FOR_EACH(value, &closed->children)
        string_list_add(&values, value->text);
    return values;
}

static void compare_enum(Comparison *comparison, const char *path, const YamlNode *schema, const char *const *names) {
    AUTO(string_list_clear) StringList values = values_of(schema);
    for (const char *const *name = names; *name; name++)
        if (**name && !string_list_contains(&values, *name))
            differ(comparison, "%s: the CRD lacks %s", path, *name);
    if (comparison->both_ways && yaml_tree_get(schema, "enum"))
        FOR_EACH(value, &values)
            if (enum_from_name(names, *value) < 0)
                differ(comparison, "%s: the table lacks %s", path, *value);
}

static void compare_table(Comparison *comparison, const char *parent, const YamlNode *object, const Schema *table) {
    if (table == &object_meta_schema || yaml_tree_get(object, "x-kubernetes-preserve-unknown-fields"))
        return;
    FOR_EACH(field, table) {
        AUTO(free) char *path = xasprintf("%s.%s", parent, field->name);
        const YamlNode *schema = property(object, field->name);
        string_list_add(&comparison->paths, path);
        if (!schema)
            differ(comparison, "%s: not in the CRD", path);
        else if (!types_agree(schema, field->type))
            differ(comparison, "%s: the types differ", path);
        else if (field->schema)
            compare_table(comparison, path, schema, field->schema);
        else if (field->names)
            compare_enum(comparison, path, schema, field->names);
        else if (comparison->both_ways && yaml_tree_get(element(schema), "enum"))
            differ(comparison, "%s: an enum that the table has as text", path);
    }
}

static bool tables_reach(const Comparison *comparison, const char *path) {
    FOR_EACH(known, &comparison->paths) {
        const char *rest = text_after_prefix(*known, path);
        if (rest && (*rest == '\0' || *rest == '.'))
            return true;
    }
    return false;
}

static void compare_crd(Comparison *comparison, const char *parent, const YamlNode *object) {
    const YamlNode *properties = yaml_tree_get(element(object), "properties");
    if (!properties)
        return;
    bool is_top = !strchr(parent, '.');
    FOR_EACH(schema, &properties->children) {
        if (is_top && enum_from_name((const char *[]){"apiVersion", "kind", "metadata", NULL}, schema->key) >= 0)
            continue;
        AUTO(free) char *path = xasprintf("%s.%s", parent, schema->key);
        if (!yaml_tree_get(schema, "description"))
            differ(comparison, "%s: no description", path);
        if (tables_reach(comparison, path))
            compare_crd(comparison, path, schema);
        else
            differ(comparison, "%s: in no table", path);
    }
}

static void compare_kind(Comparison *comparison, const Kind *kind) {
    const YamlNode *schema = schema_of(kind->name);
    comparison->both_ways = text_after_prefix(kind->name, "Ferrule");
    compare_table(comparison, kind->name, schema, kind->schema);
    if (kind->part) {
        AUTO(free) char *path = xasprintf("%s.%s", kind->name, kind->part);
        compare_table(comparison, path, property(schema, kind->part), kind->part_schema);
    }
    if (comparison->both_ways)
        compare_crd(comparison, kind->name, schema);
}

static size_t print_faults(void) {
    AUTO(comparison_clear) Comparison comparison = {0};
    FOR_EACH_IN_ARRAY(kind, kinds)
        compare_kind(&comparison, kind);

    AUTO(string_list_clear) StringList faults = {0};
    FOR_EACH(difference, &comparison.differences)
        if (enum_from_name(deliberate_differences, *difference) < 0)
            string_list_add(&faults, *difference);
    for (const char *const *listed = deliberate_differences; *listed; listed++)
        if (!string_list_contains(&comparison.differences, *listed))
            string_list_take(&faults, xasprintf("listed as deliberate, but no longer so: %s", *listed));
    FOR_EACH(fault, &faults)
        print_error("%s\n", *fault);
    return faults.count;
}

TEST(tables_and_crds_differ_only_deliberately) {
    if (print_faults() > 0)
        fail_msg("the tables and the CRDs differ");
}

TEST(every_crd_is_compared) {
    assert_int_equal(crds.count, ARRAY_SIZE(kinds));
}

static size_t limit_of(const YamlNode *schema) {
    return strtoul(text_at(schema, "maxItems") ?: text_at(schema, "maxLength") ?: "0", NULL, 10);
}

TEST(the_programs_cut_where_the_crds_do) {
    FOR_EACH_IN_ARRAY(limit, limits) {
        size_t allowed = limit_of(property(schema_of(limit->kind), limit->path));
        if (allowed != limit->value)
            fail_msg("%s.%s takes %zu, not %zu", limit->kind, limit->path, allowed, limit->value);
    }
}

static void assert_texts_fit(const YamlNode *object, size_t length) {
    const YamlNode *properties = yaml_tree_get(element(object), "properties");
    if (properties)
        FOR_EACH(schema, &properties->children)
            assert_texts_fit(schema, length);
    else if (has_type(element(object), "string") && limit_of(element(object)) < length)
        fail_msg("%s takes fewer than %zu bytes, or has no limit", object->key, length);
}

TEST(every_text_of_an_inventory_fits) {
    assert_texts_fit(property(schema_of("FerruleReport"), "status.inventory"), INVENTORY_MAX_TEXT_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_and_crds_differ_only_deliberately),
        cmocka_unit_test(every_crd_is_compared),
        cmocka_unit_test(the_programs_cut_where_the_crds_do),
        cmocka_unit_test(every_text_of_an_inventory_fits),
    };
    return cmocka_run_group_tests(tests, read_crds, free_crds);
}
