/* Runs the steps that are programs: a list of commands, or a script. */
#pragma once

#include "agent/bootstrap/verdict.h"
#include "agent/cloud_config/data.h"
#include "agent/work/run.h"

/* Whether it is installed: in PATH, unless it has a slash. */
bool shell_has_program(const char *program);

/* Commands that fail are added to the summary, and are no error. If the step is cut short, the summary's `abort_step`
 * names the command. With `quote_commands`, names go on with the start of the command, masked. */
MUST_USE int shell_run_step(const Run *run, const BootstrapStep *step, bool quote_commands, RunSummary *summary,
                            Error *error);
