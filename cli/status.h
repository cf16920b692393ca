/* Asking the agent on this host how it is, for the commands that need to know. */
#pragma once

#include "cli/common/command.h"
#include "lib/api/agent_status.h"

/* Fails as cli_ask_agent() does. `ret` needs clearing whatever the result. */
MUST_USE int status_ask(const Cli *cli, AgentStatus *ret, Error *error);
/* For people, or as --json. */
void status_print(const Cli *cli, const AgentStatus *status);
