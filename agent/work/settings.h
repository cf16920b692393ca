/* The keys `provisioning` and `bootstrap` of agent.yaml. docs/bootstrap.md describes them. */
#pragma once

#include "lib/base/schema.h"
#include "lib/base/yaml_tree.h"

typedef struct BootstrapSettings {
    StringMap environment;
    bool report_output;
    bool reboot_if_needed;
} BootstrapSettings;
DECLARE_SCHEMA(bootstrap_settings, BootstrapSettings)

typedef struct WorkSettings {
    bool provisioning;
    BootstrapSettings bootstrap;
} WorkSettings;

/* The two rows, for the table of a struct that has a WorkSettings as `member`. */
#define FIELDS_OF_WORK_SETTINGS(type, member) \
    FIELD(type, member.provisioning, "provisioning"), \
        FIELD_STRUCT(type, member.bootstrap, "bootstrap", bootstrap_settings_schema)

/* Into a zeroed struct. */
void work_settings_set_defaults(WorkSettings *settings);
/* Call it with the top of each file that yaml_schema_load() has taken. */
MUST_USE int work_settings_validate(const YamlNode *file, Error *error);
