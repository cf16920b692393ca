/* An agent: its real decision and its real reporter, inside a model that watches the host, acts and beats. */
#pragma once

#include "tests/simulation/server.h"

Agent *agent_new(Server *server);
/* Both take NULL. */
void agent_nudge(Agent *agent);
void agent_free(Agent *agent);
