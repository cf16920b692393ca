/* What people write for the agent. */
#include "agent/cloud_config/parse.h"
#include "agent/config/config.h"
#include "agent/host/node_name.h"
#include "tests/fuzz/targets.h"

void fuzz_cloud_config(const char *data, size_t size) {
    Error error = {0};
    AUTO(variables_clear) Variables variables = variables_sample();
    AUTO(bootstrap_data_clear) BootstrapData parsed = {0};
    int r = bootstrap_data_parse("data", data, size, &variables, &parsed, &error);
    require_explained(r, &error);
    if (r < 0)
        return;
    FOR_EACH(step, &parsed.steps)
        require(step->name && (step->kind != STEP_FILE || step->file.path[0] == '/') &&
                (step->kind != STEP_MOUNT || !mount_point_is_vital(step->mount.target)));
}

void fuzz_configuration(const char *data, size_t size) {
    free(kubelet_find_hostname_override(data));

    Error error = {0};
    AUTO(yaml_tree_clear) YamlNode file = {0};
    AUTO(agent_config_clear) AgentConfig config = {0};
    agent_config_set_defaults(&config);
    int r = yaml_tree_parse("agent.yaml", data, size, 0, &file, &error) ?: agent_config_apply(&config, &file, &error);
    require_explained(r, &error);
    require(r < 0 || (config.heartbeat.interval_seconds > 0 && config.connection.timeout_seconds > 0));
}
