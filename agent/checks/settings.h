/* The keys `inventory`, `checks` and `hooks` of agent.yaml. docs/hardware.md and docs/hooks.md describe them. */
#pragma once

#include "agent/hooks/hook.h"
#include "agent/inventory/scan.h"
#include "lib/base/yaml_tree.h"

typedef struct FirmwareRule {
    char *product;   /* a shell pattern; NULL for every model */
    char *component; /* a shell pattern; NULL for the BIOS */
    char *min_version;
} FirmwareRule;

typedef struct CheckSettings {
    int64_t interval_seconds;
    StringMap severity; /* a check's name to Fail, Warn or Off */
    StringList required_units;
    int64_t max_clock_skew_seconds;
    int64_t min_cpus;
    char *min_memory; /* quantities */
    char *min_free_disk;
    StringList kernel_modules;
    StringMap sysctls;
    int64_t max_correctable_errors;
    LIST_OF(FirmwareRule) firmware;
} CheckSettings;

typedef struct HardwareSettings {
    InventorySettings inventory;
    CheckSettings checks;
    HookSettings hooks;
} HardwareSettings;
DECLARE_SCHEMA(hardware_settings, HardwareSettings)
extern const Schema inventory_settings_schema;
extern const Schema check_settings_schema;

/* The three rows, for the table of a struct that has a HardwareSettings as `member`. */
#define FIELDS_OF_HARDWARE_SETTINGS(type, member) \
    FIELD_STRUCT(type, member.inventory, "inventory", inventory_settings_schema), \
        FIELD_STRUCT(type, member.checks, "checks", check_settings_schema), \
        FIELD_STRUCT(type, member.hooks, "hooks", hook_settings_schema)

/* Into a zeroed struct. */
void hardware_settings_set_defaults(HardwareSettings *settings);
/* Refuses, with file and line, values of the right type that make no sense. Call it with the top of each file that
 * yaml_schema_load() has taken. */
MUST_USE int hardware_settings_validate(const YamlNode *file, Error *error);
/* A sentence for each size that seems to lack its unit. */
StringList check_settings_doubt_sizes(const CheckSettings *settings);
