/* The agent's first look at its state folder, which may turn out to be another machine's. */
#pragma once

#include "agent/config/config.h"
#include "agent/enrollment/identity.h"

/* Before any other part reads the folder. The lock is negative if the folder cannot be written. */
MUST_USE int open_state(const char *folder, const AgentConfig *config, int *ret_lock, IdentityStore *identity,
                        Error *error);
