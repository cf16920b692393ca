#include "agent/hooks/findings.h"

#include <ctype.h>

#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define MAX_SLUG_BYTES 48

/* clang-format off */
static DEFINE_SCHEMA(port_neighbor_schema, PortNeighbor,
    FIELD(PortNeighbor, interface, "interface"),
    FIELD(PortNeighbor, chassis, "chassis"),
    FIELD(PortNeighbor, port, "port"),
    FIELD(PortNeighbor, system_name, "systemName"));

DEFINE_SCHEMA(hook_findings_schema, HookFindings,
    FIELD_LIST(HookFindings, components, "components", firmware_component_schema),
    FIELD_LIST(HookFindings, checks, "checks", check_schema),
    FIELD_STRUCT(HookFindings, bmc, "bmc", bmc_schema),
    FIELD_LIST(HookFindings, neighbors, "neighbors", port_neighbor_schema));
/* clang-format on */

char *hook_slug(const char *path) {
    char *slug = text_lower(xstrndup(basename(path), MAX_SLUG_BYTES));
    for (char *c = slug; *c; c++)
        if (!isascii(*c) || !isalnum((unsigned char)*c))
            *c = '-';
    return slug;
}

/* For a struct of strings alone. */
static void clean_strings(const Schema *schema, void *object) {
    FOR_EACH(field, schema) {
        char **member = (char **)((char *)object + field->offset);
        string_take(member, inventory_text(*member));
    }
}

static int clean_check(Check *check, const json_t *json, Error *error) {
    if (!text_is_dns_label(check->name))
        return error_set(error, EINVAL, "a check's name must be up to 63 lower-case letters, digits and dashes");
    if (enum_from_name(check_result_names, json_text_at(json, "result")) < 0)
        return error_set(error, EINVAL, "the result of the check %s must be Pass, Warn, Fail or Unknown", check->name);
    string_take(&check->message, text_clean_line(check->message, CHECK_MAX_MESSAGE_BYTES));
    string_take(&check->remedy, text_clean_line(check->remedy, CHECK_MAX_REMEDY_BYTES));
    check->ignored = false;
    return 0;
}

/* Anyone on the link can claim to be a neighbour, so too many are no failure: a port keeps its first. */
static int clean_neighbors(HookFindings *findings, Error *error) {
    typeof(findings->neighbors) all = TAKE(findings->neighbors);
    AUTO(string_list_clear) StringList ports = {0};
    int r = 0;
    FOR_EACH(neighbor, &all) {
        clean_strings(&port_neighbor_schema, neighbor);
        if (!neighbor->interface) {
            r = error_set(error, EINVAL, "a neighbor has no interface");
        } else if (ports.count < INVENTORY_MAX_NICS && !string_list_contains(&ports, neighbor->interface)) {
            string_list_add(&ports, neighbor->interface);
            *LIST_APPEND(&findings->neighbors) = TAKE(*neighbor);
        }
    }
    schema_clear_list(&port_neighbor_schema, &all);
    return r;
}

static int clean(const char *hook_name, const json_t *json, HookFindings *findings, Error *error) {
    if (findings->checks.count > HOOK_MAX_CHECKS)
        return error_set(error, E2BIG, "more than the limit of %d checks", HOOK_MAX_CHECKS);
    for (size_t i = 0; i < findings->checks.count; i++) {
        int r = clean_check(&findings->checks.items[i], json_array_get(json_at(json, "checks"), i), error);
        if (r < 0)
            return r;
    }
    FOR_EACH(component, &findings->components) {
        string_set(&component->source, hook_name);
        clean_strings(&firmware_component_schema, component);
        if (!component->name)
            return error_set(error, EINVAL, "a component has no name");
    }
    clean_strings(&bmc_schema, &findings->bmc);
    return clean_neighbors(findings, error);
}

int hook_findings_parse(const char *hook_name, const char *text, size_t size, HookFindings *ret, Error *error) {
    size_t blanks = 0;
    while (blanks < size && isspace((unsigned char)text[blanks]))
        blanks++;
    if (blanks == size)
        return 0;

    json_auto_t *json = NULL;
    AUTO(hook_findings_clear) HookFindings findings = {0};
    int r = json_parse(text, size, &json, error);
    if (r >= 0)
        r = schema_decode(&hook_findings_schema, json, &findings, error);
    if (r >= 0)
        r = clean(hook_name, json, &findings, error);
    if (r >= 0)
        *ret = TAKE(findings);
    return r;
}
