/* Shows an operation's progress until it ends. */
#pragma once

#include "cli/common/command.h"

/* Fails unless the operation succeeds by the monotonic `deadline`. One that is not known to exist is waited for. With
 * --json, its last state is all that is printed. */
MUST_USE int operation_follow(Cli *cli, const char *name, bool exists, Usec deadline, Error *error);
