/* The agent's one line for the log and for `systemctl status`. */
#pragma once

#include "lib/api/agent_status.h"

/* Says nothing if the gist is as in `*latest`, which starts as NULL and is the caller's to free. */
void announce_status(const AgentStatus *status, char **latest);
