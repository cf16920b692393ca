/* Runs a program in a transient unit, by way of the relay: it escapes our sandbox, all that it starts is killed with
 * it, and systemd refuses a second copy while one is left. */
#pragma once

#include "agent/systemd/systemd.h"
#include "lib/base/child.h"

typedef struct UnitRun UnitRun;
typedef void (*UnitRunDone)(const ChildResult *result, const char *failure, void *userdata);

/* `self` is this program. The command's environment is added to systemd's. */
MUST_USE int unit_run_start(sd_event *loop, Systemd *systemd, const char *self, const char *name,
                            const ChildCommand *command, UnitRunDone done, void *userdata, UnitRun **ret, Error *error);
/* Stops it if need be. The callback is not called afterwards. */
void unit_run_free(UnitRun *run);
