#include "cli/local.h"

#include "agent/profiles/layers.h"
#include "lib/base/log.h"

int local_ask_agent_first(const Cli *cli, const char *route, json_t **ret, Error *error) {
    static const char *const own_flags[] = {"local", "config", "state-dir", "hooks-dir"};
    FOR_EACH_IN_ARRAY(flag, own_flags)
        if (command_line_has(&cli->line, *flag))
            return 0;
    int r = cli_ask_agent(cli, route, ret, error);
    bool no_agent_for_us = r == -ECONNREFUSED || r == -EACCES;
    return no_agent_for_us && !command_line_has(&cli->line, "socket") ? 0 : r;
}

int local_load(const Cli *cli, Local *ret, Error *error) {
    ret->state_dir = command_line_value(&cli->line, "state-dir") ?: PATH_STATE;
    AUTO(config_files_clear) ConfigFiles files = {0};
    int r = config_files_read(command_line_value(&cli->line, "config"), &files, error);
    if (r < 0)
        return r;
    AUTO(free) char *state_dir = realpath(ret->state_dir, NULL) ?: xstrdup(ret->state_dir);
    AUTO(profile_store_clear) ProfileStore store = {0};
    Error problem;
    if (profile_store_read(state_dir, &store, &problem) < 0)
        log_warning("any profiles are left out: %s", problem.message);
    AUTO(layers_clear) Layers layers = layers_merge(state_dir, &store, &files);
    FOR_EACH(profile, &layers.left_out)
        log_warning("the profile %s is left out: %s", profile->key, profile->value);
    ret->config = TAKE(layers.config);
    ret->profile_hooks = TAKE(layers.hooks);
    return 0;
}

void local_clear(Local *local) {
    agent_config_clear(&local->config);
    string_map_clear(&local->profile_hooks);
}
