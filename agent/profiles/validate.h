/* What a profile may hold. Nothing here looks at the host. */
#pragma once

#include "agent/config/config.h"
#include "lib/api/profile.h"

/* `provisioning` is the host's own setting. Errors name the field. */
MUST_USE int profile_validate(const ProfileContent *content, bool provisioning, Error *error);

/* Lays a profile's `settings`, which may be NULL, over `config`. On failure `config` is as it was. */
MUST_USE int profile_apply(const json_t *settings, bool has_hooks, bool provisioning, AgentConfig *config,
                           Error *error);
