/* agent.yaml and its drop-ins. docs/reference/configuration.md describes them. */
#pragma once

#include "agent/checks/settings.h"
#include "agent/work/settings.h"
#include "lib/kube/client.h"

typedef struct HeartbeatSettings {
    int64_t interval_seconds;
} HeartbeatSettings;

typedef struct ConnectionSettings {
    int64_t timeout_seconds;
} ConnectionSettings;

typedef struct EnrollmentSettings {
    int64_t certificate_seconds;
} EnrollmentSettings;

typedef struct AgentConfig {
    char *name;
    char *node_name;
    HeartbeatSettings heartbeat;
    ConnectionSettings connection;
    EnrollmentSettings enrollment;
    HardwareSettings hardware;
    WorkSettings work;
} AgentConfig;
DECLARE_SCHEMA(agent_config, AgentConfig)

/* The defaults, then the file, then each *.yaml in the folder agent.d beside it. A NULL `path` is the usual file,
 * which need not exist. `ret` starts zeroed, and stays so on failure. Errors read "FILE:LINE: cause". */
MUST_USE int agent_config_load(const char *path, AgentConfig *ret, Error *error);

/* The same files, checked and kept, so that they can be laid over changing profiles without being read again. */
typedef struct ConfigFile {
    char *path;
    YamlNode tree;
} ConfigFile;
typedef LIST_OF(ConfigFile) ConfigFiles;

MUST_USE int config_files_read(const char *path, ConfigFiles *ret, Error *error);
void config_files_apply(const ConfigFiles *files, AgentConfig *config);
void config_files_clear(ConfigFiles *files);
DEFINE_AUTO_CLEAR(ConfigFiles, config_files_clear)

KubeClientOptions agent_config_client_options(const AgentConfig *config);

/* The two steps of a load, for text that is in memory. */
void agent_config_set_defaults(AgentConfig *config);
MUST_USE int agent_config_apply(AgentConfig *config, const YamlNode *file, Error *error);
