#include "agent/profiles/validate.h"

#include "agent/hooks/trust.h"
#include "lib/base/text.h"

#define SOURCE "spec.settings"
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static int refuse_own_keys(const json_t *settings, Error *error) {
    static const char *const keys[] = {"name", "nodeName", "provisioning"};
    FOR_EACH_IN_ARRAY(key, keys)
        if (json_at(settings, *key))
            return error_set(error, EINVAL, SOURCE ": only the host's own agent.yaml can set %s", *key);
    return 0;
}

/* A variable such as LD_PRELOAD or BASH_ENV is as good as a hook. */
static int refuse_code(const json_t *settings, bool has_hooks, Error *error) {
    static const char *const keys[] = {"hooks.environment", "bootstrap.environment"};
    if (has_hooks)
        return error_set(error, EPERM, "it has hooks, and the host has provisioning: false");
    FOR_EACH_IN_ARRAY(key, keys)
        if (json_object_size(json_at(settings, *key)) > 0)
            return error_set(error, EPERM, "it sets %s, which can run code, and the host has provisioning: false",
                             *key);
    return 0;
}

static int apply_as_file(const json_t *settings, AgentConfig *config, Error *error) {
    AUTO(free) char *text = json_to_text(settings);
    if (strlen(text) > PROFILE_MAX_SETTINGS_BYTES)
        return error_set(error, EFBIG, SOURCE ": more than %d KiB", PROFILE_MAX_SETTINGS_BYTES / 1024);
    Error cause;
    AUTO(yaml_tree_clear) YamlNode tree = {0};
    int r = yaml_tree_parse(SOURCE, text, strlen(text), 0, &tree, &cause) ?: agent_config_apply(config, &tree, &cause);
    if (r >= 0)
        return 0;
    /* The line is of a text that nobody has seen. */
    const char *rest = text_after_prefix(cause.message, SOURCE ":1: ");
    return error_set(error, r, "%s%s", rest ? SOURCE ": " : "", rest ?: cause.message);
}

int profile_apply(const json_t *settings, bool has_hooks, bool provisioning, AgentConfig *config, Error *error) {
    int r = refuse_own_keys(settings, error);
    if (r >= 0 && !provisioning)
        r = refuse_code(settings, has_hooks, error);
    if (r < 0 || !settings)
        return r;
    AUTO(agent_config_clear) AgentConfig changed = {0};
    schema_copy(&agent_config_schema, config, &changed);
    r = apply_as_file(settings, &changed, error);
    if (r < 0)
        return r;
    agent_config_clear(config);
    *config = TAKE(changed);
    return 0;
}

static bool is_plain(const char *name) {
    return !text_is_empty(name) && strlen(name) <= PROFILE_MAX_HOOK_NAME_BYTES && strchr(ALPHANUMERIC, name[0]) &&
           !name[strspn(name, ALPHANUMERIC "-_.")];
}

static int validate_hook(const ProfileHook *hook, StringList *seen, Error *error) {
    if (!hook->stage || enum_from_name(hook_stage_names, hook->stage) < 0)
        return error_set(error, EINVAL, "this agent knows no stage \"%s\"", hook->stage ?: "");
    if (!is_plain(hook->name))
        return error_set(error, EINVAL, "\"%s\" is not a name of up to %d letters, digits, dots, - and _",
                         hook->name ?: "", PROFILE_MAX_HOOK_NAME_BYTES);
    AUTO(free) char *key = hook_key(hook->stage, hook->name);
    if (hook_name_is_a_leftover(hook->name))
        return error_set(error, EINVAL, "%s is named like a backup, and would never run", key);
    if (string_list_contains(seen, key))
        return error_set(error, EINVAL, "%s is there twice", key);
    string_list_add(seen, key);
    if (text_is_empty(hook->script))
        return 0;
    if (strlen(hook->script) > PROFILE_MAX_SCRIPT_BYTES)
        return error_set(error, EFBIG, "%s has more than %d KiB", key, PROFILE_MAX_SCRIPT_BYTES / 1024);
    return trust_check_start(key, hook->script, error);
}

int profile_validate(const ProfileContent *content, bool provisioning, Error *error) {
    AUTO(agent_config_clear) AgentConfig scratch = {0};
    int r = profile_apply(content->settings, content->hooks.count > 0, provisioning, &scratch, error);
    if (r < 0)
        return r;
    if (content->hooks.count > PROFILE_MAX_HOOKS)
        return error_set(error, E2BIG, "spec.hooks: more than %d", PROFILE_MAX_HOOKS);
    AUTO(string_list_clear) StringList seen = {0};
    FOR_EACH(hook, &content->hooks)
        if ((r = validate_hook(hook, &seen, error)) < 0)
            return error_wrap(error, r, "spec.hooks");
    return 0;
}
