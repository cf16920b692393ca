/* For the commands that can look at this host themselves when no agent runs. */
#pragma once

#include "agent/config/config.h"
#include "cli/common/command.h"
#include "lib/base/paths.h"

/* clang-format off */
#define FLAG_LOCAL {"local", 0, NULL, "look at the host itself, even if an agent runs"}
#define FLAG_CONFIG {"config", 0, "FILE", "with no agent: its configuration (default: " PATH_CONFIGURATION ")"}
#define FLAG_STATE_DIR {"state-dir", 0, "DIR", "with no agent: its state (default: " PATH_STATE ")"}
/* clang-format on */

/* The agent's document; or NULL, if the command is to look for itself. */
MUST_USE int local_ask_agent_first(const Cli *cli, const char *route, json_t **ret, Error *error);

typedef struct Local {
    AgentConfig config; /* with the stored profiles */
    StringMap profile_hooks;
    const char *state_dir;
} Local;

/* `ret` needs clearing whatever the result. */
MUST_USE int local_load(const Cli *cli, Local *ret, Error *error);
void local_clear(Local *local);
DEFINE_AUTO_CLEAR(Local, local_clear)
