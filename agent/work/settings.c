#include "agent/work/settings.h"

#include "lib/base/text.h"

DEFINE_SCHEMA(bootstrap_settings_schema, BootstrapSettings, FIELD(BootstrapSettings, environment, "environment"),
              FIELD(BootstrapSettings, report_output, "reportOutput"),
              FIELD(BootstrapSettings, reboot_if_needed, "rebootIfNeeded"));

void work_settings_set_defaults(WorkSettings *settings) {
    settings->provisioning = true;
    settings->bootstrap.reboot_if_needed = true;
}

int work_settings_validate(const YamlNode *file, Error *error) {
    const YamlNode *environment = yaml_tree_get(yaml_tree_get(file, "bootstrap"), "environment");
    if (environment)
        FOR_EACH(variable, &environment->children)
            if (text_is_empty(variable->key) || strpbrk(variable->key, "= \t\n"))
                return yaml_tree_error(error, variable, "\"%s\" cannot be the name of a variable", variable->key);
    return 0;
}
