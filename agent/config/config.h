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

KubeClientOptions agent_config_client_options(const AgentConfig *config);

/* The two steps of the above, for text that is in memory. */
void agent_config_set_defaults(AgentConfig *config);
MUST_USE int agent_config_apply(AgentConfig *config, const YamlNode *file, Error *error);
