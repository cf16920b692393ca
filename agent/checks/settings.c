#include "agent/checks/settings.h"

#include <inttypes.h>

#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define MAX_SECONDS (30 * 24 * 3600)
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static const char *const pci_listing_names[] = {"All", "Devices", NULL};

/* clang-format off */
DEFINE_SCHEMA(inventory_settings_schema, InventorySettings,
    FIELD(InventorySettings, rescan_seconds, "rescanSeconds"),
    FIELD(InventorySettings, ignore_interfaces, "ignoreInterfaces"),
    FIELD(InventorySettings, ignore_addresses, "ignoreAddresses"),
    FIELD(InventorySettings, include_interfaces, "includeInterfaces"),
    FIELD_ENUM(InventorySettings, pci, "pci", pci_listing_names));

static DEFINE_SCHEMA(firmware_rule_schema, FirmwareRule,
    FIELD(FirmwareRule, product, "product"),
    FIELD(FirmwareRule, component, "component"),
    FIELD(FirmwareRule, min_version, "minVersion"));

DEFINE_SCHEMA(check_settings_schema, CheckSettings,
    FIELD(CheckSettings, interval_seconds, "intervalSeconds"),
    FIELD(CheckSettings, severity, "severity"),
    FIELD(CheckSettings, required_units, "requiredUnits"),
    FIELD(CheckSettings, max_clock_skew_seconds, "maxClockSkewSeconds"),
    FIELD(CheckSettings, min_cpus, "minCPUs"),
    FIELD(CheckSettings, min_memory, "minMemory"),
    FIELD(CheckSettings, min_free_disk, "minFreeDisk"),
    FIELD(CheckSettings, kernel_modules, "kernelModules"),
    FIELD(CheckSettings, sysctls, "sysctls"),
    FIELD(CheckSettings, max_correctable_errors, "maxCorrectableErrors"),
    FIELD_LIST(CheckSettings, firmware, "firmware", firmware_rule_schema));

DEFINE_SCHEMA(hardware_settings_schema, HardwareSettings,
    FIELD_STRUCT(HardwareSettings, inventory, "inventory", inventory_settings_schema),
    FIELD_STRUCT(HardwareSettings, checks, "checks", check_settings_schema),
    FIELD_STRUCT(HardwareSettings, hooks, "hooks", hook_settings_schema));
/* clang-format on */

void hardware_settings_set_defaults(HardwareSettings *settings) {
    settings->inventory.rescan_seconds = 900;
    settings->checks = (CheckSettings){
        .interval_seconds = 60,
        .max_clock_skew_seconds = 300, /* by which Kubernetes backdates certificates */
        .min_cpus = 1,
        .min_memory = xstrdup("400Mi"),
        .min_free_disk = xstrdup("1Gi"),
        .kernel_modules = string_list_split("overlay br_netfilter", " "),
        .max_correctable_errors = 1000,
    };
    string_map_set(&settings->checks.sysctls, "net.ipv4.ip_forward", "1");
    settings->hooks = (HookSettings){
        .inspect_interval_seconds = 900,
        .inspect_timeout_seconds = 60,
        .prepare_timeout_seconds = 1800,
        .release_timeout_seconds = 600,
    };
}

static bool is_made_of(const char *text, const char *characters) {
    return !text_is_empty(text) && !text[strspn(text, characters)];
}

static bool is_seconds(const YamlNode *node) {
    int64_t value;
    return text_parse_int(node->text, 10, &value) && value >= 1 && value <= MAX_SECONDS;
}

static bool is_count(const YamlNode *node) {
    int64_t value;
    return text_parse_int(node->text, 10, &value) && value >= 0;
}

static bool is_quantity(const YamlNode *node) {
    int64_t value;
    return text_parse_quantity(node->text, &value);
}

static bool is_severity(const YamlNode *node) {
    return word_is_among(node->text, "Fail Warn Off") && !strchr(node->text, ' ');
}

static bool is_unit(const YamlNode *node) {
    return is_made_of(node->text, ALPHANUMERIC ":-_.@\\") && strchr(node->text, '.');
}

static bool is_module(const YamlNode *node) {
    return is_made_of(node->text, ALPHANUMERIC "-_");
}

static bool is_sysctl(const YamlNode *node) {
    return is_made_of(node->key, ALPHANUMERIC "-_./") && !strstr(node->key, "..");
}

static bool is_variable(const YamlNode *node) {
    return is_made_of(node->key, ALPHANUMERIC "_") && !strchr("0123456789", node->key[0]);
}

static bool is_firmware_rule(const YamlNode *node) {
    const YamlNode *version = yaml_tree_get(node, "minVersion");
    return version && !text_is_empty(version->text);
}

#define SECONDS_WANTED "must be from 1 to 2592000"
#define QUANTITY_WANTED "must be a quantity, such as 10Gi"

/* A list or mapping is judged by each of its entries. */
static const struct {
    const char *section;
    const char *key;
    bool (*is_right)(const YamlNode *node);
    const char *complaint;
} rules[] = {
    {"inventory", "rescanSeconds", is_seconds, SECONDS_WANTED},
    {"checks", "intervalSeconds", is_seconds, SECONDS_WANTED},
    {"checks", "severity", is_severity, "must be Fail, Warn or Off for each check"},
    {"checks", "requiredUnits", is_unit, "must hold whole unit names, such as containerd.service"},
    {"checks", "maxClockSkewSeconds", is_seconds, SECONDS_WANTED},
    {"checks", "minCPUs", is_count, "must not be negative"},
    {"checks", "minMemory", is_quantity, QUANTITY_WANTED},
    {"checks", "minFreeDisk", is_quantity, QUANTITY_WANTED},
    {"checks", "kernelModules", is_module, "must hold module names, such as br_netfilter"},
    {"checks", "sysctls", is_sysctl, "must have keys such as net.ipv4.ip_forward"},
    {"checks", "maxCorrectableErrors", is_count, "must not be negative"},
    {"checks", "firmware", is_firmware_rule, "needs a minVersion in each entry"},
    {"hooks", "inspectIntervalSeconds", is_seconds, SECONDS_WANTED},
    {"hooks", "inspectTimeoutSeconds", is_seconds, SECONDS_WANTED},
    {"hooks", "prepareTimeoutSeconds", is_seconds, SECONDS_WANTED},
    {"hooks", "releaseTimeoutSeconds", is_seconds, SECONDS_WANTED},
    {"hooks", "environment", is_variable, "must have names of letters, digits and underscores"},
};

int hardware_settings_validate(const YamlNode *file, Error *error) {
    FOR_EACH_IN_ARRAY(rule, rules) {
        const YamlNode *node = yaml_tree_get(yaml_tree_get(file, rule->section), rule->key);
        if (!node)
            continue;
        const YamlNode *wrong = node->kind == YAML_KIND_SCALAR && !rule->is_right(node) ? node : NULL;
        FOR_EACH(child, &node->children)
            wrong = wrong ?: rule->is_right(child) ? NULL : child;
        if (wrong)
            return yaml_tree_error(error, wrong, "%s %s", rule->key, rule->complaint);
    }
    return 0;
}

static void doubt_size(const char *key, const char *quantity, StringList *doubts) {
    int64_t bytes;
    if (text_parse_quantity(quantity, &bytes) && quantity_lacks_unit(bytes))
        string_list_take(doubts, xasprintf("checks.%s is %" PRId64 " bytes: give it a unit, such as Gi", key, bytes));
}

StringList check_settings_doubt_sizes(const CheckSettings *settings) {
    StringList doubts = {0};
    doubt_size("minMemory", settings->min_memory, &doubts);
    doubt_size("minFreeDisk", settings->min_free_disk, &doubts);
    return doubts;
}
