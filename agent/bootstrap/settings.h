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

typedef struct ProvisionerSettings {
    bool provisioning;
    BootstrapSettings bootstrap;
} ProvisionerSettings;

/* The two rows, for the table of a struct that has a ProvisionerSettings as `member`. */
#define FIELDS_OF_PROVISIONER_SETTINGS(type, member) \
    FIELD(type, member.provisioning, "provisioning"), \
        FIELD_STRUCT(type, member.bootstrap, "bootstrap", bootstrap_settings_schema)

/* Into a zeroed struct. */
void provisioner_settings_set_defaults(ProvisionerSettings *settings);
/* Call it with the top of each file that yaml_schema_load() has taken. */
MUST_USE int provisioner_settings_validate(const YamlNode *file, Error *error);
