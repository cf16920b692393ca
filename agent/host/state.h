/* The state folder as a whole. Each part keeps its own files there; docs/reference/state.md lists them. */
#pragma once

#include "lib/base/error.h"

/* Every state folder has one of these. */
#define IDENTITY_FILE "identity.json"
#define BASELINE_FILE "hardware-baseline.json"

/* Makes the folder, and returns a descriptor that holds it until it is closed. -EBUSY if another process does. */
MUST_USE int state_lock(const char *folder, Error *error);

/* Moves all that the folder holds into a new folder under set-aside/, whose path is returned. `last_name` goes last,
 * so that after a crash whatever called for this is still there to call for it again. */
MUST_USE int state_set_aside(const char *folder, const char *last_name, char **ret_path, Error *error);

/* Fails for a folder that holds something, and none of the agent's files. */
MUST_USE int state_check_contents(const char *folder, Error *error);
/* Empties the folder. */
MUST_USE int state_erase(const char *folder, Error *error);
