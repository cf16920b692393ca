/* Puts off Ctrl-C, SIGTERM and SIGHUP for a command that has something to say or to undo first. The first signal only
 * sets the Cli's `interrupted_by`, of which ferrulectl dies when the command returns. A second one ends it at once. */
#pragma once

#include <signal.h>

#include "cli/common/command.h"

/* Starts as {0}, and must not move. */
typedef struct Interrupts {
    Cli *cli;
    sigset_t caught;
    LIST_OF(sd_event_source *) sources;
} Interrupts;

MUST_USE int interrupts_catch(Interrupts *interrupts, Cli *cli, Error *error);
void interrupts_clear(Interrupts *interrupts);
DEFINE_AUTO_CLEAR(Interrupts, interrupts_clear)
