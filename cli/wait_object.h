/* `ferrulectl wait` for host/NAME and machine/NAME, which asks the cluster and not an agent. */
#pragma once

#include "cli/common/command.h"

/* As a Command's `run`. The deadline is monotonic. */
MUST_USE int wait_for_object(Cli *cli, Usec deadline, Error *error);
