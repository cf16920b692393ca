#include "agent/config/config.h"

#include <inttypes.h>

#include "lib/api/host.h"
#include "lib/base/file.h"
#include "lib/base/paths.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

#define YEAR_SECONDS (365 * 24 * 3600)
/* A fleet connects at no more than this many times the rate of its heartbeats, and none is lost for the wait. */
#define SPREADS_IN_A_HEARTBEAT 4

/* clang-format off */
static DEFINE_SCHEMA(heartbeat_schema, HeartbeatSettings,
    FIELD(HeartbeatSettings, interval_seconds, "intervalSeconds"));

static DEFINE_SCHEMA(connection_schema, ConnectionSettings,
    FIELD(ConnectionSettings, timeout_seconds, "timeoutSeconds"));

static DEFINE_SCHEMA(enrollment_schema, EnrollmentSettings,
    FIELD(EnrollmentSettings, certificate_seconds, "certificateSeconds"));

DEFINE_SCHEMA(agent_config_schema, AgentConfig,
    FIELD(AgentConfig, name, "name"),
    FIELD(AgentConfig, node_name, "nodeName"),
    FIELD_STRUCT(AgentConfig, heartbeat, "heartbeat", heartbeat_schema),
    FIELD_STRUCT(AgentConfig, connection, "connection", connection_schema),
    FIELD_STRUCT(AgentConfig, enrollment, "enrollment", enrollment_schema),
    FIELDS_OF_HARDWARE_SETTINGS(AgentConfig, hardware),
    FIELDS_OF_WORK_SETTINGS(AgentConfig, work));
/* clang-format on */

static const struct {
    const char *section;
    const char *key;
    int64_t least;
    int64_t most;
} ranges[] = {
    {"heartbeat", "intervalSeconds", 1, 1200},
    {"connection", "timeoutSeconds", 1, 600},
    {"enrollment", "certificateSeconds", 600, 10 * YEAR_SECONDS},
};

void agent_config_set_defaults(AgentConfig *config) {
    config->heartbeat.interval_seconds = 20;
    config->connection.timeout_seconds = 15;
    config->enrollment.certificate_seconds = YEAR_SECONDS;
    hardware_settings_set_defaults(&config->hardware);
    work_settings_set_defaults(&config->work);
}

KubeClientOptions agent_config_client_options(const AgentConfig *config) {
    return (KubeClientOptions){
        .field_manager = "ferrule-agent",
        .timeout = SECONDS(config->connection.timeout_seconds),
        .spread = SECONDS(config->heartbeat.interval_seconds) / SPREADS_IN_A_HEARTBEAT,
    };
}

static int validate(const YamlNode *file, Error *error) {
    FOR_EACH_IN_ARRAY(range, ranges) {
        const YamlNode *node = yaml_tree_get(yaml_tree_get(file, range->section), range->key);
        int64_t value;
        if (node && text_parse_int(node->text, 10, &value) && (value < range->least || value > range->most))
            return yaml_tree_error(error, node, "%s must be from %" PRId64 " to %" PRId64, range->key, range->least,
                                   range->most);
    }
    const YamlNode *name = yaml_tree_get(file, "name"), *node_name = yaml_tree_get(file, "nodeName");
    if (name && name->kind == YAML_KIND_SCALAR && !host_name_is_valid(name->text))
        return yaml_tree_error(error, name, "name must be " HOST_NAME_RULE);
    if (node_name && node_name->kind == YAML_KIND_SCALAR && !text_is_dns_subdomain(node_name->text))
        return yaml_tree_error(error, node_name, "nodeName must be a DNS name in lower case");
    return 0;
}

int agent_config_apply(AgentConfig *config, const YamlNode *file, Error *error) {
    int r = yaml_schema_load(&agent_config_schema, file, UNKNOWN_KEYS_REFUSED, config, error);
    r = r ?: validate(file, error);
    r = r ?: hardware_settings_validate(file, error);
    return r ?: work_settings_validate(file, error);
}

/* Whether a file is valid does not depend on what it is laid over. */
static int add_file(ConfigFiles *files, const char *path, Error *error) {
    AUTO(free) char *source = xstrdup(path);
    AUTO(yaml_tree_clear) YamlNode tree = {0};
    AUTO(agent_config_clear) AgentConfig scratch = {0};
    int r = yaml_tree_read_file(source, &tree, error) ?: agent_config_apply(&scratch, &tree, error);
    if (r >= 0)
        *LIST_APPEND(files) = (ConfigFile){TAKE(source), TAKE(tree)};
    return r;
}

static int add_drop_ins(ConfigFiles *files, const char *main_path, Error *error) {
    AUTO(free) char *parent = file_folder_of(main_path);
    AUTO(free) char *folder = xasprintf("%s/agent.d", parent);
    AUTO(string_list_clear) StringList names = {0};
    int r = file_list_folder(folder, &names, error);
    FOR_EACH(name, &names) {
        AUTO(free) char *path = xasprintf("%s/%s", folder, *name);
        if (r >= 0 && text_has_suffix(*name, ".yaml"))
            r = add_file(files, path, error);
    }
    return r;
}

int config_files_read(const char *path, ConfigFiles *ret, Error *error) {
    AUTO(config_files_clear) ConfigFiles files = {0};
    int r = add_file(&files, path ?: PATH_CONFIGURATION, error);
    if (r == 0 || (r == -ENOENT && !path))
        r = add_drop_ins(&files, path ?: PATH_CONFIGURATION, error);
    if (r < 0)
        return r;
    *ret = TAKE(files);
    return 0;
}

void config_files_apply(const ConfigFiles *files, AgentConfig *config) {
    FOR_EACH(file, files)
        if (agent_config_apply(config, &file->tree, NULL) < 0)
            abort(); /* it was checked when it was read */
}

void config_files_clear(ConfigFiles *files) {
    FOR_EACH(file, files) {
        yaml_tree_clear(&file->tree);
        free(file->path);
    }
    free(TAKE(*files).items);
}

int agent_config_load(const char *path, AgentConfig *ret, Error *error) {
    AUTO(config_files_clear) ConfigFiles files = {0};
    int r = config_files_read(path, &files, error);
    if (r < 0)
        return r;
    agent_config_set_defaults(ret);
    config_files_apply(&files, ret);
    return 0;
}
