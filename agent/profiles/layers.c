#include "agent/profiles/layers.h"

#include "agent/profiles/validate.h"

static bool allows_provisioning(const ConfigFiles *files) {
    AUTO(agent_config_clear) AgentConfig own = {0};
    agent_config_set_defaults(&own);
    config_files_apply(files, &own);
    return own.work.provisioning;
}

Layers layers_merge(const char *state_dir, const ProfileStore *store, const ConfigFiles *files) {
    Layers layers = {0};
    bool provisioning = allows_provisioning(files);
    agent_config_set_defaults(&layers.config);
    FOR_EACH(profile, &store->profiles) {
        Error error;
        if (profile_apply(profile->settings, profile->hooks.count > 0, provisioning, &layers.config, &error) < 0)
            string_map_set(&layers.left_out, profile->name, error.message);
        else
            stored_profile_add_hooks(state_dir, profile, &layers.hooks);
    }
    config_files_apply(files, &layers.config);
    return layers;
}

void layers_clear(Layers *layers) {
    agent_config_clear(&layers->config);
    string_map_clear(&layers->hooks);
    string_map_clear(&layers->left_out);
}
