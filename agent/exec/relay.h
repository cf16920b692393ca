/* The relay runs one command inside a transient unit. Command and result travel as files in /run, since SELinux lets
 * no pipe cross D-Bus. `name` is the unit's. */
#pragma once

#include "lib/base/child.h"

#define RELAY_OPTION "--relay"

/* For the agent. The buffers of `ret` need clearing whatever the result. */
MUST_USE int relay_put_command(const char *name, const ChildCommand *command, Error *error);
MUST_USE int relay_take_result(const char *name, ChildResult *ret, Error *error);
/* For a run that is given up. */
void relay_remove_files(const char *name);

/* The whole of `ferrule-agent --relay NAME`; returns its exit status. */
int relay_main(const char *name);
